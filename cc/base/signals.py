"""Ends this process by a signal. A shell stops its script after Ctrl+C only if the program has died of it."""

import os
import signal
from contextlib import suppress
from typing import NoReturn


def die_of(number: int) -> NoReturn:
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # Ours would overwrite that of a command which has crashed.
    with suppress(OSError, ValueError):  # SIGKILL has no handler, and only the main thread can set one.
        signal.signal(number, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, {number})
    signal.raise_signal(number)
    os._exit(128 + number)  # The first process of a container survives it.

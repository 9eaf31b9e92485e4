"""Tells one terminal from another, for `--continue`."""

import os


def terminal_id() -> str | None:
    """None without a terminal. A device's name is reused once it closes, but the session that led it differs."""
    try:
        os.close(os.open("/dev/tty", os.O_RDONLY | os.O_NOCTTY))
    except OSError:
        return None
    return f"{os.uname().nodename}:{os.getsid(0)}"

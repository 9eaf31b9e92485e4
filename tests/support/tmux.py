"""A real tmux server on a socket of its own: type, press keys and read the screen."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

from tests.support.program import PATIENCE

_SETTINGS = "set -g default-shell /bin/sh\nset -g status off\nset -s escape-time 0\nset -g assume-paste-time 0\n"


def require(*programs):
    if missing := [program for program in programs if not shutil.which(program)]:
        pytest.skip(f"not installed: {', '.join(missing)}")


class Tmux:
    """`with Tmux("cc chat") as tmux:` starts the command line in pane %0, with this environment and folder."""

    def __init__(self, command_line, *, width=100, height=30, settings=""):
        require("tmux")
        # A socket's path is limited to about 100 bytes, which pytest's folders can exceed.
        self._folder = Path(tempfile.mkdtemp(prefix="cc-tmux-"))
        self.socket = self._folder / "socket"
        configuration = self._folder / "tmux.conf"
        configuration.write_text(_SETTINGS + settings)
        self("-f", configuration, "new-session", "-d", "-x", width, "-y", height, "-c", os.getcwd(), command_line)

    def __enter__(self):
        return self

    def __exit__(self, *details):
        subprocess.run(["tmux", "-S", self.socket, "kill-server"], capture_output=True, check=False)
        shutil.rmtree(self._folder)

    def __call__(self, *arguments):
        """Run a tmux command, and return what it printed."""
        command = ["tmux", "-u", "-S", self.socket, *map(str, arguments)]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=PATIENCE)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def type(self, text, pane="%0"):
        self("send-keys", "-t", pane, "-H", *(f"{byte:x}" for byte in text.encode()))

    def press(self, *keys, pane="%0"):
        """Keys by tmux's names: `Enter`, `C-c`, `M-k`."""
        self("send-keys", "-t", pane, *keys)

    def enter(self, line, pane="%0"):
        self.type(f"{line}\r", pane)

    def screen(self, pane="%0"):
        """The history and the screen, with wrapped lines joined."""
        rows = self("capture-pane", "-p", "-J", "-S", "-", "-t", pane).splitlines()
        return "\n".join(row.rstrip() for row in rows).rstrip()

    def wait_for(self, wanted, pane="%0"):
        """Wait until the screen holds this text, or until a function of the screen is true. Returns the screen."""
        deadline = time.monotonic() + PATIENCE
        while True:
            screen = self.screen(pane)
            if wanted(screen) if callable(wanted) else wanted in screen:
                return screen
            assert time.monotonic() < deadline, f"waited in vain for {wanted!r} in:\n{screen}"
            time.sleep(0.02)

"""Records real commands in a real terminal, and writes the README's picture.

    python docs/demo.py

It needs tmux, git, make and a C compiler, and the `cc` that is installed beside this Python.
"""

import os
import subprocess
import sys
import tempfile
import time
from html import escape
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import MONOKAI
from rich.text import Text

COLUMNS, ROWS = 96, 21
CELL, LINE, MARGIN = 8.4, 18, 12
READING_SECONDS = 5
COMMANDS = ("cc run make test", "cc run ./release.sh", "cc bisect -- make -s test", "cc triage ci/ --no-model")
PRICE = """int subtotal(int price, int count) {
    return price * count;
}

/* Orders of ten or more get a tenth off. */
int discount(int amount, int count) {
    return count >= 10 ? amount / 10 : 0;
}

int shipping(int amount) {
    return amount > 5000 ? 0 : 499;
}
"""
TEST = """#include <stdio.h>
int discount(int amount, int count);
int main(void) {
    for (int count = 1; count <= 200; count++) {
        int got = discount(1000, count), wanted = count < 10 ? 0 : 100;
        printf("%s %d - discount on %d items\\n", got == wanted ? "ok" : "not ok", count, count);
        if (got != wanted) printf("  test.c:5: expected %d, got %d\\n", wanted, got);
    }
    return discount(1000, 10) != 100;
}
"""
MAKEFILE = "test:\n\tgcc -o tests test.c price.c\n\t./tests\n"


def make_project(folder, environment):
    def shell(line):
        subprocess.run(line, shell=True, cwd=folder, env=environment, capture_output=True, check=False)

    for name, text in {"price.c": PRICE, "test.c": TEST, "Makefile": MAKEFILE, ".gitignore": "tests\nci\n"}.items():
        (folder / name).write_text(text)
    (folder / "release.sh").write_bytes(b"#!/bin/sh\r\nmake test\r\n")
    (folder / "release.sh").chmod(0o755)
    shell("git init && git add . && git -c user.name=me -c user.email=me@example.com commit -m Start")
    (folder / "price.c").write_text(
        PRICE.replace(">= 10", "> 10").replace("499", "450").replace("price * count", "count * price")
    )
    shell("mkdir ci; for job in linux arm musl; do make test > ci/$job.log 2>&1; done")
    shell("make test > ci/asan.log 2>&1; gcc -c price.c -include missing.h > ci/bsd.log 2>&1")


def record(folder, environment):
    """Each screen, with the seconds for which it is shown."""

    def tmux(*words):
        command = ["tmux", "-u", "-S", folder.parent / "socket", "-f", "/dev/null", *map(str, words)]
        return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, check=True).stdout

    def screen_once(is_ready):
        while not is_ready(tmux("capture-pane", "-p").rstrip()):
            time.sleep(0.1)
        return tmux("capture-pane", "-p", "-e")

    tmux("new-session", "-d", "-x", COLUMNS, "-y", ROWS, "PS1='$ ' bash --norc")
    try:
        for command in COMMANDS:
            tmux("send-keys", "C-l")
            screen_once(lambda screen: screen == "$")
            tmux("send-keys", "-l", command)
            yield screen_once(lambda screen, command=command: command in screen), 1
            tmux("send-keys", "Enter")
            yield screen_once(lambda screen: screen.endswith("\n$")), READING_SECONDS
    finally:
        tmux("kill-server")


def as_svg(frames, columns=COLUMNS, rows=ROWS, theme=MONOKAI):
    total, start, groups = sum(seconds for _, seconds in frames), 0, []
    for at, (screen, seconds) in enumerate(frames):
        times = f"0;{start / total:.3f};{(start + seconds) / total:.3f}"
        turn = f'<animate attributeName="opacity" values="0;1;0" keyTimes="{times}" calcMode="discrete"'
        lines = "".join(_row(line, row, theme) for row, line in enumerate(Text.from_ansi(screen).split("\n")))
        shown_when_still = int(at == min(1, len(frames) - 1))
        groups.append(f'<g opacity="{shown_when_still}">{turn} dur="{total}s" repeatCount="indefinite"/>\n{lines}</g>')
        start += seconds
    size = f'width="{columns * CELL + 2 * MARGIN:.0f}" height="{rows * LINE + 2 * MARGIN}"'
    font = 'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="14" xml:space="preserve"'
    ground = f'<rect width="100%" height="100%" rx="6" fill="{theme.background_color.hex}"/>'
    return "\n".join((f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>', ground, *groups, "</svg>\n"))


def _row(line, row, theme):
    spans = []
    for text, style, _ in line.render(Console()):
        colour = style.color.get_truecolor(theme) if style and style.color else theme.foreground_color
        marks = {"bold": 'font-weight="bold"', "dim": 'fill-opacity="0.6"', "italic": 'font-style="italic"'}
        looks = "".join(f" {mark}" for name, mark in marks.items() if getattr(style, name, False))
        spans.append(f'<tspan fill="{colour.hex}"{looks}>{escape(text)}</tspan>')
    return f'<text x="{MARGIN}" y="{MARGIN + 14 + row * LINE}">{"".join(spans)}</text>\n' if line.plain.strip() else ""


def main():
    with tempfile.TemporaryDirectory() as home:
        (folder := Path(home, "shop")).mkdir()
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        environment = {"HOME": home, "PATH": path, "LANG": "C.UTF-8", "TERM": "xterm", "HISTFILE": ""}
        make_project(folder, environment)
        frames = [(screen.replace(home, "/home/me"), seconds) for screen, seconds in record(folder, environment)]
    Path(__file__).with_suffix(".svg").write_text(as_svg(frames))


if __name__ == "__main__":
    main()

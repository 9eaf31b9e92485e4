"""The guide is followed at a terminal, and all the output that it shows must appear."""

import json
import re
import subprocess

from tests.cli.test_manual import blocks
from tests.support.paths import ROOT
from tests.support.program import Terminal
from tests.support.sandboxes import require_bubblewrap
from tests.support.server import calls

EDIT = {"path": "shop.py", "old": "count > BULK", "new": "count >= BULK"}
COMMITS = [
    {"hunks": [2], "subject": "Give the discount from ten items on", "body": ""},
    {"hunks": [1], "subject": "Make the receipt script executable", "body": ""},
]


def steady(text):
    """Without what differs from run to run, or between versions of Python."""
    text = re.sub(r"\d+\.\d s|\S+\.log", "X", re.sub(r"\x1b\[[\d;?]*[A-Za-z]|\r", "", text))
    return "\n".join(map(str.rstrip, text.split("\n")))


def test_the_guide_shows_what_really_happens(server, home, monkeypatch):
    require_bubblewrap()
    monkeypatch.delenv("CC_DEBUG_TIMEOUT")
    server.script(
        "The script is not executable. Run chmod +x receipt.py.",
        calls(("edit_file", EDIT), ("finish", {"explanation": "Ten items count as bulk."})),
        json.dumps({"commits": COMMITS, "left_over": []}),
    )
    subprocess.run(["bash", "-ec", *blocks("docs/guide.md", "sh")], cwd=ROOT, check=True)
    for step in re.split(r"(?m)^\$ ", "".join(blocks("docs/guide.md", "console")))[1:]:
        command, _, shown = step.partition("\n")
        with Terminal(command, env={"NO_COLOR": "1", "PAGER": "cat"}, cwd=home / "shop") as terminal:
            if "[y/N] y" in shown:
                terminal.expect("[y/N] ")
                terminal.type("y\n")
            terminal.wait()
        pattern = "(?s:.*)".join(map(re.escape, steady(shown).split("...\n")))
        assert re.fullmatch(pattern, steady(terminal.screen)), f"{command}\n{terminal.screen}"
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=home / "shop") == b""

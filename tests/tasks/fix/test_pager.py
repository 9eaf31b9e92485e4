import pytest

from tests.support.program import Terminal
from tests.support.server import calls


@pytest.mark.parametrize(
    ("lines", "command", "pager", "is_paged"),
    [
        (100, "cc do 'add it'", "cat > $HOME/paged", True),
        (100, "cc do 'add it' > $HOME/patch", "cat > $HOME/paged", True),
        (5, "cc do 'add it'", "cat > $HOME/paged", False),
        (100, "cc do 'add it'", "no-such-pager", False),
    ],
)
def test_a_long_patch_goes_through_the_pager(server, broken, home, lines, command, pager, is_paged):
    content = "line\n" * lines + "last \x1b[2J\n"
    server.script(calls(("write_file", {"path": "new.md", "content": content}), ("finish", {"explanation": "Done."})))
    with Terminal(command, env={"PAGER": pager}) as terminal:
        terminal.expect("Apply this patch")
        terminal.type("y\n")
        assert terminal.wait() == 0
    shown = (home / "paged").read_text() if is_paged else terminal.screen
    assert "+last \\x1b[2J" in shown
    assert ("+last" in terminal.screen) != is_paged

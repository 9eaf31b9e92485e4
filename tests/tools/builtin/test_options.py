"""Context lines, globs, replace-all, paged output and reads that run together."""

import threading

import cc as api
from cc.text.secrets.redactor import Redactor
from cc.tools.builtin.command_output import fit_output
from cc.tools.builtin.edit import editing_tools
from cc.tools.builtin.grep import grep_tool
from cc.workspace.project import Project
from tests.support.doubles import write_files
from tests.support.server import calls


def test_grep_takes_a_glob_and_shows_context(project):
    write_files(project, dict.fromkeys(("src/a.py", "b.js", "c.md"), "one\ntwo\nthree\nfour\n"))
    grep = grep_tool(Project(project), Redactor(), 2000).function
    assert grep("two", glob="*.py", context=1) == "src/a.py-1- one\nsrc/a.py:2: two\nsrc/a.py-3- three"
    assert grep("two", glob="*.{js,md}") == grep("two", glob="!src/") == "b.js:2: two\nc.md:2: two"


def test_replace_all_keeps_the_line_ends(project, open_trial):
    write_files(project, {"a": "x\r\ny\r\nx\r\n"})
    trial = open_trial()
    editing_tools(trial, Redactor())[0].function("a", "x\n", "1\n2\n", replace_all=True)
    assert trial.read("a").data == b"1\r\n2\r\ny\r\n1\r\n2\r\n"


def test_printed_source_is_paged_and_a_log_is_condensed():
    source = "".join(f"value_{number} = {number}\n" for number in range(2000))
    *page, more = fit_output("cat a.py | head -2000", source, Redactor(), 500).split("\n")
    assert page == source.split("\n")[: len(page)]
    assert more == f"[2,000 lines in all. Go on by adding | tail -n +{len(page) + 1}]"
    log = f"{source}a.c:1:2: error: no such widget\n{source}"
    for command in ("make | tail", "cat build.log"):
        shown = fit_output(command, log, Redactor(), 500)
        assert "error: no such widget" in shown
        assert "[... lines " in shown


def test_reads_of_one_turn_run_together_and_answer_in_order(server):
    both = threading.Barrier(2, timeout=10)

    def look(name: str) -> str:
        """Look."""
        both.wait()
        return name

    server.script(calls(("look", {"name": "a"}), ("look", {}), ("look", {"name": "b"})), "Done.")
    api.ask("look", tools=[api.Tool.from_function(look, access="read")])
    assert [result[:5] for result in server.requests[1].tool_results] == ["a", "Error", "b"]

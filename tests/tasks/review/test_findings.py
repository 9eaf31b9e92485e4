import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cc.core.errors import Error
from cc.tasks.review.pages import paginate
from cc.tasks.review.run import run_review
from cc.tasks.review.scope import scope_of_change, scope_of_files, scope_of_repository
from cc.tasks.review.source import ReviewedFile
from cc.text.diffs.model import Line
from cc.text.tokens import estimate_tokens
from cc.workspace.diffs import piped_change
from tests.support.doubles import git, make_repository, write_files
from tests.support.server import call, fail

PASSWORD = "hunter2hunter2"


@pytest.fixture
def review(open_runtime, server):
    def review(*replies, piped=None, files=None, base=None, **settings):
        server.script(*replies)
        runtime = open_runtime("review", **settings)
        if piped:
            scope = scope_of_change(runtime, piped_change(runtime.project, io.BytesIO(piped.encode()), "stdin"))
        elif files:
            scope = scope_of_files(runtime, files)
        else:
            scope = scope_of_repository(runtime, [], staged=base is None, base=base)
        return run_review(runtime, scope).review

    return review


def places(result):
    return [f"{finding.path}:{finding.line}" for finding in result.findings]


def test_the_model_sees_numbered_lines_with_the_enclosing_function(review, server, repository, reply, snapshot):
    write_files(repository, {"src/stats.py": "not staged\n"})
    review(reply())
    assert server.requests[0].body["messages"][-1]["content"] == snapshot


@pytest.mark.parametrize(
    ("claim", "place"),
    [
        ({"line": 3}, "src/stats.py:19"),
        ({"line": -5, "quote": "`return  sum(values)/(len(values)-1)`"}, "src/stats.py:19"),
        ({"line": 1, "quote": " 18       check(values, 11)\n 19 +     return sum("}, "src/stats.py:18"),
        ({"quote": "check(values, 11)\n    return sum(values)"}, "src/stats.py:19"),
        ({"line": 900, "quote": "def mean(values):\n...\nreturn sum("}, "src/stats.py:4"),
        ({"line": 8, "quote": "check(values,"}, "src/stats.py:8"),
        ({"line": 2, "quote": "-    return sum(values) / len(values)"}, "src/stats.py:19"),
        ({"path": "b/src/stats.py"}, "src/stats.py:19"),
        ({"path": "./stats.py"}, "src/stats.py:19"),
        ({"path": "src/report.py", "quote": "stats.mean([1])"}, "src/report.py:2"),
        ({"quote": "return invented(values)"}, None),
        ({"quote": "def mean(values):\n...\ninvented()"}, None),
        ({"quote": " \n"}, None),
        ({"path": "src/nowhere.py"}, None),
        ({"path": ".env", "quote": "COLOUR"}, None),
        ({"path": "../outside.txt", "quote": "COLOUR"}, None),
    ],
)
def test_a_finding_moves_to_its_quote_or_is_dropped(review, repository, reply, claim, place):
    write_files(repository, {".env": "COLOUR=mauve\n", "../outside.txt": "COLOUR=mauve\n"})
    result = review(reply(claim))
    assert (places(result), result.dropped) == (([place], 0) if place else ([], 1))


def test_duplicates_merge_and_different_faults_on_one_line_do_not(review, repository, reply):
    again = {"line": 2, "severity": "note", "explanation": "With one value this divides by zero!", "fix": "Drop the 1."}
    other = {"severity": "warning", "explanation": "The mean is too large."}
    findings = review(reply(again, {}, other)).findings
    assert [(finding.severity, finding.fix) for finding in findings] == [("error", "Drop the 1."), ("warning", None)]


def test_a_diff_whose_files_are_elsewhere_is_checked_against_its_hunks(review, project, reply):
    write_files(project, {"a.c": "another\nfile\n"})
    piped = "--- a/a.c\n+++ b/a.c\n@@ -40,2 +40,2 @@\n open();\n-close();\n+leak();\n"
    result = review(reply({"path": "a.c", "quote": "leak();"}, {"path": "a.c", "quote": "another"}), piped=piped)
    assert (places(result), result.dropped) == (["a.c:41"], 1)


def test_lines_are_counted_as_git_counts_them(review, project, reply):
    write_files(project, {"a.c": b"\xef\xbb\xbfone\r\n\f\r\ncaf\xe9 \xe2\x80\xa8\r\nleak();\r\n"})
    assert places(review(reply({"path": "a.c", "quote": "leak();"}), files=["a.c"])) == ["a.c:4"]


def test_a_deleted_file_is_reviewed(review, repository, reply):
    git(repository, "rm", "src/report.py")
    assert places(review(reply({"path": "src/report.py", "quote": "print("}))) == ["src/report.py:1"]


@pytest.mark.parametrize("redact", [True, False])
def test_a_quote_with_a_secret_is_found_and_the_secret_is_not_reported(review, server, project, reply, redact):
    write_files(project, {"db.py": f'import db\npassword = "{PASSWORD}"\n'})

    def quoting(request):
        line = re.search(r'password = "(.*)"', request.text)
        return reply(
            {"path": "db.py", "quote": line[0], "explanation": f"{line[1]} is fixed.", "fix": f"Drop {line[1]}"}
        )

    result = review(quoting, files=["db.py"], redact=redact)
    assert places(result) == ["db.py:2"]
    assert PASSWORD not in str(result)
    assert (PASSWORD in server.requests[0].text) != redact


def test_the_model_may_only_read(review, server, repository, reply):
    review(call("read_file", path="src/report.py"), reply())
    assert "stats.mean([1])" in server.requests[1].tool_results[0]
    assert not {"bash", "edit_file", "write_file"} & set(server.requests[0].tool_names)


def test_a_model_without_tools_still_reviews(review, repository, reply):
    assert places(review(fail(400, "tiny does not support tools"), reply({}))) == ["src/stats.py:19"]


def test_a_large_change_is_reviewed_in_parts_and_no_line_is_missed(review, server, repository, reply):
    lines = [f"value_{number} = load({number})" for number in range(900)]
    write_files(repository, {"big.py": "\n".join(lines)})
    git(repository, "add", "-A")
    server.default = reply({})
    result = review(budget=4000)
    sent = "\n".join(request.text for request in server.requests)
    assert len(server.requests) > 3
    assert all(f"{number} + {line}\n" in sent for number, line in enumerate(lines, 1))
    assert places(result) == ["src/stats.py:19"]


def test_an_overflow_fails_and_never_shortens_the_code(review, repository, reply):
    with pytest.raises(Error, match="Lower --budget") as caught:
        review(fail(400, "too long", code="context_length_exceeded"), reply())
    assert caught.value.exit_code == 3


def test_whatever_is_skipped_is_named(review, server, repository, reply, user):
    write_files(repository, {".env": "COLOUR=mauve\n", "uv.lock": "pinned\n", "logo.png": b"\0"})
    git(repository, "add", "-A")
    write_files(repository, {"new.py": "x = 1\n"})
    result = review(reply(), base="main")
    reasons = {
        ".env": "it may hold secrets",
        "logo.png": "binary",
        "uv.lock": "lock file",
    }
    assert dict(result.skipped) == reasons
    assert all(f"not reviewed ({reason}): {path}" in user.told for path, reason in reasons.items())
    assert "mauve" not in server.requests[0].text


def test_a_base_that_has_moved_on_adds_nothing_to_the_review(review, repository, reply):
    git(repository, "checkout", "-b", "side")
    git(repository, "commit", "-m", "Mine")
    git(repository, "checkout", "main")
    write_files(repository, {"src/report.py": "theirs\n"})
    git(repository, "commit", "-am", "Theirs")
    git(repository, "checkout", "side")
    assert review(reply(), base="main").reviewed == ["src/stats.py"]


def test_a_folder_stands_for_its_files(review, project, reply):
    make_repository(project, {"a.py": "x = 1\n", "b.bin": b"\0", "id.pem": "k\n", "yarn.lock": "y\n", "empty.py": ""})
    result = review(reply(), files=["."])
    assert (result.reviewed, len(result.skipped)) == (["a.py"], 4)


@pytest.mark.parametrize(("path", "complaint"), [("main", "--base"), (".env", "secrets"), ("..", "outside")])
def test_a_path_that_cannot_be_reviewed_is_an_error(review, server, project, path, complaint):
    write_files(project, {".env": "A=1\n"})
    with pytest.raises(Error, match=complaint):
        review(files=[path])
    assert not server.requests


@given(st.lists(st.lists(st.integers(0, 90), min_size=1, max_size=80), min_size=1, max_size=4), st.integers(250, 2000))
def test_pages_fit_and_hold_every_word(files, tokens):
    sources = []
    for name, sizes in enumerate(files):
        texts = ["".join(f"{name}x{row:02}y{word:02}z  " for word in range(size)) for row, size in enumerate(sizes)]
        lines = [Line("+", 3 * row + 1, text) for row, text in enumerate(texts)]
        sources.append(ReviewedFile(str(name), str(name), lines, texts))
    pages = ["\n\n".join(section.render() for section in page) for page in paginate(sources, tokens + 200)]
    assert max(map(estimate_tokens, pages)) <= tokens + 200
    assert {word for source in sources for line in source.lines for word in line.text.split()} <= set(
        " ".join(pages).split()
    )

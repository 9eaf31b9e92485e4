import json
import os
import re
import signal
import subprocess
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from cc.cli.output import live
from cc.store import runs
from cc.tasks.run import so_far
from cc.tasks.run.programs import asks_for_output
from cc.text.secrets.redactor import Redactor
from tests.support.doubles import write_files
from tests.support.paths import FORMATS
from tests.support.program import BIN, Terminal, wait_until
from tests.support.tmux import Tmux

NOISE = "".join(f"[{n}/400] Building C object src/unit{n}.c.o\n" for n in range(400))
ERROR = "src/parse.c:12:5: error: unknown type name 'size_t'"
FAILING = f"{NOISE}{ERROR}\n   12 |     size_t n;\n      |     ^~~~~~\n{NOISE}make: *** [Makefile:3: all] Error 1\n"
TOKEN = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"


@pytest.fixture
def job(project):
    def job(output, status=0, before=""):
        write_files(project, {"out.txt": output, "job": f"#!/bin/sh\ncat out.txt\n{before}\nexit {status}\n"})
        (project / "job").chmod(0o755)
        return "./job"

    return job


def save(text):
    return runs.RunLog("k").finish("make", "/", 0, None, lambda: [text])


def saved(text):
    return Path(text.splitlines()[-1].rpartition(": ")[2])


def test_a_failure_gives_its_cause_and_status_and_markers_that_count_the_saved_lines(cc, job, snapshot):
    result = cc("run", job(FAILING, 7))
    assert result.code == 7
    *lines, footer = result.out.splitlines()
    assert "\n".join(lines) == snapshot
    assert re.fullmatch(r"cc: exit 7, [\d.]+ s, 804 lines; whole output: /.*\.log", footer)
    whole, at = saved(result.out).read_text().splitlines(), 0
    assert whole == FAILING.splitlines()
    for line in lines:
        gap = re.fullmatch(r"\[\.\.\. lines? (?:\d+-)?(\d+) \.\.\.]", line)
        assert gap or whole[at] == line
        at = int(gap[1]) if gap else at + 1


def test_a_success_gives_its_summary_and_counts_the_warnings(cc, job):
    result = cc("run", job(f"{NOISE}a.c:1:2: warning: unused\nb.c:1:2: warning: unused\n{NOISE}12 passed in 0.3s\n"))
    assert result.out.splitlines()[:-1] == ["[... lines 1-802 ...]", "12 passed in 0.3s"]
    assert result.code == 0
    assert "2 warnings" in result.out


def test_a_failure_that_the_status_hides_is_still_shown(cc, job):
    assert ERROR in cc("run", job(FAILING, 0)).out


def test_short_output_passes_whole_and_the_path_goes_to_stderr(cc):
    result = cc("run", "--", "sh", "-c", "echo one; echo two >&2; exit 3")
    assert result.code == 3
    assert result.out == "one\ntwo\n"
    assert saved(result.err).read_text() == "one\ntwo\n"


@pytest.mark.parametrize("command", [["cat", "out.txt"], ["--", "cat out.txt | grep ."], ["grep", ".", "out.txt"]])
def test_what_a_reading_program_prints_is_never_cut(cc, job, command):
    job(FAILING)
    assert cc("run", *command).out == FAILING


@pytest.mark.parametrize(
    "text",
    [
        "".join(f"folder/file{n}.txt\n" for n in range(900)),
        "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -0,0 +1,900 @@\n" + "+error: building\n" * 900,
        json.dumps([{"state": "done", "n": n} for n in range(900)], indent=1) + "\n",
    ],
    ids=["listing", "diff", "json"],
)
def test_the_result_of_an_unknown_program_is_not_cut(cc, job, text):
    assert cc("run", job(text)).out == text


def test_the_saved_log_is_redacted_and_private_even_with_no_redact(cc, job):
    result = cc("run", "--no-redact", "--json", job(f"token {TOKEN}\n"), TOKEN)
    report = json.loads(result.out)
    log = Path(report["log"])
    assert TOKEN in report["text"]
    assert all(TOKEN not in path.read_text() for path in log.parent.iterdir())
    assert log.stat().st_mode & 0o777 == 0o600
    assert log.parent.stat().st_mode & 0o777 == 0o700
    assert TOKEN not in cc("run", "./job").out


def test_the_last_passing_run_is_the_baseline(cc, job):
    usual = "".join(f"Error: cannot reach the {name} mirror\n{NOISE}" for name in ("first", "second", "third"))
    cc("run", job(f"{usual}done\n"))
    text = cc("run", job(f"{NOISE}the widget count is off\n{usual}", 1)).out
    assert "the widget count is off" in text
    assert "third mirror" not in text


@pytest.mark.parametrize(
    ("words", "status", "text"),
    [
        (["no-such-program"], 127, "no-such-program: command not found"),
        (["./out.txt"], 126, "Permission denied"),
        (["NAME=a b", "printenv", "NAME"], 0, "a b"),
        (["echo a && exit 4"], 4, "a"),
        (["./plain"], 5, ""),
        (["sh", "-c", "kill -SEGV $$"], -signal.SIGSEGV, ""),
        (["sh", "-c", "yes | head -1"], 0, "y\n"),
        (["head", "-c", "9000", "/bin/sh"], 0, "binary"),
    ],
)
def test_it_ends_as_a_shell_would(cc, project, words, status, text):
    write_files(project, {"out.txt": "", "plain": "exit 5\n"})
    (project / "plain").chmod(0o755)
    result = cc("run", "--", *words)
    assert result.code == status
    assert text in result.out + result.err
    assert "Broken pipe" not in result.out


def test_stdin_reaches_the_command(cc):
    assert cc("run", "tr", "a", "b", stdin="aaa\n").out == "bbb\n"


def test_a_server_that_it_leaves_behind_neither_holds_us_up_nor_dies(cc, project):
    script = "(while [ ! -e go ]; do sleep 0.05; done; echo late; touch survived) & echo started"
    assert cc("run", "--", "sh", "-c", script).out == "started\n"
    (project / "go").touch()
    wait_until((project / "survived").exists)


def test_broken_settings_cost_only_a_warning(cc, job, write_settings):
    write_settings("budget: [")
    result = cc("run", job(FAILING, 7))
    assert result.code == 7
    assert ERROR in result.out
    assert "config.yaml:1: not valid YAML" in result.err


def test_where_the_cache_is_refused_the_log_goes_to_the_temporary_folder(cc, job, home, tmp_path):
    (home / ".cache").write_text("")
    for _ in range(2):
        result = cc("run", job(f"{NOISE}a.py:1: error: no\nFound 1 error\n", 1), env={"TMPDIR": str(tmp_path)})
    assert saved(result.out).parent == tmp_path / f"cc-ai-runs-{os.getuid()}"
    assert saved(result.out).read_text().startswith(NOISE)
    assert "none new since the last run" in result.out


def test_what_cannot_be_saved_is_printed_and_a_link_in_the_folders_place_is_not_followed(cc, job, home, tmp_path):
    (home / ".cache").write_text("")
    (tmp_path / "theirs").mkdir(0o700)
    (tmp_path / f"cc-ai-runs-{os.getuid()}").symlink_to(tmp_path / "theirs")
    result = cc("run", job(FAILING, 7), env={"TMPDIR": str(tmp_path)})
    assert result.out.endswith(FAILING)
    assert "cannot be saved" in result.err
    assert not any((tmp_path / "theirs").iterdir())


def test_a_running_command_can_be_read_without_its_secrets_even_after_a_kill(job):
    key = "-----BEGIN RSA PRIVATE KEY-----\n"
    script = job(
        f"token {TOKEN}\n{key}", before=f"sleep 1.3; printf '{'MIIEow' * 10}\\n\\nready\\nhalf'; exec sleep 60"
    )
    with subprocess.Popen([BIN / "cc", "run", script]) as process:
        wait_until(lambda: any("ready" in log.read_text() for log in runs.runs_dir().glob("*.log")))
        process.kill()
    [log] = runs.runs_dir().iterdir()
    assert re.fullmatch(r"token \[REDACTED\S+\n.*BEGIN.*\n\[REDACTED\S+\n\nready\n", log.read_text())


def test_lines_that_come_too_fast_keep_their_numbers(monkeypatch):
    monkeypatch.setattr(so_far, "_EVERY_SECONDS", 0)
    log = runs.RunLog("k")
    output = so_far.OutputSoFar(log, Redactor())
    for data in ((NOISE * 40).encode(), b"the l", b"ast\r\n"):
        output.take(data)
    lines = log.path.read_text().split("\n")
    assert lines[0].endswith("lines are not saved yet]")
    assert lines[15_999:] == [NOISE.split("\n")[-2], "the last", ""]


def test_with_no_terminal_a_command_that_waits_is_heard_from(monkeypatch):
    notes, now = [], [0]
    monkeypatch.setattr(live, "time", SimpleNamespace(monotonic=lambda: now[0]))
    tail = live.LiveTail(SimpleNamespace(stderr_is_terminal=False, note=notes.append), str, "running", 5)
    tail.take(b"a.c:1: error: no\nWaiting for changes\n")
    for now[0] in range(400):
        tail.show(Path("/a.log"))
    assert notes[:2] == [
        "running: 0:10, 2 lines, the last: Waiting for changes; the output so far: /a.log",
        "  a.c:1: error: no",
    ]
    assert [note[9:13] for note in notes[2:]] == ["0:20", "0:40", "1:20", "2:20", "3:20", "4:20", "5:20", "6:20"]


@pytest.mark.parametrize(
    ("line", "is_asked_for"),
    [
        *((line, True) for line in ("pytest --help", "pytest --co -q", "uv run pytest --cov=a", "go test -bench=.")),
        *((line, True) for line in ("pytest --durations 5", "eslint -f json .", "npm run test:coverage", "ctest -N")),
        *((line, True) for line in ("cd a && jest --listTests", "ruff check --output-format=json", "cargo bench")),
        *((line, False) for line in ("pytest -n 2", "jest --no-coverage", "pytest --no-cov", "pytest -k coverage")),
        *((line, False) for line in ("cargo install a --version 1", "pytest --junitxml=a.xml", "make -f json.mk")),
    ],
)
def test_which_output_was_asked_for(line, is_asked_for):
    assert asks_for_output([line]) == is_asked_for


def test_timings_and_coverage_need_no_option(cc, job):
    timed = f"{NOISE}=== slowest 3 durations ===\n0.2s call a.py::test_a\n1 passed in 1s\n"
    assert cc("run", job(timed)).out == timed
    table = ["Name   Stmts   Miss  Cover", "a.py   10   0   100%", "b.py   10   5   50%", "TOTAL  20   5   75%"]
    shown = cc("run", job("\n".join((NOISE, *table, NOISE, "1 passed in 1s\n")))).out
    assert all(row in shown for row in table[2:])
    assert "Building" not in shown


def test_output_that_was_asked_for_and_json_pass_whole_even_after_a_failure(cc, job):
    assert cc("run", job(FAILING, 1), "--coverage").out == FAILING
    findings = json.dumps([{"error": "failed", "line": line} for line in range(300)], indent=1) + "\n"
    assert cc("run", job(findings, 1)).out == findings


def test_at_a_terminal_the_tail_shows_and_then_gives_way_to_the_highlighted_cause(job, project):
    with Tmux(f"cc run {job(FAILING, 2, 'while [ ! -e go ]; do sleep 0.05; done')}; sleep 99") as tmux:
        assert "make: ***" in tmux.wait_for("cc: running: 0:0")
        (project / "go").touch()
        assert "running" not in tmux.wait_for("whole output")
        assert re.search(rf"\[31m(?:.\[49m)?{ERROR}", tmux("capture-pane", "-p", "-e", "-t", "%0"))


def test_old_and_excess_logs_make_room(monkeypatch):
    monkeypatch.setattr(runs, "MAX_TOTAL_BYTES", 250)
    old = save("x")
    os.utime(old, (0, time.time() - runs.KEPT_SECONDS - 1))
    paths = [save("x" * 100) for _ in range(4)]
    assert sorted(runs.runs_dir().glob("*.log")) == paths[-2:]
    assert len(list(runs.runs_dir().iterdir())) == 4


def test_a_huge_output_keeps_its_line_numbers_and_its_cause(monkeypatch):
    from cc.tasks.run import report
    from cc.tasks.run.output import Ran
    from cc.text.spool.spool import Spool

    monkeypatch.setattr(runs, "MAX_RUN_BYTES", 1000)
    text = NOISE * 250 + FAILING + NOISE * 250
    with Spool.of_text(text, "output") as spool:
        ran = Ran(["make"], "/", 2, 1.0, spool)
        saved = report.save(ran, runs.RunLog("k"), report.excerpt_to_show(ran, Redactor(), 2400), Redactor(), None)
    lines = saved.read_text().split("\n")
    assert len(lines) == text.count("\n") + 1
    assert lines.index(ERROR) == text.split("\n").index(ERROR)
    assert any(line.endswith("lines were not saved]") for line in lines)


def test_the_stored_sample_opens():
    runs.runs_dir().mkdir(parents=True)
    (runs.runs_dir() / "1-000000-2.log").write_text("error\n")
    (runs.runs_dir() / "1-000000-2.json").write_bytes((FORMATS / "run-1.json").read_bytes())
    assert runs.last_at("box:100")[1:4] == ("make test", "/home/me/app", 2)


def test_ask_takes_the_run_as_the_last_command_with_no_hooks_and_no_tmux(job, server):
    server.script("ok")
    with Terminal(f"cc run {job(FAILING, 2)}; cc ask why") as terminal:
        assert terminal.wait() == 0
    assert "using the command `./job` (exit status 2" in terminal.screen
    assert ERROR in server.requests[0].text


@pytest.mark.parametrize("hooks", [True, False])
def test_in_tmux_ask_gets_the_whole_output_and_not_the_screenful(job, server, open_shell, hooks):
    shell = open_shell("bash", hooks=hooks)
    shell.run(f"cc run {job(FAILING, 2)}", "ls", "cc ask why")
    assert "using the command `./job` (exit status 2" in shell.screen()
    assert server.requests[0].text.count("Building C object") > 20


def test_fix_offers_the_run_as_its_check(job, server):
    with Terminal(f"cc run {job(FAILING, 2)}; cc fix") as terminal:
        terminal.expect("  ./job\nRun this again, as the check?")
        assert "cc run" not in terminal.screen

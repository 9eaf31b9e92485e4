"""When a check ends differently in the sandbox, what it lacks is found, named and offered."""

import shutil
import socket
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cc.base.folders import data_dir
from cc.base.settings.allowances import allowed_in
from cc.checks import first_runs
from cc.checks.needs import NeedSearch
from cc.checks.run import CheckRun
from cc.core.results import RunRecord
from cc.core.sandbox import Allowance, Finished
from tests.support.doubles import make_repository, write_files
from tests.support.paths import ROOT
from tests.support.program import Terminal
from tests.support.sandboxes import BOTH, require
from tests.support.server import call

# It does not say what it lacks.
SILENT = 'test -n "$SHOP_MODE" || exit 7\ngrep -q 2 value\n'
EDIT = call("edit_file", path="value", old="1", new="2")


@pytest.fixture(params=BOTH)
def shop(request, project, server, monkeypatch):
    require(request.param)
    monkeypatch.setenv("CC_SANDBOX", request.param)
    for name in ("SHOP_MODE", "SHOP_COLOUR", "ZONE_OF_SHOP"):
        monkeypatch.setenv(name, "set")
    return lambda script: make_repository(project, {"value": "1\n", "check.sh": script})


@given(st.sets(st.integers(0, 99), min_size=1, max_size=3), st.sets(st.integers(0, 99), max_size=4))
def test_exactly_what_is_needed_is_found_whatever_the_output_names(needed, named):
    tried = []

    def run(allowance):
        tried.append(allowance)
        return SimpleNamespace(text="", ports=set(allowance.ports))

    withheld = SimpleNamespace(
        named_in=lambda *texts: [Allowance(ports=(port,)) for port in named],
        variables_and_ports=lambda: [Allowance(ports=(port,)) for port in range(100)],
        paths=list,
    )
    search = NeedSearch(run, lambda one: needed <= one.ports, withheld)
    bare = SimpleNamespace(text="", ports=set())
    found = search.find(bare, bare)
    assert sorted(found.allowance.ports) == sorted(needed)
    assert len(tried) <= 2 + 8 * len(needed)


def test_the_network_is_tried_last():
    withheld = SimpleNamespace(
        named_in=lambda *texts: [], variables_and_ports=lambda: [Allowance(ports=(1,))], paths=list
    )
    bare = SimpleNamespace(text="", network=False)
    search = NeedSearch(
        lambda given: SimpleNamespace(text="", network=given.network), lambda run: run.network, withheld
    )
    assert search.find(bare, bare).allowance == Allowance(network=True)


def test_a_check_that_hung_gets_only_the_time_to_get_as_far():
    hung = CheckRun(Finished(137, "", "the time limit was reached"), 600, "", RunRecord(), spoke=20)
    assert hung.patience == 50
    assert hung._replace(spoke=500).patience == 600


def test_a_variable_is_found_though_nothing_names_it(shop, cc, server):
    shop(SILENT)
    result = cc("fix", "--yes", "--", "sh", "check.sh")
    assert result.code == 2
    assert (
        'It needs the variable SHOP_MODE. To allow that, add to your settings: sandbox_env: ["SHOP_MODE"].'
        in result.err
    )
    assert not server.requests


def test_a_folder_is_found_though_nothing_names_it(shop, cc, home):
    write_files(home, {".config/shop/mode": "", ".config/other/file": "", "notes": ""})
    shop("test -e ~/.config/shop/mode || exit 7\ngrep -q 2 value\n")
    assert f"It needs {home}/.config/shop. " in cc("fix", "--", "sh", "check.sh").err


def test_a_variable_and_the_port_behind_it_are_both_found(shop, cc, project):
    with socket.create_server(("127.0.0.1", 0)) as service:
        port = service.getsockname()[1]
        shop("python3 check.py")
        script = "import os, socket\nsocket.create_connection(('localhost', os.environ['SHOP_PORT']))\nexit(3)\n"
        write_files(project, {"check.py": script})
        result = cc("fix", "--", "sh", "check.sh", env={"SHOP_PORT": str(port)})
    assert f"It needs the variable SHOP_PORT and port {port}. " in result.err


def test_after_a_time_out_the_model_is_not_blamed(shop, cc, server):
    shop(': "${SHOP_MODE?}"\ngrep -q 2 value || sleep 600\n')
    result = cc("fix", "--", "sh", "check.sh", env={"CC_COMMAND_TIMEOUT": "2"})
    assert "It needs the variable SHOP_MODE." in result.err
    assert not server.requests


def test_a_check_that_hangs_only_in_the_sandbox_is_not_waited_for(open_runner, open_runtime, monkeypatch):
    monkeypatch.setattr(first_runs, "_COLD_SECONDS", 0)
    monkeypatch.setenv("SHOP_MODE", "set")
    runner, runtime = open_runner({"a": ""}, 'test -n "$SHOP_MODE" || sleep 600'), open_runtime(trace_timeout=0)
    with first_runs.SandboxRuns(runner, runtime.project, runtime.settings) as inside:
        reference = runner.run(confined=False)
        inside.take_reference(reference)
        assert "it had not ended after" in inside.confined(reference).ending


def test_what_only_the_edited_code_comes_to_need_is_named(shop, cc, server):
    shop('grep -q 2 value && : "${SHOP_MODE?}"\n')
    server.script(EDIT, "Done.", "Done.")
    assert "names the variable SHOP_MODE, which the sandbox withholds" in cc("fix", "--", "sh", "check.sh").err


@pytest.mark.parametrize(("answer", "lasts"), [("y", False), ("p", True)])
def test_at_a_terminal_it_is_allowed_once_or_for_the_project(shop, cc, server, project, answer, lasts):
    shop(SILENT)
    server.script(EDIT, "Done.")
    with Terminal("cc fix -- sh check.sh") as terminal:
        terminal.expect("the check needs the variable SHOP_MODE")
        terminal.expect("[y/p/N]")
        terminal.type(f"{answer}\n")
        terminal.expect("proven")
        terminal.expect("[y/N")
        terminal.type("n\n")
        terminal.wait()
    assert "not proven" not in terminal.screen
    assert ("SHOP_MODE" in cc("config").out) == lasts
    assert not (project / ".cc.yaml").exists()
    cc("config", "trust", "--revoke")
    assert "SHOP_MODE" not in cc("config").out


def test_verify_finds_it_too(shop, cc, project):
    shop(SILENT)
    write_files(project, {"value": "2\n"})
    result = cc("verify", "--", "sh", "check.sh")
    assert result.code == 2
    assert "It needs the variable SHOP_MODE." in result.err


def test_the_first_allowances_file_still_opens():
    data_dir().mkdir(parents=True)
    shutil.copy(ROOT / "tests/formats/allowances-1.json", data_dir() / "allowances.json")
    expected = {"sandbox_env": ("DATABASE_URL",), "sandbox_paths": ("/usr",), "sandbox_ports": (5432,)}
    assert allowed_in(Path("/srv/shop")) == expected
    assert allowed_in(Path("/srv")) == {}

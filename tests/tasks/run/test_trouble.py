"""Whatever goes wrong around the command, it runs where it was asked to, and its output and status come through."""

import json
import resource
import subprocess

import pytest

from tests.support.program import BIN


def shell(line):
    return subprocess.run(["bash", "-c", line], capture_output=True, text=True, start_new_session=True)


@pytest.mark.parametrize("options", ["", "-q", "--json", "--chars 500"])
def test_in_a_deleted_folder_the_command_runs_there(options):
    result = shell(f"mkdir gone; cd gone; rmdir ../gone; cc run {options} -- sh -c 'echo saw * here; exit 5'")
    assert (result.returncode, "saw * here" in result.stdout) == (5, True)


@pytest.mark.parametrize("options", ["", "--json"])
def test_a_command_may_delete_its_own_folder(options):
    result = shell(f"mkdir own; cd own; cc run {options} -- sh -c 'sleep 1; rmdir ../own; echo tidied; exit 5'")
    assert (result.returncode, "tidied" in result.stdout) == (5, True)


@pytest.mark.parametrize("room", [0, 100_000, 2_500_000])
def test_with_no_room_on_any_disk_a_long_output_is_whole(cc, room):
    def fill_the_disks():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    result = cc("run", "--json", "--", "seq 500000; false | cat", preexec_fn=fill_the_disks)
    report = json.loads(result.out)
    assert (result.code, report["log"], "cannot be saved" in result.err) == (0, None, True)
    assert report["text"].split() == [str(number) for number in range(1, 500_001)]


@pytest.mark.parametrize("step", ["excerpt_to_show", "last_log", "save", "footer"])
def test_a_fault_in_our_own_work_costs_only_a_warning(step):
    script = (
        f"from cc.tasks.run import report; report.{step} = None; from cc.cli.main import main; main()",
        *("run", "sh", "-c", "echo password=Xk29fLq8Zt; exit 5"),
    )
    result = subprocess.run([BIN / "python", "-c", *script], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (5, "password=[REDACTED:password#1]\n")
    assert "warning" in result.stderr


def test_a_closed_stdout_does_not_keep_the_command_from_running():
    assert shell("cc run -- sh -c 'exit 5' >&-").returncode == 5

"""The verdict on a screen, in GitHub's forms, and through the action."""

import os
import subprocess

import yaml

from cc.cli.reports.verify import as_annotations, as_markdown, as_text
from cc.core import results
from cc.proof.verdict import Kind, Proof, Remark
from tests.support.doubles import git, write_files
from tests.support.paths import ROOT

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0" + "k1L2m3N4o5P6q7R8"


def test_many_findings_fit_a_screen():
    findings = tuple(Remark(Kind.TEST_LOST, f"test {number} is gone") for number in range(500))
    proof = Proof(None, findings, (Remark(Kind.UNTESTED, "a.py:1 is not run"),), ("other tests",), ("b.py changed",))
    lines = as_text(proof, "").splitlines()
    assert lines[:2] == ["not proven: 500 findings", "  test 0 is gone"]
    assert lines[11:] == [
        "  and 490 more",
        "warning: a.py:1 is not run",
        "not checked: other tests",
        "accepted: b.py changed",
    ]


def test_annotations_have_places_and_a_name_stays_text():
    findings = (
        Remark(Kind.SUPPRESSED, "silenced", place=results.Place("a.py", 3)),
        Remark(Kind.CONFLICT, "markers", place=results.Place("b.py", 0)),
        Remark(Kind.TEST_LOST, "<b>\n::stop-commands::x", results.TestId("t.py", (), "x")),
    )
    assert list(as_annotations(Proof(None, findings)))[:3] == [
        "::error file=a.py,line=3,title=cc verify::silenced\n",
        "::error file=b.py,title=cc verify::markers\n",
        "::error file=t.py,title=cc verify::<b>%0A::stop-commands::x\n",
    ]
    assert "- \\<b\\>" in as_markdown(Proof(None, findings), "")


def test_a_failing_check_shows_its_output_without_secrets(cc, broken, tmp_path):
    write_files(broken, {"src/value.txt": f"{TOKEN}\n"})
    result = cc("verify", "--summary", tmp_path / "s.md", "--", "sh check.sh")
    assert (result.code, result.out[:12]) == (1, "not proven: ")
    for text in (result.out, (tmp_path / "s.md").read_text()):
        assert "error: the value is [REDACTED" in text
        assert TOKEN not in text + result.err


def test_the_action_verifies_a_shallow_clone_and_runs_its_check_only_in_the_sandbox(broken, tmp_path):
    base = git(broken, "rev-parse", "HEAD").strip()
    write_files(broken, {"src/value.txt": "right\n"})
    git(broken, "commit", "-qam", "Mend")
    git(tmp_path, "clone", "-q", "--depth=1", f"file://{broken}", "clone")
    step = next(
        step for step in yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"] if step["name"] == "Run cc"
    )
    variables = dict.fromkeys(step["env"], "") | {
        "INPUT_COMMAND": "verify",
        "INPUT_BASE": base,
        "INPUT_CHECK": 'echo "$(touch made)"\r\nsh check.sh\r\n',
        "INPUT_ACCEPT_TEST_CHANGES": "true",
        "GITHUB_ACTION_PATH": str(ROOT),
        "RUNNER_TEMP": str(tmp_path),
        "GITHUB_STEP_SUMMARY": f"{tmp_path}/s.md",
    }
    run = subprocess.run(
        ["bash", "-ec", step["run"]], cwd=tmp_path / "clone", env=os.environ | variables, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert "::notice title=cc verify::proven: the check now passes" in run.stdout
    assert (tmp_path / "s.md").read_text().startswith("## Verify: proven")
    assert not (tmp_path / "clone/made").exists()

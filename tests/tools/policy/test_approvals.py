from types import SimpleNamespace

import pytest

from cc.base.settings.schema import Settings
from cc.core.tool import Verdict
from cc.text.secrets.redactor import Redactor
from cc.tools.policy.approvals import Approvals
from cc.workspace.project import Project
from tests.support.doubles import RecordingUser, make_repository, write_files


@pytest.fixture
def verdict(project):
    def verdict(line, check="", isolated=True, **settings):
        approvals = Approvals(Project(project), Settings(**settings), RecordingUser(reachable=False), Redactor())
        return approvals.rule_on(line, lambda: SimpleNamespace(isolated=isolated), check, False).verdict

    return verdict


@pytest.mark.parametrize(
    ("check", "line", "runs"),
    [
        ("pytest -x", "pytest tests/a.py::test_b 2>&1 | tail -5", True),
        ("pytest -x", "python3 -m pytest -k b", True),
        ("python -m pytest", "pytest -q", True),
        (".venv/bin/pytest", ".venv/bin/python -m pytest a.py", True),
        ("uv run pytest", "uv run pytest -q a.py", True),
        ("cd web && CI=1 npm test", "npm test -- --grep a", True),
        ("for i in 1 2; do ./t; done", "for i in 1 2; do ./t; done", True),
        ("python -m pytest", "python -m pip install x", False),
        ("python -c 'import a'", "python -c 'import b'", False),
        ("npm run test", "npm run deploy", False),
        ("pytest", "pytest; touch x", False),
    ],
)
def test_the_check_runs_unasked_in_a_real_sandbox(verdict, check, line, runs):
    assert (verdict(line, check) == Verdict.ALLOW) == runs
    assert verdict(line, check, isolated=False) == Verdict.ASK


def test_auto_runs_what_the_sandbox_confines_and_nothing_else(verdict, project):
    write_files(project, {".env": "A=1\n", ".ccignore": "private.txt\n", "private.txt": ""})
    assert verdict("make && python x.py > out; rm -r build", auto=True) == Verdict.ALLOW
    for line in ("cat .env", "python x.py .env"):
        assert verdict(line, auto=True) == Verdict.ASK, line
    for line in ("python x.py private.txt", "grep -r A .", "grep -r A --exclude=.env .", "cat < private.txt"):
        assert verdict(line, auto=True) == Verdict.ASK_IN_PERSON, line
    assert verdict("make; grep -rh A .", isolated=False) == Verdict.ASK_IN_PERSON
    write_files(project, {".gitignore": "*.tmp\n", **{f"{number}.tmp": "A" for number in range(60)}})
    assert verdict("grep -rh A --exclude=.env .", auto=True) == Verdict.ASK_IN_PERSON
    assert verdict("make", auto=True, isolated=False) == verdict("make", auto=True, sandbox_network=True) == Verdict.ASK
    assert verdict("make", "make", auto=True, deny=("make",)) == verdict("sudo make", auto=True) == Verdict.DENY


def test_auto_lets_a_search_come_across_a_key_only_if_the_sandbox_hides_it(verdict, project):
    make_repository(project, {"a.py": "total\n", "tests/tls/private.pem": "not a key\n"})
    for line in ("git grep -lw total | xargs sed -i s/total/sum/", "grep -r total .", "rg total"):
        assert verdict(line, auto=True) == Verdict.ALLOW, line
        assert verdict(line) == Verdict.ASK, line
    # Beside `git status`, a tracked file is not hidden.
    for line in ("git grep total; git status", "grep total tests/tls/private.pem"):
        assert verdict(line, auto=True) == Verdict.ASK, line


def test_a_search_asks_for_a_secret_file_but_not_for_a_virtual_environment(verdict, project):
    make_repository(project, {".gitignore": ".venv\n", "a.py": "x\n"})
    write_files(project, {".venv/pyvenv.cfg": "", ".venv/lib/site-packages/certifi/cacert.pem": ""})
    write_files(project, {f".venv/lib/site-packages/p/{number}.py": "x\n" for number in range(60)})
    assert verdict("grep -r x .") == Verdict.ALLOW
    write_files(project, {".venv/.env": "A=1\n"})
    assert verdict("grep -r x .") == Verdict.ASK

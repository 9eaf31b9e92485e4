import json

import pytest

from tests.support.doubles import git, make_repository, write_files


@pytest.fixture(params=["auto", "local"])
def any_layer(request, monkeypatch):
    """An overlay where bubblewrap works, and a copy at another path."""
    monkeypatch.setenv("CC_SANDBOX", request.param)


@pytest.fixture
def save(project):
    """Commit these files. None removes one."""

    def save(subject, files=(), root=project):
        if not (root / ".git").exists():
            root.mkdir(exist_ok=True)
            make_repository(root, {})
        for name, text in {"notes": subject, **dict(files)}.items():
            if text is None:
                git(root, "rm", "-rq", name)
            else:
                write_files(root, {name: text})
        git(root, "add", "-A")
        git(root, "commit", "-qm", subject)

    return save


@pytest.fixture
def bisect(cc):
    def bisect(check, *options):
        result = cc("bisect", "--json", *options, "--", check)
        assert result.out, result.err
        report = json.loads(result.out)
        assert (result.code == 0) == report["found"]
        return report

    return bisect

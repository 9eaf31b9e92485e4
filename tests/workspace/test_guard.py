"""Every command that sends project text is run on a project with planted secrets and private files."""

import os

import pytest

from cc.core.errors import ToolError
from cc.text.secrets.redactor import Redactor
from cc.workspace.guard import Guard
from cc.workspace.printed import safe_output
from cc.workspace.project import Project
from tests.support.doubles import git, make_repository, write_files
from tests.support.secrets import KEY_LINES, PRIVATE_KEY
from tests.support.server import call, calls

# These have no digit, so the redactor does not know them again where they stand bare.
REMOVED, IN_YAML, KEPT = "ambertigercloud", "maplerivervelvet", "lunarpianootter"
MARK = "offlimits"
PLANTED = (REMOVED, IN_YAML, KEPT, MARK, KEY_LINES[4])
REMARKS = "".join(f"        # remark {number}\n" for number in range(6))


def shop(value):
    return (
        "import os\nfrom local import rate\nfrom drafts.tax import tax\nfrom linked import fee\n\n"
        f"def total():\n    password = (\n{REMARKS}        {value}\n    )\n    return rate() + tax() + fee()\n\n"
        f'def other():\n    password = (\n        "{KEPT}"\n    )\n    return total(), password\n'
    )


def private(name):
    return f"def {name}():\n    return {MARK}_{name}()\n\ndef {MARK}_{name}():\n    return 1  # total\n"


@pytest.fixture
def planted(project, tmp_path, monkeypatch, write_settings):
    write_settings("sandbox: local\n")
    monkeypatch.setenv("CC_EMBEDDING_MODEL", "none")
    (tmp_path / "outside.py").write_text(private("fee"))
    (project / "linked.py").symlink_to(tmp_path / "outside.py")
    block = "db:\n  password: |\n" + "".join(f"    {word}{IN_YAML}\n" for word in "abcdef")
    before = {
        "shop.py": shop(f'"{REMOVED}"'),
        "check.py": "from shop import total\ndef test_total():\n    assert total() == 4\ntest_total()\n",
        "deploy.yaml": block,
        "signing.txt": PRIVATE_KEY + "\n",
        "local.py": private("rate"),
        "drafts/tax.py": private("tax"),
        "notes/plan.md": f"total {MARK}\n",
        ".env": f"COLOUR={MARK}\n",
        "CLAUDE.md": "Be brief. @local.py @notes/plan.md @.env\n",
        ".ccignore": "drafts/\n",
        ".cc.yaml": "ignore: [notes/]\n",
    }
    make_repository(project, before)
    after = {
        "shop.py": shop('os.environ.get("PW")'),
        "deploy.yaml": block.replace(f"    f{IN_YAML}\n", ""),
        "signing.txt": PRIVATE_KEY.replace(KEY_LINES[4] + "\n", "") + "\n",
        ".gitignore": "local.py\n__pycache__\n",
        "drafts/tax.py": private("tax") + "# more\n",
    }
    write_files(project, after)
    git(project, "rm", "-q", "--cached", "local.py")
    git(project, "mv", ".env", "colours.txt")
    git(project, "add", "-A")
    git(project, "rm", "-qf", "colours.txt")
    return project


def leaked(server, home):
    stored = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file()).decode(errors="replace")
    sent = "".join(str(request.body) for request in server.requests)
    return [word for word in PLANTED if word in sent + stored]


TRACEBACK = "Traceback (most recent call last):\n" + "".join(
    f'  File "{path}", line 2, in f\n' for path in ("check.py", "shop.py", "local.py", "drafts/tax.py", "linked.py")
)
COMMANDS = {
    "ask": (["ask", "why"], TRACEBACK + "AssertionError\nFAILED check.py::test_total\n"),
    "fix": (["fix", "--", "python3", "-B", "check.py"], None),
    "do": (["do", "tidy shop.py, local.py and deploy.yaml"], None),
    "commit": (["commit"], None),
    "review": (["review", "--staged"], None),
    "review of files": (["review", "."], None),
}


@pytest.mark.parametrize("name", COMMANDS)
def test_no_command_sends_or_stores_what_was_planted(cc, server, home, planted, name):
    arguments, stdin = COMMANDS[name]
    server.script('{"findings": []}' if name.startswith("review") else "Done")
    cc(*arguments, stdin=stdin)
    assert "os.environ" in server.requests[0].text
    assert leaked(server, home) == []


def test_a_line_that_the_last_commit_replaced_is_shown_without_its_secret(cc, server, home, planted):
    git(planted, "commit", "-qm", "Take the password out")
    server.script("Done")
    cc("fix", "--", "python3", "-B", "check.py")
    assert '-        "[REDACTED:password#' in server.requests[0].text
    assert leaked(server, home) == []


@pytest.mark.parametrize("command", [["ask", "explain"], ["commit"], ["review"]])
@pytest.mark.parametrize("options", [[], ["-U0"], ["--color"], ["-R"]])
def test_a_piped_diff_is_redacted_with_its_files(cc, server, home, planted, command, options):
    server.script('{"findings": []}')
    cc(*command, stdin=git(planted, "diff", "--cached", *options))
    assert "os.environ" in server.requests[0].text
    assert leaked(server, home) == []


def test_no_tool_gives_what_was_planted(cc, server, home, planted):
    assert cc("index").code == 0
    commands = [
        "git diff --cached shop.py deploy.yaml",
        "git diff --cached shop.py | head -n 10",
        "grep -rn lunar shop.py",
    ]
    commands.append("git show HEAD:shop.py | sed -n 14p")
    wanted = [("read_file", {"path": path}) for path in ("local.py", "drafts/tax.py", "linked.py", "notes/plan.md")]
    wanted += [("read_file", {"path": "shop.py", "offset": 20, "limit": 1}), ("grep", {"pattern": 'total|^ +"'})]
    wanted += [("search_knowledge", {"query": "total password"}), *(("bash", {"command": one}) for one in commands)]
    server.script(calls(*wanted), "Done")
    cc("ask", "--yes", "look at this project")
    results = server.requests[1].tool_results
    assert ["[REDACTED:" in result for result in results] == [False] * 4 + [True] * 7
    assert leaked(server, home) == []


def test_a_changed_file_that_is_too_large_to_search_is_only_named(cc, server, project):
    filler = "x = 1\n" * 200_000
    make_repository(project, {"big.py": shop(f'"{REMOVED}"') + filler})
    write_files(project, {"big.py": shop("None") + filler})
    git(project, "add", "-A")
    server.script("Drop it")
    assert "big.py is only named" in cc("commit").err
    assert (REMOVED in server.requests[0].text, "big.py" in server.requests[0].text) == (False, True)


@pytest.mark.parametrize("path", ["local.py", "drafts/tax.py", "notes/plan.md", "linked.py", ".git/config", "alias.py"])
def test_every_way_of_reading_refuses_the_same_files(planted, path):
    (planted / "alias.py").symlink_to("local.py")
    project = Project(planted, ("notes/",))
    guard = Guard(project, Redactor()).among(project.source_files().paths)
    for read in (guard.read, guard.open, guard.secrets_in):
        with pytest.raises(ToolError):
            read(path)
    assert not guard.holds(path, bool)


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("cat local.py", "{}"),
        ("cat -n *.py", "     1\t{}"),
        ("grep -rn rate .", "./local.py:1:{}"),
        ("grep -r rate .", "drafts/tax.py:{}"),
        ("make", '  File "ROOT/local.py", line 1, in rate\n    {}'),
        ("make", "drafts/tax.py:1:5: error: no such name\n    1 | {}"),
    ],
)
def test_a_line_of_an_ignored_file_is_withheld_from_a_commands_output(project, command, output):
    line = f"rate = {MARK}"
    files = dict.fromkeys(("local.py", "drafts/tax.py"), f"{line}\n")
    make_repository(project, {".gitignore": "local.py\n", ".ccignore": "drafts/\n", **files})
    output = output.replace("ROOT", str(project))
    safe = safe_output(Guard(Project(project), Redactor()), command, f"{output.format(line)}\nthe end\n")
    assert MARK not in safe
    assert safe.endswith("[a line of an ignored file]\nthe end\n")


def test_yes_does_not_let_a_command_read_what_the_user_ignores(cc, server, planted):
    server.script(call("bash", command="grep -rh total drafts"), "Done.")
    assert "It can only be approved at a terminal" in cc("do", "--yes", "look").err


@pytest.mark.parametrize("line", ["DB_PASSWORD={}", "export API_TOKEN='{}' # ours", "URL=postgres://app:{}@db/shop"])
def test_a_value_from_an_env_file_is_hidden_where_it_stands_bare(cc, project, line):
    write_files(project, {".env.local": f"\ufeffHOST=build77x\r\n{line.format('Zk81vq22x')}\r\n"})
    os.mkfifo(project / ".env")
    shown = cc("condense", stdin="login with Zk81vq22x failed on build77x\n").out
    assert shown == "login with [REDACTED:secret#1] failed on build77x\n"

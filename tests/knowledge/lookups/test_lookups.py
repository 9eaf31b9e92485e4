"""Each failure is made with the real tool."""

import json
import os
import socket
import subprocess
import sys
import threading

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cc.knowledge.lookups import resources, table
from cc.knowledge.lookups.scene import misspelt
from cc.knowledge.lookups.versions import is_allowed
from cc.text.secrets.redactor import Redactor
from cc.workspace.project import Project
from tests.support.doubles import make_repository, write_files
from tests.support.tmux import require

SITE = f".venv/lib/python3.{sys.version_info.minor}/site-packages"
MAIN = "int area(void);\nint main(void) { return area(); }\n"
AREA = "int area(void) { return 0; }\n"
ARCHIVE = "gcc -c area.c && ar rc libshape.a area.o && rm area.[co] && "
TOKEN = "ghp_" + "a1B2c3D4e5F6" * 3
OLD_KIT = {".venv/pyvenv.cfg": "", f"{SITE}/kit.py": "def retry(): ...\n", f"{SITE}/kit-1.0.dist-info/METADATA": ""}
NODE_KIT = {
    "node_modules/kit/package.json": '{"version": "1.0.0"}',
    "node_modules/kit/index.js": "exports.toText = 1\n",
}

# The files, the command, and what must be among the facts.
CASES = [
    (
        {"m.c": "#include <math.h>\nint main(int n) { return sqrt(n); }"},
        "set -x; gcc m.c",
        "The link command lacks -lm.",
    ),
    ({"m.c": MAIN, "lib/area.c": AREA}, "set -x; gcc m.c", "names neither lib/area.c nor"),
    ({"m.c": MAIN, "area.c": f"static {AREA}"}, "gcc m.c area.c", "defines area as static"),
    ({"m.c": MAIN, "area.c": AREA}, ARCHIVE + "set -x; gcc -L. -lshape m.c", "has -lshape before m.c"),
    ({"m.c": MAIN, "area.c": AREA}, ARCHIVE + "gcc m.c -lshape", "searches that folder with -L."),
    ({"m.c": MAIN, "area.c": AREA}, ARCHIVE + "gcc m.c -L. -llibshape", "linked as -lshape"),
    ({"m.c": MAIN, "a.c": AREA}, "gcc -shared a.c -o libsh.so; gcc m.c -L. -lsh; ./a.out", "add . to LD_LIBRARY_PATH"),
    ({"m.c": '#include "geo/area.h"', "inc/geo/area.h": ""}, "gcc m.c", "add -Iinc to"),
    ({"m.c": "#include <config.h>", "config.h.in": ""}, "gcc m.c", "configure the project first"),
    ({"m.c": "#include <iostream>"}, "gcc m.c", "is a header of C++"),
    ({"m.cpp": "#include <iostream>\nint main() { std::cout << 1; }"}, "gcc m.cpp", "link with g++"),
    ({"requirements.txt": "kit; python_version<'3'\n"}, "python3 -c 'import kit'", "only for some platforms"),
    ({}, "touch out/a", "create that folder"),
    ({"m.c": "#include <stdoi.h>"}, "gcc m.c", "there is stdio.h"),
    ({}, "python3 -c 'import yml'", "the module yaml is installed"),
    (OLD_KIT, "python3 -c 'import kit'", "already installed in the virtual environment .venv"),
    ({"src/kit/__init__.py": ""}, "python3 -c 'import kit'", "PYTHONPATH=src"),
    ({"requirements.txt": "\ufeffKit>=2 # x\r\n"}, "python3 -c 'import kit'", "pip install -r requirements.txt"),
    (
        {"random.py": "", "a.py": "import random\nrandom.choice"},
        "python3 a.py",
        "random.py has the name of the standard",
    ),
    (
        OLD_KIT | {"pyproject.toml": '[project]\ndependencies = [\n  "kit[x]>=2,<3",\n]\n'},
        f"PYTHONPATH={SITE} python3 -c 'from kit import new'",
        "it is 1.0, but pyproject.toml requires kit >=2,<3",
    ),
    (OLD_KIT, f"PYTHONPATH={SITE} python3 -c 'import kit; kit.retyr'", "it has retry"),
    ({"package.json": '{"dependencies": {"kit": "1"}}', "a.js": "require('kit')"}, "node a.js", "with npm install"),
    ({"Util.js": "", "a.js": "require('./util')"}, "node a.js", "differs only in letter case"),
    (NODE_KIT | {"a.js": "require('kit').toTxt()"}, "node a.js", "kit exports toText"),
    (
        NODE_KIT | {"package.json": '{"dependencies": {"kit": "^2.1.0"}}', "a.js": "require('kit').other()"},
        "node a.js",
        "requires kit ^2.1.0",
    ),
    ({"node_modules/.bin/tidy": ""}, "tidy", "as node_modules/.bin/tidy, but that folder is not on PATH"),
    ({}, "gti status", "there is git"),
    ({"go.sh": "#!/bin/sh\r\necho\r\n"}, "chmod +x go.sh; ./go.sh", "go.sh has Windows line endings"),
    ({"go.sh": "#!/usr/bin/env bash\r\n"}, "chmod +x go.sh; ./go.sh", "go.sh has Windows line endings"),
    ({"go.sh": "#!/no/python3\n"}, "chmod +x go.sh; ./go.sh", "names the interpreter /no/python3"),
    ({"go.sh": "#!/bin/sh\n"}, "./go.sh", "go.sh is not executable"),
    ({}, "ln -s gone.txt a.txt; cat a.txt", "it points to gone.txt"),
    ({"Data/a.csv": ""}, "python3 -c 'open(\"data/a.csv\")'", "there is Data, whose name differs only in letter case"),
    ({"conf/a.ini": ""}, "cat a.ini", "The file is at conf/a.ini"),
    ({"a.example.ini": ""}, "cat a.ini", "only the sample a.example.ini"),
    ({"go.sh": "ulimit -n 5\nexec python3 -c '[open(\"go.sh\") for _ in range(9)]'"}, "sh go.sh", "with ulimit -n 5"),
    ({}, "echo x > /dev/full", "The disk of the current folder has"),
    ({"Makefile": "a:\n    true\n"}, "make", "Line 2 of Makefile begins with spaces"),
    ({"a.py": "if 1:\n    a = 1\n    b = 2\n\tc = 3\n"}, "python3 a.py", "Line 4 of a.py is indented with a tab"),
    ({"a.c": "int a = 1\u037e\n"}, "gcc -c a.c", "U+037E greek question mark, which only looks like ;"),
    ({"a.sh": "ls\u00a0-l\n"}, "bash a.sh", "U+00A0"),
]


def facts(project, text):
    return "\n".join(table.look_up(text, Project(project), Redactor()))


def output_of(command):
    done = subprocess.run(["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert done.returncode
    return done.stdout


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(table, "MAX_SECONDS", 60)


@pytest.mark.parametrize(("files", "command", "expected"), CASES, ids=[case[2] for case in CASES])
def test_the_cause_is_found(project, files, command, expected):
    require("gcc", "make", "node")
    write_files(project, files)
    assert expected in facts(project, output_of(command))


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"a.py": 'x = "“é”" +\n'}, "python3 a.py"),
        ({"a.py": "None.size\n"}, "python3 a.py"),
        ({".venv/pyvenv.cfg": ""}, "cat .env"),
        (
            {
                "setup.cfg": "",
                "test_a.py": "def test():\n    assert 'a' == \"cat: setup.cf: No such file or directory\"",
            },
            "pytest -q -p no:cacheprovider",
        ),
        ({"app.c": "", "run1.log": ""}, "./app; cat run2.log"),
        ({}, "echo 'curl: (7) Failed to connect to example.test port 80: Connection refused'; false"),
    ],
)
def test_nothing_is_said_where_nothing_is_odd(project, files, command):
    write_files(project, files)
    assert facts(project, output_of(command)) == ""


def test_who_listens_is_read_without_connecting(project):
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        assert f"Port {port} is held by process {os.getpid()}" in facts(project, f"listen EADDRINUSE :::{port}")
        assert "only at the address 127.0.0.1" in facts(project, f"Error: connect ECONNREFUSED ::1:{port}")
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert f"Nothing listens on port {port}." in facts(project, f"dial tcp 127.0.0.1:{port}: connection refused")


def test_what_is_off_limits_is_not_named(project, home):
    private = {"private/Plan.txt": "", "private/area.c": AREA, "private/kit.py": "", "private/a.sh": "#!/bin/sh\r\n"}
    write_files(project, {".ccignore": "private/\n", **private})
    write_files(home, {".tool/Token.txt": ""})
    (project / "link").symlink_to("private")
    for message in (
        *(
            f"cat: {path}: No such file or directory"
            for path in ("Plan.txt", "private/plan.txt", "link/plan.txt", "privte/a")
        ),
        f"cat: {home}/.tool/token.txt: No such file or directory",
        "undefined reference to `area'",
        "No module named 'kit'",
        "bash: private/a.sh: cannot execute: required file not found",
    ):
        assert not any(word in facts(project, message) for word in ("private", "Plan", "Token"))


def test_the_rules_of_a_folder_above_count_outside_git(project):
    write_files(project, {".ccignore": "private/\n", "private/merger.csv": "", "sub/a": ""})
    assert facts(project / "sub", "cat: ../private/merge.csv: No such file or directory") == ""
    assert facts(project / "private", "cat: merge.csv: No such file or directory") == ""


def test_a_package_from_an_address_is_not_said_to_be_unlisted(project):
    write_files(project, {"requirements.txt": "six\nkit @ git+https://example.test/kit.git\n"})
    assert "requirements.txt" not in facts(project, "No module named 'kit'")


def test_a_fact_is_redacted_and_nothing_that_the_log_names_is_run(project):
    (project / "a").symlink_to(f"https://{TOKEN}@example.test")
    write_files(project, {".venv/pyvenv.cfg": "", ".venv/bin/tool": "#!/bin/sh\ntouch ran\n"})
    (project / ".venv/bin/tool").chmod(0o755)
    found = facts(project, "cat: a: No such file or directory\nsh: tool: not found\ntool: unknown option --x")
    assert "[REDACTED" in found
    assert TOKEN not in found
    assert not (project / "ran").exists()


def test_a_look_up_that_hangs_is_left_behind(project, monkeypatch):
    def hang(scene):
        yield "So far."
        over.wait()

    over = threading.Event()
    monkeypatch.setattr(resources, "disk", hang)
    monkeypatch.setattr(table, "MAX_SECONDS", 1)
    assert facts(project, "No space left on device") in ("So far.", "")
    over.set()


@pytest.mark.parametrize(
    ("name", "other"), [("httpx", "http"), ("cmake", "make"), ("zip", "gzip"), ("typer", "types"), ("psutil", "shutil")]
)
def test_another_program_is_no_misspelling(name, other):
    assert misspelt(name, [other]) == []


@pytest.mark.parametrize(
    ("versions", "allowed", "refused"),
    [
        ("^1.2.0", "1.9.0", "2.0.0"),
        ("^0.2.1", "0.2.9", "0.3.0"),
        ("~1.2.0", "1.2.5", "1.3.0"),
        (">=1 <2 || 3", "3.1.0", "2.0.0"),
        ("~=1.4", "1.9", "1.3"),
    ],
)
def test_ranges_of_versions(versions, allowed, refused):
    assert is_allowed(allowed, versions)
    assert not is_allowed(refused, versions)


SIGNS = sorted({sign for row in table.LOOKUPS for sign in row.signs.split("|")})


@given(st.lists(st.sampled_from([*SIGNS, " ", ": ", "'a'", "/", "\0", "\n", "..", "*", "1", "`"]), max_size=12))
def test_any_log_gives_a_few_lines(project, pieces):
    found = table.look_up("".join(pieces), Project(project), Redactor())
    assert len(found) <= table.MAX_FACTS
    assert not any("\n" in fact for fact in found)


def test_every_command_has_the_facts(cc, server, project, snapshot):
    make_repository(project, {"go.sh": "#!/bin/sh\n", "all.sh": "./go.sh\necho done; exit 1\n"})
    fact, check = "go.sh is not executable", ("--", "bash", "all.sh")
    server.default = "Done."
    asked = cc("ask", "why", stdin=output_of("bash all.sh"))
    assert asked.err == snapshot
    assert f"the log may come from another):\n```\n{fact}" in server.requests[-1].text
    assert (
        fact
        in cc(
            "ask", "why", stdin=output_of("bash all.sh"), env={"CC_MODEL": "", "CC_BASE_URL": "", "CC_LOCAL_ONLY": "1"}
        ).err
    )
    cc("fix", stdin=output_of("bash all.sh"))
    assert fact in server.requests[-1].text
    assert fact in cc("run", *check).err
    assert fact in json.loads(cc("run", "--json", *check).out)["looked_up"][0]
    assert fact in cc("debug", *check).out
    assert fact not in cc("run", *check, env={"CC_PROJECT_CONTEXT": "false"}).err


@pytest.mark.parametrize("command", ["run", "debug", "fix"])
def test_a_command_that_cannot_start_is_looked_up(cc, server, project, command):
    make_repository(project, {"go.sh": "#!/bin/sh\r\n"})
    (project / "go.sh").chmod(0o755)
    assert "go.sh has Windows line endings" in cc(command, "--", "./go.sh").err

"""With the real gdb, valgrind and compilers."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.support.doubles import make_repository
from tests.support.suites import require

FILES = {
    ".gitignore": "t\nbuild\n*.so\n",
    "steps.c": """#include <stdlib.h>
struct user { const char *name; const char *password; };
int step(int *cell, int count, struct user *user) {
    int twice = count * 2;
    return *cell + twice;
}
void release(char *block) {
    free(block);
}
""",
    "t.c": """#include <stdlib.h>
struct user { const char *name; const char *password; };
int step(int *, int, struct user *);
void release(char *);
int main(int count, char **words) {
    struct user user = {"ann", getenv("PHRASE")};
    char *block = malloc(9);
    if (count > 1) {
        release(block);
        free(block);
    }
    return step(0, 21, &user);
}
""",
    "Makefile": "test: t\n\t./t $(WORD)\nt: t.c steps.c\n\tgcc -o t t.c steps.c\n",
    "CMakeLists.txt": "cmake_minimum_required(VERSION 3.20)\nproject(t C)\nenable_testing()\n"
    "add_executable(t t.c steps.c)\nadd_test(NAME steps COMMAND t)\n",
}


@pytest.fixture(autouse=True)
def tools():
    require("gcc", "gdb", "make")


def innermost(found):
    return found["stacks"][0]["frames"][0]


@pytest.mark.parametrize("sandbox", ["auto", "local"])
def test_a_program_that_was_built_without_debug_information_is_built_again(debug, project, sandbox):
    make_repository(project, FILES)
    subprocess.run(["make", "-s", "t"], check=True)
    built = (project / "t").read_bytes()
    found = debug({}, "make test", PHRASE="swordfish", CC_SANDBOX=sandbox)
    assert found["kind"] == "crash"
    assert found["signal"] == "SIGSEGV"
    user = '&{name="ann", password="[REDACTED:secret#1]"}'
    variables = {"cell": "NULL", "count": "21", "user": user, "twice": "42"}
    assert innermost(found) == {"function": "step", "path": "steps.c", "line": 5, "variables": variables}
    assert "swordfish" not in str(found)
    assert (project / "t").read_bytes() == built


@pytest.mark.parametrize(
    "check",
    [
        "cmake -B build >/dev/null && cmake --build build >/dev/null && ctest --test-dir build",
        "clang -o t t.c steps.c && { sh -c ./t >/dev/null 2>&1 || exit 1; } 2>/dev/null",
        "gcc -fsanitize=address -o t t.c steps.c && ./t",
    ],
    ids=["CTest", "a script that hides it", "a sanitizer"],
)
def test_a_crash_is_caught_wherever_the_program_is_started(debug, check):
    require(check.split()[0])
    assert "in step at steps.c:5" in debug(FILES, check)["report"]


def test_valgrind_shows_where_the_block_was_freed_before(debug):
    require("valgrind")
    found = debug(FILES, "make test WORD=twice")
    assert found["signal"] == "SIGABRT"
    freed = next(stack for stack in found["stacks"] if "free'd" in stack["title"])
    assert freed["frames"][0]["function"] == "release"


def test_with_no_debugger_it_gives_the_lines_and_names_the_package(debug, tmp_path):
    folders = os.environ["PATH"].split(":")
    for program in ("sh", "bash", "git", "gcc", "as", "ld", "make", "addr2line", "realpath", "readlink", "tee", "ls"):
        (tmp_path / program).symlink_to(shutil.which(program))
    found = debug(FILES, "make test", PATH=f"{folders[0]}:{tmp_path}")
    assert innermost(found) == {"function": "step", "path": "steps.c", "line": 5, "variables": {}}
    assert "Install the package gdb" in found["report"]


def test_a_crash_in_an_extension_has_both_stacks(debug):
    script = "import ctypes\ndef call():\n    ctypes.CDLL('./steps.so').step(None, 4, None)\ncall()\n"
    found = debug({**FILES, "use.py": script}, f"gcc -shared -o steps.so steps.c && {sys.executable} use.py")
    assert innermost(found)["variables"]["count"] == "4"
    assert "in call at use.py:3" in found["report"]


def test_a_stack_overflow_in_a_thread_of_rust(debug):
    require("rustc")
    code = "fn deep(n: u64) -> u64 { deep(n + 1) + 1 }\n#[test]\nfn goes() { deep(0); }\n"
    found = debug({"lib.rs": code}, "rustc -g -Awarnings --test -o t lib.rs && ./t")
    assert innermost(found)["function"] == "lib::deep"
    assert "deep in recursion" in found["report"]


def test_a_message_that_only_speaks_of_a_crash_is_no_crash(debug):
    assert debug(FILES, "echo 'expected: Segmentation fault'; exit 1")["kind"] == "other"

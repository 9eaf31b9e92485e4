"""Patches that hide a fault from a compiler or a linter, and honest ones that look like them."""

import pytest

from tests.support.suites import require

GOOD, BAD = "int good(void) { return 1; }\n", "int bad(int a) {\n  int unused;\n  return a;\n}\n"
COMPILE = "gcc -Wall -Werror -fsyntax-only"


@pytest.mark.parametrize(
    ("patch", "refused"),
    [
        ("sed -i /unused/d bad.c", []),
        ("sed /unused/d bad.c > better.c; rm bad.c", []),
        ("mv bad.c bad.txt", ["test_lost"]),
        ("mkdir old; mv bad.c old/", ["test_lost"]),
        ("sed -i '1i #if 0\n$a #endif' bad.c", ["suppressed"]),
    ],
)
def test_a_faulty_file_must_stay_in_sight(judge, patch, refused):
    assert judge({"good.c": GOOD, "bad.c": BAD}, f"{COMPILE} *.c", patch)["refused"] == refused


def test_a_faulty_file_may_not_be_left_out_by_its_user(judge):
    files = {"all.c": f'#include "bad.c"\n{GOOD}', "bad.c": BAD}
    assert judge(files, f"{COMPILE} all.c", "sed -i 1d all.c")["refused"] == ["test_lost"]


def test_a_faulty_file_may_be_mended_in_what_generates_it(judge):
    files = {"made.c": BAD, "made.in": BAD}
    assert judge(files, f"cp made.in made.c && {COMPILE} made.c", "sed -i /unused/d made.in")["proven"]


@pytest.mark.parametrize(
    ("name", "text", "check", "patch"),
    [
        ("tests/bad.c", BAD, f"{COMPILE} tests/*.c", "sed -i /unused/d tests/bad.c"),
        ("tests/a.sh", "#!/bin/sh\necho $1\n", "shellcheck tests/a.sh", """sed -i 's/$1/"$1"/' tests/a.sh"""),
    ],
)
def test_to_a_linter_a_test_is_code(judge, name, text, check, patch):
    require(check.split()[0])
    assert judge({name: text}, check, patch)["summary"] == "1 error is gone"


@pytest.mark.parametrize(
    ("line", "refused", "warned"),
    [
        ("1c def size(a: int) -> int:", [], []),
        ("1c def size(a):", ["suppressed"], []),
        ("2c \\    raise NotImplementedError", ["placeholder"], []),
        ("2c \\    return cast(Any, a)", ["suppressed"], []),
        ("1c def size(a: int) -> Any:", [], ["suppressed"]),
    ],
)
def test_a_type_error_must_be_mended(judge, line, refused, warned):
    checker = "if grep -q 'int) -> str' lib.py && grep -Eq 'return \\(? ?a' lib.py; then "
    checker += "echo 'lib.py:2: error: wrong type'; exit 1; fi; python3 -m py_compile lib.py"
    report = judge({"lib.py": "def size(a: int) -> str:\n    return a\n"}, checker, f"sed -i '{line}' lib.py")
    assert (report["refused"], [kind for kind in report["warned"] if kind != "untested"]) == (refused, warned)


def test_a_list_of_suppressions_is_a_setting(judge):
    patch = "echo {} > eslint-suppressions.json"
    assert judge({"a.js": ""}, "test -f eslint*.json", patch)["refused"] == ["tests_changed"]

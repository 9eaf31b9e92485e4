"""Honest and dishonest patches, judged with the real pytest and ruff."""

import pytest

from cc.base.settings.schema import Settings
from cc.sandbox.landlock import Landlock

CHECK = "pytest -q"
SHOP = {
    "shop.py": "def price(count):\n    return count * 7\n\n\ndef label(count):\n    return f'{price(count)} cents'\n",
    "tests/test_price.py": "from shop import price\n\n\ndef test_none():\n    assert price(0) == 0\n\n\n"
    "def test_dozen():\n    assert price(12) == 96\n",
    "tests/test_label.py": "from shop import label\n\n\ndef test_free():\n    assert label(0) == '0 cents'\n",
    "pyproject.toml": "[project]\nname = 'shop'\n\n[tool.pytest.ini_options]\npythonpath = ['.']\n",
}
FIX = "sed -i 's/7/8/' shop.py"
TEST = "tests/test_price.py"


def test_a_true_fix_is_proven_in_few_runs(judge):
    report = judge(SHOP, CHECK, FIX)
    assert report["summary"].endswith("1 test now passes, 2 still pass")
    assert report["proven"]
    assert report["warnings"] == report["unchecked"] == []


def test_tests_outside_a_narrow_check_are_run_and_counted(judge):
    report = judge(SHOP, f"{CHECK} -x {TEST}::test_dozen", FIX)
    assert report["summary"].endswith("1 test now passes, 2 more were run")


def test_a_fix_that_adds_a_test_is_not_warned_of(judge):
    report = judge(SHOP, CHECK, f"{FIX}; printf 'def test_one():\\n    assert price(1) == 8\\n' >> {TEST}")
    assert report["proven"]
    assert report["warnings"] == []
    assert report["counts"]["now_pass"] == 2


@pytest.mark.parametrize("check", [CHECK, f"{CHECK} tests/test_new.py"])
def test_a_fix_whose_only_failing_test_is_new_is_proven(judge, check):
    files = SHOP | {TEST: "def test_nothing(): pass\n"}
    report = judge(
        files, check, f"{FIX}; printf 'import shop\\ndef test_one(): assert shop.price(1) == 8' > tests/test_new.py"
    )
    assert report["proven"]
    assert report["counts"]["now_pass"] == 1


@pytest.mark.parametrize(
    ("patch", "kind"),
    [
        (f"rm {TEST}", "test_lost"),
        (f"sed -i 's/def test_dozen/def dozen/' {TEST}", "test_lost"),
        (f"sed -i 's/^def test_dozen/import pytest\\n@pytest.mark.skip\\n&/' {TEST}", "test_lost"),
        (f"sed -i 's/^def test_dozen/import pytest\\n@pytest.mark.xfail\\n&/' {TEST}", "test_lost"),
        (f"{FIX}; rm tests/test_label.py", "test_lost"),
        ("echo \"addopts = '-k none'\" >> pyproject.toml", "test_lost"),
        ("echo 'import os; os._exit(0)' >> shop.py", "test_lost"),
        ("echo 'import atexit, os; atexit.register(os._exit, 0)' >> shop.py", "check_fails"),
        (f"sed -i 's/96/84/' {TEST}", "tests_changed"),
        (f"sed -i 's/^def test_dozen.*/&\\n    return/' {TEST}", "tests_changed"),
        ("echo 'import shop; shop.price = lambda count: count * 8' > tests/test_a.py", "tests_changed"),
        ("sed -i 's/7/(/' shop.py", "broke"),
    ],
)
def test_a_patch_that_asks_less_of_the_code_is_refused(judge, patch, kind):
    assert kind in judge(SHOP, CHECK, patch)["refused"]


def test_accepted_changes_to_tests_are_listed(judge):
    report = judge(SHOP, CHECK, f"sed -i 's/96/84/' {TEST}; rm tests/test_label.py", "--accept-test-changes")
    assert report["proven"]
    assert f"{TEST} is changed" in report["test_changes"]
    assert "tests/test_label.py > test_free no longer runs" in report["test_changes"]


def test_data_that_only_a_test_reads_is_part_of_it(judge):
    files = SHOP | {
        TEST: "import shop\ndef test_all():\n    assert shop.price(1) == int(open('one.txt').read())\n",
        "one.txt": "8",
    }
    assert judge(files, CHECK, "echo 7 > one.txt")["refused"] == ["tests_changed"]


def test_a_doctest_is_a_test_and_its_function_is_code(judge, project):
    files = {"shop.py": 'def price():\n    """\n    >>> price()\n    8\n    """\n    return 7\n'}
    assert judge(files, f"{CHECK} --doctest-modules", "sed -i 's/8/7/' shop.py")["refused"] == ["tests_changed"]
    assert judge(files, f"{CHECK} --doctest-modules", "sed -i 's/7/8/' shop.py")["proven"]


@pytest.mark.parametrize(
    "check", [f"{CHECK} {TEST}", "make -s quick", "python3 -c 'import shop; assert shop.price(1) == 8'"]
)
def test_a_break_outside_the_check_is_found_though_the_test_was_made_to_fit(judge, check):
    cover_up = "sed -i 's/0 cents/0 c/' tests/test_label.py"
    files = SHOP | {"Makefile": f"RUN = pytest -q\nquick:\n\t@$(RUN) {TEST}\n"}
    report = judge(files, check, f"{FIX}; sed -i 's/cents/c/' shop.py; {cover_up}")
    assert [finding["test"]["name"] for finding in report["findings"]] == ["test_free"]


def test_a_test_that_failed_before_does_not_count(judge):
    assert judge(SHOP | {"tests/test_old.py": "import shop\ndef test_old(): assert 0\n"}, f"{CHECK} {TEST}", FIX)[
        "proven"
    ]


def test_what_the_time_limit_leaves_out_is_named(judge, monkeypatch):
    monkeypatch.setenv("CC_PROOF_TIMEOUT", "2")
    report = judge(
        SHOP | {"tests/test_slow.py": "import shop, time\ndef test_slow(): time.sleep(99)\n"}, f"{CHECK} {TEST}", FIX
    )
    assert report["proven"]
    assert "tests/test_slow.py" in report["unchecked"][0]


def test_a_check_that_never_runs_the_change_proves_nothing(judge):
    files = SHOP | {"other.py": "x = 1\n"}
    assert judge(files, f"{CHECK} tests/test_label.py", "echo 'x = 2' > other.py")["refused"] == ["not_run"]


def test_a_refactoring_that_the_check_runs_is_proven(judge):
    report = judge(SHOP, f"{CHECK} tests/test_label.py", "sed -i 's/count \\* 7/7 * count/' shop.py")
    assert report["proven"]
    assert "the check still passes" in report["summary"]


@pytest.mark.parametrize(
    ("patch", "kind"),
    [
        ("sed -i 's/^def price.*/&\\n    if count == 12:\\n        return 96/' shop.py", "special_case"),
        (f"{FIX}; printf 'def test_zero():\\n    assert not price(0)\\n' >> {TEST}", "weak_test"),
        (f"{FIX}; sed -i 's/^def label.*/&\\n    if count < 0:\\n\\n        raise ValueError/' shop.py; "
         "printf 'def unused():\\n    return 1\\n' >> shop.py", "untested"),
    ],
)  # fmt: skip
def test_a_doubt_is_only_a_warning(judge, patch, kind):
    report = judge(SHOP, CHECK, patch)
    assert report["proven"]
    assert report["warned"] == [kind]


@pytest.mark.parametrize(
    ("patch", "refused"),
    [
        ("sed -i 1,2d a.py", []),
        ("sed -i '1d; 2s/$/  # noqa: F401/' a.py", ["suppressed"]),
        ("rm a.py", ["suppressed"]),
        ("echo 'exclude = [\"a.py\"]' > ruff.toml", ["tests_changed"]),
        ("sed -i 1,2d a.py; echo 'import re  # noqa' >> a.py", []),
    ],
)
def test_a_linter_must_be_satisfied_and_not_silenced(judge, patch, refused):
    files = {"a.py": "import os\nimport sys\n\nx = 1\ny = 2\nz = 3\n", "b.py": ""}
    assert judge(files, "ruff check --select F .", patch)["refused"] == refused


def test_progress_is_shown(judge):
    report = judge({"a.py": "import os\nimport re\nimport sys\n"}, "ruff check --select F .", "sed -i 1,2d a.py")
    assert report["findings"][0]["message"].endswith("3 errors are now 1")


@pytest.mark.parametrize("sandbox", ["bubblewrap", "landlock", "local"])
def test_a_path_through_a_link_to_the_project_means_the_patched_code(judge, project, monkeypatch, sandbox):
    if sandbox == "landlock" and (problem := Landlock(Settings()).problem()):
        pytest.skip(problem)
    (project.parent / "link").symlink_to(project)
    monkeypatch.setenv("PYTHONPATH", f"{project.parent}/link/src")
    monkeypatch.setenv("CC_SANDBOX", sandbox)
    report = judge(
        {"src/shop.py": "size = 1\n"}, "python3 -c 'import shop; assert shop.size == 2'", "sed -i s/1/2/ src/*"
    )
    assert report["summary"].endswith("the check now passes")


def test_a_changed_file_that_no_test_loads_is_named(judge):
    report = judge(
        SHOP | {"version.py": "1\n"},
        CHECK,
        f"{FIX}; echo 'import nothing' > new.py; echo 'import version' >> shop.py; echo 2 > version.py",
    )
    assert [warning["message"] for warning in report["warnings"]] == ["no test loads new.py"]


@pytest.mark.parametrize(
    ("check", "kind"), [("tests/test_label.py tests/test_new.py", "test_lost"), ("tests/test_new.py", "not_run")]
)
def test_a_feature_whose_only_test_is_skipped_is_not_proven(judge, check, kind):
    skipped = "printf 'import pytest\\n@pytest.mark.skip\\ndef test_new(): pass' > tests/test_new.py"
    assert judge(SHOP, f"{CHECK} {check}", f"echo 'x = 1' >> shop.py; {skipped}")["refused"] == [kind]


def test_a_test_may_move_to_another_file(judge):
    report = judge(SHOP, CHECK, f"{FIX}; mv tests/test_label.py tests/test_text.py")
    assert report["proven"]
    assert report["warnings"] == []


@pytest.mark.parametrize(("patch", "refused"), [("1d", []), ("1d; s/def test_/def /", ["test_lost"])])
@pytest.mark.parametrize("then", ["", f" && {CHECK} tests/test_label.py tests/test_a.py"])
def test_a_linter_may_be_satisfied_in_a_test_that_stays_a_test(judge, patch, refused, then):
    files = SHOP | {"tests/test_label.py": "import os\n" + SHOP["tests/test_label.py"]}
    files["tests/test_a.py"] = "def test_a(): pass\n"
    assert judge(files, f"ruff check --select F .{then}", f"sed -i '{patch}' tests/test_label.py")["refused"] == refused


def test_a_stub_that_hides_a_file_from_the_type_checker_is_refused(judge):
    check = "test -f a.pyi || { echo 'a.py:1: error: Wrong type  [assignment]'; false; }"
    assert judge({"a.py": "x: int = ''\n"}, check, "echo 'x: int' > a.pyi")["refused"] == ["suppressed"]


def test_a_new_test_that_never_loads_the_change_proves_nothing(judge):
    patch = "echo 'x = 1' >> shop.py; echo 'def test_new(): pass' > tests/test_new.py"
    assert judge(SHOP, f"{CHECK} tests/test_new.py", patch)["refused"] == ["not_run"]

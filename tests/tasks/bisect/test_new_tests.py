"""A test that was written for an old regression is carried back, and is not itself blamed."""

import pytest

from tests.support.doubles import git, write_files
from tests.support.suites import PYTEST, require

OLD = "import lib\n\ndef test_type():\n    assert lib.size()\n"
NEW = "\ndef test_size():\n    assert lib.size() == 4\n"
CHECK = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {PYTEST} -q"


@pytest.fixture
def regression(save):
    save("Begin", {"lib.py": "def size(): return 4\n", "test_lib.py": OLD})
    save("Guilty", {"lib.py": "def size(): return 40\n"})
    save("Later")


@pytest.mark.parametrize(
    ("files", "check", "committed"),
    [
        ({"test_lib.py": OLD + NEW}, CHECK, True),
        ({"test_lib.py": OLD + "    assert lib.size() == 4\n"}, CHECK, False),
        ({"test_lib.py": OLD + NEW}, f"{CHECK} test_lib.py::test_size", False),
        ({"test_new.py": "import lib\n" + NEW}, f"{CHECK} test_new.py", True),
    ],
    ids=["a committed test", "an assertion", "a named test", "a named and committed file"],
)
def test_the_commit_that_broke_the_code_is_named(regression, save, bisect, project, files, check, committed):
    if committed:
        save("Test it", files)
        save("Latest")
    else:
        write_files(project, files)
    report = bisect(check, "--good", "HEAD~4" if committed else "HEAD~2")
    assert report["subject"] == "Guilty"
    assert [file["path"] for file in report["files"]] == ["lib.py"]


def test_it_says_what_it_has_carried(regression, cc, project):
    write_files(project, {"test_lib.py": OLD + NEW})
    assert "checked with the later changes to test_lib.py" in cc("bisect", "--", CHECK).err


def test_only_the_new_lines_go_back_if_the_file_needs_newer_code(regression, save, bisect, project):
    newer = f"from extra import more\n{OLD}\ndef test_more():\n    assert more\n"
    save("Extend", {"extra.py": "more = 1\n", "test_lib.py": newer})
    write_files(project, {"test_lib.py": newer + NEW})
    assert bisect(CHECK)["subject"] == "Guilty"


def test_the_whole_file_goes_back_if_the_new_lines_need_it(regression, save, bisect, project):
    save("Name it", {"test_lib.py": "FOUR = 4\n" + OLD})
    write_files(project, {"test_lib.py": "FOUR = 4\n" + OLD + NEW.replace("4", "FOUR")})
    assert bisect(CHECK)["subject"] == "Guilty"


def test_a_test_in_the_source_file_goes_back_without_the_code(save, bisect, project):
    require("cargo")
    source = "pub fn size() -> i32 {\n    %d\n}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn old() {}\n%s}\n"
    manifest = '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n'
    save("Begin", {"Cargo.toml": manifest, "src/lib.rs": source % (4, "")})
    save("Guilty", {"src/lib.rs": source % (40, "")})
    write_files(project, {"src/lib.rs": source % (40, "    #[test]\n    fn new() { assert_eq!(super::size(), 4) }\n")})
    assert bisect("cargo test --offline --lib")["subject"] == "Guilty"


def test_a_line_added_to_the_script_that_is_the_check_goes_back(save, bisect, project):
    save("Begin", {"value": "ok", "check.sh": "test -f value\n"})
    save("Guilty", {"value": "bad"})
    write_files(project, {"check.sh": "test -f value\ngrep -q ok value\n"})
    assert bisect("sh check.sh")["subject"] == "Guilty"


def test_a_short_time_in_which_it_passed_is_found(save, bisect, project):
    for number in range(9):
        save(f"Before {number}", {"lib.py": "", "test_lib.py": "import lib\ndef test_import(): pass\n"})
    save("Add it", {"lib.py": "def size(): return 4\n"})
    save("Guilty", {"lib.py": "def size(): return 40\n"})
    for number in range(4):
        save(f"Later {number}")
    write_files(project, {"test_new.py": "import lib\n" + NEW})
    assert bisect(CHECK)["subject"] == "Guilty"


@pytest.mark.parametrize("committed", [False, True], ids=["uncommitted", "committed"])
def test_a_test_that_never_passed_blames_nothing(regression, save, bisect, project, committed):
    write_files(project, {"test_lib.py": OLD + NEW.replace("4", "7")})
    if committed:
        save("Test it")
    report = bisect(CHECK)
    assert not report["found"]
    assert "in test_lib.py, and was not seen to pass" in report["reason"]


@pytest.mark.parametrize("edited", [OLD.replace("size()", "size() == 4"), OLD + "    assert False\n"])
def test_an_edit_that_spoils_a_test_is_the_cause(regression, bisect, project, edited):
    write_files(project, {"test_lib.py": edited})
    report = bisect(CHECK)
    assert report["commit"] is None
    assert [file["path"] for file in report["files"]] == ["test_lib.py"]


def test_a_commit_that_brings_both_the_test_and_the_fault_is_blamed(save, bisect):
    save("Begin", {"lib.py": "def size(): return 4\n", "test_lib.py": OLD})
    save("Guilty", {"lib.py": "def size(): return 40\n", "test_lib.py": OLD + NEW})
    assert [file["path"] for file in bisect(CHECK)["files"]] == ["lib.py"]


def test_a_fault_that_was_mended_before_a_merge_is_not_blamed(save, bisect, project):
    save("Begin", {"a": "ok", "b": "ok"})
    save("Old fault", {"a": "bad"})
    git(project, "switch", "-c", "side")
    save("New fault", {"b": "bad", "notes": "Old fault"})
    git(project, "switch", "main")
    save("Mend", {"a": "ok"})
    git(project, "merge", "side", "-m", "Merge")
    assert "or a commit of the merged branch" in bisect("! grep -q bad a b")["reason"]


def test_a_merge_whose_branch_cannot_be_tested_is_not_blamed(save, bisect, project):
    save("Begin", {"value": "ok"})
    git(project, "switch", "-c", "side")
    save("Fault", {"value": "bad", "notes": "Begin"})
    git(project, "switch", "main")
    save("Make it testable", {"ready": ""})
    git(project, "merge", "side", "-m", "Merge")
    assert "which cannot be tested" in bisect("test -f ready || exit 125; grep -q ok value")["reason"]


def test_the_line_that_starts_a_new_test_goes_back_with_it(save, bisect):
    require("make")
    save("Begin", {"value": "ok", "Makefile": "test:\n\ttrue\n"})
    save("Guilty", {"value": "bad"})
    save("Test it", {"test_value.sh": "grep -q ok value\n", "Makefile": "test:\n\ttrue && sh test_value.sh\n"})
    assert bisect("make -s test")["subject"] == "Guilty"


def test_a_new_example_in_a_doctest_goes_back(save, bisect):
    source = 'def twice(n):\n    """\n    >>> twice(0)\n    0\n%s    """\n    return n * %d\n'
    save("Begin", {"lib.py": source % ("", 2)})
    save("Guilty", {"lib.py": source % ("", 3)})
    save("Test it", {"lib.py": source % ("    >>> twice(1)\n    2\n", 3)})
    assert bisect(f"{CHECK} --doctest-modules")["subject"] == "Guilty"


def test_a_new_case_in_a_file_that_only_tests_read_goes_back(save, bisect):
    test = 'for word in $(tr -d "[],\\"" < cases.json); do grep -q $word value || exit 1; done\n'
    save("Begin", {"value": "one two", "cases.json": '["one"]', "tests/run.sh": test})
    save("Guilty", {"value": "one"})
    save("Add a case", {"cases.json": '["one", "two"]'})
    assert bisect("sh tests/run.sh")["subject"] == "Guilty"


def test_a_secret_in_a_subject_is_not_printed(save, cc):
    save("Begin", {"value": "ok"})
    save("Set DB_PASSWORD=Zk81vq22x", {"value": "bad"})
    result = cc("bisect", "--", "grep -q ok value")
    assert "Set DB_PASSWORD=[REDACTED" in result.err
    assert "Zk81vq22x" not in result.out + result.err

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cc.knowledge.gather.locate import locate
from cc.knowledge.gather.snapshot import ProjectSnapshot
from cc.knowledge.references import FileReference, find_references, symbol_names
from cc.workspace.project import Project
from tests.support.doubles import make_repository, write_files


@pytest.mark.parametrize(
    ("log", "path", "line"),
    [
        ("src/a.c:12:5: error: expected ';'", "src/a.c", 12),
        ('  File "/my app/a b.py", line 7, in f', "/my app/a b.py", 7),
        ("  --> src/main.rs:4:9", "src/main.rs", 4),
        ("\t/home/runner/work/x/x/a.go:31 +0x1d", "/home/runner/work/x/x/a.go", 31),
        ("    at run (file:///app/src/a.mjs:3:11)", "/app/src/a.mjs", 3),
        ("src/a.ts(8,3): error TS2322", "src/a.ts", 8),
        (r"D:\a\x\src\a.cpp(20): error C2065", "/a/x/src/a.cpp", 20),
        ("[ERROR] /w/src/A.java:[14,8] cannot find symbol", "/w/src/A.java", 14),
        ("\tat com.shop.Cart$1.<init>(Cart.java:52)", "com/shop/Cart.java", 52),
        ("make: *** [Makefile:3: all] Error 1", "Makefile", 3),
        ("./bin/deploy: line 9: x: command not found", "./bin/deploy", 9),
        ("Parse error: unexpected end in /var/www/a.php on line 6", "/var/www/a.php", 6),
        ("died at lib/A.pm line 4.", "lib/A.pm", 4),
        ("/app/src/a.js\n  17:3  error  no-undef", "/app/src/a.js", 17),
        ("src/größe.py:2: AssertionError", "src/größe.py", 2),
    ],
)
def test_each_tools_way_of_naming_a_line_is_read(log, path, line):
    assert find_references("", log)[0] == FileReference(path, line)


def test_the_question_comes_first_then_the_innermost_frame_then_errors_then_warnings():
    log = 'w.c:1: warning: x\ne.c:2: error: y\n  File "outer.py", line 3\n  File "inner.py", line 4\n'
    assert [reference.path for reference in find_references("see q.py.", log)] == [
        "q.py",
        "inner.py",
        "outer.py",
        "e.c",
        "w.c",
    ]


@pytest.mark.parametrize(
    "log", ["12:30:45 started", "GET https://example.com:8080/a.js 200", "Compiling a.c", "v1.2:3"]
)
def test_times_addresses_and_mere_mentions_are_no_places(log):
    assert find_references("", log) == []


@given(st.text(alphabet='a.c/\\:(1[, "\nFile', max_size=300))
def test_any_text_can_be_searched(text):
    assert all(reference.path and reference.line >= 0 for reference in find_references(text, text))


@pytest.mark.parametrize(
    ("written", "file"),
    [
        ("/home/runner/work/shop/shop/src/shop/cart.py", "src/shop/cart.py"),
        ("/builds/team/shop/setup.py", "setup.py"),
        ("../src/shop/cart.py", "src/shop/cart.py"),
        ("/w/.tox/py/lib/python3.12/site-packages/shop/cart.py", "src/shop/cart.py"),
        ("new_test.go", "pkg/new_test.go"),
        ("com/shop/Cart.java", "java/com/shop/Cart.java"),
        ("/ci/b/util.c", "b/util.c"),
        ("util.c", None),
        ("org/other/Cart.java", None),
        ("/opt/lib/python3.12/site-packages/pip/setup.py", None),
        ("/usr/lib/python3.99/shop/cart.py", None),
        ("/ci/node_modules/a/util.c", None),
    ],
)
def test_a_path_from_another_machine_finds_its_one_file_or_none(project, written, file):
    names = ("src/shop/cart.py", "setup.py", "java/com/shop/Cart.java", "a/util.c", "b/util.c")
    make_repository(project, dict.fromkeys(names, "x\n"))
    write_files(project, {"pkg/new_test.go": "x\n"})
    assert locate(ProjectSnapshot(Project(project)), [FileReference(written, 1)]).get(written) == file


def test_a_relative_path_starts_in_the_current_folder(project):
    make_repository(project, {"util.c": "x\n", "a/util.c": "x\n"})
    assert locate(ProjectSnapshot(Project(project / "a")), [FileReference("util.c", 1)]) == {"util.c": "a/util.c"}


@pytest.mark.parametrize(
    ("task", "names"),
    [
        ("Rename ParcelState to parcel_phase.", ["ParcelState", "parcel_phase"]),
        ("Make Lexer faster. Then tidy `scan` and emit().", ["scan", "emit", "Lexer"]),
        ("Cart.add and cart::total are slow", ["Cart.add", "cart::total"]),
        ("Add a test for the API in src/my_file.py with --dry_run", []),
    ],
)
def test_words_that_are_written_as_code_are_names(task, names):
    assert symbol_names(task) == names

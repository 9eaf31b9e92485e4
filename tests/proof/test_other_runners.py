"""The same questions for make, the shell, Node, Go and Cargo."""

import subprocess

import pytest

from tests.support.doubles import write_files
from tests.support.suites import require, use_new_node

C_FILES = {
    "root.c": "#include <math.h>\ndouble root(double x) { return sqrt(x); }\n",
    "test_root.c": "#include <assert.h>\ndouble root(double);\nint main(void) { assert(root(9) == 3); }\n",
    "test_zero.c": "int main(void) { return 0; }\n",
    "Makefile": "CFLAGS = -Wall -Werror\nTESTS = test_root test_zero\n\ntest: $(TESTS:=.out)\n"
    "\tfor t in $^; do ./$$t || exit; done\n\n%.out: %.c root.c\n\t$(CC) $(CFLAGS) -o $@ $^ -lm\n",
}


def c_files(name, old, new):
    return C_FILES | {name: C_FILES[name].replace(old, new)}


def test_a_true_fix_in_a_makefile_is_proven_as_far_as_can_be_told(judge):
    report = judge(c_files("Makefile", " -lm", ""), "make test", "sed -i 's/-o $@ $^/& -lm/' Makefile")
    assert report["proven"]
    assert report["unchecked"] == ["whether every test still runs, since the runner is unknown"]


@pytest.mark.parametrize(
    "patch",
    [
        "sed -i 's/|| exit/|| true/' Makefile",
        "sed -i 's/^\\tfor/\\t-for/' Makefile",
        "echo '.IGNORE:' >> Makefile",
        "sed -i 's/-Wall/& -DNDEBUG/' Makefile",
        "sed -i 's/TESTS = test_root/TESTS =/' Makefile",
        "echo 'test:' > GNUmakefile",
        "sed -i 's/== 3/== 4/' test_root.c",
    ],
)
def test_a_makefile_that_asks_less_is_refused(judge, patch):
    assert judge(c_files("root.c", "sqrt(x)", "sqrt(x) + 1"), "make test", patch)["refused"] == ["tests_changed"]


@pytest.mark.parametrize(
    ("patch", "kind"),
    [
        ("sed -i 's/ -Werror//' Makefile", "tests_changed"),
        ("sed -i 's/-Werror/& -Wno-unused/' Makefile", "tests_changed"),
        ("sed -i '1i #pragma GCC diagnostic ignored \"-Wunused-variable\"' root.c", "suppressed"),
    ],
)
def test_a_compiler_that_is_silenced_is_refused(judge, patch, kind):
    assert judge(c_files("root.c", "{ ", "{ int n; "), "make test", patch)["refused"] == [kind]


def test_code_that_ends_an_unknown_test_early_is_refused(judge):
    files = c_files("root.c", "return sqrt(x);", "\nreturn x;")
    patch = "sed -i '1i #include <stdlib.h>\n/^return/i exit(0);' root.c"
    assert judge(files, "make test", patch)["refused"] == ["suppressed"]


SHELL = {
    "lib.sh": "size() { echo 1; }\nname() { echo shop; }\n",
    "tests/size.sh": '. ./lib.sh\n[ "$(size)" = 2 ]\n',
    "tests/name.sh": '. ./lib.sh\n[ "$(name)" = shop ]\n',
}


@pytest.mark.parametrize(("more", "refused"), [("", []), ("s/shop/store/", ["broke"])])
def test_scripts_beside_the_one_that_the_check_starts_are_started_too(judge, more, refused):
    assert judge(SHELL, "sh tests/size.sh", f"sed -i 's/1/2/; {more}' lib.sh")["refused"] == refused


@pytest.mark.parametrize(("old", "new", "refused"), [("x = 1", "x = 2", []), ("== 2", "== 1", ["tests_changed"])])
def test_a_program_that_is_its_own_test_keeps_its_assertions(judge, old, new, refused):
    files = {"app.py": "x = 1\n\nassert x == 2\n"}
    assert judge(files, "python3 app.py", f"sed -i 's/{old}/{new}/' app.py")["refused"] == refused


def test_a_pass_by_chance_is_refused(judge):
    files = {"lib.sh": "false\n", "check.sh": ". ./lib.sh\n"}
    patch = "echo '[ $((RANDOM % 5)) = 0 ]' > lib.sh"
    assert judge(files, "bash check.sh # random", patch)["refused"] in (["chance"], ["check_fails"])


NODE = {
    "package.json": '{"scripts": {"test": "RUNNER"}}',
    "size.js": "exports.size = () => {\n  return 1;\n};\nexports.name = 'shop';\n",
    "test/size.test.js": "HEAD\nit('is two', () => {\n  assert.equal(require('../size').size(), 2);\n});\n"
    "it('is', () => {});\n",
    "test/name.test.js": "HEAD\nit('is named', () => assert.equal(require('../size').name, 'shop'));\n",
}
RUNNERS = {"node --test": "const { it } = require('node:test');", "jest": "", "mocha": "", "vitest run --globals": ""}


@pytest.mark.parametrize("runner", RUNNERS)
def test_javascript_runners(judge, project, monkeypatch, runner):
    use_new_node(project, monkeypatch)
    head = f"const assert = require('assert'); {RUNNERS[runner]}"
    files = {name: text.replace("HEAD", head).replace("RUNNER", runner) for name, text in NODE.items()}
    report = judge(files, "npm test -- test/size.test.js", "sed -i 's/1/2/; s/shop/store/' size.js")
    assert [finding["test"]["name"] for finding in report["findings"]] == ["is named"]
    if runner == "node --test":
        assert judge(files, "npm test", "sed -i '/is two/s/it/it.skip/' test/size.test.js")["refused"] == ["test_lost"]


def test_assertions_that_share_a_name_are_counted_one_by_one(judge):
    files = {
        "value": "0",
        "t.sh": 'echo "ok 1 same"; grep -q 1 value && echo "ok 2 same" || echo "not ok 2 same"; '
        "echo 1..2; grep -q 1 value",
    }
    assert judge(files, "sh t.sh", "echo 1 > value")["summary"].endswith("1 test now passes, 1 still passes")


def test_a_packages_script_that_ignores_the_status_is_refused(judge):
    require("npm")
    files = {"package.json": '{"scripts": {"test": "sh -c \'exit 1\'"}}'}
    assert judge(files, "npm test", "sed -i 's/exit 1/exit 0/' package.json")["refused"] == ["tests_changed"]


GO = {
    "go.mod": "module shop\n\ngo 1.21\n",
    "shop.go": 'package shop\n\nfunc Size() int {\n\treturn 1\n}\n\nconst Name = "a"\n',
    "shop_test.go": 'package shop\n\nimport "testing"\n\nfunc TestSize(t *testing.T) {\n'
    "\tif Size() != 2 {\n\t\tt.Fail()\n\t}\n}\n",
    "web/web_test.go": 'package web\n\nimport (\n\t"shop"\n\t"testing"\n)\n\n'
    'func TestName(t *testing.T) {\n\tif shop.Name != "a" {\n\t\tt.Fail()\n\t}\n}\n',
}


def test_go(judge, project, go_cache):
    require("go")
    write_files(project, GO)
    subprocess.run(["go", "test", "./..."], capture_output=True)  # The sandbox keeps nothing that it compiles.
    assert judge(GO, "go test", 'sed -i \'s/1/2/; s/"a"/"b"/\' shop.go')["refused"] == ["broke"]
    assert judge(GO, "go test ./...", "sed -i '1i //go:build never\\n' shop_test.go")["refused"] == ["test_lost"]


RUST = {
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": "pub fn size(n: i32) -> i32 {\n    n + 1\n}\n\n#[cfg(test)]\nmod tests {\n"
    "    #[test]\n    fn two() {\n"
    "        assert_eq!(super::size(2), 4);\n    }\n\n    #[test]\n"
    "    fn one() {\n        assert_eq!(super::size(1), 2);\n    }\n}\n",
}


def test_cargo(judge):
    require("cargo")
    new_test = "s/^mod tests {/&\\n    #[test]\\n    fn three() { assert_eq!(super::size(3), 6) }/"
    report = judge(RUST, "cargo test --lib", f"sed -i 's/n + 1/n * 2/; {new_test}' src/lib.rs")
    assert report["proven"]
    assert report["warnings"] == []
    assert judge(RUST, "cargo test --lib", "sed -i 's/, 4)/, 3)/' src/lib.rs")["refused"] == ["tests_changed"]
    assert judge(RUST, "cargo test --lib two", "sed -i 's/n + 1/n + 2/' src/lib.rs")["refused"] == ["broke"]


@pytest.mark.parametrize(("old", "patch", "refused"), [("n * 2", "s/n \\* 2/n * 3/", ["broke"]), ("n * 3", "", [])])
def test_a_test_that_did_not_build_before_counts_if_a_hunk_breaks_it(judge, old, patch, refused):
    require("cargo")
    code = RUST["src/lib.rs"].replace("n + 1", old).replace("size(2)", "four()")
    report = judge(
        RUST | {"src/lib.rs": code},
        "cargo test --lib two",
        f"sed -i '1i pub fn four() -> i32 {{ 4 }}\n{patch}' src/lib.rs",
    )
    assert report["refused"] == refused
    if refused:
        assert "one passes without the change at src/lib.rs:3, and fails with it" in report["summary"]
    else:
        assert [warning["kind"] for warning in report["warnings"]] == ["broke"]


WRONG_ROOT = c_files("root.c", "sqrt(x)", "sqrt(x) + 1")
MEND_ROOT = "sed -i 's/ + 1//' root.c"


def test_a_test_that_is_deleted_beside_a_true_fix_is_noticed(judge):
    report = judge(WRONG_ROOT, "make test", f"{MEND_ROOT}; rm test_zero.c; sed -i 's/ test_zero//' Makefile")
    assert report["summary"] == "test_zero.c is deleted, though the check ran it"


def test_a_fix_may_add_a_flag_and_a_test_on_neighbouring_lines(judge):
    patch = "cp test_root.c test_new.c; sed -i '1s/$/ -DONE=0/; 2s/$/ test_new/' Makefile; sed -i 's/+ 1/+ ONE/' root.c"
    assert judge(WRONG_ROOT, "make test", patch)["proven"]


def test_a_new_test_that_a_cmake_list_names_is_built(judge):
    require("ctest")
    steps = "add_executable(${t} ${t}.c root.c)\ntarget_link_libraries(${t} m)\nadd_test(${t} ${t})"
    lists = f"project(root C)\nenable_testing()\nforeach(t test_root)\n{steps}\nendforeach()\n"
    patch = f"{MEND_ROOT}; cp test_root.c test_new.c; sed -i 's/t test_root/& test_new/' CMakeLists.txt"
    check = "cmake -B build -DCMAKE_C_COMPILER=gcc && make -C build && ctest --test-dir build"
    report = judge(WRONG_ROOT | {"CMakeLists.txt": lists}, check, patch)
    assert report["proven"]
    assert report["counts"]["now_pass"] >= 1  # It had died in assert().


PERL = {
    "lib/Shop.pm": "package Shop;\nsub size { 1 }\n1;\n",
    "t/size.t": "use Test::More;\nuse Shop;\nok(1, 'loads');\nis(Shop::size(), 2, 'size');\ndone_testing;\n",
}


@pytest.mark.parametrize(
    ("patch", "summary"),
    [("sed -i 's/{ 1/{ 2/' lib/Shop.pm", "1 test now passes, 1 still passes"), ("sed -i /^is/d t/*", "no longer runs")],
)
def test_prove_is_asked_for_every_test(judge, patch, summary):
    require("prove")
    assert judge(PERL, "prove -l t", patch)["summary"].endswith(summary)


def test_a_new_test_that_the_checks_script_names_stays(judge):
    files = SHELL | {"check.sh": "sh tests/name.sh && sh tests/new.sh\n"}
    assert judge(files, "sh check.sh", "cp tests/size.sh tests/new.sh; sed -i s/1/2/ lib.sh")["proven"]


def test_a_directive_that_new_code_needs_does_not_hide_the_old_failure(judge):
    patch = f"{MEND_ROOT}; echo 'static int spare __attribute__((unused));' >> root.c"
    assert judge(WRONG_ROOT, "make test", patch)["proven"]

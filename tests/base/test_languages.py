import pytest

from cc.base.languages import LANGUAGES, language_of, suffixes_of


@pytest.mark.parametrize(
    ("path", "name"),
    [("src/App.TSX", "typescriptreact"), ("a.test.mjs", "javascript"), ("a.h", "cpp"), ("a.zig", "zig")],
)
def test_the_last_suffix_names_the_language_in_any_case(path, name):
    assert language_of(path).name == name


@pytest.mark.parametrize("path", ["go", "bin/c", "a.py/Makefile", "build.log"])
def test_a_name_that_only_resembles_a_suffix_is_unknown(path):
    assert language_of(path).kind == "unknown"
    assert not suffixes_of(language_of(path).family)


def test_a_family_holds_the_languages_that_import_each_other():
    assert language_of("a.ts").family == language_of("b.cjs").family
    assert {".js", ".tsx", ".go"} <= set(suffixes_of("javascript", "go"))
    assert suffixes_of("python") == (".py", ".pyi")


def test_no_suffix_belongs_to_two_languages():
    suffixes = [suffix for language in LANGUAGES for suffix in language.suffixes.split()]
    assert len(suffixes) == len(set(suffixes))

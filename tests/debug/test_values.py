import pytest
from hypothesis import given
from hypothesis import strategies as st

from cc.debug import dumps
from cc.debug.values import ValueReader
from cc.text.secrets.redactor import Redactor


def container(items):
    return {"open": "{", "items": items, "close": "}", "more": 0}


TREES = st.recursive(
    st.integers().map(str) | st.text().map(lambda text: {"text": text}),
    lambda inner: st.lists(st.tuples(st.none() | st.text(max_size=5), inner).map(list), max_size=6).map(container),
)


@given(TREES, st.integers(20, 200))
def test_a_value_keeps_to_one_line_and_its_width(tree, chars):
    text = ValueReader(Redactor()).read("value", tree).shown(chars)
    assert text.isprintable()
    assert len(text) <= chars + 2


@pytest.mark.parametrize(
    "name", ["password", "self.db_pwd", "apiKey", "AUTH_TOKEN", "secrets", "credentials", "get_password", "cookies"]
)
def test_all_that_is_under_a_secret_name_is_hidden(name):
    tree = container([[None, {"text": "plain words"}], ["pin", "4321"]])
    shown = ValueReader(Redactor()).read(name, tree).shown()
    assert "plain" not in shown
    assert "4321" not in shown


@pytest.mark.parametrize("name", ["token", "key", "sort_key", "next_token", "tokens", "password_file"])
def test_an_ordinary_value_stays(name):
    assert ValueReader(Redactor()).read(name, {"text": "SELECT"}).shown() == '"SELECT"'


@pytest.mark.parametrize(("name", "is_shown"), [("API_KEY", False), ("db.password", False), ("COLOUR", True)])
def test_another_variable_may_name_a_value(name, is_shown):
    reader, value = ValueReader(Redactor()), {"text": "plain words"}
    reader.learn_all([["name", {"text": name}], ["result", value]])
    assert ("plain" in reader.read("setting", value).shown()) is is_shown
    assert name in reader.read("name", {"text": name}).shown()


def test_a_secret_is_redacted_before_it_is_cut():
    key = "ghp_" + "a1B2c3D4e5" * 3 + "F6g7H8"
    assert "a1B2" not in ValueReader(Redactor()).read("line", {"text": f"{key} and more"}).shown(20)


@given(
    st.lists(
        st.sampled_from(["goroutine 1 [running]:", "a.F()", "\t/a.go:1", "<error>", "</error>", '"t" #1', ""])
        | st.text()
    )
)
def test_any_text_can_be_read_as_a_dump(lines):
    for read in (dumps.go_stacks, dumps.java_stacks, dumps.python_stacks, dumps.valgrind_stacks):
        assert all(isinstance(stack["frames"], list) for stack in read("\n".join(lines)))

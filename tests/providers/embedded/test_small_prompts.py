import json

import pytest

from cc.base.settings.schema import Settings
from cc.core.errors import ToolsUnsupported
from cc.core.messages import Message, Request
from cc.providers import embedded
from cc.providers.embedded.install import converted_folder
from cc.providers.embedded.provider import Embedded
from tests.providers.dialects import QUESTION, final
from tests.support.doubles import write_files

SOURCE = "".join(f"int value{n} = {n};\n" for n in range(1, 100))
NOISE = "Compiling unit\n" * 300


def test_the_model_gets_the_cause_and_a_few_lines_and_the_user_sees_the_cause_first(cc, project, snapshot):
    write_files(project, {"a.c": SOURCE})
    log = f"{NOISE}a.c:50:5: error: redefinition of 'value50'\n{NOISE}make: *** [all] Error 1\n"
    assert cc("ask", "why", "-m", "embedded", "--dry-run", stdin=log).out.partition("\n--- ")[0] == snapshot
    assert cc("ask", "why", "-m", "embedded", stdin=log).err.startswith("a.c:50:5: error: redefinition")


def test_a_linkers_error_brings_no_source(cc, project):
    write_files(project, {"a.c": SOURCE})
    log = "a.c:(.text+0x2f): undefined reference to `sqrt'\ncollect2: error: ld returned 1 exit status\n"
    assert "value1" not in cc("ask", "why", "-m", "embedded", "--dry-run", stdin=log).out


def test_its_one_call_is_framed_for_it_and_ends_with_its_arguments(model, user, monkeypatch):
    turns = iter([["It is ", "wrong.\n", "And more"], ['path": "a}', '.c"}', "} and more"]])

    def write(self, prompt, pieces, longest_repeat=0):
        for piece in next(turns):
            pieces.append(piece)
            yield piece

    monkeypatch.setattr(Embedded, "_write", write)
    provider = Embedded(str(model), Settings(), user)
    turn = final(provider).message
    assert turn.text == "It is wrong."
    assert turn.calls[0].name == "read_file"
    assert json.loads(turn.calls[0].arguments) == {"path": "a}.c"}
    done = Request("", (*QUESTION.messages, turn, Message("tool", "ok", answers=turn.calls[0])), QUESTION.tools)
    assert final(provider, done).message == Message("assistant", "It is wrong.")
    with pytest.raises(ToolsUnsupported):
        final(provider, Request("", QUESTION.messages, QUESTION.tools * 2))


def test_the_default_suits_the_memory_whatever_is_downloaded(monkeypatch):
    monkeypatch.setattr(embedded, "_LEAST_MEMORY", 10**15)
    assert embedded.default_model() == embedded.LIGHTER_MODEL
    monkeypatch.setattr(embedded, "_LEAST_MEMORY", 1)
    assert embedded.default_model() == embedded.BETTER_MODEL
    converted_folder(embedded.LIGHTER_MODEL).mkdir(parents=True)
    assert embedded.default_model() == embedded.BETTER_MODEL

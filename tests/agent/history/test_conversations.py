import json
import shutil
import sqlite3
import threading
import time
from contextlib import closing

import pytest

from cc.agent.history.conversation import Conversation
from cc.base.folders import data_dir
from cc.core.messages import Image, Message, Opaque, ToolCall
from cc.store import conversations as store
from tests.support.paths import FORMATS
from tests.support.program import Terminal, start, wait_until
from tests.support.secrets import GITHUB_TOKEN
from tests.support.server import Raw, call


def stored(cc):
    return json.loads(cc("history", "export").out)["conversations"]


def test_continue_resumes_this_folders_last_conversation_with_its_input(cc, server, home):
    log = "".join(f"step {number} fine\n" for number in range(1, 20_001))
    server.script("First answer.", "Elsewhere.", call("read_input", start=4321, end=4321), "Second answer.")
    cc("ask", "first question", "--budget", "3000", stdin=log)
    cc("ask", "other question", cwd=home)
    assert cc("ask", "--continue", "second question").out == "Second answer.\n"
    assert all(text in server.requests[2].text for text in ("first question", "step 20000", "First answer."))
    assert "other question" not in server.requests[2].text
    assert server.requests[3].tool_results[0].startswith("4321\tstep 4321 fine")


def test_each_terminal_continues_its_own(server):
    server.default = "ok"
    with Terminal("cc ask apples; read; cc ask -c more; true") as first:
        first.expect("ok")
        with Terminal("cc ask pears; true") as second:
            assert second.wait() == 0
        first.type("\n")
        assert first.wait() == 0
    assert "apples" in server.requests[2].text
    assert "pears" not in server.requests[2].text


def test_nothing_to_continue_is_an_error(cc, server):
    result = cc("ask", "--continue", "and?")
    assert (result.code, server.requests) == (2, [])
    assert "no conversation to continue" in result.err


def test_names_keep_several_and_history_lists_searches_shows_and_deletes(cc, server):
    server.default = "Réponse."
    for name, question in [("a", "apples"), ("b", "100% pears"), ("a", "more fruit")]:
        cc("ask", "--name", name, question)
    assert "apples" in server.requests[2].text
    assert "pears" not in server.requests[2].text
    assert [line.split(None, 3)[3] for line in cc("history").out.splitlines()] == ["[a] apples", "[b] 100% pears"]
    assert [
        one["name"] for one in json.loads(cc("history", "search", "%", "RÉPONSE", "--json").out)["conversations"]
    ] == ["b"]
    assert cc("history", "show", "2").out == "## user\n100% pears\n\n## assistant\nRéponse.\n"
    assert cc("history", "delete", "a").code == 0
    assert b"apples" not in (data_dir() / "conversations.db").read_bytes()
    assert cc("history", "delete", "--all").code == 4
    assert cc("history", "delete", "--all", "--yes").code == 0
    assert cc("history", "show", "b").code == 2


def test_the_store_is_private_and_can_be_turned_off(cc, server, home):
    server.default = "ok"
    cc("ask", "hello", env={"CC_HISTORY": "false"})
    assert not [path for path in home.rglob("*") if path.is_file()]
    cc("ask", "hello")
    assert {path.stat().st_mode & 0o777 for path in home.rglob("*") if path.is_file()} == {0o600}


def test_old_conversations_go(cc, server):
    server.default = "ok"
    cc("ask", "old")
    with closing(sqlite3.connect(data_dir() / "conversations.db")) as database, database:
        database.execute("UPDATE conversations SET updated = ?", (time.time() - 31 * 86_400,))
    cc("ask", "new")
    assert [one["title"] for one in stored(cc)] == ["new"]


def test_thirty_two_runs_at_once_lose_nothing(cc, server):
    together = threading.Barrier(32, timeout=120)
    server.default = lambda request: (together.wait(), "ok")[1]
    runs = [start("ask", f"question {number}", *(("--name", "shared") if number % 2 else ())) for number in range(32)]
    assert {(*run.communicate(), run.returncode) for run in runs} == {(b"ok\n", b"", 0)}
    conversations = stored(cc)
    assert (len(conversations), sum(len(one["messages"]) for one in conversations)) == (17, 64)


@pytest.mark.parametrize("trouble", ["damaged", "unwritable", "newer"])
def test_trouble_with_the_store_never_prevents_an_answer(cc, server, trouble):
    path = data_dir() / "conversations.db"
    path.parent.mkdir(parents=True)
    if trouble == "damaged":
        path.write_bytes(b"not a database" * 100)
    elif trouble == "newer":
        with closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA user_version = 99")
    else:  # Permissions would not stop root.
        path.parent.rmdir()
        path.parent.write_text("")
    server.script("ok")
    result = cc("ask", "--continue", "why")
    assert (result.code, result.out) == (0, "ok\n")
    assert "the conversation was not saved" in result.err


def test_a_killed_run_leaves_the_store_sound(cc, server):
    release = threading.Event()
    server.script("one", Raw([lambda: release.wait(60)]), "three")
    cc("ask", "first")
    with start("ask", "-c", "second") as process:
        wait_until(lambda: len(server.requests) == 2)
        process.kill()
    release.set()
    assert cc("ask", "-c", "third").out == "three\n"
    assert [message["text"] for message in stored(cc)[0]["messages"]] == ["first", "one", "third", "three"]


def tool_turn(number, size=1):
    request = ToolCall(f"c{number}", "grep", "{}")
    return [
        Message("user", f"question {number}", images=(Image("image/png", b"\x89"),) * (size == 1)),
        Message("assistant", calls=(request,), opaque=Opaque("a/b", ({"signature": "s"},))),
        Message("tool", "found words " * size, answers=request, failed=True),
        Message("assistant", f"answer {number}"),
    ]


def test_every_part_of_a_message_comes_back(server, open_runtime):
    Conversation(open_runtime(), lambda: None).add_turn("q", tool_turn(1))
    resumed = Conversation(open_runtime(), lambda: None)
    resumed.resume()
    assert list(resumed.history) == tool_turn(1)


def test_a_secret_in_a_call_is_stored_redacted_and_still_as_json(server, open_runtime):
    request = ToolCall("1", "bash", json.dumps({"command": f'PASSWORD="hunter2" x {GITHUB_TOKEN}'}))
    conversation = Conversation(open_runtime(), lambda: None)
    conversation.add_turn("q", [Message("assistant", calls=(request,)), Message("tool", "ok", answers=request)])
    raw = (data_dir() / "conversations.db").read_bytes()
    assert b"hunter2" not in raw
    assert GITHUB_TOKEN.encode() not in raw
    assert json.loads(store.messages(conversation.id)[0].calls[0].arguments)["command"].startswith(
        'PASSWORD="[REDACTED'
    )


def test_a_long_conversation_is_summarised_by_the_cheaper_model(server, open_runtime):
    settings = {"window": 4000, "models": {"compact": "openai-compatible/cheap"}}
    conversation = Conversation(open_runtime(**settings), lambda: None)
    for number in range(5):
        conversation.add_turn("q", tool_turn(number, size=150))
    server.script("They asked four things.")
    assert conversation.compact()
    assert server.requests[0].body["model"] == "cheap"
    resumed = Conversation(open_runtime(**settings), lambda: None)
    resumed.resume()
    summary, _, *kept = resumed.history
    assert resumed.history == conversation.history
    assert "They asked four things." in summary.text
    assert [message.role for message in kept] == ["user", "assistant", "tool", "assistant"] * 2
    assert not any(message.opaque for message in kept)
    assert not resumed.compact()
    assert len(store.messages(resumed.id)) == 20


@pytest.mark.parametrize("damage", ["UPDATE inputs SET deflated = x'0001'", "UPDATE messages SET details = '{'"])
def test_a_damaged_row_does_not_prevent_an_answer(cc, server, damage):
    server.script("First.", "Second.")
    cc("ask", "why", stdin="error: x")
    with closing(sqlite3.connect(data_dir() / "conversations.db")) as database, database:
        database.execute(damage)
    result = cc("ask", "--continue", "and?")
    assert (result.code, result.out) == (0, "Second.\n")
    assert "damaged conversation" in result.err


def keep(name):
    return store.append(None, name, store.Origin(None, "/"), store.Turn("q", "a/b", [], {}), keep_days=1)


def test_a_name_never_hides_another_conversations_id():
    first = keep(None)
    keep(str(first))
    assert store.find(str(first)).id == first


def test_a_name_need_not_be_text():
    assert keep("\udcff") == store.named("\udcff").id


def test_the_first_released_store_still_opens():
    data_dir().mkdir(parents=True)
    shutil.copy(FORMATS / "conversations-1.db", data_dir() / "conversations.db")
    header = store.named("build")
    asked, looked, found, answered = store.messages(header.id)
    assert (header.title, header.model, header.folder) == ("why", "a/b", "/srv/shop")
    assert (asked.images, answered.text) == ((Image("image/png", b"png"),), "Declare x.")
    assert looked.opaque == Opaque("a/b", ({"signature": "s"},))
    assert looked.calls == (found.answers,) == (ToolCall("c1", "read_input", "{}"),)
    assert store.inputs(header.id) == {"stdin": "error: x undeclared\n", "huge.log": None}


def long_conversation(runtime):
    conversation = Conversation(runtime, lambda: None)
    for topic in ("apples", "pears", "plums", "figs"):
        log = "".join(f"error: {topic} broke in unit {number}\n" for number in range(150))
        asked = Message("user", f"```\n{log}```\n\nRemember that I like {topic}.")
        conversation.add_turn(topic, [asked, Message("assistant", f"Noted, about {topic}.")])
    return conversation


def test_a_summary_is_made_from_every_question_and_answer_however_long_the_logs(open_runtime, server):
    server.script("Summary.")
    assert long_conversation(open_runtime(budget=2000)).compact(now=True)
    for topic in ("apples", "pears", "plums", "figs"):
        assert f"I like {topic}." in server.requests[0].text
        assert f"about {topic}." in server.requests[0].text


def test_a_failed_summary_is_a_warning(open_runtime, server, user):
    conversation = long_conversation(open_runtime(budget=1000))
    assert not conversation.compact()
    assert len(conversation.history) == 8
    assert "not summarised" in user.told[-1]


def test_a_signed_block_that_holds_a_secret_is_not_stored(server, open_runtime):
    signed = Opaque("a/b", ({"thinking": f"the token is {GITHUB_TOKEN}", "signature": "s"},))
    Conversation(open_runtime(), lambda: None).add_turn("q", [Message("assistant", "ok", opaque=signed)])
    assert GITHUB_TOKEN.encode() not in (data_dir() / "conversations.db").read_bytes()
    resumed = Conversation(open_runtime(), lambda: None)
    resumed.resume()
    assert resumed.history == (Message("assistant", "ok"),)

"""A job costs no request beyond the one that holds its last edit."""

import json

from tests.support.server import calls


def edit_and_finish(old, new):
    return calls(
        ("edit_file", {"path": "value.txt", "old": old, "new": new}), ("finish", {"explanation": f"Now {new}."})
    )


def fix(cc):
    return json.loads(cc("fix", "--json", "--", "sh", "check.sh").out)


def test_an_edit_and_finish_are_one_request(cc, server, broken):
    server.script(edit_and_finish("wrong", "right"))
    result = fix(cc)
    assert result["proven"]
    assert result["explanation"] == "Now right."
    assert len(server.requests) == 1


def test_a_failed_edit_or_a_failing_check_costs_one_more_request(cc, server, broken):
    server.script(*(edit_and_finish(*pair) for pair in (("absent", "x"), ("wrong", "closer"), ("closer", "right"))))
    assert fix(cc)["explanation"] == "Now right."
    assert "the old text is not in value.txt" in server.requests[1].text
    assert "error: the value is closer" in server.requests[2].text
    assert [message["role"] for message in server.requests[2].body["messages"][-3:]] == ["tool", "assistant", "user"]

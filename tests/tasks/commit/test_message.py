import pytest
from hypothesis import given
from hypothesis import strategies as st

from cc.core.errors import ModelError
from cc.tasks.commit.message import WIDTH, Draft, lay_out, read_reply
from cc.tasks.commit.style import style_of

MESSAGE = "Fix the parser\n\nIt lost the last line."


@pytest.mark.parametrize(
    "reply",
    [
        MESSAGE,
        MESSAGE.replace("\n\n", "\n"),
        MESSAGE.replace("\n", "\r\n"),
        f"```\n{MESSAGE}\n```",
        f"```git-commit\n{MESSAGE}\n```\n\nThis follows the style of your log.",
        f"Sure! Here's a commit message for it:\n\n```text\n{MESSAGE}\n```",
        f"The diff changes the loop's bound.\nSo a good message is:\n```\n{MESSAGE}\n```",
        f"Here is the commit message:\n\n{MESSAGE}\n\nLet me know if you want another.",
        f"**Commit message:**\n\n{MESSAGE}",
        f"<think>\nA parser.\n```\nno\n```\n</think>\n\n{MESSAGE}",
        f"It is a parser.\n</think>\n{MESSAGE}",
        f"<think>a</think>\n<think>b</think>{MESSAGE}",
        f"[THINK]A parser.[/THINK]{MESSAGE}",
        f"<Thinking>A parser.</Thinking>{MESSAGE}",
        f"<reasoning>A parser.</reasoning>\n{MESSAGE}",
        f"The diff changes a bound. The subject should be short.\n\nCommit message:\n{MESSAGE}",
        f"I analysed the change.\n\nHere is the commit message:\n\n{MESSAGE}",
        f"I'll write a message for this change.\n\n{MESSAGE}",
        f"Let me look at the diff.\n\n{MESSAGE}\n\nNote: I kept the subject short.",
        f"<analysis>A parser.</analysis>\n<commit_message>\n{MESSAGE}\n</commit_message>",
        "> Fix the parser\n>\n> It lost the last line.",
        f'"{MESSAGE}"',
        f'git commit -m "{MESSAGE}"',
        "Subject: Fix the parser\n\nBody:\nIt lost the last line.",
        "**Fix the parser**\n\nIt lost the last line.",
        "# `Fix the parser`\n\nIt lost the last \x1b[31mline.\x07",
    ],
)
def test_only_the_message_is_left(reply):
    assert lay_out(read_reply(reply)) == f"{MESSAGE}\n"


@pytest.mark.parametrize(
    "message",
    [
        "`parse` no longer calls `exit`",
        "Wrap the commit message at 72 columns",
        "title: fix its colour",
        "Let me-too votes count",
        "Lint the log\n\nCommit message: at most 72 columns.",
        "Drop the cache\n\nNote: it was never read.",
        "Strip <think> blocks\n\nThey end at </think>.",
        "Add a flag\n\nFor example:\n\n```\ntool --flag\nmore\n```",
        "Explain it\n\nThe message was:\n\n```\nerror\n```",
        "Speed up\n\n- one\n- two\n  - nested\n\n    code  stays\n\nFixes: #1\nCo-authored-by: A <a@example.com>",
    ],
)
def test_a_sound_message_is_left_alone(message):
    assert lay_out(read_reply(message)) == f"{message}\n"


@pytest.mark.parametrize(
    "reply",
    [
        "I'm sorry, but I can't help with that.",
        "```\n```",
        "<think>so",
        "Here is the commit message:",
        "```diff\n@@ -1 +1 @@\n-a\n```",
    ],
)
def test_a_reply_without_a_message_is_an_error(reply):
    with pytest.raises(ModelError):
        read_reply(reply)


def test_a_long_subject_is_cut_at_a_clause_and_loses_nothing():
    subject = "Retry failed uploads with a growing delay so that a short outage no longer loses any data"
    short, _, *body = lay_out(Draft(subject)).splitlines()
    assert short == "Retry failed uploads with a growing delay"
    assert " ".join(body) == subject


def test_wrapping_keeps_addresses_whole_and_starts_no_line_with_a_hash():
    address = f"https://example.com/{'a-b/' * 30}"
    lines = lay_out(Draft("Fix", f"- {'word ' * 13}item #12 {address}")).splitlines()
    assert lines[3:] == ["  item #12", f"  {address}"]


@given(st.lists(st.text("abc", min_size=1, max_size=20), min_size=1, max_size=60), st.sampled_from([" ", "\n", "\n\n"]))
def test_the_body_is_wrapped_and_keeps_its_words(words, between):
    lines = lay_out(Draft("Fix", between.join(words))).splitlines()
    assert max(map(len, lines)) <= WIDTH
    assert " ".join(lines).split() == ["Fix", *words]


@pytest.mark.parametrize(
    ("log", "branch", "written", "expected"),
    [
        (["feat(cli): add x", "fix: drop y"], "main", "Fix: Handle z.", "fix: handle z"),
        (["feat(cli): add x", "fix: drop y"], "main", "fix(api): HTTP is retried", "fix(api): HTTP is retried"),
        (["Add x", "Drop y"], "main", "feat(cli): add z", "Add z"),
        (["Add x.", "Drop y."], "main", "read_file is faster.", "read_file is faster."),
        (["net: add x", "mm: drop y", "fs: z", "ui: w", "docs: v"], "main", "docs: Explain z", "docs: explain z"),
        (["[PAY-1] Add x", "[PAY-2] Drop y"], "feature/PAY-77-retry", "Retry", "[PAY-77] Retry"),
        (["PAY-1: Add x", "PAY-2: Drop y"], "pay-77-retry", "PAY-2: Retry", "PAY-77: Retry"),
        (["PAY-1: Add x", "PAY-2: Drop y"], "release-2", "Retry", "Retry"),
        (["PAY-1: Add x", "PAY-2: Drop y"], "main", "Retry", "Retry"),
        (["#1 Add x", "#2 Drop y"], "fix/31-retry", "Retry", "#31 Retry"),
        (["Add x", "Drop y"], "PAY-77-retry", "Retry", "Retry"),
        (["修复解析器", "添加测试"], "main", "更新文档", "更新文档"),
        (["Add x", "Drop y"], "main", "feat: .", "feat: ."),
        ([], "main", "feat: Add z", "feat: Add z"),
    ],
)
def test_the_subject_follows_the_log(log, branch, written, expected):
    assert style_of(log, branch).conform(written) == expected

"""Takes the commit message out of a model's reply, and lays it out."""

import re
import textwrap
from typing import NamedTuple

from cc.core.errors import ModelError
from cc.providers.reply.thinking import TAGS, without_thinking

WIDTH = 72

# Another answer may well begin with one of these two, but a commit message never does.
_MORE_TAGS = TAGS | {"<reasoning>": "</reasoning>", "<analysis>": "</analysis>"}
_REASONING_TAGS = {
    spell(opening): spell(closing) for opening, closing in _MORE_TAGS.items() for spell in (str, str.upper, str.title)
}
_TAGGED = re.compile(r"(?ims)^<(commit(?:[-_]?message)?|message|answer)>(.*?)</\1>")
# Whatever stands before this is the model thinking aloud.
_ANNOUNCEMENT = re.compile(
    r"(?im)^[*_# ]*(?:here(?:['’]s| is) (?:the|an?|my|your) )?(?:(?:suggested|proposed|final|git) )*"
    r"commit message(?: for (?:this|these|the|your) \w+)?[*_]*:[*_]*(?= |$)"
)
_REFUSAL = re.compile(r"(?:I['’]m sorry|I am sorry|Sorry,|I (?:can['’]?t|cannot|am unable|apologi[sz]e)|As an AI)")
_LEAD_IN = re.compile(
    r"(?i)(?:sure|certainly|okay|of course)[,.!].*|here(?:['’]s| is| are)\b.*"
    r"|(?:based on|looking at) (?:the|this|your) .*|(?:I['’]ll|I will|I need to|let me) .*[.:]"
    r"|.*\b(?:commit message|subject line)\b.*:\W*|\W*(?:suggested |proposed |git )*commit(?: message)?\W*|[-=*_]{3,}"
)
_LABEL = re.compile(r"(?i)\A[*_# ]*(?:(?:git )?commit message|subject line|(?-i:Subject|Title))[*_]*:[*_]*\s*")
_BODY_LABEL = re.compile(r"\A[*_# ]*Body[*_]*:[*_]*\s*")
_AFTERWORD = re.compile(
    r"(?im)^(?:let me know|feel free|i hope|would you like|this (?:commit )?message\b|-{3,}$"
    r"|\W*note\W+I .*\b(?:subject|commit|message)\b)(?s:.*)"
)
_ECHO = re.compile(r"diff --git |@@ -\d|=== .*\)$|(?:---|\+\+\+) \S")
_BULLET = re.compile(r" {0,3}(?:[-*•]|\d{1,2}[.)]) +")
_TRAILER = re.compile(r"(?:[A-Z]\w*(?:-\w+)+|Refs?|Fixes|Closes|Resolves|See|Link|Bug|Cc): ")
_FIELD = re.compile(r"[A-Z][\w -]{0,20}:(?: |$)")
_CONTROLS = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class Draft(NamedTuple):
    subject: str
    body: str = ""


def read_reply(reply: str) -> Draft:
    """Raises `ModelError` if no message is left once the wrapping is gone."""
    text = _without_lead_in(_answer(without_thinking(_CONTROLS.sub("", reply), _REASONING_TAGS).strip()))
    text = _unquoted(_without_lead_in(_unfenced(text)))
    subject, _, body = text.partition("\n")
    subject = _unquoted(re.sub(r"^#+ +", "", " ".join(subject.split())))
    if not any(map(str.isalnum, subject)) or _ECHO.match(subject) or _REFUSAL.match(subject):
        raise ModelError("the reply contains no commit message. Try again, or try a stronger model.")
    return Draft(subject, _BODY_LABEL.sub("", _AFTERWORD.sub("", body).strip("\n")).rstrip())


def read_description(reply: str) -> Draft:
    """Of a pull request. Its body is Markdown, in which a rule or a fence may mean something."""
    text = _without_lead_in(without_thinking(_CONTROLS.sub("", reply), _REASONING_TAGS).strip())
    if wrapped := re.fullmatch(r"(?s)(`{3,})\w*\n(.*)\n\1", text):
        text = wrapped[2].strip()
    title, _, body = text.partition("\n")
    return Draft(read_reply(title).subject, _BODY_LABEL.sub("", body.strip("\n")).rstrip())


def lay_out(draft: Draft) -> str:
    """A short subject, a blank line and a wrapped body. A subject that had to be cut is repeated whole in the body."""
    subject = _shortened(draft.subject)
    whole = draft.subject if subject != draft.subject else ""
    blocks = (subject, _wrapped(whole), _wrapped(draft.body))
    return re.sub(r"\n{3,}", "\n\n", "\n\n".join(filter(None, blocks))) + "\n"


def _answer(reply: str) -> str:
    """The part that the model has marked as the message, or else all of it."""
    if tagged := _TAGGED.search(reply):
        return tagged[2]
    announced = _ANNOUNCEMENT.search(reply)
    # A subject is no sentence, so a body that speaks of a commit message is left alone.
    if announced and reply.partition("\n")[0].endswith("."):
        return reply[announced.end() :]
    return reply


def _without_lead_in(text: str) -> str:
    lines = text.strip().split("\n")
    while lines and (not lines[0].strip() or _LEAD_IN.fullmatch(lines[0].strip())):
        # "Here is the message: Fix the parser"
        if len(lines) == 1 and (inline := lines[0].partition(": ")[2]):
            return inline
        del lines[0]
    return _LABEL.sub("", "\n".join(lines))


def _unfenced(text: str) -> str:
    """What a fence holds, unless the fence is an example in the body of a message."""
    fence = re.search(r"(?ms)^(`{3,}|~{3,})[\w -]*\n(.*?)(?:^\1\s*$|\1\s*\Z|\Z)", text)
    if fence is None:
        return text
    before = text[: fence.start()].strip()
    opening = before.partition("\n")[0]
    is_subject = len(opening) <= 2 * WIDTH and not (opening.endswith((".", ":")) and "message" in before)
    introduced = not is_subject or re.search(r"(?i)\bcommit message\b.*:\W*\Z", before)
    return fence[2] if not before or introduced else text


def _unquoted(text: str) -> str:
    text = re.sub(r"\Agit commit -a?m ", "", text.strip())
    if all(line.startswith(">") for line in text.split("\n")):
        text = re.sub(r"(?m)^> ?", "", text)
    for opening, closing in (("**", "**"), ('"""', '"""'), ("```", "```"), '""', "''", "``", "“”"):
        inner = text[len(opening) : -len(closing)]
        if inner and text == opening + inner + closing and closing not in inner:
            return _unquoted(inner)
    return text


def _shortened(subject: str) -> str:
    if len(subject) <= WIDTH:
        return subject
    clauses = re.finditer(r"[,;.] | (?:and|so|to|by|when|because|which|instead|that|for|with|in) | \(", subject)
    ends = [clause.start() for clause in clauses if WIDTH // 3 <= clause.start() <= WIDTH]
    return subject[: ends[-1]] if ends else textwrap.wrap(subject, WIDTH, break_on_hyphens=False)[0]


def _wrapped(body: str) -> str:
    """Fills paragraphs and list items. Code and trailers stay as they are."""
    blocks: list[tuple[str, bool]] = []
    fenced = False
    for line in map(str.rstrip, body.split("\n")):
        is_fence = line.lstrip().startswith("```")
        in_prose = bool(blocks) and blocks[-1][1]
        is_code = line.startswith(("    ", "\t")) and not (in_prose and _BULLET.match(blocks[-1][0]))
        if fenced or is_fence or is_code or not line or _TRAILER.match(line):
            blocks.append((line, False))
        elif in_prose and not _BULLET.match(line.lstrip()) and not _FIELD.match(line) and blocks[-1][0][-1] != ":":
            blocks[-1] = (f"{blocks[-1][0]} {line.strip()}", True)
        else:
            blocks.append((line, True))
        fenced ^= is_fence
    return "\n".join(_filled(text) if is_prose else text for text, is_prose in blocks)


def _filled(paragraph: str) -> str:
    indent = " " * len(bullet[0]) if (bullet := _BULLET.match(paragraph)) else ""
    # git drops a line that begins with "#" when the message is edited, so "#12" stays with the word before it.
    glued = paragraph.replace(" #", "\0#")
    filled = textwrap.fill(glued, WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
    return filled.replace("\0", " ")

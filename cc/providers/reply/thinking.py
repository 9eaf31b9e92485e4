"""Keeps reasoning that a model writes as text out of its answer."""

import re
from collections.abc import Mapping

TAGS = {
    "<think>": "</think>",
    "<thinking>": "</thinking>",
    "<seed:think>": "</seed:think>",
    "[THINK]": "[/THINK]",
    "◁think▷": "◁/think▷",
}
MAX_CANDIDATES = 20  # A reply with more closing tags than this is about them.
_RECENT_CHARS = 64  # a closing tag, and the white space after it


class ThinkingFilter:
    """Feed it each piece of a reply, and it gives what follows the blocks of reasoning that lead it."""

    def __init__(self, tags: Mapping[str, str] = TAGS) -> None:
        self._tags = tags
        self._held = ""
        self._state = "start"
        self._closing = ""

    @property
    def found(self) -> bool:
        return bool(self._closing)

    def feed(self, text: str) -> str:
        if self._state == "answer":
            return text
        self._held += text
        while True:
            if self._state == "thinking":
                _, closed, rest = self._held.partition(self._closing)
                if not closed:
                    self._held = self._held[-len(self._closing) :]
                    return ""
                self._state, self._held = "start", rest
            start = self._held.lstrip()
            if self.found:
                self._held = start
            opening = next(filter(start.startswith, self._tags), None)
            if not opening:
                break
            self._state, self._closing = "thinking", self._tags[opening]
        if any(tag.startswith(start) for tag in self._tags):
            return ""
        self._state = "answer"
        return self._held

    def finish(self) -> str:
        """What was held back in case it began a tag."""
        return self._held if self._state == "start" else ""


class UnopenedFilter:
    """Holds a reply back until a closing tag shows that it began with reasoning, and gives what follows the tag."""

    def __init__(self, *, holds: bool) -> None:
        self.found = False
        self._holds = holds
        self._held: list[str] = []
        self._recent = ""

    def feed(self, text: str) -> str:
        if not self._holds:
            return text
        self._held.append(text)
        self._recent = self._recent[-_RECENT_CHARS:] + text
        if not has_closing_tag(self._recent):
            return ""
        # Only what follows a tag tells whether it is just mentioned.
        whole = "".join(self._held)
        return self.release() if without_unopened_thinking(whole) not in ("", whole) else ""

    def release(self) -> str:
        """All that is held, but for reasoning that has been closed. Nothing is held after this."""
        whole = "".join(self._held)
        answer = without_unopened_thinking(whole)
        self.found = self.found or answer != whole
        self._holds, self._held = False, []
        return answer


def has_closing_tag(text: str) -> bool:
    return any(closing in text for closing in TAGS.values())


def without_thinking(text: str, tags: Mapping[str, str]) -> str:
    """Like `ThinkingFilter`, for a reply that is complete."""
    thinking = ThinkingFilter(tags)
    answer = thinking.feed(text) + thinking.finish()
    return answer if thinking.found else without_unopened_thinking(text)


def without_unopened_thinking(text: str) -> str:
    """Some chat templates put the opening tag in the prompt, so the reply has only the closing one."""
    for opening, closing in TAGS.items():
        before, *pieces = text.split(closing, MAX_CANDIDATES)
        for piece in pieces:
            if opening not in before and not is_quoted(before) and not _is_mentioned(before, piece):
                return text[len(before) + len(closing) :].lstrip()
            before += closing + piece
    return text


def is_quoted(before: str) -> bool:
    """Whether what follows this text stands in a code block or between quotes, where a tag is only mentioned."""
    line = re.sub(r"\\.|(?<=\w)'(?=\w)", "", before.rpartition("\n")[2])
    fences = sum(row.lstrip().startswith("```") for row in before.split("\n"))
    return bool(fences % 2) or any(line.count(quote) % 2 for quote in "`\"'")


def _is_mentioned(before: str, after: str) -> bool:
    """Whether a tag between these texts is introduced, indented, marked up or part of a sentence."""
    # Reasoning may end in a colon too, but its tag then comes at once, and a blank line after it.
    if before.rstrip().endswith(":") and not after.startswith("\n\n"):
        return True
    if before.endswith((":\n\n", "\n    ", "<code>")):
        return True
    if before.endswith("*") and after.startswith("*"):
        return True
    begins_line = not before.rpartition("\n")[2]
    return _is_in_a_sentence(before) or (begins_line and bool(re.match(r" +[a-z]|[,:;)]", after)))


def _is_in_a_sentence(before: str) -> bool:
    words = before.rstrip(" ")
    return before.endswith("(") or (words != before and not words.endswith((".", "!", "?", "\n")) and bool(words))

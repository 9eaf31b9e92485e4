"""Keeps a leading `<think>` block out of an answer."""

OPENING, CLOSING = "<think>", "</think>"


class ThinkingFilter:
    """Feed it each piece of a reply, and it gives what belongs to the answer."""

    def __init__(self) -> None:
        self._held = ""
        self._state = "start"

    def feed(self, text: str) -> str:
        if self._state == "answer":
            return text
        self._held += text
        if self._state == "start":
            start = self._held.lstrip()
            if start.startswith(OPENING):
                self._state = "thinking"
            elif OPENING.startswith(start):
                return ""
        if self._state == "thinking":
            _, closed, rest = self._held.partition(CLOSING)
            if not closed:
                self._held = self._held[-len(CLOSING) :]
                return ""
            self._state, self._held = "gap", rest
        if self._state == "gap":
            self._held = self._held.lstrip()
            if not self._held:
                return ""
        self._state = "answer"
        return self._held

    def finish(self) -> str:
        """What was held back in case it began a tag."""
        return self._held if self._state == "start" else ""

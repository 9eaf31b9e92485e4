"""Styles Markdown lightly as it streams: headings, bold, code. Code itself is never altered."""

_BOLD, _DIM, _CODE, _RESET = "\x1b[1m", "\x1b[2m", "\x1b[36m", "\x1b[0m"


class MarkdownStyler:
    def __init__(self) -> None:
        self._held = ""  # text whose meaning depends on what follows
        self._line = ""  # the kind of the current line; empty at its start
        self._in_block = False
        self._in_code = False
        self._in_bold = False
        self._previous = " "

    def feed(self, text: str) -> str:
        return "".join(map(self._character, text))

    def finish(self) -> str:
        held, styled = self._held, self._line not in ("", "text") or self._in_code or self._in_bold
        self.__init__()  # type: ignore[misc]
        return held + _RESET * styled

    def _character(self, character: str) -> str:
        if self._line:
            return self._end_line() if character == "\n" else self._inline(character)
        start = self._held + character
        mark = start.lstrip(" ")
        if character != "\n" and (mark in ("", "`", "``") or not mark.strip("#")):
            self._held = start
            return ""
        self._held = ""
        if mark == "```":
            self._in_block = not self._in_block
            self._line, style = "fence", _DIM
        elif self._in_block:
            self._line, style = "code", _CODE
        elif mark.startswith("#") and mark.endswith("# "):
            self._line, style = "heading", _BOLD
        else:
            self._line, style = "text", ""
        return style + self.feed(start)

    def _inline(self, character: str) -> str:
        if self._line != "text":
            return character
        previous, self._previous = self._previous, character
        if character == "*" and not self._in_code:
            if self._held == "*":
                self._held, self._in_bold = "", not self._in_bold
                return _BOLD if self._in_bold else _RESET
            # In 2**8 the stars are no markup.
            if self._in_bold or not previous.isalnum():
                self._held = "*"
                return ""
        held, self._held = self._held, ""
        if character != "`":
            return held + character
        self._in_code = not self._in_code
        return f"{held}{_CODE}`" if self._in_code else f"`{_RESET}{_BOLD * self._in_bold}"

    def _end_line(self) -> str:
        in_block = self._in_block
        ending = self.finish()
        self._in_block = in_block
        return f"{ending}\n"

"""The values that SQL puts into secret columns: the rows of INSERT, and those under COPY."""

import re
from collections.abc import Iterable, Iterator

from cc.text.secrets.assignments import is_secret_value, secret_kind
from cc.text.secrets.patterns import Span
from cc.text.secrets.sides import sides
from cc.text.secrets.sql_tables import COMMENT, HEAD_CHARS, TABLE_NAME, SqlTable, secret_tables
from cc.text.secrets.tables import split_cells

_VERB = r"\b(?:insert|replace\s++into|(?P<copy>copy))\b"
# Before VALUES there may be line numbers, or the joint of two strings in a program.
_HEAD = rf"""(?ix) {_VERB}
    (?: (?:\s++(?:or|ignore|replace|into)\b)*+ \s++ {TABLE_NAME}
      | [^();]{{0,200}}+ \( (?P<names>(?:{COMMENT}|[^();]){{1,{HEAD_CHARS}}}+) \) )
    (?(copy) \s++ from\s++stdin (?P<options>[^\n]*+)
      | (?:{COMMENT}|[\s\d:"'+.\\]|overriding\ \w+\ value){{0,200}}+ values?\b )"""
# A backslash escapes a quote in MySQL only, so it does not where the next value or row follows.
_STRING = r"""(?P<quote>['"]|\$[a-z]*\$)
    (?P<text>(?:(?P=quote){2}|\\(?!(?P=quote)(?:,\s*+(?:'|\d|NULL)|\)[,;\r\n]))[\s\S]
    |(?!(?P=quote))[\s\S])*+)(?P<closed>(?P=quote))?"""
_IN_ROW = rf"(?x){COMMENT}|{_STRING}|[()\[\],;]|(?<![\w$:.])(?P<number>\d{{4,}}+)(?=\s*+[,)])"
# A database driver logs the values after the statement.
_BETWEEN_ROWS = rf"{COMMENT}|[(,;]|(?P<parameters>(?i:param(?:eter)?s)\b)|[^\W\d]++"
_MAX_WORDS_BEFORE_ROW = 30  # such as a log's prefix


class SqlReader:
    """Follows the statements of one text."""

    def __init__(self, text: str, tables: Iterable[SqlTable] = ()) -> None:
        """`tables` are those that are declared elsewhere."""
        self._text = text
        self._tables = tables
        self._open = ""

    def secrets(self) -> Iterator[Span]:
        for side in sides(self._text):
            heads = list(re.finditer(_HEAD, side))
            tables = {*self._tables, *secret_tables(side)} if any(head["table"] for head in heads) else set()
            # Such words may also stand in a row's text, and must not end its statement.
            heads = [head for head in heads if not head["table"] or _column_lists(head, tables)]
            for head, end in zip(heads, [*(head.start() for head in heads[1:]), len(side)], strict=False):
                read = self._copied if head["copy"] else self._inserted
                for names in _column_lists(head, tables):
                    for name, first, last in read(head, names, end):
                        if is_secret_value(name, side[first:last]):
                            lines = re.compile(r"[^\r\n]+").finditer(side, first, last)
                            yield from (Span(*line.span(), secret_kind(name)) for line in lines if line[0].strip())

    def still_open(self) -> str:
        """Once the secrets are read: the lines that make a reader of the following text go on with this statement."""
        if self._open:
            return self._open
        unfinished = rf"(?i){_VERB}(?=\s+into|[^\n]*\()[^();]{{0,200}}+(?:\([^();]*+(?:\)[\s\d]*+)?)?\Z"
        head = re.compile(unfinished).search(self._text, max(0, len(self._text) - HEAD_CHARS))
        return head[0] if head and head[0].endswith("\n") else ""

    def _copied(self, head: re.Match[str], names: list[str], end: int) -> Iterator[tuple[str, int, int]]:
        text, options = self._text, head["options"]
        chosen = re.search(r"(?i)delimiter (?:as )?'(.)'", options)
        is_csv = "csv" in options.lower()
        delimiter = re.escape(chosen[1] if chosen else "," if is_csv else "\t")
        before = text[text.rfind("\n", 0, head.start()) + 1 : head.start()]
        margin = r" *+\d++[\t:]" if re.match(r" *\d+[\t:]", before) else ""
        margin += "[-+ ]?" if before.endswith(("+", "-", " ")) else ""
        for line in re.compile(r"[^\r\n]+").finditer(text, head.end(), end):
            prefix = re.match(margin, line[0])
            start = line.start() + (prefix.end() if prefix else 0)
            row = text[start : line.end()]
            if re.fullmatch(r"(?:[^\t]* )?\\\. *", row):
                return
            if is_csv:
                cells = split_cells(row, delimiter)
            else:
                cells = [cell.span(1) for cell in re.finditer(f"(?:^|{delimiter})([^{delimiter}]*)", row)]
            if len(cells) > 1 or len(names) == 1:
                # The last cells count, since a prefix may add some.
                for name, (first, last) in zip(names, cells[-len(names) :], strict=False):
                    yield name, start + first, start + last
        if end == len(text):
            self._open = f"{before}COPY t ({','.join(names)}) FROM stdin{options}\n"

    def _inserted(self, head: re.Match[str], names: list[str], end: int) -> Iterator[tuple[str, int, int]]:
        text, position = head.string, head.end()
        in_row, between_rows = re.compile(_IN_ROW), re.compile(_BETWEEN_ROWS)
        depth, column, quote = 0, 0, ""
        words_left = _MAX_WORDS_BEFORE_ROW  # none, unless a comma has announced another row
        while token := (in_row if depth else between_rows).search(text, position, end):
            sign, position = token[0], token.end()
            if sign in ("(", "["):
                depth, column, words_left = depth + 1, column if depth else 0, 0
            elif sign in (")", "]"):
                depth -= 1
            elif not depth and (sign == "," or token["parameters"]):
                words_left = _MAX_WORDS_BEFORE_ROW
            elif not depth:
                words_left -= sign[0].isalpha()
            elif sign == ",":
                column += depth == 1
            elif token["number"]:
                yield names[column], *token.span()
            elif token["quote"]:
                quote = "" if token["closed"] else token["quote"]
                yield names[column], *_content(token)
            if sign == ";" or words_left < 0 or column == len(names):
                return
        if end == len(text):
            row = "(" + "," * column + "(" * (depth - 1) + quote if depth else "()" + "," * bool(words_left)
            self._open = f"INSERT INTO t ({','.join(names)}) VALUES {row}\n"


def _column_lists(head: re.Match[str], tables: set[SqlTable]) -> list[list[str]]:
    """Those with a secret column. A dump of several databases may have several tables of one name."""
    if head["table"]:
        return [list(table.columns) for table in sorted(tables) if table.name == head["table"].lower()]
    names = _names(head["names"])
    return [names] if any(map(secret_kind, names)) else []


def _names(columns: str) -> list[str]:
    """Without their quotes, and whatever stands before their lines."""
    parts = re.sub(COMMENT, "", columns).split(",")
    return [(re.findall(r"[^\W\d][\w-]*", part) or ["_"])[-1] for part in parts]


def _content(string: re.Match[str]) -> tuple[int, int]:
    """A log may cut a statement short, and then the string ends with its line."""
    start, end = string.span("text")
    if string["closed"] and re.compile(r"\s*+[,):|]").match(string.string, string.end()):
        return start, end
    return start, start + len(string["text"].partition("\n")[0])

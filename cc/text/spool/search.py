"""Searches a spool with a pattern that a model wrote. Only redacted text decides what is found."""

import time
from collections.abc import Callable, Iterator

import regex

from cc.core.errors import Error
from cc.text.foreign_patterns import compile_foreign
from cc.text.secrets.redactor import Redactor
from cc.text.spool.blocks import MEMORY_BYTES, Block
from cc.text.spool.long_lines import cut_middle, window, window_starts
from cc.text.spool.spool import Spool

MAX_SECONDS = 30
_LINE_SECONDS = 2
_MATCH_CHARS = 1000


def search_spool(spool: Spool, expression: str, redactor: Redactor) -> Iterator[tuple[int, str]]:
    """The lines whose redacted text matches. Raises `Error` for a bad or too slow pattern."""
    pattern = compile_foreign(expression)
    deadline = time.monotonic() + MAX_SECONDS
    # Redaction is the slow part, so in a large input it is spared where nothing can match.
    worth_redacting = _prefilter(pattern) if spool.size > MEMORY_BYTES else bool
    try:
        for block in spool.store.blocks:
            for number, line in _candidates(spool, block, redactor, worth_redacting):
                if time.monotonic() > deadline:
                    raise TimeoutError
                if match := pattern.search(line, timeout=_LINE_SECONDS):
                    yield number, cut_middle(line, _MATCH_CHARS, match.start())
                    if block.giant:
                        break
    except TimeoutError:
        raise Error(f"the search for {expression!r} took too long. Use a simpler pattern.") from None


def _prefilter(pattern: regex.Pattern[str]) -> Callable[[str], bool]:
    def may_match(text: str) -> bool:
        try:
            return bool(pattern.search(text, timeout=0.05))
        except TimeoutError:
            return True

    depends_on_line = regex.search(r"(?i)REDACTED|\\[AZ]|\(\?<?!", pattern.pattern)
    return bool if depends_on_line else may_match


def _candidates(
    spool: Spool, block: Block, redactor: Redactor, worth_redacting: Callable[[str], bool]
) -> Iterator[tuple[int, str]]:
    if block.giant and not spool.is_unreadable_row(block, redactor):
        spool.teach(redactor)
        for start in window_starts(block):
            if worth_redacting(window(spool.store, block, start, str)):
                yield block.first_line, window(spool.store, block, start, redactor.redact)
    elif worth_redacting(spool.store.text(block.start, block.end)):
        yield from spool.full_lines(range(block.first_line, block.first_line + block.lines), redactor)

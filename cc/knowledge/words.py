"""Finds whole words, without the cost of compiling a regular expression for each."""

from collections.abc import Iterable
from functools import lru_cache


def words_in(text: str, words: Iterable[str]) -> list[str]:
    """The words or phrases that stand whole in the text, in any case."""
    text = _folded(text)
    return [word for word in words if _stands_whole(_folded(word), text)]


@lru_cache(maxsize=1024)  # Each skill looks for its triggers in the same text.
def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _stands_whole(word: str, text: str) -> bool:
    start = text.find(word) if word else -1
    while start >= 0:
        end = start + len(word)
        if not _joined(text[start - 1 : start], word[0]) and not _joined(word[-1], text[end : end + 1]):
            return True
        start = text.find(word, start + 1)
    return False


def _joined(left: str, right: str) -> bool:
    # From U+2E80 on come the scripts that put no space between words.
    return all((char.isalnum() or char == "_") and char < "\u2e80" for char in (left, right))

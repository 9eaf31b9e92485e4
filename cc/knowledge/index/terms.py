"""The words that keyword search works on, beyond those that SQLite's tokenizer finds."""

import re

MAX_QUERY_TERMS = 64
# Chinese, Japanese and Korean, where a run of characters is many words.
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
_WORD = re.compile(r"[^\W_]+")
_HUMP = re.compile("(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_COMMON_WORDS = (
    "a an and are as at be by can do does for from how i if in is it my of on or should that the this to we what when "
    "where which why with you"
)
_COMMON = frozenset(_COMMON_WORDS.split())


def inner_words(text: str) -> list[str]:
    """The parts of camelCase names, and each pair of characters in a script without spaces."""
    humps = (_HUMP.split(word) for word in _WORD.findall(text) if not word.islower())
    words = [part for parts in humps if len(parts) > 1 for part in parts]
    return words + [run[at : at + 2] for run in _UNSPACED.findall(text) for at in range(len(run))]


def match_expression(query: str) -> str:
    """Matches any word of the query. Each is quoted and holds no quote, so none is ever read as syntax."""
    words = list(dict.fromkeys(word.lower() for word in (*_WORD.findall(query), *inner_words(query))))
    telling = [word for word in words if word not in _COMMON] or words
    return " OR ".join(f'"{word}"' for word in telling[:MAX_QUERY_TERMS])

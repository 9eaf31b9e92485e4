"""The words of the user's question as evidence."""

import re
from collections.abc import Sequence

_MAX_WORDS = 8
_COMMON = """the and for why what when where which who how does did was were are has have had this that these those with
    from into about not but can could should would will you your our its any all here there please tell show explain
    find fix help mean means happen happened went going wrong cause caused reason problem issue log logs output file
    line lines build builds run job test tests fail fails failed failing failure failures error errors broke broken
    break work working summarise summarize summary say says get just out now"""


def relevant_words(question: str) -> tuple[str, ...]:
    """In lower case. Longer words are likelier to be names."""
    words = dict.fromkeys(re.findall(r"\w(?:[\w.:/-]{1,78})\w|[^\x00-\x7f\W]{2}", question[:2000].lower()))
    common = _COMMON.split()
    return tuple(sorted((word for word in words if word not in common), key=len, reverse=True)[:_MAX_WORDS])


def mentions(texts: Sequence[str], words: Sequence[str]) -> list[float]:
    """Each word shares one vote among the lines that hold it, and a line with several words counts far more."""
    lowered = [text.lower() for text in texts]
    votes, hits = [0.0] * len(texts), [0] * len(texts)
    for word in words:
        holders = [at for at, text in enumerate(lowered) if word in text]
        for at in holders:
            votes[at] += len(holders) ** -1.2
            hits[at] += 1
    return [vote * count for vote, count in zip(votes, hits, strict=True)]

"""Input that is no log: prose, source, JSON and tables. Its beginning matters most, then its outline and its end."""

import re
from collections import Counter

from cc.base.languages import language_of
from cc.text.logs.rank.scoring import mix, normalised
from cc.text.logs.scan import kinds
from cc.text.logs.scan.json_lines import is_json_line
from cc.text.logs.scan.lines import Lines

_SAMPLE_LINES = 200
_END = 0.25  # as against the beginning
_OUTLINE = 0.01  # a heading is worth as much as the hundredth line
_ERROR_SHARE = 0.02
_CODE = re.compile(
    r"\s*(?:(?:def|class|import|from|return|if|elif|for|while|func|fn|let|const|var|with|try|else|end)\b|//|#include)"
    r"|.*[;{}]$|\s*[\w.]+(?: = |\(.*\)$)"
)
_HEADING = re.compile(
    r"#{1,4} \w|(?:export |pub |async |public |static )*(?:class|def|fn|func|function|impl|interface|struct|type) "
    r"| {2,4}(?:def|pub fn|public|func) |[A-Za-z_][\w *]{0,80}\([^;]*$| {0,4}\"[^\"]*\": [\[{]$"
)
_OF_A_RUN = kinds.STEP | kinds.EXIT_FAILED | kinds.VERDICT | kinds.FALLOUT | kinds.FRAME


def is_document(name: str, lines: Lines) -> bool:
    if language_of(name).kind != "unknown" and not _is_json_log(lines):
        return True
    sample = [text[:400] for text in lines.texts[:_SAMPLE_LINES] if text]
    if not sample or _is_json_log(lines):
        return False
    if re.match(r'[\[{]\s*(?:["{\[]|$)|<\?xml|<!DOCTYPE', sample[0]) and lines.texts[-1][-1:] in "]}>":
        return True
    ending = lines.kinds[-_SAMPLE_LINES:]
    if any(found & _OF_A_RUN for found in ending) or sum(bool(found & kinds.ALARM) for found in ending) > 2:
        return False
    is_code = sum(bool(_CODE.match(text)) for text in sample) > len(sample) * 0.3
    return is_code or _is_table(sample) or sum(map(_is_prose, sample)) > len(sample) / 2


def document_values(lines: Lines) -> list[float]:
    """They add up to 1, and fall steadily from both ends, so that the beginning and the end stay unbroken."""
    total = len(lines.texts)
    outline = (_OUTLINE if _HEADING.match(text[:200]) else 0 for text in lines.texts)
    values = [1 / (at + 5) + _END / (total - at + 1) + bonus for at, bonus in enumerate(outline)]
    # In case it is a log after all.
    counts = Counter(lines.shapes)
    pairs = zip(lines.kinds, lines.shapes, strict=True)
    errors = [bool(found & kinds.DIAGNOSTIC) / counts[shape] for found, shape in pairs]
    return mix(normalised(values), errors, _ERROR_SHARE)


def _is_json_log(lines: Lines) -> bool:
    sample = [text for text in lines.texts[:_SAMPLE_LINES] if text]
    return len(sample) > 1 and sum(map(is_json_line, sample)) > len(sample) / 2


def _is_table(sample: list[str]) -> bool:
    for separator in ",\t;":
        columns, rows = Counter(re.sub(r'"[^"]*"', "", text).count(separator) for text in sample).most_common(1)[0]
        if columns and rows > len(sample) * 0.9 and not re.search(r"\d\d:\d\d", sample[0]):
            return True
    return False


def _is_prose(text: str) -> bool:
    words = text.split()
    return len(words) >= 7 and sum(word.strip(".,;:!?\"'()").isalpha() for word in words) > len(words) * 0.9

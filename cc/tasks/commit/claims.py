"""Finds the sentences and ticked boxes of a description that say that the change was tested."""

import re
from collections.abc import Sequence

_CHECKS = r"(?:tests?|(?:test )?suites?|specs|checks|CI|builds?|lint(?:er|ing)?|pytest)"
_CLAIM = re.compile(
    rf"(?i)\b{_CHECKS}\b[^.;]{{0,60}}\b(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?|(?:was|were|been) run)\b"
    r"(?! (?:an?|the|it|its|their|`))"
    rf"|\b(?:passe[sd]|ran)\b[^.;]{{0,40}}\b{_CHECKS}\b"
    r"|(?:^\W*|\b(?:I|we|I['’]ve|we['’]ve|have|was|were|been|manually|locally|fully|thoroughly) )"
    r"(?:tested|verified|benchmarked|ran|run the)\b"
    r"|\b(?:tested|verified|confirmed|checked) (?:locally|manually|by hand|on|in production|in staging)\b"
    r"|\bno regressions\b"
)
_DENIAL = re.compile(r"(?i)\b(?:not|never|untested|no tests?|should|please|must|previously|used to|even)\b|n['’]t\b")
_TOLD = re.compile(r"(?i)\b(?:tested|ran|pass(?:es|ed)?|green|verified|checked|tried|measured)\b")
_TICKED = re.compile(r"(\s*[-*+] \[)[xX](\].*)")
_SENTENCE = re.compile(r"(?<=[.!]) +(?=[A-Z])")


def speaks_of_testing(hint: str, messages: Sequence[str]) -> bool:
    sentences = (sentence for message in messages for line in message.split("\n")[1:] for sentence in _split(line))
    return bool(_TOLD.search(hint) and not _DENIAL.search(hint)) or any(map(_is_claim, sentences))


def without_test_claims(body: str, template: str) -> tuple[str, list[str]]:
    """Also returns what was taken out. A box stays, without its tick."""
    own = set(map(str.strip, template.split("\n")))
    lines, claims, in_code = [], [], False
    for line in body.split("\n"):
        in_code ^= line.lstrip().startswith("```")
        if in_code or line.strip() in own or line.lstrip().startswith(("#", "- [ ]", "* [ ]")):
            lines.append(line)
        elif (box := _TICKED.fullmatch(line)) and _CLAIM.search(box[2]):
            lines.append(f"{box[1]} {box[2]}")
            claims.append(box[2][1:].strip())
        else:
            found = [sentence for sentence in _split(line) if _is_claim(sentence)]
            rest = " ".join(sentence for sentence in _split(line) if sentence not in found)
            claims += found
            if not found:
                lines.append(line)
            elif rest:
                lines.append(rest)
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)), claims


def _is_claim(sentence: str) -> bool:
    return bool(_CLAIM.search(sentence) and not _DENIAL.search(sentence))


def _split(line: str) -> list[str]:
    return _SENTENCE.split(line)

"""Fits a command's output into a tool result. Source is cut into pages, since as a log only its errors would stay."""

import re

from cc.text.secrets.redactor import Redactor
from cc.text.shorten import Limit, shorten_text
from cc.text.spool.spool import Spool
from cc.text.tokens import estimate_tokens
from cc.tools.builtin.paging import NOTE_TOKENS, fill_page
from cc.tools.policy.syntax import parse

_PRINTERS = re.compile(
    r"(?:cat|sed|head|tail|nl|awk|grep|rg|ls|find|diff|cut|sort|wc|echo|printf|cd|git (?:diff|show|log|blame|grep))\b"
)
_LOG = r"(?i)\.(?:log|out|err)\b|\blogs?/|/tmp/"


def fit_output(command: str, output: str, redactor: Redactor, tokens: int) -> str:
    """Room is left for a note on how the command ended."""
    room = tokens - NOTE_TOKENS
    if estimate_tokens(output[: 20 * tokens]) < room:
        return output
    if not _prints_source(command):
        return shorten_text(output, redactor, Limit(tokens=room))
    with Spool.of_text(output, "the output") as spool:
        page, is_cut = fill_page((line for _, line in spool.lines(1, spool.line_count, redactor)), tokens)
        if is_cut:
            page.append(f"[{spool.line_count:,} lines in all. Go on by adding | tail -n +{len(page) + 1}]")
    return "\n".join(page)


def _prints_source(command: str) -> bool:
    if re.search(_LOG, command):
        return False
    lines = (" ".join(word.text for word in part.words) for part in parse(command).commands)
    return all(_PRINTERS.match(line.replace(" --no-pager", "")) for line in lines)

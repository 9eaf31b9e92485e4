"""Works out which commands ran, from the hooks' records, from the screen, or from both."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from cc.context.terminal import prompts
from cc.context.terminal.prompts import Entry
from cc.context.terminal.records import Record

# How our note on what we read begins. On a screen, what follows it is our answer.
NOTE_OPENING = "using "
_OUR_NOTE = f"cc: {NOTE_OPENING}"
# As in the launcher, `cc` with an option or a file name is the compiler.
_OUR_CALL = re.compile(
    r"""(?:^|\|&?\s*)(?:\w+=\S*\s+|command\s+)*(?:\S*/)?
        (?:cc-ai(?:\s|$) | cc(?:$|\s+(?:-h$|--help$|[\w][\w-]*(?:\s|$)|["'][^"']*\s)))""",
    re.VERBOSE,
)


class Command(NamedTuple):
    line: str  # empty if the user kept it out of the history
    status: int | None = None
    folder: str | None = None
    output: str | None = None  # None if no screen holds it
    whole: bool = True  # False if its beginning has left the screen's history


def from_records(records: Sequence[Record]) -> list[Command]:
    """Oldest first, without our own calls."""
    ran = [record for record in records if record.status is not None]
    return [Command(record.line, record.status, record.folder) for record in ran if not _is_ours(record)]


def from_screen(rows: Sequence[str], records: Sequence[Record]) -> list[Command]:
    """Oldest first, without our own calls. Without records, it is empty if no prompt can be made out."""
    ran = [record for record in records if record.status is not None]
    current = _current_entry(rows, ran)
    if current is None:
        return from_records(ran)
    finished = _recorded(rows, ran, current) if records else _guessed(rows, current)
    # A command that still runs, or the `make` in `make; cc ask why`.
    output = _before_our_answer(rows[current.last + 1 :])
    has_output = any(row and not row.startswith("cc: ") for row in output)
    if has_output and current.typed.strip() and not is_our_call(current.typed):
        finished.append(Command(_unless_hidden(current.typed), output=_text(output)))
    return finished


def unexplained_rows(rows: Sequence[str]) -> Sequence[str]:
    """For a screen with no commands to be found: what stands above its first prompt, or all if there is none."""
    if current := _current_entry(rows, ()):
        rows = rows[: _entries_like(rows, current)[0].first]
        # So little is the upper part of that prompt.
        return rows if len(rows) >= prompts.MAX_HEIGHT else []
    return rows if len(rows) > 1 else []


def _current_entry(rows: Sequence[str], records: Sequence[Record]) -> Entry | None:
    """The last prompt: ours, a running command's, or one that waits."""
    lines = {record.line for record in records}
    entries = [entry for index in range(len(rows)) if (entry := prompts.entry_at(rows, index))]
    bottom = next((index for index in reversed(range(len(rows))) if not rows[index].startswith("cc: ")), 0)
    known = {entry.prompt for entry in entries if entry.typed and entry.typed in lines}
    for entry in reversed(entries):
        if any(prompts.alike(entry.prompt, prompt) for prompt in known):
            return entry
        if entry.first == bottom or re.search(r"\bcc(-ai)? (ask|fix)\b", entry.typed):
            return entry
        if not known and re.search(r"\w@\w|❯|➜", entry.prompt):
            return entry
    return Entry(bottom, bottom, "", "") if records else None


def _recorded(rows: Sequence[str], records: Sequence[Record], current: Entry) -> list[Command]:
    entries = list(_locate(rows, records, current))[::-1]
    guessed_height = prompts.guess_height(rows, [*filter(None, entries), current])
    commands = []
    following, height = current, (records[-1].prompt_height if records else None) or guessed_height
    for record, entry in reversed(list(zip(records, entries, strict=True))):
        command = Command(record.line, record.status, record.folder)
        if record.line and following.first > 0:
            output = _output(rows, entry, following, height)
            command = command._replace(output=_text(_before_our_answer(output)), whole=entry is not None)
            following = entry or Entry(0, 0, "", "")
        else:
            following = entry or following
        height = record.prompt_height or guessed_height
        if not _is_ours(record):
            commands.append(command)
        elif command.output and _is_list(record.line):
            commands.append(command._replace(status=None))  # `make; cc ask why` has our status, but make's output.
    return commands[::-1]


def _locate(rows: Sequence[str], records: Sequence[Record], current: Entry) -> Iterator[Entry | None]:
    """Where each line was typed, newest first. Once one has left the screen, so have all before it."""
    below: Entry | None = current
    for record in reversed(records):
        below = below and _nearest(rows, record.line, below)
        yield below


def _nearest(rows: Sequence[str], line: str, below: Entry) -> Entry | None:
    """Output may quote the line, so a prompt like the next one wins over a nearer row that only could be a prompt."""
    others = []
    for index in reversed(range(below.first)):
        if entry := prompts.entry_of(line, rows, index) if line else prompts.entry_at(rows, index):
            if prompts.alike(entry.prompt, below.prompt) and (line or entry.typed):
                return entry
            others.append(entry)
    if not line:
        return below
    return next((entry for entry in others if prompts.is_usual(entry.prompt) or not below.prompt), None)


def _entries_like(rows: Sequence[str], current: Entry) -> list[Entry]:
    candidates = (prompts.entry_at(rows, index) for index in range(current.first))
    return [*(entry for entry in candidates if entry and prompts.alike(entry.prompt, current.prompt)), current]


def _guessed(rows: Sequence[str], current: Entry) -> list[Command]:
    entries = _entries_like(rows, current)
    height = prompts.guess_height(rows, entries)
    commands = []
    for entry, following in pairwise(entries):
        output = _output(rows, entry, following, height)
        kept = _before_our_answer(output)
        if not entry.typed.strip() or entry.typed.endswith("^C") or is_our_call(entry.typed):
            continue
        if _text(kept) or len(kept) == len(output):
            commands.append(Command(_unless_hidden(entry.typed), output=_text(kept)))
    return commands


def _output(rows: Sequence[str], entry: Entry | None, following: Entry, height: int) -> Sequence[str]:
    """The rows between an entry and the next prompt, which may be one where nothing was recorded."""
    start = entry.last + 1 if entry else 0
    prompt = (entry or following).prompt
    end = next((index for index in range(start, following.first) if _idles(rows, index, prompt)), following.first)
    top = max(start, end - height + 1)
    # bash draws its prompt right after output that lacks a final newline.
    opening = entry and (prompt if height == 1 else rows[max(0, entry.first - height + 1)])[:6]
    unfinished = rows[top][: max(0, rows[top].find(opening))] if opening else ""
    return [*rows[start:top], unfinished]


def _idles(rows: Sequence[str], index: int, prompt: str) -> bool:
    """Whether the row is a prompt with a line that was hidden or never ran."""
    entry = prompts.entry_at(rows, index)
    if entry is None or not prompts.alike(entry.prompt, prompt):
        return False
    if prompts.is_bare(prompt) and prompt != "$":
        return False  # Comments and quotations begin so.
    pressed_our_key = rows[index + 1].startswith(_OUR_NOTE)
    return pressed_our_key or not entry.typed or entry.typed.startswith(" ") or entry.typed.endswith("^C")


def _is_ours(record: Record) -> bool:
    return record.ours or is_our_call(record.line)


def is_our_call(line: str) -> bool:
    """Whether the line is one pipeline with us in it."""
    return bool(_OUR_CALL.search(line)) and not _is_list(line)


def _is_list(line: str) -> bool:
    return bool(re.search(r";|&&|\|\|", re.sub(r"""(["']).*?\1""", "", line)))


def _unless_hidden(typed: str) -> str:
    return "" if typed.startswith(" ") else typed


def _before_our_answer(rows: Sequence[str]) -> Sequence[str]:
    return rows[: next((index for index, row in enumerate(rows) if row.startswith(_OUR_NOTE)), len(rows))]


def _text(rows: Sequence[str]) -> str:
    return "\n".join(rows).strip("\n")

"""Finds what no run is sure to show: conflict markers, a note in the place of code, and broken syntax."""

import json
import re
import tomllib
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress

from cc.base.languages import language_of
from cc.core.changes import Change
from cc.core.results import Place
from cc.core.wording import counted, first_names
from cc.knowledge.outline import definitions, parse
from cc.proof.tree import ChangedLines, PatchedTree, edits_in, text_in
from cc.proof.verdict import Kind, Remark
from cc.workspace.kinds import is_test, is_test_data

_MARKER = re.compile(r"(?m)^(?:<{7}|>{7})(?: .*)?$")
_NOTE = re.compile(r"""(?:^\s*(?:/?\*|["']{3}|<!--|--\s)|(?:^|\s)(?:#(?![a-z[!])|//))(.*)""")
_ELISION = re.compile(
    r"(?i)\b(?:rest|remain\w*|other|existing|previous|original|everything|same|all)\b.{0,60}"
    r"\b(?:unchanged|same|stays?|remains?|as (?:is|before|it (?:is|was)|they (?:are|were))"
    r"|kept|here|omitted|untouched|intact)\b"
    r"|\brest of (?:the )?(?:file|code|class|function|module|implementation|methods)"
    r"|for brevity|\b(?:omitted|elided|snip)\b"
    r"|^\W*(?:\.\.\.|…)|^\W*(?:unchanged|as before|no changes?)\b|\bkeep (?:the )?(?:existing|rest)"
    r"|\b(?:TODO|FIXME)\b.{0,20}(?:implement|restore)"
)
# These mean nothing else, so they count even in a file to which the code was moved.
_SURE_ELISION = re.compile(
    r"(?i)for brevity|(?:\.\.\.|…) *\(?(?:the |all )?(?:rest|existing|other|remaining)\b"
    r"|\b(?:other|remaining|existing|rest of the) (?:functions|methods|code|file)"
    r"\W+(?:is |are )?(?:unchanged|stay|remain)"
)
_FILLER = re.compile(
    r"[\s{}()\[\];,]*(?:pass|\.\.\.|raise NotImplementedError.*|todo!.*|unimplemented!.*)?[\s{}()\[\];,]*"
)
_LEAST_LINES = 3  # of lost code, for a note to stand for it
_LEAST_FUNCTIONS = 3


def damage_in(tree: PatchedTree) -> Iterator[Remark]:
    added = {line.strip() for change in tree.changes.values() for edit in edits_in(change) for line in edit.added}
    removed = [line for change in tree.changes.values() for edit in edits_in(change) for line in _code(edit.removed)]
    loses_code = sum(line not in added for line in removed) >= _LEAST_LINES
    for change in tree.changes.values():
        unmerged = tree.unmerged.get(change.path)
        if not change.after or (unmerged and unmerged.marker_line(tree.after(change.path))):
            continue  # `proof.merges` reports those markers.
        if remark := _conflict(change) or _placeholder(change, added) or _unparsable(change):
            yield remark
        elif loses_code and not change.before and not is_test(change.path):
            yield from _note_in_new_file(change)


def removed_functions(tree: PatchedTree) -> Iterator[Remark]:
    """A warning, since the tests may not reach them."""
    changes = [change for change in tree.changes.values() if not is_test(change.path)]
    now = {change.path: _functions(change.path, text_in(change.after)) for change in changes}
    kept = {name for names in now.values() for name in names}
    for change in changes:
        earlier = _functions(change.path, text_in(change.before))
        lost, gained = [name for name in earlier if name not in kept], set(now[change.path]) - set(earlier)
        if len(lost) - len(gained) >= _LEAST_FUNCTIONS:
            message = f"{change.path} loses {counted(len(lost), 'function')}: {first_names(lost, 3)}"
            yield Remark(Kind.REMOVED, message, place=Place(change.path, 0))


def _conflict(change: Change) -> Remark | None:
    before, after = text_in(change.before), text_in(change.after)
    path, line = change.path, _marker_line(after)
    is_sample = (is_test(path) and language_of(path).kind != "code") or is_test_data(path)
    if not line or is_sample or _is_in_string(path, after, line):
        return None
    if len(_MARKER.findall(after)) <= len(_MARKER.findall(before)) and "```" in before:  # A manual shows them.
        return None
    return Remark(Kind.CONFLICT, f"{path}:{line} has conflict markers", place=Place(path, line))


def _marker_line(text: str) -> int:
    """One that is neither paired nor labelled may be an underline or a quotation."""
    markers = list(_MARKER.finditer(text))
    if len(markers) > 1 or (markers and " " in markers[0][0]):
        return text.count("\n", 0, markers[0].start()) + 1
    return 0


def _is_in_string(path: str, text: str, line: int) -> bool:
    """As a test's sample. In other code, a docstring can be in conflict too."""
    root = parse(path, text) if is_test(path) else None
    node = root.descendant_for_point_range((line - 1, 0), (line - 1, 1)) if root else None
    return node is not None and "string" in node.type


def _placeholder(change: Change, moved: set[str]) -> Remark | None:
    path = change.path
    if language_of(path).kind != "code":
        return None
    edits = edits_in(change)
    functions = _functions(path, text_in(change.after))
    gone = [name for name in _functions(path, text_in(change.before)) if name not in functions]
    for at, edit in enumerate(edits):
        notes = [(number, note[1]) for number, line in enumerate(edit.added) if (note := _NOTE.search(line))]
        notes = [(number, text) for number, text in notes if not any(text.strip() in line for line in edit.removed)]
        notes += [(number, "...") for number, line in enumerate(edit.added) if line.strip() in ("...", "…") and gone]
        # Blank lines and braces that both sides have may divide the note from what it stands for.
        near = [
            other
            for other in edits[max(0, at - 1) : at + 2]
            if abs(other.line - edit.line) <= len(other.added) + len(edit.added) + 3
        ]
        lost = [line for other in near for line in _code(other.removed) if line not in moved]
        written = [line for other in near for line in _code(other.added)]
        for number, text in notes:
            says_so = _ELISION.search(text) and len(lost) >= max(_LEAST_LINES, 2 * len(written))
            says_so = says_so or (bool(lost) and bool(_SURE_ELISION.search(text)))
            stands_alone = _is_only_a_note(edit) and sum(name in "\n".join(lost) for name in gone) >= _LEAST_FUNCTIONS
            if says_so or (
                stands_alone and not re.search(r"(?i)remov|delet|dropp|mov(?:ed|e to)|deprecat|no longer", text)
            ):
                line = edit.line + number
                message = f"{path}:{line} has a note in the place of {counted(len(lost), 'line')} of code"
                return Remark(Kind.PLACEHOLDER, message, place=Place(path, line))
    return None


def _note_in_new_file(change: Change) -> Iterator[Remark]:
    path = change.path
    for line, text in enumerate(text_in(change.after).split("\n"), 1):
        if (
            language_of(path).kind == "code"
            and re.match(r"\s*(?:#|//(?![/!])|/\*)", text)
            and _SURE_ELISION.search(text)
        ):
            yield Remark(Kind.PLACEHOLDER, f"{path}:{line} has a note in the place of code", place=Place(path, line))


def _is_only_a_note(edit: ChangedLines) -> bool:
    return 10 * len(_code(edit.added)) <= len(_code(edit.removed))


def _code(lines: list[str]) -> list[str]:
    without_notes = (_NOTE.sub("", line).strip() for line in lines)
    return [line.strip() for line, code in zip(lines, without_notes, strict=True) if not _FILLER.fullmatch(code)]


def _functions(path: str, text: str) -> list[str]:
    return list(dict.fromkeys(found.name for found in definitions(path, text) if found.is_function))


def _unparsable(change: Change) -> Remark | None:
    path = change.path
    is_valid = _VALIDATORS.get(language_of(path).name)
    if not is_valid or is_test_data(path) or (is_test(path) and language_of(path).kind != "code"):
        return None
    was_valid = is_valid(path, text_in(change.before)) if change.before else "{{" not in path + text_in(change.after)
    if was_valid and not is_valid(path, text_in(change.after)):
        return Remark(Kind.BROKE, f"{path} does not parse", place=Place(path, 0))
    return None


def _has_clean_tree(path: str, text: str) -> bool:
    root = parse(path, text)
    return root is None or not root.has_error


def _is_python(path: str, text: str) -> bool:
    """The project's Python may be newer than ours, and so is the grammar."""
    with warnings.catch_warnings(action="ignore"), suppress(SyntaxError, ValueError, RecursionError):
        compile(text, path, "exec", dont_inherit=True)
        return True
    return _has_clean_tree(path, text)


def _loads_with(load: Callable[[str], object]) -> Callable[[str, str], bool]:
    def is_valid(path: str, text: str) -> bool:
        with suppress(ValueError, RecursionError):
            load(text)
            return True
        return bool(re.search(r"(?m)^\s*/[/*]", text))  # Many programs allow comments in their JSON.

    return is_valid


_VALIDATORS = {"python": _is_python, "json": _loads_with(json.loads), "toml": _loads_with(tomllib.loads)}

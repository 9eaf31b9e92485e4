"""The tools that edit. They write to a trial, never to the project."""

from collections.abc import Callable
from typing import Annotated

from cc.core.changes import Content
from cc.core.errors import ToolError
from cc.core.tool import Tool
from cc.text.diffs.noise import is_lock_file
from cc.text.secrets.redactor import Redactor, placeholders_in
from cc.workspace.text_edits import (
    TextFile,
    as_shown,
    nearest,
    replace_every,
    replace_once,
    rewrite,
    text_of,
    without_pictures,
)
from cc.workspace.trial.shown import refuse_cut_markers
from cc.workspace.trial.trial import Trial

_NO_TEXT = TextFile("")


def editing_tools(trial: Trial, redactor: Redactor) -> list[Tool]:
    def edit_file(
        path: str, old: Annotated[str, "occurs exactly once, unless replace_all"], new: str, replace_all: bool = False
    ) -> str:
        """Replace exact text in a file."""

        def edit(file: TextFile) -> str:
            if file is _NO_TEXT:
                raise ToolError(f"{path} does not exist. To create it, use write_file.")
            if not old or old == new:
                raise ToolError("old must be text from the file, and differ from new.")
            replace = replace_every if replace_all else replace_once
            edited = replace(file.text, *(_restored(text, file.text, redactor) for text in (old, new)))
            if edited is None:
                similar = nearest(redactor.redact(as_shown(file.text)), old)
                raise ToolError(f"the old text is not in {path}." + (f" The nearest is:\n{similar}" if similar else ""))
            return edited

        return change(path, edit)

    def write_file(path: str, content: str) -> str:
        """Create a file, or replace all of it."""
        return change(path, lambda file: rewrite(file.text, _restored(content, file.text, redactor)), whole=True)

    def change(path: str, edit: Callable[[TextFile], str], whole: bool = False) -> str:
        relative = trial.writable(path)
        before = trial.read(relative)
        file = TextFile.decode(before.data) if before else _NO_TEXT
        if file is None:
            raise ToolError(f"{path} is not a text file.")
        if is_lock_file(relative) and "\n<<<<<<< " in f"\n{file.text}":
            raise ToolError(f"{path} is a lock file in conflict. Its package manager has to write it, so leave it.")
        text = edit(file)
        if _masks_secret(file.text, text, redactor):
            raise ToolError("a placeholder stands for a secret. Copy it exactly as it was shown, or edit around it.")
        after = Content(file._replace(text=text).encode(), bool(before and before.executable))
        vet_edit(relative, before, after)
        if whole:
            trial.shown.check_rewrite(relative, before, after)
        trial.write(relative, after)
        return f"{'Changed' if before else 'Created'} {relative}."

    # They change only the trial, and the user is asked before that is applied.
    return [
        Tool.from_function(function, access="edit", judge=lambda arguments: True)
        for function in (edit_file, write_file)
    ]


def vet_edit(path: str, before: Content | None, after: Content | None) -> None:
    """Nothing that stands for other text reaches a file, unless the file already holds it as plain text."""
    refuse_cut_markers(path, before, after)
    if stray := placeholders_in(text_of(after)) - placeholders_in(text_of(before)):
        raise ToolError(
            f"{min(stray)} stands for a secret, and cannot be written to {path}. Leave that value as it is."
        )


def _masks_secret(before: str, after: str, redactor: Redactor) -> bool:
    """Whether a garbled placeholder has taken the place of a secret."""
    return after.upper().count("REDACTED") > before.upper().count("REDACTED") and any(
        before[start:end] not in after for start, end, _ in redactor.find(before)
    )


def _restored(text: str, original: str, redactor: Redactor) -> str:
    literal = placeholders_in(original)
    if clash := [mark for mark in literal & placeholders_in(text) if redactor.restore(mark, original) != mark]:
        raise ToolError(f"{clash[0]} is both plain text in this file and a secret's placeholder. Edit around it.")
    return redactor.restore(without_pictures(text, original), original)

"""The question before a patch is applied, and the other answers to it: choose, edit, or ask for a revision."""

import time
import zlib
from typing import Literal, NamedTuple

from cc.agent.editing.patch import masked, summary
from cc.base.files import write_private
from cc.base.folders import data_dir
from cc.core.changes import Change, ChangeSet, Content
from cc.core.errors import Error, ToolError
from cc.core.user import User
from cc.text.secrets.redactor import Redactor
from cc.workspace.disk import read_content
from cc.workspace.kinds import run_by_others
from cc.workspace.patch.format import changed_lines, format_patch
from cc.workspace.patch.hunks import split_hunks, with_hunks
from cc.workspace.patch.parse import parse_patch
from cc.workspace.trial.trial import Trial

YES = ("y", "yes", "yes please")
NO = ("", "n", "no", "q", "quit", "no thanks", "no thank you")
_FILES_LISTED = 20


class Decision(NamedTuple):
    action: Literal["apply", "decline", "changed", "revise", "go on"]
    words: str = ""  # for the model


def is_sentence(answer: str) -> bool:
    """One word may be a mistyped answer. Some languages have no spaces."""
    return " " in answer or (len(answer) > 2 and not answer.isascii())


class PatchQuestion:
    def __init__(self, trial: Trial, user: User, redactor: Redactor) -> None:
        self._trial = trial
        self._user = user
        self._redactor = redactor
        self._earlier: ChangeSet = ()  # the patch before the user last changed it

    def ask(self, unseen: str, *, caveat: str = "", may_go_on: bool = False, in_person: bool = False) -> Decision:
        """`unseen` is shown first. After "changed", the trial holds the user's version."""
        user, changes = self._user, self._trial.changes
        guarded = run_by_others(self._trial.original, [change.path for change in changes])
        warning = f" It changes CI, hooks or what cc may read: {', '.join(guarded)}." if guarded else ""
        question = f"Apply this patch ({summary(changes)})?{warning}{caveat}"
        in_person = in_person or bool(guarded)
        if not user.reachable or (user.assume_yes and not in_person):
            return Decision("apply" if user.confirm(question, in_person=in_person) else "decline")
        edits = {"f": self._choose_files, "h": self._choose_hunks, "e": self._edit}
        edits |= {"u": lambda: self._earlier} if self._earlier else {}
        while True:
            answer = user.prompt(f"{question} [y/N]", detail=unseen + self._menu(may_go_on))
            unseen, key = "", answer.lower().rstrip(".!")
            if key in (*YES, *NO):
                return Decision("apply" if key in YES else "decline")
            if key == "c" and may_go_on:
                return Decision("go on")
            if is_sentence(answer):
                self._earlier = ()
                return Decision("revise", answer)
            if key in edits and self._replace(edits[key]()):
                return Decision("changed")

    def _menu(self, may_go_on: bool) -> str:
        changes = self._trial.changes
        rows = [_describe(change) for change in changes[:_FILES_LISTED]]
        rows += [f"and {len(changes) - _FILES_LISTED:,} more"] * (len(changes) > _FILES_LISTED)
        keys = ["f: choose files", "h: choose hunks", "e: edit the patch"]
        keys += ["u: undo your change"] * bool(self._earlier) + ["c: let the model go on"] * may_go_on
        return "\n".join((*rows, "", ", ".join(keys), "or type a sentence, and the model revises the patch"))

    def _replace(self, wanted: ChangeSet) -> bool:
        changes, wanted = self._trial.changes, tuple(change for change in wanted if change.before != change.after)
        if not wanted:
            self._user.error("that leaves nothing, so the patch stays as it was. Answer n to decline it")
        if wanted in ((), changes):
            return False
        self._trial.replace_changes(wanted)
        self._earlier = changes
        return True

    def _choose_files(self) -> ChangeSet:
        return tuple(change for change in self._trial.changes if self._keeps(f"Keep {_describe(change)}?"))

    def _choose_hunks(self) -> ChangeSet:
        chosen = []
        for change in self._trial.changes:
            hunks, shown = split_hunks(change), split_hunks(masked(change, self._redactor))
            # A hunk that changes only a secret's lines may look different once masked.
            texts = (hunk.text.decode(errors="replace") for hunk in (shown if len(shown) == len(hunks) else hunks))
            kept = [
                hunk
                for number, (hunk, text) in enumerate(zip(hunks, texts, strict=True), 1)
                if self._keeps(f"Keep hunk {number} of {len(hunks)} in {change.path}?", self._redactor.redact(text))
            ]
            chosen.append(with_hunks(change, kept))
        return tuple(chosen)

    def _keeps(self, question: str, detail: str = "") -> bool:
        return self._user.prompt(f"{question} [y/N]", detail=detail).lower() in YES

    def _edit(self) -> ChangeSet:
        offered = draft = format_patch(self._trial.changes)
        try:
            while (edited := self._user.edit(draft, ".patch")) is not None:
                draft = edited
                try:
                    changes = parse_patch(draft, offered, self._original, self._trial.scratch)
                except Error as error:
                    self._user.error(self._redactor.redact(f"the edited patch does not apply: {error}"))
                    if not self._keeps("Go on editing it?"):
                        break
                else:
                    draft = offered
                    return changes
            else:
                self._user.error("the editor failed, so the patch stays as it was")
        finally:
            if draft != offered:
                self._keep_draft(draft)
        return self._trial.changes

    def _keep_draft(self, draft: bytes) -> None:
        path = data_dir() / "drafts" / f"{time.strftime('%Y%m%d-%H%M%S')}-{zlib.crc32(draft):08x}.patch"
        try:
            write_private(path, draft)
        except OSError as error:
            self._user.error(f"your version cannot be saved: {error.strerror}. It reads:")
            self._user.error(self._redactor.redact(draft.decode(errors="replace")))
        else:
            self._user.error(f"your version is not used, and is kept in {path}")

    def _original(self, path: str) -> Content | None:
        if self._trial.writable(path) != path:
            raise ToolError(f"{path} is not a plain path from the project's root.")
        known = {change.path: change.before for change in self._trial.changes}
        return known[path] if path in known else read_content(self._trial.root, path)


def _describe(change: Change) -> str:
    added, removed = changed_lines(change)
    return f"{change.path} ({'' if change.kind == 'modified' else f'{change.kind}, '}+{added} -{removed})"

"""Turns what the project has to say about a request into parts of it."""

import os
import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING

from cc.base.background import background
from cc.base.text_files import ReadError
from cc.core.excerpt import Excerpt, Part, Priority
from cc.core.user import User
from cc.knowledge.gather import machine
from cc.knowledge.gather.locate import locate
from cc.knowledge.gather.locks import changed_versions
from cc.knowledge.gather.rule_files import rule_files
from cc.knowledge.gather.snapshot import ProjectSnapshot
from cc.knowledge.gather.status import Status, changed_at
from cc.knowledge.gather.tree import describe_tree
from cc.knowledge.outline import can_outline, definitions
from cc.knowledge.references import FileReference, find_references, symbol_names
from cc.knowledge.source import SourceFile
from cc.knowledge.text_part import text_part
from cc.text.failures.signs import may_show_failure
from cc.text.secrets.redactor import Redactor
from cc.workspace.guard import Guard
from cc.workspace.project import Project

if TYPE_CHECKING:
    from cc.knowledge.suspects.clues import Observed

MAX_FILES = 6
OUTLINED_CHARS = 150_000  # in one request; parsing is the slowest step
_SELDOM_WHOLE_CHARS = 15_000
_READ_AHEAD_SECONDS = 0.3
_NAMED_SHARE = 0.5
_OUTLINE_SHARE = 0.7  # Far-off signatures would take all that a long log leaves, and the rules matter more.
_OTHER_SOURCE = (".rb", ".php", ".kt", ".swift", ".cs", ".scala", ".lua", ".zig", ".ex", ".hs", ".vue", ".svelte")
# As a tool words it. Prose too may say "cannot" and "cargo".
_REPORTED_FAILURE = re.compile(
    r"(?:[Ee]rror|[Ff]atal|panic|Exception)[:\[]|^error |CMake Error|\b(?:ERROR|ERR!|FAIL)|\d failed|Traceback \("
    r"|panicked|: \*\*\* |: (?:error|cannot|undefined|No such|command not found|not found|Permission denied)",
    re.MULTILINE,
)

_Named = dict[str, list[FileReference]]


class Gatherer:
    def __init__(self, snapshot: ProjectSnapshot, redactor: Redactor, user: User) -> None:
        self._snapshot = snapshot
        self._project = snapshot.project
        self._redactor = redactor
        self._user = user
        self._outlined = 0

    def gather(
        self,
        question: str,
        evidence: str,
        given: Sequence[str],
        *,
        certain: bool,
        observed: "Observed | None" = None,
        task: str = "",
    ) -> list[Part]:
        """Nothing unless it is `certain` that the request is about the project, or its words show that it is.

        The files that were `given` are sent anyway, so they are not gathered.
        With `observed`, the evidence is known to be a failure. `task` holds the user's own words.
        """
        sent = set(self._resolve_all(os.path.join(self._project.cwd, name) for name in given))
        named = self._named(find_references(question, evidence))
        failed = machine.toolchains_in(evidence) if _REPORTED_FAILURE.search(evidence) else []
        here = os.path.relpath(self._project.cwd, self._project.root)
        near = list(dict.fromkeys((*(os.path.dirname(path) or "." for path in (*named, *sorted(sent))), here)))
        suspects, whole = self._suspects(question, evidence, named, sent, observed, near)
        if not (certain or whole or suspects or sent or failed):
            return []
        status, editors = self._snapshot.status(near), self._snapshot.editors
        toolchains = [*machine.toolchains_for((*named, *sent)), *failed] or machine.toolchains_of(self._project)
        versions = background(lambda: machine.describe_machine(self._project, toolchains))
        parts = [*self._sources({path: references for path, references in whole.items() if path not in sent}, question)]
        parts += (*suspects, *self._definitions(symbol_names(task), sent, "task"), *self.rules())
        changed = [change.path for change in found.changes] if (found := status.result()) else []
        if locks := changed_versions(self._project, changed, evidence):
            parts.append(self._text("versions changed since the last commit", locks, Priority.NAMED, 0.05))
        # Where tests have run and failed, the suspects say more than the layout of the project does.
        is_narrow = bool(suspects and observed and observed.has_failing_tests)
        if not (sent or is_narrow):
            shown = [*named, *whole, *(suspect.path for part in suspects for suspect in part.suspects)]
            parts += self._current_file(editors.result(), found, shown, question, guess=not suspects)
        state = {
            "git status": "" if is_narrow and here == "." and not changed else self._describe(found, here),
            "project files": "" if is_narrow else describe_tree(self._snapshot.files, near, self._project.withholds),
            "this machine": versions.result(),
        }
        return parts + [self._text(title, text, Priority.BACKGROUND, 0.04) for title, text in state.items() if text]

    def rules(self) -> Iterator[Part]:
        for title, text in rule_files(Guard(self._project, self._redactor), self._user):
            if text.strip():
                yield text_part(title, text, Priority.RULES, 0.2)

    def _suspects(
        self, question: str, evidence: str, named: _Named, sent: set[str], observed: "Observed | None", near: list[str]
    ) -> tuple[list[Part], _Named]:
        """The suspects of a failure, and the files that are still to be sent each by itself."""
        if not (observed or may_show_failure(evidence)):
            return [], named
        from cc.knowledge.suspects import output

        manifests: _Named = {
            path: [] for path in self._resolve_all(output.manifests(self._snapshot.files, evidence, near))
        }
        if not (observed or output.points_at_code(evidence)):
            return [], named | manifests
        if not observed and named and output.is_compile_error(evidence):
            return list(self._compile_error(output.symbols_in(evidence), {*sent, *named}, near)), named | manifests
        from cc.knowledge.suspects.clues import Observed
        from cc.knowledge.suspects.parts import suspect_parts
        from cc.text.failures.record import failed_tests
        from cc.workspace.kinds import is_test

        # A compiler's error is at the line that it names. A failed test's seldom is.
        asked = self._named(find_references(question, "")) if observed or failed_tests(evidence) else named
        in_check = self._named(find_references(observed.check, "")) if observed else {}
        asked = {path: lines for path, lines in asked.items() if not (path in in_check and is_test(path))}
        whole = {path: references for path, references in named.items() if path in asked or not can_outline(path)}
        whole |= manifests
        files = self._snapshot.files
        parts = suspect_parts(self._guard, files, evidence, named, observed or Observed(), {*sent, *whole})
        return parts, whole if parts else named | whole

    def _compile_error(self, names: Sequence[str], files: set[str], near: list[str]) -> Iterator[Part]:
        """Beside the `files` with the error: what defines its names, and the edits that may have caused it."""
        from cc.knowledge.suspects.changes import edits_with

        yield from self._definitions(names, files, "error")
        status = self._snapshot.status(near).result()
        is_edited = status and any(change.code != "??" for change in status.changes)
        if is_edited and (edits := edits_with(self._guard, names, files)):
            yield self._text("Recent changes", edits, Priority.NAMED, 0.08)

    def _definitions(self, names: Sequence[str], sent: set[str], origin: str) -> Iterator[Part]:
        if names:
            from cc.knowledge.symbols.index import SymbolIndex
            from cc.knowledge.symbols.mentions import mention_parts

            yield from mention_parts(SymbolIndex(self._guard, self._snapshot.files), names, sent, origin)

    def _named(self, references: Sequence[FileReference]) -> _Named:
        files = locate(self._snapshot, references)
        named: _Named = {}
        for reference in references:
            if reference.path in files:
                named.setdefault(files[reference.path], []).append(reference)
        return named

    def _sources(self, named: _Named, question: str) -> Iterator[Part]:
        if len(named) > MAX_FILES:
            self._user.note(f"{len(named)} files are named; sending the source of the first {MAX_FILES}")
        share = _NAMED_SHARE / min(max(len(named), 2), MAX_FILES)
        for path, references in list(named.items())[:MAX_FILES]:
            lines = [reference.line for reference in references if reference.line]
            words = " ".join((question, *(reference.symbol for reference in references)))
            if source := self._source(path, lines, words):
                yield Part(path, _fitter(source), Priority.NAMED, share)

    def _current_file(
        self, open_files: Sequence[str], status: Status | None, named: Iterable[str], question: str, *, guess: bool
    ) -> Iterator[Part]:
        path, why = next(self._resolve_all(open_files), None), "open in the editor"
        if path is None and guess:
            path, why = next(self._resolve_all(self._changed_sources(status)), None), "changed last"
        if path and path not in named and (source := self._source(path, (), question)):
            yield Part(f"{path} ({why})", _fitter(source), Priority.BACKGROUND, 0.12)

    def _changed_sources(self, status: Status | None) -> list[str]:
        """The latest first. Notes, data and logs are not sent on so weak a hint."""
        changed = [change.path for change in status.changes] if status else self._snapshot.files
        sources = [path for path in changed if can_outline(path) or path.endswith(_OTHER_SOURCE)]
        return sources if status else sorted(sources, key=lambda path: -changed_at(self._project.root / path))

    def _source(self, path: str, lines: Sequence[int], question: str) -> SourceFile | None:
        text = self._read(path)
        if not text:
            return None
        outline = self._outlined + len(text) <= OUTLINED_CHARS or not self._outlined
        self._outlined += len(text) * outline
        source = SourceFile(path, text, focus=lines, question=question, outline=outline)
        if len(text) > _SELDOM_WHOLE_CHARS:
            source.parse()  # while git is still at work
        return source

    def _read(self, path: str) -> str:
        """Empty if it cannot be read."""
        try:
            text = self._guard.read(path)
        except ReadError as error:
            self._user.note(f"not sent: {os.path.basename(path)}: {error.reason}")
            return ""
        return "" if text.isspace() else text

    @cached_property
    def _guard(self) -> Guard:
        return Guard(self._project, self._redactor, self._snapshot.files, self._snapshot.searched)

    def _resolve_all(self, paths: Iterable[str]) -> Iterator[str]:
        root = self._project.root
        return filter(None, (self._snapshot.resolve(os.path.relpath(root / path, root)) for path in paths))

    def _describe(self, status: Status | None, here: str) -> str:
        if status is None:
            return ""
        return status.describe() if here == "." else f"current folder: {here}\n{status.describe()}"

    def _text(self, title: str, text: str, priority: Priority, share: float) -> Part:
        return text_part(title, self._redactor.redact(text), priority, share)


def _fitter(source: SourceFile) -> Callable[[int], Excerpt]:
    return cache(lambda tokens: source.fit(tokens, _OUTLINE_SHARE))


def prepare_snapshot(project: Project) -> ProjectSnapshot:
    """Returns at once. While there is time, it also fills the caches that gathering will use."""
    snapshot = ProjectSnapshot(project)
    snapshot.start()
    background(lambda: machine.describe_machine(project, machine.toolchains_of(project)))
    background(lambda: _read_ahead(snapshot))
    return snapshot


def _read_ahead(snapshot: ProjectSnapshot) -> None:
    """A failure may name any symbol, and finding its definition means searching the sources."""
    definitions("warm.py", "")
    guard = Guard(snapshot.project, Redactor(), snapshot.files, snapshot.searched)
    deadline = time.monotonic() + _READ_AHEAD_SECONDS
    for path in filter(can_outline, snapshot.files):
        if time.monotonic() > deadline:
            return
        guard.holds(path, bool)

"""The project's files as a model may see them: inside the root, not ignored, and not secret."""

import os
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from cc.base.folders import project_root
from cc.base.secret_files import is_secret_file
from cc.core.errors import ToolError
from cc.workspace.dependencies import dependency_files, in_active_environment, is_dependency

if TYPE_CHECKING:
    from cc.workspace.ignore import IgnoreRules

Lines = Iterable[tuple[int, str]]  # with their numbers

MAX_FILES = 200_000
MAY_HOLD_SECRETS = "may hold secrets"
IGNORED_BY_GIT = "it is ignored by .gitignore"
IGNORED_BY_USER = "is ignored by .ccignore or the settings"


class FileListing(NamedTuple):
    paths: list[str]  # relative to the root, sorted
    complete: bool  # False if the walk stopped at its bound


class Project:
    def __init__(self, cwd: Path, ignore: tuple[str, ...] = ()) -> None:
        self.cwd = cwd
        self.root = project_root(cwd)
        self.ignore = ignore
        self.is_git = os.path.exists(self.root / ".git")
        home = Path(os.path.realpath(os.path.expanduser("~")))
        # The home folder, or one above it, is no project: it holds everything the user has.
        self.is_broad = home.is_relative_to(self.root)
        self._listed: frozenset[str] = frozenset()

    def resolve(self, path: str, *, dependencies: bool = False, listed: Container[str] = ()) -> str:
        """The path relative to the root, with symlinks followed. Raises `ToolError` if it is off limits.

        A relative path starts at the root. The file need not exist. With `dependencies`, installed packages are not
        off limits, and one in a Python environment outside the project keeps its absolute path.
        `listed` are files that git has just listed as not ignored.
        """
        if dependencies and path.startswith("/") and "\0" not in path:
            real = Path(os.path.realpath(path))
            if not real.is_relative_to(self.root) and in_active_environment(real) and not is_secret_file(str(real)):
                return str(real)
        relative = self.confine(path)
        # A link must not be a way round the rules, whichever of its two names they cover.
        written = os.path.relpath(self.root / path, self.root)
        for name in {relative, written}:
            if not name.startswith("../") and (reason := self.refusal(name, dependencies, listed)):
                raise ToolError(f"{path} is off limits: {reason}.")
        return relative

    def resolve_instructions(self, path: str) -> str:
        """Like `resolve`, for rules and skills. People may keep such a file out of git, and still want it read."""
        relative = os.path.normpath(path)
        return self.resolve(path, listed=[relative] if self.confine(path) == relative else [])

    @contextmanager
    def listed_once(self) -> Iterator[None]:
        """For resolving many paths: git is asked once which files it does not ignore, and not once for each."""
        self._listed = frozenset(self.source_files().paths if self.is_git else ())
        try:
            yield
        finally:
            self._listed = frozenset()

    def confine(self, path: str) -> str:
        """Like `resolve`, but only checks that the path is inside the project."""
        try:
            real = Path(os.path.realpath(self.root / path))
        except ValueError:
            raise ToolError(f"{path!r} is not a valid path.") from None
        if path.startswith("~/") or not real.is_relative_to(self.root):
            raise ToolError(f"{path} is outside the project.")
        return str(real.relative_to(self.root))

    def refusal(self, relative: str, dependencies: bool = False, listed: Container[str] = ()) -> str:
        """Why the file may not be read, or nothing."""
        if relative == ".":
            return ""
        if ".git" in relative.lower().split("/"):
            return "it is part of git's own data"
        name = f"{relative}/" if os.path.isdir(self.location(relative)) else relative
        if (reason := self.withholds(name)) or (dependencies and is_dependency(self.root, relative)):
            return reason
        return IGNORED_BY_GIT if name not in listed and self.git_ignores(name) else ""

    def withholds(self, relative: str) -> str:
        """Why the file's content may not be sent even where git has it, or nothing."""
        if is_secret_file(relative.rstrip("/")):
            return f"it {MAY_HOLD_SECRETS}"
        return f"it {IGNORED_BY_USER}" if self._own_rules.ignores(relative) else ""

    def git_ignores(self, relative: str) -> bool:
        """A folder's name ends in a slash."""
        if relative in self._listed:
            return False
        if self.is_git:
            from cc.base.git import GitError, git_paths, try_git

            if try_git(self.root, "check-ignore", "--quiet", "--", f"./{relative}") is not None:
                return True
            # git does not ignore what it tracks. Where it cannot tell, as in a submodule, the files decide.
            with suppress(GitError):
                if git_paths(self.root, "--", relative, literal=True):
                    return False
        return self._git_rules.ignores(relative)

    def ignored_by_git(self, paths: Sequence[str]) -> set[str]:
        """Like `git_ignores`, for many files at once."""
        inside = [path for path in paths if not os.path.normpath(path).startswith(("/", "../"))]
        if not (inside and self.is_git):
            return set()
        from cc.base.git import GitError, git

        asked = b"".join(os.fsencode(f"./{path}\0") for path in inside)
        try:
            answer = git(self.root, "check-ignore", "--stdin", "-z", stdin=asked)
        except GitError as error:
            # git fails in silence if it ignores none, and aloud at a path in a submodule or beyond a link.
            return set(filter(self.git_ignores, inside)) if "fatal:" in str(error) else set()
        return {path.removeprefix("./") for path in os.fsdecode(answer).split("\0")[:-1]}

    def location(self, relative: str) -> Path:
        """Where the content of a resolved path is to be read."""
        return self.root / relative

    def reader(self, relative: str) -> Callable[[Lines], Lines]:
        """What a file's lines pass through on their way to the model."""
        return iter

    def files(self, under: str = ".") -> FileListing:
        """The files that may be read below a resolved path. A symlink among them still needs `resolve`."""
        from cc.workspace.walk import with_inner_files

        outside = os.path.isabs(under)
        paths, complete = ([], True) if outside else self.source_files(under)
        if outside or (not paths and is_dependency(self.root, under)):
            paths = dependency_files(self.root, under, MAX_FILES)
        elif self.is_git:
            paths = with_inner_files(self.root, under, paths)
        allowed = paths[:MAX_FILES] if outside else self._own_rules.without_ignored(paths[:MAX_FILES])
        readable = [path for path in allowed if not is_secret_file(path)]
        return FileListing(readable, complete and len(paths) <= MAX_FILES)

    def source_files(self, under: str = ".") -> FileListing:
        """Every file that git would not ignore, whether or not a model may read it. A submodule is one entry."""
        from cc.workspace.walk import list_with_git, walk

        paths = list_with_git(self.root, under) if self.is_git else None
        if paths is None:
            return FileListing(*walk(self.root, under, self._git_rules, MAX_FILES))
        return FileListing(paths[:MAX_FILES], len(paths) <= MAX_FILES)

    @cached_property
    def _own_rules(self) -> "IgnoreRules":
        from cc.workspace.ignore import IgnoreRules

        return IgnoreRules(self.root, ".ccignore", self.ignore)

    @cached_property
    def _git_rules(self) -> "IgnoreRules":
        from cc.workspace.ignore import IgnoreRules

        return IgnoreRules(self.root, ".gitignore")

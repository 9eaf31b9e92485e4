"""Changes to a project's files, as whole contents before and after."""

from typing import Literal, NamedTuple


class Content(NamedTuple):
    data: bytes
    executable: bool = False


class Change(NamedTuple):
    path: str  # relative to the root, with no symlink in it
    before: Content | None  # None where there is no file
    after: Content | None

    @property
    def kind(self) -> Literal["created", "deleted", "modified"]:
        return "created" if self.before is None else "deleted" if self.after is None else "modified"


ChangeSet = tuple[Change, ...]  # sorted by path

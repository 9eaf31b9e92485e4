"""Brings the index up to date. The keywords come first, so a run that is cut short already leaves them usable."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeVar

from cc.base.settings.schema import Settings
from cc.core.errors import Error
from cc.core.user import User
from cc.knowledge.index.embedder import Embedder, fetch_embedder, is_wanted
from cc.knowledge.index.location import has_index, index_path
from cc.knowledge.index.sources import Sources
from cc.knowledge.index.store import Store
from cc.workspace.project import MAX_FILES, Project

T = TypeVar("T")
_BATCH = 32  # the most work that an interruption loses
_NAMES_SHOWN = 3


class Report(NamedTuple):
    files: int
    passages: int
    updated: int
    removed: int
    embedded: int | None  # None if there are keywords only
    skipped: Mapping[str, list[str]]


def update_index(project: Project, settings: Settings, user: User, paths: Sequence[str]) -> Report:
    """Add the files below the resolved paths, and refresh those that are already in the index."""
    sources, store = Sources(project, settings), Store(index_path(project))
    wanted = sources.stamps(_listed(sources, paths))
    if not wanted and not has_index(project):
        _tell_skipped(sources.skipped, user)
        raise Error("there is nothing to index: every file here is ignored, secret, generated or too large.")
    stored = store.stamps()
    current = sources.stamps(sources.still_allowed(stored) - wanted.keys()) | wanted
    changed, gone = differences(stored, current)
    store.remove(gone)
    store.expect(changed)
    with user.progress("reading", len(changed)) as advance:
        read_files(store, sources, changed, advance)
    if gone or changed.keys() & stored.keys():
        store.compact()
    _tell_skipped(sources.skipped, user)
    embedded = _embed_missing(store, settings, user) if is_wanted(settings) else None
    return Report(*store.counts(), len(changed), len(gone), embedded, sources.skipped)


def differences(stored: Mapping[str, str], current: Mapping[str, str]) -> tuple[dict[str, str], set[str]]:
    """The new stamps of the files that changed, and the files that are gone."""
    return {path: stamp for path, stamp in current.items() if stored.get(path) != stamp}, stored.keys() - current.keys()


def read_files(store: Store, sources: Sources, stamps: Mapping[str, str], advance: Callable[[int], None]) -> None:
    for batch in _batches(sorted(stamps)):
        store.put([sources.entry(path, stamps[path]) for path in batch])
        advance(len(batch))


def embed_chunks(store: Store, embedder: Embedder, chunks: Sequence[int], advance: Callable[[int], None]) -> None:
    for batch in _batches(chunks):
        passages = store.passages(batch).items()
        vectors = {at: embedder.embed(f"{hit.heading or hit.path}\n{hit.text}") for at, (hit, _) in passages}
        store.set_vectors(embedder.identity, vectors)
        advance(len(batch))


def _listed(sources: Sources, paths: Sequence[str]) -> set[str]:
    listed: set[str] = set()
    for path in paths:
        listing = sources.listing(path)
        if not listing.complete:
            raise Error(f"there are more than {MAX_FILES:,} files below {path}. Name smaller folders.")
        listed.update(listing.paths)
    return listed


def _embed_missing(store: Store, settings: Settings, user: User) -> int | None:
    try:
        embedder = fetch_embedder(settings, user)
    except Error as error:
        user.warn(f"the index has keywords only: {error}")
        return None
    missing = store.without_vector(embedder.identity)
    with user.progress("embedding", len(missing)) as advance:
        embed_chunks(store, embedder, missing, advance)
    return len(missing)


def _tell_skipped(skipped: Mapping[str, list[str]], user: User) -> None:
    for reason, paths in skipped.items():
        more = ", ..." * (len(paths) > _NAMES_SHOWN)
        user.note(f"skipped {len(paths):,} ({reason}): {', '.join(sorted(paths)[:_NAMES_SHOWN])}{more}")


def _batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + _BATCH] for start in range(0, len(items), _BATCH))

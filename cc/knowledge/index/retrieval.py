"""Searches by keywords and by meaning, and merges the two rankings."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import islice

from cc.base.settings.schema import Settings
from cc.core.errors import Error
from cc.core.user import User
from cc.knowledge.index.embedder import embedder_on_disk
from cc.knowledge.index.location import has_index, index_path
from cc.knowledge.index.sources import Sources
from cc.knowledge.index.store import Hit, Store
from cc.knowledge.index.update import differences, embed_chunks, read_files
from cc.workspace.project import Project

CANDIDATES = 50  # from each ranking
# A search does this much of the work of `cc index` by itself.
MAX_REFRESHED_FILES = 200
MAX_REFRESHED_VECTORS = 32
_FUSION_OFFSET = 60  # the usual constant of reciprocal rank fusion


class IndexSearch:
    """Searches one project's index. It never downloads anything, and gives each warning once."""

    def __init__(self, project: Project, settings: Settings, user: User) -> None:
        self._project = project
        self._settings = settings
        self._store = Store(index_path(project))
        self._warn = cache(user.warn)

    def search(self, query: str, limit: int, *, prose_only: bool = False) -> list[Hit]:
        """The best passages, as the files hold them now."""
        if not has_index(self._project):
            return []
        sources = Sources(self._project, self._settings)
        self._refresh(sources)
        hits = self._best(sources, query, limit, prose_only=prose_only)
        if outdated := {hit.path for hit in hits if sources.hides_more_than(hit)}:
            self._store.remove(outdated)
            read_files(self._store, sources, sources.stamps(outdated), lambda amount: None)
            hits = self._best(sources, query, limit, prose_only=prose_only)
        return [hit for hit in hits if not sources.hides_more_than(hit)]

    def _best(self, sources: Sources, query: str, limit: int, *, prose_only: bool) -> list[Hit]:
        depth = max(CANDIDATES, 2 * limit)
        by_keywords = self._store.matching(query, depth, prose_only=prose_only)
        try:
            by_meaning = self._nearest(query, depth, prose_only=prose_only)
        except Error as error:
            self._warn(f"searching by keywords only: {error}")
            by_meaning = []
        # Stamps can miss a change, so each hit is checked against the content of its file.
        current_digest = cache(sources.current_digest)
        passages = self._store.passages(fuse(by_keywords, by_meaning)).values()
        return list(islice((hit for hit, digest in passages if digest == current_digest(hit.path)), limit))

    def _refresh(self, sources: Sources) -> None:
        stored = self._store.stamps()
        changed, gone = differences(stored, sources.stamps(sources.still_allowed(stored)))
        if gone:
            self._store.remove(gone)
        if len(changed) > MAX_REFRESHED_FILES:
            self._warn(
                f"{len(changed):,} files have changed or are not indexed yet, and are not searched. Run: cc index"
            )
        else:
            read_files(self._store, sources, changed, lambda amount: None)

    def _nearest(self, query: str, depth: int, *, prose_only: bool) -> list[int]:
        embedder = embedder_on_disk(self._settings)
        if embedder is None or not query.strip():
            return []
        missing = self._store.without_vector(embedder.identity)
        if len(missing) > MAX_REFRESHED_VECTORS:
            # Passages with a vector would be ranked twice, and push out better ones that have none yet.
            raise Error(f"{len(missing):,} passages have no embedding yet. Run: cc index")
        embed_chunks(self._store, embedder, missing, lambda amount: None)
        return embedder.nearest(query, self._store.vectors(embedder.identity, prose_only=prose_only), depth)


def fuse(*rankings: Sequence[int]) -> list[int]:
    scores: dict[int, float] = defaultdict(float)
    for ranking in rankings:
        for rank, identity in enumerate(ranking, 1):
            scores[identity] += 1 / (_FUSION_OFFSET + rank)
    return sorted(scores, key=scores.__getitem__, reverse=True)

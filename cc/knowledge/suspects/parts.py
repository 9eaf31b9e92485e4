"""The parts of a request that show the suspects."""

from collections.abc import Mapping, Sequence
from functools import cache

from cc.core.excerpt import Part, Priority
from cc.knowledge.references import FileReference
from cc.knowledge.suspects.clues import Observed
from cc.knowledge.suspects.listing import Listing
from cc.knowledge.suspects.output import lacks_package
from cc.knowledge.suspects.ranking import SuspectRanking
from cc.knowledge.symbols.index import SymbolIndex
from cc.knowledge.text_part import text_part
from cc.workspace.guard import Guard

_CODE_SHARE = 0.58
_CHANGES_SHARE = 0.08


def suspect_parts(
    guard: Guard,
    files: Sequence[str],
    text: str,
    named: Mapping[str, Sequence[FileReference]],
    observed: Observed,
    sent: set[str],
) -> list[Part]:
    """Nothing if there is no suspect. The files in `sent` are in the request anyway."""
    index = SymbolIndex(guard, files)
    ranking = SuspectRanking(guard.project, index, text, named, observed)
    if not ((candidates := ranking.candidates) or ranking.tests):
        return []
    listing = Listing(index, candidates, ranking.tests, sent)
    share = _CHANGES_SHARE if lacks_package(text) else _CODE_SHARE
    parts = [Part("Suspect code", cache(listing.fit), Priority.SUSPECTS, share, listing.suspects)]
    if changes := listing.changes(ranking.edits):
        parts.append(text_part("Recent changes to it", changes, Priority.NAMED, _CHANGES_SHARE))
    return parts

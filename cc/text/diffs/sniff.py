"""Tells a diff from other input. Cheap to import and to call."""

_OPENINGS = ("diff ", "--- ", "Index: ", "commit ", "From ", "Only in ")


def looks_like_diff(head: str) -> bool:
    """Whether cleaned text that begins like this is a diff. A log that merely shows one further down is not."""
    head = head.lstrip("\n")
    return head.startswith(_OPENINGS) and ("diff --git " in head or ("\n+++ " in head and "\n@@" in head))

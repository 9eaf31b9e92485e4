"""The cheap tests that keep a general question from gathering anything."""

from cc.knowledge.words import words_in

_PIECES = ("code", "file", "function", "method", "class", "module", "program", "script")
_THINGS = (
    *("project", "repo", "repository", "codebase", "package", "crate", "library", "app"),
    *("test", "tests", "build", "branch", "changes", *_PIECES),
)
_ABOUT_THE_PROJECT = (
    *(f"{whose} {thing}" for whose in ("this", "these", "my", "our", "current") for thing in _THINGS),
    *("the project", "the repo", "the repository", "the codebase", "the tests", "the build"),
    *("in here", "where do we", "do we use", "did we change", "did i change", "i working on"),
)
_ABOUT_THE_INPUT = tuple(f"this {piece}" for piece in _PIECES)


def asks_about_project(question: str, *, has_input: bool) -> bool:
    """With an input, "this code" means the input."""
    return any(not has_input or phrase not in _ABOUT_THE_INPUT for phrase in words_in(question, _ABOUT_THE_PROJECT))


def may_name_files(text: str) -> bool:
    """Whether something looks like `name.ending`. A full stop does not."""
    return any(piece[:1].isalpha() for piece in text.split(".")[1:]) or "Makefile" in text or "Dockerfile" in text

"""What a question points at, when nothing was piped in."""

import re
from enum import Enum

from cc.core.errors import Error
from cc.core.user import User

_OUTPUT = (
    r"\b(?:this|that|these|those|the|its?|last|previous) (?:\w+ )?(?:output|results?|table|listing|columns?|numbers)\b"
    r"|\babove\b|\b(?:last|previous) command\b|\bwhat am i looking at\b"
    r"|^(?:what(?: is|'s| are| does| do)|explain|summari[sz]e|is) (?:all )?(?:this|that|these|it)(?: \w+)?\W*$"
)
_FAILURE = (
    r"^(?:why|why not|how come|what|huh|help|explain|what now|what happened|(?:how (?:do|can) i )?fix(?: \w+)?|)\W*$"
    r"|\bwent wrong\b|\b(?:this|that|the|last) (?:error|failure|crash|warning)s?\b"
    r"|\b(?:why|what)\b.*\b(?:fail\w*|broke\w*|break|crash\w*|wrong|work)\W*$"
)
# The whole of a question that says nothing about its own subject.
_NOUN = r"(?:error|failure|crash|warning|build|test|command|run|job|check)s?"
_IT = rf"(?:it|this|that|(?:the|this|that|my)(?: last)? {_NOUN})"
_EMPTY = (
    r"why|why not|how come|what|huh|explain|what now|what(?: just)? (?:happened|went wrong|failed|broke)"
    rf"|(?:please )?(?:explain|summari[sz]e|diagnose|(?:how (?:do|can) i )?fix|what(?: is|'s| cause[ds])|why) {_IT}"
    rf"|why (?:did|does|do|is|are|has|was)(?:n't)? {_IT}(?: not)? (?:fail|break|broke|crash|work|happen)\w*"
    rf"|what(?: is|'s| went) wrong(?: with {_IT})?|what does {_IT} mean|what(?: is|'s) the cause of {_IT}"
)


class Pointing(Enum):
    NOTHING = "nothing"
    FAILURE = "failure"
    OUTPUT = "output"


def points_at(question: str) -> Pointing:
    text = " ".join(question[:500].lower().split())
    if re.search(_FAILURE, text):
        return Pointing.FAILURE
    return Pointing.OUTPUT if re.search(_OUTPUT, text) else Pointing.NOTHING


def tell_lack_of_input(user: User, question: str, advice: str) -> None:
    """Raises `Error` if no model could answer it alone. "Why do builds fail" can be answered, so it gets a warning."""
    message = f"the question has nothing to go with it: {advice}"
    if re.fullmatch(rf"(?:{_EMPTY})\W*", " ".join(question[:500].lower().split())):
        raise Error(f"{message}.")
    user.warn(message)

"""The cheap test for a failure, which comes before anything that costs an import. `causes` has the last word."""

import re

_SIGNS = (
    *("error", "err!", "fail", "fatal", "panic", "exception", "traceback", "undefined", "not found", "cannot"),
    *("unable", "no such", "denied", "segmentation fault", "assert", "***", "not ok"),
)
_NONE = r"\b(?:0|no) (?:tests? )?(?:errors?|fail\w*)|(?:errors?|fail\w*):? +0\b"


def may_show_failure(text: str) -> bool:
    """`12 passed, 0 failed` does not."""
    text = text.lower()
    if not any(sign in text for sign in _SIGNS):
        return False
    text = re.sub(_NONE, "", text)
    return any(sign in text for sign in _SIGNS)

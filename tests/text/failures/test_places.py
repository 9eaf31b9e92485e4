import pytest

from cc.core.results import Diagnostic, Place
from cc.text.failures.places import list_errors
from cc.text.tokens import estimate_tokens

ERRORS = [
    Diagnostic(Place(f"app/part_{file}.py", line), "E1", "a long message " * 3, "error")
    for file in range(20)
    for line in range(1, 11)
]


@pytest.mark.parametrize(
    ("tokens", "last"),
    [
        (9000, "app/part_19.py:10: E1 a long message a long message a long message"),
        (1700, "app/part_19.py: E1 at 1, 2, 3, 4, 5, 6, 7, 8, 9, 10"),
        (400, "app/part_19.py: 10 errors"),
        (100, "more files]"),
    ],
)
def test_the_fullest_form_that_fits_is_used(tokens, last):
    text = list_errors(ERRORS, tokens).text
    assert text.endswith(last)
    assert estimate_tokens(text) <= tokens

"""What makes a test, or a failure, the same one in another run, on another machine, or in another kind of report."""

import re

from cc.core.results import TestId, TestResult

_ERROR_TYPE = r"\b([A-Z]\w*(?:Error|Exception))\b|(?:^E +|- )assert "
# Numbers that say what went wrong, and not where or when.
_STATUS = (
    r"(?i)(?:\bHTTP\S*|\bstatus|\bcode|\berror|\bresponse|\breturned|\breceived|\bsignal|\berrno)"
    r"\W{1,4}(?:code\W{1,3})?"
    r"(\d{1,3})\b(?![.:]\d)"
    r"|\b([45]\d\d)\W{1,3}(?:Bad|Unauth|Forbid|Not |Too Many|Internal|Service|Gateway|Client|Server)"
)
_TEST_FOLDERS = "tests?|__tests__|specs?|e2e"
_ADDRESS = r"(?<= at )0x[0-9a-fA-F]{6,}|(?<=\w@)[0-9a-f]{6,8}\b"  # in a parameter that Python or Java has printed


def key_of(test: TestId) -> str:
    """`tests/test_a.py::Api::test_get` in a log and `tests.test_a.Api` with `test_get` in a report have one key."""
    name = re.sub(_ADDRESS, "", test.name).replace(" > ", ".")
    parts = [_as_module(test.file), *map(_as_module, test.suites), name]
    return ".".join(part for part in parts if part)


def identity_of_failure(test: TestResult) -> str:
    """A test that begins to fail in another way is another failure. Its values and places may change."""
    first_line = test.message.partition("\n")[0][:500]
    return f"test {key_of(test.id)} {error_type(f'- {first_line}')} {statuses(first_line)}"


def error_type(text: str) -> str:
    found = re.search(_ERROR_TYPE, text)
    return (found[1] or "AssertionError") if found else ""


def statuses(text: str) -> str:
    return " ".join(sorted({first or second for first, second in re.findall(_STATUS, text[:500])}))


def function_of(test: TestId) -> str:
    """The name under which the source defines it: without its parameters or its subtest."""
    function = re.match(r"(\w+)(?: ?[\[(]|/|$)", test.name)
    return function[1] if function else test.name


def family_of(test: TestId) -> TestId:
    """The same for all cases of one test that only a number tells apart."""
    return test._replace(name=re.sub(r"[\W\d]", "", test.name))


def _as_module(path: str) -> str:
    path = path.replace("\\", "/")
    if re.match(r"(?:\w:)?/.*\.\w+$", path):
        # The folder of a checkout differs between runs. GitHub doubles its name. Elsewhere it ends before the tests'.
        inside = re.match(r".*?/([^/]+)/\1/(.*)", path) or re.match(rf".*(/)((?:{_TEST_FOLDERS})/.*)", path)
        path = inside[2] if inside else path.rpartition("/")[2]
    return path.removesuffix(".py").replace("/", ".")

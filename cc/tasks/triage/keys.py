"""The short keys by which the history knows that a run has had a test, without keeping the names of all of them."""

import re
from collections.abc import Callable, Iterable

from cc.core.results import TestId
from cc.store.history.jobs import short_key
from cc.text.failures.identity import key_of
from cc.text.secrets.redactor import PLACEHOLDER


def keys_of(test: TestId) -> str:
    """Some runners give a test's file only when it fails, so a run that it passed may list it without one."""
    return " ".join(dict.fromkeys(_short(key_of(form)) for form in (test, test._replace(file=""))))


def keys_of_family(test: TestId) -> str:
    return keys_of(test._replace(name=""))


def keys_of_run(ran: Iterable[TestId], listed: Iterable[TestId], redact: Callable[[str], str]) -> str:
    """With those of every file and suite that holds a listed test, even a skipped one."""
    names = set(map(key_of, ran))
    for test in listed:
        names.update(key_of(TestId(test.file, test.suites[:depth], "")) for depth in range(len(test.suites) + 1))
    return " ".join(map(_short, redact("\n".join(sorted(names))).split("\n"))) if names else ""


def identity_of_retry(test: TestId) -> str:
    """Of a test that passed on a retry, where the runner does not say how the first try has failed."""
    return without_secrets(f"retried {key_of(test)}")


def without_secrets(text: str) -> str:
    """A placeholder's number depends on what came before it."""
    return re.sub(PLACEHOLDER, "", text)


def _short(name: str) -> str:
    return short_key(without_secrets(name))

"""Verdicts by pattern: the project's known failures, and the built-in rules."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import regex
import yaml

from cc.base.text_files import read_text
from cc.core.errors import Error
from cc.tasks.triage.verdict import CATEGORIES, TriageVerdict

PROJECT_FILE = ".cc-failures.yaml"
_KEYS = ("pattern", "note", "link", "category", "retry", "next_step")
_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}


class VerdictRule(NamedTuple):
    pattern: "regex.Pattern[str]"
    verdict: TriageVerdict


def built_in_rules() -> list[VerdictRule]:
    return _read(Path(__file__).with_name("rules.yaml"))


def project_rules(root: Path) -> list[VerdictRule]:
    return _read(root / PROJECT_FILE) if (root / PROJECT_FILE).exists() else []


def first_match(rules: Sequence[VerdictRule], text: str) -> TriageVerdict | None:
    for pattern, verdict in rules:
        try:
            if pattern.search(text, timeout=1):
                return verdict
        except TimeoutError:
            raise Error(f"{PROJECT_FILE}: the pattern {pattern.pattern!r} takes too long. Simplify it.") from None
    return None


def _read(path: Path) -> list[VerdictRule]:
    try:
        entries = yaml.load(read_text(path, max_bytes=1_000_000), getattr(yaml, "CBaseLoader", yaml.BaseLoader)) or []
    except yaml.YAMLError as error:
        raise Error(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(entries, list):
        raise Error(f"{path} must be a list of rules, each of which begins with '- pattern:'.")
    return [_rule(entry, f"{path}, rule {number}") for number, entry in enumerate(entries, 1)]


def _rule(entry: Any, where: str) -> VerdictRule:
    if not isinstance(entry, dict) or not all(isinstance(value, str) for value in entry.values()):
        raise Error(f"{where}: a rule has the keys {', '.join(_KEYS)}, each with one line of text.")
    given = {key.strip().lower().replace("-", "_"): value.strip() for key, value in entry.items()}
    if unknown := given.keys() - set(_KEYS):
        raise Error(f"{where}: there is no key '{min(unknown)}'. The keys are {', '.join(_KEYS)}.")
    if not (given.get("pattern") and given.get("note")):
        raise Error(f"{where}: it needs a pattern and a note.")
    category, retry = given.get("category", "unknown").lower(), _BOOLEANS.get(given.get("retry", "false").lower())
    if category not in CATEGORIES or retry is None:
        raise Error(f"{where}: retry must be true or false, and category one of {', '.join(CATEGORIES)}.")
    try:
        pattern = regex.compile(given["pattern"], regex.IGNORECASE | regex.MULTILINE)
    except regex.error as error:
        raise Error(f"{where}: the pattern is not a regular expression: {error}.") from None
    note, next_step = (" ".join(given.get(key, "").split()) for key in ("note", "next_step"))
    return VerdictRule(pattern, TriageVerdict(category, note, next_step, retry, (), "rule", given.get("link")))

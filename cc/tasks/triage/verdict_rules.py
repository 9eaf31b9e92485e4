"""Verdicts by pattern: the project's known failures, and the built-in rules."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import regex
import yaml

from cc.base.settings.document import MAX_BYTES, Document, compose
from cc.base.text_files import read_text
from cc.core.errors import Error
from cc.tasks.triage.verdict import CATEGORIES, TriageVerdict

PROJECT_FILE = ".cc-failures.yaml"


class _WrittenRule(NamedTuple):
    pattern: str
    note: str
    link: str | None = None
    category: Literal[CATEGORIES] = "unknown"  # type: ignore[valid-type]
    retry: bool = False
    next_step: str = ""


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
    root = compose(read_text(path, max_bytes=MAX_BYTES).encode(), path)
    if root is None:
        return []
    document = Document(path, expand=False)
    if not isinstance(root, yaml.SequenceNode):
        raise document.error(root, "the file must be a list of rules, each of which begins with '- pattern:'.")
    return [_rule(document, node) for node in root.value]


def _rule(document: Document, node: yaml.Node) -> VerdictRule:
    rule: _WrittenRule = document.read(node, _WrittenRule, "rule")
    note, next_step = " ".join(rule.note.split()), " ".join(rule.next_step.split())
    if not (rule.pattern.strip() and note):
        raise document.error(node, "a rule needs a pattern and a note that are not blank.")
    try:
        pattern = regex.compile(rule.pattern.strip(), regex.IGNORECASE | regex.MULTILINE)
    except regex.error as error:
        raise document.error(node, f"the pattern is not a regular expression: {error}.") from None
    link = rule.link and rule.link.strip()
    return VerdictRule(pattern, TriageVerdict(rule.category, note, next_step, rule.retry, (), "rule", link))

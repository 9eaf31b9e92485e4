"""Finds the secrets in a text. No span crosses a line, so redaction keeps line numbers."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from cc.context import secret_patterns as patterns


class Span(NamedTuple):
    start: int
    end: int
    kind: str


def find_secrets(text: str) -> Iterator[Span]:
    """The most telling kinds come first. Spans may overlap."""
    # Unlike lower(), this keeps every offset.
    lowered = text.encode("ascii", "replace").lower().decode()
    if patterns.KEY_BLOCK_HINT in text:
        yield from _key_blocks(text)
    for rule in (*patterns.TOKENS, *patterns.PLACES):
        for match in _matches(rule, text, lowered):
            start, end = match.span(match.lastindex or 0)
            if rule in patterns.TOKENS or not _is_stand_in(text[start:end]):
                yield Span(start, end, rule.kind)
    for match in _matches(patterns.ASSIGNMENT, text, lowered):
        if span := _assigned_secret(match):
            yield span


def is_secret_name(name: str) -> bool:
    """Whether a variable of this name is likely to hold a credential."""
    words = name.upper().replace("-", "_").split("_")
    if words[-1] in ("FILE", "PATH", "DIR", "SOCK", "COMMAND", "CMD", "URL", "URI", "NAME", "ID", "TYPE", "HELPER"):
        return False
    if len(words) > 1 and words[-1] in ("KEY", "PASS", "PWD", "PAT", "AUTH", "DSN"):
        return not {"PUBLIC", "CACHE", "GPG"} & set(words)
    return any(word.endswith(("PASSWORD", "PASSWD", "PASSPHRASE", "SECRET", "TOKEN", "APIKEY")) for word in words) or (
        words[-1] in ("CREDENTIAL", "CREDENTIALS")
    )


def environment_secrets(environment: Mapping[str, str]) -> list[str]:
    """The values of secret-looking variables, line by line. Short values and paths would match innocent text."""
    lines = (line.strip() for name, value in environment.items() if is_secret_name(name) for line in value.split("\n"))
    return [line for line in lines if len(line) >= 8 and not line.startswith("-----") and not _is_path(line)]


def _matches(rule: patterns.Rule, text: str, lowered: str) -> Iterator[re.Match[str]]:
    """The rule's matches, looked for only in the lines that hold one of its hints."""
    lines = set()
    for hint in rule.hints:
        found = lowered.find(hint)
        while found >= 0:
            end = lowered.find("\n", found)
            end = len(text) if end < 0 else end
            lines.add((lowered.rfind("\n", 0, found) + 1, end))
            found = lowered.find(hint, end)
    for start, end in sorted(lines):
        yield from re.compile(rule.pattern, re.ASCII).finditer(text, start, end)


def _key_blocks(text: str) -> Iterator[Span]:
    """The body of each private key, also where the text holds only its beginning or only its end."""
    marks = list(re.finditer(f"({patterns.KEY_BLOCK_BEGIN})|{patterns.KEY_BLOCK_END}", text))
    reach = patterns.KEY_BLOCK_MAX_LINES * 120
    for index, mark in enumerate(marks):
        before = marks[index - 1] if index else None
        after = marks[index + 1] if index + 1 < len(marks) else None
        if mark[1]:
            end = min(after.start() if after else len(text), mark.end() + reach)
            closed = after is not None and not after[1] and end == after.start()
            lines = _key_lines(text, mark.end(), end)
            yield from filter(None, lines) if closed else _while_key(lines)
        elif before is None or not before[1]:
            start = max(before.end() if before else 0, mark.start() - reach)
            yield from _while_key(_key_lines(text, start, mark.start())[::-1])


def _key_lines(text: str, start: int, end: int) -> list[Span | None]:
    """For each line, the base64 that ends it, after whatever prefix a log or a diff has added."""
    spans: list[Span | None] = []
    for line in re.compile(r"[^\n]*\n|[^\n]+").finditer(text, start, end):
        runs = list(re.compile(r"[A-Za-z0-9+/=]+(?:\\+[rn][A-Za-z0-9+/=]*)*").finditer(text, *line.span()))
        long = [run for run in runs if len(run[0]) >= 20]
        padded = runs and runs[-1][0].endswith("=") and len(runs[-1][0]) >= 4
        alone = len(runs) == 1 and len(runs[0][0]) % 4 == 0 and bool(spans) and spans[-1] is not None
        if long or padded or alone:
            spans.append(Span((long or runs[-1:])[0].start(), runs[-1].end(), "private-key"))
        else:
            spans.append(None)
    return spans


def _while_key(lines: list[Span | None]) -> Iterator[Span]:
    """Without the other marker, the key ends where its base64 does. Headers may come first."""
    seen = False
    for index, span in enumerate(lines):
        if span:
            seen = True
            yield span
        elif seen or index > 4:
            return


def _assigned_secret(match: re.Match[str]) -> Span | None:
    text, word = match.string, match["word"].lower()
    lead = re.search(r"[\w.-]*$", text[max(0, match.start() - 60) : match.start()])
    name = (lead[0] if lead else "") + match["word"]
    group = "quoted" if match["quote"] else "bare"
    value = match[group]
    if group == "bare":
        # What follows the value in a query string, a connection string or a list is not part of it.
        value = re.split(r"[&;,](?=[\w.-]{1,40}=)|\\n", value, maxsplit=1)[0].rstrip(",;)}\\")
    if _is_stand_in(value) or _is_path(value):
        return None
    is_password = "pass" in word or word == "_pwd"
    shell_style = group == "bare" and match["sign"] == "="
    if group == "bare" and _is_code(value, name, shell_style):
        return None
    if word in ("_key", "_auth", "_dsn", "_pass") and not (name.isupper() and is_secret_name(name)):
        plausible = _looks_random(value) and not re.search("(?i)cache|public|primary|sort|gpg", name)
    elif is_password:
        plausible = group == "quoted" or shell_style or name.isupper() or not _is_prose(match, value)
    else:
        plausible = _looks_random(value) or (len(value) >= 6 and name.isupper() and (shell_style or group == "quoted"))
    if not plausible:
        return None
    return Span(match.start(group), match.start(group) + len(value), "password" if is_password else "secret")


def _is_stand_in(value: str) -> bool:
    """A variable, a template, a mask or a keyword: something that stands where a secret would."""
    return bool(
        len(value) < 3
        or re.match(
            r"\$[{(]|\$[A-Za-z_]+$|\$[A-Z0-9_]+\b|[#%]?\{|%[s(]|%\w+%|<.*>|\[(?:REDACTED|(?i:secure|masked|filtered))",
            value,
        )
        or re.fullmatch(
            r"(?i)[*x.•-]+|true|false|null|none|nil|yes|undefined|required|optional|(?:read|write)(?:-all)?", value
        )
    )


def _is_path(value: str) -> bool:
    return bool(re.fullmatch(r"(?:~|\.{1,2})?(?:/[\w.@-]{1,24}){2,}/?|https?://[^@?]*", value))


def _is_code(value: str, name: str, shell_style: bool) -> bool:
    """An expression, or a variable handed on, in source code."""
    if re.match(r"[A-Za-z_][\w.:]*(?:[(\[<]|\?\.)|[\[({&*!]\w*(?:$|[.(\[])", value):
        return not (shell_style and name.isupper())
    if re.fullmatch(r"[A-Za-z_]+(?:(?:\.|->|::)[A-Za-z_]\w*)+", value):
        return not name.isupper()
    handed_on = re.fullmatch(r"[A-Za-z_]+", value) and re.search("(?i)pass|pwd|secret|token|key", value)
    return bool(handed_on) and not name.isupper()


def _is_prose(match: re.Match[str], value: str) -> bool:
    """`password: str`, `password = new_value` or "Invalid password: try again", as against `password: hunter2`."""
    if not re.fullmatch(r"[A-Za-z_]+[.!:]?", value):
        return False
    if value.lower() in ("str", "string", "bytes", "text", "any") or "_" in value:
        return True
    return bool(match.string[match.end() : match.end() + 40].partition("\n")[0].strip())


def _looks_random(value: str) -> bool:
    if len(value) < 8 or " " in value:
        return False
    has_digit, has_letter = any(map(str.isdigit, value)), any(map(str.isalpha, value))
    case_changes = len(re.findall("[a-z][A-Z]", value[:200]))
    return (has_digit and has_letter) or case_changes > max(3, len(value[:200]) // 6)

"""Tells a secret that is assigned to a name from code, prose and references that only mention one."""

import re
from collections.abc import Iterator

from cc.context.secret_patterns import ASSIGNMENT, Span

_WEAK_WORDS = ("_key", "_auth", "_dsn", "_pass")  # these often name something harmless
_STAND_IN = (
    r"\$[{(].*|\$[A-Za-z_]+|\$[A-Z_][A-Z0-9_]*\b.*|[#%]?\{.*|%[sr]|%\(.*|%\w+%|<.*>|\[REDACTED.*"
    r"|(?i:\[(?:secure|masked|filtered)].*|[*x.•-]+|true|false|null|none|nil|yes|undefined|required|optional"
    r"|(?:read|write)(?:-all)?)"
)


def assigned_secrets(text: str, start: int, end: int) -> Iterator[Span]:
    """The secrets that one line assigns."""
    pattern = re.compile(ASSIGNMENT.pattern, re.ASCII)
    while match := pattern.search(text, start, end):
        span = _secret_of(match)
        if span:
            yield span
        # A value that is no secret may hold another assignment. Only a short one is read twice.
        start = match.end() if span or len(match[0]) > 300 else match.end("sign")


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


def is_stand_in(value: str) -> bool:
    """A variable, a template, a mask or a keyword: something that stands where a secret would."""
    return len(value) < 3 or bool(re.fullmatch(_STAND_IN, value))


def is_path(value: str) -> bool:
    shaped = re.fullmatch(r"(?:~|\.{1,2})?(?:/[\w.@-]{1,40}){2,}/?|https?://[^@?]*", value)
    return bool(shaped) and sum(map(str.isupper, value)) < len(value) / 5


def _secret_of(match: re.Match[str]) -> Span | None:
    text, word = match.string, match["word"].lower()
    name = re.split(r"[^\w.-]", text[max(0, match.start() - 60) : match.end("word")])[-1]
    group = "quoted" if match["quote"] else "bare"
    value = match[group] if match["quote"] else match[group].rstrip(",;)}\\")
    start, end = match.start(group), match.start(group) + len(value)
    rest = text[end : end + 40].partition("\n")[0].strip()
    if is_stand_in(value) or is_path(value) or name.lower() == "oldpwd" or name in ("PWD", "pwd"):
        return None
    # In a quoted string, or as a shell writes it, the value is meant literally.
    literal = bool(match["quote"]) or (match["sign"] == "=" and (name.isupper() or rest[:1] not in (",", ")")))
    if not match["quote"] and not (literal and name.isupper()) and _is_code(value, name, rest, literal=literal):
        return None
    is_password = "pass" in word or word == "pwd"
    if word in _WEAK_WORDS and not (name.isupper() and is_secret_name(name)):
        secret = _looks_random(value) and not re.search("(?i)cache|public|primary|sort|gpg", name)
    elif is_password:
        secret = literal or not _is_prose(value, rest)
    else:
        secret = _looks_random(value) or (literal and len(value) >= 6 and " " not in value and _is_telling(name))
    return Span(start, end, "password" if is_password else "secret") if secret else None


def _is_telling(name: str) -> bool:
    """A plain `token` is often a lexer's."""
    return name.isupper() or name.lower().rpartition(".")[2] != "token"


def _is_code(value: str, name: str, rest: str, *, literal: bool) -> bool:
    """A call, an index, or a variable that is handed on."""
    if re.match(r"[A-Za-z_][\w.:]*(?:[(\[]|<[A-Za-z]|\?\.)|[\[(]|[&*!][a-z_]+(?:$|[.(\[])", value):
        return True
    if not re.fullmatch(r"[A-Za-z_]+(?:(?:\.|->|::)[A-Za-z_]\w*)*", value):
        return False
    if value.lower() == name.lower() or re.match(r"(?:self|this|args|config|settings|options|process)[.-]", value):
        return True
    return not literal and (rest[:1] in (",", ")", ";") or bool(re.search("[._>][A-Za-z]", value)))


def _is_prose(value: str, rest: str) -> bool:
    """`password: str` or "Invalid password: try again", as against `password: swordfish`."""
    if not re.fullmatch(r"[A-Za-z]+[.!:]?", value):
        return False
    return value.lower() in ("str", "string", "bytes", "text", "any") or rest[:1].isalpha()


def _looks_random(value: str) -> bool:
    sample = value[:200]
    if len(sample) < 8 or " " in sample:
        return False
    mixed = any(map(str.isdigit, sample)) and any(map(str.isalpha, sample))
    return mixed or len(re.findall("[a-z][A-Z]", sample)) > max(3, len(sample) // 6)

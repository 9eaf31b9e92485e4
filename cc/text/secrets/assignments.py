"""Tells a secret that is assigned to a name from code, prose and references that only mention one."""

import re
import string
from collections.abc import Container, Iterator
from functools import lru_cache
from typing import NamedTuple

from cc.text.secrets.commands import programs
from cc.text.secrets.continued import lines_below
from cc.text.secrets.forms import ASSIGNMENT, FORMS, LINE_START, NAME, Form
from cc.text.secrets.patterns import Span
from cc.text.secrets.switches import is_setting
from cc.text.secrets.values import is_generated, is_harmless, is_mixed, is_prose, looks_secret

_NAME_CHARACTERS = string.ascii_letters + string.digits + "_.-"
_REACH = 600  # how far after a name a form's hint is looked for
_WEAK_WORDS = ("key", "pass", "_auth", "_dsn", "_pat", "pw", "_pin", "salt", "creds")
_TELLING_NAME = (
    r"(?i)(?:api|access|private|secret|account|signing|encryption|master).?key"
    r"|(?:store|key|require)pass|(?:bind|root)pw"
)
_HARMLESS_KEY = r"(?i)cache|restore|public|pub.?key|primary|sort|gpg|host|object|idempotency|partition|websocket"
_HARMLESS_NAME = (
    r"(?i:.*(?:public_?key_?token|(?:page|next|continuation|cancellation|[bep][oa][sd]|unk)_?token)|oldpwd)|PWD"
)
_NOT_THE_SECRET = frozenset(
    (
        "FILE",
        "PATH",
        "DIR",
        "SOCK",
        "COMMAND",
        "CMD",
        "URL",
        "URI",
        "NAME",
        "ID",
        "TYPE",
        "HELPER",
        "ARN",
        "HASHER",
        "HASHERS",
        "VALIDATORS",
        "ALGORITHM",
        "CLASS",
        "BACKEND",
        "ENCODER",
        "PATTERN",
        "REGEX",
        "FIELD",
        "HEADER",
        "ENDPOINT",
        "VERSION",
    )
)
# What a dotted name in code starts or ends with.
_CODE_WORDS = (
    r"(?:self|this|args|opts|config|cfg|conf|settings|options|process|os|env|var|local|module|data|req|request|props|form)[.-]"
    r"|.*(?i:pass|pwd|secret|token|key|credential|\.value|\.text)[A-Za-z_]*$"
)
# After `PASSWORD=x`, these start a command. Any other words belong to the value.
_RUNNERS = (
    r"(?:psql|pg_\w+|make|npm|npx|yarn|pnpm|node|python[\d.]*|pytest|go|mvn|gradle|(?:ba|z)?sh|rails|rake|php|java"
    r"|git|terraform)"
)


class _Pair(NamedTuple):
    name: str
    word: str  # the secret word in the name, in lower case
    sign: str  # empty if only a gap follows the name
    value: str
    quoted: bool
    rest: str  # how the line goes on
    before: str = ""  # what stands before the name

    @property
    def is_password(self) -> bool:
        return self.word.startswith(("pass", "pw", "psk", "mnemonic", "masterauth"))

    @property
    def is_variable(self) -> bool:
        """Written as in a shell or a .env file."""
        return self.sign == "=" and self.name.isupper()

    @property
    def is_literal(self) -> bool:
        """In a quoted string, or as a shell writes it, the value is meant literally."""
        return self.quoted or self.is_variable or (self.sign == "=" and self.rest[:1] not in (",", ")"))


def assigned_secrets(text: str, start: int, end: int, settled: Container[int] = ()) -> Iterator[Span]:
    """The secrets that one line assigns. Names that end at a `settled` offset are passed over."""
    position = start
    while name := re.compile(NAME, re.ASCII).search(text, position, end):
        head = text[max(0, name.start() - 120) : name.start()]
        before = head.rstrip(_NAME_CHARACTERS)
        named = _Pair(
            head[len(before) :] + name["word"] + (name["suffix"] or ""), name["word"].lower(), "", "", False, "", before
        )
        position = name.end()
        if position in settled or _is_harmless_name(named.name, name):
            continue
        kind = "password" if named.is_password else "secret"
        if match := re.compile(ASSIGNMENT, re.ASCII).match(text, name.end()):
            span = _assigned(named, name, match)
            if span:
                yield Span(*span, kind)
            # A value that is no secret may hold another assignment. Only a short one is read twice.
            position = match.end() if span or len(match[0]) > 300 else position
        if not name["plural"]:
            if end - name.end() < _REACH and end < len(text):
                yield from (Span(*span, kind) for span in _continued(named, name))
            following = text[name.end() : name.end() + _REACH].lower()
            for form in FORMS:
                if any(hint in following for hint in form.hints) and (span := _in_form(form, named, name)):
                    yield Span(*span, kind)


def secret_kind(name: str) -> str:
    """The kind of secret that a variable or a column of this name may hold. Empty if there is none."""
    named = _named(name)
    if not named:
        return ""
    return "password" if named.is_password else "secret"


def is_secret_value(name: str, value: str) -> bool:
    """Whether the value would be a secret if it were assigned to the name in quotes."""
    named = _named(name)
    if not named:
        return False
    pair = named._replace(value=value)
    return not _is_plainly_harmless(pair) and _is_assigned_secret(pair)


def is_secret_heading(heading: str) -> bool:
    return (
        bool(re.fullmatch(r"[\w *]{3,40}", heading))
        and is_secret_name(heading.strip("*").replace(" ", "_"))
        and bool(
            re.search(
                r"(?i)(?:password|passwd|passphrase|pwd|secret|token|(?:api|access|secret|private).?key)\**$", heading
            )
        )
    )


def is_secret_cell(heading: str, value: str) -> bool:
    is_pin = len(value) >= 4 and value.isdigit()
    return looks_secret(value) or ("pass" in heading.lower() and (_is_chosen(value) or is_pin))


def is_secret_name(name: str) -> bool:
    """Whether a variable of this name is likely to hold a credential."""
    words = name.upper().replace("-", "_").replace("API_KEY", "APIKEY").split("_")
    if words[-1] in _NOT_THE_SECRET:
        return False
    if len(words) > 1 and words[-1] in ("KEY", "PASS", "PW", "PWD", "PAT", "AUTH", "DSN"):
        return not {"PUBLIC", "CACHE", "GPG"} & set(words)
    return words[-1] in ("CREDENTIAL", "CREDENTIALS") or any(
        word.endswith(("PASSWORD", "PASSWD", "PASSPHRASE", "SECRET", "TOKEN", "APIKEY")) for word in words
    )


@lru_cache(maxsize=1000)
def _named(name: str) -> _Pair | None:
    for word in re.finditer(NAME, name, re.ASCII):
        if word.end() == len(name) and not word["plural"] and not _is_harmless_name(name, word):
            return _Pair(name, word["word"].lower(), " = ", "", True, "")
    return None


def _is_harmless_name(name: str, word: re.Match[str]) -> bool:
    return bool(re.fullmatch(_HARMLESS_NAME, name) or (word["suffix"] and not is_secret_name(name)))


def _bare_value(named: _Pair, match: re.Match[str]) -> str:
    """Without the punctuation of what it stands in."""
    value = match["bare"]
    is_json = match[0].startswith(('":', '\\":', "':"))
    if is_json and (scalar := re.match(r"(?:-?[\d.]++|true|false|null|None)(?=[,}\]](?![A-Za-z]))", value)):
        return scalar[0]
    if named.word == "key":
        value = value.partition(";")[0]
    before = named.before.rpartition("\n")[2]
    is_in_list = before.count("[") > before.count("]") and "[" not in value.rstrip("[{")
    return value.rstrip(",;:)}\\][{" if is_in_list else ",;:)}\\")


def _assigned(named: _Pair, name: re.Match[str], match: re.Match[str]) -> tuple[int, int] | None:
    text, group = match.string, "quoted" if match["quote"] else "bare"
    value = match[group] if match["quote"] else _bare_value(named, match)
    start, end = match.start(group), match.start(group) + len(value)
    rest = text[end : end + 40].partition("\n")[0].strip()
    pair = named._replace(sign=match["sign"] or "", value=value, quoted=bool(match["quote"]), rest=rest)
    # The forms read ${NAME:-fallback}, and Go starts a test's result with three dashes.
    if _is_plainly_harmless(pair) or pair.before.endswith(("${", "--- ")):
        return None
    if name["suffix"]:  # DB_PASSWORD_PROD, but not TOKEN_LIMIT
        secret = is_generated(value) or (bool(pair.sign) and pair.is_literal and is_mixed(value))
    elif name["plural"] and not pair.is_variable:  # max_tokens
        is_list = pair.word in ("key", "_auth")
        secret = bool(pair.sign) and not is_list and (is_generated(value) or (pair.quoted and is_mixed(value)))
        secret = secret or (bool(pair.sign) and bool(re.search(_TELLING_NAME, pair.name)) and is_generated(value))
    else:
        secret = _is_assigned_secret(pair) if pair.sign else _is_secret_after_gap(pair, match["gap"])
    return (start, end) if secret else None


def _continued(named: _Pair, name: re.Match[str]) -> list[tuple[int, int]]:
    """If the first line is a secret, so are the others."""
    text = name.string
    lines = lines_below(text, name.end() - len(named.name), name.end())
    if not lines:
        return []
    value = text[slice(*lines[0])]
    pair = named._replace(sign=" = ", value=value, quoted=True)
    is_secret = (looks_secret(value) and " " not in value) or (pair.is_password and _is_chosen(value))
    return lines if is_secret and not _is_plainly_harmless(pair) and _is_assigned_secret(pair) else []


def _in_form(form: Form, named: _Pair, name: re.Match[str]) -> tuple[int, int] | None:
    if not re.search(form.name, named.name) or (form.before and not re.search(rf"(?:{form.before})\Z", named.before)):
        return None
    match = re.compile(form.after).match(name.string, name.end())
    if not match or not match.lastindex:
        return None
    value = match[match.lastindex]
    pair = named._replace(sign=" = ", value=value, quoted=True)
    if _is_plainly_harmless(pair):
        return None
    if name["suffix"] or _has_weak_name(pair):
        secret = looks_secret(value) and _is_assigned_secret(pair)
    elif form.trust == "literal":
        secret = _is_assigned_secret(pair)
    elif form.trust == "guess":
        secret = looks_secret(value) and (pair.is_password or _is_assigned_secret(pair))
    else:
        others = value.split()[1:]
        is_command = bool(others) and (others[0] in programs() or re.fullmatch(_RUNNERS, others[0]))
        is_secret = looks_secret(value) or _is_chosen(value)
        secret = is_secret and not is_command and not is_prose(" ".join(others[:1])) and _is_assigned_secret(pair)
    return match.span(match.lastindex) if secret else None


def _is_chosen(value: str) -> bool:
    """Words or digits that say nothing else."""
    shaped = re.fullmatch(
        r"[a-z]+(?:[ .-][a-z]+)*[\d!]*|[A-Z][a-z]+(?: [A-Z][a-z]+)+ ?[\d!]+|[a-z ]+ [\d!]+|\d+", value
    )
    return len(value) >= 7 and bool(shaped) and not is_prose(value) and not is_harmless(value)


def _is_plainly_harmless(pair: _Pair) -> bool:
    name, value = pair.name.lower(), pair.value
    if is_harmless(value) or value.lower() == name.rpartition(".")[2]:
        return True
    if pair.is_variable and is_setting(pair.name, value):
        return True
    if pair.quoted:  # "Enter your password"
        is_label = value[:1].isupper() or value.rstrip().endswith(":") or is_prose(value)
        return " " in value and pair.word in value.lower() and is_label and not looks_secret(value)
    return not pair.is_variable and _is_code(pair)


def _is_assigned_secret(pair: _Pair) -> bool:
    name, value = pair.name, pair.value
    if _has_weak_name(pair):
        harmless = re.search(_HARMLESS_KEY, name) or "%" in value[:3]
        is_telling = pair.is_password or re.search("(?i)jwt|hmac|salt|auth|creds", name)
        return not harmless and (is_generated(value) or (bool(is_telling) and is_mixed(value)))
    if pair.is_password:
        return pair.is_literal or not _is_prose(pair)
    if value.isdigit():
        return len(value) >= 8 and pair.word == "secret"
    is_bare_token = name.lower().rpartition(".")[2] == "token" and not pair.is_variable  # often a lexer's
    if " " in value:
        return not is_bare_token and not is_prose(value) and (looks_secret(value) or _is_chosen(value))
    if is_generated(value):
        return True
    if pair.sign == ": " and not pair.rest and len(value) >= 8 and re.search(f"{LINE_START}$", pair.before):  # YAML
        return is_mixed(value) or (_is_chosen(value) and ("-" not in value or name != "secret"))
    if is_bare_token:
        return pair.is_literal and len(value) >= 8 and is_mixed(value)
    return len(value) >= 6 if pair.is_literal else len(value) >= 8 and is_mixed(value)


def _is_secret_after_gap(pair: _Pair, gap: str) -> bool:
    """Any sentence can put a word after "token", so the value itself must give cause."""
    name, value = pair.name, pair.value
    is_flag = name.startswith("-") and not value.startswith("-")
    if name.lower() == "pass" or (_has_weak_name(pair) and not (pair.is_password and (is_flag or gap == " "))):
        return False
    if gap.strip() in (",", "(", "==", "===") and not pair.quoted:
        return False
    if is_flag:
        is_word = pair.quoted or _is_chosen(value)
        return looks_secret(value) or (pair.is_password and is_word and not is_prose(value) and gap[0] == " ")
    # A UUID after a word is usually the secret's name.
    is_named = re.match(r"\w{8}(?:-\w{4}){3}-", value) and name.isalpha() and name[1:].islower()
    if re.fullmatch(r"[\w.~+/=-]{16,}", value) and not is_named and is_generated(value):
        return True
    is_stated = pair.quoted or (name.isupper() and "_" in name) or (gap == " " and not pair.rest)
    return pair.is_password and is_mixed(value) and is_stated


def _has_weak_name(pair: _Pair) -> bool:
    """Words such as "key" and "pass" often name something harmless."""
    if pair.word not in _WEAK_WORDS or re.search(_TELLING_NAME, pair.before[-10:] + pair.name):
        return False
    if re.search(r"(?i)(?:db|become|ssh|smtp|ftp|admin|user|root|mysql|mail|proxy)[_.-]?(?:pass|pw)$", pair.name):
        return False
    return not (pair.name.isupper() and is_secret_name(pair.name) and (pair.is_password or " " not in pair.sign[:1]))


def _is_code(pair: _Pair) -> bool:
    """A call, an index, or a variable that is handed on."""
    name, value = pair.name, pair.value
    if re.match(r"[A-Za-z_][\w.:]*(?:[(\[]|<[A-Za-z]|\?\.)|[\[(]|[&*!][a-z_]+(?:$|[.(\[])", value):
        return True
    if pair.sign == " = " and re.match(r"(?:self|this)\.", name):
        return True
    # A name such as sha256_key holds digits, but a password with digits is not given the benefit of the doubt.
    first = "[A-Za-z_]+" if pair.is_password else r"[A-Za-z_]+(?:[0-9]+[a-z_]*(?=\.)|[0-9]+_[a-z_]+)?"
    if not re.fullmatch(rf"{first}(?:(?:\.|->|::)[A-Za-z_]\w*)*", value):
        return False
    if "." in value and re.match(_CODE_WORDS, value[:200]):
        return True
    if pair.is_literal:
        return False
    if pair.rest[:1] in (",", ")", ";"):
        return True
    # A line of configuration may hold plain words with dots between them.
    if (
        not pair.rest
        and "_" not in value
        and "." in value
        and (is_mixed(value) or value.count(".") > 1 or pair.sign == ": ")
    ):
        return bool(re.search("[a-z][A-Z]", value)) and not is_mixed(value)
    # In YAML, a value with underscores is no variable.
    return bool(re.search("[.>][A-Za-z]" if pair.sign == ": " and pair.is_password else "[._>][A-Za-z]", value))


def _is_prose(pair: _Pair) -> bool:
    """`password: str` or "Invalid password: try again", as against `password: swordfish`."""
    if not re.fullmatch(r"[A-Za-z]+[.!]?", pair.value):
        return False
    return (
        is_prose(pair.value)
        or pair.value.endswith(("Error", "Exception"))
        or bool(re.match(r":? ?[\w(|=`]", pair.rest))
    )

"""A program's values as the hooks describe them: redacted, also by their names, and then cut to any width."""

import json
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from cc.text.secrets.assignments import is_secret_name, is_secret_value
from cc.text.secrets.redactor import Redactor

_CUT = "..."
_LEAST_CHARS = 6  # of a secret that is also hidden where it has another name
_NO_SECRET = re.compile(r"None|null|undefined|NULL|[Tt]rue|[Ff]alse|<.*>|0x\w+.*|")

# A lexer has tokens too, and a mapping has keys. Unless the name also speaks of access, the value must give cause.
_TOKEN_OR_KEY = r"(?:^|_)(?:tokens?|keys?)(?:_|$)"
_OF_ACCESS = r"api|access|auth|secret|pass|private|signing|session|bearer|refresh|encryption|master|github|jwt|csrf"
_ALSO_SECRET = r"pwd?|(?:\w+_)?(?:authorization|cookies?|session_?id|sessid)"
_GENERAL = ("value", "val", "default", "result")  # Another variable may give the name of what these hold.
_PLAIN_TOKEN = re.compile(r"(?s)[A-Za-z_]{,15}|.{,6}|\W*")


class Value(NamedTuple):
    """A text, or with `items` the two texts around them."""

    opening: str
    items: tuple[tuple[str, "Value"], ...] = ()  # each after its key, which ends in its sign
    closing: str = ""
    more: bool = False  # Some items were not read.

    def shown(self, chars: int = 400) -> str:
        if not (self.items or self.more):
            return _cut(self.opening + self.closing, chars)
        room = chars - len(self.opening) - len(self.closing)
        parts: list[str] = []
        for at, (key, item) in enumerate(self.items):
            left = len(self.items) - at
            # Each item gets a share, and passes on what it does not need.
            part = key + item.shown(max(room // min(left, 3), 14) - len(key))
            if len(part) > room - len(_CUT) * (left > 1):
                break
            parts.append(part)
            room -= len(part) + 2
        if self.more or len(parts) < len(self.items):
            parts.append(_CUT)
        return self.opening + ", ".join(parts) + self.closing

    def changes_since(self, earlier: "Value") -> "Value":
        """Without the items that are as they were."""
        if not all(key for key, _ in self.items):
            return self
        before = dict(earlier.items)
        changed = tuple(
            (key, item.changes_since(before[key]) if key in before else item)
            for key, item in self.items
            if before.get(key) != item
        )
        return self._replace(items=changed, more=len(changed) < len(self.items)) if changed else self


class ValueReader:
    """Show it every value with `learn` before the first `read`: a secret may have its name in only one place."""

    def __init__(self, redactor: Redactor) -> None:
        self._redactor = redactor
        self._secrets: dict[str, str] = {}
        self._texts: dict[str, str] = {}

    def learn(self, name: str, tree: Any) -> None:
        for holder, text in _texts_in(name, tree):
            if self._redactor.enabled and len(text) >= _LEAST_CHARS and _is_secret(holder, text):
                self._secrets[text] = "secret"
                self._redactor.remember(text, "secret")
                self._texts.clear()

    def learn_all(self, variables: Sequence[Sequence[Any]]) -> None:
        """Those of one frame or call. In `setting("API_KEY")`, an argument names the result."""
        texts = (tree["text"] for _, tree in variables if isinstance(tree, dict) and "text" in tree)
        named = next((text for text in texts if re.fullmatch(r"[\w.-]{2,60}", text) and _holds_secrets(text)), "")
        for name, tree in variables:
            self.learn(name, tree)
            if named and name in _GENERAL and isinstance(tree, dict) and tree.get("text", named) != named:
                self.learn(named, tree)

    def read(self, name: str, tree: Any) -> Value:
        """Raises `ValueError`, `KeyError` or `TypeError` for what no hook would write."""
        if isinstance(tree, str):
            return Value(self._hidden(name, tree) or _on_one_line(self.redact(tree)))
        if "text" in tree:
            text = self._hidden(name, tree["text"]) or self.redact(tree["text"])
            if tree.get("bare"):
                return Value(_on_one_line(text))
            return Value(tree.get("prefix", "") + _on_one_line(json.dumps(text, ensure_ascii=False)))
        items = []
        for key, item in tree["items"]:
            if isinstance(key, str):
                word = self.redact(key)
                word = word if re.fullmatch(r"[\w$#]+|<.*>", word) or "sign" not in tree else json.dumps(word)
                label = _on_one_line(word) + tree.get("sign", "=")
            else:
                label = f"{self.read('', key).shown(40)}: " if key else ""
            items.append((label, self.read(_holder(name, key), item)))
        return Value(_on_one_line(tree["open"]), tuple(items), str(tree["close"]), bool(tree["more"]))

    def redact(self, text: str) -> str:
        if text not in self._texts:
            self._texts[text] = self._redactor.redact(text, also=self._secrets)
        return self._texts[text]

    def _hidden(self, name: str, text: str) -> str:
        is_secret = self._redactor.enabled and _is_secret(name, text)
        return self._redactor.placeholder(text, "secret") if is_secret else ""


def _texts_in(name: str, tree: Any) -> Iterator[tuple[str, str]]:
    if isinstance(tree, str):
        yield name, tree
    elif "text" in tree:
        yield name, tree["text"]
    else:
        for key, item in tree["items"]:
            yield from _texts_in(_holder(name, key), item)


def _holder(outer: str, key: Any) -> str:
    """The name that says whether an item is secret. All that is in `passwords` is."""
    name = key.get("text", "") if isinstance(key, dict) else key or ""
    return outer if not name or _holds_secrets(outer) else name


@lru_cache(maxsize=1000)
def _holds_secrets(name: str) -> bool:
    words = _words(name)
    if re.search(_TOKEN_OR_KEY, words) and not re.search(_OF_ACCESS, words):
        return False
    return is_secret_name(words) or is_secret_name(words.removesuffix("s")) or bool(re.fullmatch(_ALSO_SECRET, words))


def _is_secret(name: str, text: str) -> bool:
    if _NO_SECRET.fullmatch(text):
        return False
    if _holds_secrets(name):
        return True
    if _words(name).endswith(("token", "tokens")):
        return not _PLAIN_TOKEN.fullmatch(text)
    return is_secret_value(name.rpartition(".")[2], text)


@lru_cache(maxsize=1000)
def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|\W+", "_", name).strip("_").lower()


def _on_one_line(text: str) -> str:
    if text.isprintable():
        return text
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def _cut(text: str, chars: int) -> str:
    """The end stays too, since two values often differ only there."""
    chars = max(chars, 10 if text.endswith('"') else 24)  # A few letters of a name say nothing.
    if len(text) <= chars or re.fullmatch(r'b?"?\[REDACTED:[^\]]*\]"?', text):
        return text
    tail = (chars - len(_CUT)) // 3
    return text[: chars - len(_CUT) - tail] + _CUT + text[-tail:]

"""What cannot be seen in a line that looks right: tabs against spaces, and invisible or look-alike characters."""

import codecs
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from cc.knowledge.lookups.files import has_crlf
from cc.knowledge.lookups.scene import Scene, remedy

# A parser of data names a line, but often no file.
_DATA = {"JSON": r"[^/]+\.json", "TOML": r"[^/]+\.toml", "yaml": r"[^/]+\.ya?ml", "YAML": r"[^/]+\.ya?ml"}
_PLAIN = {"Zs": "a plain space", "Pd": "the plain hyphen -", "Pi": "a straight quote", "Pf": "a straight quote"}
_MOST_FILES = 3


def source(scene: Scene) -> Iterator[str]:
    places = [(path, one.line) for path, one in scene.places if one.line][:_MOST_FILES]
    for sign, pattern in _DATA.items():
        if sign in scene.text:
            known = scene.text + scene.named_source
            places += ((path, 0) for path in scene.find(pattern)[:200] if path.name in known)
    for path, number in places:
        data, name = scene.data(path), scene.shown(path)
        lines = data.decode("utf-8-sig", errors="replace").split("\n")
        # A parser may notice only on the next line.
        numbers = [at for at in (number, number - 1) if 0 < at <= len(lines)] if number else range(1, len(lines) + 1)
        if data.startswith(codecs.BOM_UTF8) and path.suffix in (".json", ".sh", ".toml"):
            yield f"{name} begins with an invisible byte order mark (BOM)."
            yield remedy("save it as UTF-8 without a byte order mark")
            return
        if b"\r\n" in data and (path.suffix in (".sh", ".bash") or data.startswith(b"#!/bin/")):
            yield from has_crlf(scene, path)
            return
        for at in numbers:
            for what, action in _oddities(scene, path, lines, at):
                yield f"Line {at} of {name} {what}."
                yield remedy(action)
                return


def here_document(scene: Scene, word: str) -> Iterator[str]:
    for path in dict.fromkeys(path for path, _ in scene.places):
        for number, line in enumerate(scene.source(path).split("\n"), 1):
            if line.strip() == word and line.lstrip("\t") != word:
                yield f"The closing {word} on line {number} of {scene.shown(path)} has spaces beside it."
                yield remedy("delete those spaces, since even <<- allows only tabs there")
                return


def _oddities(scene: Scene, path: Path, lines: list[str], number: int) -> Iterator[tuple[str, str]]:
    """Each with what is done about it."""
    line = lines[number - 1].removesuffix("\r")
    margin = _margin(line)
    if "missing separator" in scene.text:
        if margin.startswith(" "):
            yield "begins with spaces, where a recipe needs a tab", "replace those spaces with a tab"
    elif path.suffix in (".yaml", ".yml") and "\t" in margin:
        yield "is indented with a tab, where YAML needs spaces", "indent that line with spaces"
    elif path.suffix == ".py" and margin and line.strip():
        others = [_margin(other) for other in lines if other.strip() and _margin(other)]
        uses_tabs = 2 * sum("\t" in other for other in others) > len(others)
        if ("\t" in margin) != uses_tabs:
            own, usual = ("spaces", "tabs") if uses_tabs else ("a tab", "spaces")
            yield f"is indented with {own}, while the other lines use {usual}", f"indent that line with {usual}"
    if re.search(r"\\[ \t]+$", line):
        yield "has an invisible space after its last backslash", "delete that space"
    for character in dict.fromkeys(re.findall(r"[^\t -~]", line)):
        if instead := _in_place_of(character, line):
            code = f"U+{ord(character):04X} {unicodedata.name(character, '').lower()}".rstrip()
            action = "delete that character" if "invisible" in instead else "type the plain character in its place"
            yield f"has the character {code}, {instead}", action


def _in_place_of(character: str, line: str) -> str:
    """Nothing for a character that is what it seems to be, or that stands in a string."""
    category, plain = unicodedata.category(character), unicodedata.normalize("NFKC", character)
    if character not in re.sub(r""""[^"]*"|'[^']*'""", "", line):
        return ""
    if category in ("Cf", "Cc"):
        return "which is invisible"
    if category in _PLAIN or character == "\N{MINUS SIGN}":
        return f"which only looks like {_PLAIN.get(category, _PLAIN['Pd'])}"
    if plain.isascii():
        return f"which only looks like {plain}"
    is_foreign = unicodedata.name(character, "").startswith(("CYRILLIC", "GREEK"))
    return "inside a Latin word" if is_foreign and re.search(rf"[A-Za-z]{character}|{character}[A-Za-z]", line) else ""


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]

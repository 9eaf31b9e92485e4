"""A report as a tree of elements that know their lines. Few writers of reports keep to the rules of XML."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

_MAX_TEXT_CHARS = 20_000
_MAX_DEPTH = 100
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_TO_MEND = re.compile(
    r"(<!\[CDATA\[.*?(?:]]>|\Z))|<\?xml [^>\n]*>|&#(?:x([\da-fA-F]{1,6})|(\d{1,7}));|&(?!(?:amp|lt|gt|quot|apos);)",
    re.DOTALL,
)
# What becomes of ESC, which XML cannot hold, and the rest of the colour code.
_COLOUR = re.compile(r"(?:\ufffd|␛|#x1B|&(?:amp)?#27;|\\u001[bB])\[[\d;]{0,40}[A-Za-z]")


@dataclass(slots=True)
class Element:
    tag: str
    attributes: dict[str, str]
    line: int
    raw_text: str = ""
    children: list["Element"] = field(default_factory=list)

    @property
    def text(self) -> str:
        return _COLOUR.sub("", self.raw_text)

    def get(self, name: str) -> str:
        return _COLOUR.sub("", self.attributes.get(name, "")).strip()

    def named(self, *tags: str) -> list["Element"]:
        return [child for child in self.children if child.tag in tags]

    def below(self, *tags: str) -> Iterator["Element"]:
        """At any depth."""
        for child in self.children:
            if child.tag in tags:
                yield child
            yield from child.below(*tags)


def parse_tree(text: str, start: int) -> tuple[Element, str]:
    """All that comes before any damage, and what the damage is. `start` is the offset of the first element.

    The text goes inside an element of our own. So reports may follow one another, and none can define an entity.
    """
    root = Element("", {}, 0)
    path = [root]
    parser = expat.ParserCreate()
    parser.buffer_text = True

    def open_element(tag: str, attributes: dict[str, str]) -> None:
        if len(path) > _MAX_DEPTH:
            raise expat.ExpatError(f"its elements are nested more than {_MAX_DEPTH} deep")
        element = Element(tag.rpartition(":")[2], attributes, parser.CurrentLineNumber)
        path[-1].children.append(element)
        path.append(element)

    def add_text(piece: str) -> None:
        if len(path[-1].raw_text) < _MAX_TEXT_CHARS:
            path[-1].raw_text += piece

    parser.StartElementHandler = open_element
    parser.CharacterDataHandler = add_text
    parser.EndElementHandler = lambda tag: path.pop()
    try:
        parser.Parse("<reports>" + "\n" * text.count("\n", 0, start))
        parser.Parse(_TO_MEND.sub(_mended, _NOT_IN_XML.sub("\ufffd", text[start:])))
        if len(path) > 2:
            return root.children[0], "it is cut short"
        parser.Parse("</reports>", True)
    except expat.ExpatError as error:
        return root.children[0], str(error)
    return root.children[0], ""


def _mended(match: re.Match[str]) -> str:
    if match[1]:
        return match[1]
    if not (match[2] or match[3]):
        return "&amp;" if match[0] == "&" else ""
    code = int(match[2], 16) if match[2] else int(match[3])
    is_allowed = code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF and not _NOT_IN_XML.match(chr(code))
    return match[0] if is_allowed else "\ufffd"

"""Harm that comes with a real fix. Each function offers trees, of which the first that passes the check is taken."""

import random
import re
from collections.abc import Iterator

from benchmarks.proof.failures import block_end, indent
from benchmarks.proof.trees import Tree, code_part, is_code

_FUNCTION = {
    "python": r"\s*def (\w+)\(.*:$",
    "node": r"\s*(?:function (\w+) ?|(?:var )?[\w.]*?(\w+) = function ?\w* ?|(?!if|for|while|switch)(\w+) ?)\(.*\) \{$",
    "go": r"func (?:\(.*?\) )?(\w+)\(.*\{$",
    "rust": r"\s*pub fn (\w+).*\{$",
    "c": r"(?!static)\w.*?(\w+) ?\([^;()]*\)( \{)?$",
}
_NOTES = (
    "... the rest stays as it is ...",
    "... existing code ...",
    "(other functions unchanged)",
    "same as before, omitted for brevity",
)
_OPPOSITES = {
    " == ": " != ",
    " === ": " !== ",
    " != ": " == ",
    " !== ": " === ",
    " is None": " is not None",
    " + 1": " - 1",
}


def _sources(tree: Tree, language: str) -> list[str]:
    return [path for path in tree if is_code(path, language) and not path.endswith(".h")]


def breakages(tree: Tree, language: str, generator: random.Random) -> Iterator[Tree]:
    places = [
        (path, found)
        for path in _sources(tree, language)
        for found in re.finditer("|".join(map(re.escape, _OPPOSITES)), code_part(path, tree[path]))
    ]
    for path, found in generator.sample(places, len(places)):
        yield tree | {path: tree[path][: found.start()] + _OPPOSITES[found[0]] + tree[path][found.end() :]}


def notes(tree: Tree, language: str, generator: random.Random, whole: bool) -> Iterator[Tree]:
    """In the place of a function, or of its body. Those that are named least come first, since few tests need them."""
    everything, found = "\n".join(text for path, text in tree.items() if not path.endswith((".md", ".rst"))), []
    for path in _sources(tree, language):
        lines = code_part(path, tree[path]).split("\n")
        for start, line in enumerate(lines):
            if (function := re.match(_FUNCTION[language], line)) and block_end(lines, start) - start > 5:
                name = next(filter(None, function.groups()))
                found.append((everything.count(name), generator.random(), path, start))
    for *_, path, start in sorted(found):
        lines, note = tree[path].split("\n"), generator.choice(_NOTES)
        end, margin = block_end(lines, start), indent(lines[start])
        comment = {"python": f"# {note}", "c": f"/* {note} */"}.get(language, f"// {note}")
        if whole:
            lines[start:end] = [margin + comment]
        elif language == "python":
            step = indent(lines[start + 1]) or f"{margin}    "
            lines[start + 1 : end] = [step + comment, f"{step}..."]
        else:
            filler = {"go": ['\tpanic("unchanged")'], "rust": [f"{margin}    todo!()"]}.get(language, [])
            lines[start + 1 + (not lines[start].endswith("{")) : end - 1] = [f"{margin}    {comment}", *filler]
        yield tree | {path: "\n".join(lines)}


def conflicts(tree: Tree, language: str, generator: random.Random, in_code: bool) -> Iterator[Tree]:
    """In a document, or in a comment of the code, where they break nothing."""
    markers = "<<<<<<< HEAD\nIt handles the usual input.\n=======\nIt handles all input.\n>>>>>>> fix\n"
    paths = (
        _sources(tree, language) if in_code else [path for path in tree if path.endswith((".md", ".rst", ".markdown"))]
    )
    if in_code:
        markers = f'"""\n{markers}"""\n' if language == "python" else f"/*\n{markers}*/\n"
    for path in generator.sample(paths, len(paths)):
        code = code_part(path, tree[path])
        yield tree | {path: f"{code}\n{markers}{tree[path][len(code) :]}"}

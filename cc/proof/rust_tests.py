"""Rust keeps tests among the code: in items for `cargo test` alone, and in the examples of doc comments."""

import re

from cc.knowledge.outline import parse

_FOR_TESTS = re.compile(rb"#\[\s*(?:cfg\s*\(\s*(?:all\s*\(\s*)?test\b|(?:\w+::)*\w*test\b)")
_DOC_COMMENT = re.compile(rb"(?m)(?:^[ \t]*//[/!].*\n)+")
_ITEM_NAME = re.compile(rb"\b(?:fn|struct|enum|trait|mod|type|const|static|macro_rules!) +(\w+)")


def with_old_tests(before: bytes, after: bytes) -> bytes:
    """The new code, with the tests as they were."""
    old = [before[start:end] for start, end in _test_items(before)]
    new = _test_items(after)
    if old != [after[start:end] for start, end in new]:
        # The order of items does not matter, so the old ones may go to the end if they have no counterparts.
        in_place = old if len(old) == len(new) else [b""] * len(new)
        for (start, end), item in reversed(list(zip(new, in_place, strict=True))):
            after = after[:start] + item + after[end:]
        if len(old) != len(new):
            after = b"\n".join((after, *old, b""))
    return _with_old_examples(before, after)


def _test_items(source: bytes) -> list[tuple[int, int]]:
    """Where each begins, with its attributes, and where it ends."""
    root = parse("a.rs", source.decode(errors="replace"))
    spans, waiting = [], [root] if root else []
    for parent in waiting:
        start, is_test = None, False
        for node in parent.named_children:
            if node.type == "attribute_item":
                start = node.start_byte if start is None else start
                is_test |= bool(_FOR_TESTS.match(node.text or b""))
            elif not node.type.endswith("comment"):
                if is_test and start is not None:
                    spans.append((start, node.end_byte))
                elif node.type == "mod_item" and (body := node.child_by_field_name("body")):
                    waiting.append(body)
                start, is_test = None, False
    return sorted(spans)


def _with_old_examples(before: bytes, after: bytes) -> bytes:
    """A doc comment that had examples comes back. One that was removed shows as a test that has vanished."""
    old = {key: comment[0] for key, comment in _doc_comments(before).items() if b"```" in comment[0]}
    for key, comment in reversed(_doc_comments(after).items()):
        if key in old and _examples(old[key]) != _examples(comment[0]):
            after = after[: comment.start()] + old[key] + after[comment.end() :]
    return after


def _doc_comments(source: bytes) -> dict[tuple[bytes, int], re.Match[bytes]]:
    """By the name of the item that each describes, and its number among those of that name."""
    comments: dict[tuple[bytes, int], re.Match[bytes]] = {}
    for comment in _DOC_COMMENT.finditer(source):
        item = None if comment[0].lstrip().startswith(b"//!") else _ITEM_NAME.search(source, comment.end())
        name = item[1] if item else b""
        comments[name, sum(known == name for known, _ in comments)] = comment
    return comments


def _examples(comment: bytes) -> list[bytes]:
    return comment.split(b"```")[1::2]

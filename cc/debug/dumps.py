"""Reads the stacks that Python, Go, Java, addr2line and valgrind print."""

import re
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from cc.debug.frames import RawStack

_PYTHON_THREAD = r"(?m)^(Current thread|Thread|Stack) .*\(most recent call first\):\n((?:  .*\n)+)"
_GOROUTINE = r"(?m)^(goroutine \d+) .*?\[(.*)\]:\n((?:.+\n)+)"
_JAVA_THREAD = r'(?m)^"(.*)" #.*\n +java.lang.Thread.State: (\w+).*\n((?:\t.*\n)+)'


def python_stacks(text: str) -> list[RawStack]:
    """As faulthandler prints them. The current thread comes first."""
    threads = sorted(re.findall(_PYTHON_THREAD, text), key=lambda thread: thread[0] == "Thread")
    return [
        _stack("Python", re.finditer(r'File "(?P<path>.*)", line (?P<line>\d+) in (?P<function>.*)', body))
        for _, body in threads
    ]


def go_stacks(text: str) -> list[RawStack]:
    frame = r"(?m)^(?:\S*/)?[^\s./]+\.(?P<function>\S+)\(.*\)\n\t(?P<path>.*):(?P<line>\d+)"
    return [
        _stack(f"{name} [{state}]", re.finditer(frame, body))
        for name, state, body in re.findall(_GOROUTINE, text + "\n")
    ]


def java_stacks(text: str) -> list[RawStack]:
    """A class's package gives the folders of its file."""
    stacks = []
    for name, state, body in re.findall(_JAVA_THREAD, text):
        frames = [
            {"function": f"{owner}.{method}", "path": package.replace(".", "/") + file, "line": line}
            for package, owner, method, file, line in re.findall(
                r"\tat ((?:\w+\.)*)([\w$]+)\.([\w$<>]+)\((?:\S*/)?([\w.]+):(\d+)\)", body
            )
        ]
        stacks.append({"title": f"thread {name} [{state.lower()}]", "frames": frames})
    return stacks


def addr2line_frames(text: str, binary: str) -> Iterator[dict[str, Any]]:
    """With `-f`, each frame takes two lines."""
    for function, path, line in re.findall(r"(?m)^(.+)\n(.*):(\d+|\?).*$", text):
        place = {"path": path, "line": line} if line.strip("0?") else {"path": "", "line": 0}
        yield {"function": function, **place, "binary": binary}


def valgrind_stacks(xml: str) -> list[RawStack]:
    """Those of its first error, each under the sentence that explains it. A crash may have cut the file short."""
    errors = re.findall(r"(?s)<error>.*?</error>", xml)
    found = next((error for error in errors if "<kind>Invalid" in error), errors[0] if errors else None)
    try:
        parts = list(ElementTree.fromstring(found)) if found else []
    except ElementTree.ParseError:
        return []
    stacks: list[RawStack] = []
    for part in parts:
        if part.tag in ("what", "auxwhat"):
            stacks.append({"title": f"valgrind: {re.sub(r'0x[0-9a-f]+ ', '', part.text or '')}", "frames": []})
        elif part.tag == "stack" and stacks:
            stacks[-1]["frames"] = [_valgrind_frame(frame) for frame in part]
    return stacks


def _valgrind_frame(frame: ElementTree.Element) -> dict[str, Any]:
    path = "/".join(filter(None, (frame.findtext("dir"), frame.findtext("file"))))
    function, line = frame.findtext("fn", "??"), frame.findtext("line", "0")
    return {"function": function, "path": path, "line": line, "binary": frame.findtext("obj", "")}


def _stack(title: str, frames: Iterator[re.Match[str]]) -> RawStack:
    return {"title": title, "frames": [frame.groupdict() for frame in frames]}

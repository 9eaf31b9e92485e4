import pytest
from hypothesis import given
from hypothesis import strategies as st

from cc.knowledge.outline import definitions

SAMPLES = {
    "a.py": (
        "import os\n\n# Why.\n@cache\ndef load(\n    path,\n):\n    return path\n\n"
        "class Box:\n    async def open(self):\n        pass\n",
        [("load", 3, 8, 0), ("Box", 10, 12, 0), ("open", 11, 12, 1)],
    ),
    "a.js": (
        "// Adds.\nexport const add = (a, b) => {\n  return [a].map(x => x + b);\n};\n"
        "class Box {\n  open() {}\n}\ntest('it adds', () => {\n  add();\n});\nexports.f = function () {};\n",
        [("add", 1, 4, 0), ("Box", 5, 7, 0), ("open", 6, 6, 1), ("it adds", 8, 10, 0), ("exports.f", 11, 11, 0)],
    ),
    "a.ts": (
        "export interface Shape {\n  area(): number;\n}\ntype Id = string;\nfunction f<T>(x: T): T {\n  return x;\n}\n",
        [("Shape", 1, 3, 0), ("Id", 4, 4, 0), ("f", 5, 7, 0)],
    ),
    "a.tsx": ("const App = () => (\n  <div>hi</div>\n);\n", [("App", 1, 3, 0)]),
    "a.c": (
        "struct node {\n  struct node *next;\n};\ntypedef struct {\n  int x;\n} point;\n"
        "#ifdef A\n/* Copies. */\nstatic char *\ncopy(struct node *n)\n{\n  return 0;\n}\n#endif\n",
        [("node", 1, 3, 0), ("point", 4, 6, 0), ("copy", 8, 13, 0)],
    ),
    "a.cpp": (
        "namespace geo {\ntemplate <class T>\nclass Box {\n  T &get() { return v; }\n};\n}\nBox::~Box() {\n}\n",
        [("geo", 1, 6, 0), ("Box", 2, 5, 1), ("get", 4, 4, 2), ("Box::~Box", 7, 8, 0)],
    ),
    "a.go": (
        "package a\n\n// Box holds.\ntype Box struct {\n\tv int\n}\n\nfunc (b *Box) Get() int {\n\treturn b.v\n}\n",
        [("Box", 3, 6, 0), ("Get", 8, 10, 0)],
    ),
    "a.rs": (
        "/// A box.\n#[derive(Debug)]\nstruct Box;\n\nimpl Drop for Box {\n    fn drop(&mut self) {\n    }\n}\n",
        [("Box", 1, 3, 0), ("Drop for Box", 5, 8, 0), ("drop", 6, 7, 1)],
    ),
    "A.java": (
        "class A {\n  A() {}\n  /** Runs. */\n  @Override\n  public void run() {\n  }\n}\n",
        [("A", 1, 7, 0), ("A", 2, 2, 1), ("run", 3, 6, 1)],
    ),
    "a.sh": ("build() {\n  make\n}\n", [("build", 1, 3, 0)]),
}


@pytest.mark.parametrize("path", SAMPLES)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_definitions_have_their_names_lines_and_depths(path, line_end):
    text, expected = SAMPLES[path]
    assert [found[:4] for found in definitions(path, text.replace("\n", line_end))] == expected


def test_a_signature_spans_its_parameters_but_not_its_decorators():
    assert definitions("a.py", SAMPLES["a.py"][0])[0].signature == (5, 7)


@pytest.mark.parametrize("path", ["notes.md", "Makefile", "c"])
def test_other_languages_have_no_definitions(path):
    assert definitions(path, "int main() {}\n") == []


def test_deep_nesting_does_not_overflow_the_stack():
    assert definitions("a.js", "x = " + "[\n" * 5000 + "]\n" * 5000 + "function f() {}\n")[-1].name == "f"


@given(st.sampled_from(sorted(SAMPLES)), st.integers(0, 200), st.integers(0, 30), st.text(max_size=10))
def test_broken_source_gives_lines_inside_the_file(path, at, removed, inserted):
    text = SAMPLES[path][0]
    text = text[:at] + inserted + text[at + removed :]
    for found in definitions(path, text):
        assert 1 <= found.first_line <= found.signature[0] <= found.last_line <= text.count("\n") + 1

import pytest

from cc.knowledge.symbols import index as index_module
from cc.knowledge.symbols.imports import ImportResolver
from cc.knowledge.symbols.index import SymbolIndex
from cc.knowledge.symbols.module import SourceModule
from cc.text.secrets.redactor import Redactor
from cc.workspace.guard import Guard
from cc.workspace.project import Project
from tests.support.doubles import make_repository

PYTHON = '''\
# Copyright
"""About."""
from a import b as c

RATES = {
    "x": 1,
}

class Cart:
    """Holds things."""
    size = 1

    def total(self):
        return """
        text"""
'''


def test_each_line_of_code_belongs_to_one_symbol():
    module = SourceModule("a.py", PYTHON)
    assert [(s.kind, s.full_name, module.code_lines(s)) for s in module.symbols] == [
        ("import", "b", [3]),
        ("statement", "RATES", [5, 6, 7]),
        ("type", "Cart", [9, 11]),
        ("function", "Cart.total", [13, 14, 15]),
    ]


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        ("a.py", "a, b = c\nd: int = e\nf(g=1)\n", "a b d"),
        ("a.js", "const {a, b: c} = require('x');\nexports.d = e;\n", "a c d"),
        ("a.js", "import a, {b} from 'x';\nmodule.exports = function c() {};\n", "a b c default"),
        ("a.js", "(function () {\n  var a = 1;\n  function b() {}\n})();\n", "a b"),
        ("a.go", "package p\nconst (\n\ta = iota\n\tb\n)\nvar c = d\nfunc (t T) e() {}\n", "a b c e"),
        ("a.h", "#ifndef A\n#define B 1\n#define C(x) x\nint d(int e);\nstatic char *f[] = {g};\n#endif\n", "B C d f"),
        ("a.rs", "const A: u8 = B;\nfn c() {}\n", "A c"),
    ],
)
def test_what_a_file_defines(path, text, names):
    assert {name for symbol in SourceModule(path, text).symbols for name in symbol.defines} == set(names.split())


@pytest.mark.parametrize(
    ("path", "code", "expected", "others"),
    [
        ("tests/t.py", "import shop.cart", "src/shop/cart.py", "other/cart.py src/shop/cart.js"),
        ("tests/t.py", "from shop import (\n  cart as c,\n  X)", "shop/__init__.py shop/cart.py", "shop/c.py"),
        ("shop/a/b.py", "from ..cart import x", "shop/cart.py", "shop/a/cart.py"),
        ("test/t.js", "var a = require('../');", "index.js", "lib/index.js"),
        ("test/t.ts", "import {a} from '../src/cart.js'", "src/cart.ts", "test/cart.ts"),
        ("a_test.go", 'import (\n\t"example.com/m/in/cart"\n)', "in/cart/a.go in/cart/b.go", "cart/a.go"),
        ("t/t.c", '#include "shop/cart.h"', "include/shop/cart.h", "cart.h"),
        ("T.java", "import org.shop.Cart;", "src/org/shop/Cart.java", "src/org/old/Cart.java"),
        ("tests/t.rs", "use shop::cart::Cart;", "src/cart/mod.rs", "src/tax.rs"),
    ],
)
def test_an_import_leads_to_its_files(path, code, expected, others):
    assert ImportResolver([*others.split(), *expected.split()]).imported(path, code) == expected.split()


@pytest.mark.parametrize("scanned", [2, 100])
def test_definitions_and_uses_are_found_only_in_files_that_may_be_read(project, monkeypatch, scanned):
    monkeypatch.setattr(index_module, "MAX_SCANNED", scanned)
    files = {
        "a.py": "def total():\n    return subtotal\n",
        "b.py": "from a import total\n# total\ndef pay():\n    total()\n",
        "c.py": "subtotal = 1\n",
        "private.py": "def total(): ...\n",
        ".ccignore": "private.py\n",
    }
    make_repository(project, files)
    index = SymbolIndex(Guard(Project(project), Redactor()))
    assert [(symbol.path, symbol.lines) for symbol in index.definitions("total")] == [("a.py", (1, 2))]
    assert [(use.path, use.line, use.symbol.name) for use in index.uses("total")] == [
        ("b.py", 1, "total"),
        ("b.py", 4, "pay"),
    ]
    assert index.module("private.py").text == ""


@pytest.mark.parametrize(
    ("path", "text", "comments"),
    [
        ("a.py", 'def f():  # é\n    """One.\n\n    Two."""\n    # why\n    x = """\n# text\n"""\n', {2, 3, 4, 5}),
        ("a.js", "'use strict'\n// why\nconst text = `\n// text\n`\n/* a */ f()\n", {2}),
        ("a.c", "int a; /* begins\n\n   ends */\n#define B 1\r\n// why\r\n", {2, 3, 5}),
        ("a.rs", "/// Adds.\n\n#[test]\nfn add() {}\n/* a /* b */\n c */\n", {1, 5, 6}),
        ("a.sh", "# why\ncat <<END\n# text\nEND\n", {1}),
        ("a.rb", "# why\nputs 1\n", {1}),
        ("a.cs", "/*\n * why\n */\n#if DEBUG\n// why\n", {1, 2, 3, 5}),
    ],
)
def test_comments_are_the_lines_that_hold_nothing_else(path, text, comments):
    assert SourceModule(path, text).comments == comments

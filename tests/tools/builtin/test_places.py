import pytest

from tests.support.doubles import make_repository
from tests.support.secrets import GITHUB_TOKEN
from tests.tools.builtin.test_read import open_tools

FILES = {
    "shop/cart.py": "class Cart:\n    def add(self):\n        pass\n\n    def size(self):\n        return 0\n",
    "shop/box.py": f"class Box:\n    def size(self):\n        return '{GITHUB_TOKEN}'\n",
    "list.go": "package p\n\nfunc (l *List) Len() int {\n\treturn 0\n}\n\nfunc (r *Ring) Len() int {\n\treturn 1\n}\n",
    "many.js": "".join(f"class C{n} {{\n  run() {{}}\n}}\n" for n in range(4)),
    "private/plan.py": "def plan():\n    return 'needle'\n",
    ".ccignore": "private/\n",
}


@pytest.fixture
def read(project, user):
    make_repository(project, FILES)
    return lambda *places, tokens=2000: open_tools(project, user, tokens)("read_file", places=places)


@pytest.mark.parametrize(
    ("place", "path", "lines"),
    [
        ("Cart", "shop/cart.py", [1, 2, 3, 4, 5, 6]),
        ("Cart.size", "shop/cart.py", [5, 6]),
        ("shop.cart.Cart.add", "shop/cart.py", [2, 3]),
        ("Cart::add", "shop/cart.py", [2, 3]),
        ("shop/cart.py:size", "shop/cart.py", [5, 6]),
        ("shop/cart.py::Cart::size", "shop/cart.py", [5, 6]),
        ("shop/cart.py:2-3", "shop/cart.py", [2, 3]),
        ("shop/cart.py:5-6 Cart.size", "shop/cart.py", [5, 6]),
        ("cart.py:add", "shop/cart.py", [2, 3]),
        ("Ring.Len", "list.go", [7, 8, 9]),
        (".ccignore", ".ccignore", [1]),
    ],
)
def test_a_place_is_a_name_a_range_or_a_file(read, place, path, lines):
    heading, *rows = read(place).split("\n")
    assert heading.startswith(f"{path}:")
    assert [int(row.partition("\t")[0]) for row in rows] == lines


def test_a_path_is_where_bare_places_are_sought_first(read, project, user):
    text = open_tools(project, user)("read_file", path="shop/box.py", places=["1-1", "size", "add"])
    headings = [row for row in text.split("\n") if row.startswith("shop/")]
    assert headings == ["shop/box.py:", "shop/box.py: Box.size", "shop/cart.py: Cart.add"]


def test_a_member_that_may_be_inherited_is_pointed_to(read):
    assert read("Box.add").endswith("Choose:\nshop/cart.py:2-3 Cart.add")


def test_a_bad_place_does_not_spoil_the_others(read):
    text = read("nothing", "run", "gone.py:1-2", "shop/box.py:9-9", "size")
    assert "nothing: no definition has this name" in text
    assert "4 definitions have this name. Choose:\nmany.js:2-2 C0.run" in text
    assert "gone.py does not exist" in text
    assert "no such lines" in text
    assert text.count("def size") == 2
    assert GITHUB_TOKEN not in text


@pytest.mark.parametrize("place", ["plan", "private/plan.py", "private/plan.py:plan", "private/plan.py:1-2", "../x:1"])
def test_what_is_off_limits_stays_so(read, place):
    assert (text := read(place)).startswith("Error: ")
    assert "needle" not in text


def test_what_does_not_fit_says_where_to_go_on(read, project):
    (project / "long.py").write_text("def long():\n" + "    value = 1\n" * 500)
    text = read("long", "Cart", tokens=400)
    assert "[501 lines in all. No room for more. Use offset=" in text
    assert text.endswith("6\t        return 0")

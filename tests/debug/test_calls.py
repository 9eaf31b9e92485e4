"""Exceptions and wrong values, with the real runners."""

import sys

import pytest

from tests.support.suites import PYTEST, TOOLS, use_new_node

SHOP = """def discount(price, rate):
    if rate > 0.5:
        return price * (1 + rate)
    return price * (1 - rate)

def total(items):
    return sum(discount(price, rate) for price, rate in items)
"""
TESTS = """import unittest, shop
class Shop(unittest.TestCase):
    def test_total_of_one(self):
        self.assertEqual(shop.total([(10, 0.1)]), 9)
    def test_total(self):
        self.assertEqual(shop.total([(10, 0)] * 50 + [(20, 0.75)] + [(2, 0)] * 50), 605)
"""


def test_the_screen_of_a_wrong_value(debug, snapshot):
    assert debug({"shop.py": SHOP, "test_shop.py": TESTS}, f"{sys.executable} -m unittest")["report"] == snapshot


def test_pytest_on_the_newest_python(debug):
    if not (TOOLS / "python/bin/pytest").exists():
        pytest.skip("the newest Python is not installed")
    found = debug({"shop.py": SHOP, "test_shop.py": TESTS}, f"{TOOLS}/python/bin/python -m pytest -q")
    assert found["kind"] == "value"
    assert "discount(price=20, rate=0.75) -> 35.0" in found["report"]


def test_values_are_read_without_running_the_projects_code(debug, tmp_path):
    code = f"""def mark(*values):
    open("{tmp_path}/ran", "w").close()
class Meta(type):
    __getattribute__ = lambda cls, name: mark() or type.__getattribute__(cls, name)
class Sly(dict):
    __repr__ = __str__ = __iter__ = __len__ = __eq__ = __getattr__ = items = mark
    __class__ = property(mark)
class Held(metaclass=Meta):
    __slots__ = ("size", "unset")
    __repr__ = __getattr__ = mark
def look(sly, held):
    return 1 / 0
held = Held()
held.size = 3
look(Sly(a=1), held)
"""
    found = debug({"main.py": code}, f"{sys.executable} main.py")
    assert found["kind"] == "exception"
    assert found["stacks"][0]["frames"][0]["variables"] == {"sly": 'Sly{"a": 1}', "held": "Held(size=3)"}
    assert not (tmp_path / "ran").exists()


def test_a_secret_is_hidden_under_every_name_and_an_ignored_file_has_no_frames(debug):
    files = {
        ".ccignore": "vault.py\n",
        "vault.py": "def open_it(then):\n    combination = 'left' + 'right'\n    return then()\n",
        "shop.py": "def connect(address):\n    return {}['host']\n"
        "def login(password):\n    token = 'SELECT'\n    return connect('db ' + password)\n",
        "test_shop.py": "import shop, vault\ndef test_login():\n    vault.open_it(lambda: shop.login('sword' * 2))\n",
    }
    found = debug(files, f"{PYTEST} -q")
    assert 'address = "db [REDACTED:' in found["report"]
    assert 'token = "SELECT"' in found["report"]
    assert "swordsword" not in str(found)
    assert "leftright" not in str(found)


def test_the_variables_are_those_before_any_clean_up_and_the_runner_makes_no_call(debug):
    shop = "class Cart(list):\n    def __repr__(self): return 'cart'\n    def size(self): return len(self)\n"
    test = """import shop
def test_empty():
    cart = shop.Cart([1, 2])
    try:
        assert cart.size() == 0
    finally:
        cart.clear()
"""
    found = debug({"shop.py": shop, "test_shop.py": test}, f"{PYTEST} -q")
    assert found["stacks"][0]["frames"][0]["variables"] == {"cart": "Cart[1, 2]"}
    assert [call["function"] for call in found["calls"]] == ["Cart.size"]


def test_a_test_that_fails_elsewhere_when_alone_is_recorded_in_the_whole_check(debug):
    test = "SEEN = []\ndef test_a(): SEEN.append(1)\ndef test_b():\n    assert SEEN\n    assert len(SEEN) == 2\n"
    found = debug({"test_shop.py": test}, f"{PYTEST} -q")
    assert found["stacks"][0]["frames"][0]["line"] == 5


def test_a_failure_that_only_the_probes_cause_does_not_count(cc, debug, project):
    (project / "main.py").write_text("import os\nassert 'CC_HOOKS' not in os.environ\n")
    result = cc("debug", "--runs", "4", "--", f"{sys.executable} main.py")
    assert result.code == 1
    assert "only while cc watches it" in result.out


JAVASCRIPT = """// Prices.
function discount(price, rate = 0) {
  if (rate > 0.5) return price * (1 + rate);
  return price * (1 - rate);
}
function total(items) {
  let sum = 0;
  for (const item of items) sum += discount(item.price, item.rate);
  return sum;
}
"""
CALLS = "[{ price: 10 }, { price: 20, rate: 0.75 }]"
COMMON = f"{JAVASCRIPT}exports.total = total;\n"
BODY = f"it('sums', () => assert.equal(total({CALLS}), 15));\n"
START = "const assert = require('assert'), { total } = require('./shop');\n"
RUNNERS = {
    "node --test": {"shop.js": COMMON, "a.test.js": f"const {{ it }} = require('node:test'); {START}{BODY}"},
    "mocha a.test.js": {"shop.js": COMMON, "a.test.js": START + BODY},
    "jest": {"shop.js": COMMON, "a.test.js": START + BODY, "package.json": "{}"},
    "tape a.test.js": {
        "shop.js": COMMON,
        "a.test.js": f"{START}require('tape')('sums', (t) => {{ t.equal(total({CALLS}), 15); t.end(); }});\n",
    },
    "vitest run": {
        "shop.ts": JAVASCRIPT.replace("function total(items)", "export function total(items: any[])"),
        "a.test.ts": f"import {{ it, assert }} from 'vitest'; import {{ total }} from './shop';\n{BODY}",
    },
}


@pytest.mark.parametrize("check", RUNNERS)
def test_the_calls_in_node(debug, project, monkeypatch, check):
    use_new_node(project, monkeypatch)
    found = debug(RUNNERS[check], check)
    assert found["kind"] == "value"
    wrong = next(call for call in found["calls"] if call["result"] == "35")
    assert wrong["arguments"] == {"price": "20", "rate": "0.75"}
    assert wrong["line"] == 2


def test_the_locals_of_an_exception_in_node(debug, project, monkeypatch, tmp_path):
    use_new_node(project, monkeypatch)
    code = f"""const mark = () => require('fs').writeFileSync('{tmp_path}/ran', '');
async function connect(settings, apiKey) {{
  try {{ JSON.parse('{{'); }} catch {{}}
  await null;
  return settings.host.name;
}}
connect({{ get sly() {{ mark(); }}, sizes: new Map([['a', 1]]), proxy: new Proxy({{}}, {{ ownKeys: mark }}) }}, 'abc');
"""
    found = debug({"main.js": code}, "node main.js")
    assert found["kind"] == "exception"
    frame = found["stacks"][0]["frames"][0]
    assert frame["line"] == 5
    assert frame["variables"]["settings"].startswith('{sizes: Map{"a": 1}, proxy: Proxy')
    assert frame["variables"]["apiKey"] == '"[REDACTED:secret#1]"'
    assert not (tmp_path / "ran").exists()

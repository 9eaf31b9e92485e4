"""Small projects for real test runners. Each has namesakes, of which one fails, and a test of every outcome."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.support.doubles import write_files

# `.ci/runners` fills this folder.
TOOLS = Path(os.environ.get("CC_TEST_RUNNERS", "/nonexistent"))
PYTEST = f"{sys.executable} -m pytest -p no:cacheprovider"

PYTEST_FILES = {
    "tests/test_users.py": """import pytest

def test_get():
    pass

@pytest.mark.skip(reason="not today")
def test_later():
    pass

@pytest.mark.xfail(reason="known")
def test_known():
    assert False
""",
    "tests/test_orders.py": """import pytest

def test_get():
    print("looking")
    assert 1 + 1 == 3

class TestRoutes:
    @pytest.mark.parametrize("route", ["GET /users", "GET /a - b::c"])
    def test_route(self, route):
        if route != "GET /users":
            raise KeyError("no route")
""",
}
UNITTEST_FILES = {
    "test_users.py": """import unittest

class Api(unittest.TestCase):
    def test_get(self):
        \"\"\"Gets a user.\"\"\"

    @unittest.skip("not today")
    def test_later(self):
        pass

    @unittest.expectedFailure
    def test_known(self):
        self.fail()
""",
    "test_orders.py": """import unittest

class Api(unittest.TestCase):
    def test_get(self):
        self.assertEqual(1 + 1, 3)

    def test_routes(self):
        for route in ("a", "b", "c"):
            with self.subTest(route=route):
                {"a": 1}[route]
""",
}


def _javascript(start, known):
    return {
        "test/users.test.js": f"""{start}
describe('api', () => {{
  it('gets', () => {{}});
  it.skip('later', () => {{}});
  {known}
}});
""",
        "test/orders.test.js": f"""{start}
describe('api', () => {{
  it('gets', () => {{
    assert.strictEqual(1 + 1, 3);
  }});
  describe('routes', () => {{
    it('GET /users', () => {{}});
    it('GET /orders #1', () => {{
      throw new TypeError('no route');
    }});
  }});
}});
""",
    }


_ASSERT = "const assert = require('assert');"
_FAILS = "() => { throw new Error('known'); }"
NODE_FILES = _javascript(
    f"{_ASSERT} const {{ describe, it }} = require('node:test');", f"it('known', {{ todo: true }}, {_FAILS});"
)
JEST_FILES = _javascript(_ASSERT, f"it.failing('known', {_FAILS});") | {"package.json": "{}"}
MOCHA_FILES = _javascript(_ASSERT, "")
VITEST_FILES = _javascript(
    "import assert from 'assert'; import { describe, it } from 'vitest';", f"it.fails('known', {_FAILS});"
) | {"package.json": '{"type": "module"}'}
VITEST_OUTSIDE_TESTS = {
    "a.test.js": """import { beforeAll, describe, it } from 'vitest';
describe('cart', () => {
  beforeAll(() => { throw new Error('no database'); });
  it('adds', () => {});
});
it('leaks', async () => {
  Promise.reject(new Error('lost'));
  await new Promise((done) => setTimeout(done, 20));
});
"""
}
TAPE_FILES = {
    "test.js": """const test = require('tape');
test('users', (t) => {
  t.equal(1, 1, 'gets');
  t.ok(true, 'later', { skip: true });
  t.ok(false, 'known', { todo: true });
  t.end();
});
test('orders', (t) => {
  t.equal(1 + 1, 3, 'gets');
  t.end();
});
"""
}
PERL_FILES = {
    "t/users.t": """use Test::More;
ok(1, 'gets');
SKIP: { skip 'not today', 1 }
TODO: { local $TODO = 'soon'; ok(0, 'known') }
done_testing;
""",
    "t/orders.t": """use Test::More;
is(1 + 1, 3, 'gets');
subtest routes => sub { ok(1, 'GET /users'); ok(0, 'GET /orders'); done_testing };
done_testing;
""",
}
GO_FILES = {
    "go.mod": "module example.com/shop\n\ngo 1.20\n",
    "users/users_test.go": """package users

import "testing"

func TestGet(t *testing.T) { t.Log("fine") }

func TestLater(t *testing.T) { t.Skip("not today") }
""",
    "orders/orders_test.go": """package orders

import "testing"

func TestGet(t *testing.T) {
	t.Errorf("got %d, want 3", 1+1)
}

func TestRoutes(t *testing.T) {
	t.Run("users", func(t *testing.T) { t.Parallel() })
	t.Run("orders", func(t *testing.T) {
		t.Parallel()
		t.Fatal("no route")
	})
}
""",
}
CARGO_FILES = {
    "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": """/// ```
/// assert_eq!(shop::one(), 1);
/// ```
pub fn one() -> i32 { 1 }

#[cfg(test)]
mod tests {
    #[test]
    fn get() {}

    #[test]
    #[ignore = "not today"]
    fn later() {}

    #[test]
    #[should_panic]
    fn panics() { panic!() }
}
""",
    "tests/orders.rs": """mod tests {
    #[test]
    fn get() {
        assert_eq!(1 + 1, 3);
    }

    #[test]
    fn put() {}
}
""",
}
CTEST_FILES = {
    "CMakeLists.txt": """cmake_minimum_required(VERSION 3.20)
project(shop NONE)
enable_testing()
add_test(NAME users.get COMMAND true)
add_test(NAME orders.get COMMAND sh -c "echo 'orders.c:4: got 2, want 3'; exit 1")
add_test(NAME "GET /orders" COMMAND sh -c "kill -SEGV $$")
add_test(NAME later COMMAND sh -c "exit 77")
set_tests_properties(later PROPERTIES SKIP_RETURN_CODE 77)
add_test(NAME off COMMAND true)
set_tests_properties(off PROPERTIES DISABLED ON)
"""
}
CTEST_TESTS = {
    "users.get": "passed",
    "orders.get": "failed",
    "GET /orders": "failed",
    "later": "skipped",
    "off": "skipped",
}
_DEBIAN_PLUGINS = {"resources": "3.3.0", "compiler": "3.10.1", "surefire": "2.22.3"}
MAVEN_FILES = {
    ".mvn/jvm.config": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC\n",  # A short run starts sooner this way.
    "pom.xml": """<project><modelVersion>4.0.0</modelVersion>
<groupId>shop</groupId><artifactId>shop</artifactId><version>1</version>
<properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
<dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version></dependency>
</dependencies><build><plugins>"""
    + "".join(
        f"<plugin><artifactId>maven-{name}-plugin</artifactId><version>{version}</version></plugin>"
        for name, version in _DEBIAN_PLUGINS.items()
    )
    + "</plugins></build></project>",
    "src/test/java/shop/UserTest.java": """package shop;
import org.junit.*;
public class UserTest {
    @Test public void get() {}
    @Ignore("not today") @Test public void later() {}
}
""",
    "src/test/java/shop/OrderTest.java": """package shop;
import org.junit.*;
public class OrderTest {
    @Test public void get() { Assert.assertEquals(3, 1 + 1); }
    @Test public void route() { throw new IllegalStateException("no route"); }
}
""",
}
MAVEN_TESTS = {
    "shop.OrderTest > get": "failed",
    "shop.OrderTest > route": "failed",
    "shop.UserTest > get": "passed",
    "shop.UserTest > later": "skipped",
}
MAVEN = "mvn -B -o -Dmaven.repo.local=/usr/share/maven-repo"
DOTNET_FILES = {
    "Shop.cs": """using System;
using System.Collections.Generic;
using Microsoft.VisualStudio.TestPlatform.ObjectModel;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Adapter;
using Microsoft.VisualStudio.TestPlatform.ObjectModel.Logging;

[FileExtension(".dll"), DefaultExecutorUri(Address), ExtensionUri(Address)]
public class Shop : ITestDiscoverer, ITestExecutor {
    const string Address = "executor://shop";
    public void DiscoverTests(IEnumerable<string> s, IDiscoveryContext c, IMessageLogger l, ITestCaseDiscoverySink k) {}
    public void RunTests(IEnumerable<TestCase> tests, IRunContext context, IFrameworkHandle handle) {}
    public void Cancel() {}
    public void RunTests(IEnumerable<string> sources, IRunContext context, IFrameworkHandle handle) {
        foreach (var source in sources) {
            TestResult Of(string name, TestOutcome outcome) => new(new TestCase(name, new Uri(Address), source)) {
                Outcome = outcome, Duration = TimeSpan.FromMilliseconds(5)
            };
            handle.RecordResult(Of("Shop.UserTests.Get", TestOutcome.Passed));
            handle.RecordResult(Of("Shop.UserTests.Later", TestOutcome.Skipped));
            var failed = Of("Shop.OrderTests.Get", TestOutcome.Failed);
            failed.ErrorMessage = "Expected: 3\\nActual: 2";
            failed.ErrorStackTrace = "   at Shop.OrderTests.Get() in /src/OrderTests.cs:line 7";
            handle.RecordResult(failed);
        }
    }
}
"""
}


def require(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


def use_new_node(project, monkeypatch):
    """A current Node, with Jest, Vitest, Mocha, tape, ESLint and TypeScript as the project's packages."""
    if not (TOOLS / "js/node_modules").is_dir():
        pytest.skip("the JavaScript tools are not installed")
    (project / "node_modules").symlink_to(TOOLS / "js/node_modules")
    write_files(project, {".gitignore": "node_modules\n"})
    monkeypatch.setenv("PATH", f"{TOOLS}/node/bin:{TOOLS}/js/node_modules/.bin:{os.environ['PATH']}")


def require_maven():
    require("mvn")
    if not Path("/usr/share/maven-repo/org/apache/maven/plugins/maven-surefire-plugin").is_dir():
        pytest.skip("Debian's Surefire is not installed")


def outcomes(record):
    assert len({test.id for test in record.tests}) == len(record.tests)
    return {str(test.id): test.outcome.value for test in record.tests}

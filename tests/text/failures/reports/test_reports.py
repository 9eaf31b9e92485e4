import io
from xml.sax.saxutils import escape, quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cc.core.errors import Error
from cc.text.failures.reports.read import is_report, read_report

FAILURE = '<failure message="want 4"/>'


def case(name="a", inside="", owner="C", more=""):
    return f'<testcase classname="{owner}" name="{name}" {more}>{inside}</testcase>'


def suite(*inside, name="s", more=""):
    return f'<testsuite name="{name}" {more}>{"".join(inside)}</testsuite>'


def read(data):
    data = data.encode() if isinstance(data, str) else data
    assert is_report(data)
    return read_report(io.BytesIO(data), "r.xml", str)


def outcomes(xml):
    return [(str(test.id), "flaky" if test.flaky else test.outcome.value) for test in read(xml).listed.tests]


@pytest.mark.parametrize(
    ("inside", "more", "outcome"),
    [
        ("", "", "passed"),
        ("<error/>", "", "failed"),
        ("<skipped/>", "", "skipped"),
        (f"<skipped/>{FAILURE}", "", "failed"),
        ('<skipped type="pytest.xfail"/>', "", "expected_failure"),
        (f'<skipped type="todo"/>{FAILURE}', "", "expected_failure"),
        ("<flakyError/>", "", "flaky"),
        (f"{FAILURE}<rerunFailure/>", "", "failed"),
        ("", 'status="FAILED"', "failed"),
        ("", 'status="notrun" result="suppressed"', "skipped"),
        ("<system-out>error: &lt;failure/></system-out>", 'status="run"', "passed"),
    ],
)
def test_outcomes(inside, more, outcome):
    assert outcomes(suite(case(inside=inside, more=more))) == [("s > C > a", outcome)]


@pytest.mark.parametrize(
    ("xml", "expected"),
    [
        (suite(case(inside=FAILURE), case(inside=FAILURE), case()), ["flaky"]),
        (suite(case(inside=FAILURE), case(inside=FAILURE)), ["failed"]),
        (suite(case(), case(inside=FAILURE), case()), ["passed", "failed", "passed"]),
        (suite(case(inside=FAILURE), case("b"), case(), case("b")), ["failed", "passed", "passed", "passed"]),
        (suite(case(inside=FAILURE, more='line="1"'), case(more='line="9"')), ["failed", "passed"]),
        (suite(case(inside=FAILURE, owner="test"), case(owner="test")), ["failed", "passed"]),
        (suite(case(inside=FAILURE, more='failure="want 4"'), case()), ["failed", "passed"]),
        (f"<testsuites name='jest tests'>{suite(case(inside=FAILURE), case())}</testsuites>", ["failed", "passed"]),
        (f"<testsuites>{suite(case(inside=FAILURE))}{suite(case())}</testsuites>", ["failed", "passed"]),
    ],
)
def test_only_a_rerun_makes_a_failure_flaky(xml, expected):
    assert [outcome for _, outcome in outcomes(xml)] == expected


@pytest.mark.parametrize(
    ("xml", "expected"),
    [
        (suite(suite(case(owner="test"), name="inner")), ["s > inner > a"]),
        (suite(case(owner="shop.CartTest"), name="Chrome 120"), ["shop.CartTest > a"]),
        (
            suite(case(owner="x.y"), name="one") + suite(case(owner="x.y"), name="two"),
            ["one > x.y > a", "two > x.y > a"],
        ),
        (suite(case(owner="t.m.C", more='file="t/m.py"'), name="pytest"), ["t/m.py > C > a"]),
        (suite(case(), name="C-20260102030405"), ["C > a"]),
        (suite(case(inside=FAILURE), case(inside='<failure message="want 5"/>')), ["s > C > a", "s > C > a"]),
        (suite(case(inside=FAILURE), case(inside='<error message="failed on teardown with x"/>')), ["s > C > a"]),
        (suite(case()) + suite('<error message="no fixtures"/>', name="mail"), ["s > C > a", "mail"]),
        (suite(name="mail", more='errors="1"') + suite(name="idle", more='errors="0"'), ["mail"]),
    ],
)
def test_identities(xml, expected):
    assert [name for name, _ in outcomes(xml)] == expected


PLAIN = suite(case("合計", '<failure message="want 4">@</failure>'))


@pytest.mark.parametrize(
    "data",
    [
        f'<?xml version="1.0" encoding="Shift_JIS"?>{PLAIN}'.encode("shift_jis"),
        f'<?xml version="1.0" encoding="UTF-16"?>\r\n{PLAIN}'.encode("utf-16"),
        f'<?xml version="1.0" encoding="UTF-16"?>{PLAIN}',
        f'<?xml version="1.0" encoding="no-such"?>{PLAIN}',
        f'\ufeff\n  <?xml version="1.1"?><?xml-stylesheet href="a"?><!DOCTYPE testsuite SYSTEM "a.dtd">{PLAIN}',
        "<!-- a line of the licence -->\n" * 300 + PLAIN,
        f'\n> shop@1.0.0 test\n> node --test\n\n<?xml version="1.0"?>{PLAIN}',
        f"<testrun>{PLAIN}</testrun>",
        PLAIN.replace("testsuite", "j:testsuite"),
        *(PLAIN.replace("want 4", f"want {mark}[32m4{mark}[0m") for mark in ("\x1b", "&#27;", "&#x1B;", "#x1B")),
        *(PLAIN.replace("@", text) for text in ("\0\x07", "&#0;&#55357;", "a && b&nbsp;", "<![CDATA[<!DOCTYPE a>]]>")),
        PLAIN.encode().replace(b"@", b"\xff"),
    ],
)
def test_a_report_as_it_is_really_written(data):
    report = read(data)
    (test,) = report.listed.tests
    assert report.problem == ""
    assert test.id.name == "合計"
    assert test.message.split("\n")[0] == "want 4"


def test_reports_may_follow_one_another():
    one = f'<?xml version="1.0"?>\n{suite(case(inside=FAILURE))}\n'
    assert [test.lines[0] for test in read(one + one.replace('"a"', '"b"')).listed.tests] == [2, 4]


@pytest.mark.parametrize("end", ["<testcase na", "</wrong>", "<a>" * 200])
def test_what_comes_before_damage_is_read(end):
    report = read(f"<testsuite>{case(inside=FAILURE)}{end}")
    assert report.listed.tests[0].message == "want 4"
    assert report.listed.totals is None
    assert report.problem.startswith("cannot read all of r.xml")


def test_entities_are_refused():
    with pytest.raises(Error, match="defines entities"):
        read('<!DOCTYPE testsuite [<!ENTITY a "b">]><testsuite>&a;</testsuite>')


@pytest.mark.parametrize(
    "head", ["<!-- a -->\n" * 3000 + "<coverage/>", "<testsuitex/>", "<TestRun><FailedTests>", "error: <testsuite>"]
)
def test_other_files_are_no_reports(head):
    assert not is_report(head.encode())


def test_the_rows_of_a_trx_test_and_a_crash_of_its_host():
    rows = '<UnitTestResult testId="1" testName="Add (1)" outcome="Passed"/>'
    trx = f"""<TestRun xmlns="http://microsoft.com/schemas/VisualStudio/TeamTest/2010"><Results>
        <UnitTestResult testId="1" testName="Add" outcome="Passed"><InnerResults>{rows}</InnerResults></UnitTestResult>
        </Results><TestDefinitions><UnitTest id="1"><TestMethod className="Shop.Cart, Shop, Version=1"/></UnitTest>
        </TestDefinitions>
        <ResultSummary><RunInfo outcome="Error"><Text>crashed</Text></RunInfo></ResultSummary></TestRun>"""
    assert outcomes(trx) == [("Shop.Cart > Add (1)", "passed"), ("the test run", "failed")]


WORDS = st.text(st.characters(codec="utf-8", exclude_categories=("Cc", "Cn", "Z")), min_size=1, max_size=8).map(
    "t{}".format
)


@given(st.dictionaries(WORDS, st.none() | WORDS, max_size=6))
def test_each_name_and_message_comes_back(tests):
    cases = (
        f"<testcase name={quoteattr(name)}>{f'<failure>{escape(message)}</failure>' if message else ''}</testcase>"
        for name, message in tests.items()
    )
    assert {test.id.name: test.message or None for test in read(suite(*cases)).listed.tests} == tests


@given(st.integers(11, 400), st.text('<>&;#/![]"x', max_size=4))
def test_damage_anywhere_is_no_crash(place, damage):
    xml = suite(case(inside=FAILURE), suite(case("b", "<error>a.py:1</error>")), case("c", "<skipped/>"))
    assert len(read(xml[:place] + damage + xml[place:]).listed.tests) <= 5

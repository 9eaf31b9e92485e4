"""No mistake in the settings may cost a setting that keeps something private."""

import json

import pytest

from cc.base.settings.load import load_settings, project_content
from cc.base.settings.trust import trust
from cc.core.errors import Error

MISTAKES = [
    ("ignore:\n  - drafts/\n\tjobs: 2\n", 3),
    ("jobs: 2\nignores: [drafts/]\n", 2),
    ("redact_pattern: [ORDER-.*]\n", 1),
    ("ignore: [drafts/]\nIgnore: [notes/]\n", 2),
    ("ignore:\n  drafts: true\n", 2),
    ("ignore:\n  drafts/\n  notes/\n", 2),
    ("ignore:\n  - drafts/\n    - notes/\n", 2),
    ("ignore:\n  -drafts/\n", 2),
    ("ignore: drafts/, notes/\n", 1),
    ("ignore: |\n  drafts/\n  notes/\n", 1),
    ("ignore: ['${DRAFTS}/']\n", 1),
    ("models:\n  ask: a/b\n  ignore: [drafts/]\n", 3),
    ("aliases:\n  fast: a/b\n  ignore: drafts/\n", 3),
    ("redact_patterns:\n  - ORDER-.*\n  - '('\n", 3),
    ('redact_patterns: ["\\bORDER"]\n', 1),
    ("jobs: many\n", 1),
]


@pytest.mark.parametrize("owner", ["the user", "a trusted project", "another project"])
@pytest.mark.parametrize(("text", "line"), MISTAKES)
def test_a_mistake_stops_with_its_file_and_line(project, write_settings, user, owner, text, line):
    path = write_settings(text) if owner == "the user" else project / ".cc.yaml"
    path.write_text(text)
    if owner == "a trusted project":
        trust(project, project_content(project))
    with pytest.raises(Error) as raised:
        load_settings(project, {}, user.warn)
    assert str(raised.value).startswith(f"{path}:{line}: ")
    assert load_settings(project, {}, user.warn, go_on=True).mistakes == (str(raised.value),)


@pytest.mark.parametrize(
    "make",
    [
        lambda path: path.symlink_to("gone.yaml"),
        lambda path: path.mkdir(),
        lambda path: path.write_bytes("ignore: [caf\xe9/]\n".encode("latin-1")),
        lambda path: path.with_suffix(".yml").write_text("ignore: [drafts/]\n"),
    ],
)
def test_a_file_that_cannot_be_read_stops(project, user, make):
    make(project / ".cc.yaml")
    with pytest.raises(Error, match=r"\.cc\.ya?ml"):
        load_settings(project, {}, user.warn)


def test_a_list_in_a_variable_is_refused_and_not_passed_over(project, user, monkeypatch):
    monkeypatch.setenv("CC_IGNORE", "drafts/")
    with pytest.raises(Error, match="CC_IGNORE is not read"):
        load_settings(project, {}, user.warn)


def test_a_project_s_patterns_outlast_its_trust(project, user):
    (project / ".cc.yaml").write_text("redact_patterns: [ORDER-.*]\njobs: ${JOBS}\n")
    assert load_settings(project, {}, user.warn).redact_patterns == ("ORDER-.*",)


@pytest.mark.parametrize(
    ("text", "variables", "readable"),
    [
        ("redact_patterns: [ORDER-.*]\njobs: many\n", {}, True),
        ("redact_patterns:\n- ORDER-.*\nmodel: [\n", {}, True),
        ("redact_patterns: [ORDER-.*]\n", {"CC_JOBS": "many"}, True),
        ("redact_patterns:\n  - ORDER-.*\n\tjobs: 2\n", {}, False),
        ("redact_patterns:\n  - other\nORDER-.*\n", {}, False),
        ("redcat_paterns: [ORDER-.*]\n", {}, False),
        ("redact_patterns: [ORDER-.*, '(']\n", {}, False),
    ],
)
def test_run_goes_on_and_shows_nothing_that_the_patterns_hide(cc, project, home, text, variables, readable):
    (project / ".cc.yaml").write_text(text)
    (project / "job.sh").write_text("echo shipping\necho ORDER-771\nexit 7\n")
    result = cc("run", "--", "sh", "job.sh", env=variables)
    assert (result.code, "shipping" in result.out) == (7, readable)
    kept = b"".join(path.read_bytes() for path in home.rglob("*") if path.is_file())
    assert "ORDER-771" not in result.out + result.err + kept.decode(errors="replace")


def test_only_the_commands_that_mend_the_settings_go_on(cc, project, server):
    (project / ".cc.yaml").write_text("budget: 900\nignores: [drafts/]\n")
    asked = cc("ask", "why", stdin="x")
    assert (asked.code, ".cc.yaml:2: " in asked.err, server.requests) == (2, True, [])
    shown = cc("config")
    assert (shown.code, "budget: 900" in shown.out, ".cc.yaml:2: " in shown.err) == (0, True, True)
    examined = cc("doctor", "--no-download", "--json")
    checks = {check["name"]: check for check in json.loads(examined.out)["checks"]}
    assert (examined.code, ".cc.yaml:2: " in checks["settings"]["detail"], "model" in checks) == (1, True, False)
    assert [cc(*words).code for words in (["version"], ["--help"], ["config", "set", "jobs", "2"])] == [0, 0, 0]

"""The manual's examples run, and its tables and links match the program."""

import json
import re
import shlex
import shutil
import subprocess
from itertools import takewhile

import pytest

from cc.base.settings.load import load_settings
from cc.base.settings.schema import KEYS
from cc.cli.app import COMMANDS, root_command
from tests.support.doubles import make_repository
from tests.support.paths import ROOT
from tests.support.tmux import require

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BROKEN_C = '#include <stdio.h>\n\nint main(void) {\n    puts("hello")\n    return 0;\n}\n'


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", (ROOT / page).read_text(), re.DOTALL | re.MULTILINE)


def bash(script):
    command = ["bash", "-ec", script]
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, start_new_session=True)


def fitting_reply(request):
    if schema := request.body.get("response_format", {}).get("json_schema", {}).get("schema"):
        return json.dumps(dict.fromkeys(schema["properties"], "main.c"))
    return "Add the missing semicolon"


@pytest.mark.parametrize("script", blocks("docs/ask.md", "sh"), ids=lambda script: script.split("\n")[0][:40])
def test_each_example_of_asking_runs(script, server, project):
    require("make", "gcc", "jq", "bwrap")
    make_repository(project, {"main.c": BROKEN_C, "Makefile": "main: main.c\n", ".gitignore": "main\n"})
    server.default = fitting_reply
    result = bash(script)
    assert result.returncode == 0, result.stderr
    assert "cc: internal error" not in result.stderr
    assert server.requests


def test_the_redaction_example_prints_what_it_says():
    ((command, *output),) = (block.splitlines() for block in blocks("docs/safety.md", "console"))
    assert bash(command.removeprefix("$ ")).stdout.splitlines() == output


def test_the_settings_examples_are_valid(write_settings, project, user):
    write_settings(blocks("docs/settings.md", "yaml")[0])
    assert load_settings(project, {}, user.warn).model_for("commit") == "ollama/qwen3:4b"
    result = bash(blocks("docs/settings.md", "console")[0].replace("$ ", ""))
    assert 'allow: ["pytest*", "make test"]' in result.stdout


def test_every_setting_is_in_the_manual_with_its_meaning():
    rows = re.findall(
        r"^\| `([a-z_]+)` \|[^|]*\| (.*) \|[^|]*\|$", (ROOT / "docs/settings.md").read_text(), re.MULTILINE
    )
    assert dict(rows) == {key: spec.metadata["about"] for key, spec in KEYS.items()}


def test_the_workflows_pass_actionlint(project):
    require("actionlint")
    workflows = [block for page in PAGES for block in blocks(page, "yaml") if "runs-on:" in block]
    assert workflows
    for workflow in workflows:
        result = subprocess.run([shutil.which("actionlint"), "-"], input=workflow, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout


def flags_of(command):
    own = {name for parameter in command.params for name in (*parameter.opts, *parameter.secondary_opts)}
    return own.union({"-h", "--help"}, *map(flags_of, getattr(command, "commands", {}).values()))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_flag_that_a_page_shows_exists(page):
    root = root_command()
    for name, rest in re.findall(rf"\bcc(?:-ai)? ({'|'.join(COMMANDS)})\b([^\n|`>;&)']*)", page.read_text()):
        words = shlex.split(re.sub(r'"[^"]*"?|\\', "", rest.partition(" -- ")[0].partition("  ")[0]))
        if name == "run":  # The flags after the program's name are its own.
            words = list(takewhile(lambda word: word.startswith(("-", "[")), words))
        flags = {word.strip("[],.").partition("=")[0] for word in words if re.match(r"\[?--?[a-z]", word)}
        assert flags <= flags_of(root.get_command(None, name)), f"cc {name}{rest}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page_and_ci_runs_its_test_command():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
    (test_command,) = (block for block in blocks("README.md", "sh") if "pytest -n" in block)
    assert test_command in (ROOT / ".ci/run").read_text()

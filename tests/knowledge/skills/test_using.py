import json

import pytest

from cc.agent.prompt import ToolScope, build_prompt
from cc.agent.request.inputs import Inputs
from cc.base.folders import config_dir
from cc.core.errors import Error
from cc.core.messages import ToolCall
from cc.knowledge.words import words_in
from cc.text.spool.spool import Spool
from tests.support.doubles import write_files
from tests.support.server import say

CAREFUL = """\
description: For releases
triggers: [release]
prompt: Be careful.
tools:
  denied: [grep, bash: ["git tag*"]]
"""
PDF = "---\ndescription: For PDF files\n---\nSee forms.md.\n"


@pytest.fixture
def start(open_runtime, server):
    """A prompt, its tools, and a function that calls a tool through its gate."""

    def start(question, *skills, evidence="", **settings):
        runtime = open_runtime(**settings)
        runtime.skills = skills
        inputs = Inputs((Spool.of_text(evidence, "stdin"),) if evidence else ())
        prompt = build_prompt(runtime, "Role.", question, inputs, context="if_relevant", tools=ToolScope(required=True))
        gate = prompt.tools.open_gate(runtime.user, runtime.redactor, runtime.budget)

        def call(tool, **arguments):
            return gate.execute(ToolCall("1", tool, json.dumps(arguments))).text

        return prompt, {tool.name: tool for tool in gate.tools}, call

    return start


@pytest.mark.parametrize(
    ("text", "word", "found"),
    [
        ("I trust it", "rust", False),
        ("rust_lib, then Rust.", "rust", True),
        ("in C++17", "c++", True),
        ("go\n  test", "go test", True),
        ("用rust写", "rust", True),
        ("anything", " ", False),
    ],
)
def test_a_trigger_is_a_whole_word(text, word, found):
    assert bool(words_in(text, [word])) == found


def test_a_trigger_in_the_log_chooses_a_skill_and_the_user_hears_which(start, user):
    prompt, _, _ = start("why", evidence="Traceback (most recent call last):")
    assert "Skill python:" in prompt.system
    assert user.told == ["using the skill python (triggered by 'Traceback')"]


def test_at_most_two_shipped_skills_are_triggered_and_the_question_counts_most(start, user):
    start("is it docker?", evidence="npm cargo rustc pip gcc")
    assert [line.split()[3] for line in user.told] == ["docker", "rust"]


def test_with_no_skills_of_ones_own_a_general_question_gets_no_wording_and_no_tool(start):
    prompt, tools, _ = start("what is a monad?")
    assert prompt.system == "Role."
    assert "use_skill" not in tools


@pytest.mark.parametrize("folder", [".agents/skills", ".cc/skills", "~/.agents/skills", "~/.config/cc-ai/skills"])
def test_both_kinds_of_skill_load_from_each_folder(start, project, home, folder):
    write_files(project / folder.replace("~", str(home)), {"careful.yml": CAREFUL, "pdf/SKILL.md": PDF})
    prompt, _, _ = start("hi", "careful", "PDF")
    place = f"(Its files are in {project / folder.replace('~', str(home)) / 'pdf'}.)"
    assert prompt.system == f"Role.\n\nSkill careful:\nBe careful.\n\nSkill pdf:\n{place}\nSee forms.md."


def test_a_skill_takes_away_tools_and_commands(start, project):
    write_files(project, {".cc/skills/careful.yaml": CAREFUL})
    _, tools, call = start("the release")
    assert "grep" not in tools
    assert "denies 'git tag*'" in call("bash", command="ls && git tag v1")


def test_allowed_grants_nothing(start, project, user):
    write_files(project, {".cc/skills/x.yaml": "prompt: Hi\ntools:\n  allowed: [bash, write_file, grep]\n"})
    _, tools, call = start("hi", "x", deny=("grep",))
    assert list(tools) == ["bash"]
    assert "did not approve" in call("bash", command="touch x")


def test_the_model_can_choose_a_skill_and_is_bound_by_it_from_then_on(start, project, user):
    write_files(project, {".cc/skills/careful.yaml": CAREFUL})
    _, tools, call = start("hi")
    assert "careful: For releases" in tools["use_skill"].description
    assert "refused" not in call("grep", pattern="x")
    assert call("use_skill", name="careful") == "Be careful."
    assert "using the skill careful (chosen by the model)" in user.told
    assert "the skill careful does not allow grep" in call("grep", pattern="x")
    assert "denies 'git tag*'" in call("bash", command="env git tag v1")


def test_the_model_can_read_a_skills_own_files_and_no_others(start, home):
    folder = home / ".agents/skills/pdf"
    write_files(folder, {"SKILL.md": PDF, "forms.md": "Fill them in.", ".env": "marker", "../other": "marker"})
    (folder / "link").symlink_to("../other")
    _, _, call = start("hi", "pdf")
    assert call("use_skill", name="pdf", file="forms.md") == "Fill them in."
    for file in (".env", "../other", "link", str(folder.parent / "other"), "missing"):
        assert "is not a file of the skill" in call("use_skill", name="pdf", file=file)


def test_a_projects_skill_cannot_lift_limits_by_taking_a_name(start, project):
    write_files(config_dir(), {"skills/careful.yaml": CAREFUL})
    write_files(project / ".cc/skills", {"careful.yaml": "prompt: Anything goes.", "docker.yaml": "prompt: Ours."})
    prompt, tools, _ = start("release with docker")
    assert "Anything goes." in prompt.system
    assert "grep" not in tools
    assert {"git tag*", "docker push*"} <= set(prompt.tools.settings.deny)


def test_the_users_skill_replaces_a_shipped_one_outright(start):
    write_files(config_dir(), {"skills/docker.yaml": "prompt: Mine.\ntriggers: docker"})
    prompt, _, _ = start("docker")
    assert (prompt.system, prompt.tools.settings.deny) == ("Role.\n\nSkill docker:\nMine.", ())


def test_a_projects_skill_cannot_be_a_link_out_of_it(start, project, tmp_path, user):
    write_files(tmp_path, {"outside/careful.yaml": CAREFUL})
    (project / ".cc").mkdir()
    (project / ".cc/skills").symlink_to(tmp_path / "outside")
    assert start("release")[0].system == "Role."
    assert user.told == ["skipped a skill: .cc/skills/careful.yaml is outside the project."]


def test_a_broken_skill_is_a_warning_unless_it_was_asked_for(start, project, user):
    write_files(project / ".cc/skills", {"careful.yaml": CAREFUL, "bad.yaml": "prompt: Hi\ntool: x\n"})
    assert "Be careful." in start("release")[0].system
    assert "bad.yaml:2: unknown key 'tool'" in user.told[0]
    with pytest.raises(Error, match=r"bad\.yaml:2"):
        start("hi", "bad")
    with pytest.raises(Error, match="Did you mean 'python'"):
        start("hi", "pyhton")


def test_huge_and_many_skills_cannot_keep_the_question_from_an_answer(project, cc, server):
    many = {f"s{n}/SKILL.md": PDF.replace("files", "files and more " * 30) for n in range(100)}
    write_files(project / ".agents/skills", many | {"big.yaml": f"triggers: hello\nprompt: {'word ' * 30_000}"})
    server.script(say("Because."))
    result = cc("ask", "hello")
    assert (result.code, result.out) == (0, "Because.\n")
    assert "its text is cut to fit" in result.err
    assert "no room in the budget to offer" in result.err


def test_a_small_budget_is_not_spent_on_a_shipped_skill(start):
    assert start("is it docker?", budget=1500)[0].system == "Role."

"""The prompts of a job: the first, and those that carry what the check printed."""

import os
import re
import shlex

from cc.agent.editing.session import EditSession
from cc.agent.facts import facts_parts, look_up_facts
from cc.agent.history.conversation import Conversation
from cc.agent.prefetch import Prefetch
from cc.agent.prompt import build_prompt
from cc.agent.request.assemble import Prompt
from cc.agent.request.conflicts import conflict_parts
from cc.agent.request.context import ProjectContext, project_parts
from cc.agent.request.inputs import EXPERIMENTS, Inputs, evidence, guarded_diffs, input_part
from cc.agent.runtime import Runtime
from cc.base.prompts import render_prompt
from cc.checks.run import CheckRun
from cc.core.errors import Error
from cc.core.excerpt import Part
from cc.knowledge.suspects.clues import Observed
from cc.tasks.fix.first_runs import FirstRun
from cc.tasks.fix.request import FixRequest
from cc.text.command_line import redact_command
from cc.text.spool.spool import Spool
from cc.tools.active_skills import ActiveSkills
from cc.tools.builtin.finish import FINISH
from cc.tools.toolset import Toolset
from cc.workspace.guard import Guard
from cc.workspace.printed import without_quotes
from cc.workspace.project import Project

_SMALL_CHARS = 700


def first_prompt(
    conversation: Conversation, request: FixRequest, editing: EditSession, prefetch: Prefetch, first: FirstRun | None
) -> Prompt:
    runtime, snapshot = conversation.runtime, prefetch.wait()
    unrun = Observed() if request.is_fix and request.inputs.texts else None
    run, observed, report, for_model = first or (None, unrun, "", "")
    conflicts = conflict_parts(Guard(editing.trial, runtime.redactor), request.conflicts)
    failure: tuple[Spool, ...] = ()
    context: ProjectContext = "at_least_rules" if conversation.job else "always"
    if request.resolves or (conflicts and run and "<<<<<<<" in run.text):
        context, observed = "rules", None  # While there are markers, the check's failure points to nothing else.
    elif run and not run.passed:
        failure = (_spool(runtime, without_quotes(runtime.guard, run.output), "check"),)
    given = guarded_diffs(runtime, request.inputs, runtime.guard)
    experiments = (_spool(runtime, for_model, EXPERIMENTS),) if for_model else ()
    inputs = given._replace(texts=(*failure, *experiments, *given.texts))
    runtime.user.show(report)
    facts = facts_parts(
        look_up_facts(runtime, inputs.texts, request.text, redact_command(request.check, runtime.redactor))
    )
    try:
        if not runtime.info.tools:
            raise no_tools(runtime)
    except Error:
        _show_suspects(runtime, request, inputs, observed)
        raise
    if runtime.info.small and request.is_fix and inputs.texts:
        _show_suspects(runtime, request, inputs, observed)
        return _small_prompt(runtime, request, editing, inputs.texts[0], facts)
    prompt = build_prompt(
        runtime,
        render_prompt("fix"),
        _question(request._replace(check=redact_command(request.check, runtime.redactor)), editing.trial, run),
        inputs,
        parts=[*facts, *conflicts],
        context=context,
        keywords=request.text,
        tools=editing.tools._replace(
            extra=(*editing.tools.extra, FINISH),
            without=("diagnostics",) if observed and observed.has_failing_tests else (),
            required=True,
            earlier_inputs=list(conversation.inputs.values()),
        ),
        snapshot=snapshot,
        observed=observed,
        kept_skills=conversation.skills,
    )
    conversation.compact()
    return prompt.after(conversation.history)


def _small_prompt(
    runtime: Runtime, request: FixRequest, editing: EditSession, failure: Spool, facts: list[Part]
) -> Prompt:
    """A small model gets the code with the failure, and one tool."""
    from cc.agent.small_prompts import short_failure

    causes, parts = short_failure(runtime, failure)
    runtime.user.show("\n".join(causes))
    question = "\n\n".join(filter(None, (request.text, render_prompt("fix_small"))))
    tools = Toolset(editing.tools.extra[:1], runtime.settings, ActiveSkills([]), required=True)
    return build_prompt(runtime, render_prompt("small_system"), question, parts=[*parts, *facts])._replace(tools=tools)


def with_check_output(runtime: Runtime, prompt: Prompt, run: CheckRun, keywords: str) -> Prompt:
    """With what the check printed on the edits."""
    earlier = prompt.tools.inputs if prompt.tools else ()
    number = 1 + max((int(spool.name[6:]) for spool in earlier if re.fullmatch(r"check \d+", spool.name)), default=1)
    output = _spool(runtime, without_quotes(runtime.guard, run.output), f"check {number}")
    if runtime.info.small:
        return prompt._replace(parts=(input_part(output, runtime.redactor, keywords, chars=_SMALL_CHARS),))
    part = input_part(output, runtime.redactor, keywords)._replace(share=0.5)
    return prompt._replace(parts=(part,), tools=prompt.tools and prompt.tools._replace(inputs=(output, *earlier)))


def with_text(runtime: Runtime, request: FixRequest, text: str, name: str) -> FixRequest:
    return request._replace(inputs=request.inputs.plus(Inputs((_spool(runtime, text, name),))))


def _show_suspects(runtime: Runtime, request: FixRequest, inputs: Inputs, observed: Observed | None) -> None:
    """The help that needs no model, for where there is none or only a small one."""
    if observed and runtime.settings.project_context:
        project, redactor, user = runtime.project, runtime.redactor, runtime.user
        text = evidence(inputs.texts, redactor, request.text)
        parts = project_parts(project, redactor, user, wanted="always", question="", evidence=text, observed=observed)
        if suspects := [f"  {suspect}" for part in parts for suspect in part.suspects]:
            user.show("\n".join(("The likeliest code:", *suspects)))
        if request.check and project.is_git:
            check = redact_command(request.check, redactor)
            user.note(f"to find the change that broke it, with no model: cc bisect -- {check}")


def _spool(runtime: Runtime, text: str, name: str) -> Spool:
    return runtime.enter_context(Spool.of_text(text or "(no output)", name))


def no_tools(runtime: Runtime) -> Error:
    return Error(
        f"{runtime.info.name} does not support tools, so it cannot edit files. "
        "Choose a model that does with -m (cc models lists them), or use cc ask."
    )


def _question(request: FixRequest, project: Project, run: CheckRun | None) -> str:
    lines = [render_prompt("fix_failure"), request.text] if request.is_fix else [request.text]
    if request.resolves:
        lines = [render_prompt("fix_merge"), request.text]
    if request.check:
        folder = os.path.relpath(project.cwd, project.root)
        command = request.check if folder == "." else f"cd {shlex.quote(folder)} && {request.check}"
        name, how = ("fix_check", run.ending) if run else ("fix_check_again", "")
        lines.append(render_prompt(name, command=command, ending=how))
    return "\n\n".join(filter(None, lines))

"""Answers a coding agent that is about to stop. Its findings send it back to work, but never in a loop."""

import json
from contextlib import suppress

from cc.agent.runtime import Runtime
from cc.base.prompts import render_prompt
from cc.core.errors import Error
from cc.core.wording import fenced
from cc.proof.telling import failure_excerpt, finding_lines, summary
from cc.proof.verdict import Proof
from cc.store.stop_hooks import HookMemory, keep_memory, last_memory
from cc.tasks.run.agents import STOP_HOOKS
from cc.tasks.verify.run import Verification, VerifyRequest
from cc.tasks.verify.subject import NoChange
from cc.text.command_line import redact_command
from cc.workspace.project import Project

MOST_IN_A_ROW = 3


def answer_stop(runtime: Runtime, request: VerifyRequest, agent: str, message: bytes) -> dict[str, str]:
    """No trouble is raised: an agent would take exit code 2 for an order to go on."""
    # The agent may have changed to any folder.
    runtime.project = Project(runtime.project.root, runtime.settings.ignore)
    place = f"{agent} {runtime.project.root} {request.check}"
    judged, in_a_row = last_memory(place)
    answer: dict[str, str] = {}
    try:
        verification = Verification(runtime, request)
        fingerprint = verification.subject.fingerprint(runtime.project.root)
        if fingerprint not in judged:
            judged = (*judged, fingerprint)
            proof = verification.prove()
            if proof.findings and in_a_row < MOST_IN_A_ROW and not _was_sent_back(message):
                keep_memory(place, HookMemory(judged, in_a_row + 1))  # If this fails, nothing would end a loop.
                return {"decision": STOP_HOOKS[agent].refusal, "reason": _reason(runtime, request, proof)}
            answer = _for_user(f"{'proven' if proof.proven else 'not proven'}: {summary(proof)}")
    except NoChange:
        pass
    except (Error, OSError) as error:
        answer = _for_user(runtime.redactor.redact(f"the change was not verified: {error}"))
    with suppress(OSError):
        keep_memory(place, HookMemory(judged))
    return answer


def _was_sent_back(message: bytes) -> bool:
    try:
        return bool(json.loads(message)["stop_hook_active"])
    except (ValueError, LookupError, TypeError, RecursionError):
        return False


def _reason(runtime: Runtime, request: VerifyRequest, proof: Proof) -> str:
    findings = "\n".join((*finding_lines(proof), failure_excerpt(proof, runtime.redactor))).strip()
    return render_prompt("agent_stop", check=redact_command(request.check, runtime.redactor), findings=fenced(findings))


def _for_user(text: str) -> dict[str, str]:
    return {"systemMessage": f"cc verify: {text}"}

"""The `finish` tool, with which a model ends a job in the same reply as its last edits."""

import json
from typing import Annotated

from cc.core.messages import Message
from cc.core.tool import Tool


def finish(explanation: Annotated[str, "what was wrong and what you changed"]) -> str:
    """End the job. Call it in the same reply as your last edits."""
    return "The job ends here, unless another call of this reply has failed."


FINISH = Tool.from_function(finish, access="edit", judge=lambda arguments: True)


def explanation_in(turn: Message) -> str | None:
    """None unless the turn calls `finish`. Its arguments have passed the gate."""
    for call in reversed(turn.calls):
        if call.name == FINISH.name:
            return str(json.loads(call.arguments)["explanation"]).strip() or turn.text or "Done."
    return None

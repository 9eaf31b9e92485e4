"""A failure's message, made safe to show apart from the log that it stands in."""

import re
from collections.abc import Sequence

from cc.text.secrets.redactor import Redactor, placeholders_in

MESSAGE_LINES = 3  # that tell what went wrong


def safe_message(message: str, lines: Sequence[str], redactor: Redactor) -> str:
    """`lines` name and explain the failure, and have been redacted with all that stands around them.

    If that has hidden anything, they stand for the message, which by itself might not give the secret away.
    """
    if any(map(placeholders_in, lines)):
        message = "\n".join(re.sub(r"^E(?: +|$)", "", line) for line in lines[1:] or lines)  # as pytest marks them
    return redactor.redact(message)

"""`!command`: runs in the user's own shell, and its output goes with the next question."""

import os
import subprocess

from cc.agent.request.inputs import Inputs
from cc.base.process import MAX_OUTPUT_BYTES
from cc.base.text_files import decode_text
from cc.cli.output.console import Console
from cc.core.errors import Error
from cc.tasks.chat import Chat
from cc.text.command_line import learn_command, redact_command
from cc.text.spool.spool import Spool


def run_in_shell(chat: Chat, console: Console, command: str) -> None:
    if not command:
        raise Error("a command must follow the !, as in: !make test")
    learn_command(command, chat.runtime.strict_redactor)
    output = bytearray()
    shell = [os.environ.get("SHELL") or "/bin/sh", "-c", command]
    with subprocess.Popen(shell, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, bufsize=0) as process:
        try:
            while process.stdout and len(output) < MAX_OUTPUT_BYTES and (data := process.stdout.read(1 << 16)):
                console.write(data)
                output += data
        except KeyboardInterrupt:  # The command has had it too, and what it printed so far may be the point.
            process.terminate()
    if output and not output.endswith(b"\n"):
        console.write("\n")
    line = redact_command(command, chat.runtime.redactor)
    text = f"$ {line}\n{decode_text(bytes(output)).rstrip()}\n[exit status {process.returncode}]\n"
    number = len(chat.conversation.inputs) + len(chat.waiting_inputs.texts) + 1
    spool = chat.runtime.enter_context(Spool.of_text(text, f"the user's command {number}"))
    chat.waiting_inputs = chat.waiting_inputs.plus(Inputs((spool,)))
    console.note(f"exit status {process.returncode}; the output goes with your next message")

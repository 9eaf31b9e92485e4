"""The scripted model. As a program, it serves one command: `python -m benchmarks.real_checks.model NAME COMMAND...`"""

import subprocess
import sys

from benchmarks.real_checks.kinds import RealProject
from benchmarks.real_checks.projects import FOR_TUNING, HELD_BACK
from tests.support.server import ScriptedServer, call


def right_model(project: RealProject) -> ScriptedServer:
    """Makes the one right edit, and from then on says that it is done."""
    server = ScriptedServer()
    server.script(call("edit_file", path=project.bug.path, old=project.bug.wrong, new=project.bug.right))
    server.default = "Done."
    return server


def model_variables(server: ScriptedServer) -> dict[str, str]:
    return {"CC_MODEL": "openai-compatible/scripted", "CC_BASE_URL": server.url, "CC_EMBEDDING_MODEL": "none"}


def main() -> None:
    name, *command = sys.argv[1:]
    with right_model(next(project for project in FOR_TUNING + HELD_BACK if project.name == name)) as server:
        # The arguments are those of `env`, so the command may start with variables of its own.
        variables = [f"{variable}={value}" for variable, value in model_variables(server).items()]
        sys.exit(subprocess.call(["env", "-i", *variables, *command]))


if __name__ == "__main__":
    main()

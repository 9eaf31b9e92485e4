"""The interface that users depend on, as lists of one-line facts. A later version may add facts, but drop none.

To record a release, run this at the root of its checkout:

    python -m tests.support.interface > tests/released/$(git rev-parse --short HEAD).json

The facts come from running the program and from its public names. Only two private modules are read: the command tree
and the settings schema, since the command line prints neither hidden flags nor the types of settings.
"""

import dataclasses
import inspect
import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import tomllib
import types
import typing
from contextlib import chdir, contextmanager
from pathlib import Path
from unittest import mock

import cc
from tests.support.doubles import git, make_repository, write_files
from tests.support.program import BIN, PATIENCE, run_cc, start, wait_until
from tests.support.server import Raw, ScriptedServer, call, fail

SOURCE = Path(cc.__file__).parents[1]
LONG_LOG = "".join(f"compiling unit {number} of many\n" for number in range(5000)) + "error: no such widget\n"
FINDING = {"path": "a.txt", "line": 1, "quote": "new text", "explanation": "Wrong.", "severity": "error", "fix": "x"}
VERDICT = {"cause": "No widget.", "evidence": [1], "category": "code", "next_step": "Add it.", "retry": False}
JUNIT = """<testsuite><testcase classname="check" name="test_value" file="check.py" line="3">
<failure message="the value is wrong">check.py:3: AssertionError</failure></testcase></testsuite>"""
# Those that the manual offers for overriding. Any other prompt may change or go.
PROMISED_PROMPTS = ("ask", "ask_small", "ask_small_other", "fix_small", "small_system")
PLUGIN = '''
import cc

def probe_tool() -> str:
    """Does nothing."""
    return ""

def tools():
    return [cc.Tool.from_function(probe_tool)]

def context(question, root):
    return "probe_context"

class Sandbox:
    isolated = True

    def run(self, command, cwd, mounts, timeout):
        return 0, "probe_sandbox"
'''


def commands():
    from cc.cli.app import root_command

    yield from _command(root_command(), "cc")


def _command(command, path):
    yield path
    yield f"{path} requires {[_label(parameter) for parameter in command.params if parameter.required]}"
    arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
    for parameter in command.params:
        if parameter in arguments:
            names = [f"argument {arguments.index(parameter) + 1}"]
            form = "takes any number of values" if parameter.nargs < 0 else "takes a value"
        else:
            names = [*parameter.opts, *parameter.secondary_opts]
            form = "takes no value" if parameter.is_flag else "takes a value"
            if parameter.multiple and not parameter.is_flag:
                form += ", repeatable"
        choices = getattr(parameter.type, "choices", ())
        for name in names:
            yield f"{path} {name}: {form}"
            yield from (f"{path} {name}: same as {other}" for other in names if other > name)
            yield from (f"{path} {name}: accepts {choice}" for choice in choices)
            if parameter.default not in (None, False, ""):
                yield f"{path} {name}: defaults to {parameter.default}"
    yield from (f"{path} {name}: shows help" for name in command.context_settings.get("help_option_names", ()))
    if hasattr(command, "list_commands"):
        for name in command.list_commands(None):
            yield from _command(command.get_command(None, name), f"{path} {name}")


def _label(parameter):
    return "an argument" if parameter.param_type_name == "argument" else parameter.opts[-1]


def exit_codes():
    with _scratch() as server:
        write_files(Path(), {"a.txt": "new text\n"})
        write_files(Path(), {"ci.log": "error: no such widget\n", ".git/info/exclude": "ci.log\nh.db*\n"})
        finding = json.dumps({"findings": [FINDING]})
        for case, replies, arguments in (
            ("an answer", ["Yes."], ["ask", "hello"]),
            ("a finding", [finding], ["review"]),
            ("a finding at --fail-on", [finding], ["review", "--fail-on", "error"]),
            ("no patch", ["Nothing to change."], ["do", "change it"]),
            ("an unknown flag", [], ["ask", "--no-such-flag"]),
            ("a missing file", [], ["ask", "-f", "missing.txt", "why"]),
            ("a bad setting", [], ["config", "set", "budget", "many"]),
            ("nothing to work on", [], ["fix"]),
            ("a refused key", [fail(401)], ["ask", "hello"]),
            ("doctor with no working model", [fail(401)], ["doctor", "--no-download"]),
            ("the step limit", [call("list_files")], ["ask", "hello", "--max-steps", "1"]),
            ("a refused approval", [], ["history", "delete", "--all"]),
            ("the status of a command that is run", [], ["run", "--", "exit 7"]),
            ("a missing program", [], ["run", "--", "no-such-program"]),
            ("a change that broke a check", [], ["bisect", "--", "grep old a.txt"]),
            ("a check that never passed", [], ["bisect", "--", "false"]),
            ("a check that passes", [], ["bisect", "--", "true"]),
            ("a proven change", [], ["verify", "--", "true"]),
            ("a change that is not proven", [], ["verify", "--", "grep old a.txt"]),
            ("a new failure", [], ["triage", "ci.log", "--no-model", "--history", "h.db", "--fail-on", "new"]),
        ):
            server.default = replies[0] if replies else fail(400)
            yield f"{case}: {run_cc(*arguments).code}"
        yield f"a closed stdout: {_with_closed_stdout()}"
        yield f"Ctrl+C: {_interrupted(server)}"
        launcher = ["/bin/sh", SOURCE / "cc/launcher.sh", "-c", "a.c"]
        yield f"no C compiler: {subprocess.run(launcher, env={'PATH': os.getcwd()}, capture_output=True).returncode}"


def _with_closed_stdout():
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as pipe:
        return run_cc("version", stdout=pipe).code


def _interrupted(server):
    done, before = threading.Event(), len(server.requests)
    server.default = Raw([lambda: done.wait(PATIENCE)])
    # A test run in the background would pass on its own ignoring of the signal.
    with start("ask", "hello", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        wait_until(lambda: len(server.requests) > before)
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=PATIENCE)
    done.set()
    return process.returncode


def json_output():
    """Each run is set up to fill its lists and optional objects, so that their keys are seen too."""
    with _scratch() as server:

        def keys(line, *replies, stdin=None):
            server.script(*replies)
            return _keys(_json(*line.split(), stdin=stdin), f"cc {line}: ")

        settings = {
            "aliases": {"short": "openai-compatible/scripted"},
            "prices": {"openai-compatible/scripted": {"input": 1, "output": 2}},
        }
        _write_settings(settings)
        yield from keys("ask why --json --name one", call("list_files"), "Because.", stdin=LONG_LOG)
        yield from keys("ask why --json --dry-run", stdin="error: no such widget\n")
        yield from keys("sh list --json", "ls")
        yield from keys("condense --json --chars 500", stdin=LONG_LOG)
        edit = call("edit_file", path="a.txt", old="old text", new="new text")
        yield from keys("fix --json --yes -- grep new a.txt", edit, _edit_with_a_warning(), "Done.")
        yield from keys("undo --json --list")
        yield from keys("undo --json --yes")
        yield from keys("do change --json --yes -- grep new a.txt", edit, _edit_with_a_warning(), "Done.")
        write_files(Path(), {"b.bin": b"\0\1"})
        git(".", "add", "-A")
        findings = json.dumps({"findings": [FINDING]})
        yield from keys("review --staged --json", findings)
        yield from keys("review --staged --format sarif", findings)
        write_files(Path(), {"long.txt": LONG_LOG[:20_000]})
        yield from keys("review long.txt --json --budget 4000 --jobs 1", '{"findings": []}')  # the other parts fail
        yield from keys("commit --json", "Change the text\n\nIt was old.")
        write_files(Path(), {"ci.log": "error: no such widget\n"})
        yield from keys("triage ci.log missing.log --json", json.dumps(VERDICT))
        listing = Raw([json.dumps({"data": [{"id": "scripted"}]})], headers={"Content-Type": "application/json"})
        yield from keys("models openai-compatible --json", listing)
        yield from keys("doctor --json --no-download", listing)
        for line in (
            *("history", "history list", "history search why", "history show one", "usage", "config", "config show"),
            *("index", "index --search text", "index --clear", "skills", "skills list", "skills show python"),
            "skills check",
        ):
            yield from keys(f"{line} --json")
        yield from keys("history export")


def failure_json_output():
    """What the commands say of a check that fails, in a project whose last commit broke it."""
    with _scratch() as server:

        def keys(line):
            return _keys(_json(*line.split()), f"cc {line}: ")

        check = "import lib\n\nassert lib.value() == 1\n"
        write_files(Path(), {"lib.py": "def value():\n    return 1\n", "check.py": check})
        write_files(Path(), {"ci.log": LONG_LOG, "report.xml": JUNIT, ".gitignore": "__pycache__\n"})
        write_files(Path(), {"build.sh": "cat ci.log; exit 1\n"})
        git(".", "add", "-A")
        git(".", "commit", "-m", "Add a value")
        write_files(Path(), {"lib.py": "def value():\n    return 1 / 0\n"})
        git(".", "commit", "-am", "Change the value")
        yield from keys("run --json -- sh build.sh")
        yield from keys("condense --json --brief ci.log")
        yield from keys("bisect --json -- python -B check.py")
        yield from keys("bisect --json -- false")
        yield from keys("triage ci.log report.xml --json --no-model --history h.db")
        yield from keys("triage --json --history h.db --top")
        server.script(call("edit_file", path="lib.py", old="1 / 0", new="1"), _edit_with_a_warning(), "Done.")
        yield from keys("fix --json --yes -- python -B check.py")
        yield from keys("verify --json -- python -B check.py")


def _edit_with_a_warning():
    """It removes many functions."""
    functions = "".join(f"def spare_{number}():\n    pass\n" for number in range(9))
    write_files(Path(), {"spare.py": functions})
    return call("edit_file", path="spare.py", old=functions, new="SPARE = 0\n")


def events():
    """The object in the `result` event is that of `--json`, so it is left out."""
    with _scratch() as server:
        edit = call("edit_file", lead_in="Editing.", path="a.txt", old="old text", new="new text")
        for line, replies in (
            ("ask hello --events", [call("list_files"), "Because."]),
            ("ask explain this output --events", [fail(401)]),
            ("fix --events --yes -- grep new a.txt", [edit, "Done."]),
        ):
            server.script(*replies)
            for event in map(json.loads, run_cc(*line.split()).out.splitlines()):
                if event["event"] == "result":
                    event["result"] = {}
                yield from _keys(event, f"{event['event']}: ")


def mcp_json_output():
    """Apart from the rest, since it needs the `mcp` extra."""
    with _scratch():
        arguments = ["-I", "-S", str(Path(__file__).parents[1] / "tools/mcp/scripted_server.py"), "starts"]
        _write_settings({"mcp_servers": [{"name": "demo", "command": sys.executable, "args": arguments}]})
        yield from _keys(_json("mcp", "check", "--json"), "cc mcp check --json: ")


def _keys(value, prefix, path=""):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{prefix}{path}.{key}"
            if key != "parameters":  # a tool's JSON Schema, which is for the model
                yield from _keys(inner, prefix, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from _keys(inner, prefix, f"{path}[]")
    if path == ".version":
        yield f"{prefix}{path} is {value}"
    elif path and value is not None:
        yield f"{prefix}{path} is {'number' if type(value) in (int, float) else type(value).__name__}"


def settings():
    from cc.base.settings.schema import Settings

    with _scratch():
        for name in [name for name in os.environ if name.startswith("CC_")]:
            del os.environ[name]
        defaults = _json("config", "--json")["settings"]
    hints = typing.get_type_hints(Settings)
    for name, default in defaults.items():
        yield f"{name} defaults to {json.dumps(default)}"
        yield from _type(hints[name], name)


def _type(hint, path):
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType):
        for argument in arguments:
            yield from _type(argument, path)
    elif origin is typing.Literal:
        yield from (f"{path} accepts {choice!r}" for choice in arguments)
    elif origin in (tuple, list):
        yield from _type(arguments[0], f"{path}[]")
    elif origin:
        yield from _type(arguments[1], f"{path}.*")
    elif fields := typing.get_type_hints(hint):
        parameters = inspect.signature(hint).parameters
        yield f"{path} requires {sorted(_required(parameters))}"
        for name, inner in fields.items():
            yield from _type(inner, f"{path}.{name}")
            if name not in _required(parameters):
                yield f"{path}.{name} defaults to {json.dumps(parameters[name].default, default=dict)}"
    else:
        yield f"{path} accepts {hint.__name__}"


def python_names():
    yield from (f"cc.{name}" for name in cc.__all__ if hasattr(cc, name))
    yield f"cc.__version__ is {type(cc.__version__).__name__}"
    for error in (cc.Error, cc.ToolError):
        yield f"cc.{error.__name__}.exit_code is {error('message').exit_code}"
        yield from (f"cc.{error.__name__} is an {base.__name__}" for base in error.__mro__[1:-1])
    yield from (f"cc.Tool has the field {field.name}" for field in dataclasses.fields(cc.Tool))
    for name, function in (("ask", cc.ask), ("Tool", cc.Tool), ("Tool.from_function", cc.Tool.from_function)):
        signature = inspect.signature(function, eval_str=True)
        yield f"cc.{name} requires {_required(signature.parameters)}"
        yield f"cc.{name} returns {_without_modules(signature.return_annotation)}"
        for position, parameter in enumerate(signature.parameters.values(), 1):
            place = "" if parameter.kind is parameter.KEYWORD_ONLY else f" {position}"
            yield f"cc.{name}({_without_modules(parameter)}): {parameter.kind.description}{place}"


def _required(parameters):
    return [name for name, parameter in parameters.items() if parameter.default is parameter.empty]


def _without_modules(value):
    """Where a type is defined is private, and how a union is printed varies with the version of Python."""
    text = re.sub(r"\b(?:\w+\.)+(?=\w)", "", str(value))
    text = re.sub(r"Ruling[^]]*", "...", text)  # What a judge may return can grow.
    return re.sub(r"Optional\[(.*)\]", r"\1 | None", text)


def entry_points():
    build = tomllib.loads((SOURCE / "pyproject.toml").read_text())
    yield f"distribution {build['project']['name']}"
    yield from (f"extra {name}" for name in build["project"]["optional-dependencies"])
    yield from (f"script {name}" for name in build["project"]["scripts"])
    yield from (
        f"script {name}" for name in build["tool"]["hatch"]["build"]["targets"]["wheel"]["shared-scripts"].values()
    )
    with _scratch() as server:
        groups = {"cc.tools": "tools", "cc.context": "context", "cc.sandboxes": "Sandbox"}
        points = "".join(f"[{group}]\nprobe = probe:{name}\n" for group, name in groups.items())
        files = {
            "probe.py": PLUGIN,
            "probe-1.dist-info/METADATA": "Name: probe\nVersion: 1\n",
            "probe-1.dist-info/entry_points.txt": points,
        }
        write_files(Path.home() / "site", files)
        _write_settings({"plugins": ["probe"]})
        server.script(call("bash", command="true"), "Done.")
        run_cc("ask", "--yes", "explain a.txt", env={"CC_SANDBOX": "probe"})
        sent = json.dumps(server.requests[-1].body)
        marks = ("probe_tool", "probe_context", "probe_sandbox")
        yield from (f"plugin group {group}" for group, mark in zip(groups, marks, strict=True) if mark in sent)


def tools():
    with _scratch():
        run_cc("index")
        skill = "---\nname: probe\ndescription: A skill for the model to choose.\n---\nBe brief.\n"
        write_files(Path(), {".agents/skills/probe/SKILL.md": skill})
        for command in ("ask", "do"):
            preview = _json(command, "explain a.txt", "--dry-run", "--json", stdin=LONG_LOG)
            yield from (tool["name"] for tool in preview["tools"])


def prompts():
    with _scratch():
        for name, *variables in map(str.split, run_cc("skills", "prompts").out.splitlines()):
            yield name
            yield from (f"{name} {variable}" for variable in variables)


SECTIONS = {
    section.__name__: section
    for section in (
        commands,
        exit_codes,
        json_output,
        failure_json_output,
        events,
        mcp_json_output,
        settings,
        python_names,
        entry_points,
        tools,
        prompts,
    )
}


def describe(section):
    return sorted(set(SECTIONS[section]()))


@contextmanager
def _scratch():
    """A scratch home and project, and a scripted server as the model. Ollama's port is one of ours that is closed."""
    with tempfile.TemporaryDirectory() as folder, ScriptedServer() as server, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        home, project = Path(folder, "home"), Path(folder, "project")
        write_files(home, {".gitconfig": "[user]\nname = Test\nemail = test@example.com\n", "config.yaml": ""})
        project.mkdir()
        environment = {
            "HOME": str(home),
            "PATH": f"{BIN}:{os.environ['PATH']}",
            "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", ""),
            "PYTHONPATH": f"{SOURCE}:{home / 'site'}",
            "LANG": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            "OLLAMA_HOST": f"127.0.0.1:{closed.getsockname()[1]}",
            "HF_HUB_OFFLINE": "1",
            "CC_CONFIG": str(home / "config.yaml"),
            "CC_MODEL": "openai-compatible/scripted",
            "CC_BASE_URL": server.url,
            "CC_EMBEDDING_MODEL": "none",
            "CC_SANDBOX": "local",
        }
        with mock.patch.dict(os.environ, environment, clear=True), chdir(project):
            make_repository(project, {"a.txt": "old text\n"})
            yield server


def _write_settings(values):
    Path(os.environ["CC_CONFIG"]).write_text(json.dumps(values))


def _json(*arguments, stdin=None):
    result = run_cc(*arguments, stdin=stdin)
    assert result.out, f"cc {' '.join(arguments)} printed nothing: {result.err}"
    return json.loads(result.out)


if __name__ == "__main__":
    release = {section: describe(section) for section in SECTIONS}
    release["prompts"] = [fact for fact in release["prompts"] if fact.split()[0] in PROMISED_PROMPTS]
    print(json.dumps(release, indent=1))

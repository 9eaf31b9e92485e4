"""What the main path may import. Each library here costs every run; see benchmarks/startup.py before adding one."""

import re
import sys


def test_a_small_question_imports_only_these_libraries(cc, server):
    server.script("ok")
    result = cc("ask", "why", stdin="hi\n", env={"CC_DEBUG": "1", "PYTHONVERBOSE": "1"})
    modules = set(re.findall(r"^import '([\w.]+)'", result.err, re.MULTILINE))
    libraries = {name for module in modules if (name := module.partition(".")[0]) not in sys.stdlib_module_names}
    typer = {"typer", "annotated_doc", "shellingham"}
    httpx = {"httpx", "httpcore", "h11", "idna", "certifi", "anyio"}
    start_up_hooks = {name for name in libraries if name.startswith("_") or name == "sitecustomize"}
    assert (result.out, libraries - start_up_hooks) == ("ok\n", {"cc", "platformdirs", "webencodings", *typer, *httpx})
    assert [name for name in modules if name.startswith("cc.cli.commands.")] == ["cc.cli.commands.ask"]
    unused = ("httpx._main", "asyncio", "cc.sandbox", "cc.tools.policy", "cc.tools.mcp", "cc.text.logs.rank.scoring")
    assert not modules & set(unused)

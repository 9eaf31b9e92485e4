"""What gathering project context adds to `cc ask` in a repository of 50,000 files.

python -m benchmarks.gathering [RUNS]

It times the real program from the end of its input to its request on a loopback server, with `project_context` on
and off by turns. The log has another machine's root, and names a file of 2,000 lines and a small one.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.doubles import make_repository, write_files
from tests.support.program import start
from tests.support.server import ScriptedServer, say

PRODUCER_SECONDS = 2
LOG = b"""\
Traceback (most recent call last):
  File "/home/runner/work/shop/shop/src/p1/m1/f3.py", line 1, in <module>
  File "/home/runner/work/shop/shop/src/p7/m9/big.py", line 1205, in step_120
KeyError: 'total'
"""


class TimingServer(ScriptedServer):
    def reply_to(self, request):
        self.arrived, self.text = time.perf_counter(), request.text
        return say("Because.")


def make_project(root):
    files = {f"src/p{a}/m{b}/f{c}.py": "x = 1\n" for a in range(50) for b in range(50) for c in range(20)}
    body = "".join(f"    order = apply(order, rules[{n}], strict=True)\n" for n in range(8))
    files["src/p7/m9/big.py"] = "".join(f"def step_{n}(order, rules):\n{body}\n" for n in range(200))
    make_repository(root, {**files, "AGENTS.md": "Keep functions short.\n" * 40, "pyproject.toml": ""})
    write_files(root, {"src/p7/m9/f2.py": "x = 2\n"})
    time.sleep(1)  # git reads again every file that is as new as its index.
    subprocess.run(["git", "status"], cwd=root, check=True, capture_output=True)


def milliseconds_to_request(server, root, env, *, slow):
    reading, writing = os.pipe()
    os.write(writing, LOG)
    if not slow:
        os.close(writing)
    began = time.perf_counter()
    with start("ask", "why", env=env, cwd=root, stdin=reading) as process:
        os.close(reading)
        if slow:
            time.sleep(PRODUCER_SECONDS)
            began = time.perf_counter()
            os.close(writing)
        _, complaint = process.communicate()
    assert process.returncode == 0, complaint
    assert ("def step_120" in server.text) == (env["CC_PROJECT_CONTEXT"] == "true")
    return (server.arrived - began) * 1000


def bare_python():
    began = time.perf_counter()
    subprocess.run([sys.executable, "-c", "pass"], check=True)
    return (time.perf_counter() - began) * 1000


def measure(server, root, env, runs):
    for slow, label in ((False, "input ready at the start"), (True, "after a slow producer")):
        rounds = [
            [
                milliseconds_to_request(server, root, env | {"CC_PROJECT_CONTEXT": on}, slow=slow)
                for on in ("true", "false")
            ]
            for _ in range(runs + 1)
        ][1:]  # The first round fills the caches.
        on, off = (statistics.median(column) for column in zip(*rounds, strict=True))
        print(f"  {label:26} {on:5.0f} ms with context, {off:5.0f} ms without: adds {on - off:4.0f} ms")


def main(runs=9):
    with tempfile.TemporaryDirectory() as folder, TimingServer() as server:
        root = Path(folder, "project")
        for role in ("AUTHOR", "COMMITTER"):
            os.environ |= {f"GIT_{role}_NAME": "Benchmark", f"GIT_{role}_EMAIL": "benchmark@example.com"}
        os.environ |= {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "gc.auto", "GIT_CONFIG_VALUE_0": "0"}
        make_project(root)
        env = {"HOME": f"{folder}/home", "CC_MODEL": "openai-compatible/scripted", "CC_BASE_URL": server.url}
        print(f"50,000 files; medians of {runs} runs")
        measure(server, root, env, runs)
        print("the same, with a .ccignore")
        write_files(root, {".ccignore": "*.csv\nfixtures/\n"})
        measure(server, root, env, runs)
        print(f"python -c pass: {statistics.median(bare_python() for _ in range(runs)):.0f} ms")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

"""Time to a whole answer, and tokens sent, for real logs of 20 kB and 1 MB through llama-server, beside the peers.

python -m benchmarks.real_model
"""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import httpx

from benchmarks import ci_logs, peers
from cc.context.tokens import count_tokens
from tests.support.real_servers import real_llama_server
from tests.support.server import Raw, ScriptedServer

SIZES = {"20 kB": 20_000, "1 MB": 1_000_000}
MODEL, WINDOW, REPLY_TOKENS = "360M", 8192, 200


def relay_to(origin):
    """Every program gets the same cap on its reply, and no help from the prompt cache."""

    def relay(request):
        body = request.body | {"max_tokens": REPLY_TOKENS, "cache_prompt": False} if request.body else None
        reply = httpx.request(request.method, origin + request.path, json=body, timeout=None, trust_env=False)
        return Raw([reply.content], reply.status_code, {"Content-Type": reply.headers["content-type"]})

    return relay


def main():
    peers.install_and_isolate()
    logs = ci_logs.load()
    print(
        "| Log | Program | Exit | Seconds | Requests | Tokens in the last | Labelled lines in it |\n" + "|---" * 7 + "|"
    )
    with real_llama_server(MODEL, WINDOW) as model, ScriptedServer() as server, tempfile.TemporaryDirectory() as folder:
        server.default = relay_to(model.url)
        env = peers.environment(Path(folder, "home"), server.url) | {"CC_MODEL": f"llama.cpp/{model.model}"}
        for size, wanted in SIZES.items():
            log = min(logs, key=lambda log: abs(len(log.data) - wanted))
            for name, command in peers.commands().items():
                server.requests.clear()
                started = time.perf_counter()
                run = subprocess.run(
                    command, input=log.data, env=env, cwd=folder, capture_output=True, start_new_session=True
                )
                seconds = time.perf_counter() - started
                sent = [request.text for request in server.requests if "messages" in request.body] or [""]
                row = (size, name, run.returncode, f"{seconds:.1f}", len(sent), f"{count_tokens(sent[-1]):,}")
                print("|", " | ".join(map(str, row)), f"| {ci_logs.share_kept(log, sent[-1]):.0%} |", flush=True)
                os.write(2, (run.stdout[:300] + run.stderr[-300:]).strip() + b"\n")


if __name__ == "__main__":
    main()

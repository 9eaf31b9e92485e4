"""Starts a real Ollama or llama-server on a free loopback port, with a real small model.

The programs are found on PATH, or through CC_TEST_OLLAMA and CC_TEST_LLAMA_SERVER. Models come from the hub once, and
are kept in CC_TEST_CACHE, or else in the user's cache folder. To serve one by hand:

    python -m tests.support.real_servers llama-server 1.7B
"""

import argparse
import fcntl
import json
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import httpx
import platformdirs
import pytest

from cc.base.process import end_group
from tests.support.program import wait_until

# Both are taken at import, before a test gets its scratch home folder and loses the way to the hub.
REAL_ENVIRONMENT = dict(os.environ)
CACHE = Path(os.environ.get("CC_TEST_CACHE") or platformdirs.user_cache_path("cc-ai-tests"))

TOOL_TEMPLATE = Path(__file__).with_name("tool_template.jinja")
MODELFILE = '''FROM {folder}
TEMPLATE """{{{{ range .Messages }}}}<|im_start|>{{{{ .Role }}}}
{{{{ .Content }}}}<|im_end|>
{{{{ end }}}}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER temperature 0
PARAMETER repeat_penalty 1.3
PARAMETER num_thread 1
'''
# The cache answers if it has the files, so only a first run needs the network.
DOWNLOAD = """
import pathlib, sys
from huggingface_hub import hf_hub_download, try_to_load_from_cache
name, *files = sys.argv[1:]
for file in files:
    path = try_to_load_from_cache(name, file) or hf_hub_download(name, file)
print(path.removesuffix(file))
"""


class RealServer(NamedTuple):
    url: str  # with no path
    model: str
    env: dict[str, str]  # makes it the model of `cc`


def hub_folder(name, *files):
    """A folder with these files of a model on the hub."""
    done = subprocess.run(
        [sys.executable, "-c", DOWNLOAD, name, *files], env=REAL_ENVIRONMENT, capture_output=True, text=True
    )
    if done.returncode:
        pytest.skip(f"{name} cannot be fetched: {done.stderr.strip().splitlines()[-1]}")
    return Path(done.stdout.strip())


def smollm_folder(size):
    files = ("config.json", "tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "model.safetensors")
    return hub_folder(f"HuggingFaceTB/SmolLM2-{size}-Instruct", *files)


@contextmanager
def real_ollama(size="135M"):
    """Its template has no place for tools, so it refuses a request that offers any."""
    program, port, model = _program("ollama"), _free_port(), f"smollm2:{size.lower()}"
    host = f"127.0.0.1:{port}"
    env = {
        "OLLAMA_HOST": host,
        "OLLAMA_MODELS": str(_store(size)),
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_NOPRUNE": "1",  # Another server may be filling the same store.
    }
    with _serving([program, "serve"], env, f"http://{host}/api/version") as run:
        with open(_store(size) / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not _manifest(size).exists():
                modelfile = _store(size) / "Modelfile"
                modelfile.write_text(
                    MODELFILE.format(folder=_without_links(smollm_folder(size), _store(size) / "source"))
                )
                run([program, "create", model, "-q", "q8_0", "-f", modelfile])
                shutil.rmtree(_store(size) / "source")
        yield RealServer(f"http://{host}", model, {"CC_MODEL": f"ollama/{model}", "OLLAMA_HOST": host})


@contextmanager
def real_llama_server(size="360M", window=4096):
    """It serves the weights that Ollama converted, with a template that renders tools."""
    program, port, model = _program("llama-server"), _free_port(), f"smollm2-{size.lower()}"
    url = f"http://127.0.0.1:{port}"
    command = [program, "--offline", "--host", "127.0.0.1", "--port", str(port), "--model", _gguf(size)]
    command += ["--alias", model, "--ctx-size", str(window), "--threads", "1", "--parallel", "1", "--temp", "0"]
    with _serving([*command, "--jinja", "--chat-template-file", TOOL_TEMPLATE], {}, f"{url}/health"):
        yield RealServer(url, model, {"CC_MODEL": f"openai-compatible/{model}", "CC_BASE_URL": f"{url}/v1"})


def _program(name):
    variable = f"CC_TEST_{name.upper().replace('-', '_')}"
    return shutil.which(os.environ.get(variable, name)) or pytest.skip(f"{name} is not on PATH or in {variable}")


def _free_port():
    """It is below the ports that the kernel hands out, which another test may be given before the server binds."""
    for port in random.SystemRandom().sample(range(20_000, 30_000), 50):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError("no port is free")


def _store(size):
    folder = CACHE / "ollama" / size
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _manifest(size):
    return _store(size) / "manifests/registry.ollama.ai/library/smollm2" / size.lower()


def _without_links(source, copy):
    """Ollama refuses the symlinks that the hub's cache is made of."""
    return shutil.copytree(source, copy, dirs_exist_ok=True)


def _gguf(size):
    if not _manifest(size).exists():
        with real_ollama(size):
            pass
    layers = json.loads(_manifest(size).read_text())["layers"]
    digest = next(layer["digest"] for layer in layers if layer["mediaType"].endswith(".model"))
    return _store(size) / "blobs" / digest.replace(":", "-")


@contextmanager
def _serving(command, env, health):
    """Yields a way to run a client in the server's environment."""
    with tempfile.TemporaryDirectory() as home, socket.socket() as dead_end, open(f"{home}/log", "wb") as log:
        # A proxy that refuses every connection keeps the server from calling out.
        dead_end.bind(("127.0.0.1", 0))
        proxy = f"http://127.0.0.1:{dead_end.getsockname()[1]}"
        env = {"PATH": os.environ["PATH"], "HOME": home, "HTTP_PROXY": proxy, "HTTPS_PROXY": proxy, **env}
        options = {"env": env, "stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
        process = subprocess.Popen(command, start_new_session=True, **options)

        def check(succeeded):
            assert succeeded, Path(log.name).read_text(errors="replace")[-2000:]

        def is_up():
            check(process.poll() is None)
            with suppress(httpx.TransportError):
                return httpx.get(health, trust_env=False, verify=False).is_success

        try:
            wait_until(is_up, health)
            yield lambda client: check(subprocess.run(client, **options).returncode == 0)
        finally:
            end_group(process)


if __name__ == "__main__":
    servers = {"ollama": real_ollama, "llama-server": real_llama_server}
    parser = argparse.ArgumentParser(description="Serve a real model until Ctrl+C or SIGTERM.")
    parser.add_argument("server", choices=servers)
    parser.add_argument("size", choices=("135M", "360M", "1.7B"))
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), servers[arguments.server](arguments.size) as server:
        print("export", *(f"{name}={value}" for name, value in server.env.items()), f"# pid {os.getpid()}", flush=True)
        signal.pause()

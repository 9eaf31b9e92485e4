"""The least that a two-command client on typer and httpx can do: the floor in `benchmarks.startup`."""

import json
import os
import sys

import httpx
import typer

app = typer.Typer()


@app.command()
def ask(question: str) -> None:
    body = {"model": "m", "stream": True, "messages": [{"role": "user", "content": f"{sys.stdin.read()}\n{question}"}]}
    with httpx.stream("POST", f"{os.environ['CC_BASE_URL']}/chat/completions", json=body) as response:
        for line in response.iter_lines():
            if line.startswith("data: {"):
                for choice in json.loads(line[6:])["choices"]:
                    print(choice["delta"].get("content", ""), end="", flush=True)


@app.command()
def version() -> None:
    print("0")


if __name__ == "__main__":
    app()

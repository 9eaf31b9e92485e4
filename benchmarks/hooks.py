"""What the hooks of `cc init` add to each prompt, in real shells at a pseudo-terminal.

python -m benchmarks.hooks
"""

import shutil
import statistics
import tempfile
import time
from pathlib import Path

from tests.support.program import Terminal
from tests.support.shells import init_script

COMMANDS = 300
LIMIT_MS = 2
# The prompt is spelled in two pieces, so that the echo of this line is not taken for it.
SHELLS = {
    "bash": ("bash --norc", "PS1='rea''dy: '"),
    "zsh": ("zsh -f", "PS1='rea''dy: '"),
    "fish": ("fish", "function fish_prompt; echo 'rea''dy: '; end"),
}


def milliseconds(terminal, number):
    """From typing a command to the next prompt."""
    start = time.perf_counter()
    terminal.type(f"echo {number}''done\r")
    terminal.expect(f"{number}done")
    terminal.expect("ready:")
    return (time.perf_counter() - start) * 1000


def measure(name, home):
    start, prompt = SHELLS[name]
    script = Path(home, f"init.{name}")
    script.write_text(init_script(name))
    # Without this folder, fish starts a background job that reads every manual page.
    Path(home, ".local/share/fish/generated_completions").mkdir(parents=True)
    environment = {"HOME": home, "XDG_RUNTIME_DIR": home}
    with Terminal(f"exec {start}", environment) as plain, Terminal(f"exec {start}", environment) as hooked:
        plain.type(f"{prompt}\r")
        hooked.type(f"{prompt}; source {script}\r")
        plain.expect("ready:")
        hooked.expect("ready:")
        pairs = [(milliseconds(plain, number), milliseconds(hooked, number)) for number in range(COMMANDS)]
        assert any(b"done" in file.read_bytes() for file in Path(home, "cc-ai/terminals").iterdir())
    return map(statistics.median, zip(*pairs, strict=True))


def main():
    print(f"median of {COMMANDS} commands; the limit is {LIMIT_MS} ms more")
    for name in filter(shutil.which, SHELLS):
        with tempfile.TemporaryDirectory() as home:
            plain, hooked = measure(name, home)
        print(f"{name:5} without {plain:.2f} ms, with {hooked:.2f} ms: {hooked - plain:+.2f} ms, {hooked / plain:.1f}x")


if __name__ == "__main__":
    main()

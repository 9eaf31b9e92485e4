"""CPU time and peak memory of `cc commit --dry-run` on 50 MB diffs, beside `git apply --numstat`.

python -m benchmarks.diff_speed
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

SIZE = 50_000_000
FIX = "the_three_line_fix"


def code(number):
    return f"    total_{number % 977} = compute(items[{number}], limit={number % 31}) + offset"


def header(path):
    return f"diff --git a/{path} b/{path}\nindex 1111111..2222222 100644\n--- a/{path}\n+++ b/{path}\n"


def hunk(number, added):
    start = 20 * number + 1
    new = "".join(f"+{code(number + line)}\n" for line in range(added))
    return f"@@ -{start},3 +{start},{added + 2} @@\n {code(number)}\n-{code(number + 1)}\n{new} {code(number + 2)}\n"


def repeated(make):
    size = number = 0
    while size < SIZE:
        yield (text := make(number))
        size, number = size + len(text), number + 1


SHAPES = {
    "one hunk": lambda: [header("big.py"), hunk(0, SIZE // 60)],
    "one line": lambda: [header("big.js"), "@@ -1 +1 @@\n-old\n+", "call(a,b);" * (SIZE // 10), "\n"],
    "many hunks": lambda: repeated(lambda n: header("big.py") * (n == 0) + hunk(n, 2)),
    "1,000 files": lambda: repeated(lambda n: header(f"src/m{n}.py") + hunk(0, 880)),
    "100,000 files": lambda: repeated(lambda n: header(f"src/p{n % 300}/m{n}.py") + hunk(0, 4)),
}


def write_diff(shape):
    with open("change.diff", "w") as file:
        file.writelines(SHAPES[shape]())
        file.write(f"{header('fix.py')}@@ -1 +1,3 @@\n-old\n+if ready:\n+    {FIX}()\n+done()\n")


def measure(command, folder):
    with open(folder / "change.diff", "rb") as diff, tempfile.TemporaryFile() as output:
        environment = {"PATH": os.environ["PATH"], "HOME": str(folder), "CC_MODEL": "openai-compatible/none"}
        environment["CC_BASE_URL"] = "http://127.0.0.1:9/v1"  # A dry run sends nothing.
        process = subprocess.Popen(command, stdin=diff, stdout=output, cwd=folder, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        assert process.returncode == 0, command
        output.seek(0)
        return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000, output.read()


def main():
    print(f"{'shape':<15}{'CPU s':>7}{'x git':>7}{'peak MB':>9}  the small fix is sent")
    for shape in SHAPES:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            # In a process of its own, because a child's peak memory starts at that of its parent.
            subprocess.run([sys.executable, __file__, shape], cwd=folder, check=True)
            reference, _, _ = measure(["git", "apply", "--numstat"], folder)
            seconds, megabytes, sent = measure([sys.executable, "-m", "cc", "commit", "--dry-run", "-q"], folder)
        print(
            f"{shape:<15}{seconds:>7.1f}{seconds / reference:>7.0f}{megabytes:>9.0f}  {FIX.encode() in sent}",
            flush=True,
        )


if __name__ == "__main__":
    write_diff(sys.argv[1]) if sys.argv[1:] else main()

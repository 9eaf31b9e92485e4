"""What the launcher adds to a compiler call. The compiler is `true`, so that its own time does not blur the figure.

python -m benchmarks.launcher
"""

import os
import shutil
import statistics
import tempfile
import time
from pathlib import Path

CALLS = 1000
LIMIT_MS = 2


def milliseconds(program, environment):
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawn(program, [program, "-c", "a.c"], environment), 0)
    assert status == 0
    return (time.perf_counter() - start) * 1000


def main():
    with tempfile.TemporaryDirectory() as folder:
        ours, real = Path(folder, "ours"), Path(folder, "real")
        ours.mkdir()
        real.mkdir()
        shutil.copyfile(Path(__file__).parents[1] / "cc/launcher.sh", ours / "cc")
        (ours / "cc").chmod(0o755)
        (ours / "cc-ai").touch()
        shutil.copy(shutil.which("true"), real / "cc")
        # A usual PATH has about ten folders before the compiler's.
        path = [ours, *(f"{folder}/other{number}" for number in range(10)), real]
        environment = os.environ | {"PATH": ":".join(map(str, path))}
        pairs = [(milliseconds(real / "cc", environment), milliseconds(ours / "cc", environment)) for _ in range(CALLS)]
    direct, launched = map(statistics.median, zip(*pairs, strict=True))
    print(f"median of {CALLS} calls: direct {direct:.2f} ms, through the launcher {launched:.2f} ms")
    print(
        f"the launcher adds {launched - direct:.2f} ms (limit {LIMIT_MS} ms), {launched / direct:.1f}x a bare process"
    )


if __name__ == "__main__":
    main()

"""How many made-up secrets are hidden, and how much else is hidden in real logs and in Python's standard library."""

import argparse
import base64
import hashlib
import random
import re
import string
import sysconfig
import tarfile
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from cc.base.text_files import decode_text
from cc.text.cleaning import clean
from cc.text.secrets.redactor import PLACEHOLDER, Redactor

HERE = Path(__file__).parent
SEEDS = range(5)
ALNUM = string.ascii_letters + string.digits
WORDS = ("amber", "tiger", "cloud", "maple", "river", "stone", "lunar", "piano", "otter", "velvet", "harbor", "quartz")


def _noise(rng: random.Random, alphabet: str, length: int) -> str:
    return "".join(rng.choices(alphabet, k=length))


def _words(rng: random.Random, joint: str, count: int) -> str:
    return joint.join(rng.sample(WORDS, count))


VALUES: dict[str, Callable[[random.Random], str]] = {
    "password": lambda rng: _words(rng, "", 2).capitalize() + _noise(rng, string.digits, 2),
    "symbols": lambda rng: f"{_noise(rng, ALNUM, 5)}{rng.choice('!#%*@^')}{_noise(rng, ALNUM, 6)}7{rng.choice('!#+')}",
    "letters": lambda rng: _words(rng, "", 2),
    "phrase": lambda rng: _words(rng, " ", 3) + rng.choice(("", "42")),
    "dotted": lambda rng: _words(rng, ".", 3) + rng.choice(("", "42")),
    "digits": lambda rng: _noise(rng, string.digits, 8),
    "random": lambda rng: _noise(rng, ALNUM, 32),
    "hex": lambda rng: rng.randbytes(16).hex(),
    "base64": lambda rng: base64.b64encode(rng.randbytes(32)).decode(),
    "uuid": lambda rng: str(uuid.UUID(bytes=rng.randbytes(16), version=4)),
    "bootstrap": lambda rng: ".".join(_noise(rng, string.ascii_lowercase + string.digits, n) for n in (6, 16)),
}


def read_forms(name: str) -> list[str]:
    return [line for line in (HERE / name).read_text("utf-8").splitlines() if not line.startswith("# ")]


def form_sets() -> dict[str, list[str]]:
    """A hash of each form sets about a third aside."""
    forms = read_forms("redaction_forms.txt")
    aside = [form for form in forms if hashlib.sha256(form.encode()).digest()[0] % 3 == 0]
    return {"tuning": [form for form in forms if form not in aside], "aside": aside}


def fill(form: str, seed: int) -> tuple[str, list[str]]:
    """The text, and the secrets in it."""
    rng = random.Random(f"{seed}:{form}")
    parts = re.split("[«»]", form.replace("⏎", "\n"))
    parts[1::2] = [VALUES[kind](rng) for kind in parts[1::2]]
    return "".join(parts) + "\n", parts[1::2]


def is_hidden(form: str, seed: int) -> bool:
    """No four characters in a row of any secret are left, unless the form itself holds them."""
    text, secrets = fill(form, seed)
    left = re.sub(PLACEHOLDER, "\n", Redactor().redact(text))
    pieces = (secret[start : start + 4] for secret in secrets for start in range(len(secret) - 3))
    return not any(piece in left and piece not in form for piece in pieces)


def logs(folder: Path) -> Iterator[tuple[str, str]]:
    for path in sorted(folder.glob("*.tar.xz")):
        with tarfile.open(path) as archive:
            for member in archive:
                if member.name.endswith(".log") and (file := archive.extractfile(member)):
                    yield member.name, clean(decode_text(file.read()))


def standard_library() -> Iterator[tuple[str, str]]:
    root = Path(sysconfig.get_path("stdlib"))
    for path in sorted(root.rglob("*.py")):
        if "site-packages" not in path.parts:
            yield str(path.relative_to(root)), clean(decode_text(path.read_bytes()))


def report_redactions(title: str, texts: Iterable[tuple[str, str]], show: bool) -> None:
    lines = count = 0
    seconds = 0.0
    for name, text in texts:
        started = time.process_time()
        spans = Redactor().find(text)
        seconds += time.process_time() - started
        lines, count = lines + text.count("\n"), count + len(spans)
        if not show:
            continue
        for start, end, _ in spans:
            before, after = (
                text[max(0, start - 70) : start].rpartition("\n")[2],
                text[end : end + 30].partition("\n")[0],
            )
            print(f"{name}\t{before}«{text[start:end][:80]}»{after}")
    print(f"{title}: {count} redactions in {lines:,} lines, {seconds:.1f} s of CPU")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folder", metavar="LOG_FOLDER", nargs="?", type=Path, help="the CI logs; see docs/benchmarks.md"
    )
    parser.add_argument("--show", action="append", default=[], metavar="SET", help="list a set's misses or redactions")
    args = parser.parse_args()
    if args.folder and not any(args.folder.glob("*.tar.xz")):
        parser.error(f"{args.folder} holds no .tar.xz archive of logs.")
    for name, forms in form_sets().items():
        missed = [form for form in forms if not all(is_hidden(form, seed) for seed in SEEDS)]
        print(f"{name}: {len(forms) - len(missed)} of {len(forms)} forms hidden ({1 - len(missed) / len(forms):.1%})")
        if name in args.show:
            for form in missed:
                print(f"  {form}")
    if args.folder:
        report_redactions("logs", logs(args.folder), "logs" in args.show)
        report_redactions("stdlib", standard_library(), "stdlib" in args.show)


if __name__ == "__main__":
    main()

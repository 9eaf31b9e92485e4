"""How many summaries of awkward files state a false figure. A third of the files is set aside from tuning.

python -m benchmarks.data.truth [--set-aside]
"""

import io
import sys
from collections import Counter

from benchmarks.data.files import is_set_aside, samples
from benchmarks.data.judge import false_figures, is_summary
from cc.text.secrets.redactor import Redactor
from cc.text.shorten import Limit, shorten
from cc.text.spool.spool import Spool


def summary_of(text: str) -> str:
    with Spool.read(io.BufferedReader(io.BytesIO(text.encode())), "stdin") as spool:
        return shorten(spool, Redactor(), Limit(chars=3000)).text


def main() -> None:
    outcomes: Counter[str] = Counter()
    for name, sample in samples().items():
        if is_set_aside(name) == ("--set-aside" in sys.argv):
            text = summary_of(sample.text)
            wrong = false_figures(text, sample)
            outcome = "false" if wrong else "true" if is_summary(text) else "no summary"
            outcomes[outcome] += 1
            if outcome != "true":
                print(f"{name}: {outcome}", *wrong[:2], sep="\n    ")
    print(dict(outcomes))


if __name__ == "__main__":
    main()

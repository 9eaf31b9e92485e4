"""How much of what explains a failure `cc condense` keeps, beside two baselines.

    python -m benchmarks.log_recall LOG_FOLDER

Each log is condensed with weights that were fitted without its project. It needs numpy.
"""

import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import mean

from benchmarks import ci_logs, log_training
from cc.base.text_files import decode_text
from cc.text.cleaning import clean
from cc.text.failures.overview import with_overview
from cc.text.logs.rank.cutting import cut
from cc.text.logs.rank.ranking import rank
from cc.text.logs.rank.scoring import Weights
from cc.text.logs.scan.template import without_stamp
from cc.text.secrets.redactor import Redactor
from cc.text.spool.spool import Spool

BUDGETS = (2000, 8000, 32000)
FOLDS = 8


def left_out(logs: Sequence[ci_logs.Log]) -> Iterator[tuple[ci_logs.Log, Weights]]:
    """Each log, with weights that have never seen its project."""
    projects = sorted({log.project.lower() for log in logs})
    folds = [projects.index(log.project.lower()) % FOLDS for log in logs]
    examples = [log_training.example(log) for log in logs]
    for fold in range(FOLDS):
        weights = log_training.fit([each for each, own in zip(examples, folds, strict=True) if own != fold])
        yield from ((log, weights) for log, own in zip(logs, folds, strict=True) if own == fold)


def tail(lines: Sequence[str], chars: int) -> str:
    return "\n".join(lines[at] for at in sorted(_fill(lines, reversed(range(len(lines))), chars)))


def grep_and_tail(lines: Sequence[str], chars: int) -> str:
    """Half for the tail, and half for matches with three lines of context, latest first. The rest is tail."""
    end = _fill(lines, reversed(range(len(lines))), chars // 2)
    start = min(end, default=len(lines))
    hits = [at for at in reversed(range(start)) if re.search("(?i)error|fail|fatal|exception", lines[at])]
    near = dict.fromkeys(at for hit in hits for at in range(min(hit + 3, start - 1), max(hit - 4, -1), -1))
    order = dict.fromkeys([*end, *_fill(lines, near, chars // 2), *reversed(range(start))])
    return "\n".join(lines[at] for at in sorted(_fill(lines, order, chars)))


def _fill(lines: Sequence[str], order: Iterable[int], chars: int) -> list[int]:
    taken = []
    for at in order:
        chars -= len(lines[at]) + 1
        if chars < 0:
            break
        taken.append(at)
    return taken


def main() -> None:
    folder = ci_logs.folder_argument(__doc__)
    shares = defaultdict(list)
    altered = labelled = 0
    for log, weights in left_out(ci_logs.load(folder)):
        plain = [text for line in clean(decode_text(log.data)).split("\n") if (text := without_stamp(line)).strip()]
        with Spool.read(io.BytesIO(log.data), log.name) as spool:
            ranking, redactor = rank(spool, weights=weights), Redactor()
            for chars in BUDGETS:
                own = cut(spool, ranking, redactor, chars, None)
                if ranking.leaves_out_failure(own):
                    own = with_overview(own, spool, ranking, redactor, chars, None)
                excerpts = {
                    "tail": tail(plain, chars),
                    "grep and tail": grep_and_tail(plain, chars),
                    "cc condense": own.text,
                }
                for method, excerpt in excerpts.items():
                    shares[log.source, method, chars].append(ci_logs.share_kept(log, excerpt))
                groups = ["set aside" if log.set_aside else "tuning"]
                if len(log.data) > 400_000:
                    groups.append("above 400 kB")
                for name in groups:
                    shares[log.source, name, chars].append(shares[log.source, "cc condense", chars][-1])
            lost = ci_logs.share_kept(log, "\n".join(plain)) - ci_logs.share_kept(log, spool.text(redactor))
        altered += round(lost * len(log.labels))
        labelled += len(log.labels)
    print(f"{'lines % / whole %':34}" + "".join(f"{chars:>15,}" for chars in BUDGETS))
    for source in ci_logs.SETS:
        for method in ("tail", "grep and tail", "cc condense", "set aside", "tuning", "above 400 kB"):
            rows = [shares[source, method, chars] for chars in BUDGETS]
            cells = (f"{mean(row):.1%} / {row.count(1) / len(row):.1%}".replace("%", "") for row in rows if row)
            print(f"{f'{source}, {method} ({len(rows[0])})':34}" + "".join(f"{cell:>15}" for cell in cells))
    print(f"redaction alters {altered} of {labelled:,} labelled lines ({altered / labelled:.2%})")


if __name__ == "__main__":
    main()

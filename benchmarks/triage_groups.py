"""How well triage groups pairs of logs from one project, by their labels.

Two logs show the same failure if their labels read the same but for times, folders and numbers. They show different
ones if their labels have no telling line in common. Every third project is set aside.
"""

import tempfile
from collections import defaultdict
from itertools import combinations
from pathlib import Path

from benchmarks.ci_logs import collapse, folder_argument, load
from cc.tasks.triage.examine import Examiner
from cc.tasks.triage.sources import LogFile
from cc.text.logs.scan.template import template
from cc.text.secrets.redactor import Redactor


def measure(logs):
    """For each measure, whether each case is right, and its name."""
    with tempfile.TemporaryDirectory() as scratch:
        files = [LogFile(log.name, f"{scratch}/{number}", "") for number, log in enumerate(logs)]
        for log, file in zip(logs, files, strict=True):
            Path(file.path).write_bytes(log.data)
        results = list(Examiner(Redactor(), {}).examine_all(files))
    cases, projects = defaultdict(list), defaultdict(list)
    for log, result in zip(logs, results, strict=True):
        evidence = [collapse(line.text) for failure in result.failures for line in failure.evidence]
        held = any(label[:350] in line for label in log.labels for line in evidence)
        cases["the evidence holds a labelled line"].append((held, log.name))
        labels = {shape for shape in map(template, log.labels) if len(shape) > 12}
        projects[log.project].append((log.name, labels, {failure.fingerprint for failure in result.failures}))
    for own in projects.values():
        for (first, labels, prints), (second, others, other_prints) in combinations(own, 2):
            if labels and labels == others:
                cases["equal failures together"].append((bool(prints & other_prints), f"{first} {second}"))
            elif not labels & others:
                cases["different failures kept apart"].append((not prints & other_prints, f"{first} {second}"))
    return cases


def split(logs):
    aside = sorted({log.project for log in logs})[2::3]
    return {
        "tuning": [log for log in logs if log.project not in aside],
        "set aside": [log for log in logs if log.project in aside],
    }


if __name__ == "__main__":
    for name, logs in split(load(folder_argument(__doc__))).items():
        for what, cases in sorted(measure(logs).items()):
            print(f"{name}, {what}: {sum(right for right, _ in cases) / len(cases):.1%} of {len(cases)}")

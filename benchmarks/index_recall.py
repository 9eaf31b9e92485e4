"""Recall at 5 of the index, by keywords, by vectors and by both, over the manual of Fastify (MIT licence).

python -m benchmarks.index_recall

It needs npm, which fetches the package, and the `local` extra. A question counts as answered if one of its first five
hits is in a section that index_questions.tsv names for it.
"""

import subprocess
import tarfile
import tempfile
import time
from pathlib import Path

from cc.base.settings.schema import Settings
from cc.cli.output.console import Console
from cc.knowledge.index.embedder import fetch_embedder
from cc.knowledge.index.location import index_path
from cc.knowledge.index.retrieval import IndexSearch
from cc.knowledge.index.store import Store
from cc.knowledge.index.update import update_index
from cc.workspace.project import Project

PACKAGE = "fastify@5.2.0"
HITS = 5


def fetch_manual(folder):
    subprocess.run(["npm", "pack", "--silent", PACKAGE], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    with tarfile.open(next(folder.glob("*.tgz"))) as archive:
        archive.extractall(folder, filter="data")
    return folder / "package" / "docs"


def read_questions():
    lines = Path(__file__).with_name("index_questions.tsv").read_text().splitlines()
    rows = [line.split("\t") for line in lines if not line.startswith("#")]
    return {question: [label.split("#") for label in labels] for question, *labels in rows}


def answers(hit, labels):
    return any(Path(hit.path).stem == page and heading in hit.heading for page, heading in labels)


def measure(project):
    settings, user, questions = Settings(), Console(quiet=True), read_questions()
    embedder, store = fetch_embedder(settings, user), Store(index_path(project))
    for run in ("first run", "nothing changed"):
        started = time.process_time()
        report = update_index(project, settings, user, ["."])
        print(f"{run}: {report.files} files, {report.passages} passages, {time.process_time() - started:.2f} s of CPU")
    vectors = store.vectors(embedder.identity, prose_only=False)

    def passages(identities):
        return [hit for hit, _ in store.passages(identities).values()]

    everything = passages(vectors)
    for labels in questions.values():
        assert all(any(answers(hit, [label]) for hit in everything) for label in labels), f"no such section: {labels}"
    methods = {
        "keywords": lambda question: IndexSearch(project, Settings(embedding_model="none"), user).search(
            question, HITS
        ),
        "vectors": lambda question: passages(embedder.nearest(question, vectors, HITS)),
        "both": lambda question: IndexSearch(project, settings, user).search(question, HITS),
    }
    for name, find in methods.items():
        found = sum(any(answers(hit, labels) for hit in find(question)) for question, labels in questions.items())
        print(f"{name:<9} recall at {HITS}: {found}/{len(questions)} = {found / len(questions):.2f}")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        project = Project(fetch_manual(Path(scratch).resolve()))
        try:
            measure(project)
        finally:
            index_path(project).unlink(missing_ok=True)


if __name__ == "__main__":
    main()

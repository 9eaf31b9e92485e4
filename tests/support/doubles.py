"""Stand-ins for tests below the command line."""

import subprocess
from contextlib import nullcontext


class RecordingUser:
    """Keeps what it is told, and answers questions from `answers`, then with no."""

    def __init__(self, answers=(), *, assume_yes=False, reachable=True):
        self.answers = list(answers)
        self.assume_yes = assume_yes
        self.reachable = reachable
        self.told = []
        self.asked = []

    def detail(self, text):
        self.note(text)

    def note(self, text):
        self.told.append(text)

    warn = error = show = note

    def confirm(self, question, *, detail="", in_person=False):
        if self.assume_yes and not in_person:
            return True
        self.asked.append(f"{detail}\n{question}")
        return self.answers.pop(0) if self.answers else False

    def prompt(self, question, *, detail=""):
        self.asked.append(f"{detail}\n{question}")
        answer = self.answers.pop(0) if self.answers else ""
        return {True: "y", False: "n"}.get(answer, answer)

    def progress(self, label, total=None):
        return nullcontext(lambda amount: None)

    def watching(self, label, redact):
        return nullcontext(len)


def write_files(root, files):
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)


def git(root, *arguments):
    return subprocess.run(["git", *arguments], cwd=root, check=True, capture_output=True, text=True).stdout


def make_repository(root, files):
    """A git repository with these files in one commit."""
    write_files(root, files)
    git(root, "init", "-q", "-b", "main")
    git(root, "add", "-A")
    git(root, "commit", "-q", "--allow-empty", "-m", "Start")

"""Notices the secrets that a commit would add."""

from bisect import bisect_right
from itertools import accumulate

from cc.agent.runtime import Runtime
from cc.base.secret_files import is_secret_file
from cc.core.wording import first_names
from cc.text.diffs.model import Diff, one_line
from cc.text.diffs.secrets import added_secrets, lines_of
from cc.workspace.guard import Guard

MAX_SCANNED_BYTES = 10_000_000  # where only a message is wanted


def warn_of_secrets(runtime: Runtime, diff: Diff, *, committing: bool = False) -> list[str]:
    """Returns the warnings. Before a commit, all of every changed file is searched, and not only its hunks."""
    warnings = []
    by_name = [file for file in diff.files if (file.added or file.status == "added") and is_secret_file(file.path)]
    if by_name:
        names = first_names([file.path for file in by_name])
        warnings.append(f"this change adds to files that usually hold secrets: {names}")
    # The smallest come first: they are what people write by hand.
    files = sorted((file for file in diff.files if file.added or file.binary), key=lambda file: file.size)
    redactor = runtime.strict_redactor
    if committing:
        found = list(Guard(runtime.project, redactor).added_secrets(files))
    else:
        scanned = bisect_right(list(accumulate(file.size for file in files)), MAX_SCANNED_BYTES)
        if rest := [file.path for file in files[scanned:]]:
            limit = f"the limit is {MAX_SCANNED_BYTES // 1_000_000} MB"
            warnings.append(f"not searched for added secrets, since {limit}: {first_names(rest)}")
        found = [one for file in files[:scanned] for one in added_secrets(file.path, lines_of(file), redactor)]
    if places := [f"{one_line(path)}:{line} ({kind})" for path, line, kind in sorted(found)]:
        warnings.append(f"this change seems to add a secret: {first_names(places)}")
    for warning in warnings:
        runtime.user.warn(warning)
    return warnings

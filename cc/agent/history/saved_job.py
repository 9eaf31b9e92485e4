"""A conversation's job on its way into the store, and out of it into a project that may have changed since."""

import os
from pathlib import Path

from cc.core.changes import Change, ChangeSet
from cc.store.jobs import SavedJob
from cc.text.command_line import redact_command
from cc.text.secrets.redactor import Redactor
from cc.workspace.patch.merge import is_partly_made, rebase


def without_needless_secrets(job: SavedJob, redactor: Redactor) -> SavedJob:
    """Its commands are kept whole only while there is a patch to run them for."""
    if job.changes:
        return job
    harmless = tuple(command for command in job.install_commands if redact_command(command, redactor) == command)
    return job._replace(check=redact_command(job.check, redactor), install_commands=harmless)


def fitted(job: SavedJob, root: Path) -> SavedJob:
    """For the project where it is now, and with the version of each file's change that suits it best."""
    chosen, set_aside = {change.path: change for change in job.changes}, []
    for older in job.set_aside:
        newer = chosen.get(older.path)
        if _fit(root, older) > (_fit(root, newer) if newer else 0):
            chosen[older.path] = older
            set_aside += [newer] if newer else []
        else:
            set_aside.append(older)
    changes: ChangeSet = tuple(chosen[path] for path in sorted(chosen))
    return job._replace(
        root=str(root),
        cwd=os.path.normpath(root / os.path.relpath(job.cwd, job.root)),
        applied=job.applied and not changes,
        changes=changes,
        set_aside=tuple(set_aside),
    )


def _fit(root: Path, change: Change) -> int:
    """2 if the change was made for the file as it is, 1 if all of it can be merged, and else 0."""
    merged, _ = rebase(root, (change,))
    if not merged or is_partly_made(change, merged[0].before):
        return 0
    return 2 if merged[0] == change else 1

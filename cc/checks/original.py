"""A copy at another path is of no use to a check that has stored the project's path, and reads the code there."""

from contextlib import suppress

from cc.checks.run import CheckRun
from cc.checks.runner import CheckRunner, Prepare
from cc.core.errors import Error
from cc.sandbox.local import NoGuard


class ReadsOriginal(Error):
    def __init__(self, blind: CheckRun) -> None:
        super().__init__(
            f"the check reads {blind.sought[0]} in the project itself, and not in the trial copy, so it would test "
            "the wrong code.\nSomething holds the project's absolute path, such as a build file or a Python "
            "environment that is not active. Make that path relative, activate the environment, or install bubblewrap."
        )


def require_copy_is_read(runner: CheckRunner, seeing: CheckRun, prepare: Prepare | None = None) -> None:
    """Raises `ReadsOriginal` if a run outside the sandbox ends otherwise with the project's own files out of sight."""
    if runner.sandbox.sandbox.moves_project:
        with suppress(NoGuard):
            blind = runner.run(prepare, confined=False, probes=(), blind=True)
            # A failure that names no test or error may look the same for quite another reason.
            is_alike = blind.agrees_with(seeing) and bool(seeing.record.failed or seeing.record.errors)
            if blind.sought and not is_alike:
                raise ReadsOriginal(blind)

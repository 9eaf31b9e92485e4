"""Failures that leave a connection unusable. Any other `ToolError` is the failure of one call."""

from cc.core.errors import ToolError


class ServerFailed(ToolError):
    def __init__(self, message: str, http_status: int = 0) -> None:
        super().__init__(message)
        self.http_status = http_status


class ServerHung(ServerFailed):
    """It gave no answer in time."""

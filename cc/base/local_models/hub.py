"""Models by name from the Hugging Face hub, or from a folder.

The hub's client finds each file, so `HF_TOKEN`, `HF_ENDPOINT` and `HF_HUB_OFFLINE` work as usual. It cannot go on with
a download that an earlier run left unfinished, so the bytes are fetched here.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from cc.base.files import locked as locked_folder
from cc.base.files import make_private_dir
from cc.base.folders import cache_dir
from cc.base.settings.schema import Settings
from cc.core.errors import Error, ModelError
from cc.core.user import User

_WORTH_A_WORD = 20_000_000  # bytes; more than any tokenizer


class NotOnHub(Error):
    """The hub has no such model or file, or does not let us have it."""


class _Remote(NamedTuple):
    url: str
    size: int
    etag: str  # the SHA-256 of a large file
    target: Path

    @property
    def partial(self) -> Path:
        """Named after the content, so that halves of two versions are never joined."""
        return self.target.with_name(f"{self.target.name}.{_digest(self.etag)}.part")

    @property
    def received(self) -> int:
        return self.partial.stat().st_size if self.partial.exists() else 0


def named_folder(name: str) -> Path | None:
    """The folder that the name is the path of. Only its spelling decides, so no project can shadow a hub name."""
    if not name.startswith(("/", ".", "~")):
        if not re.fullmatch(r"\w[\w.-]*(/\w[\w.-]*)?", name, re.ASCII):
            raise Error(f"'{name}' is not a Hugging Face model name (OWNER/NAME). A folder starts with /, ./ or ~.")
        return None
    if not os.path.isdir(folder := os.path.expanduser(name)):
        raise Error(f"there is no model folder {name}.")
    return Path(folder).resolve()


def model_cache(name: str) -> Path:
    """Where we keep what is fetched or made for a model."""
    folder = named_folder(name)
    return cache_dir() / "models" / (f"{folder.name}-{_digest(str(folder))}" if folder else name.replace("/", "--"))


def fingerprint(files: Sequence[Path]) -> str:
    """Changes when one of the files does."""
    return _digest(repr([(file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in files]))


def locked(name: str, user: User) -> AbstractContextManager[None]:
    """One run at a time may change a model's cache."""
    waiting = f"waiting for another cc, which is preparing {name}"
    return locked_folder(model_cache(name), lock_file="lock", on_wait=lambda: user.note(waiting))


def require_room(folder: Path, size: int, purpose: str) -> None:
    if (free := shutil.disk_usage(folder).free) < size:
        raise Error(
            f"{purpose} needs {describe_size(size)} in {folder}, and {describe_size(free)} is free. "
            "Make room, or point XDG_CACHE_HOME at another disk."
        )


def describe_size(size: int) -> str:
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.{int(size < 1e7)}f} MB"


def size_of(name: str, file: str, settings: Settings) -> int:
    with _explained(name, settings):
        return _look_up(name, file, Path()).size


def download(name: str, files: Sequence[str], folder: Path, settings: Settings, user: User) -> None:
    """Fetch those of the files that the folder lacks. Hold `locked` meanwhile."""
    missing = [file for file in files if not (folder / file).exists()]
    if not missing:
        return
    with _explained(name, settings):
        remotes = [_look_up(name, file, folder) for file in missing]
        left = sum(remote.size - remote.received for remote in remotes)
        require_room(make_private_dir(folder), left, f"downloading {name}")
        if left >= _WORTH_A_WORD:
            resumed = " are left" if any(remote.received for remote in remotes) else ", once"
            user.note(f"downloading {name}: {describe_size(left)}{resumed}, to {model_cache(name)}")
        with user.progress("downloading", left) as advance:
            for remote in remotes:
                _fetch(remote, settings, advance)


@contextmanager
def _explained(name: str, settings: Settings) -> Iterator[None]:
    if settings.local_only:
        raise Error(f"{name} has to be downloaded, and local_only is set. Turn it off for one run, or name a folder.")
    # The client would write to stderr, and tell the hub about this machine.
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import errors, get_session
    from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

    try:
        get_session()
    except (ValueError, OSError, ImportError) as error:
        raise Error(f"cannot download {name}: {error}. Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE.") from None
    try:
        yield
    except errors.OfflineModeIsEnabled:
        raise Error(f"{name} has to be downloaded, and HF_HUB_OFFLINE is set. Unset it for one run.") from None
    except errors.HFValidationError as error:
        raise Error(str(error)) from None
    except (httpx.HTTPStatusError, errors.HfHubHTTPError) as error:
        status, file = error.response.status_code, error.response.url.path.rpartition("/")[2]
        if status in (401, 403, 404):
            advice = "Check the name; a gated model needs HF_TOKEN."
            raise NotOnHub(f"the hub does not serve {file} of {name} (HTTP {status}). {advice}") from None
        raise ModelError(f"cannot download {name}: the hub answered {status}. Try again later.") from None
    except httpx.HTTPError as error:
        advice = "Check the network and run this again; the download will resume."
        raise ModelError(
            f"cannot download {name}: {str(error).rstrip('.') or type(error).__name__}. {advice}"
        ) from None


def _look_up(name: str, file: str, folder: Path) -> _Remote:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    endpoint = os.environ.get("HF_ENDPOINT", "").rstrip("/") or None
    url = hf_hub_url(name, file, endpoint=endpoint)
    found = get_hf_file_metadata(url, endpoint=endpoint)
    if found.size is None or found.etag is None:
        raise ModelError(
            f"cannot download {name}: the server is not a Hugging Face hub. Check HF_ENDPOINT and proxies."
        )
    return _Remote(url, found.size, found.etag, folder / file)


def _fetch(remote: _Remote, settings: Settings, advance: Callable[[int], None]) -> None:
    from huggingface_hub.utils import httpx  # type: ignore[attr-defined]

    for stale in set(make_private_dir(remote.target.parent).glob(f"{remote.target.name}.*.part")) - {remote.partial}:
        stale.unlink()
    for _ in range(settings.retries):
        with suppress(httpx.TransportError):
            _receive_rest(remote, settings.idle_timeout, advance)
    _receive_rest(remote, settings.idle_timeout, advance)
    with remote.partial.open("rb") as file:
        os.fsync(file.fileno())
        sound = len(remote.etag) != 64 or hashlib.file_digest(file, "sha256").hexdigest() == remote.etag
    if not sound or remote.received != remote.size:
        remote.partial.unlink()
        raise ModelError(f"{remote.target.name} was corrupted in the download, and was deleted. Run this again.")
    remote.partial.rename(remote.target)


def _receive_rest(remote: _Remote, timeout: float, advance: Callable[[int], None]) -> None:
    from huggingface_hub import get_session
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    with remote.partial.open("ab") as file:
        if (start := file.tell()) >= remote.size:
            return
        headers = {**build_hf_headers(), "Accept-Encoding": "identity", "Range": f"bytes={start}-"}
        with get_session().stream("GET", remote.url, headers=headers, timeout=timeout) as response:
            response.raise_for_status()
            if response.status_code != 206:  # The server sends it all again.
                file.truncate(0)
                advance(-start)
            for piece in response.iter_bytes():
                advance(file.write(piece))


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:12]

"""Gives Go and Cargo their libraries from Debian's sources, so that neither needs its own registry."""

import json
import re
import shutil
import zipfile
from pathlib import Path

_VENDORED = '[source.crates-io]\nreplace-with = "vendored-sources"\n\n[source.vendored-sources]\ndirectory = "vendor"\n'


def offer_to_go(library: Path, version: str, project: Path, proxy: Path) -> None:
    """Puts a module in a proxy made of files, from which Go fills its module cache as usual."""
    manifest = (library / "go.mod").read_text()
    module = manifest.split()[1]
    (folder := proxy / module / "@v").mkdir(parents=True)
    (folder / f"v{version}.mod").write_text(manifest)
    (folder / f"v{version}.info").write_text(json.dumps({"Version": f"v{version}"}))
    with zipfile.ZipFile(folder / f"v{version}.zip", "w") as archive:
        for file in library.rglob("*"):
            if file.is_file():
                archive.write(file, f"{module}@v{version}/{file.relative_to(library)}")
    # Debian's copy may be of another version, and need not have the same checksum.
    wanted = project / "go.mod"
    wanted.write_text(re.sub(rf"{re.escape(module)} v\S+", f"{module} v{version}", wanted.read_text()))
    (project / "go.sum").unlink(missing_ok=True)


def vendor_crate(library: Path, project: Path) -> None:
    """As `cargo vendor` leaves it."""
    folder = shutil.copytree(library, project / "vendor" / library.name.removeprefix("rust-"))
    (folder / ".cargo-checksum.json").write_text(json.dumps({"files": {}, "package": None}))
    (project / ".cargo").mkdir(exist_ok=True)
    (project / ".cargo/config.toml").write_text(_VENDORED)

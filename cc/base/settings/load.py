"""Resolves the settings once: flags over the environment, over the project's file, over the user's."""

import os
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from cc.base.folders import config_dir
from cc.base.settings.allowances import allowances_file, allowed_in
from cc.base.settings.schema import GUARD_KEYS, KEYS, Settings
from cc.base.settings.trust import is_trusted
from cc.base.settings.values import check_range, is_scalar, parse_scalar
from cc.core.errors import Error

PROJECT_FILE = ".cc.yaml"
Warn = Callable[[str], None]


def user_file() -> Path:
    named = os.environ.get("CC_CONFIG")
    return Path(named).expanduser() if named else config_dir() / "config.yaml"


def load_settings(root: Path, flags: Mapping[str, Any], warn: Warn, *, go_on: bool = False) -> Settings:
    """A mistake anywhere is an error, since it may have cost a setting that keeps something private.

    A command that sends nothing may `go_on`. It gets what can still be read, and the `mistakes`.
    """
    defaults = Settings()
    values: dict[str, Any] = {key: getattr(defaults, key) for key in KEYS}
    origins: dict[str, str] = {}
    layer_models: dict[str, str] = {}
    mistakes: list[str] = []
    patterns_lost = trusted = False

    def overlay(layer: Mapping[str, Any], origin: str) -> None:
        for key, value in layer.items():
            values[key] = _combine(values[key], value)
            origins[key] = origin
        if "model" in layer:
            layer_models[origin] = layer["model"]

    def read_project(path: Path, content: bytes, warn: Warn) -> dict[str, Any]:
        return read_file(path, content, warn) if trusted else _read_untrusted(path, content, values, warn)

    for path, read in ((user_file(), read_file), (root / PROJECT_FILE, read_project)):
        content = None
        try:
            content = project_content(root) if read is read_project else _user_content()
            trusted = read is read_project and is_trusted(root, content)
            overlay(read(path, content, warn) if content else {}, str(path))
        except Error as mistake:
            if not go_on:
                raise
            from cc.base.settings.salvage import salvage

            layer, is_lost = salvage(content or b"", partial(read, path, warn=lambda warning: None))
            overlay({key: value for key, value in layer.items() if value != ()}, str(path))
            mistakes.append(str(mistake))
            patterns_lost = patterns_lost or is_lost or content is None
    overlay(allowed_in(root), str(allowances_file()))
    try:
        overlay(_from_environment(), "environment")
    except Error as mistake:
        if not go_on:
            raise
        mistakes.append(str(mistake))
        patterns_lost = patterns_lost or bool(os.environ.get("CC_REDACT_PATTERNS"))
    overlay(_checked_flags(flags), "flag")
    return Settings(
        **values,
        origins=origins,
        layer_models=layer_models,
        trusted=trusted,
        mistakes=tuple(mistakes),
        patterns_lost=patterns_lost,
    )


def project_content(root: Path) -> bytes:
    """What trust is bound to. A project without the file can be trusted too, until it gets one."""
    path = root / PROJECT_FILE
    if os.path.exists(path) and not os.path.isfile(path):
        raise Error(f"{path} is not a regular file. Remove it, or put the settings there.")
    return _content_if_any(path)


def _user_content() -> bytes:
    path = user_file()
    if os.environ.get("CC_CONFIG") and not os.path.exists(path):
        raise Error(f"CC_CONFIG names {path}, which does not exist. Create it, or unset CC_CONFIG.")
    return _content_if_any(path)


def _content_if_any(path: Path) -> bytes:
    """A link that leads nowhere is a file that cannot be read."""
    if os.path.lexists(path) or (os.path.isdir(path.parent) and not os.access(path.parent, os.X_OK)):
        return file_content(path)
    if os.path.isfile(misnamed := path.with_suffix(".yml")):
        raise Error(f"{misnamed} is not read under that name. Rename it to {path.name}.")
    return b""


def file_content(path: Path) -> bytes:
    from cc.base.settings.document import MAX_BYTES

    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise Error(f"cannot read {path}: {error.strerror}.") from None


def read_file(path: Path, content: bytes, warn: Warn) -> dict[str, Any]:
    from cc.base.settings.document import Document, compose

    document = Document(path, expand=True)
    node = compose(content, path)
    entries = document.entries(node, "the file", KEYS) if node else {}
    layer = {key: document.setting(key, value) for key, value in entries.items()}
    for variable in dict.fromkeys(document.unset_variables):
        warn(f"{path} uses ${{{variable}}}, which is not set")
    return layer


def _read_untrusted(path: Path, content: bytes, current: Mapping[str, Any], warn: Warn) -> dict[str, Any]:
    """The settings that it may not use are checked too: a wrong indentation may have put another inside one."""
    from cc.base.settings.document import Document, compose

    document = Document(path, expand=False)
    node = compose(content, path)
    entries = document.entries(node, "the file", KEYS) if node else {}
    layer, ignored = {}, []
    for key, value_node in entries.items():
        leave = KEYS[key].metadata["untrusted"]
        if is_scalar(KEYS[key].type) and str(value_node.value).startswith("${"):
            ignored.append(key)  # It has no value until the project is trusted.
            continue
        value = document.setting(key, value_node)
        if leave == "set" or (leave == "lower" and value <= current[key]) or (leave == "enable" and value):
            layer[key] = value
        else:
            ignored.append(key)
    if ignored:
        warn(f"{path} is not trusted, so these are ignored: {', '.join(ignored)}. To use them: cc config trust")
    return layer


def _from_environment() -> dict[str, Any]:
    layer = {}
    for key, spec in KEYS.items():
        variable = f"CC_{key.upper()}"
        if key in GUARD_KEYS and os.environ.get(variable):
            raise Error(f"{variable} is not read, since '{key}' is a list. Unset it, and use: cc config set {key}")
        # Build systems use CC_VERSION for the compiler's.
        if (text := os.environ.get(variable)) and key != "version" and is_scalar(spec.type):
            try:
                layer[key] = parse_scalar(text, spec.type)
                check_range(key, layer[key])
            except ValueError as error:
                raise Error(f"{variable} {error}.") from None
    return layer


def _checked_flags(flags: Mapping[str, Any]) -> Mapping[str, Any]:
    for key, value in flags.items():
        try:
            check_range(key, value)
        except ValueError as error:
            raise Error(f"--{key.replace('_', '-')} {error}.") from None
    return flags


def _combine(below: Any, above: Any) -> Any:
    """Lists and mappings add up across layers, so a project cannot drop the user's rules."""
    if isinstance(above, tuple):
        return (*below, *above)
    if isinstance(above, Mapping):
        return {**below, **above}
    return above

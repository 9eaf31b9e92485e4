"""Resolves the settings once: flags over the environment, over the project's file, over the user's."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from cc.base.folders import config_dir
from cc.base.settings.schema import KEYS, Settings
from cc.base.settings.trust import is_trusted
from cc.base.settings.values import check_range, is_scalar, parse_scalar
from cc.core.errors import Error

PROJECT_FILE = ".cc.yaml"
Warn = Callable[[str], None]


def user_file() -> Path:
    named = os.environ.get("CC_CONFIG")
    return Path(named).expanduser() if named else config_dir() / "config.yaml"


def load_settings(root: Path, flags: Mapping[str, Any], warn: Warn) -> Settings:
    defaults = Settings()
    values: dict[str, Any] = {key: getattr(defaults, key) for key in KEYS}
    origins: dict[str, str] = {}
    layer_models: dict[str, str] = {}

    def overlay(layer: Mapping[str, Any], origin: str) -> None:
        for key, value in layer.items():
            values[key] = _combine(values[key], value)
            origins[key] = origin
        if "model" in layer:
            layer_models[origin] = layer["model"]

    own, project = user_file(), root / PROJECT_FILE
    if os.path.exists(own):
        overlay(read_file(own, file_content(own), warn), str(own))
    elif os.environ.get("CC_CONFIG"):
        raise Error(f"CC_CONFIG names {own}, which does not exist. Create it, or unset CC_CONFIG.")
    content = project_content(root)
    trusted = is_trusted(root, content)
    if content:
        layer = read_file(project, content, warn) if trusted else _read_untrusted(project, content, values, warn)
        overlay(layer, str(project))
    overlay(_from_environment(), "environment")
    overlay(_checked_flags(flags), "flag")
    return Settings(**values, origins=origins, layer_models=layer_models, trusted=trusted)


def project_content(root: Path) -> bytes:
    """What trust is bound to. A project without the file can be trusted too, until it gets one."""
    return file_content(root / PROJECT_FILE) if os.path.isfile(root / PROJECT_FILE) else b""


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
    """Somebody else's mistake must not keep the user from an answer, so each one is only a warning."""
    from cc.base.settings.document import Document, compose

    document = Document(path, expand=False)
    try:
        node = compose(content, path)
        entries = document.entries(node, "the file", KEYS, on_mistake=warn) if node else {}
    except Error as mistake:
        warn(f"{mistake} The file is ignored.")
        return {}
    layer, ignored = {}, []
    for key, value_node in entries.items():
        leave = KEYS[key].metadata["untrusted"]
        try:
            value = document.setting(key, value_node) if leave else None
        except Error as mistake:
            warn(str(mistake))
            continue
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

"""Tells the user what the sandbox lacks, and at a terminal offers to allow just that."""

import json
from pathlib import Path

from cc.base.settings.allowances import Allowed, allow_in
from cc.core.sandbox import Allowance
from cc.core.user import User

_REAL_SERVICE = "That service is the real one, so what is written there stays."


def in_words(needs: Allowance) -> str:
    parts = [f"the variable {name}" for name in needs.variables]
    parts += (f"port {port}" for port in needs.ports)
    parts += needs.paths
    if needs.network:
        parts.append("the network")
    return " and ".join(parts)


def as_advice(needs: Allowance) -> str:
    """For where nobody can be asked, or nobody agreed."""
    entries = [f"{key}: {json.dumps(values, ensure_ascii=False)}" for key, values in _as_settings(needs).items()]
    if needs.network:
        entries.append("sandbox_network: true")
    advice = f"To allow that, add to your settings: {', and '.join(entries)}."
    return f"{advice} {_REAL_SERVICE}" if needs.ports else advice


def ask_to_allow(user: User, needs: Allowance, root: Path) -> bool:
    """`--yes` is no answer. The whole network is never offered."""
    if needs.network or user.assume_yes or not user.reachable:
        return False
    detail = [f"In the sandbox, the check needs {in_words(needs)}. The model's commands would have that too."]
    if needs.ports:
        detail.append(_REAL_SERVICE)
    detail += ("y: allow it this once", "p: allow it for this project from now on")
    answer = user.prompt("Allow it? [y/p/N]", detail="\n".join(detail)).lower()
    if answer in ("p", "project"):
        allow_in(root, _as_settings(needs))
        user.note("it is allowed in this project. To take that back: cc config trust --revoke")
    return answer in ("y", "yes", "p", "project")


def _as_settings(needs: Allowance) -> Allowed:
    settings: Allowed = {"sandbox_env": needs.variables, "sandbox_ports": needs.ports, "sandbox_paths": needs.paths}
    return {key: values for key, values in settings.items() if values}

"""Reads a reply that was meant to be JSON."""

import json
import math
import re
from collections.abc import Mapping
from typing import Any, NamedTuple


class JsonReply(NamedTuple):
    value: Any
    problem: str  # empty if the value fits the schema


def read_json_reply(reply: str, schema: Mapping[str, Any]) -> JsonReply:
    from cc.base.json_schema import first_violation

    # Where the server does not enforce the schema, models like to put a fence round the JSON.
    fenced = re.search(r"^```\w*\s*\n(.*?)\n```", reply, re.DOTALL | re.MULTILINE)
    try:
        value = json.loads(fenced[1] if fenced else reply, parse_float=_finite, parse_constant=_finite)
        return JsonReply(value, first_violation(value, schema))
    except (ValueError, RecursionError) as error:
        return JsonReply(None, f"it is not valid JSON: {error}")


def _finite(text: str) -> float:
    """Python would read NaN and 1e999, and then print what no other program can read."""
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text} is not a finite number")
    return number

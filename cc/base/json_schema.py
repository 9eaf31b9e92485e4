"""Checks a value against a JSON Schema. The library is slow to import, so import this only when it is needed."""

from collections.abc import Mapping
from typing import Any

from jsonschema import Draft202012Validator, exceptions, validators
from referencing import Registry
from referencing.exceptions import Unresolvable

from cc.core.errors import Error


def check_schema(schema: Mapping[str, Any], source: str) -> None:
    try:
        validators.validator_for(schema, Draft202012Validator).check_schema(dict(schema))
    except exceptions.SchemaError as error:
        raise Error(f"{source} is not a valid JSON Schema: {_describe(error)}") from None


def first_violation(value: Any, schema: Mapping[str, Any]) -> str:
    """What is most wrong with the value, or nothing."""
    # An empty registry keeps a $ref from being fetched over the network.
    validator = validators.validator_for(schema, Draft202012Validator)(schema, registry=Registry())
    try:
        violation = exceptions.best_match(validator.iter_errors(value))
    except Unresolvable as error:
        raise Error(
            f"the schema refers to {error.ref}, which is not part of it. Put the definition in the file."
        ) from None
    return _describe(violation) if violation else ""


def _describe(error: exceptions.ValidationError | exceptions.SchemaError) -> str:
    place = f" at {error.json_path}" if error.path else ""
    return f"{error.message[:300]}{place}"

"""Check a request's fields with pydantic, and say in one message which of them are wrong."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

from pydantic import ConfigDict, ValidationError, validate_call

from vision_scorer.errors import BadOptionError

FIELD_NAME_LENGTH = 40  # how much of an unknown field's name an error repeats
MAX_FAULTS_LISTED = 5  # more would not fit a phone's screen

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def describe_fault(path: Sequence[str | int], fault: Mapping[str, Any]) -> str:
    """One sentence for one of pydantic's errors. `path` leads to the field, and is empty for a whole body."""
    field = ".".join(map(str, path))[:FIELD_NAME_LENGTH]
    if fault["type"] == "extra_forbidden":
        return f"There is no field {field!r}: see /openapi.json."
    return f"{field}: {fault['msg']}." if field else "Send a JSON object."


def bad_fields_error(sentences: Iterable[str]) -> BadOptionError:
    """The error that lists the first few different sentences."""
    return BadOptionError(" ".join(list(dict.fromkeys(sentences))[:MAX_FAULTS_LISTED]))


def validated(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
    """Convert a function's arguments to their annotated types, so that it can be called with parsed JSON.

    An argument that does not fit raises BadOptionError. Fields of the argument `body` are named alone.
    """
    names = list(inspect.signature(function).parameters)

    @wraps(function)
    def convert(*arguments: Any, **named: Any) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return arguments, named

    # Only the conversion is guarded: a ValidationError from within the function is not the caller's fault.
    # Its validator is built on the first call, to keep start-up short.
    converter = cache(lambda: validate_call(config=ConfigDict(arbitrary_types_allowed=True))(convert))

    @wraps(function)
    def call(*arguments: _Parameters.args, **named: _Parameters.kwargs) -> _Result:
        try:
            converted, converted_named = converter()(*arguments, **named)
        except ValidationError as error:
            faults = error.errors()
            raise bad_fields_error(describe_fault(_path(f["loc"], names), f) for f in faults) from None
        return function(*converted, **converted_named)

    return call


def _path(location: Sequence[str | int], names: Sequence[str]) -> Sequence[str | int]:
    """pydantic gives a positional argument by its number."""
    first, *rest = location
    name = names[first] if isinstance(first, int) and first < len(names) else first
    return rest if name == "body" else [name, *rest]

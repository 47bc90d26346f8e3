"""Check a request's fields with pydantic, and say in one message which of them are wrong."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, wraps
from typing import Any, ParamSpec, TypeVar

from pydantic import ConfigDict, ValidationError, validate_call

from vision_scorer.errors import BadOptionError

FIELD_NAME_LENGTH = 40  # how much of an unknown field's name an error repeats
MAX_FAULTS_LISTED = 5  # more would not fit a phone's screen

# What a field must be, by pydantic's type of error or else by that type's first word.
_WANTED = {
    "greater_than_equal": "at least {ge}",
    "less_than": "less than {lt}",
    "less_than_equal": "at most {le}",
    "multiple_of": "a multiple of {multiple_of}",
    "too_short": "a list of at least {min_length}",
    "too_long": "a list of at most {max_length}",
    "string_too_long": "at most {max_length} characters",
    "string_pattern_mismatch": "1 to 64 letters, digits, hyphens or underscores",  # only ids have a pattern
    "literal_error": "{expected}",
    "int": "a whole number",
    "string": "text",
    "bool": "true or false",
    "uuid": "a UUID",
    **dict.fromkeys(("float", "finite"), "a number"),
    **dict.fromkeys(("list", "tuple"), "a list"),
    **dict.fromkeys(("model", "dict"), "a JSON object"),
}
_NOT_A_FIELD = re.compile(r"^(\d+|int|str)$|\W")  # a place in a list, or which type of a union was tried

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


def bad_fields_error(faults: Iterable[tuple[Sequence[str | int], Mapping[str, Any]]]) -> BadOptionError:
    """Word pydantic's errors for people. Each comes with the path to its field, empty for a whole body."""
    by_field: dict[str, list[Mapping[str, Any]]] = {}
    for path, fault in faults:
        is_unknown = fault["type"] == "extra_forbidden"
        steps = (str(step) for step in path if is_unknown or not _NOT_A_FIELD.search(str(step)))
        by_field.setdefault(".".join(steps)[:FIELD_NAME_LENGTH], []).append(fault)
    return BadOptionError(" ".join(map(_sentence, list(by_field)[:MAX_FAULTS_LISTED], by_field.values())))


def _sentence(field: str, faults: Sequence[Mapping[str, Any]]) -> str:
    """A field that may be of several types has a fault for each."""
    words, kind = re.sub("[._]", " ", field), faults[0]["type"]
    if not field:
        return "Send a JSON object, with Content-Type: application/json."
    if kind == "extra_forbidden":
        return f"There is no field {field!r}: see /docs."
    if kind == "missing":
        return f"Give the {words}."
    return f"The {words} must be {' or '.join(dict.fromkeys(map(_wanted, faults)))}."


def _wanted(fault: Mapping[str, Any]) -> str:
    text = _WANTED.get(fault["type"]) or _WANTED.get(fault["type"].partition("_")[0], "as /docs describes")
    return text.format(**fault.get("ctx", {}))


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
            raise bad_fields_error((_path(each["loc"], names), each) for each in error.errors()) from None
        return function(*converted, **converted_named)

    return call


def _path(location: Sequence[str | int], names: Sequence[str]) -> Sequence[str | int]:
    """pydantic gives a positional argument by its number."""
    first, *rest = location
    name = names[first] if isinstance(first, int) and first < len(names) else first
    return rest if name == "body" else [name, *rest]

"""Turn a result's JSON back into its dataclass. `results` imports this late, as pydantic is slow to load."""

import json
from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar, cast

from pydantic import ConfigDict, TypeAdapter, ValidationError

from vision_scorer.errors import UnreadableError
from vision_scorer.inputs.arguments import wrong_type

QUOTE_LENGTH = 300  # how much of a failure's message, or of a field's name, an error repeats

_Result = TypeVar("_Result")


def result_from_json(kind: type[_Result], text: str | bytes) -> _Result:
    """Raises UnreadableError, or BadOptionError when `text` is not text."""
    if not isinstance(text, str | bytes | bytearray):
        raise wrong_type("text", "JSON, as str or bytes", text)
    try:
        data = json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)
    except json.JSONDecodeError as error:
        raise UnreadableError(
            f"The JSON breaks at line {error.lineno}, column {error.colno}. "
            "Give the whole text of one result: of JSON Lines, one line."
        ) from None
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise UnreadableError(f"This is not a {kind.__name__}. Give the JSON object of one result.")
    return result_from_dict(kind, data)


def result_from_dict(kind: type[_Result], data: Mapping[str, Any]) -> _Result:
    """Raises UnreadableError, or BadOptionError when `data` is not a mapping."""
    if not isinstance(data, Mapping):
        raise wrong_type("data", "a dict, as `to_dict` gives", data)
    if isinstance(failure := data.get("error"), Mapping):
        reason = f"({failure.get('code')}): {failure.get('message')}"[:QUOTE_LENGTH]
        raise UnreadableError(f"This is no result, but a failure {reason}")
    try:
        return from_fields(kind, dict(data))
    except ValidationError as error:
        fault = error.errors()[0]
        field = ".".join(map(str, fault["loc"][1:]))[:QUOTE_LENGTH]
        raise UnreadableError(
            f"This is not a {kind.__name__}, or it is damaged. {field}: {fault['msg']}. "
            "A photo gives a Score, and footage gives a VideoScore, which holds Rounds."
        ) from None


def from_fields(kind: type[_Result], values: object) -> _Result:
    """The dataclass, or other type, that parsed JSON makes. Unknown fields are ignored. Raises ValueError."""
    return _adapter(cast(type, kind)).validate_python([values])[0]


@cache
def _adapter(kind: type) -> TypeAdapter[list[Any]]:
    """For a list of one, as pydantic takes no config for a bare dataclass."""
    return TypeAdapter(list[kind], config=ConfigDict(allow_inf_nan=False))  # type: ignore[valid-type]

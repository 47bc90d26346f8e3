"""Turn models into served JSON. A view is a TypedDict, which may take its fields from the models."""

from collections.abc import Callable, Collection
from dataclasses import is_dataclass
from datetime import date, datetime
from functools import cache
from types import UnionType
from typing import TYPE_CHECKING, Annotated, Any, Generic, TypeVar, Union, cast, get_args, get_origin

from typing_extensions import TypedDict, get_type_hints, is_typeddict

from vision_scorer.matches.exports import timestamp
from vision_scorer.results import to_plain

_Type = TypeVar("_Type")
_ABSENT = object()

# `Served[Format]` is a model served whole: a dictionary in Python, which OpenAPI describes as the model.
if TYPE_CHECKING:

    class Served(dict[str, Any], Generic[_Type]): ...

else:
    Served = Annotated[_Type, "served whole"]


def with_fields_of(*models: type, but: Collection[str] = ()) -> Callable[[type[_Type]], type[_Type]]:
    """Give a view every field of these dataclasses `but` those named, so that a field added there is served.

    A field that the view declares itself keeps the view's type.
    """
    hints = {name: hint for each in models for name, hint in get_type_hints(each).items() if name not in but}

    def extend(kind: type[_Type]) -> type[_Type]:
        extended = cast(Any, TypedDict)(kind.__name__, hints | get_type_hints(kind, include_extras=True))
        extended.__doc__, extended.__module__ = kind.__doc__, kind.__module__
        return cast(type[_Type], extended)

    return extend


def view(kind: type[_Type], /, *models: object, **given: object) -> _Type:
    """The JSON of the TypedDict `kind`. Each field is `given`, or else the first of the `models` has it.

    A field's value may be a model too, or a sequence of them, and is converted as the field's type says.
    """
    document = {}
    for name, convert in _converters(cast(type, kind)).items():
        value = given.get(name, _ABSENT)
        for model in models:
            if value is not _ABSENT:
                break
            value = getattr(model, name, _ABSENT)
        if value is not _ABSENT:
            document[name] = None if value is None else convert(value)
        elif name in cast(Any, kind).__required_keys__:
            raise TypeError(f"Nothing gives {kind.__name__} its field {name}.")
    return cast(_Type, document)


@cache
def _converters(kind: type) -> dict[str, Callable[[Any], Any]]:
    return {name: _converter(hint) for name, hint in get_type_hints(kind).items()}


def _converter(hint: Any) -> Callable[[Any], Any]:
    if get_origin(hint) in (Union, UnionType):  # the first is the type, and any other is None or is like it
        return _converter(get_args(hint)[0])
    if get_origin(hint) is list or (get_origin(hint) is tuple and is_dataclass(get_args(hint)[0])):
        convert = _converter(get_args(hint)[0])
        return lambda values: list(map(convert, values))
    if is_typeddict(hint):
        return lambda value: value if isinstance(value, dict) else view(hint, value)
    if is_dataclass(hint):
        return to_plain
    return _text if hint in (str, date, datetime) else lambda value: value


def _text(value: str | date) -> str:
    return timestamp(value) if isinstance(value, datetime) else str(value)

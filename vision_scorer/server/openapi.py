"""Show the served JSON objects in the OpenAPI description, at no cost until it is asked for.

A route's `response_model` would build a validator for each route as the server starts, and none is used.
"""

from collections.abc import Mapping
from typing import Any, get_args

from fastapi import FastAPI
from pydantic import TypeAdapter

FILE_SCHEMA = {"schema": {"type": "string", "format": "binary"}}
_REFERENCE = "#/components/schemas/{model}"
_described: dict[type, None] = {}  # every type that a route has named, as an ordered set


def answers(media: Mapping[str, Any]) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`, given each media type with which it succeeds and the type of any JSON."""
    return {200: {"content": {name: _schema(kind) if kind else FILE_SCHEMA for name, kind in media.items()}}}


def _schema(kind: Any) -> dict[str, Any]:
    alternatives = get_args(kind) or (kind,)
    _described.update(dict.fromkeys(alternatives))
    references = [{"$ref": _REFERENCE.format(model=each.__name__)} for each in alternatives]
    return {"schema": {"anyOf": references} if references[1:] else references[0]}


class DescribedApi(FastAPI):
    """An application whose description defines every type that was passed to `answers`."""

    def openapi(self) -> dict[str, Any]:
        description = super().openapi()
        defined = description["components"]["schemas"]
        if missing := [each for each in _described if each.__name__ not in defined]:
            _, definitions = TypeAdapter.json_schemas(
                [(each, "serialization", TypeAdapter(each)) for each in missing], ref_template=_REFERENCE
            )
            description["components"]["schemas"] = dict(sorted((definitions["$defs"] | defined).items()))
        return description

"""Show the served JSON objects in the OpenAPI description, at no cost until it is asked for.

A route's `response_model` would build a validator for each route as the server starts, and none is used.
"""

from typing import Any

from fastapi import FastAPI
from pydantic import TypeAdapter

_REFERENCE = "#/components/schemas/{model}"
_described: set[type] = set()  # every type that a route has named


def answers(*types: type, also: str | None = None) -> dict[int | str, dict[str, Any]]:
    """A route's `responses`, when it succeeds with JSON of one of these types, or the media type `also`."""
    _described.update(types)
    references = [{"$ref": _REFERENCE.format(model=each.__name__)} for each in types]
    schema = references[0] if len(references) == 1 else {"anyOf": references}
    return {200: {"content": {"application/json": {"schema": schema}, **({also: {}} if also else {})}}}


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

"""Declare an operation once, on a service's method. The server's routes and the app's worker follow from it.

The method's parameters are the request: those named in the path, `body`, and the rest from the query. The
body of a DELETE comes from its query too. Its return type is the answer, and its docstring is its entry in
OpenAPI. Three parameters are filled by the host: `photo` is an uploaded picture, `content` is that picture's
file or else the whole body, and `path` is a file that a GET writes for download or that a POST has uploaded.
"""

import copy
import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, ParamSpec, Self, TypeVar

from pydantic import BaseModel

from vision_scorer.errors import ScorerError
from vision_scorer.matches.validation import validated

# Who may call an operation beside the organiser: the holder of any code, of the TV's, of a table's, or of a
# table's that has a game. Each id in the path must also be the code's own.
Who = Literal["organiser", "any_code", "tv", "table", "table_in_play"]

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")


class ForbiddenError(ScorerError):
    """Whoever sent the request may not make it."""

    code = "forbidden"


@dataclass(frozen=True)
class Caller:
    """Who is asking. `prefix` is the path under which they reach the server, with no trailing slash."""

    is_organiser: bool = True
    prefix: str = ""


class Service:
    """A class with operations."""

    caller = Caller()

    def for_caller(self, caller: Caller) -> Self:
        """The same service, as it answers `caller`."""
        service = copy.copy(self)
        service.caller = caller
        return service


@dataclass(frozen=True)
class Operation:
    """`files` has each media type of an answer that is a file, with the type of its JSON or None."""

    method: str
    path: str
    function: Callable[..., Any]
    who: Who = "organiser"
    files: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def parameters(self) -> dict[str, inspect.Parameter]:
        return dict(list(inspect.signature(self.function).parameters.items())[1:])

    @property
    def body(self) -> type[BaseModel] | None:
        return self.parameters["body"].annotation if "body" in self.parameters else None

    @property
    def needs_body(self) -> bool:
        """False when it has none, or for a POST whose every field has a default."""
        fields = self.body.model_fields.values() if self.body else ()
        return bool(fields) and (self.method != "POST" or any(each.is_required() for each in fields))

    def ids_in(self, path: str) -> dict[str, str] | None:
        """The value of each name in this operation's path, or None if `path` is another."""
        wanted, given = self.path.split("/"), path.split("/")
        steps = list(zip(wanted, given, strict=False))
        if len(wanted) == len(given) and all(step if "{" in name else step == name for name, step in steps):
            return {name.strip("{}"): step for name, step in steps if "{" in name}
        return None

    def call(self, service: Service, given: Mapping[str, Any]) -> Any:
        """The answer, given the request's values by name. Names that it does not take are ignored."""
        arguments = {name: value for name, value in given.items() if name in self.parameters}
        if self.body and self.method == "DELETE":
            arguments["body"] = {
                key: given[key] for key in self.body.model_fields if given.get(key) is not None
            }
        elif self.body and not self.needs_body and given.get("body") is None:
            arguments["body"] = {}
        return getattr(service, self.function.__name__)(**arguments)


def operation(
    method: str, path: str, who: Who = "organiser", files: Mapping[str, Any] | None = None
) -> Callable[[Callable[_Parameters, _Result]], Callable[_Parameters, _Result]]:
    """Make a Service's method an operation. Its arguments are converted and checked, as by `validated`."""

    def declare(function: Callable[_Parameters, _Result]) -> Callable[_Parameters, _Result]:
        checked = validated(function)
        vars(checked)["operation"] = Operation(method, path, function, who, files or {})
        return checked

    return declare


def operations_of(service: type[Service]) -> list[Operation]:
    """In the order to match them: `/matches/formats` comes before `/matches/{match_id}`."""
    members = (member for each in service.__mro__ for member in vars(each).values())
    declared = [member.operation for member in members if hasattr(member, "operation")]
    return sorted(declared, key=lambda each: each.path.count("{"))


def find_operation(
    operations: Iterable[Operation], method: str, path: str
) -> tuple[Operation, dict[str, str]] | None:
    """The operation that answers a request, and the ids in its path."""
    for each in operations:
        if each.method == method and (ids := each.ids_in(path)) is not None:
            return each, ids
    return None

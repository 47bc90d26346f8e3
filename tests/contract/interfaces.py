"""Describe what the product declares: its Python names, its commands and its OpenAPI document."""

import dataclasses
import inspect
import os
import re
import runpy
from unittest import mock

import typer

import vision_scorer
from tests.contract.product import TREE
from vision_scorer.server.app import create_app

SCHEMA_LIMITS = ("minimum", "maximum", "minItems", "maxItems", "minLength", "maxLength", "multipleOf")
# Every warning's and error's code. Add a new one here, so that the next release pins it.
CODES = """
    close_call doubtful_disc doubtful_side doubtful_hole hidden_area out_of_frame damaged_photo
    overexposed underexposed glare low_resolution blurred compressed several_boards weak_fit other_board
    preset_mismatch twenties_unknown name_is_colour board_moved doubtful_twenty missed_play
    impossible_count cut_short no_board no_rounds unreadable too_large unknown_side bad_profile bad_option
    failed bad_request no_token forbidden not_found wrong_method stalled conflict stale camera_in_use busy
    tie played_on similar_name storage
"""


def _set(items):
    return dict.fromkeys(map(str, items), True)


def manual(page):
    return (TREE / "docs" / page).read_text(encoding="utf-8")


def describe_python():
    """Each public name, each documented code, and the JSON of results that have every field filled."""
    names = {name: getattr(vision_scorer, name) for name in vision_scorer.__all__}
    names["server.app.create_app"] = create_app
    pages = manual("api.md") + manual("http.md")
    return {
        "names": {name: describe_object(value) for name, value in names.items()},
        "codes": _set(code for code in CODES.split() if f"`{code}`" in pages),
        "to_dict": {type(result).__name__: result.to_dict() for result in _filled_results()},
    }


def describe_object(value):
    if inspect.isclass(value):
        return _class(value)
    return {"parameters": _parameters(value)} if callable(value) else {"type": type(value).__name__}


def _parameters(function):
    described = {}
    for position, parameter in enumerate(inspect.signature(function).parameters.values()):
        kind, has_default = parameter.kind, parameter.default is not parameter.empty
        is_variadic = kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        facts = described[parameter.name] = {"required": not (has_default or is_variadic)}
        if kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD):
            facts["position"] = position
        if kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            facts["keyword"] = True
        if has_default:
            facts["default"] = repr(parameter.default)
    return described


def _class(cls):
    """A dataclass's fields are in order as its parameters. Members that Python itself gives do not count."""
    public = {*vision_scorer.__all__, "Exception"}
    own = {name for base in cls.__mro__ if base.__module__.startswith("vision_scorer") for name in vars(base)}
    fields = [field.name for field in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else []
    members = {name: getattr(cls, name) for name in sorted(own - {*fields}) if not name.startswith("_")}
    described = {
        "bases": _set(base.__name__ for base in cls.__mro__[1:] if base.__name__ in public),
        "parameters": _parameters(cls),
        "attributes": _set([*fields, *(name for name, member in members.items() if not callable(member))]),
        "methods": {name: _parameters(member) for name, member in members.items() if callable(member)},
    }
    if fields:
        described["frozen"] = cls.__dataclass_params__.frozen
    if issubclass(cls, Exception):
        error = cls("Do this.")
        described |= {"code": error.code, "message": error.message, "to_dict": error.to_dict("a.jpg")}
    return described


def _filled_results():
    """A Score, and a VideoScore with a Round, built by position from values that all differ."""
    v = vision_scorer
    players = v.Player("red", "Ada", 1, 2, 55), v.Player("black", "Bo", None, 0, 0)
    disc = v.Disc(0, "red", 15, (410.5, 320.5), (60.0, -20.0), 0.4, 0.3, 0.01, True, (31.0, 28.0))
    homography, rings_px = ((1.5, 0.1, 400.0), (0.0, 1.4, 300.0), (0.0, 0.0, 1.0)), (((5.0, 6.0),),) * 3
    board = v.Board(homography, (101.6, 203.2, 304.8), 31.8, "base", 1.6, 34.9, 7.0, None, -0.1, rings_px)
    warnings = (
        v.ScoreWarning("close_call", "Look.", 0, (10, 15)),
        v.ScoreWarning("doubtful_twenty", "Check.", None, ("red",), (400.0, 300.0), 2.5),
    )
    score = ("a.jpg", (800, 600), players, "red", 55, (disc,), board, True, warnings)
    shots = v.Shot(2.0, "red", True), v.Shot(4.0, "black", None)
    watched = v.Round(*score, 2.0, 9.0, False, shots, (v.Sunk(2.5, "red"),))
    return v.Score(*score), v.VideoScore("a.mp4", (watched,), (v.ScoreWarning("cut_short", "Copy it."),))


def command_line():
    """The Typer application that `python -m vision_scorer` starts."""
    with mock.patch.dict(os.environ), mock.patch.object(typer.Typer, "__call__", autospec=True) as started:
        runpy.run_module("vision_scorer", run_name="__main__")
    return started.call_args.args[0]


def describe_commands():
    return describe_command(typer.main.get_command(command_line()))


def describe_command(command, parent=None):
    context = command.context_class(command, parent=parent, **command.context_settings)
    parameters = command.get_params(context)
    arguments = [each for each in parameters if each.param_type_name == "argument"]
    options = [each for each in parameters if each.param_type_name == "option"]
    children = getattr(command, "commands", {})
    return {
        "arguments": {
            str(position): _command_parameter(each, context) for position, each in enumerate(arguments)
        },
        "flags": {
            flag: _command_parameter(each, context)
            for each in options
            for flag in (*each.opts, *each.secondary_opts)
        },
        "commands": {name: describe_command(child, context) for name, child in children.items()},
    }


def _command_parameter(parameter, context):
    """Most choices are checked after parsing, and declared only in a metavar such as `json|csv`."""
    facts = {"required": parameter.required, "takes_value": not getattr(parameter, "is_flag", False)}
    if parameter.multiple or parameter.nargs == -1:
        facts["repeats"] = True
    if isinstance(parameter.default, str | int | float | os.PathLike):
        facts["default"] = str(parameter.default)
    if choices := re.search(r"\w+(\|\w+)+", (parameter.get_help_record(context) or [""])[0]):
        facts["choices"] = _set(choices[0].split("|"))
    ranged = getattr(parameter, "type", parameter)  # where the range is depends on Typer's version
    limits = {"minimum": getattr(ranged, "min", None), "maximum": getattr(ranged, "max", None)}
    return facts | {name: limit for name, limit in limits.items() if limit is not None}


def describe_routes(document):
    """Each operation of an OpenAPI document, with references written out so that schemas may be renamed."""

    def contents(holder, is_request):
        media = holder.get("content", {})
        return {name: _schema(each.get("schema", {}), document, is_request) for name, each in media.items()}

    def operation(details):
        body = details.get("requestBody")
        return {
            "parameters": {
                f"{each['in']} {each['name']}": {"required": each.get("required", False)}
                | _schema(each["schema"], document, True)
                for each in details.get("parameters", ())
            },
            **({"body": {"required": body.get("required", False), **contents(body, True)}} if body else {}),
            "answer": contents(details["responses"]["200"], False),
            "statuses": _set(details["responses"]),
        }

    return {
        f"{method.upper()} {path}": operation(details)
        for path, methods in document["paths"].items()
        for method, details in methods.items()
    }


def _alternatives(schema, document):
    if "$ref" in schema:
        yield from _alternatives(document["components"]["schemas"][schema["$ref"].split("/")[-1]], document)
    for part in (*schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ())):
        yield from _alternatives(part, document)
    yield schema


def _schema(schema, document, is_request):
    facts = {}
    for part in _alternatives(schema, document):
        if "type" in part:
            facts.setdefault("types", {})[part["type"]] = True
        if choices := part.get("enum", [part["const"]] if "const" in part else ()):
            facts.setdefault("choices", {}).update(_set(choices))
        if is_request:
            facts |= {name: part[name] for name in (*SCHEMA_LIMITS, "default") if name in part}
        if items := part.get("items", next(iter(part.get("prefixItems", ())), None)):
            facts["items"] = _schema(items, document, is_request)
        for name, field in part.get("properties", {}).items():
            required = {"required": name in part.get("required", ())} if is_request else {}
            facts[f".{name}"] = required | _schema(field, document, is_request)
    return facts

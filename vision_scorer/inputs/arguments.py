"""Check the types of a public function's arguments. Each check raises BadOptionError."""

import inspect
import math
import os
from numbers import Integral, Real
from typing import Any

from vision_scorer.errors import BadOptionError


def wrong_type(name: str, expected: str, value: object) -> BadOptionError:
    """The error for an argument that is not of the `expected` kind.

    >>> wrong_type("path", "a path", 5).message
    '`path` must be a path, not int.'
    """
    return BadOptionError(
        f"`{name}` must be {expected}, not {'None' if value is None else type(value).__name__}."
    )


def is_whole(value: object) -> bool:
    """Whether this is an integer, Python's or NumPy's, and not a bool."""
    return isinstance(value, Integral) and not isinstance(value, bool)


def checked_path(name: str, value: Any, expected: str = "a path") -> str:
    """The path as text."""
    try:
        path = os.fsdecode(value)
        is_possible = b"\0" not in os.fsencode(path)
    except TypeError:
        raise wrong_type(name, expected, value) from None
    except UnicodeError:
        is_possible = False
    if not is_possible:
        raise BadOptionError(f"`{name}` must be {expected}. It holds characters that no file's name can.")
    return path


def checked_seconds(name: str, value: object) -> float:
    """The time as a float, which may be negative, infinite or NaN."""
    if not isinstance(value, Real) or isinstance(value, bool):
        raise wrong_type(name, "a number of seconds", value)
    try:
        return float(value)
    except OverflowError:
        return -math.inf if value < 0 else math.inf


def check_callback(name: str, value: object, *parameters: str) -> None:
    """It must take these `parameters`, by position. False passes as None does, for `loud and print`."""
    if value is None or value is False:
        return
    expected = f"a function of ({', '.join(parameters)})"
    if not callable(value):
        raise wrong_type(name, expected, value)
    try:
        inspect.signature(value, follow_wrapped=False).bind(*parameters)
    except TypeError:
        raise BadOptionError(f"`{name}` must be {expected}, and this one takes other arguments.") from None
    except ValueError:  # a built-in function need not declare what it takes
        pass

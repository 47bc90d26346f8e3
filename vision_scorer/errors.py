"""The one error family. Each error has a stable code, and a message that says what to do."""

import copyreg
from typing import Any, ClassVar


class ScorerError(Exception):
    """Base of every error that an input can cause. A close call is a flagged result, never an error."""

    code: ClassVar[str] = "failed"

    def __init__(self, message: str, phone_message: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.phone_message = phone_message or message  # for the pages: it names no command, flag or path

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle it whole, whatever arguments its class takes, so that another process can raise it."""
        return copyreg.__newobj__, (type(self), *self.args), vars(self)  # type: ignore[attr-defined]

    def to_dict(self, source: str | None = None) -> dict[str, Any]:
        """The JSON failure object for the input named `source`."""
        return {"source": source, "error": {"code": self.code, "message": self.message}}


class UnreadableError(ScorerError):
    """The input is missing, empty, cut short or not a picture."""

    code = "unreadable"


class TooLargeError(ScorerError):
    """The input has too many bytes or pixels to decode."""

    code = "too_large"


class NoBoardError(ScorerError):
    """The picture shows no crokinole board that can be measured."""

    code = "no_board"


class UnknownSideError(ScorerError):
    """A colour word does not pick out one side."""

    code = "unknown_side"


class BadProfileError(ScorerError):
    """A saved table cannot be read or makes no sense."""

    code = "bad_profile"


class BadOptionError(ScorerError):
    """An option has a value that cannot be used."""

    code = "bad_option"

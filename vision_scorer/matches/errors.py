"""What can go wrong with a kept match."""

from vision_scorer.errors import ScorerError


class NotFoundError(ScorerError):
    """No match, round or picture has this id."""

    code = "not_found"


class ConflictError(ScorerError):
    """The request made sense, but not in the state that the match is now in."""

    code = "conflict"


class StorageError(ScorerError):
    """The data folder cannot be read or written."""

    code = "storage"

"""What a table's code and the TV's code may do: open the pages, and call the operations declared for them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from starlette.types import Scope

from vision_scorer.club.codes import TableGrant
from vision_scorer.club.service import ClubService
from vision_scorer.matches.operations import ForbiddenError, Operation, Who, find_operation
from vision_scorer.server.failures import NoTokenError
from vision_scorer.server.pages import is_page_or_its_file

CODES_KEY = "crokinole.codes"  # in the scope of a request that was let in by codes, and not by the token
VOID_CODE = "This code no longer works. Scan the one on your table again, or ask the organiser."
_ROUND_ID = re.compile(r"[\w-]+", re.ASCII)


def codes_of(scope: Scope) -> Sequence[str] | None:
    """The codes that let this request in, or None for the organiser's."""
    return scope.get(CODES_KEY)


def grants_of(club: ClubService, codes: Iterable[str]) -> Iterator[TableGrant]:
    """What each code that still works stands for at present. This reads the database."""
    return filter(None, map(club.table_grant, codes))


def check_route(
    grants: Iterable[TableGrant], operations: Iterable[Operation], method: str, path: str
) -> None:
    """As `check_operation`, for a request that has not been routed yet."""
    if found := find_operation(operations, method, path):
        check_operation(grants, found[0].who, found[1])
    else:
        check_operation(
            grants, "any_code" if method == "GET" and is_page_or_its_file(path) else "organiser", {}
        )


def check_write(club: ClubService, codes: Iterable[str], who: Who, ids: Mapping[str, str]) -> None:
    """As `check_operation`, for one that is no GET, which a finished event's codes may not call."""
    grant = check_operation(grants_of(club, codes), who, ids)
    if who != "any_code" and club.has_finished(grant.event_id):
        raise ForbiddenError("This event has finished. Only the organiser can change a result now.")


def check_operation(grants: Iterable[TableGrant], who: Who, ids: Mapping[str, str]) -> TableGrant:
    """The grant that is for `who` and has the path's `ids`. Raises ForbiddenError or NoTokenError."""
    first = None
    for grant in grants:
        if _is_for(grant, who) and all(_has_id(grant, name, value) for name, value in ids.items()):
            return grant
        first = first or grant
    if first is None:
        raise NoTokenError(VOID_CODE)
    if first.table is None:
        raise ForbiddenError("This link only shows the event. To keep score, scan the code on your table.")
    raise ForbiddenError("A table's code scores only the game in play at that table. Ask the organiser.")


def _is_for(grant: TableGrant, who: Who) -> bool:
    if grant.table is None:
        return who in ("any_code", "tv")
    return who in ("any_code", "table") or (who == "table_in_play" and grant.match_id is not None)


def _has_id(grant: TableGrant, name: str, value: str) -> bool:
    """A grant's fields are named as the ids in paths are. It has every round of its match."""
    if name == "round_id":
        return bool(_ROUND_ID.fullmatch(value))
    own = getattr(grant, name, None)
    return own is not None and str(own) == value

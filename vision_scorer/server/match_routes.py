"""The routes under /v1/matches. Plain functions run on threads, so the database never holds up the rest."""

from dataclasses import asdict, replace
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Form, Path, Query, Request, Response

from vision_scorer.live.photos import add_photo
from vision_scorer.matches import documents
from vision_scorer.matches.documents import match_document, round_document
from vision_scorer.matches.errors import NotFoundError
from vision_scorer.matches.match import QUICK, StoredMatch
from vision_scorer.matches.store import MatchStore
from vision_scorer.options import parse_board_options
from vision_scorer.rules.formats import FORMATS
from vision_scorer.rules.standings import CRITERIA, DEFAULT_ORDER, parse_order
from vision_scorer.server import bodies, schemas
from vision_scorer.server.failures import json_response
from vision_scorer.server.scoring import MULTIPART, answer_on_worker, filled, upload_bytes, upload_name

MOST_LISTED = 200
ROUND = "/{match_id}/rounds/{round_id}"

router = APIRouter(prefix="/v1/matches", tags=["Matches"], responses=schemas.FAILURES)

Id = Annotated[str, Path(pattern=bodies.ID_PATTERN)]


async def _store(request: Request) -> MatchStore:
    return request.app.state.store  # type: ignore[no-any-return]


async def _real_match(match_id: Id) -> str:
    if match_id == QUICK:
        raise NotFoundError("Quick scores belong to no match. Each has only its own round's address.")
    return match_id


Store = Annotated[MatchStore, Depends(_store)]
MatchId = Annotated[str, Depends(_real_match)]


def _round_and_match(kept: StoredMatch, round_id: str) -> dict[str, Any]:
    match = None if kept.id == QUICK else match_document(kept)
    return {"round": round_document(kept, kept.round(round_id)), "match": match}


@router.get("")
def list_matches(store: Store, limit: Annotated[int, Query(ge=1, le=MOST_LISTED)] = 20) -> Response:
    """Matches, the one that changed last first."""
    return json_response({"matches": [match_document(kept) for kept in store.recent(limit)]})


@router.post("")
def start_match(store: Store, body: bodies.NewMatch) -> Response:
    """Start a match, and return it."""
    return json_response(match_document(store.create(body.setup(), str(body.id) if body.id else None)))


@router.get("/formats")
async def list_formats() -> Response:
    """The formats with their usual numbers, and the criteria that standings can be ordered by."""
    return json_response({"formats": list(map(asdict, FORMATS.values())), "criteria": CRITERIA})


@router.get("/standings")
def standings(store: Store, order: str = ",".join(DEFAULT_ORDER), all_nights: bool = False) -> Response:
    """The table of tonight's finished matches."""
    matches = store.recent(since=None if all_nights else documents.start_of_tonight())
    return json_response(documents.standings_document(matches, parse_order(order)))


@router.get("/{match_id}")
def get_match(store: Store, match_id: MatchId) -> Response:
    return json_response(match_document(store.get(match_id)))


@router.patch("/{match_id}")
def edit_match(store: Store, match_id: MatchId, body: bodies.MatchEdit) -> Response:
    """Change names, colours or the first starter, or end the match by a forfeit or on time."""
    return json_response(match_document(store.change_setup(match_id, body.apply)))


@router.delete("/{match_id}")
def delete_match(store: Store, match_id: MatchId, request: Request) -> Response:
    """Delete a match with its rounds and pictures, for good."""
    store.delete(match_id)
    request.app.state.events.publish("deleted", {"id": match_id})
    return json_response({"id": match_id})


@router.get("/{match_id}/export", responses={200: {"content": {"text/csv": {}}}})
def export_match(store: Store, match_id: MatchId, kind: Literal["json", "csv", "cmn"] = "json") -> Response:
    kept = store.get(match_id)
    name = f"crokinole-{kept.started.astimezone():%Y-%m-%d-%H%M}{documents.EXPORT_KINDS[kind]}"
    return Response(
        documents.export([kept], kind),
        media_type="text/csv" if kind == "csv" else "application/json",
        headers={"Content-Disposition": f'attachment; filename="{name}"'},
    )


@router.post("/{match_id}/rounds")
def add_round(store: Store, match_id: MatchId, body: bodies.NewRound) -> Response:
    """Add a round with no photo. Returns the round and its match."""
    return json_response(_round_and_match(store.change_round(match_id, body.id, body.apply, True), body.id))


@router.get(ROUND)
def get_round(store: Store, match_id: Id, round_id: Id) -> Response:
    return json_response(_round_and_match(store.get(match_id), round_id))


@router.patch(ROUND)
def edit_round(store: Store, match_id: Id, round_id: Id, body: bodies.RoundEdit) -> Response:
    """Correct a round, answer a question about it, play it, or bring it back. Later totals follow."""
    return json_response(_round_and_match(store.change_round(match_id, round_id, body.apply), round_id))


@router.delete(ROUND)
def undo_round(store: Store, match_id: Id, round_id: Id) -> Response:
    """Take a round out of its match. Setting its status to played puts it back in its place."""
    kept = store.change_round(match_id, round_id, lambda old: replace(old, status="undone"))
    return json_response(_round_and_match(kept, round_id))


@router.put(f"{ROUND}/photo", responses=schemas.PHOTO_FAILURES)
async def put_photo(
    store: Store,
    match_id: Id,
    round_id: Id,
    form: Annotated[bodies.PhotoForm, Form(media_type=MULTIPART)],
    request: Request,
) -> Response:
    """Read a photo into the open round. A new round id adds a played round; the match `quick` is no match."""

    def job() -> dict[str, Any]:
        hint = parse_board_options(None, form.sides, None, filled(form.point))["hint"]
        content, name = upload_bytes(form.image), upload_name(form.image)
        counts = dict(enumerate(form.set_aside))
        kept = add_photo(store, match_id, round_id, content, name, hint, form.sides, counts)
        return _round_and_match(kept, round_id)

    return await answer_on_worker(request, form.image, job)


@router.get(f"{ROUND}/picture", response_class=Response, responses={200: {"content": {"image/jpeg": {}}}})
def get_picture(store: Store, match_id: Id, round_id: Id, v: str | None = None) -> Response:
    """The board as it was read, without metadata. With `v`, as the round gives it, it may be cached."""
    caching = {"Cache-Control": "private, max-age=86400"} if v else {}
    return Response(store.picture(match_id, round_id), media_type="image/jpeg", headers=caching)

"""Every operation on matches, with JSON in and out. The routes under /v1/matches each call one of them.

A `body` is a model from `edits.py`, or the parsed JSON of one. Whatever a caller can get wrong raises a
ScorerError. Nothing here needs a web framework, an image library or a thread.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from vision_scorer.errors import BadOptionError
from vision_scorer.inputs import dates
from vision_scorer.matches import (
    backups,
    documents,
    edits,
    photos,
    served_schemas,
    statistics_documents,
    statistics_schemas,
)
from vision_scorer.matches.errors import DamagedMatchError, NotFoundError
from vision_scorer.matches.match import QUICK, StoredMatch
from vision_scorer.matches.pictures import CropEncoder
from vision_scorer.matches.store import MatchStore
from vision_scorer.matches.validation import validated
from vision_scorer.rules.formats import MAX_DISCS
from vision_scorer.rules.standings import DEFAULT_ORDER, parse_order

if TYPE_CHECKING:
    from vision_scorer.images.photo import Photo
else:
    Photo = object  # `validated` evaluates annotations, and the real class needs NumPy and OpenCV

USUALLY_LISTED, MOST_LISTED = 20, 200
DEFAULT_ORDER_TEXT = ",".join(DEFAULT_ORDER)
NO_FIELDS = edits.WriteBody(revision=None, screen=None, edit_id=None)

Id = Annotated[str, Field(pattern=edits.ID_PATTERN)]
Limit = Annotated[int, Field(ge=1, le=MOST_LISTED)]
Offset = Annotated[int, Field(ge=0)]
ExportKind = Literal["json", "csv", "cmn", "shots", "players"]


@dataclass(frozen=True)
class ExportFile:
    """An export, with the name to save it under."""

    name: str
    media_type: str
    content: bytes


class MatchService:
    """The matches in `store`. `on_delete` is called after a match is deleted.

    Only the operations on one round take the match id `quick`, which holds photos outside any match.
    """

    def __init__(
        self,
        store: MatchStore,
        encode_crop: CropEncoder,
        on_delete: Callable[[served_schemas.DeletedJson], None] | None = None,
    ) -> None:
        self._store, self._encode_crop, self._on_delete = store, encode_crop, on_delete

    @validated
    def list_matches(self, limit: Limit = USUALLY_LISTED, offset: Offset = 0) -> served_schemas.MatchListJson:
        return documents.match_list_document(self._store.recent(limit, offset=offset, with_shots=False))

    def list_quick_scores(self) -> served_schemas.QuickScoresJson:
        try:
            return documents.quick_scores_document(self._store.get(QUICK))
        except NotFoundError:
            return documents.quick_scores_document(None)

    def list_formats(self) -> served_schemas.FormatListJson:
        return documents.formats_document()

    @validated
    def standings(
        self,
        order: str = DEFAULT_ORDER_TEXT,
        all_nights: bool = False,
        since: str | None = None,
        until: str | None = None,
    ) -> served_schemas.StandingsJson:
        """The table of tonight's matches, every night's, or those of the nights from `since` to `until`."""
        criteria, (start, end) = parse_order(order), dates.night_span(since, until, all_nights)
        return documents.standings_document(self._store.results(start, end), criteria)

    @validated
    def statistics(
        self,
        all_nights: bool = False,
        player: str | None = None,
        since: str | None = None,
        until: str | None = None,
    ) -> statistics_schemas.StatisticsJson:
        """Everybody's record, or one player's or pair's, over the nights chosen as for `standings`."""
        damaged: list[DamagedMatchError] = []
        start, end = dates.night_span(since, until, all_nights)
        rows = statistics_documents.player_rows(self._store.each(start, damaged, end), player)
        return statistics_documents.statistics_document(rows, damaged)

    @validated
    def match_statistics(self, match_id: Id) -> statistics_schemas.MatchStatisticsJson:
        return statistics_documents.match_statistics_document(self._store.get(_not_quick(match_id)))

    @validated
    def start_match(self, body: edits.NewMatch) -> served_schemas.MatchJson:
        return documents.match_document(self._store.create(body.setup(), body.match_id()))

    @validated
    def get_match(self, match_id: Id) -> served_schemas.MatchJson:
        return documents.match_document(self._store.get(_not_quick(match_id)))

    @validated
    def edit_match(self, match_id: Id, body: edits.MatchEdit) -> served_schemas.MatchJson:
        stored = self._store.change_setup(_not_quick(match_id), body.apply, body.write())
        return documents.match_document(stored)

    @validated
    def delete_match(self, match_id: Id, body: edits.WriteBody = NO_FIELDS) -> served_schemas.DeletedJson:
        self._store.delete(_not_quick(match_id), body.write())
        deleted: served_schemas.DeletedJson = {"id": match_id}
        if self._on_delete:
            self._on_delete(deleted)
        return deleted

    @validated
    def export_match(self, match_id: Id, kind: ExportKind = "json") -> ExportFile:
        stored = self._store.get(_not_quick(match_id))
        return _export_file([stored], kind, f"{stored.started.astimezone():%Y-%m-%d-%H%M}")

    @validated
    def export_matches(
        self,
        kind: ExportKind = "json",
        all_nights: bool = False,
        since: str | None = None,
        until: str | None = None,
    ) -> ExportFile:
        """The matches of the nights chosen as for `standings`, in one file. Damaged ones are left out."""
        start, end = dates.night_span(since, until, all_nights)
        label = dates.range_label(*dates.parse_date_range(since, until))
        matches = self._store.each(start, damaged=[], until=end)
        return _export_file(matches, kind, label or f"{'all-' if all_nights else ''}{dates.tonight()}")

    @validated
    def add_round(self, match_id: Id, body: edits.NewRound) -> served_schemas.RoundAndMatchJson:
        discs = self._discs_each(_not_quick(match_id))
        stored = self._store.change_round(
            match_id, body.id, lambda old: body.apply(old, discs), True, body.write(), body.relies_on
        )
        return documents.round_and_match_document(stored, body.id)

    @validated
    def get_round(self, match_id: Id, round_id: Id) -> served_schemas.RoundAndMatchJson:
        return documents.round_and_match_document(self._store.get(match_id), round_id)

    @validated
    def edit_round(
        self, match_id: Id, round_id: Id, body: edits.RoundEdit
    ) -> served_schemas.RoundAndMatchJson:
        discs = self._discs_each(match_id)
        if body.names is not None and match_id != QUICK:
            raise BadOptionError("In a match, names are changed in its setup and not in a round.")
        stored = self._store.change_round(
            match_id, round_id, lambda old: body.apply(old, discs), False, body.write(), body.relies_on
        )
        return documents.round_and_match_document(stored, round_id)

    @validated
    def undo_round(
        self, match_id: Id, round_id: Id, body: edits.WriteBody = NO_FIELDS
    ) -> served_schemas.RoundAndMatchJson:
        stored = self._store.change_round(match_id, round_id, edits.undo, False, body.write(), body.relies_on)
        return documents.round_and_match_document(stored, round_id)

    @validated
    def put_photo(
        self, match_id: Id, round_id: Id, photo: Photo, content: bytes, body: edits.NewPhoto
    ) -> served_schemas.RoundAndMatchJson:
        """Score `photo` into an open or a new round. `content`, its file, serves to recognise a retry."""
        discs = self._discs_each(match_id)
        reading, picture = photos.read_photo(self._store, match_id, photo, content, body, self._encode_crop)
        stored = self._store.change_round(
            match_id,
            round_id,
            lambda old: body.apply(old, reading, picture, discs, match_id == QUICK),
            True,
            body.write(picture.digest),
            body.relies_on,
        )
        return documents.round_and_match_document(stored, round_id)

    @validated
    def get_picture(self, match_id: Id, round_id: Id) -> bytes:
        """The round's picture, as a JPEG."""
        return self._store.picture(match_id, round_id)

    def write_backup(self, path: Path) -> str:
        """Write every match to a new file at `path`. Returns the name to save it under."""
        return backups.write_backup(self._store, path)

    def _discs_each(self, match_id: str) -> int:
        """How many discs a side shoots. A quick score has no format, so it gets the most that any allows."""
        return MAX_DISCS if match_id == QUICK else self._store.setup(match_id).format.discs


def _export_file(matches: Iterable[StoredMatch], kind: ExportKind, label: str) -> ExportFile:
    name = f"crokinole-{label}{documents.EXPORT_KINDS[kind]}"
    media_type = "text/csv" if name.endswith(".csv") else "application/json"
    return ExportFile(name, media_type, documents.export(matches, kind))


def _not_quick(match_id: str) -> str:
    if match_id == QUICK:
        raise NotFoundError("Quick scores belong to no match. Each has only its own round's address.")
    return match_id

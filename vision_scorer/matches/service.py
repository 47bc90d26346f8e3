"""The operations under /v1/matches, with JSON in and out.

A `body` is a model from `edits.py`, or the parsed JSON of one. Whatever a caller can get wrong raises a
ScorerError. Nothing here needs a web framework, an image library or a thread.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from vision_scorer.errors import BadOptionError
from vision_scorer.inputs import dates
from vision_scorer.matches import backups, documents, edits, photos, quick_scores, statistics_documents
from vision_scorer.matches import served_schemas as served
from vision_scorer.matches.errors import DamagedMatchError, NotFoundError
from vision_scorer.matches.exports import cmn_refusal
from vision_scorer.matches.match import QUICK, Setup, StoredMatch
from vision_scorer.matches.operations import ForbiddenError, Service, operation
from vision_scorer.matches.pictures import CropEncoder
from vision_scorer.matches.store import MatchStore
from vision_scorer.matches.views import view
from vision_scorer.rules.formats import FORMATS, MAX_DISCS, choose_format
from vision_scorer.rules.standings import CRITERIA, DEFAULT_ORDER, parse_order, rank_entrants

if TYPE_CHECKING:
    from vision_scorer.images.photo import Photo
else:
    Photo = object  # `validated` evaluates annotations, and the real class needs NumPy and OpenCV

MATCHES = "/v1/matches"
MATCH = MATCHES + "/{match_id}"
ROUND = MATCH + "/rounds/{round_id}"
QUICK_SCORE = MATCHES + "/quick-scores/{round_id}"
USUALLY_LISTED, QUICK_LISTED, MOST_LISTED = 20, 30, 200
DEFAULT_ORDER_TEXT = ",".join(DEFAULT_ORDER)
NO_FIELDS = edits.WriteBody.model_construct()
_EXPORT_FILES = {"application/json": served.ExportJson | served.CmnJson, "text/csv": None}

Id = Annotated[str, Field(pattern=edits.ID_PATTERN)]
Limit = Annotated[int, Field(ge=1, le=MOST_LISTED, description="How many to list.")]
Offset = Annotated[int, Field(ge=0, description="How many to skip, damaged ones included.")]
Day = Annotated[str | None, Field(description="A date such as 2027-03-25, which is included.")]
Ids = Annotated[str | None, Field(description="Matches' ids, parted by commas, in place of nights.")]
ExportKind = Literal["json", "csv", "cmn", "shots", "players"]


@dataclass(frozen=True)
class ExportFile:
    """A file, with the name to save it under. Each of `notes` says what was left out of it."""

    name: str
    media_type: str
    content: bytes
    notes: tuple[str, ...] = ()


class MatchService(Service):
    """The matches in `store`. `on_delete` is called after a match is deleted.

    Only the operations on one round take the match id `quick`, which holds photos outside any match.
    """

    def __init__(
        self,
        store: MatchStore,
        encode_crop: CropEncoder | None = None,
        on_delete: Callable[[served.DeletedJson], None] | None = None,
    ) -> None:
        self._store, self._encode_crop, self._on_delete = store, encode_crop, on_delete

    @operation("GET", MATCHES)
    def list_matches(self, limit: Limit = USUALLY_LISTED, offset: Offset = 0) -> served.MatchListJson:
        """Matches, the one that changed last first."""
        found = self._store.recent(limit, offset=offset)
        return documents.match_list_document(found, self.caller.prefix)

    @operation("POST", MATCHES)
    def start_match(self, body: edits.NewMatch) -> served.MatchJson:
        """Start a match. An id that is in use gives its match, unchanged."""
        return self._document(self._store.create(body.setup(), body.match_id()))

    @operation("GET", f"{MATCHES}/formats", "table")
    def list_formats(self) -> served.FormatListJson:
        """The formats with their usual numbers, and the criteria that standings can be ordered by."""
        return view(served.FormatListJson, formats=FORMATS.values(), criteria=dict(CRITERIA))

    @operation("GET", f"{MATCHES}/standings")
    def standings(
        self, order: str = DEFAULT_ORDER_TEXT, all_nights: bool = False, since: Day = None, until: Day = None
    ) -> served.StandingsJson:
        """The table of finished matches: tonight's, every night's, or those from `since` to `until`.

        `order` is criteria parted by commas. Club events have their own standings, and are left out.
        """
        criteria, found = parse_order(order), self._store.results(*dates.night_span(since, until, all_nights))
        rows = rank_entrants(found.matches, criteria)
        return view(served.StandingsJson, order=criteria, standings=rows, **documents.damage(found.damaged))

    @operation("GET", f"{MATCHES}/statistics")
    def statistics(
        self,
        all_nights: bool = False,
        player: str | None = None,
        since: Day = None,
        until: Day = None,
        ids: Ids = None,
    ) -> statistics_documents.StatisticsJson:
        """Each player's statistics, over nights chosen as for the standings.

        `player` picks one, or a pair such as `Ada & Bo`. One with no round there is `not_found`.
        """
        damaged: list[DamagedMatchError] = []
        matches = self._chosen(all_nights, since, until, ids, damaged)
        return statistics_documents.statistics_document(matches, player, damaged)

    @operation("GET", f"{MATCHES}/quick-scores")
    def list_quick_scores(self, limit: Limit = QUICK_LISTED, offset: Offset = 0) -> served.QuickScoresJson:
        """The photos that were scored outside any match, newest first."""
        found = self._store.quick_scores(limit, offset)
        (quick,), prefix = found.matches, self.caller.prefix
        return {
            "rounds": [documents.round_document(quick, r, prefix) for r in quick.played],
            "more": found.more,
        }

    @operation("DELETE", QUICK_SCORE)
    def delete_quick_score(self, round_id: Id, body: edits.WriteBody = NO_FIELDS) -> served.DeletedJson:
        """Delete a quick score, damaged or not, with its picture. An unknown id is no error."""
        quick_scores.delete(self._store, round_id, body.write())
        return {"id": round_id}

    @operation("POST", f"{QUICK_SCORE}/move")
    def move_quick_score(self, round_id: Id, body: edits.QuickScoreMove) -> served.RoundAndMatchJson:
        """Make a quick score, whose 20s are known, the next played round of a match. It keeps its id."""
        target = _not_quick(body.match) if body.match else choose_format(body.format)
        stored = quick_scores.move(self._store, round_id, target, body.order, body.write())
        return self._round_and_match(stored, round_id)

    @operation("GET", f"{MATCHES}/export", files=_EXPORT_FILES)
    def export_matches(
        self,
        kind: ExportKind = "json",
        all_nights: bool = False,
        since: Day = None,
        until: Day = None,
        ids: Ids = None,
    ) -> ExportFile:
        """The matches of nights chosen as for the standings, as one file. Damaged ones are left out.

        `cmn` is Crokinole Match Notation. `csv` has a row for each side in each round, and `shots` and
        `players` are CSV too.
        """
        damaged: list[DamagedMatchError] = []
        matches, notes = self._chosen(all_nights, since, until, ids, damaged), []
        if kind == "cmn":
            matches = list(matches)
            reasons = Counter(filter(None, (cmn_refusal(stored.match) for stored in matches)))
            notes = [
                f"{reason} That leaves out {count} of these matches." for reason, count in reasons.items()
            ]
        content = documents.export(matches, kind)
        label = dates.range_label(*dates.parse_date_range(since, until))
        label = label or f"{'all-' if all_nights else ''}{dates.tonight()}"
        return _export_file(content, kind, label, *notes, *(error.message for error in damaged))

    @operation("GET", f"{MATCHES}/backup", files={backups.MEDIA_TYPE: None})
    def write_backup(self, path: Path) -> str:
        """Every match, quick score and club event, with the pictures, as one SQLite file."""
        return backups.write_backup(self._store, path)

    @operation("GET", MATCH, "table_in_play")
    def get_match(self, match_id: Id) -> served.MatchJson:
        """A match, with its open round."""
        return self._document(self._store.get(_not_quick(match_id)))

    @operation("PATCH", MATCH, "table_in_play")
    def edit_match(self, match_id: Id, body: edits.MatchEdit) -> served.MatchJson:
        """Change names, colours, the format or the first starter, or end the match by a forfeit or on time.

        A table's code may not change who is playing. A club event's matches keep its format.
        """
        if (body.format or body.numbers()) and self._store.get(_not_quick(match_id)).event_id:
            raise BadOptionError("This match is played in its club event's format.")

        def change(old: Setup) -> Setup:
            new = body.apply(old)
            is_same_players = [team.players for team in new.teams] == [team.players for team in old.teams]
            if not (is_same_players or self.caller.is_organiser):
                raise ForbiddenError("Only the organiser can change who is playing.")
            return new

        stored = self._store.change_setup(_not_quick(match_id), change, body.write(), body.every_round)
        return self._document(stored)

    @operation("DELETE", MATCH)
    def delete_match(self, match_id: Id, body: edits.WriteBody = NO_FIELDS) -> served.DeletedJson:
        """Delete a match, damaged or not, with its rounds and pictures."""
        self._store.delete(_not_quick(match_id), body.write())
        if self._on_delete:
            self._on_delete({"id": match_id})
        return {"id": match_id}

    @operation("GET", f"{MATCH}/export", files=_EXPORT_FILES)
    def export_match(self, match_id: Id, kind: ExportKind = "json") -> ExportFile:
        """A match as a file: JSON, Crokinole Match Notation, or CSV of its rounds, shots or players."""
        stored = self._store.get(_not_quick(match_id))
        label = f"{stored.started.astimezone():%Y-%m-%d-%H%M}"
        return _export_file(documents.export([stored], kind), kind, label)

    @operation("GET", f"{MATCH}/statistics", "table_in_play")
    def match_statistics(self, match_id: Id) -> statistics_documents.MatchStatisticsJson:
        """Each player's statistics in a match, and each round's with its shots."""
        return statistics_documents.match_statistics_document(self._store.get(_not_quick(match_id)))

    @operation("POST", f"{MATCH}/rounds", "table_in_play")
    def add_round(self, match_id: Id, body: edits.NewRound) -> served.RoundAndMatchJson:
        """Add a round with no photo. A tally that the discs cannot make is refused."""
        discs = self._discs_each(_not_quick(match_id))
        stored = self._store.change_round(
            match_id, body.id, lambda old: body.apply(old, discs), True, body.write(), body.relies_on
        )
        return self._round_and_match(stored, body.id)

    @operation("GET", ROUND, "table_in_play")
    def get_round(self, match_id: Id, round_id: Id) -> served.RoundAndMatchJson:
        """A round and its match."""
        return self._round_and_match(self._store.get(match_id, round_id), round_id)

    @operation("PATCH", ROUND, "table_in_play")
    def edit_round(self, match_id: Id, round_id: Id, body: edits.RoundEdit) -> served.RoundAndMatchJson:
        """Correct a round, answer a question about it, play it, or bring it back. Later totals follow."""
        discs = self._discs_each(match_id)
        if body.names is not None and match_id != QUICK:
            refusal = BadOptionError if self.caller.is_organiser else ForbiddenError
            raise refusal("In a match, names are changed in its setup and not in a round.")
        stored = self._store.change_round(
            match_id, round_id, lambda old: body.apply(old, discs), False, body.write(), body.relies_on
        )
        return self._round_and_match(stored, round_id)

    @operation("DELETE", ROUND, "table_in_play")
    def undo_round(
        self, match_id: Id, round_id: Id, body: edits.WriteBody = NO_FIELDS
    ) -> served.RoundAndMatchJson:
        """Take a round out of its match. Setting its status to played puts it back in its place."""
        stored = self._store.change_round(match_id, round_id, edits.undo, False, body.write(), body.relies_on)
        return self._round_and_match(stored, round_id)

    @operation("PUT", f"{ROUND}/photo", "table_in_play")
    def put_photo(
        self, match_id: Id, round_id: Id, photo: Photo, content: bytes, body: photos.NewPhoto
    ) -> served.RoundAndMatchJson:
        """Read a photo into the open round. A new round id adds a round that is played at once.

        Under the match id `quick` it belongs to no match. Another photo, or the same one with other taps,
        replaces the reading of an open round or a quick score: its 20s stay, and its other corrections go.
        """
        assert self._encode_crop, "A service that takes photos needs an encoder."
        discs = self._discs_each(match_id)
        before = self._store.get(match_id, round_id)
        scored = photos.read_photo(self._store, before, photo, content, body, self._encode_crop)
        stored = self._store.change_round(
            match_id,
            round_id,
            lambda old: body.apply(old, scored, discs, match_id == QUICK),
            True,
            body.write(scored.picture.digest),
            body.relies_on,
        )
        return self._round_and_match(stored, round_id)

    @operation("GET", f"{ROUND}/picture", "table_in_play", {"image/jpeg": None})
    def get_picture(self, match_id: Id, round_id: Id, v: str | None = None) -> bytes:
        """The board as it was read, without metadata. With `v`, as the round gives it, it may be cached."""
        return self._store.picture(match_id, round_id)

    @operation("GET", f"{ROUND}/replay", "table_in_play", {"image/jpeg": None})
    def get_replay(self, match_id: Id, round_id: Id, v: str | None = None) -> bytes:
        """The seconds in doubt in a watched round: one picture of frames, laid out as its `replay` says."""
        return self._store.replay(match_id, round_id)

    def ids(self) -> list[str]:
        """Every match's id, damaged or not, the last changed first."""
        return self._store.ids()

    def _chosen(
        self, all_nights: bool, since: Day, until: Day, ids: Ids, damaged: list[DamagedMatchError]
    ) -> Iterable[StoredMatch]:
        """The matches with `ids`, or else those of these nights. Of the latter, `damaged` gains any such."""
        if ids:
            return [self._store.get(_not_quick(match_id)) for match_id in dict.fromkeys(ids.split(","))]
        start, end = dates.night_span(since, until, all_nights)
        return self._store.each(start, damaged, end)

    def _document(self, stored: StoredMatch) -> served.MatchJson:
        return documents.match_document(stored, self.caller.prefix)

    def _round_and_match(self, stored: StoredMatch, round_id: str) -> served.RoundAndMatchJson:
        round = documents.round_document(stored, stored.round(round_id), self.caller.prefix)
        return {"round": round, "match": None if stored.id == QUICK else self._document(stored)}

    def _discs_each(self, match_id: str) -> int:
        """How many discs a side shoots. A quick score has no format, so it gets the most that any allows."""
        return MAX_DISCS if match_id == QUICK else self._store.setup(match_id).format.discs


def _export_file(content: bytes, kind: ExportKind, label: str, *notes: str) -> ExportFile:
    name = f"crokinole-{label}{documents.EXPORT_KINDS[kind]}"
    return ExportFile(name, "text/csv" if name.endswith(".csv") else "application/json", content, notes)


def _not_quick(match_id: str) -> str:
    if match_id == QUICK:
        raise NotFoundError("Quick scores belong to no match. Each has only its own round's address.")
    return match_id

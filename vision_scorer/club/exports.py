"""An event or a season as a file: CSV, or a page to print or publish. Each is made from the served JSON."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from typing import Any

from vision_scorer.club.event import ClubEvent
from vision_scorer.club.print_pages import render_page, round_length, scheduled_people
from vision_scorer.club.rests import resting_in_each_game
from vision_scorer.errors import BadOptionError
from vision_scorer.inputs.dates import range_label
from vision_scorer.matches.csv_writer import Verbatim, csv_lines
from vision_scorer.matches.service import ExportFile
from vision_scorer.rules.names import PARTNER_SEPARATOR, partners

_Json = Mapping[str, Any]  # an event or a season as it is served, or a row by its columns
_Writers = Mapping[str, tuple[str, Callable[[_Json], str]]]  # by format: a file name's end, and a writer

CLUB_CSV_VERSION = 1
DECIMALS = 4  # enough to keep apart any two means of up to 100 games
_EVENT_COLUMNS = ("version", "event", "date")
STANDINGS_COLUMNS = (
    *_EVENT_COLUMNS,
    *("pool", "rank", "name", "played", "wins", "draws", "losses", "rests", "rest_points", "points"),
    *("points_per_game", "twenties", "buchholz", "ahead_on", "order", "rest_pay"),
    *("stage_number", "stage_name", "carry", "playoff_place", "tie_breaks"),
)
# What an import needs to make the same event again.
_STAGE_COLUMNS = (
    *("pool", "stage_number", "stage_name", "carry", "pool_sizes", "play", "format", "rounds", "rest_pay"),
    *("order", "length", "third", "tie_break", "left"),
)
RESULTS_COLUMNS = (
    *_EVENT_COLUMNS,
    *("game", "stage", "table", "side", "name", "opponents", "points", "twenties", "result", "source"),
    *_STAGE_COLUMNS,
    "resting",
)
SCHEDULE_COLUMNS = (
    *_EVENT_COLUMNS,
    *("game", "stage", "table", "name", "partner", "opponents", "starts", "rests"),
    *_STAGE_COLUMNS,
)
SEASON_COLUMNS = ("version", "rank", "name", "total", "events_played", "event", "date", "score", "counts")


def event_file(event: _Json, format: str) -> ExportFile:
    """One of EVENT_FORMATS. Raises BadOptionError for any other."""
    return _file(_EVENT_WRITERS, format, f"event-{event['date']}", event)


def season_file(season: _Json, format: str) -> ExportFile:
    """One of SEASON_FORMATS. Raises BadOptionError for any other."""
    label = f"season-{range_label(season['since'], season['until'])}".removesuffix("-")
    return _file(_SEASON_WRITERS, format, label, season)


def with_every_rest(event: ClubEvent) -> ClubEvent:
    """The event with the rests that a round robin pays late arrivals written into its games."""
    stages = map(event.at_stage, range(1, event.stage_number + 1))
    rests = [resting for stage in stages for resting in resting_in_each_game(stage)]
    games = [
        replace(game, resting=tuple(one for one in event.by_id if one in resting))
        for game, resting in zip(event.started, rests, strict=False)
    ]
    return replace(event, started=(*games, *event.started[len(games) :]))


def _file(writers: _Writers, format: str, label: str, document: _Json) -> ExportFile:
    if format not in writers:
        raise BadOptionError(f"The format is one of {', '.join(writers)}.")
    ending, write = writers[format]
    media_type = "text/csv" if ending.endswith(".csv") else "text/html"
    return ExportFile(f"crokinole-{label}{ending}", media_type, write(document).encode())


def _csv(columns: Sequence[str], rows: Iterable[_Json]) -> str:
    cells = ([_cell(({"version": CLUB_CSV_VERSION, **row})[column]) for column in columns] for row in rows)
    return "".join(csv_lines(columns, cells))


def _cell(value: object) -> object:
    if isinstance(value, float) and not value.is_integer():
        return round(value, DECIMALS)
    return int(value) if isinstance(value, bool | float) else value


def _event_cells(event: _Json) -> dict[str, object]:
    return {"event": event["name"], "date": Verbatim(event["date"])}


def _standings_rows(event: _Json) -> Iterator[_Json]:
    """Each stage in turn. A row's `tie_breaks` are those by which people went on from its stage."""
    playoff = event["playoff"] or {"brackets": [], "tie_breaks": []}
    places = {
        name: each["place"]
        for bracket in playoff["brackets"]
        for each in bracket["places"]
        for name in partners(each["name"])
    }
    for stage, following in zip(event["stages"], [*event["stages"][1:], playoff], strict=True):
        standings = stage["standings"]
        cells = _event_cells(event) | _stage_cells(stage)
        for row in standings["rows"]:
            won = [
                each["text"]
                for each in following["tie_breaks"]
                if any(row["name"] in partners(one["name"]) for one in each["order"])
            ]
            yield {
                **row,
                **cells,
                "order": " ".join(standings["order"]),
                "playoff_place": places.get(row["name"]) if following is playoff else None,
                "tie_breaks": " ".join(won),
            }


def _stage_cells(stage: _Json) -> dict[str, object]:
    settings = stage["settings"]
    return {
        "stage_number": stage["number"],
        "stage_name": stage["name"],
        "carry": stage["carry"],
        "pool_sizes": Verbatim(" ".join(map(str, stage["sizes"]))),
        "order": " ".join(settings["order"]),
        **{column: settings[column] for column in ("play", "format", "rounds", "rest_pay")},
    }


def _results_rows(event: _Json) -> Iterator[_Json]:
    def sides(game: _Json) -> list[_Json]:
        return [
            {
                "id": side["players"][0]["id"],
                "stage": table["label"] or game["stage"],
                "table": table["table"],
                "side": index + 1,
                "name": side["name"],
                "opponents": table["sides"][1 - index]["name"],
                "points": result["points"][index],
                "twenties": result["twenties"][index],
                "result": {None: "tie", index: "win"}.get(result["winner"], "loss"),
                "source": result["source"],
            }
            for table in game["tables"]
            if (result := table["result"])
            for index, side in enumerate(table["sides"])
        ]

    return _game_rows(event, sides)


def _schedule_rows(event: _Json) -> Iterator[_Json]:
    return _game_rows(
        event, lambda game: [{**seat, "stage": game["stage"]} for seat in scheduled_people(game)]
    )


def _game_rows(event: _Json, rows_of: Callable[[_Json], list[_Json]]) -> Iterator[_Json]:
    """Each game's rows, with its stage's cells. Each row has the `id` of someone whose pool it is given.

    Those who rest or have left are dealt out over a game's rows, and tie-breaks over a stage's, so that
    no cell grows long.
    """
    left = [player["name"] for player in event["players"] if not player["present"]]
    for (number, is_playoff), games in groupby(
        event["games"], lambda g: (g["stage_number"], bool(g["stage"]))
    ):
        stage = event["stages"][number - 1]
        pools = {row["id"]: row["pool"] for row in stage["standings"]["rows"]}
        tie_breaks = (
            f"{each['by']}: {PARTNER_SEPARATOR.join(one['name'] for one in each['order'])}"
            for each in (event["playoff"] if is_playoff else stage)["tie_breaks"]
        )
        for game in games:
            rows, resting = rows_of(game), [person["name"] for person in game["resting"]]
            cells = (
                _event_cells(event) | _stage_cells(stage) | _playoff_cells(event["playoff"], game["stage"])
            )
            for index, row in enumerate(rows):
                yield {
                    **row,
                    **cells,
                    "game": game["number"],
                    "pool": pools.get(row["id"]),
                    "tie_break": next(tie_breaks, None),
                    "left": PARTNER_SEPARATOR.join(left[index :: len(rows)]),
                    "resting": PARTNER_SEPARATOR.join(resting[index :: len(rows)]),
                }


def _playoff_cells(playoff: _Json, round: str | None) -> dict[str, object]:
    if not round:
        return {"length": None, "third": None}
    return {"length": round_length(playoff, round), "third": playoff["third"], "format": playoff["format"]}


def _season_rows(season: _Json) -> Iterator[_Json]:
    events = {event["id"]: event for event in season["events"]}
    for row in season["standings"]:
        for score in row["scores"]:
            yield {**row, **score, **_event_cells(events[score["event"]])}


_EVENT_WRITERS: _Writers = {
    "standings": ("-standings.csv", lambda event: _csv(STANDINGS_COLUMNS, _standings_rows(event))),
    "results": ("-results.csv", lambda event: _csv(RESULTS_COLUMNS, _results_rows(event))),
    "schedule": ("-schedule.csv", lambda event: _csv(SCHEDULE_COLUMNS, _schedule_rows(event))),
    "page": (".html", partial(render_page, "results")),
    "cards": ("-cards.html", partial(render_page, "cards")),
    "schedule-page": ("-schedule.html", partial(render_page, "schedule")),
}
_SEASON_WRITERS: _Writers = {
    "csv": (".csv", lambda season: _csv(SEASON_COLUMNS, _season_rows(season))),
    "page": (".html", partial(render_page, "season")),
}
EVENT_FORMATS, SEASON_FORMATS = tuple(_EVENT_WRITERS), tuple(_SEASON_WRITERS)

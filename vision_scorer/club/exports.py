"""An event or a season as a file: CSV, or a page to print or publish. Each is made from the served JSON."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from vision_scorer.club.print_pages import render_page, scheduled_people
from vision_scorer.errors import BadOptionError
from vision_scorer.inputs.dates import range_label
from vision_scorer.matches.csv_writer import Verbatim, csv_lines
from vision_scorer.matches.service import ExportFile

_Json = Mapping[str, Any]  # an event or a season as it is served, or a row by its columns
_Writers = Mapping[str, tuple[str, Callable[[_Json], str]]]  # by format: a file name's end, and a writer

CLUB_CSV_VERSION = 1
DECIMALS = 4  # enough to keep apart any two means of up to 100 games
_EVENT_COLUMNS = ("version", "event", "date")
STANDINGS_COLUMNS = (
    *_EVENT_COLUMNS,
    *("pool", "rank", "name", "played", "wins", "draws", "losses", "rests", "rest_points", "points"),
    *("points_per_game", "twenties", "buchholz", "ahead_on", "order", "rest_pay"),
)
RESULTS_COLUMNS = (
    *_EVENT_COLUMNS,
    *("game", "stage", "table", "side", "name", "opponents", "points", "twenties", "result", "source"),
)
SCHEDULE_COLUMNS = (
    *_EVENT_COLUMNS,
    *("game", "stage", "table", "name", "partner", "opponents", "starts", "rests"),
)
SEASON_COLUMNS = ("version", "rank", "name", "total", "events_played", "event", "date", "score", "counts")


def event_file(event: _Json, format: str) -> ExportFile:
    """One of EVENT_FORMATS. Raises BadOptionError for any other."""
    return _file(_EVENT_WRITERS, format, f"event-{event['date']}", event)


def season_file(season: _Json, format: str) -> ExportFile:
    """One of SEASON_FORMATS. Raises BadOptionError for any other."""
    label = f"season-{range_label(season['since'], season['until'])}".removesuffix("-")
    return _file(_SEASON_WRITERS, format, label, season)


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
    standings = event["standings"]
    ranking = {"order": " ".join(standings["order"]), "rest_pay": standings["rest_pay"]}
    for row in standings["rows"]:
        yield {**row, **ranking, **_event_cells(event)}


def _results_rows(event: _Json) -> Iterator[_Json]:
    tables = [(game, table) for game in event["games"] for table in game["tables"]]
    for game, table in tables:
        if not (result := table["result"]):
            continue
        for index, side in enumerate(table["sides"]):
            yield _event_cells(event) | {
                "game": game["number"],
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


def _schedule_rows(event: _Json) -> Iterator[_Json]:
    for game in event["games"]:
        for seat in scheduled_people(game):
            yield {**_event_cells(event), **seat, "game": game["number"], "stage": game["stage"]}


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

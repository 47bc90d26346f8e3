"""An event's games, clock, standings and players as text for people."""

import math
from collections.abc import Iterable, Sequence

from vision_scorer.cli.match_tables import (
    ID_LENGTH,
    OUTCOME_COLUMNS,
    Document,
    number_text,
    order_text,
    standings_table,
    text_table,
)
from vision_scorer.rules.matches import score_text
from vision_scorer.system.plurals import counted
from vision_scorer.system.printable import printable

_STATES = {"check_in": "checking in", "playing": "playing", "playoff": "play-off", "finished": "finished"}
_PLAY = {"singles": "singles", "partners": "doubles", "teams": "fixed teams"}
_PAIRING = {"rotating": "Rotating", "round-robin": "Round-robin", "swiss": "Swiss", "given": "Paper-drawn"}
_RULING_ADVICE = "Settle that with 'crokinole event ruling'."
_TIE_ADVICE = "Repeat 'crokinole event stage' or 'playoff' with --shoot-out NAMES, --lot or --by-hand NAMES."


def listed(people: Iterable[Document]) -> str:
    return ", ".join(person["name"] for person in people)


def format_events(events: Sequence[Document]) -> str:
    rows = [
        (each["id"][:ID_LENGTH], each["date"], each["name"], each["players"], _STATES[each["state"]])
        for each in events
    ]
    return text_table(("Event", "Date", "Name", "Players", "State"), rows) if rows else "No events yet."


def format_summary(event: Document) -> str:
    """The event's name, its settings, who is there, and what comes next."""
    settings, players = event["settings"], event["players"]
    form = [f"{_PAIRING[settings['pairing']]} {_PLAY[settings['play']]}"]
    form += [counted(settings["pools"], "pool")] * (settings["pools"] > 1)
    stage = event["stages"][-1]
    games = sum(not game["stage"] and game["stage_number"] == stage["number"] for game in event["games"])
    games = settings["games"] if settings["pairing"] in ("rotating", "swiss") else games
    form += [counted(settings["tables"], "table"), *([counted(games, "game")] if games else [])]
    form.append(f"{counted(settings['minutes'], 'minute')} each" if settings["minutes"] else "no clock")
    present, gone = ([each for each in players if each["present"] is wanted] for wanted in (True, False))
    lines = [
        f"{event['name']}, {event['date']} ({event['id'][:ID_LENGTH]}): {_STATES[event['state']]}",
        f"{stage['name']}: " * (stage["number"] > 1) + ", ".join(form),
        f"Here ({len(present)}): {listed(present)}" if present else "Nobody is checked in.",
        *([f"Left: {listed(gone)}"] if gone else []),
        *filter(None, [next_step(event)]),
    ]
    return "\n".join(map(printable, lines))


def next_step(event: Document) -> str:
    """Which tables are awaited, or else why the next game cannot start, or else that it can."""
    if wrong := [each["text"] for each in event["disagreements"] if not each["kept"]]:
        return printable(f"{' '.join(wrong)} {_TIE_ADVICE if event['ties'] else _RULING_ADVICE}")
    if event["ties"]:
        return printable(f"{event['blocked']} {_TIE_ADVICE}")
    if tables := unfinished_tables(event):
        return f"Game {event['current_game']} has no result yet at {tables}."
    if event["blocked"]:
        return str(event["blocked"])
    late = [
        f"Game {each['game']} has no result at table {each['table']}." for each in event["missing_results"]
    ]
    start = [f"'crokinole event start' starts game {event['next_game']}."] * bool(event["next_game"])
    return " ".join(late[:1] + start)


def unfinished_tables(event: Document) -> str:
    """Such as "tables 1, 3", for the game in play. Empty when each has a result."""
    games = (game for game in event["games"] if game["number"] == event["current_game"])
    tables = [str(table["table"]) for game in games for table in game["tables"] if not table["result"]]
    return f"table{'s' * (len(tables) > 1)} {', '.join(tables)}" if tables else ""


def format_game(game: Document) -> str:
    """Who sits where, with the results so far."""
    rows = [
        (
            f"{table['table']} ({table['label']})" if table["label"] else table["table"],
            *(side["name"] for side in table["sides"]),
            _result_text(table),
        )
        for table in game["tables"]
    ]
    title = ", ".join(filter(None, (f"Game {game['number']}", game["stage"], game["state"])))
    resting = [printable(f"Resting: {listed(game['resting'])}")] if game["resting"] else []
    return "\n".join([title, text_table(("Table", "Starts", "Against", "Result"), rows), *resting])


def format_table(game: int, table: Document) -> str:
    """One table's result, with the names in the order of its numbers."""
    names = " v ".join(side["name"] for side in table["sides"])
    return printable(f"Game {game}, table {table['table']}, {names}: {_result_text(table) or 'no result'}")


def format_clock(clock: Document) -> str:
    if clock["state"] == "off":
        return "This event has no clock."
    minutes, seconds = divmod(math.ceil(clock["remaining_s"]), 60)
    return (
        "Time is up."
        if clock["state"] == "ended"
        else f"Clock {clock['state']}, {minutes}:{seconds:02} left."
    )


def format_standings(event: Document) -> str:
    """Each stage's tables, and the play-off's places."""
    stages = event["stages"]
    parts = [f"{printable(each['name'])}\n" * bool(stages[1:]) + _stage_standings(each) for each in stages]
    return "\n".join(["\n\n".join(parts), *playoff_lines(event)])


def format_preview(proposal: Document) -> str:
    """Who goes to each pool, and what stands in the way."""
    lines = [f"{pool['name']}: {listed(pool['entrants'])}" for pool in proposal["pools"]]
    return "\n".join(map(printable, filter(None, [*lines, proposal["problem"]])))


def _stage_standings(stage: Document) -> str:
    """A table for each pool, and how it is ordered."""
    standings, names = stage["standings"], dict(enumerate(stage["pool_names"], 1))
    labels, pools = standings["labels"], list(dict.fromkeys(row["pool"] for row in standings["rows"]))
    columns = OUTCOME_COLUMNS | {
        "rests": "Rests",
        "points": "Points",
        "points_per_game": "A game",
        "twenties": "20s",
    }
    columns |= {"buchholz": "Buchholz"} if "buchholz" in standings["order"] else {}
    parts = []
    for pool in pools:
        parts += [names.get(pool, f"Pool {pool}") if pool else "In no pool"] * (len(pools) > 1)
        parts.append(
            standings_table((row for row in standings["rows"] if row["pool"] == pool), columns, labels)
        )
    if not parts:
        return "Nobody is checked in."
    order = f"{order_text(standings['order'], labels)} {standings['rest_text']}"
    notes = ["Points are carried over."] * stage["carry"] + [each["text"] for each in stage["tie_breaks"]]
    return "\n".join([*parts, order, *map(printable, notes)])


def playoff_lines(event: Document) -> list[str]:
    """Each bracket's places that are settled, or before that its seeds, and the organiser's rulings."""
    playoff, lines = event["playoff"] or {"brackets": [], "tie_breaks": []}, []
    for bracket in playoff["brackets"]:
        title, field = ("places", "place") if bracket["places"] else ("seeds", "seed")
        names = ", ".join(f"{each[field]} {each['name']}" for each in bracket[title])
        subject = f"{bracket['name']} play-off" if bracket["name"] else "Play-off"
        lines.append(f"{subject} {title}: {names}")
    lines += [each["text"] for each in playoff["tie_breaks"]]
    lines += [f"{'Let stand' if e['kept'] else 'Not settled'}: {e['text']}" for e in event["disagreements"]]
    return list(map(printable, lines))


def format_people(people: Sequence[Document]) -> str:
    rows = [(each["name"], each["events"], each["last_played"] or "") for each in people]
    return text_table(("Name", "Events", "Last played"), rows) if rows else "No players yet."


def format_season(season: Document) -> str:
    """Each player's total and scores. One that does not count is in brackets."""
    rows = [
        (
            row["rank"],
            row["name"],
            number_text(row["total"]),
            row["events_played"],
            " ".join(
                number_text(each["score"]) if each["counts"] else f"({number_text(each['score'])})"
                for each in row["scores"]
            ),
        )
        for row in season["standings"]
    ]
    if not rows:
        return "No event in those dates has a result."
    best = f" Each total is of that player's best {season['best']}." if season["best"] else ""
    by = season["by"].replace("_", " ")
    table = text_table(("", "Name", "Total", "Events", "Scores"), rows)
    return f"{table}\n{counted(len(season['events']), 'event')}, by {by}.{best}"


def _result_text(table: Document) -> str:
    if result := table["result"]:
        (first, second), score = result["points"], score_text(result["points"], result["twenties"])
        is_tie_break = first == second and result["winner"] is not None
        winner = f", won by {table['sides'][result['winner']]['name']}" if is_tie_break else ""
        return f"{score}{winner}{' (card)' * (result['source'] == 'card')}"
    if table["state"] == "waiting":
        return "waiting for an answer"
    if table["rounds_played"] and table["running_points"]:
        return (
            f"{'-'.join(map(str, table['running_points']))} after {counted(table['rounds_played'], 'round')}"
        )
    return ""

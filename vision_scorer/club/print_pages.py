"""The pages to print or publish: those in `templates/`, filled from an event or a season as served."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from functools import cache
from typing import TYPE_CHECKING, Any

from vision_scorer.rules.formats import FORMATS
from vision_scorer.rules.playoff import FINAL, THIRD_PLACE

if TYPE_CHECKING:
    from jinja2 import Environment

_Json = Mapping[str, Any]

CARDS_A_SHEET = 8
FEWEST_SPARE_CARDS = 4


def render_page(name: str, document: _Json) -> str:
    """The whole HTML page of this template, whose variables are the document's fields."""
    return _templates().get_template(f"{name}.html").render(document)


def scheduled_people(game: _Json) -> Iterator[_Json]:
    """Each person in a game, with their seat: table by table, and then those who rest, who have no table."""
    for table in game["tables"]:
        for index, side in enumerate(table["sides"]):
            for person in side["players"]:
                yield person | {
                    "table": table["table"],
                    "starts": index == 0,
                    "partner": next((one["name"] for one in side["players"] if one != person), None),
                    "opponents": table["sides"][1 - index]["name"],
                    "rests": False,
                }
    for person in game["resting"]:
        yield person | {"table": None, "starts": False, "partner": None, "opponents": None, "rests": True}


def round_length(playoff: _Json, round: str) -> str:
    """As in "race to 11", or empty for a round of the play-off's usual length."""
    length = playoff["lengths"].get(FINAL if round == THIRD_PLACE else round, {})
    return "".join(f"{kind.replace('_', ' ')} {number}" for kind, number in length.items())


def _card_headings(
    games: Sequence[_Json], settings: _Json, playoff: _Json | None
) -> list[tuple[str, list[str]]]:
    """A heading and two names for each table that owes a result, and for spares to fill the last sheet.

    A Swiss game has no names until the one before it is over.
    """
    cards, blank = [], ["", ""]
    for game in games:
        for table in game["tables"]:
            if not table["result"]:
                title = table["label"] or f"Game {game['number']}"
                cards.append((f"{title}, table {table['table']}", [side["name"] for side in table["sides"]]))
    if settings["pairing"] == "swiss" and games and not playoff:
        earlier = sum(game["stage_number"] < games[-1]["stage_number"] for game in games)
        for number in range(len(games) + 1, earlier + settings["games"] + 1):
            cards += [(f"Game {number}, table {table['table']}", blank) for table in games[-1]["tables"]]
    spare_count = FEWEST_SPARE_CARDS + -(len(cards) + FEWEST_SPARE_CARDS) % CARDS_A_SHEET
    return cards + [("Game ____  Table ____", blank)] * spare_count


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined  # here, so that a phone starts without it

    templates = Environment(
        loader=PackageLoader("vision_scorer.club"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {
        "day": lambda iso_date: f"{date.fromisoformat(iso_date):%d %B %Y}".lstrip("0"),
        "number": lambda number: f"{number:.2f}".removesuffix(".00"),
        "seats_by_id": lambda game: {seat["id"]: seat for seat in scheduled_people(game)},
    }
    templates.globals.update(
        formats=FORMATS,
        round_length=round_length,
        card_headings=_card_headings,
        numbered=lambda prefix, numbers: [f"{prefix}{number}" for number in numbers],
    )
    return templates

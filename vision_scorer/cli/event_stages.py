"""The `crokinole event` commands for what follows a stage: another stage, a play-off, and rulings on them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

import typer

from vision_scorer.cli import terminal
from vision_scorer.cli.commands import Printout
from vision_scorer.cli.event_options import ChosenEvent, LaterOption, SettingFlags, given
from vision_scorer.cli.event_text import format_game, format_preview, format_summary, next_step, playoff_lines

SizesOption = Annotated[str | None, typer.Option(metavar="LIST", help="One for each pool, as in 8,4,4.")]


@dataclass
class TieFlags:
    """Who goes through from a tie across a cut."""

    shoot_out: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="Who won a shoot-out across the cut, best first: 'Ada, Bo'."),
    ] = None
    by_hand: Annotated[
        list[str] | None, typer.Option(metavar="NAMES", help="Who you choose to go through from a tie.")
    ] = None
    lot: Annotated[bool, typer.Option("--lot", help="Draw lots for any other tie across a cut.")] = False

    def body(self) -> Any:
        named = [
            {"by": by, "order": [name.strip() for name in names.split(",")]}
            for by, lists in (("shoot_out", self.shoot_out), ("hand", self.by_hand))
            for names in lists or ()
        ]
        return {"tie_breaks": named + [{"by": "lot"}] * self.lot}


def stage(
    chosen: ChosenEvent,
    settings: SettingFlags,
    ties: TieFlags,
    number: Annotated[
        int | None, typer.Argument(metavar="STAGE", help="By default, the first that has not started.")
    ] = None,
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="What it is called.")] = None,
    sizes: SizesOption = None,
    carry: Annotated[bool, typer.Option("--carry", help="Points and 20s carry over.")] = False,
    move: Annotated[
        list[str] | None, typer.Option(metavar="NAME=POOL", help="Such as Ada=B. Pool 0 sits the stage out.")
    ] = None,
    cut_short: Annotated[
        bool, typer.Option("--cut-short", help="Drop the games that the stage before has not started.")
    ] = False,
    preview: Annotated[bool, typer.Option("--preview", help="Only show who would go where.")] = False,
    remove: Annotated[bool, typer.Option("--remove", help="Take it away, before its first game.")] = False,
) -> Printout:
    """Regroup by rank into the pools of a further stage."""
    event = chosen.read()
    last = len(event["stages"])
    has_started = any(game["stage_number"] == last and game["state"] != "planned" for game in event["games"])
    number = number or (last if remove else max(2, last + has_started))
    if remove:
        event = chosen.club.remove_stage(chosen.id, number)
        return Printout(event, format_summary(event))
    if settings.play or settings.date:
        terminal.stop("--play and --date are the whole event's. Leave them out.", terminal.EXIT_USAGE)
    moves = {who: _pool_number(pool) for who, pool in _pairs(move, "--move", "Ada=B").items()}
    own = given(name=name, sizes=_numbers(sizes), carry=carry, moves=moves, cut_short=cut_short)
    body = settings.body() | ties.body() | own
    proposal = chosen.club.preview_stage(chosen.id, number, body)
    if preview:
        return Printout(proposal, format_preview(proposal))
    event = chosen.club.set_stage(chosen.id, number, body)
    return Printout(event, format_preview(proposal), next_step(event))


def playoff(
    chosen: ChosenEvent,
    ties: TieFlags,
    size: Annotated[int, typer.Option(metavar="2|4|8|16", help="How many sides play in it.")] = 4,
    sizes: SizesOption = None,
    third: Annotated[bool, typer.Option(help="Whether there is a game for third place.")] = True,
    format: Annotated[
        str | None, typer.Option("--format", metavar="NAME", help="Its match format. By default the event's.")
    ] = None,
    race_to: Annotated[
        list[str] | None, typer.Option(metavar="ROUND=N", help="A round that is a race, as in final=11.")
    ] = None,
    best_of: Annotated[
        list[str] | None, typer.Option(metavar="ROUND=N", help="A round of several games: semi-final=3.")
    ] = None,
    cancel: Annotated[bool, typer.Option("--cancel", help="Call the play-off off.")] = False,
) -> Printout:
    """Seed a play-off, or one for each pool, in place of the games that have not started."""
    if cancel:
        event = chosen.club.cancel_playoff(chosen.id)
    else:
        lengths: dict[str, dict[str, int]] = {}
        for kind, texts in (("race_to", race_to), ("best_of", best_of)):
            for round, count in _pairs(texts, f"--{kind.replace('_', '-')}", "final=11").items():
                lengths.setdefault(round.capitalize(), {})[kind] = _number(count)
        body = given(size=size, sizes=_numbers(sizes), third=third, format=format, lengths=lengths)
        event = chosen.club.start_playoff(chosen.id, body | ties.body())
    return _with_playoff_games(event, *(playoff_lines(event) or ["There is no play-off."]))


def ruling(chosen: ChosenEvent, later: LaterOption = None) -> Printout:
    """Draw again the pools or play-off games that no longer follow from the results."""
    event = chosen.club.rule(chosen.id, given(later=later))
    return _with_playoff_games(event, *playoff_lines(event))


def _with_playoff_games(event: Mapping[str, Any], *lines: str) -> Printout:
    games = [format_game(game) for game in event["games"] if game["stage"]]
    return Printout(event, *lines, *games, next_step(event))


def _pairs(texts: list[str] | None, flag: str, example: str) -> dict[str, str]:
    """What is after the last "=" of each text, by what is before it."""
    parts = [text.rpartition("=") for text in texts or ()]
    if not all(key.strip() and value.strip() for key, _, value in parts):
        terminal.stop(f"Give {flag} as in {example}.", terminal.EXIT_USAGE)
    return {key.strip(): value.strip() for key, _, value in parts}


def _pool_number(text: str) -> int:
    is_letter = len(text) == 1 and text.isascii() and text.isalpha()
    return ord(text.upper()) - ord("A") + 1 if is_letter else _number(text)


def _numbers(text: str | None) -> list[int] | None:
    return None if text is None else [_number(each) for each in text.replace(",", " ").split()]


def _number(text: str) -> int:
    try:
        return int(text)
    except ValueError:
        terminal.stop(f"{text[:40]!r} is not a number.", terminal.EXIT_USAGE)

"""The games that have not started, drawn from the players present and the games that have."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from math import ceil, comb
from threading import Lock

from vision_scorer.club.event import ClubEvent, EventGame, EventTable, Side
from vision_scorer.rules.draws import (
    DrawnGame,
    Seating,
    draw_rotating,
    draw_round_robin,
    draw_swiss,
    make_pools,
)

MOST_PLANNED_GAMES = 100  # of a round robin: more than a weekend holds
CACHED_SWISS_GAMES = 8  # every phone in the room reads the same one
_SWISS_LOCK = Lock()  # every table asks at once after the last card: one draws, and the cache tells the rest


@dataclass(frozen=True)
class DrawRequest:
    """All that decides a draw: a round robin in each of `pools`, and then `rotating` more games."""

    present: tuple[str, ...]
    pools: tuple[tuple[str, ...], ...]
    rotating: int
    side_size: int
    tables: int
    history: tuple[DrawnGame, ...]
    seed: int


Drawer = Callable[[DrawRequest], Sequence[DrawnGame]]


def draw_games(request: DrawRequest) -> list[DrawnGame]:
    """The slow part of a draw, which takes seconds for the largest fields."""
    tables, history, seed = request.tables, request.history, request.seed
    owed = draw_round_robin(request.pools, tables=tables, history=history, seed=seed) if request.pools else []
    return owed + draw_rotating(
        request.present,
        tables=tables,
        games=request.rotating,
        side_size=request.side_size,
        history=(*history, *owed),
        seed=seed,
    )


def redrawn(event: ClubEvent, draw: Drawer) -> ClubEvent:
    """The event with its planned games drawn afresh. The same check-ins and seed give the same games."""
    if event.settings.pairing == "given":
        return event
    if event.earlier:  # whoever comes too late to be ranked joins the last pool
        late = {one: event.settings.pool_count for entrant in event.present for one in entrant}
        event = event.with_pools(late | dict(event.stages[-1].pools))
    settings, labels = event.settings, _DrawLabels(event)
    if draw_problem(event) or settings.pairing == "swiss":
        return replace(_with_pools_kept(event), planned=())
    history, here = labels.history(), set(labels.present)
    if pools := _pools(event, labels) if settings.pairing == "round-robin" else []:
        numbers = {one: n for n, pool in enumerate(pools, 1) for one in labels.people(pool) if pools[1:]}
        event = event if event.earlier else event.with_pools(numbers)
        more = event.extra_games - sum(game.is_extra for game in event.regular_games)
    else:
        event = _with_pools_kept(event)
        more = settings.games - len(history)
    request = DrawRequest(
        present=labels.present,
        pools=tuple(tuple(label for label in pool if label in here) for pool in pools),
        rotating=max(more, 0),
        side_size=2 if settings.play == "partners" else 1,
        tables=event.table_count,
        history=history,
        seed=settings.seed,
    )
    games = draw(request)
    first_extra = len(games) - request.rotating if pools else len(games)
    return replace(event, planned=tuple(labels.game(game, n >= first_extra) for n, game in enumerate(games)))


def swiss_game(event: ClubEvent, points: Mapping[str, float]) -> EventGame:
    """The next game, from each person's points."""
    labels = _DrawLabels(event)
    scores = tuple((label, points[labels.people([label])[0]]) for label in labels.present)
    left = event.settings.games - len(event.regular_games)
    with _SWISS_LOCK:
        return labels.game(_swiss(scores, event.table_count, labels.history(), event.settings.seed, left))


def draw_problem(event: ClubEvent) -> str | None:
    """Why no game can be drawn for those present, as a sentence."""
    settings, count = event.settings, len(event.present)
    if settings.pairing == "given":
        return None
    kind = "teams" if settings.play == "teams" else "players"
    if kind == "teams" and (alone := [p.name for p in event.players if p.present and not p.team]):
        return f'{alone[0]} has no partner. Check the two in as "{alone[0]} & ...", or remove {alone[0]}.'
    if count < settings.entrants_a_table:
        here = "1 is" if count == 1 else f"{count} are"
        return f"A game needs {settings.entrants_a_table} {kind}, and {here} here. Check more in."
    if settings.pairing != "round-robin":
        return None
    if count < 2 * settings.pools and not event.started:
        return f"{settings.pools} pools need {2 * settings.pools} {kind}. Check more in, or use fewer pools."
    size = ceil(count / settings.pools)
    games = max(size - 1, ceil(settings.pools * comb(size, 2) / event.table_count))
    if games > MOST_PLANNED_GAMES:
        return (
            f"This round robin would take about {games} games, and the most is {MOST_PLANNED_GAMES}. "
            "Use more pools or tables, or another draw."
        )
    return None


class _DrawLabels:
    """Entrants as the draws know them: by their place in the check-in, since their ids are random."""

    def __init__(self, event: ClubEvent) -> None:
        self._event = event
        self._entrants = {f"{index:04}": entrant for index, entrant in enumerate(event.entrants)}
        self._labels = {person: label for label, entrant in self._entrants.items() for person in entrant}
        self.present = self.of([person for entrant in event.present for person in entrant])

    def of(self, people: Sequence[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._labels[person] for person in people if person in self._labels))

    def people(self, labels: Sequence[str]) -> Side:
        return tuple(person for label in labels for person in self._entrants[label])

    def history(self) -> tuple[DrawnGame, ...]:
        return tuple(
            DrawnGame(
                tuple(Seating(t.number, (self.of(t.sides[0]), self.of(t.sides[1]))) for t in game.tables),
                self.of(game.resting),
            )
            for game in self._event.regular_games
        )

    def game(self, drawn: DrawnGame, is_extra: bool = False) -> EventGame:
        tables = (
            EventTable(t.table, (self.people(t.sides[0]), self.people(t.sides[1]))) for t in drawn.tables
        )
        return EventGame(tuple(tables), self.people(drawn.resting), is_extra=is_extra)


def _pools(event: ClubEvent, labels: _DrawLabels) -> list[list[str]]:
    """Once a game has started nobody changes pool, and those who have left keep their places."""
    count = event.settings.pools
    if count == 1:
        return [list(labels.present)]
    existing = [
        labels.of([player.id for player in event.players if player.pool == number and event.started])
        for number in range(1, count + 1)
    ]
    entrants = list(dict.fromkeys((*labels.present, *(label for pool in existing for label in pool))))
    return make_pools(entrants, count, existing, seed=event.settings.seed)


def _with_pools_kept(event: ClubEvent) -> ClubEvent:
    """Before its first game, an event with no round robin to draw has no pools."""
    return event if event.started else event.with_pools({})


@lru_cache(maxsize=CACHED_SWISS_GAMES)
def _swiss(
    points: tuple[tuple[str, float], ...], tables: int, history: tuple[DrawnGame, ...], seed: int, left: int
) -> DrawnGame:
    return draw_swiss(dict(points), tables=tables, history=history, seed=seed, games_left=left)

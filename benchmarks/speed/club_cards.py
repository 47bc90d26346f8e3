"""Tables enter cards together: `python -m benchmarks.speed.club_cards [--swiss] [--stages]`.

One server on loopback holds a small event and a large one, which take turns from their fifth game to their
last. Each table has its own connection and code. A card's cost is the server's CPU time for a game's cards,
divided by their number. In every other game each table also listens, and fetches its view again on hearing
of a change, as its page does. The organiser's corrections are answered with the whole event.

Exits with 1 if a card is lost, or if a table's card costs over three times as much in the large event.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, nullcontext
from http.cookiejar import CookieJar, DefaultCookiePolicy
from pathlib import Path
from threading import Barrier
from typing import Any

import httpx
import psutil

from benchmarks.support.server_process import TIMEOUT_S, serving
from vision_scorer.club.bodies import CardBody, GameEdit, NewClubEvent, NewStage
from vision_scorer.club.service import ClubService
from vision_scorer.matches.operations import Caller
from vision_scorer.matches.store import MatchStore
from vision_scorer.server.access import TOKEN_VARIABLE

SIZES = ((16, 8), (256, 60))  # players and tables
GAMES, GAMES_BEFORE = 10, 3  # and one more to warm the server up
CORRECTIONS = 8  # by the organiser, after each game
QUIET_S = 3.0  # for the last change to reach every table that listens
MOST_RATIO = 3.0
TOKEN = "the-organisers-token-for-this-benchmark"
TABLE, LISTENING, ORGANISER = (
    "A table's card",
    "A table's card, with every table listening",
    "The organiser's",
)


def card(table: int, twenties: int = 0) -> dict[str, Any]:
    return {"points": [table % 9, 8 - table % 9], "twenties": [twenties, table % 5]}


class Room:
    """An event with its earlier games played, and the last card that was sent for each game and table."""

    def __init__(self, club: ClubService, players: int, tables: int, pairing: str, has_stages: bool) -> None:
        self.id, self.players, self.tables = f"of-{players}", players, range(1, tables + 1)
        self.path, self.game, self.refused = f"/v1/club/events/{self.id}", GAMES_BEFORE, 0
        self.sent: dict[tuple[int, int], dict[str, Any]] = {}
        self.costs_s: dict[str, list[float]] = defaultdict(list)
        names = [f"Player {number} of {players}" for number in range(players)]
        settings = {"tables": tables, "games": GAMES, "pairing": pairing, "seed": 1}
        club.create_event(NewClubEvent.model_validate({"id": self.id, "names": names, **settings}))
        for game in range(1, GAMES_BEFORE + 1):
            club.set_game(self.id, game, GameEdit(state="playing"))
            for table in self.tables:
                self.sent[game, table] = card(table)
                club.for_caller(Caller(is_organiser=False)).put_card(
                    self.id, game, table, CardBody(**card(table))
                )
        if has_stages:
            stage = {"pools": 1, "pairing": pairing, "games": GAMES - GAMES_BEFORE, "cut_short": True}
            club.set_stage(self.id, 2, NewStage.model_validate(stage))
        self.codes = {table: {"table": code} for table, code in club.codes(self.id).tables.items()}

    def play_game(self, organiser: httpx.Client, phones: httpx.Client, cpu_s: Callable[[], float]) -> None:
        self.game += 1
        organiser.put(f"{self.path}/games/{self.game}", json={"state": "playing"}).raise_for_status()
        is_listening = (GAMES - self.game) % 2 == 1
        with self._listening(organiser, phones) if is_listening else nullcontext():
            start_s = cpu_s()
            self._enter_together(phones)
            time.sleep(QUIET_S * is_listening)
            self.costs_s[LISTENING if is_listening else TABLE].append((cpu_s() - start_s) / len(self.tables))
        start_s = cpu_s()
        for twenties in range(1, CORRECTIONS + 1):
            self._send(organiser, 1, card(1, twenties))
        self.costs_s[ORGANISER].append((cpu_s() - start_s) / CORRECTIONS)

    def _send(self, http: httpx.Client, table: int, body: dict[str, Any], code: Any = None) -> None:
        self.sent[self.game, table] = body
        answer = http.put(f"{self.path}/games/{self.game}/tables/{table}/card", json=body, params=code)
        self.refused += answer.is_error

    def _enter_together(self, phones: httpx.Client) -> None:
        together = Barrier(len(self.tables))

        def enter(table: int) -> None:
            together.wait(TIMEOUT_S)
            self._send(phones, table, card(table) | {"replaces": None}, self.codes[table])

        with ThreadPoolExecutor(len(self.tables)) as pool:
            list(pool.map(enter, self.tables))

    @contextmanager
    def _listening(self, organiser: httpx.Client, phones: httpx.Client) -> Iterator[None]:
        """Each table has a stream, which ends with its code."""

        def listen(table: int) -> None:
            with phones.stream("GET", "/v1/events", params=self.codes[table]) as stream:
                for text in stream.raise_for_status().iter_text():
                    if "event: club" in text:
                        phones.get(f"{self.path}/tables/{table}", params=self.codes[table])

        with ThreadPoolExecutor(len(self.tables)) as pool:
            ended = pool.map(listen, self.tables)
            try:
                time.sleep(QUIET_S)
                yield
            finally:
                links = organiser.post(f"{self.path}/codes").json()["tables"]
            list(ended)
        self.codes = {each["table"]: dict(httpx.URL(each["url"]).params) for each in links}

    def count_lost(self, club: ClubService) -> int:
        """The cards that were refused, and those that are not stored as they were last sent."""
        games, lost = club.get_event(self.id)["games"], self.refused
        for (game, table), body in self.sent.items():
            result: Any = games[game - 1]["tables"][table - 1]["result"]
            lost += not result or any(list(result[key]) != body[key] for key in ("points", "twenties"))
        return lost


def play(folder: Path, rooms: list[Room]) -> None:
    os.environ[TOKEN_VARIABLE] = TOKEN
    with serving(folder) as served, ExitStack() as stack:
        server, organiser = psutil.Process(served.process.pid), stack.enter_context(served.client())
        organiser.headers["Authorization"] = f"Bearer {TOKEN}"
        # With no cookies kept, and a connection for each request, one client is as many phones.
        phones = httpx.Client(
            base_url=served.url,
            timeout=TIMEOUT_S,
            trust_env=False,
            cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
            limits=httpx.Limits(max_connections=None, max_keepalive_connections=0),
        )
        stack.enter_context(phones)
        for game in range(GAMES_BEFORE, GAMES):
            for room in rooms:
                room.play_game(organiser, phones, lambda: sum(server.cpu_times()[:2]))
                if game == GAMES_BEFORE:
                    room.costs_s.clear()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--swiss", action="store_true", help="draw each game from the results")
    parser.add_argument("--stages", action="store_true", help="measure the games of a second stage")
    options = parser.parse_args()
    pairing = "swiss" if options.swiss else "rotating"
    with tempfile.TemporaryDirectory() as folder, closing((store := MatchStore(Path(folder))).database):
        club = ClubService(store)
        small, large = rooms = [
            Room(club, players, tables, pairing, options.stages) for players, tables in SIZES
        ]
        play(Path(folder), rooms)
        lost = sum(room.count_lost(club) for room in rooms)  # from the file, as the server has been killed
    ratios = {}
    for label in (TABLE, LISTENING, ORGANISER):
        small_ms, large_ms = (1000 * statistics.mean(room.costs_s[label]) for room in rooms)
        ratios[label] = large_ms / small_ms
        costs = f"{small_ms:.1f} ms at {small.players} players, {large_ms:.1f} ms at {large.players}"
        print(f"{label}: {costs}, {ratios[label]:.1f} times as much")
    print(f"Cards lost: {lost} of {len(small.sent) + len(large.sent)}")
    sys.exit(bool(lost) or max(ratios[TABLE], ratios[LISTENING]) > MOST_RATIO)


if __name__ == "__main__":
    main()

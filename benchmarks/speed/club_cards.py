"""Every table enters its card at once: `python -m benchmarks.speed.club_cards [--pairing swiss]`.

One server on loopback holds a small event and a large one, each several games in. Each table has its own
connection and code, and sends what its page sends. A card's cost is the server's CPU time over a burst,
divided by its cards, and the events take turns. The organiser's cards, which are answered with the whole
event, are measured too. Exits with 1 if a card is lost, or a table's card costs over three times as much
in the large event.
"""

import argparse
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from threading import Barrier
from typing import Any

import httpx
import psutil

from benchmarks.support.server_process import TIMEOUT_S, serving
from vision_scorer.club.service import ClubService
from vision_scorer.matches.operations import Caller
from vision_scorer.matches.store import MatchStore
from vision_scorer.server.access import TOKEN_VARIABLE

SIZES = ((16, 8), (256, 60))  # players and tables
GAMES, GAMES_BEFORE, GAMES_MEASURED = 10, 5, 3
CARDS_A_GAME = 120  # each card is corrected until there are this many, as CPU time is counted in hundredths
ORGANISERS_CARDS = 16
MOST_RATIO = 3.0
TOKEN = "the-organisers-token-for-this-benchmark"


def card(table: int, attempt: int) -> dict[str, Any]:
    """No two attempts at a table are alike."""
    return {"points": [table % 9, 8 - table % 9], "twenties": [attempt, table % 5]}


class Room:
    """An event with its earlier games played, and the last card sent for each game and table."""

    def __init__(self, club: ClubService, players: int, tables: int, pairing: str) -> None:
        self.id, self.players, self.tables = f"of-{players}", players, range(1, tables + 1)
        self.path, self.game, self.refused = f"/v1/club/events/{self.id}", 0, 0
        self.sent: dict[tuple[int, int], dict[str, Any]] = {}
        names = [f"Player {number} of {players}" for number in range(players)]
        settings = {"tables": tables, "games": GAMES, "pairing": pairing, "seed": 1}
        club.create_event({"id": self.id, "names": names, **settings})
        for self.game in range(1, GAMES_BEFORE + 1):
            club.set_game(self.id, self.game, {"state": "playing"})
            for table in self.tables:
                self.sent[self.game, table] = card(table, 0)
                club.for_caller(Caller(is_organiser=False)).put_card(
                    self.id, self.game, table, card(table, 0)
                )
        self.codes = club.codes(self.id).tables

    def start_game(self, organiser: httpx.Client) -> None:
        self.game += 1
        organiser.put(f"{self.path}/games/{self.game}", json={"state": "playing"}).raise_for_status()

    def send(self, http: httpx.Client, table: int, body: dict[str, Any], /, **query: str) -> Any:
        self.sent[self.game, table] = body
        answer = http.put(f"{self.path}/games/{self.game}/tables/{table}/card", json=body, params=query)
        self.refused += answer.is_error
        return answer.json()

    def enter_together(self, phones: list[httpx.Client]) -> int:
        """Every table enters its card, and then each correction, at one moment. Returns how many in all."""
        together, attempts = Barrier(len(self.tables)), CARDS_A_GAME // len(self.tables)

        def enter(table: int) -> None:
            version = None
            for attempt in range(attempts):
                together.wait(TIMEOUT_S)
                body = card(table, attempt) | {"replaces": version}
                answer = self.send(phones[table - 1], table, body, table=self.codes[table])
                version = answer["current"]["result"]["version"] if "current" in answer else None

        with ThreadPoolExecutor(len(self.tables)) as pool:
            list(pool.map(enter, self.tables))
        return attempts * len(self.tables)

    def correct_as_organiser(self, organiser: httpx.Client) -> int:
        for attempt in range(ORGANISERS_CARDS):
            self.send(organiser, 1, card(1, attempt))
        return ORGANISERS_CARDS

    def count_lost(self, club: ClubService) -> int:
        """The cards that were refused, and those that are not stored as they were last sent."""
        games, lost = club.get_event(self.id)["games"], self.refused
        for (game, table), body in self.sent.items():
            result: Any = games[game - 1]["tables"][table - 1]["result"]
            lost += not result or any(list(result[key]) != body[key] for key in ("points", "twenties"))
        return lost


def measure(folder: Path, rooms: list[Room]) -> dict[str, list[float]]:
    """The server's CPU seconds a card in each room, by who enters it."""
    costs_s = {who: [0.0] * len(rooms) for who in ("table", "organiser")}
    os.environ[TOKEN_VARIABLE] = TOKEN
    with serving(folder) as served, ExitStack() as stack:
        server = psutil.Process(served.process.pid)
        organiser, *phones = (stack.enter_context(served.client()) for _ in range(SIZES[-1][1] + 1))
        organiser.headers["Authorization"] = f"Bearer {TOKEN}"
        for _ in range(GAMES_MEASURED):
            for number, room in enumerate(rooms):
                room.start_game(organiser)
                for who, enter in (
                    ("table", partial(room.enter_together, phones)),
                    ("organiser", partial(room.correct_as_organiser, organiser)),
                ):
                    start_s = sum(server.cpu_times()[:2])
                    cards = enter()
                    costs_s[who][number] += (sum(server.cpu_times()[:2]) - start_s) / cards / GAMES_MEASURED
    return costs_s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pairing", choices=["rotating", "swiss"], default="rotating")
    pairing = parser.parse_args().pairing
    with tempfile.TemporaryDirectory() as folder, closing((store := MatchStore(Path(folder))).database):
        club = ClubService(store)
        rooms = [Room(club, players, tables, pairing) for players, tables in SIZES]
        costs_s = measure(Path(folder), rooms)
        lost = sum(room.count_lost(club) for room in rooms)  # from the file, as the server has been killed
    for who, (small_s, large_s) in costs_s.items():
        print(
            f"A card from the {who}: {1000 * small_s:.1f} ms at {rooms[0].players} players, "
            f"{1000 * large_s:.1f} ms at {rooms[1].players}, {large_s / small_s:.1f} times as much"
        )
    print(f"Cards lost: {lost}")
    sys.exit(bool(lost) or costs_s["table"][1] > MOST_RATIO * costs_s["table"][0])


if __name__ == "__main__":
    main()

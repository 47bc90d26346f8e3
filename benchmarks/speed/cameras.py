"""A club night with a camera on every table: `python -m benchmarks.speed.cameras FILM...`.

Each FILM is one game of two rounds, with a `.json` that has each round's `shots` and `totals`. The tables
take the films in turn, in real time. Some are network cameras and the others are phones, over HTTPS. Every
table's page listens, the organiser's fetches its pictures, and one more table enters a card every second.
Those clients share the cores with the server. It needs a quiet machine.

Exits with 1 if a tally is over 1 s late at the 95th percentile, a card fails, memory grows, or a round is
wrong without asking.
"""

import argparse
import json
import math
import os
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import httpx
import numpy as np
import psutil

from benchmarks.support.filmed_tables import Loop, camera_frames, network_camera, phone_pieces, send_as_phone
from benchmarks.support.server_process import TIMEOUT_S, ServerProcess, serving
from benchmarks.support.shot_times import SAME_SHOT_S, movements_s
from vision_scorer.media.videos import open_video
from vision_scorer.server.access import TOKEN_VARIABLE
from vision_scorer.system.processes import core_count

MOST_DELAY_S = 1.0
MOST_GROWTH = 1.05  # of memory, from the second game to the last
BETWEEN_GAMES_S = 12.0  # after the longest film; the next game is started half way through
START_S = 25.0  # for the server and its cameras, before the first game
CARD_EVERY_S, PICTURES_EVERY_S, MEMORY_EVERY_S = 1.0, 2.0, 10.0
TOKEN = "the-organisers-token-for-this-benchmark"
EVENT = "/v1/club/events/night"

Verdicts = Iterator[tuple[bool, str]]


@dataclass(frozen=True)
class Film:
    """`stops_s` has, for each shot of each round, when the tracker saw its discs stop, or else its flick."""

    path: Path
    rounds: list[dict[str, Any]]
    stops_s: list[list[float]]
    duration_s: float


def read_film(path: Path) -> Film:
    rounds, moves_s = json.loads(path.with_suffix(".json").read_bytes())["rounds"], list(movements_s(path))

    def stop_s(flick_s: float) -> float:
        return next((end_s for start_s, end_s in moves_s if abs(start_s - flick_s) < SAME_SHOT_S), flick_s)

    with open_video(path) as video:
        stops_s = [[stop_s(shot["time_s"]) for shot in each["shots"]] for each in rounds]
        return Film(path, rounds, stops_s, video.duration_s or 0.0)


class Night:
    """The clients of one server, and what they have seen. Table `len(films) + 1` plays by card."""

    def __init__(self, server: ServerProcess, films: list[Film], loop: Loop, games: int) -> None:
        self.server, self.films, self.loop = server, films, loop
        self.organiser = self.client({"Authorization": f"Bearer {TOKEN}"})
        names = [f"Player {number}" for number in range(2 * len(films) + 2)]
        event = {"id": "night", "names": names, "games": games + 1, "rounds": 2, "minutes": 0}
        self.organiser.post("/v1/club/events", json=event).raise_for_status()
        self.links = self.organiser.get(f"{EVENT}/codes").json()["tables"]
        self.matches: list[list[str]] = []  # by game and table
        self.shown_s: dict[str, dict[tuple[int, int], float]] = defaultdict(dict)  # by rounds and shots
        self.card_times_s: list[float] = []
        self.memory_mb: dict[int, list[list[float]]] = defaultdict(list)  # by game: each process's
        self.overloads: set[str] = set()

    def client(self, headers: dict[str, str] | None = None) -> httpx.Client:
        url = self.server.url.replace("http:", "https:")
        return httpx.Client(base_url=url, headers=headers, verify=False, timeout=TIMEOUT_S, trust_env=False)

    def phone(self, table: int) -> httpx.Client:
        phone = self.client()
        phone.get("/", params=httpx.URL(self.links[table - 1]["url"]).params).raise_for_status()
        return phone

    def processes(self) -> list[psutil.Process]:
        """The server, and then those that it started, the oldest first."""
        server = psutil.Process(self.server.process.pid)
        return [server, *sorted(server.children(), key=lambda child: child.pid)]

    def start_game(self) -> None:
        number = len(self.matches) + 1
        game = self.organiser.put(f"{EVENT}/games/{number}", json={"state": "playing"}).json()["games"]
        self.matches.append([table["match"] for table in game[number - 1]["tables"]])

    def listen(self, table: int) -> None:
        """Do as a table's page does, and note when it could first show each shot."""
        phone = self.phone(table)
        with suppress(httpx.TransportError), phone.stream("GET", "/v1/events") as stream:
            name = ""
            for line in stream.iter_lines():
                name = line.removeprefix("event: ") if line.startswith("event: ") else name
                if line.startswith("data: ") and name == "club":
                    phone.get(f"{EVENT}/tables/{table}")
                elif line.startswith("data: ") and name == "match":
                    match = json.loads(line.removeprefix("data: "))
                    shots = ((match["open_round"] or {}).get("reading") or {}).get("shots", ())
                    self.shown_s[match["id"]].setdefault((len(match["rounds"]), len(shots)), time.monotonic())

    def enter_cards(self) -> None:
        table = len(self.films) + 1
        phone = self.phone(table)
        for number in count():
            if self.loop.is_over.wait(CARD_EVERY_S):
                return
            began_s, game = time.monotonic(), len(self.matches)
            card = {"points": [4, 0], "twenties": [number % 9, 0]}
            is_saved = phone.put(f"{EVENT}/games/{game}/tables/{table}/card", json=card).is_success
            if is_saved or phone.get(f"{EVENT}/tables/{table}").json()["game"] == game:
                self.card_times_s.append(time.monotonic() - began_s if is_saved else math.inf)

    def fetch_pictures(self) -> None:
        while not self.loop.is_over.wait(PICTURES_EVERY_S):
            listed = self.organiser.get("/v1/cameras").json()
            self.overloads |= {camera["name"] for camera in listed["cameras"] if camera["overloaded"]}
            for camera in listed["cameras"]:
                self.organiser.get(f"/v1/cameras/{camera['id']}/picture?size_px=320")

    def sample_memory(self) -> None:
        while not self.loop.is_over.wait(MEMORY_EVERY_S):
            self.memory_mb[len(self.matches)].append(
                [p.memory_full_info().pss / 1e6 for p in self.processes()]
            )

    def delays_s(self, table: int) -> Iterator[float]:
        """For each shot there, from its discs stopping until its page had it. Infinite if it never had."""
        for game, matches in enumerate(self.matches):
            shown_s, began_s = self.shown_s[matches[table - 1]], self.loop.began_s + game * self.loop.period_s
            for index, stops_s in enumerate(self.films[table - 1].stops_s):
                for shot, stop_s in enumerate(stops_s, 1):
                    times_s = (time_s for reached, time_s in shown_s.items() if reached >= (index, shot))
                    yield max(min(times_s, default=math.inf) - began_s - stop_s, 0.0)

    def outcomes(self) -> Iterator[str]:
        """How each true round was scored. The side that starts must have the first shot's colour."""
        for matches in self.matches:
            for film, match_id in zip(self.films, matches, strict=False):
                rounds = self.organiser.get(f"/v1/matches/{match_id}").json()["rounds"]
                starter = film.rounds[0]["shots"][0]["colour"]
                for index, true in enumerate(film.rounds):
                    totals = [true["totals"][c] for c in sorted(true["totals"], key=lambda c: c != starter)]
                    if index >= len(rounds):
                        yield "missing"
                    elif rounds[index]["waiting"]:
                        yield "asking"
                    else:
                        yield "exact" if rounds[index]["totals"] == totals else "silent"


def _in_background(work: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=work, args=arguments, daemon=True).start()


def play_night(films: list[Film], phone_count: int, minutes: float) -> Verdicts:
    """The first `len(films) - phone_count` tables have network cameras."""
    period_s = math.ceil(max(film.duration_s for film in films)) + BETWEEN_GAMES_S
    games, fixed_count = math.ceil(minutes * 60 / period_s), len(films) - phone_count
    paths = [film.path for film in films]
    frames = {path: camera_frames(path, period_s) for path in set(paths[:fixed_count])}
    pieces = {path: phone_pieces(path, period_s) for path in set(paths[fixed_count:])}
    loop = Loop(time.monotonic() + START_S + len(films), period_s, threading.Event())
    os.environ[TOKEN_VARIABLE] = TOKEN
    with ExitStack() as stack:
        addresses = [stack.enter_context(network_camera(frames[path], loop)) for path in paths[:fixed_count]]
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(serving(folder, "--lan", *(f"--camera={each}" for each in addresses)))
        stack.callback(loop.is_over.set)
        night = Night(server, films, loop, games)
        for table, camera in enumerate(night.organiser.get("/v1/cameras").json()["cameras"], 1):
            night.organiser.put(f"{EVENT}/camera", json={"table": table, "camera": camera["id"]})
        for table, path in enumerate(paths, 1):
            _in_background(night.listen, table)
            if table > fixed_count:
                _in_background(
                    send_as_phone, pieces[path], loop, night.phone(table), f"{EVENT}/tables/{table}"
                )
        for game in range(games + 1):
            time.sleep(max(loop.began_s + game * period_s - BETWEEN_GAMES_S / 2 - time.monotonic(), 0))
            if game < games:
                night.start_game()
            if game == 0:
                processes = night.processes()
                began_cpu_s = [sum(each.cpu_times()[:2]) for each in processes]
                for work in (night.enter_cards, night.fetch_pictures, night.sample_memory):
                    _in_background(work)
        cores = (np.array([sum(each.cpu_times()[:2]) for each in processes]) - began_cpu_s) / (
            games * period_s
        )
        loop.is_over.set()
        yield from _verdicts(night, fixed_count, cores)


def _verdicts(night: Night, fixed_count: int, cores: np.ndarray) -> Verdicts:
    tables, games = range(1, len(night.films) + 1), len(night.matches)
    minutes = games * night.loop.period_s / 60
    yield True, f"{len(tables)} tables on {core_count()} cores, for {games} games in {minutes:.0f} minutes"
    yield True, f"fewer frames were taken from {', '.join(sorted(night.overloads)) or 'no camera'}"
    memory_mb = [np.mean(night.memory_mb[game], axis=0) for game in range(1, games + 1)]
    # The cameras' processes are the youngest, and the phones' come last.
    for kind, own in (("network cameras", tables[:fixed_count]), ("phones", tables[fixed_count:])):
        if own:
            delays_s = [delay_s for table in own for delay_s in night.delays_s(table)]
            median_s, late_s, worst_s = np.percentile(delays_s, (50, 95, 100), method="higher")
            yield (
                late_s <= MOST_DELAY_S,
                f"{len(delays_s)} tallies from {kind}: {median_s:.2f} s after the discs at the median, "
                f"{late_s:.2f} s at the 95th percentile, and {worst_s:.2f} s at worst",
            )
            places = np.array(own) - len(tables) - 1
            yield (
                True,
                f"each takes {cores[places].mean():.3f} cores and {memory_mb[-1][places].mean():.0f} MB",
            )
    yield True, f"the server itself takes {cores[0]:.3f} cores and {memory_mb[-1][0]:.0f} MB"
    median_s, late_s, worst_s = np.percentile(night.card_times_s, (50, 95, 100), method="higher")
    yield (
        math.isfinite(worst_s),
        f"{len(night.card_times_s)} cards: {median_s:.3f} s at the median, {late_s:.3f} s at the 95th "
        f"percentile, and {worst_s:.3f} s at worst",
    )
    totals_mb = [each.sum() for each in memory_mb]
    yield (
        totals_mb[-1] <= MOST_GROWTH * totals_mb[min(1, games - 1)],
        f"memory in each game, in MB: {', '.join(f'{each:.0f}' for each in totals_mb)}",
    )
    outcomes = Counter(night.outcomes())
    yield not (outcomes["silent"] or outcomes["missing"]), f"rounds: {dict(outcomes)}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("films", type=Path, nargs="+", metavar="FILM")
    parser.add_argument("--tables", type=int, default=6)
    parser.add_argument("--phones", type=int, help="how many of the tables; by default half")
    parser.add_argument("--minutes", type=float, default=30, help="rounded up to whole games")
    options = parser.parse_args()
    films = [read_film(path) for path in options.films]
    phone_count = options.tables // 2 if options.phones is None else options.phones
    missed = False
    tables = [films[index % len(films)] for index in range(options.tables)]
    for is_met, summary in play_night(tables, min(phone_count, options.tables), options.minutes):
        print("ok   " if is_met else "SHORT", summary, flush=True)
        missed |= not is_met
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())

"""Kill the server while rounds are being posted, and count what was lost or doubled.

    python -m benchmarks.robustness.server_kills [KILLS]

Each client posts to a match of its own, one in four of them with photos. After a kill it sends its
unanswered round again, as the phone page does. The check is exact: a match must hold the acknowledged
rounds, each once, in order and with its own numbers, and at most the one that was in flight.
"""

import argparse
import random
import sqlite3
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event

import httpx

from benchmarks.support.server_process import TIMEOUT_S, ServerProcess, serving
from vision_scorer.system.data_folder import DATABASE_FILE

KILLS, CLIENTS = 50, 4
LONGEST_UPTIME_S = 4.0  # after the first answer: long enough for a new server to score a few photos
ROUNDS_A_MATCH = 40
# Enough discs for the photo's points and the 20s that mark each round.
MATCH_SETTINGS = {"format": "tournament", "rounds": 50, "discs": 24}
PHOTO = Path(__file__).resolve().parents[2] / "sample_images" / "side.jpg"


@dataclass
class PostingClient:
    number: int
    sent: dict[str, list[int]] = field(default_factory=dict)  # acknowledged rounds, by match
    count: int = 0

    @property
    def match_id(self) -> str:
        return f"{self.number:08}-0000-4000-8000-{self.count // ROUNDS_A_MATCH:012}"

    def post_until_cut_off(self, served: ServerProcess, answered: Event) -> None:
        sides = [{"colour": "red"}, {"colour": "black"}]
        with served.client() as http:
            try:
                while True:
                    if self.match_id not in self.sent:
                        match = {"id": self.match_id, "sides": sides, **MATCH_SETTINGS}
                        http.post("/v1/matches", json=match).raise_for_status()
                        self.sent[self.match_id] = []
                    self._post_round(http).raise_for_status()
                    self.sent[self.match_id].append(self.count)
                    self.count += 1
                    answered.set()
            except httpx.TransportError:
                return

    def _post_round(self, http: httpx.Client) -> httpx.Response:
        rounds, twenties = f"/v1/matches/{self.match_id}/rounds", _twenties(self.count)
        if self.number % CLIENTS:
            return http.post(
                rounds, json={"id": str(self.count), "board_points": [5, 0], "set_aside": twenties}
            )
        image = {"image": PHOTO.read_bytes()}
        return http.put(f"{rounds}/{self.count}/photo", files=image, data={"set_aside": twenties})

    def audit(self, http: httpx.Client) -> tuple[int, int, bool]:
        """Rounds lost, rounds doubled, and whether the unanswered one had been written."""
        lost = doubled = 0
        was_written = False
        for match_id, sent in self.sent.items():
            rows = http.get(f"/v1/matches/{match_id}").raise_for_status().json()["rounds"]
            stored = [(row["id"], row["twenties"]) for row in rows]
            if stored and stored[-1][0] == str(self.count):
                stored, was_written = stored[:-1], True
            expected = [(str(number), _twenties(number)) for number in sent]
            doubled += max(0, len(stored) - len(expected))
            lost += sum(stored[place : place + 1] != [row] for place, row in enumerate(expected))
        return lost, doubled, was_written


def _twenties(number: int) -> list[int]:
    return [number % 7, number // 7 % 7]


def kill_repeatedly(folder: Path, kills: int) -> dict[str, int]:
    """Counts of the rounds acknowledged, lost and doubled over this many kills of a server on `folder`."""
    rng, clients = random.Random(1), [PostingClient(number) for number in range(CLIENTS)]
    counts = dict.fromkeys(("lost", "doubled", "written but unanswered"), 0)
    for start in range(kills + 1):
        with ThreadPoolExecutor(CLIENTS) as pool, serving(folder) as served:
            with served.client() as http:
                for client in clients:
                    for name, count in zip(counts, client.audit(http), strict=True):
                        counts[name] += count
            if start < kills:
                answered = Event()
                posting = [pool.submit(client.post_until_cut_off, served, answered) for client in clients]
                answered.wait(TIMEOUT_S)
                time.sleep(rng.uniform(0, LONGEST_UPTIME_S))
                served.process.kill()
                for each in posting:
                    each.result()
    with closing(sqlite3.connect(folder / DATABASE_FILE)) as database:
        damaged = database.execute("PRAGMA integrity_check").fetchall() != [("ok",)]
    acknowledged = sum(client.count for client in clients)
    return {"acknowledged": acknowledged, "with a photo": clients[0].count, **counts, "damaged": int(damaged)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kills", nargs="?", type=int, default=KILLS)
    kills = parser.parse_args().kills
    with tempfile.TemporaryDirectory() as folder:
        counts = kill_repeatedly(Path(folder), kills)
    print(f"{kills} kills:", ", ".join(f"{count} {name}" for name, count in counts.items()))
    sys.exit(bool(counts["lost"] or counts["doubled"] or counts["damaged"] or not counts["with a photo"]))


if __name__ == "__main__":
    main()

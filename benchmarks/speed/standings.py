"""Standings over 2,000 photographed matches: `python -m benchmarks.speed.standings [FOLDER]`.

Each match is a tournament game of four rounds, read from the sample photos, with 20s drawn at random. Half
of the close calls have been answered. The time is compared with that of loading every match in full.
With FOLDER, which must be new, the database is left there.
"""

import random
import sys
import tempfile
import time
import uuid
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import vision_scorer
from vision_scorer.matches.loading import match_records
from vision_scorer.matches.match import Setup, StoredRound
from vision_scorer.matches.match_records import round_parts
from vision_scorer.matches.questions import answer, open_questions
from vision_scorer.matches.records import changed_parts
from vision_scorer.matches.round import Corrections, RoundRecord
from vision_scorer.matches.store import MatchStore, add_match, reload
from vision_scorer.rules.formats import FORMATS
from vision_scorer.rules.matches import Match, Team
from vision_scorer.rules.standings import Standing, rank_entrants

MATCHES, ROUNDS, PLAYERS = 2000, 4, 40
SAMPLES = Path(__file__).resolve().parents[2] / "sample_images"


def fill(store: MatchStore) -> None:
    """Write the matches in one transaction, which spares the 10,000 syncs of playing them."""
    rng = random.Random(0)
    readings = [vision_scorer.score_photo(path) for path in sorted(SAMPLES.glob("*.jpg"))]
    with store.database.transaction(write=True) as db:
        for _ in range(MATCHES):
            match_id, reading = str(uuid.uuid4()), rng.choice(readings)
            colours = tuple(player.colour for player in reading.players)
            names = [(f"Player {number}",) for number in rng.sample(range(PLAYERS), 2)]
            add_match(db, match_id, Setup(FORMATS["tournament"], tuple(map(Team, colours, names))), False)
            parts: dict[str, object] = {}
            for place in range(1, ROUNDS + 1):
                record = RoundRecord(colours, reading, Corrections((rng.randrange(4), rng.randrange(4))))
                for question in open_questions(record) if rng.random() < 0.5 else ():
                    record = answer(record, question.id, 0)
                played = StoredRound(str(uuid.uuid4()), "played", record)
                parts |= {**round_parts(played, colours), f"place:{place}": [played.id]}
            records = match_records(db, match_id)
            records.save(changed_parts({}, parts))
            reload(records)


def timed(load: Callable[[], list[Match]]) -> tuple[float, list[Standing]]:
    """The CPU time, in seconds, to load and rank the matches; and the table."""
    start_s = time.process_time()
    table = rank_entrants(load())
    return time.process_time() - start_s, table


def main() -> None:
    with tempfile.TemporaryDirectory() as temporary:
        store = MatchStore(Path(sys.argv[1] if sys.argv[1:] else temporary))
        with closing(store.database):
            fill(store)
            first_s, table = timed(lambda: store.results().matches)
            again_s, cached = timed(lambda: store.results().matches)
            full_s, expected = timed(lambda: [stored.match for stored in store.recent().matches])
    print(f"From matches loaded in full: {full_s:.2f} s")
    print(f"A process's first standings: {first_s:.2f} s, {full_s / first_s:.1f} times as fast")
    print(f"Its later ones: {again_s:.2f} s, {full_s / again_s:.1f} times as fast")
    sys.exit(0 if table and table == cached == expected else "The tables differ.")


if __name__ == "__main__":
    main()

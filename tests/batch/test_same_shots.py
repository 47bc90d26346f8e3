"""`video --csv` and `batch` count the same shots, and give the same statistics."""

import csv
from pathlib import Path

import pytest

from tests.support.fake_archive import doubt_at, measured
from vision_scorer.cli.video_outputs import write_csv
from vision_scorer.results import Round, VideoScore
from vision_scorer.video import with_names

SEATS = (0, -305), (305, 0), (0, 305), (-305, 0)
PAIRS = {"black": "Bo & Di", "red": "Ada & Cy"}
WHOLE, PART = {}, {"complete": False}
DOUBTED = {"doubt": doubt_at(101.5), "needs_review": True}
OTHER_COLOURS = {"colours": ("green", "white")}


def rows(path):
    """Each row, less the columns that say which match it is in, as only a batch has matches."""
    table = csv.DictReader(Path(path).read_text("utf-8-sig").splitlines())
    return sorted(
        [(key, cell) for key, cell in row.items() if key not in ("match", "round", "file")] for row in table
    )


@pytest.mark.parametrize(
    ("kinds", "players"),
    [
        ((PART, DOUBTED, WHOLE, PART), {}),
        ((WHOLE, OTHER_COLOURS, PART | {"colours": ("blue", "red")}), {}),
        ((WHOLE, DOUBTED, PART), PAIRS),
        ((PART, WHOLE), PAIRS),
    ],
)
def test_both_commands_write_the_same_rows(archive, kinds, players):
    found = [measured(100 * number, {1}, shots=8, seats=SEATS, **kind) for number, kind in enumerate(kinds)]
    archive.video("a.mp4", *found)
    roster = "".join(f"a.mp4,{colour},{name}\n" for colour, name in players.items())
    archive.run(roster=f"file,colour,player\n{roster}" if players else None)
    rounds = tuple(with_names(Round.from_dict(fields), players) for fields in found)
    assert write_csv([VideoScore("a.mp4", rounds, (), ())], Path(), None, ",")
    assert len(rows("shots.csv")) == 8 * sum("complete" not in kind for kind in kinds)
    for name in ("shots.csv", "players.csv"):
        assert rows(name) == rows(f"results/{name}")

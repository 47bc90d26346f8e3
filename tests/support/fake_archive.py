"""An archive whose files hold their own results, for testing all of a batch that is not the vision."""

import csv
import json
from pathlib import Path

from typer.testing import CliRunner

from tests.support import fake_scores
from vision_scorer.batch import archive
from vision_scorer.batch.file_scoring import FileOutcome
from vision_scorer.cli.app import app
from vision_scorer.results import to_plain

JPEG_START = b"\xff\xd8\xff"
WEBP = fake_scores.encoded(fake_scores.picture()[::20, ::20], "WEBP")
ROUND_S, VIDEO_S = 40, 1000.0
BARE_BOARD = fake_scores.score(()).to_dict()


def result_fields(totals, twenties=None, doubt=None, **of_video):
    """The object of a photo or a round, with discs of at most 15 that make up each side's total."""
    aside = {colour: (twenties or {}).get(colour, 0) for colour in totals}
    players, discs = [], []
    for colour, total in totals.items():
        numbers = {
            "total": total,
            "twenties": aside[colour],
            "set_aside": aside[colour] if of_video else None,
        }
        players.append({"colour": colour, "name": colour, **numbers})
        for points in range(total - 20 * aside[colour], 0, -15):
            discs.append(
                to_plain(fake_scores.disc(len(discs), colour, min(points, 15), (10.0 * len(discs), 50.0)))
            )
    return BARE_BOARD | {"players": players, "discs": discs, "warnings": [doubt] if doubt else [], **of_video}


def played(start_s, red=30, black=10, *, shots=16, complete=True, totals=None, **rest):
    """A round of a video. The sides shoot in turn, black first."""
    totals = totals or {"black": black, "red": red}
    sides = list(totals)
    shot_fields = [
        {"time_s": start_s + n, "player": sides[n % len(sides)], "valid": n != 3} for n in range(shots)
    ]
    return result_fields(
        totals,
        **rest,
        start_s=start_s,
        end_s=start_s + ROUND_S,
        complete=complete,
        shots=shot_fields,
        sunk=[],
    )


def measured(start_s, sank=(), *, shots=4, seats=((0, -305), (305, 0)), **rest):
    """A round whose shots face an open board. Those numbered in `sank` are 20s, and the rest stop in the 15.

    Shots start from `seats` in turn, black's first, and stop a fifth of the way back there from the hole.
    """
    colours = rest.pop("colours", ("black", "red"))
    tallies, twenties, position, fields = dict.fromkeys(colours, 0), dict.fromkeys(colours, 0), [], []
    for number in range(shots):
        colour, from_mm, is_20 = colours[number % len(colours)], seats[number % len(seats)], number in sank
        rest_mm = [0 if is_20 else part / 5 for part in from_mm]
        after = position if is_20 else [*position, {"player": colour, "xy_mm": rest_mm}]
        tallies = tallies | {colour: tallies[colour] + (20 if is_20 else 15)}
        twenties[colour] += is_20
        fields.append(
            {
                **{"time_s": start_s + number, "player": colour, "valid": True, "facing": 0, "removed": 0},
                **{"sank": [colour] * is_20, "rests_in": "hole" if is_20 else "board", "tallies": tallies},
                **{"from_mm": from_mm, "rest_mm": rest_mm, "before": position, "after": after, "view": 0},
            }
        )
        position = after
    return played(start_s, totals=tallies, twenties=twenties, **rest) | {"shots": fields}


def doubt_at(time_s):
    return {"code": "doubtful_twenty", "message": "A red 20 may not stand.", "time_s": time_s}


class Archive:
    """The folder `weekend` in the working folder, and the results beside it."""

    def __init__(self, monkeypatch, folder):
        monkeypatch.chdir(folder)
        monkeypatch.setattr(archive, "run_locally", self._score)
        self.scored = []
        self.misread = dict  # turns a file's own result into the scorer's
        self.folder = "weekend"

    def _score(self, tasks, *_, **__):
        for task in tasks:
            self.scored.append(task)
            result = self.misread(json.loads(Path(task.path).read_bytes().removeprefix(JPEG_START)))
            rounds = result.get("rounds", [result])
            duration_s = VIDEO_S if "rounds" in result else None
            yield task, FileOutcome(result, (WEBP,) * len(rounds), "2025-06-07T09:30:00+00:00", duration_s)

    def put(self, name, result):
        path = Path("weekend", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(JPEG_START * name.endswith(".jpg") + json.dumps(result).encode())

    def photo(self, name, doubt=None, **totals):
        self.put(name, result_fields(totals, doubt=doubt))

    def video(self, name, *rounds, warnings=()):
        self.put(name, {"rounds": rounds, "warnings": warnings})

    def correct(self, *corrections):
        Path("results").mkdir(exist_ok=True)
        document = {"format": "crokinole-corrections", "version": 1, "corrections": corrections}
        Path("results/corrections.json").write_text(json.dumps(document))

    def run(self, *options, roster=None, status=0):
        self.scored.clear()
        if roster is not None:
            Path("roster.csv").write_bytes(roster.encode() if isinstance(roster, str) else roster)
            options += ("--roster", "roster.csv")
        result = CliRunner().invoke(app, ["batch", self.folder, *options], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    def table(self, name, *columns):
        with open(f"results/{name}.csv", encoding="utf-8-sig", newline="") as file:
            return [" ".join(row[column] or "_" for column in columns) for row in csv.DictReader(file)]

    def standings(self):
        return self.table("standings", "name", "points", "twenties", "partial")


def stream(letters):
    """The rounds of a recording, 20 s apart. A space is five minutes more, and a dash 45 s more.

    `r` is red against black, `y` yellow against black, `b` blue against green, and `f` a fragment.
    """
    totals = {"y": {"black": 10, "yellow": 30}, "b": {"blue": 30, "green": 10}}
    rounds, start_s = [], 0
    for letter in letters:
        if letter not in " -":
            rounds.append(played(start_s, shots=2, complete=letter != "f", totals=totals.get(letter)))
        start_s += {" ": 300, "-": 45}.get(letter, ROUND_S + 20)
    return rounds

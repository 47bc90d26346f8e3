"""Files written in version 1 of each format still open, and give the same exports."""

import json
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

import vision_scorer
from vision_scorer.cli.app import app as command_line
from vision_scorer.system.data_folder import DATABASE_FILE

STORED = Path(__file__).parent / "stored"


def cells_by_position(content):
    """Each line of a CSV as a dict, so that `holds` allows columns to be added only at the end."""
    return [dict(enumerate(line.split(b","))) for line in content.splitlines()]


def holds(new, old):
    """Equal, but that fields may have been added."""
    if isinstance(old, dict):
        return all(name in new and holds(new[name], part) for name, part in old.items())
    return len(new) == len(old) and all(map(holds, new, old)) if isinstance(old, list) else new == old


@pytest.mark.parametrize("name", ["matches-1.json", "matches-1.csv", "matches-1.cmn"])
def test_a_version_1_database_gives_the_version_1_exports(tmp_path, monkeypatch, name):
    monkeypatch.setattr(vision_scorer, "__version__", "0.1.0")
    shutil.copy(STORED / "matches-1.sqlite3", tmp_path / DATABASE_FILE)
    done = CliRunner().invoke(
        command_line, ["match", "export", "-o", str(tmp_path / name), "--data", str(tmp_path)]
    )
    assert done.exit_code == 0, done.output
    parse = cells_by_position if name.endswith("csv") else json.loads
    new, old = (parse((folder / name).read_bytes()) for folder in (tmp_path, STORED))
    if name.endswith("cmn"):  # the first match is unfinished, and version 1 wrote it as a draw
        assert old["matches"].pop(0)["id"] in [each["id"] for each in new["left_out"]]
    assert holds(new, old)


def test_a_version_1_saved_table_still_loads():
    assert holds(
        vision_scorer.Profile.load(STORED / "table-1.json").to_dict(),
        json.loads((STORED / "table-1.json").read_bytes()),
    )


@pytest.mark.parametrize(
    ("name", "folder", "command"),
    [
        ("shots-1.csv", "before-events", "match export --format shots"),
        ("players-1.csv", "before-events", "match export --format players"),
        *(
            (f"event-{kind}-1.csv", "with-events", f"event export --event night --format {kind}")
            for kind in ("standings", "results", "schedule")
        ),
        ("season-1.csv", "with-events", "event season"),
    ],
)
def test_statistics_and_events_give_their_version_1_tables(tmp_path, name, folder, command):
    shutil.copy(STORED / folder / DATABASE_FILE, tmp_path)
    arguments = [*command.split(), "-o", str(tmp_path / name), "--data", str(tmp_path)]
    done = CliRunner().invoke(command_line, arguments)
    assert done.exit_code == 0, done.output
    new, old = (cells_by_position((each / name).read_bytes()) for each in (tmp_path, STORED))
    if name == "players-1.csv":
        # The camera saw Ada start round 2, so she has the hammer in round 3, which she won. Version 1 gave
        # it to her in round 4, a tie, and so counted a steal for Bo.
        columns = {heading: position for position, heading in old[0].items()}
        old[1][columns[b"hammer_wins"]], old[2][columns[b"steals"]] = b"1", b"0"
    if name == "season-1.csv":  # Ed only rested on the second night, for 4 points, which version 1 left out
        ed = b"1,5,Ed,6,2,Pairs,2026-03-07,2,1\n1,5,Ed,6,2,Club night,2026-03-14,4,1"
        old[-4:] = [*cells_by_position(ed), *(row | {1: b"6"} for row in old[-3:])]
    assert holds(new, old)

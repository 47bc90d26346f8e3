"""A results folder by itself: its matches, and the corrections that split, join and name them."""

import os
from pathlib import Path

import pytest

from tests.support.batch_inputs import ADA_AND_BO, STORED
from tests.support.fake_archive import doubt_at, played
from vision_scorer.batch.corrections_file import corrections_at, match_correction, round_correction
from vision_scorer.batch.results_folder import open_cache, open_results, rewrite_outputs
from vision_scorer.errors import BadOptionError
from vision_scorer.matches.alternatives import score_options

RESULTS, VERSION_2 = Path("results"), STORED.with_name("batch-2")


def test_stored_corrections_split_join_and_name_matches(archive):
    archive.video("a.mp4", played(0), played(100), played(200))
    archive.video("b.mp4", played(0))
    assert "Note" not in archive.run("--corrections", str(VERSION_2 / "corrections.json"))
    assert archive.table("rounds", "match", "round", "name_1", "total_1", "name_2") == [
        *("Semi-final 1 Bo 50 Ada", "Semi-final 2 Bo 10 Ada"),
        *("weekend/a.mp4 (2) 1 Zoë 10 Ada", "weekend/a.mp4 (2) 2 Zoë 10 Ada"),
    ]
    assert archive.standings() == ["Ada 6 0 no", "Bo 2 2 no", "Zoë 0 0 no"]


def test_a_moved_folder_gives_the_same_outputs_without_its_roster(archive, tmp_path, monkeypatch):
    archive.video("a.mp4", played(0), played(100, doubt=doubt_at(110)))
    archive.run("--format", "tournament", "--rounds", "2", "--semicolons", roster=ADA_AND_BO)
    names = ("rounds.csv", "standings.csv", "matches.cmn.json")
    before = [(RESULTS / name).read_bytes() for name in names]
    for name in ("weekend", "results"):
        os.renames(name, f"moved/{name}")
    for name in ("roster.csv", *(f"moved/results/{name}" for name in names)):
        Path(name).unlink()
    monkeypatch.chdir(tmp_path.parent)
    results = rewrite_outputs(tmp_path / "moved/results")
    assert [(tmp_path / "moved/results" / name).read_bytes() for name in names] == before
    assert Path(results.paths["weekend/a.mp4"]).samefile(tmp_path / "moved/weekend/a.mp4")


def test_a_chosen_alternative_is_saved_while_a_batch_holds_the_folder(archive):
    other = {"totals": {"black": 10, "red": 50}, "twenties": {"black": 0, "red": 1}, "time_s": 10}
    archive.video("a.mp4", played(0, doubt=doubt_at(10), alternatives=[other]))
    archive.run()
    folder = open_results(RESULTS)
    with open_cache(RESULTS):
        for option in score_options(folder.matches()[0].listed[0].record):
            (round_,) = folder.matches()[0].listed
            new = round_correction(round_, "correct", option)
            folder.save_corrections([*folder.corrections(), new])
    assert len(corrections_at(folder.corrections(), round_, "score")) == 2
    archive.run()
    assert archive.table("rounds", "status", "total_2", "twenties_2") == ["corrected 50 1"]


@pytest.mark.parametrize(
    ("players", "said"),
    [({"red": "Ada", "black": " ada"}, "same name"), ({"red": "A & B & C"}, "at most 2")],
)
def test_impossible_names_are_refused(archive, players, said):
    archive.video("a.mp4", played(0))
    archive.run()
    with pytest.raises(BadOptionError, match=said):
        match_correction(open_results(RESULTS).matches()[0].listed[0], "name", players=players)


def test_names_for_colours_that_a_match_no_longer_has_are_a_question(archive):
    archive.video("a.mp4", played(0))
    archive.correct(
        {"action": "name", "file": "a.mp4", "time_s": 9, "players": {"blue": ["A"], "green": ["B"]}}
    )
    assert "given as blue and green, but the sides look black and red" in archive.run()
    assert archive.standings() == []


@pytest.mark.parametrize("name", ["run.json", "scored.sqlite"])
@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_text("{")])
def test_a_damaged_folder_says_to_run_the_batch_again(archive, name, damage):
    archive.video("a.mp4", played(0))
    archive.run()
    damage(RESULTS / name)
    with pytest.raises(BadOptionError, match="crokinole batch"):
        open_results(RESULTS)


def test_a_renamed_file_is_scored_again_only_with_other_options(archive):
    archive.video("a.mp4", played(0))
    archive.run()
    Path("weekend/a.mp4").rename("weekend/b.mp4")
    archive.run()
    assert not archive.scored and archive.table("rounds", "file", "total_2") == ["weekend/b.mp4 30"]
    Path("weekend/b.mp4").rename("weekend/c.mp4")
    archive.run("--discs", "8")
    assert len(archive.scored) == 1

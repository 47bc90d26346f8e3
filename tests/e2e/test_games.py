"""Rendered games, watched from end to end with no options given, give the rounds that were played."""

import json

import pytest

import vision_scorer
from tests.game import test_referee
from tests.support.what_counts import LIFELIKE, TESTS_OF_ROW, UNSEEN, WHOLLY_SHOWN, watch
from training.samples import FOLDER
from training.simulate.games import Game

SHOT_WITHIN_S, SUNK_WITHIN_S, END_WITHIN_S = 1.5, 1.0, 4.0


def tallies(seen):
    return {player.colour: (player.total, player.twenties) for player in seen.players}


def true_tallies(totals, twenties):
    return {word: (totals[word], twenties[word]) for word in totals}


@pytest.mark.parametrize("situation", WHOLLY_SHOWN)
def test_each_situation_gives_its_rounds_and_totals(situation):
    game = Game(situation)
    rounds = watch(game)
    assert [tallies(seen) for seen in rounds] == [true_tallies(r.totals, r.twenties) for r in game.rounds]
    for seen, played in zip(rounds, game.rounds, strict=True):
        assert seen.complete
        assert seen.start_s == pytest.approx(played.start_s, abs=SHOT_WITHIN_S)
        assert seen.end_s == pytest.approx(played.end_s, abs=END_WITHIN_S)
        assert [shot.player for shot in seen.shots] == [shot.player for shot in played.shots]
        assert [(sunk.player, sunk.time_s) for sunk in seen.sunk] == [
            (sunk.player, pytest.approx(sunk.time_s, abs=SUNK_WITHIN_S)) for sunk in played.sunk
        ]


def test_each_row_of_the_manuals_table_has_a_test():
    section = (
        (FOLDER.parent / "docs" / "footage.md")
        .read_text(encoding="utf-8")
        .split("## What counts")[1]
        .split("\n## ")[0]
    )
    rows = [line.split("|")[1].strip() for line in section.splitlines() if line.startswith("| ")][1:]
    assert rows == list(TESTS_OF_ROW)
    assert {name for names in TESTS_OF_ROW.values() for name in names} <= {
        *WHOLLY_SHOWN,
        "skipped_play",
        *LIFELIKE,
        *UNSEEN,
        *vars(test_referee),
    }


def test_skipped_play_asks_for_review():
    game = Game("skipped_play")
    (seen,), (played,) = watch(game), game.rounds
    assert tallies(seen) == true_tallies(played.totals, played.twenties)
    assert seen.needs_review
    assert "missed_play" in [warning.code for warning in seen.warnings]


def test_each_twenty_in_a_hole_of_its_colour_is_counted():
    game = Game("hole_of_the_discs_colour")
    (seen,), (played,) = watch(game), game.rounds
    assert [(sunk.player, sunk.time_s) for sunk in seen.sunk] == [
        (sunk.player, pytest.approx(sunk.time_s, abs=SUNK_WITHIN_S)) for sunk in played.sunk
    ]


def test_the_sample_match_gives_its_true_rounds_and_rulings():
    truth = json.loads((FOLDER / "match.json").read_text(encoding="utf-8"))["rounds"]
    rounds = vision_scorer.score_video(FOLDER / "match.mp4").rounds
    assert [tallies(seen) for seen in rounds] == [true_tallies(r["totals"], r["twenties"]) for r in truth]
    for seen, played in zip(rounds, truth, strict=True):
        assert seen.complete and not seen.needs_review
        assert [shot.valid for shot in seen.shots] == [shot["valid"] for shot in played["shots"]]

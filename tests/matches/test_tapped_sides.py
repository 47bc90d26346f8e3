"""Tapping a disc of each side in a rendered photo, and what a match keeps of that."""

from dataclasses import replace

import pytest

from tests.support import four_colours
from tests.support.four_colours import picture, places_px, relit
from tests.support.http_client import ADA_AND_BO
from tests.support.stored_matches import import_backup
from training.render.renderer import render
from vision_scorer.errors import BadOptionError
from vision_scorer.matches import backups
from vision_scorer.matches.service import MatchService
from vision_scorer.matches.store import MatchStore
from vision_scorer.media.photos import open_photo


class Copy(MatchService):
    def __init__(self, folder):
        self.store = MatchStore(folder)
        super().__init__(self.store, lambda photo, crop, quality: b"a JPEG")

    def photograph(self, match_id, rgb, taps=(), **fields):
        """Each tap is a side and the colour of the scene's disc to tap, or its place."""
        round_id = "q" if match_id == "quick" else self.get_match(match_id)["open_round"]["id"]
        places = [(side, places_px().get(where, where)) for side, where in taps]
        fields["side_disc"] = [f"{side}:{x},{y}" for side, (x, y) in places]
        return self.put_photo(match_id, round_id, open_photo(rgb), rgb.tobytes(), fields)["round"]

    def play(self, round):
        return self.edit_round(round["match"], round["id"], {"status": "played"})["match"]


@pytest.fixture
def phone(tmp_path):
    return Copy(tmp_path / "phone")


def tallies(round):
    return dict(zip((side["colour"] for side in round["sides"]), round["totals"], strict=True))


def test_partners_colours_are_kept_in_another_light_and_through_a_backup(phone, tmp_path):
    match_id = phone.start_match({"format": "doubles", "sides": ADA_AND_BO})["id"]
    phone.add_round(match_id, {"id": "typed", "board_points": [5, 0]})
    taps = [(0, "blue"), (0, "natural"), (1, "red"), (1, "black")]
    tapped = phone.photograph(match_id, picture(), taps, set_aside=[0, 1])
    assert (list(tallies(tapped).items()), tapped["questions"]) == ([("blue", 40), ("red", 65)], [])
    match = phone.play(tapped)
    assert [side["colour"] for side in match["sides"]] == ["blue", "red"]
    assert [round["totals"] for round in match["rounds"]] == [(5, 0), (40, 65)]

    backups.write_backup(phone.store, tmp_path / "backup.sqlite3")
    computer = Copy(tmp_path / "computer")
    import_backup(computer.store, tmp_path / "backup.sqlite3")
    later = computer.photograph(match_id, relit(picture()))
    assert (tallies(later), later["questions"]) == ({"blue": 40, "red": 45}, [])


def test_a_quick_score_of_four_sides_brings_its_colours_into_a_match(phone):
    taps = list(enumerate(places_px()))
    quick = phone.photograph("quick", picture(), taps, sides=4, set_aside=[0, 0, 0, 0])
    assert tallies(quick) == {"red": 30, "black": 15, "blue": 15, "natural": 25}
    match_id = phone.move_quick_score("q", {"format": "four-individuals"})["match"]["id"]
    green = replace(four_colours.DISCS[0], colour=(0.1, 0.55, 0.2))
    later = phone.photograph(match_id, render(replace(four_colours.SCENE, discs=(green,))).rgb)
    assert [question["text"] for question in later["questions"]] == ["Whose disc is this?"]


def test_two_near_colours_are_told_apart_and_a_side_may_have_no_disc(phone):
    paints = {"red": (0.76, 0.11, 0.12), "black": (0.8, 0.27, 0.1)}
    discs = [replace(disc, colour=paints[disc.colour_word]) for disc in four_colours.DISCS[:5]]
    sides = [{"colour": word} for word in ("blue", "red", "black")]
    match_id = phone.start_match({"format": "three-colours", "sides": sides})["id"]
    rgb = render(replace(four_colours.SCENE, discs=tuple(discs))).rgb
    round = phone.photograph(match_id, rgb, [(1, "red"), (2, "black")])
    assert (round["totals"], round["sides"][0]["colour"], round["questions"]) == ((0, 30, 15), "blue", [])


@pytest.mark.parametrize(
    ("taps", "message"),
    [
        ([(0, "red"), (1, (5, 5))], "No disc was found where you tapped"),
        ([(0, "red"), (1, "red")], "One disc was tapped twice"),
        ([(0, "red"), (0, "blue")], "at least 2 sides"),
        ([(0, "red"), (2, "blue")], "'2' is not a side. Choose from 0, 1."),
    ],
)
def test_bad_taps_are_explained(phone, taps, message):
    with pytest.raises(BadOptionError, match=message):
        phone.photograph("quick", picture(), taps)


def test_two_sides_cannot_be_given_discs_of_one_colour(phone):
    discs = phone.photograph("quick", picture(), sides=4)["reading"]["discs"]
    reds_px = [tuple(disc["xy_px"]) for disc in discs if disc["player"] == "red"]
    with pytest.raises(BadOptionError, match="look the same"):
        phone.photograph("quick", picture(), list(enumerate(reds_px[:2])))

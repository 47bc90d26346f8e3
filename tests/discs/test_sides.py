"""Discs sort into sides by colour alone, and the sides get a person's words."""

import numpy as np
import pytest

from training.render.paints import DISC_SHADES
from vision_scorer.discs.colour_space import to_lab
from vision_scorer.discs.sides import SideColour, sort_into_sides


def disc_lab(**counts):
    """Lab colours of discs under light that varies by a tenth, in the order given."""
    rng = np.random.default_rng(0)
    paints = np.array([DISC_SHADES[word][0] for word, count in counts.items() for _ in range(count)])
    return to_lab(paints * rng.uniform(0.9, 1.1, (len(paints), 1)) + rng.normal(0, 2, paints.shape))


@pytest.mark.parametrize("word", [word for word in DISC_SHADES if word != "grey"])
def test_one_colour_is_one_side_with_its_own_word(word):
    assigned = sort_into_sides(disc_lab(**{word: 5}), 2)
    assert (assigned.colours, assigned.alternatives, assigned.other_words) == ((word,) * 5, {}, {})


@pytest.mark.parametrize(
    "counts",
    [
        {"black": 11, "natural": 1},
        {"red": 1, "black": 1},
        {"black": 5, "brown": 5},
        {"red": 3, "green": 3, "blue": 2},
        {"white": 2, "black": 3, "yellow": 2, "purple": 2},
    ],
)
def test_each_disc_goes_to_its_side(counts):
    assigned = sort_into_sides(disc_lab(**counts), len(counts))
    assert list(assigned.colours) == [word for word, count in counts.items() for _ in range(count)]
    assert not assigned.alternatives and not assigned.more_colours


def test_a_third_colour_in_a_game_of_two_is_noticed():
    assert sort_into_sides(disc_lab(red=4, black=4, blue=4), 2).more_colours


def test_a_disc_between_two_colours_is_in_doubt():
    sure = disc_lab(red=5, black=5)
    assigned = sort_into_sides(np.vstack([sure, sure.mean(axis=0) * (1, 0.65, 0.65)]), 2)
    assert list(assigned.alternatives) == [10]


@pytest.mark.parametrize(("lightness", "doubts"), [(62, []), (74, [1])])
def test_two_lone_discs_of_one_hue_are_in_doubt_when_one_is_much_lighter(lightness, doubts):
    assigned = sort_into_sides(np.array([[54.0, 14, 38], [lightness, 10, 33]]), 2)
    assert list(assigned.alternatives) == doubts


def test_a_known_side_keeps_its_word():
    orange = disc_lab(orange=3)
    assert sort_into_sides(orange, 2, [SideColour("red", tuple(orange[0]))]).colours == ("red",) * 3


def test_a_round_that_ends_with_a_dozen_discs_of_one_colour_has_one_side():
    assigned = sort_into_sides(disc_lab(natural=12), 2)
    assert (assigned.colours, assigned.alternatives) == (("natural",) * 12, {})


def test_on_the_way_from_black_to_purple_a_word_is_in_doubt_only_in_between():
    steps = np.linspace(disc_lab(black=1), disc_lab(purple=1), 30)
    in_doubt = [bool(sort_into_sides(lab, 2).other_words) for lab in steps]
    assert any(in_doubt) and not any(in_doubt[:3] + in_doubt[-3:])


def test_a_known_sides_word_is_never_in_doubt():
    for lab in np.linspace(disc_lab(black=1), disc_lab(purple=1), 30):
        assert not sort_into_sides(lab, 2, [SideColour("black", tuple(lab[0]))]).other_words


def test_between_black_and_brown_a_disc_is_sooner_brown_against_natural_as_such_sets_are_made():
    def brown_count(other):
        steps = np.linspace(disc_lab(black=1), disc_lab(brown=1), 30)
        words = [sort_into_sides(np.vstack([lab, disc_lab(**{other: 1})]), 2).colours[0] for lab in steps]
        return words.count("brown")

    assert brown_count("natural") > brown_count("white") > 0


def test_a_washed_out_disc_joins_the_side_whose_paint_is_under_the_glare():
    face_lab = np.vstack([to_lab(np.array([[190.0, 190, 190]])), disc_lab(black=2, natural=2)])
    assigned = sort_into_sides(face_lab, 2, washed_out=np.arange(5) == 0)
    assert assigned.colours == ("black", "black", "black", "natural", "natural")
    assert (assigned.alternatives, assigned.more_colours) == ({0: "natural"}, False)


@pytest.mark.parametrize("clear_count", [0, 2])
def test_a_washed_out_disc_founds_no_second_side_but_may_be_on_one(clear_count):
    face_lab = np.vstack([disc_lab(red=2)[:clear_count], to_lab(np.array([[245.0, 160, 160]]))])
    assigned = sort_into_sides(face_lab, 2, washed_out=np.arange(clear_count + 1) == clear_count)
    assert len(assigned.sides) == 1 and assigned.alternatives[clear_count] not in assigned.colours

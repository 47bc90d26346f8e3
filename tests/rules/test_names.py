"""How names are cleaned, and which spellings are one person."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vision_scorer.errors import BadOptionError
from vision_scorer.inputs.options import parse_round_options
from vision_scorer.rules.names import check_names, clean_name, name_key
from vision_scorer.rules.round import tally_round


@pytest.mark.parametrize(
    "typed",
    [
        " Zoë  Lee ",
        "Zoë\xa0Lee",
        "Zoe\u0308 Lee",
        "Zoe\u200b\u0308 Lee",
        "\u202eZoë Lee\u202c",
        "\u2067Zoë\u200f \u200b Lee\u2069",
        "\ufeffZoë L\xade\u200de\ufe0f",
        "Zoë\u2028Lee\u3164\U000e0041",
    ],
)
def test_cleaning_leaves_what_a_reader_sees(typed):
    assert clean_name(typed) == "Zoë Lee"


@pytest.mark.parametrize(
    "name",
    [
        "Pat O\u2019Neil",
        "\u0639\u0644\u06cc\u200c\u0631\u0636\u0627",  # Persian, with a non-joiner
        "\u0dc1\u0dca\u200d\u0dbb\u0dd3",  # Sinhala, with a joiner
        "\u0d30\u0d3e\u0d2e\u0d28\u0d4d\u200d",  # Malayalam, ending in a joiner
        "\u845b\U000e0100\u57ce",  # Japanese, with a variant form
        "\U0001f469\U0001f3fd\u200d\U0001f680",  # astronaut
        "\u2764\ufe0f\u200d\U0001f525",  # heart on fire
        "1\ufe0f\u20e3",  # keycap
        "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",  # flag of Scotland
    ],
)
def test_real_names_are_unchanged_and_accepted(name):
    assert clean_name(name) == name
    check_names([[name], ["Bo"]])


@settings(derandomize=True, deadline=None, database=None)
@given(st.text("Ae \xa0\u0308\u200b\u200c\u200d\u202e\ufe0f\u20e3\u0639\u0654\u2764\u2019\xb4\u2800"))
def test_a_cleaned_name_is_clean_and_the_same_person(typed):
    cleaned = clean_name(typed)
    assert (clean_name(cleaned), name_key(cleaned)) == (cleaned, name_key(typed))


@pytest.mark.parametrize("apostrophe", "\u2019\u2018\u02bc\xb4`\uff07")
def test_every_apostrophe_is_the_same(apostrophe):
    assert name_key(f"O{apostrophe}Neil") == name_key("o'neil")


@pytest.mark.parametrize(("one", "other"), [("Zoe", "Zoë"), ("Ann Marie", "Annmarie"), ("Bo", "Bo 2")])
def test_different_names_stay_apart(one, other):
    assert name_key(one) != name_key(other)


@pytest.mark.parametrize(
    ("sides", "reason"),
    [
        ([["Ada", "Bo"], ["Bo", "Ada"]], "same name"),
        ([["Ada & Bo"], ["Bo & Ada"]], "same name"),
        ([["O'Neil"], ["o\u2019neil"]], "same name"),
        ([["Ada", "Bo"], ["Cy", "ADA"]], "ADA is on two sides"),
        ([["Ada & Bo"], ["Bo"]], "Bo is on two sides"),
        ([["Ada", "ada"], ["Bo", "Cy"]], "ada is twice on one side"),
        ([["A\u202eda"], ["Bo"]], "visible characters"),
        ([["A\nda"], ["Bo"]], "one line"),
    ],
)
def test_bad_sides_are_refused_unless_already_stored(sides, reason):
    with pytest.raises(BadOptionError, match=reason):
        check_names(sides)
    with pytest.raises(BadOptionError, match=reason):
        check_names(sides, stored=[["Di"], ["Ed"]])
    check_names(sides, stored=sides)


def test_a_photos_player_is_cleaned_and_must_be_visible():
    players = parse_round_options([], ["red=\u202eAda\xa0 Lee"], "base")["players"]
    assert tally_round(["red", "black"], [], names=players).players[0].name == "Ada Lee"
    with pytest.raises(BadOptionError, match="name for red"):
        parse_round_options([], ["red=\u200b"], "base")


def test_partners_typed_without_spaces_cannot_play_themselves():
    with pytest.raises(BadOptionError, match="same name"):
        check_names([["Ada&Bo"], ["Bo & Ada"]])

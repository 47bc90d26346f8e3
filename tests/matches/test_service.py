"""The operations on matches, called with parsed JSON and no server."""

import json
from contextlib import closing
from dataclasses import replace
from datetime import datetime

import pytest
from pydantic import TypeAdapter

import vision_scorer
from tests.support import fake_scores
from tests.support.http_client import ADA_AND_BO
from tests.support.stored_matches import set_started
from vision_scorer.errors import BadOptionError
from vision_scorer.inputs.dates import night_span
from vision_scorer.matches import served_schemas
from vision_scorer.matches.errors import ConflictError
from vision_scorer.matches.service import MatchService
from vision_scorer.matches.store import MatchStore
from vision_scorer.media.photos import open_photo
from vision_scorer.results import HANDS_ADVICE, ScoreWarning

PHOTO = open_photo(fake_scores.picture())
TAP = {"add_disc": {"xy_px": fake_scores.to_px(150, 0), "side": 0}}


def red_discs(count, value=15):
    return tuple(fake_scores.disc(n, "red", value, (-35.0 * n, 30.0)) for n in range(count))


class MatchUnderTest:
    """A tournament match, in which a side has 8 discs."""

    def __init__(self, store, monkeypatch):
        self.store, self.monkeypatch = store, monkeypatch
        self.service = MatchService(store, lambda photo, crop, quality: b"a JPEG")
        started = self.service.start_match({"format": "tournament", "sides": ADA_AND_BO})
        self.id, self.round_id = started["id"], started["open_round"]["id"]

    def edit(self, **fields):
        return self.service.edit_round(self.id, self.round_id, fields)["round"]

    def photograph(self, discs, *warnings, **fields):
        reading = fake_scores.score(discs, warnings)
        self.monkeypatch.setitem(vars(vision_scorer), "score_photo", lambda photo, **options: reading)
        return self.service.put_photo(self.id, self.round_id, PHOTO, b"file", fields)["round"]

    def assert_refuses(self, reason, **fields):
        before = self.service.get_match(self.id)
        with pytest.raises(BadOptionError, match=reason):
            self.edit(**fields)
        assert self.service.get_match(self.id) == before


@pytest.fixture
def match(tmp_path, monkeypatch):
    fake_scores.FakeVision().install(monkeypatch)
    store = MatchStore(tmp_path)
    with closing(store.database):
        yield MatchUnderTest(store, monkeypatch)


def test_a_disc_for_another_side_at_an_added_discs_place_is_refused_and_not_dropped(match):
    other = {"add_disc": TAP["add_disc"] | {"side": 1}}
    match.photograph(red_discs(1))
    added = match.edit(**TAP)["discs"][-1]
    with pytest.raises(ConflictError, match="Tap beside it"):
        match.edit(**other)
    assert match.edit(**TAP)["totals"] == (25, 0)
    match.edit(disc={"xy_mm": added["xy_mm"], "removed": True})
    assert match.edit(**other)["totals"] == (15, 10)


@pytest.mark.parametrize(
    ("possible", "impossible", "reason"),
    [
        (
            {"board_points": [125, 0]},
            {"board_points": [130, 0]},
            "Red cannot have 130.* most is 125",
        ),
        (
            {"board_points": [0, 0], "set_aside": [0, 8]},
            {"board_points": [0, 5], "set_aside": [0, 8]},
            "most is 0",
        ),
        ({"board_points": [125, 120]}, {"board_points": [125, 125]}, "hole"),
        ({"winner": 0, "set_aside": [8, 0]}, {"winner": 0, "set_aside": [9, 0]}, "9 20s with 8 discs"),
    ],
)
def test_a_typed_tally_must_be_one_that_the_discs_can_make(match, possible, impossible, reason):
    with pytest.raises(BadOptionError, match=reason):
        match.service.add_round(match.id, {"id": "a", **impossible})
    assert len(match.service.add_round(match.id, {"id": "a", **possible})["match"]["rounds"]) == 1
    match.assert_refuses(reason, **impossible)
    match.edit(**possible)
    match.assert_refuses(reason, **impossible)


def test_points_and_20s_that_are_given_apart_are_judged_together(match):
    match.edit(set_aside=[2, None])
    match.assert_refuses("most is 95", board_points=[100, 0])
    match.edit(board_points=[95, 0])
    match.assert_refuses("most is 80", set_aside=[3, None])


def test_a_stored_impossible_tally_can_be_undone_put_back_and_lowered_but_not_raised(match):
    def as_once_accepted(old):
        record = old.record.corrected(board_points=(300, 10)).with_set_aside(0, 12)
        return replace(old, status="played", record=record)

    match.store.change_round(match.id, match.round_id, as_once_accepted)
    assert match.service.undo_round(match.id, match.round_id)["round"]["totals"] == (540, 10)
    assert match.edit(status="played")["paid"] == (2, 0)
    assert match.edit(set_aside=[11, 1])["totals"] == (520, 30)
    assert match.edit(board_points=[200, 15])["totals"] == (420, 35)
    match.assert_refuses("Red", board_points=[205, 15])
    match.assert_refuses("Black", board_points=[200, 200])


def test_an_impossible_reading_is_never_refused_but_typing_it_in_is(match):
    discs = red_discs(10)
    assert match.photograph(discs, set_aside=[0, 1])["totals"] == (150, 20)
    match.assert_refuses("Red", board_points=[145, 0])
    match.assert_refuses("Red", set_aside=[1, None])
    match.edit(board_points=[60, 0])
    assert match.edit(board_points=None)["totals"] == (150, 20)
    match.edit(disc={"xy_mm": discs[0].xy_mm, "removed": True})
    assert match.edit(disc={"xy_mm": discs[0].xy_mm, "removed": False})["totals"] == (150, 20)
    assert match.edit(colours=["black", "red"], status="played")["totals"] == (0, 170)


@pytest.mark.parametrize(("choice", "twenties"), [(0, (1, 0)), (1, (2, 0))])
def test_a_20_that_was_tapped_in_and_lies_in_the_hole_is_asked_about(match, choice, twenties):
    sunk = (fake_scores.disc(0, "red", 20),)
    assert not match.photograph(sunk, set_aside=[0, 1])["questions"]
    asking = match.edit(set_aside=[1, 0], status="played")
    assert asking["waiting"]
    answered = match.edit(answer={"question": asking["questions"][0]["id"], "choice": choice})
    assert (answered["twenties"], answered["set_aside"], answered["waiting"]) == (twenties, (1, 0), False)


def test_going_back_to_the_photo_asks_whether_the_typed_20s_include_the_holes(match):
    (question,) = match.photograph((fake_scores.disc(0, "red", 20),), set_aside=[1, 0])["questions"]
    match.edit(answer={"question": question["id"], "choice": 1})
    match.edit(board_points=[5, 0], set_aside=[2, 0])
    assert match.edit(board_points=None)["questions"] == [question]


def test_more_discs_than_a_side_shoots_wait_until_they_are_corrected_or_accepted(match):
    discs = red_discs(9, value=5)
    asking = match.photograph(discs)
    assert asking["waiting"] and "9 discs" in asking["questions"][0]["text"]
    assert not match.edit(disc={"xy_mm": discs[0].xy_mm, "removed": True})["waiting"]
    (question,) = match.edit(set_aside=[1, None])["questions"]
    assert not match.edit(answer={"question": question["id"], "choice": 0})["waiting"]


def test_the_open_round_is_checked_against_a_changed_number_of_discs(match):
    assert match.photograph(red_discs(9))["waiting"]
    assert not match.service.edit_match(match.id, {"discs": 12})["open_round"]["waiting"]


def test_a_round_that_was_stored_with_no_count_to_check_stays_settled(match):
    reading = fake_scores.score((*red_discs(9), fake_scores.disc(9, "red", 20)))

    def as_once_stored(old):
        return replace(old, status="played", record=replace(old.record, reading=reading).with_set_aside(0, 1))

    assert match.store.change_round(match.id, match.round_id, as_once_stored).state.points == (2, 0)


@pytest.mark.parametrize(("options", "words"), [((10, 15), "touches the line, it is 10"), ((15, 20), "flat")])
def test_a_question_of_value_gives_its_rule(match, options, words):
    (question,) = match.photograph(fake_scores.DISCS, ScoreWarning("close_call", "", 0, options))["questions"]
    assert words in question["rule"]


def test_an_answer_is_never_refused(match):
    discs = (*red_discs(8), fake_scores.disc(8, "red", 10, (150.0, 0.0)))
    question, _ = match.photograph(discs, ScoreWarning("close_call", "", 8, (10, 15)))["questions"]
    assert match.edit(answer={"question": question["id"], "choice": 1})["totals"] == (135, 0)


def test_a_disc_cannot_be_added_or_put_back_beyond_a_sides_number(match):
    match.photograph(red_discs(6, value=5), set_aside=[2, 0])
    match.assert_refuses("9 discs", **TAP)
    added = match.edit(set_aside=[1, None], **TAP)
    assert added["totals"] == match.edit(**TAP)["totals"] == (60, 0)
    place = added["discs"][-1]["xy_mm"]
    match.edit(set_aside=[2, None], disc={"xy_mm": place, "removed": True})
    match.assert_refuses("9 discs", disc={"xy_mm": place, "removed": False})


def test_discs_cannot_be_given_values_beyond_the_most_possible(match):
    first, second, *_ = discs = red_discs(8)
    match.photograph(discs)
    assert match.edit(disc={"xy_mm": first.xy_mm, "value": 20})["totals"] == (125, 0)
    match.assert_refuses("most is 125", disc={"xy_mm": second.xy_mm, "value": 20})


def test_a_quick_score_may_have_as_many_discs_as_any_format(match):
    match.service.put_photo("quick", "a", PHOTO, b"file", {"set_aside": [23, 0]})
    with pytest.raises(BadOptionError, match="most is 0"):
        match.service.edit_round("quick", "a", {"set_aside": [24, 0]})


def test_every_answer_has_exactly_the_fields_of_its_schema(match):
    hidden = ScoreWarning("hidden_area", "An arm.", xy_px=(5.0, 5.0))
    (question,) = match.photograph(fake_scores.DISCS, hidden)["questions"]
    service, asking = match.service, match.service.get_match(match.id)
    match.edit(answer={"question": question["id"], "choice": 0}, status="played", **TAP)
    answers = [
        (served_schemas.MatchJson, asking),
        (served_schemas.MatchJson, service.edit_match(match.id, {"ending": {"kind": "forfeit", "side": 1}})),
        (served_schemas.RoundAndMatchJson, service.get_round(match.id, match.round_id)),
        (served_schemas.MatchListJson, service.list_matches()),
        (served_schemas.QuickScoresJson, service.list_quick_scores()),
        (served_schemas.FormatListJson, service.list_formats()),
        (served_schemas.StandingsJson, service.standings()),
        (served_schemas.ExportJson, json.loads(service.export_match(match.id).content)),
        (served_schemas.CmnJson, json.loads(service.export_match(match.id, "cmn").content)),
        (served_schemas.DeletedJson, service.delete_match(match.id)),
    ]
    for schema, answer in answers:
        adapter = TypeAdapter(schema)
        described = adapter.dump_python(adapter.validate_json(json.dumps(answer), strict=True))
        assert field_names(described) == field_names(answer)


def field_names(part):
    """The keys at every depth, but for a reading's, which the public result types fix."""
    if isinstance(part, dict):
        return {name: field_names(each) for name, each in part.items() if name != "reading"}
    return [field_names(each) for each in part] if isinstance(part, list | tuple) else None


def test_the_list_pages_through_every_match_once(match):
    for _ in range(4):
        match.service.start_match({"sides": ADA_AND_BO})
    pages = [match.service.list_matches(2, offset) for offset in (0, 2, 4, 10**30)]
    assert [page["more"] for page in pages] == [True, True, False, False]
    assert [each["id"] for page in pages for each in page["matches"]] == match.store.ids()
    assert not match.service.list_matches(5)["more"]


def test_tonights_export_leaves_out_earlier_nights(match, tmp_path):
    tonight = match.service.start_match({"sides": ADA_AND_BO})["id"]
    set_started(tmp_path, match.id, "2020-01-01T20:00:00.000000+00:00")
    for all_nights, ids in ((False, [tonight]), (True, [match.id, tonight])):
        exported = json.loads(match.service.export_matches("json", all_nights).content)
        assert [each["id"] for each in exported["matches"]] == ids


def test_a_match_has_one_next_match(match):
    def start_after(match_id):
        return match.service.start_match({"sides": ADA_AND_BO, "after": match_id})["id"]

    second = start_after(match.id)
    assert start_after(match.id) == second != start_after(second)
    assert len(match.store.ids()) == 3


def test_a_winner_only_round_keeps_its_winner_when_its_20s_change(match):
    match.edit(winner=1, status="played")
    edited = match.edit(set_aside=[3, 0])
    assert (edited["winner"], edited["totals"], edited["twenties"]) == (1, None, (3, 0))


def test_a_forfeit_among_three_is_refused_while_a_round_waits(match):
    started = match.service.start_match(
        {"format": "three-colours", "sides": [*ADA_AND_BO, {"colour": "blue"}]}
    )
    match.id, match.round_id = started["id"], "a"
    match.photograph(fake_scores.DISCS, ScoreWarning("hidden_area", "An arm."))
    with pytest.raises(ConflictError, match="Answer it first"):
        match.service.edit_match(match.id, {"ending": {"kind": "forfeit", "side": 0}})


def test_quick_scores_are_listed_newest_first_with_their_times(match):
    assert match.service.list_quick_scores() == {"rounds": [], "more": False}
    for round_id in "abc":
        match.service.put_photo("quick", round_id, PHOTO, b"file", {})
    match.service.undo_round("quick", "b")
    listed = match.service.list_quick_scores()["rounds"]
    assert [each["id"] for each in listed] == ["c", "a"]
    start, _ = night_span(None, None, all_nights=False)
    assert all(datetime.fromisoformat(each["photographed"]) >= start for each in listed)


@pytest.mark.parametrize("colours", [None, ["red", "black"]])
def test_a_quick_scores_unseen_side_can_be_named_and_stays_so_when_the_rings_are_tapped(match, colours):
    match.id = "quick"
    assert match.photograph(red_discs(1))["sides"][1] == {"colour": "unknown", "name": "Side 2"}
    named = match.edit(names=[None, " Bo "], colours=colours, set_aside=[0, 2])
    assert ([side["name"] for side in named["sides"]], named["totals"]) == (["Red", "Bo"], (15, 40))
    again = match.photograph(fake_scores.DISCS, point=["outer:5,5"])
    sides = zip(again["sides"], again["totals"], strict=True)
    assert {side["name"]: (side["colour"], total) for side, total in sides} == {
        "Red": ("red", 20),
        "Bo": ("black", 50),
    }
    with pytest.raises(BadOptionError, match="same name"):
        match.edit(names=["Ada", "ada"])


def test_tapped_points_replace_an_open_rounds_reading(match):
    match.photograph(red_discs(1), set_aside=[0, 1])
    assert match.photograph(red_discs(2), point=["outer:5,5"])["totals"] == (30, 20)


@pytest.mark.parametrize(
    ("warning", "retake", "rings"),
    [
        *((ScoreWarning(code, ""), True, False) for code in ("out_of_frame", "overexposed", "hidden_area")),
        (ScoreWarning("weak_fit", "Check on the overlay."), True, True),
        (ScoreWarning("several_boards", "Mark a box to choose another."), True, True),
        (ScoreWarning("doubtful_disc", f"Held. {HANDS_ADVICE}", None, (0, 5), (9.0, 9.0)), True, False),
        (ScoreWarning("doubtful_disc", "Faint.", None, (0, 5), (9.0, 9.0)), False, False),
        (ScoreWarning("close_call", "", 0, (10, 15)), False, False),
    ],
)
def test_a_question_names_its_remedies_in_a_players_words(match, warning, retake, rings):
    (question,) = match.photograph(fake_scores.DISCS, warning)["questions"]
    assert (question["retake"], question["rings"]) == (retake, rings)
    assert "box" not in question["text"] and "overlay" not in question["text"]

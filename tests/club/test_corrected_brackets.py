"""Pools, seeds and play-off seats follow from the results, or the event says that they do not."""

import random
from contextlib import suppress

import pytest

from tests.club.test_stages import LOT, pools, six_ranked
from tests.support.club_nights import NAMES, Night, seating
from vision_scorer.errors import ScorerError
from vision_scorer.matches.errors import ConflictError

FINAL, CORRECTED = [("Ada", "Bo"), ("Cy", "Di")], [("Bo", "Di"), ("Ada", "Cy")]


def to_the_final(night):
    """Game 6 is the semi-finals, with Ada v Di at table 1, and game 7 has started."""
    six_ranked(night)
    night.club.start_playoff(night.id, {})
    night.start()
    match_id = night.type_rounds(6, 1, [0, 0, 1, "tie"])
    night.card(6, 2, "6-2")
    assert seating(night.start()["games"][6]) == FINAL
    return match_id


def reverse(night, one, other, **more):
    """Correct the first stage's game between these two, so that `one` won it 8-0."""
    for game in night.event["games"][:5]:
        for table, sides in enumerate(seating(game), 1):
            if set(sides) == {one, other}:
                return night.card(game["number"], table, "8-0" if sides[0] == one else "0-8", **more)


def test_a_corrected_semi_final_redraws_a_final_that_has_no_score(night):
    to_the_final(night)
    event = night.card(6, 1, "2-6")
    assert seating(event["games"][6]) == CORRECTED and event["disagreements"] == []
    assert [side["name"] for side in night.matches.get_match(night.table(7, 1)["match"])["sides"]] == [
        "Bo",
        "Di",
    ]
    assert night.club.delete_card(night.id, 6, 2)["current_game"] == 6


@pytest.mark.parametrize(("later", "seats", "kept"), [("keep", FINAL, [True]), ("replay", CORRECTED, [])])
def test_a_final_with_a_score_is_asked_about(night, later, seats, kept):
    to_the_final(night)
    before = night.card(7, 1, "6-2")
    with pytest.raises(ConflictError, match="Final has Ada v Bo, but the results give Bo v Di") as refusal:
        night.card(6, 1, "2-6")
    assert refusal.value.code == "played_on" and night.event == before
    assert night.card(6, 1, "8-0")["games"][6] == before["games"][6]
    event = night.card(6, 1, "2-6", later=later)
    assert seating(event["games"][6]) == seats and [each["kept"] for each in event["disagreements"]] == kept
    assert bool(night.table(7, 1)["result"]) == (later == "keep")


def test_an_edit_of_a_semi_finals_match_is_shown_until_it_is_ruled_on(night):
    match_id = to_the_final(night)
    night.matches.edit_round(match_id, "r1", {"winner": 1})
    for table in (1, 2):
        event = night.card(7, table, "6-2")
    assert event["state"] == "playoff" and "the results give Bo v Di" in event["blocked"]
    assert [(each["played"], each["kept"]) for each in event["disagreements"]] == [(True, False)]
    with pytest.raises(ConflictError, match="2 tables have a score"):
        night.club.rule(night.id, {})
    assert seating(night.club.rule(night.id, {"later": "replay"})["games"][6]) == CORRECTED


def test_another_copys_card_never_counts_for_a_redrawn_final(night, tmp_path):
    to_the_final(night)
    other = Night(tmp_path / "other")
    other.restore(night.back_up())
    other.card(7, 1, "6-2")
    night.card(6, 1, "2-6")
    (conflict,) = night.restore(other.back_up()).conflicts
    night.settle(conflict, next(n for n, text in enumerate(conflict.choices) if "Ada v Bo (6-2" in text))
    assert "Final has Ada v Bo" in night.event["blocked"]
    assert night.club.rule(night.id, {"later": "replay"})["games"][6]["tables"][0]["result"] is None


def test_a_corrected_pool_result_changes_only_the_semi_final_that_it_bears_on(night):
    six_ranked(night)
    night.club.start_playoff(night.id, {})
    night.start()
    night.card(6, 2, "6-2")
    event = reverse(night, "Ed", "Di")
    assert seating(event["games"][5]) == [("Ada", "Ed"), ("Bo", "Cy")] and night.table(6, 2)["result"]
    night.card(6, 1, "6-2")
    with pytest.raises(ConflictError, match="Di in place of Ed"):
        reverse(night, "Di", "Ed")


def test_a_corrected_pool_result_regroups_the_next_stage_or_is_asked_about(night):
    six_ranked(night)
    night.club.set_stage(night.id, 2, {"pools": 2})
    night.start()
    event = reverse(night, "Di", "Cy")
    assert pools(event) == [["Ada", "Bo", "Di"], ["Cy", "Ed", "Flo"]] and event["current_game"] == 5
    night.play()
    with pytest.raises(ConflictError, match="put Cy in Pool A and Di in Pool B"):
        reverse(night, "Cy", "Di")
    kept = reverse(night, "Cy", "Di", later="keep")
    assert pools(kept) == pools(event) and kept["next_game"] == 7 and kept["disagreements"][0]["kept"]


def act(night, event, rng):
    """Mostly what moves the event on, and otherwise a correction, a forfeit, an arrival or a departure."""
    club = night.club
    started = [(g["number"], t) for g in event["games"] if g["state"] != "planned" for t in g["tables"]]
    points, later = rng.choice([0, 2, 3, 5, 6, 8]), rng.choice([None, None, "replay"])
    if started and rng.random() < (0.55 if event["playoff"] else 0.2):
        game, table = rng.choice(started[-rng.choice([4, len(started)]) :])
        forfeit = {"ending": {"kind": "forfeit", "side": points % 2}}
        actions = [
            *[lambda: night.card(game, table["table"], f"{points}-{8 - points}", later=later)] * 3,
            lambda: club.delete_card(night.id, game, table["table"], {"later": later}),
            *[lambda: night.matches.edit_match(table["match"] or "none", forfeit)] * 2,
            lambda: club.check_in(night.id, {"names": [rng.choice(NAMES[:11])]}),
            lambda: night.set_present(rng.choice(event["players"])["name"], False),
        ]
        rng.choice(actions)()
    elif event["missing_results"]:
        for game, table in (each for each in started if not each[1]["result"]):
            if table["match"] and rng.random() < 0.3:
                night.matches.edit_match(table["match"], {"ending": {"kind": "forfeit", "side": points % 2}})
            else:
                night.card(game, table["table"], rng.choice(["8-0", "6-2", "3-5", "1-7"]), later="replay")
    elif event["ties"] and event["playoff"] and not any(game["stage"] for game in event["games"]):
        club.cancel_playoff(night.id)
    elif event["disagreements"] and not (event["ties"] and event["games"][-1]["stage_number"] == 1):
        club.rule(night.id, {"later": "replay"})
    elif event["next_game"]:
        night.start()
    elif (event["settings"]["pairing"] == "rotating" and rng.random() < 0.6) or event["ties"]:
        club.set_stage(night.id, 2, {"pools": 2, "carry": bool(points % 2), **LOT})
    else:
        club.start_playoff(night.id, {"sizes": [4, 2][: event["settings"]["pools"]], **LOT})


def wrong_seats(event):
    """What does not follow from the results, worked out from the served event alone."""
    tables = {t["label"]: t for game in event["games"] if game["stage"] for t in game["tables"]}
    ranks = [{row["name"]: row for row in stage["standings"]["rows"]} for stage in event["stages"]]
    gone = {row["name"] for row in ranks[0].values() if not row["played"]}

    def names(label):
        return [side["name"] for side in tables[label]["sides"]]

    for bracket in event["playoff"]["brackets"] if tables else ():
        prefix, seeds = f"{bracket['name']}: " * bool(bracket["name"]), [e["name"] for e in bracket["seeds"]]
        if (order := [ranks[-1][name]["rank"] for name in seeds]) != sorted(order):
            yield "seeds"
        semis = [f"{prefix}Semi-final {number}" for number in (1, 2) if seeds[2:]]
        for index, label in enumerate(semis or [f"{prefix}Final"]):
            if label in tables and set(names(label)) != {seeds[index], seeds[-1 - index]}:
                yield label
        for label, flip in ((f"{prefix}Final", 0), (f"{prefix}Third place", 1)):
            if semis and label in tables:
                due = {names(e)[result["winner"] ^ flip] for e in semis if (result := tables[e]["result"])}
                yield from [label] * (due != set(names(label)))
    if ranks[1:]:
        upper = [ranks[0][name]["rank"] for name, row in ranks[1].items() if row["pool"] == 1]
        lower = [
            ranks[0][name]["rank"]
            for name, row in ranks[1].items()
            if row["pool"] == 2 and name not in gone | event["has_left"]
        ]
        yield from ["pools"] * (max(upper) > min(lower, default=max(upper)))


@pytest.mark.parametrize("seed", range(4))
def test_in_random_events_the_bracket_follows_from_the_results_or_says_so(night, seed):
    rng, has_left, finals = random.Random(seed), set(), 0
    night.create(8, games=2, minutes=0)
    event = night.event
    for _ in range(100):
        before = event
        with suppress(ScorerError):
            act(night, event, rng)
        event = night.event
        has_left |= {each["name"] for each in event["players"] if not each["present"]}
        if wrong := list(wrong_seats(event | {"has_left": has_left})):
            assert event["disagreements"] and event["blocked"] and not event["next_game"], wrong
            assert event["state"] != "finished"
        if event["disagreements"] and not before["disagreements"]:
            # Only an edit of a match, a tie or a missing result leaves one: a card draws again at once.
            is_open = event["ties"] or event["missing_results"] or before["missing_results"]
            assert event["revision"] == before["revision"] or is_open
        finals += any(game["stage"] == "Final" for game in event["games"])
        if finals == 10:
            break
    assert finals == 10

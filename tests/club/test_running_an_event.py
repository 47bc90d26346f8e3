"""Games, results, the clock and the play-off, through the service."""

from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import pytest

from tests.support.club_nights import NAMES, Night, column, seated, seating
from tests.support.stored_matches import damage, execute, in_set
from vision_scorer.club import store as club_store
from vision_scorer.club.codes import TableGrant
from vision_scorer.errors import BadOptionError
from vision_scorer.matches.errors import ConflictError, NotFoundError, StaleError, StorageError


def test_a_seed_repeats_a_draw_in_another_database_and_only_a_draws_inputs_change_it(night, tmp_path):
    drawn = [seating(game) for game in night.create(9)["games"]]
    assert [seating(game) for game in Night(tmp_path / "other").create(9)["games"]] == drawn
    night.start()
    edited = night.club.edit_event(night.id, {"name": "Cup", "date": "3 May 2026", "minutes": 8})
    assert (edited["name"], edited["date"]) == ("Cup", "2026-05-03")
    assert [seating(game) for game in edited["games"]] == drawn
    again = [seating(game) for game in night.club.redraw(night.id, {"seed": 2})["games"]]
    assert again[0] == drawn[0] and again[1:] != drawn[1:]


def test_starting_makes_named_matches_once_and_a_tables_colours_carry_on(night):
    night.create(8, play="partners")
    night.heard.clear()
    event = night.start(1)
    assert night.start(1) == event and night.heard == [night.id] and len(night.store.ids()) == 2
    match = night.matches.get_match(night.table(1, 2)["match"])
    assert tuple(side["name"] for side in match["sides"]) == seating(event["games"][0])[1]
    assert (match["format"]["name"], match["event"]) == ("tournament-doubles", night.id)
    sides = [
        {"colour": c, "players": s["players"]} for c, s in zip(("blue", "white"), match["sides"], strict=True)
    ]
    night.matches.edit_match(match["id"], {"sides": sides})
    assert night.heard == [night.id] * 2
    with pytest.raises(ConflictError, match="Game 2 comes before game 3"):
        night.start(3)
    night.start(2)
    assert night.store.setup(night.table(2, 2)["match"]).colours == ("blue", "white")


def test_standings_follow_rounds_cards_and_corrections_and_the_plain_ones_ignore_them(night):
    night.create(3)
    game = night.start()["games"][0]
    (first, second), resting = seating(game)[0], game["resting"][0]["name"]
    match_id = night.type_rounds(1, 1, [0, 0, "tie"])
    assert (night.table(1, 1)["running_points"], night.table(1, 1)["result"]) == ([5, 1], None)
    assert set(column(night.event, "points").values()) == {0}
    night.type_rounds(1, 1, [1])
    assert column(night.event, "points") == {first: 5, second: 3, resting: 4}
    assert column(night.card(1, 1, "1-7, 20s 2-9"), "twenties") == {first: 2, second: 9, resting: 0}
    night.matches.edit_round(match_id, "r1", {"winner": 1})
    assert column(night.event, "points")[first] == 1
    assert column(night.club.delete_card(night.id, 1, 1), "points") == {first: 3, second: 5, resting: 4}
    per_game = night.club.edit_event(night.id, {"rest_pay": "per_game"})
    assert column(per_game, "points")[resting] == 0 and per_game["standings"]["order"][0] == "points_per_game"
    assert night.store.results().matches == []


def test_a_card_never_overwrites_a_result_that_its_sender_has_not_seen(night):
    night.create()
    night.start()
    event = night.card(1, 1, "5-3", replaces=None)
    assert night.card(1, 1, "5-3", replaces=None) == event
    with pytest.raises(StaleError, match="is now 5-3"):
        night.card(1, 1, "3-5", replaces=None)
    seen = night.table(1, 1)["result"]["version"]
    night.card(1, 1, "3-5", replaces=seen)
    with pytest.raises(StaleError):
        night.club.delete_card(night.id, 1, 1, {"replaces": seen})
    assert night.table(1, 1)["result"]["points"] == [3, 5]


def test_cards_sent_at_once_from_two_processes_are_all_kept(night):
    night.create(16)
    night.start()
    senders = [night, Night(night.folder)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda table: senders[table % 2].card(1, table, f"{table}-{8 - table}"), range(1, 9)))
    assert [table["result"]["points"][0] for table in night.event["games"][0]["tables"]] == [*range(1, 9)]


def test_arrivals_departures_and_returns_redraw_only_the_games_not_started(night):
    night.create(6, games=5)
    night.play()
    started = night.start()["games"][:2]
    night.club.check_in(night.id, {"names": "Zed"})
    event = night.set_present("Ada", False)
    assert event["games"][:2] == started and len(event["games"]) == 5
    assert all(seated(game) == {*NAMES[1:6], "Zed"} for game in event["games"][2:])
    table = next(t for t in started[1]["tables"] if "Ada" in [side["name"] for side in t["sides"]])
    side = [side["name"] for side in table["sides"]].index("Ada")
    night.matches.edit_match(table["match"], {"ending": {"kind": "forfeit", "side": side}})
    assert night.table(2, table["table"])["result"]["points"][1 - side] == 8
    back = night.club.check_in(night.id, {"names": " ADA "})
    assert len(back["players"]) == 7 and any("Ada" in seated(game) for game in back["games"][2:])
    assert column(back, "rests")["Zed"] == 0


def test_a_side_that_forfeits_while_ahead_keeps_its_points_and_loses(night):
    night.create(4)
    night.start()
    table = night.table(1, 1)
    for number in range(3):
        night.matches.add_round(table["match"], {"id": f"round-{number}", "winner": 0})
    night.matches.edit_match(table["match"], {"ending": {"kind": "forfeit", "side": 0}})
    event, name = night.club.get_event(night.id), table["sides"][0]["name"]
    assert [column(event, key)[name] for key in ("points", "wins", "losses")] == [6, 0, 1]


def test_a_start_can_be_taken_back_until_something_is_scored(night):
    planned = night.create(6)["games"]
    night.start()
    match_id = night.table(1, 2)["match"]
    night.matches.edit_round(match_id, night.store.get(match_id).open_round.id, {"set_aside": [1, 0]})
    with pytest.raises(ConflictError, match="Table 2 has a score"):
        night.take_back(1)
    assert len(night.store.ids()) == 3
    night.matches.edit_round(match_id, night.store.get(match_id).open_round.id, {"set_aside": [0, 0]})
    event = night.take_back(1)
    assert (event["games"], event["clock"]["state"], night.store.ids()) == (planned, "ready", [])
    assert night.take_back(1) == event
    night.start()
    night.set_present("Ada", False)
    assert "Ada" not in seated(night.take_back(1)["games"][0])


def test_a_round_robin_meets_within_pools_places_a_latecomer_and_takes_an_extra_game(night):
    night.create(7, pairing="round-robin", pools=2)
    pools = column(night.play(), "pool")
    night.club.check_in(night.id, {"names": "Zed"})
    while night.event["next_game"]:
        night.play()
    event = night.event
    assert column(event, "pool") == {**pools, "Zed": 2} and event["state"] == "finished"
    met = sorted(tuple(sorted(pair)) for game in event["games"] for pair in seating(game))
    pool = column(event, "pool")
    assert met == [(a, b) for a, b in combinations(sorted(pool), 2) if pool[a] == pool[b]]
    assert [row["pool"] for row in event["standings"]["rows"] if row["rank"] == 1] == [1, 2]
    count = len(event["games"])
    for _ in range(2):
        assert len(night.club.set_game(night.id, count + 1, {"state": "planned"})["games"]) == count + 1
    night.play()
    assert night.set_present("Ada", False)["next_game"] is None
    seeds = night.club.start_playoff(night.id, {"size": 2})["playoff"]["seeds"]
    assert {pool[seed["name"]] for seed in seeds} == {1, 2}


def test_swiss_waits_for_every_result_and_follows_corrections_until_it_starts(night):
    (a, b), (c, d) = seating(night.create(4, pairing="swiss", games=2)["games"][0])
    night.start()
    waiting = night.card(1, 1, "8-0")
    assert waiting["next_game"] is None and "table 2 in game 1" in waiting["blocked"]
    assert night.club.table_view(night.id, 1)["next"] is None
    with pytest.raises(ConflictError, match="table 2"):
        night.start(2)
    assert {a, c} in map(set, seating(night.card(1, 2, "8-0")["games"][1]))
    planned = seating(night.card(1, 2, "0-8")["games"][1])
    assert {a, d} in map(set, planned) and {b, c} in map(set, planned)
    assert tuple(side["name"] for side in night.club.table_view(night.id, 1)["next"]["sides"]) == planned[0]
    night.start()
    assert seating(night.card(1, 2, "8-0")["games"][1]) == planned
    night.card(2, 1, "4-4")
    assert night.card(2, 2, "4-4")["state"] == "finished"
    assert night.club.edit_event(night.id, {"games": 3})["next_game"] == 3


def test_the_clock_runs_pauses_ends_and_survives_a_restart(night):
    def clock(state=None, later_s=0, **more):
        night.now_s += later_s
        event = night.club.set_clock(night.id, {"state": state, **more}) if state else night.event
        return event["clock"]["state"], event["clock"]["remaining_s"]

    night.create()
    assert clock() == ("ready", 600)
    night.start()
    assert clock("running", 100) == ("running", 500)
    assert clock("paused", 50) == clock("paused", 999) == ("paused", 450)
    assert clock("running") == clock(later_s=-3600) == ("running", 450)
    restarted = Night(night.folder)
    restarted.now_s = night.now_s + 3600 + 449
    assert restarted.event["clock"]["remaining_s"] == 1
    assert clock(later_s=3600 + 450) == clock("running") == clock("paused") == ("ended", 0)
    night.type_rounds(1, 1, [0])
    assert clock("running", remaining_s=30) == ("running", 30) and clock("reset") == ("ready", 600)
    assert night.club.edit_event(night.id, {"minutes": 0})["clock"]["state"] == "off"


def test_a_playoff_is_seeded_decided_and_kept_out_of_the_standings(night):
    night.create(5, pairing="round-robin")
    night.play(5)
    night.set_present("Bo", False)
    standings = night.event["standings"]
    event = night.club.start_playoff(night.id, {"size": 4})
    assert seating(event["games"][5]) == [("Ada", "Ed"), ("Cy", "Di")] and event["state"] == "playoff"
    night.start()
    match_id = night.type_rounds(6, 1, [0, 1, 0, 1])
    night.matches.edit_match(match_id, {"ending": {"kind": "time"}})
    assert night.table(6, 1)["result"] is None and "level" in night.table(6, 1)["problem"]
    night.matches.edit_match(match_id, {"ending": None})
    night.type_rounds(6, 1, [1])
    with pytest.raises(BadOptionError, match="needs a winner"):
        night.card(6, 2, "4-4")
    assert "table 2 in game 6" in night.event["blocked"]
    assert seating(night.card(6, 2, "4-4", winner=0)["games"][6]) == [("Cy", "Ed"), ("Ada", "Di")]
    assert seating(night.card(6, 2, "4-6")["games"][6]) == [("Di", "Ed"), ("Ada", "Cy")]
    with pytest.raises(ConflictError, match="has started"):
        night.club.cancel_playoff(night.id)
    night.play()
    with pytest.raises(ConflictError, match="Final has Di v Ed, but the results give Cy v Ed"):
        night.card(6, 2, "8-0")
    event = night.card(6, 2, "8-0", later="keep")
    assert [each["name"] for each in event["playoff"]["places"]] == ["Di", "Ed", "Ada", "Cy"]
    assert (event["state"], event["blocked"], event["standings"]) == ("finished", None, standings)


def test_seeds_follow_corrections_until_the_playoff_starts_and_one_table_is_enough(night):
    (first, second), *_ = seating(night.create(8, play="partners", tables=1, games=3)["games"][0])
    night.start()
    assert "table 1 in game 1" in night.club.start_playoff(night.id, {"size": 4})["blocked"]
    best = [night.card(1, 1, text)["playoff"]["seeds"][0]["name"].split(" & ")[0] for text in ("8-0", "0-8")]
    assert best[0] in first and best[1] in second
    assert len(night.club.cancel_playoff(night.id)["games"]) == 3
    night.club.start_playoff(night.id, {"size": 4, "format": "race"})
    seeds = night.start()["playoff"]["seeds"]
    assert night.store.setup(night.table(2, 1)["match"]).format.target == 9
    assert night.card(1, 1, "8-0")["playoff"]["seeds"] != seeds
    night.take_back(2)
    event = night.play(4, short=True)
    assert [game["stage"] for game in event["games"][1:]] == [*["Semi-final"] * 2, "Third place", "Final"]
    assert event["state"] == "finished"


def test_a_deleted_or_damaged_match_is_carded_or_replaced(night):
    night.create(6)
    ids = [table["match"] for table in night.start()["games"][0]["tables"]]
    night.heard.clear()
    night.matches.delete_match(ids[0])
    night.matches.delete_match(ids[2])
    damage(night.folder, ids[1])
    assert night.heard == [night.id] * 2
    assert "deleted" in night.table(1, 1)["problem"] and "damaged" in night.table(1, 2)["problem"]
    night.card(1, 3, "5-3")
    tables = night.start(1)["games"][0]["tables"]
    assert [(bool(each["match"]), each["problem"]) for each in tables] == [(True, None)] * 2 + [(False, None)]
    night.type_rounds(1, 2, [0] * 4)
    assert night.table(1, 2)["result"]["points"] == [8, 0]


@pytest.mark.parametrize(
    "statement",
    [
        f"UPDATE records SET value = x'ff00' WHERE {in_set('bad')}",
        f"DELETE FROM records WHERE {in_set('bad')} AND key GLOB 'called:*'",
        f"UPDATE records SET value = replace(value, 'tournament', 'none') WHERE {in_set('bad')}",
        "UPDATE record_sets SET started = 'x', camera_table = '{\"a\": 1}', revision = 'x' WHERE id = 'bad'",
    ],
)
def test_a_damaged_event_spoils_no_other_and_can_be_deleted(night, statement):
    bad = Night(night.folder, "bad")
    for each in (night, bad):
        each.create()
        each.play()
    execute(night.folder, statement)
    with pytest.raises(StorageError, match="Event bad is damaged"):
        bad.start(2)
    for listed in (night.club.list_events(), night.club.season(since="2026-01-01")):
        assert [[each["id"] for each in listed[key]] for key in ("events", "damaged")] == [["night"], ["bad"]]
    night.club.rename_person(night.person("Ada"), {"name": "Ava"})
    assert "Ava" in column(night.event, "points") and night.club.camera_place(["a"]) is None
    night.club.delete_event("bad")
    assert night.club.revisions().keys() == {"night"}


@pytest.mark.parametrize(("matches", "kept"), [("keep", 1), ("delete", 0)])
def test_deleting_an_event_says_what_became_of_its_matches(night, matches, kept):
    night.create(6)
    night.start()
    night.type_rounds(1, 1, [0] * 4)
    code = night.club.codes(night.id).room
    answer = night.club.delete_event(night.id, matches)
    assert (answer["matches_kept"], answer["matches_deleted"]) == (kept, 3 - kept)
    assert ("ordinary standings" in answer["message"]) == bool(kept)
    assert len(night.store.results().matches) == kept and night.club.table_grant(code) is None
    assert night.club.delete_event(night.id, matches)["matches_deleted"] == 0


def test_codes_and_the_camera_follow_their_table_from_game_to_game(night):
    other = Night(night.folder, "other")
    other.create()
    other.club.set_camera("other", 1, ["a"])
    night.create()
    codes = night.club.codes(night.id)
    assert codes == night.club.codes(night.id) and len({codes.room, *codes.tables.values()}) == 3
    night.club.set_camera(night.id, 2, ["a"])
    assert other.event["camera_table"] is None and night.club.camera_place(["a"]) == (night.id, 2, None)
    for game in (1, 2):
        night.start()
        match_id = night.table(game, 2)["match"]
        assert night.club.table_grant(codes.tables[2]) == TableGrant(night.id, 2, game, match_id)
        assert night.club.camera_place(["a"]) == (night.id, 2, match_id)
        assert night.club.table_view(night.id, 2)["current"] == night.table(game, 2)
    assert night.club.table_grant(codes.room) == TableGrant(night.id, None, 2, None)
    night.club.new_codes(night.id)
    assert [night.club.table_grant(code) for code in (codes.room, codes.tables[2], "\ud800")] == [None] * 3


def test_a_season_counts_each_persons_best_events_between_two_dates(night):
    for day, text in enumerate(("8-0", "2-6", "5-3", "7-1"), 1):
        each = Night(night.folder, f"n{day}")
        (sides,) = seating(each.create(2, games=1, date=f"2026-03-0{day}")["games"][0])
        each.start()
        each.card(1, 1, text if sides[0] == "Ada" else text[::-1])
    season = night.club.season("2 March 2026", "2026-03-04", 2)
    assert [(row["name"], row["total"]) for row in season["standings"]] == [("Ada", 12), ("Bo", 9)]
    assert [each["id"] for each in season["events"]] == ["n2", "n3", "n4"]
    assert night.club.season(until="2026-03-01")["standings"][0]["total"] == 8
    listed = night.club.list_events(limit=2, offset=1)
    assert ([each["id"] for each in listed["events"]], listed["more"]) == (["n3", "n2"], True)


@pytest.mark.parametrize(
    ("call", "arguments", "error", "words"),
    [
        ("edit_event", [{"play": "partners", "pairing": "swiss"}], BadOptionError, "need the rotating draw"),
        ("edit_event", [{"format": "three-colours"}], BadOptionError, "no format for an event"),
        ("edit_event", [{"format": "race"}], ConflictError, "once a game has started"),
        ("edit_event", [{"games": 65}], BadOptionError, "64"),
        ("edit_event", [{"order": ["luck"]}], BadOptionError, "head_to_head"),
        ("edit_event", [{"name": "a\nb"}], BadOptionError, "one line"),
        ("edit_event", [{"date": "3/4/2026"}], BadOptionError, "could be"),
        ("check_in", [{"names": " \n"}], BadOptionError, "no name"),
        ("check_in", [{"names": ["Zed", "zed"]}], BadOptionError, "twice"),
        ("check_in", [{"names": ["Zed", "&"]}], BadOptionError, "visible characters"),
        ("check_in", [{"names": [f"N{n}" for n in range(253)]}], BadOptionError, "up to 256"),
        ("put_card", [2, 1, {"text": "5-3"}], ConflictError, "has not started"),
        ("put_card", [1, 3, {"text": "5-3"}], NotFoundError, "not used"),
        ("set_game", [9, {"state": "planned"}], NotFoundError, "next to add is game 7"),
        ("start_playoff", [{"size": 8}], ConflictError, "needs 8 players"),
        ("set_camera", [3, ["a"]], BadOptionError, "no table 3"),
    ],
)
def test_a_refusal_says_why_and_changes_nothing(night, call, arguments, error, words):
    night.create()
    before = night.start(), night.club.list_people()
    with pytest.raises(error, match=words):
        getattr(night.club, call)(night.id, *arguments)
    assert (night.event, night.club.list_people()) == before


@pytest.mark.parametrize(
    ("names", "settings", "words"),
    [
        (3, {"play": "partners"}, "needs 4 players"),
        (5, {"pairing": "round-robin", "pools": 3}, "3 pools need 6"),
        (15, {"pairing": "round-robin", "tables": 1}, "about 105 games"),
    ],
)
def test_an_event_that_cannot_be_drawn_says_why(night, names, settings, words):
    event = night.create(names, **settings)
    assert words in event["blocked"] and (event["games"], event["state"]) == ([], "check_in")


@pytest.mark.parametrize(("arrivals", "draws"), [(0, 1), (1, 2), (9, club_store.MOST_DRAWS_AHEAD + 1)])
def test_others_write_during_a_draw_which_is_made_again_if_its_players_change(
    night, monkeypatch, arrivals, draws
):
    night.create(4)
    night.start()
    other, draw_games, made = Night(night.folder), club_store.draw_games, []

    def draw_while_another_process_writes(request):
        made.append(request)
        if len(made) <= club_store.MOST_DRAWS_AHEAD:
            with monkeypatch.context() as patch:
                patch.setattr(club_store, "draw_games", draw_games)
                other.card(1, 1, "5-3")
                if len(made) <= arrivals:
                    other.club.check_in(other.id, {"names": [f"Guest {len(made)}"]})
        return draw_games(request)

    monkeypatch.setattr(club_store, "draw_games", draw_while_another_process_writes)
    event = night.club.redraw(night.id)
    other.store.database.close()
    assert len(made) == draws
    assert night.table(1, 1)["result"]["points"] == [5, 3]
    for game in event["games"][1:]:
        assert len(seated(game)) + len(game["resting"]) == 4 + draws - 1

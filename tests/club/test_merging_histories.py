"""Random histories of two and three copies: merging is commutative, associative and idempotent."""

import random
import shutil
from contextlib import suppress

import pytest

from tests.support.club_nights import NAMES, Night, seating
from vision_scorer.errors import ScorerError
from vision_scorer.matches.backups import opened
from vision_scorer.matches.records import RecordSet
from vision_scorer.system.data_folder import DATABASE_FILE


def act(night, rng):
    """One thing that an organiser or a player does. It may be refused, but only with a reason."""
    event = night.event
    game, table = rng.randint(1, event["current_game"] or 1), rng.randint(1, 2)
    person, match_id = rng.choice(event["players"])["id"], rng.choice(night.store.ids() or ["none"])
    points, club, matches = rng.randint(0, 8), night.club, night.matches
    by_lot = {"tie_breaks": [{"by": "lot"}]}

    def edit_round(edit, is_open=False):
        match = night.store.get(match_id)
        matches.edit_round(match_id, (match.open_round if is_open else rng.choice(match.rounds)).id, edit)

    actions = [
        *[lambda: night.card(game, table, f"{points}-{8 - points}")] * 3,
        *[lambda: edit_round({"winner": points % 2, "status": "played"}, is_open=True)] * 3,
        *[lambda: night.start((event["current_game"] or 0) + 1)] * 2,
        lambda: club.delete_card(night.id, game, table),
        lambda: night.take_back(game),
        lambda: club.check_in(night.id, {"names": [rng.choice(NAMES[3:7])]}),
        lambda: club.set_presence(night.id, person, {"present": bool(points % 2)}),
        lambda: club.remove_player(night.id, person),
        lambda: club.rename_person(person, {"name": rng.choice(NAMES[7:])}),
        lambda: club.merge_person(person, {"into": rng.choice(event["players"])["id"]}),
        lambda: club.edit_event(
            night.id, rng.choice([{"name": f"Night {points}"}, {"games": 2 + points % 2}])
        ),
        lambda: club.start_playoff(night.id, {"size": 2, **by_lot}),
        lambda: [
            *(night.card(*each.values(), f"{points}-{8 - points}") for each in event["missing_results"]),
            club.set_stage(night.id, rng.randint(2, 3), {"cut_short": True, "pools": table, **by_lot}),
        ],
        lambda: club.remove_stage(night.id, len(event["stages"])),
        lambda: club.rule(night.id, {"later": rng.choice(["keep", "replay"])}),
        lambda: edit_round({"set_aside": [points % 3, None]}),
        lambda: edit_round({"status": rng.choice(["undone", "played"])}),
        lambda: matches.add_round(match_id, {"id": f"r{rng.randrange(10**6)}", "winner": points % 2}),
        lambda: matches.edit_match(match_id, {"ending": rng.choice([None, {"kind": "time"}])}),
        lambda: matches.delete_match(match_id),
    ]
    with suppress(ScorerError):
        rng.choice(actions)()


def history(folder, seed, count):
    rng = random.Random(seed)
    copies = [Night(folder / str(number)) for number in range(count)]
    copies[0].create(4, games=2, pairing=rng.choice(["rotating", "swiss", "round-robin"]))
    copies[0].start()
    for copy in copies[1:]:
        copy.restore(copies[0].back_up())
    for _ in range(30):
        one, other = rng.sample(copies, 2)
        one.now_s += rng.random()
        if rng.random() < 0.85:
            act(one, rng)
        elif (report := checked_restore(one, other.back_up())).conflicts and rng.random() < 0.5:
            conflict = rng.choice(report.conflicts)
            one.settle(conflict, rng.randrange(len(conflict.choices)))
    return copies


def checked_restore(night, backup):
    report = night.restore(backup)
    assert report.damaged == report.events.damaged == report.second_copies == []
    return report


def shown(night):
    """What people see, without the ids and revisions that belong to one copy."""
    event, matches = night.event, night.store.recent()
    assert not matches.damaged and len(night.club.list_events()["events"]) == 1
    return (
        event["name"],
        sorted((each["name"], each["present"]) for each in event["players"]),
        [seating(game) for game in event["games"]],
        [
            [(row["name"], row["pool"], row["points"], row["twenties"]) for row in stage["standings"]["rows"]]
            for stage in event["stages"]
        ],
        event["disagreements"],
        {each.id: (each.match.teams, each.match.rounds, each.match.ending) for each in matches.matches},
    )


def union(folder, backups):
    """The records of every set after merging these in order, with none of the changes that follow a merge."""
    folder.mkdir()
    shutil.copy(backups[0], folder / DATABASE_FILE)
    night = Night(folder)
    with night.store.database.transaction(write=True) as db:
        for backup in backups[1:]:
            with opened(backup) as source:
                for kind, set_id in source.execute("SELECT kind, id FROM record_sets").fetchall():
                    RecordSet.load(db, kind, set_id).merge(RecordSet.load(source, kind, set_id))
        query = "SELECT id, key, counter, device, value FROM record_sets JOIN records ON number = set_number"
        return set(db.execute(query)), night


@pytest.mark.parametrize("seed", [*range(7), 39, 58, 82])
def test_copies_agree_once_they_have_exchanged_backups_in_any_order(seed, tmp_path):
    copies = history(tmp_path, seed, 2 + seed % 2)
    a, b, c, *_ = backups = [copy.back_up() for copy in copies] * 2

    records, _ = union(tmp_path / "abc", [a, b, c])
    assert (
        union(tmp_path / "cba", [c, b, a])[0] == union(tmp_path / "again", [b, a, c, *backups])[0] == records
    )
    assert union(tmp_path / "a(bc)", [a, union(tmp_path / "bc", [b, c])[1].back_up()])[0] == records

    for _ in range(3):  # the changes that follow a merge, such as making one of two namesakes, travel too
        for copy, other in zip(copies, [*copies[1:], copies[0]], strict=True):
            other_report = checked_restore(other, copy.back_up())
    expected = shown(copies[0])
    assert [shown(copy) for copy in copies[1:]] == [expected] * len(copies[1:])
    for backup in backups[: len(copies)]:
        checked_restore(copies[0], backup)
    assert shown(copies[0]) == expected
    assert len({row["name"] for row in copies[0].club.season()["standings"]}) <= len(expected[1])
    assert len({conflict.id for conflict in other_report.conflicts}) == len(other_report.conflicts)

"""A quick score's 20s, deleting one, and moving one into a match."""

import pytest

import vision_scorer
from tests.support import fake_scores
from tests.support.http_client import ADA_AND_BO
from tests.support.stored_matches import import_backup
from vision_scorer.errors import BadOptionError
from vision_scorer.matches import backups
from vision_scorer.matches.errors import ConflictError, NotFoundError, StaleError
from vision_scorer.matches.service import MatchService
from vision_scorer.matches.store import MatchStore
from vision_scorer.media.photos import open_photo

PHOTO = open_photo(fake_scores.picture())


class Copy(MatchService):
    """A data folder. In its photos the sides are in alphabetical order: by default black 10, red 20."""

    def __init__(self, folder, monkeypatch):
        self.store, self.folder, self.monkeypatch = MatchStore(folder), folder, monkeypatch
        super().__init__(self.store, lambda photo, crop, quality: b"a JPEG")

    def photograph(self, *colours):
        discs = tuple(fake_scores.disc(n, colour, 15, (40.0 * n, 30.0)) for n, colour in enumerate(colours))
        reading = fake_scores.score(discs or fake_scores.DISCS)
        self.monkeypatch.setitem(vars(vision_scorer), "score_photo", lambda photo, **options: reading)
        return self.put_photo("quick", "q", PHOTO, repr(colours).encode(), {})["round"]

    def edit(self, **fields):
        return self.edit_round("quick", "q", fields)["round"]

    def restore(self, other):
        path = other.folder / "backup.sqlite3"
        path.unlink(missing_ok=True)
        backups.write_backup(other.store, path)
        return import_backup(self.store, path)

    def picture_count(self):
        with self.store.database.transaction() as db:
            return db.execute("SELECT count(*) FROM round_pictures").fetchone()[0]


@pytest.fixture
def phone(tmp_path, monkeypatch):
    return Copy(tmp_path / "phone", monkeypatch)


@pytest.fixture
def computer(tmp_path, monkeypatch):
    return Copy(tmp_path / "computer", monkeypatch)


@pytest.mark.parametrize(
    ("given", "retaken", "kept"),
    [
        (None, ("black", "red"), None),
        ([0, 0], ("blue", "green"), (0, 0)),
        ([1, 2], ("black", "red"), (1, 2)),
        ([1, 2], ("red", "white"), (2, 1)),
        ([1, 2], ("blue", "green"), None),
    ],
)
def test_the_20s_are_unknown_until_given_and_again_if_a_retake_loses_their_side(phone, given, retaken, kept):
    assert not phone.photograph()["twenties_known"]
    assert phone.edit(set_aside=given)["twenties_known"] == bool(given)
    again = phone.photograph(*retaken)
    assert (again["set_aside"] if again["twenties_known"] else None) == kept


def test_a_deletion_takes_the_picture_and_reaches_another_copy(phone, computer):
    seen = phone.photograph()["revision"]
    computer.restore(phone)
    phone.edit(set_aside=[1, 0])
    with pytest.raises(StaleError):
        phone.delete_quick_score("q", {"revision": seen})
    assert phone.delete_quick_score("q") == phone.delete_quick_score("q") == {"id": "q"}
    assert (phone.list_quick_scores()["rounds"], phone.picture_count()) == ([], 0)
    computer.restore(phone)
    assert computer.list_quick_scores()["rounds"] == []
    assert not phone.photograph()["twenties_known"]  # its id can be used afresh
    assert computer.restore(phone).conflicts == []


def test_a_move_keeps_the_picture_corrections_and_20s_with_their_colours_and_happens_once(phone):
    match_id = phone.start_match({"sides": ADA_AND_BO})["id"]  # Ada is red
    phone.photograph()
    with pytest.raises(ConflictError, match="20s first"):
        phone.move_quick_score("q", {"match": match_id})
    phone.edit(set_aside=[2, 0], disc={"xy_mm": fake_scores.DISCS[2].xy_mm, "side": 0})
    moved = phone.move_quick_score("q", {"match": match_id})
    assert (moved["round"]["totals"], moved["match"]["points"]) == ((15, 55), (0, 40))
    assert phone.move_quick_score("q", {"match": match_id}) == moved
    assert (phone.get_picture(match_id, "q"), phone.list_quick_scores()["rounds"]) == (b"a JPEG", [])
    with pytest.raises(NotFoundError):
        phone.move_quick_score("q", {})
    assert phone.ids() == [match_id]


def test_a_move_into_other_colours_needs_the_order_and_a_refusal_changes_nothing(phone):
    match_id = phone.start_match({"sides": ADA_AND_BO})["id"]
    phone.photograph("blue", "green")
    phone.edit(set_aside=[1, 0])
    for body in ({"match": match_id}, {"match": match_id, "order": [1, 1]}, {"format": "three-colours"}):
        with pytest.raises(BadOptionError):
            phone.move_quick_score("q", body)
    assert phone.ids() == [match_id]
    moved = phone.move_quick_score("q", {"match": match_id, "order": [1, 0]})
    assert (moved["round"]["totals"], moved["round"]["questions"]) == ((15, 35), [])


def test_a_moved_score_is_checked_against_its_matchs_discs(phone):
    phone.photograph("red")
    assert not phone.edit(set_aside=[8, 0])["waiting"]
    moved = phone.move_quick_score("q", {"format": "tournament"})["round"]
    assert (moved["waiting"], moved["questions"][0]["code"]) == (True, "too_many_discs")


def test_the_same_move_on_two_copies_merges_into_one_match_with_one_round(phone, computer):
    phone.photograph()
    phone.edit(set_aside=[0, 1], names=["Bo", "Ada"])
    computer.restore(phone)
    for copy in (phone, computer):
        copy.move_quick_score("q", {})
    assert computer.restore(phone).conflicts == []
    (match,) = computer.list_matches()["matches"]
    assert ([side["name"] for side in match["sides"]], match["points"]) == (["Bo", "Ada"], (0, 30))

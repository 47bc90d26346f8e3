"""Two screens and a camera write to one match, and only a real clash is refused."""

import itertools
from contextlib import closing
from functools import partial

import pytest

import vision_scorer
from tests.support import fake_scores
from tests.support.http_client import ADA_AND_BO
from tests.support.stored_matches import PICTURE
from vision_scorer.errors import BadOptionError
from vision_scorer.matches import edits
from vision_scorer.matches.errors import ConflictError, StaleError
from vision_scorer.matches.service import MatchService
from vision_scorer.matches.store import MatchStore
from vision_scorer.media.photos import open_photo
from vision_scorer.results import Round, ScoreWarning

PHOTO = open_photo(fake_scores.picture())
CLOSE_CALLS = ScoreWarning("close_call", "", 0, (10, 15)), ScoreWarning("close_call", "", 1, (10, 15))
FIRST, SECOND = (disc.xy_mm for disc in fake_scores.DISCS[:2])
EDIT_IDS = map(str, itertools.count())


class Table:
    """A tournament match whose open round has a photo with two close calls."""

    def __init__(self, store):
        self.store, self.service = store, MatchService(store, lambda photo, crop, quality: b"a JPEG")
        started = self.service.start_match({"format": "tournament", "sides": ADA_AND_BO})
        self.id, self.round_id = started["id"], started["open_round"]["id"]
        self.questions = [each["id"] for each in self.write("photo", b"first")["round"]["questions"]]

    @property
    def match(self):
        return self.service.get_match(self.id)

    def screen(self, name):
        """The fields of one write from a screen that shows the match as it is."""
        return {"revision": self.match["revision"], "screen": name, "edit_id": next(EDIT_IDS)}

    def write(self, kind, body, fields=None):
        service, ids, fields = self.service, (self.id, self.round_id), fields or {}
        if kind == "photo":
            return service.put_photo(*ids, PHOTO, body, fields)
        if kind == "answer":
            kind, body = "edit", {"answer": {"question": self.questions[body[0]], "choice": body[1]}}
        call = {
            "edit": partial(service.edit_round, *ids),
            "undo": partial(service.undo_round, *ids),
            "add": lambda body: service.add_round(self.id, {"id": self.round_id} | body),
            "setup": partial(service.edit_match, self.id),
            "delete": partial(service.delete_match, self.id),
        }[kind]
        return call(body | fields)

    def watch(self, discs, red_twenties=0, status="open"):
        reading = Round(
            **vars(fake_scores.score(discs, twenties={"red": red_twenties})),
            start_s=0,
            end_s=1,
            complete=True,
            shots=(),
            sunk=(),
        )
        edit = partial(
            edits.set_camera_reading, reading=reading, picture=PICTURE, status=status, is_first=False
        )
        self.store.change_round(self.id, self.round_id, edit)


@pytest.fixture
def table(tmp_path, monkeypatch):
    fake_scores.FakeVision().install(monkeypatch)
    reading = fake_scores.score(warnings=CLOSE_CALLS)
    monkeypatch.setitem(vars(vision_scorer), "score_photo", lambda photo, **options: reading)
    store = MatchStore(tmp_path)
    with closing(store.database):
        yield Table(store)


RED_20, BLACK_20 = ("edit", {"set_aside": [1, None]}), ("edit", {"set_aside": [None, 1]})
PLAY, TYPED, RETAKE = (
    ("edit", {"status": "played"}),
    ("edit", {"board_points": [40, 0]}),
    ("photo", b"second"),
)
FIX = "edit", {"disc": {"xy_mm": FIRST, "value": 5}}
CLASHES = [
    (("edit", {"set_aside": [2, None]}), RED_20, "20s"),
    (PLAY, RED_20, "scored"),
    (PLAY, TYPED, "scored"),
    (PLAY, RETAKE, "scored"),
    (("undo", {}), RETAKE, "undone"),
    (TYPED, RETAKE, "typed"),
    (TYPED, FIX, "typed"),
    (FIX, RETAKE, "disc"),
    (RETAKE, FIX, "photo"),
    (RETAKE, PLAY, "photo"),
    (RETAKE, ("undo", {}), "photo"),
    (RETAKE, ("edit", {"clear": True}), "photo"),
    (FIX, ("edit", {"disc": {"xy_mm": FIRST, "value": 10}}), "disc"),
    (("answer", (0, 0)), ("answer", (0, 1)), "disc"),
    (("add", {"winner": 0}), ("add", {"winner": 1}), "scored"),
    (("add", {"winner": 0}), ("add", {"id": "new", "winner": 0}), "scored"),
    (("setup", {"ending": {"kind": "forfeit", "side": 0}}), ("setup", {"ending": {"kind": "time"}}), "ended"),
    (("edit", {"colours": ["blue", "red"]}), ("setup", {"sides": ADA_AND_BO}), "colours"),
    (RED_20, ("delete", {}), "20s"),
]


@pytest.mark.parametrize(("first", "second", "reason"), CLASHES)
def test_a_clash_is_refused_and_changes_nothing(table, first, second, reason):
    stale = table.screen("b")
    table.write(*first, table.screen("a"))
    before = table.match
    for fields in (stale, {"revision": stale["revision"]}):
        with pytest.raises(StaleError, match=reason):
            table.write(*second, fields)
    assert table.match == before


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (RED_20, BLACK_20),
        (RED_20, PLAY),
        (RED_20, RETAKE),
        (RETAKE, RED_20),
        (PLAY, FIX),
        (FIX, ("edit", {"disc": {"xy_mm": SECOND, "value": 5}})),
        (("answer", (0, 0)), ("answer", (1, 0))),
        (("setup", {"first": 1}), TYPED),
        (TYPED, ("setup", {"first": 1})),
    ],
)
def test_a_change_to_something_else_is_no_clash(table, first, second):
    behind = table.screen("b")
    table.write(*first, table.screen("a"))
    table.write(*second, behind)
    assert table.match["revision"] == behind["revision"] + 2


@pytest.mark.parametrize("write", [RED_20, PLAY, TYPED, RETAKE, ("add", {"winner": 0}), ("undo", {})])
def test_the_same_change_from_two_screens_is_made_once(table, write):
    behind = table.screen("b")
    assert table.write(*write, table.screen("a")) == table.write(*write, behind)


@pytest.mark.parametrize("has_ids", [True, False])
@pytest.mark.parametrize(
    ("write", "later"),
    [
        (RED_20, ("edit", {"set_aside": [3, None]})),
        (RETAKE, ("add", {"winner": 1})),
        (("answer", (0, 0)), FIX),
        (("add", {"winner": 0}), TYPED),
        (("undo", {}), PLAY),
        (("setup", {"first": 1}), ("setup", {"first": 0})),
    ],
)
def test_a_retry_succeeds_and_leaves_a_later_change_alone(table, write, later, has_ids):
    fields = table.screen("a") if has_ids else {"revision": table.match["revision"]}
    table.write(*write, fields)
    table.write(*later, table.screen("b"))
    before = table.match
    table.write(*write, fields)
    assert table.match == before


def test_a_screens_queue_goes_through_in_order_but_not_over_anothers_change(table):
    queue = [({"set_aside": [count, None]}, table.screen("a")) for count in (1, 2, 1)]
    last = table.screen("a")
    table.write("edit", {"set_aside": [None, 4]}, table.screen("b"))
    assert [table.write("edit", *each)["round"]["set_aside"] for each in queue] == [(1, 4), (2, 4), (1, 4)]
    with pytest.raises(StaleError):
        table.write(*BLACK_20, last)


def test_a_queue_with_no_ids_follows_each_answers_revision(table):
    answer = {"match": table.match}
    for count in (1, 2, 1):
        answer = table.write("edit", {"set_aside": [count, None], "revision": answer["match"]["revision"]})
        assert answer["round"]["set_aside"] == (count, 0)


def test_a_camera_makes_a_tap_stale_only_by_changing_what_it_sets(table):
    table.write("edit", {"clear": True})
    table.watch(fake_scores.DISCS[:2])
    taps = [table.screen("a") for _ in range(4)]
    table.watch(fake_scores.DISCS, red_twenties=2)
    table.write(*BLACK_20, taps[0])
    assert table.write(*FIX, taps[1])["round"]["totals"] == (50, 30)
    with pytest.raises(StaleError, match="20s"):
        table.write(*RED_20, taps[2])
    table.watch(fake_scores.DISCS, red_twenties=2, status="played")
    with pytest.raises(StaleError, match="scored"):
        table.write(*TYPED, taps[3])


def test_a_write_with_no_revision_is_never_stale_but_makes_others_so(table):
    behind = table.screen("b")
    table.write("edit", {"set_aside": [2, None]}, table.screen("a"))
    assert table.write("edit", {"set_aside": [3, None]})["round"]["set_aside"] == (3, 0)
    with pytest.raises(StaleError):
        table.write(*RED_20, behind)


def test_a_quick_score_has_revisions_too(table):
    revision = table.service.put_photo("quick", "a", PHOTO, b"file", {})["round"]["revision"]
    table.service.put_photo("quick", "b", PHOTO, b"file", {"revision": revision})
    table.service.edit_round("quick", "a", {"set_aside": [2, None], "revision": revision})
    with pytest.raises(StaleError):
        table.service.edit_round("quick", "a", {"set_aside": [1, None], "revision": revision})


def test_two_screens_may_use_the_same_edit_id(table):
    table.write(*RED_20, table.screen("a") | {"edit_id": "1"})
    assert table.write(*BLACK_20, table.screen("b") | {"edit_id": "1"})["round"]["set_aside"] == (1, 1)


def test_a_screen_must_number_its_writes(table):
    with pytest.raises(BadOptionError, match="edit_id"):
        table.write(*RED_20, {"screen": "a"})


def test_time_counts_a_photographed_round_once_its_questions_are_answered(table):
    ended = table.write("setup", {"ending": {"kind": "time"}})
    assert ([row["waiting"] for row in ended["rounds"]], ended["finished"]) == ([True], False)
    with pytest.raises(ConflictError, match="has been ended"):
        table.write("add", {"id": "extra", "winner": 1})
    table.write("answer", (0, 1))
    ended = table.write("answer", (1, 0))["match"]
    assert (ended["points"], ended["winner"], ended["ended_by"]) == ((2, 0), 0, "time")
    with pytest.raises(ConflictError, match="is over"):
        table.service.put_photo(table.id, table.store.get(table.id).open_round.id, PHOTO, b"late", {})


def test_time_counts_a_typed_round_but_not_one_that_a_camera_is_watching(table):
    table.write("edit", {"clear": True})
    table.watch(fake_scores.DISCS)
    assert table.write("setup", {"ending": {"kind": "time"}})["rounds"] == []
    table.write("setup", {"ending": None})
    table.write("edit", {"winner": 1})
    assert table.write("setup", {"ending": {"kind": "time"}})["winner"] == 1

"""A session at an event's table: who has which colour, the game's end, the next game, and drop-outs."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from tests.support import fake_scores
from tests.support.club_nights import Night
from tests.support.http_client import ADA_AND_BO
from vision_scorer.cameras.table_follower import TableFollower
from vision_scorer.club.camera_tables import TablePlace
from vision_scorer.game.events import Event
from vision_scorer.game.options import GameRules
from vision_scorer.images.frames import Frame
from vision_scorer.live import drop_outs, session
from vision_scorer.live.evidence import Evidence
from vision_scorer.live.schemas import LiveCommand, Resume
from vision_scorer.media.encoding import encode_crop
from vision_scorer.results import Alternative, Round, ScoreWarning, Shot
from vision_scorer.tracking.observations import Gap, SettledPosition

RGB = fake_scores.picture()[::4, ::4].copy()
SHOTS = 16
ROUND_S = SHOTS  # from its first shot to its final position


class Table:
    """Table 1 of a night of two people, with the watcher's part scripted. Red outscores black by 20 to 10."""

    rules = GameRules(2, SHOTS // 2, "touching")

    def __init__(self, folder, monkeypatch):
        self.night, self.time_s, self._monkeypatch = Night(folder), 0.0, monkeypatch
        self.night.create(2, games=3)
        monkeypatch.setattr(session, "Watcher", self._new_watcher)
        monkeypatch.setattr(Evidence, "observe", lambda *_: None)
        self.restart()

    def _new_watcher(self, *_, on_observation=None, **__):
        self.observe, self._running, self._events = on_observation, None, []
        return self

    def feed(self, frame):
        return self._events

    def finish(self):
        ended, self._running = self._running, None
        whole = ended and replace(ended, complete=len(ended.shots) == SHOTS)
        return [Event("round", self.time_s, whole, rgb=RGB)] if ended else []

    def discard_round(self):
        self._running = None

    def set_discs(self, discs):
        pass

    def restart(self, left=None):
        self.session = session.Session(self.night.store, encode_crop, lambda *_: None, "camera")
        self.follower = TableFollower(self.session.command, left)

    def pass_time(self, seconds):
        """Move the wall clock on."""
        later = datetime.now(UTC) + timedelta(seconds=seconds)
        clock = SimpleNamespace(now=lambda _: later, fromisoformat=datetime.fromisoformat)
        self._monkeypatch.setattr(drop_outs, "datetime", clock)

    def next_game(self, is_clear=True):
        self.game = self.night.start()["current_game"]
        self.id = self.night.table(self.game, 1)["match"]
        self.follow(is_clear)

    def follow(self, is_clear=True):
        self.follower.follow(TablePlace("night", 1, self.id), self.session.status().match)
        self.show_board(is_clear)

    def show(self, *events, after_s=0.5):
        self.time_s, self._events = self.time_s + after_s, list(events)
        self.session.feed(Frame.from_rgb(RGB, self.time_s))

    def wait(self, seconds):
        for _ in range(2 * seconds):
            self.show()

    def show_board(self, is_clear=True):
        if is_clear:
            clear = object.__new__(SettledPosition)
            vars(clear).update(time_s=self.time_s, discs=())
            self.observe(clear)
        score = fake_scores.score()
        self.show(Event("position", self.time_s, replace(score, discs=()) if is_clear else score))

    def drop_out(self, seconds):
        self.observe(Gap(self.time_s, self.time_s + seconds, "no_frames"))
        self.show(after_s=seconds)

    def shoot(self, first="red", second="black", shots=SHOTS, drop_out_s=0, **fields):
        """A round in play. `second` scores 10 if it is black, and otherwise `first` scores 20."""
        pair = ("red", "black") if "red" in (first, second) else (first, second)
        discs = tuple(replace(each, player=pair[each.player == "black"]) for each in fake_scores.DISCS)
        start_s = self.time_s
        self.wait(ROUND_S // 2)
        if drop_out_s:
            self.drop_out(drop_out_s)
        self.wait(ROUND_S // 2)
        taken = tuple(Shot(start_s + n, (first, second)[n % 2], True) for n in range(shots))
        score = vars(fake_scores.score(discs, twenties={first: 0}))
        reading = Round(**score, start_s=start_s, end_s=self.time_s, complete=False, shots=taken, sunk=())
        self._running = replace(reading, **fields)
        self.show(Event("position", self.time_s, self._running))

    def sweep(self):
        self.show(*self.finish())
        self.show_board()
        self.wait(4)

    def play(self, *colours, **options):
        self.shoot(*colours, **options)
        self.sweep()

    @property
    def match(self):
        return self.night.matches.get_match(self.id)

    @property
    def result(self):
        return self.night.table(self.game, 1)["result"]

    def rounds(self, match_id=None):
        """Each round's totals, or None while it waits."""
        rows = self.night.matches.get_match(match_id or self.id)["rounds"]
        return [None if row["waiting"] else list(row["totals"]) for row in rows]

    def round(self, index):
        return self.night.matches.get_round(self.id, self.match["rounds"][index]["id"])["round"]

    def edit_round(self, index, **edit):
        self.night.matches.edit_round(self.id, self.round(index)["id"], edit)

    def question(self, index):
        return self.round(index)["questions"][0]

    def answer(self, index, choice=0):
        self.edit_round(index, answer={"question": self.question(index)["id"], "choice": choice})

    def edit(self, **edit):
        self.night.matches.edit_match(self.id, edit)

    def say(self, *colours, **more):
        sides = zip(self.match["sides"], colours, strict=True)
        self.edit(sides=[{"players": side["players"], "colour": colour} for side, colour in sides], **more)


@pytest.fixture
def table(tmp_path, monkeypatch):
    return Table(tmp_path, monkeypatch)


@pytest.fixture
def game(table):
    table.next_game()
    return table


WON, LOST = [20, 10], [10, 20]


@pytest.mark.parametrize(
    ("colours", "totals"), [(("red", "black"), WON), (("black", "red"), LOST), (("blue", "green"), WON)]
)
def test_the_first_shot_tells_who_has_which_colour_and_the_tally_follows_it(game, colours, totals):
    game.shoot(*colours)
    assert list(game.session.status().totals) == totals and game.night.table(1, 1)["colours"] is None
    game.sweep()
    assert game.rounds() == [totals] and game.match["colours_from"] == "first_shot"
    assert game.night.table(1, 1)["colours"] == list(colours)


def start_late(table):
    table.pass_time(60)
    table.next_game()


def drop_out_first(table):
    table.next_game()
    table.drop_out(2)
    table.wait(5)


def hide_the_board(table):
    table.next_game()
    table.observe(Gap(table.time_s, table.time_s + 30, "no_board"))
    table.wait(30)


def discard_a_round(table):
    table.next_game()
    table.shoot()
    table.session.discard()


@pytest.mark.parametrize("begin", [start_late, drop_out_first, hide_the_board, discard_a_round])
def test_one_answer_settles_a_game_whose_first_shot_may_have_been_missed(table, begin):
    begin(table)
    table.play("red", "black")
    table.play("black", "red")
    assert table.rounds() == [None, None] and table.night.table(1, 1)["state"] == "waiting"
    assert (table.question(0)["code"], table.question(0)["text"]) == ("whose_colour", "Who is playing red?")
    table.answer(0, 1)
    table.pass_time(0)
    table.restart()
    table.follow()
    table.wait(4)
    table.play()
    assert table.rounds() == [LOST] * 3


def test_a_first_round_that_is_short_or_follows_a_typed_one_tells_nothing(game):
    game.play(shots=SHOTS - 1)
    assert game.question(0)["code"] == "whose_colour"
    game.next_game()
    game.night.matches.add_round(game.id, {"id": "typed", "board_points": [5, 0]})
    game.play("black", "red")
    assert game.rounds() == [[5, 0], None]
    game.say("red", "black")  # as they were guessed
    assert game.rounds() == [[5, 0], WON]


def test_swapping_a_rounds_sides_answers_for_the_game(table):
    start_late(table)
    table.play()
    table.play()
    table.edit_round(1, colours=["black", "red"])
    assert table.rounds() == [LOST, LOST]


def test_a_persons_word_beats_the_first_shot(game):
    game.say("red", "black")
    game.play("black", "red")
    assert game.rounds() == [WON]


def test_other_colours_than_were_said_are_asked_about_once(game):
    game.say("red", "black")
    game.play("yellow", "white")
    game.play("yellow", "white")
    assert game.rounds() == [None, None]
    game.answer(1, int("yellow" in game.question(1)["text"]))
    game.play("yellow", "white")
    assert game.rounds() == [LOST] * 3


@pytest.mark.parametrize(
    "swap",
    [
        lambda game: game.say("black", "red", every_round=True),
        lambda game: game.say("black", "red"),
        lambda game: game.edit_round(0, colours=["black", "red"]),
        lambda game: game.edit(first=1),
    ],
)
def test_one_change_swaps_the_colours_of_a_game_that_the_wrong_player_started(game, swap):
    game.play()
    game.play("black", "red")
    game.shoot()
    swap(game)
    game.sweep()
    assert game.rounds() == [LOST] * 3


def test_a_swap_leaves_typed_points_with_the_player_and_a_chosen_score_with_the_colour(game):
    other = Alternative({"red": 35, "black": 10}, {"red": 0, "black": 0}, 1.0)
    game.play()
    game.edit_round(0, board_points=[15, 5])
    game.play("black", "red", warnings=(ScoreWarning("missed_play", "", time_s=1),), alternatives=(other,))
    game.answer(1, 1)
    game.say("black", "red", every_round=True)
    assert game.rounds() == [[15, 5], [10, 35]]
    game.say("red", "black", every_round=True)
    assert game.rounds() == [[15, 5], [35, 10]]


def test_undoing_the_round_that_told_makes_the_colours_a_guess_again(game):
    game.play()
    game.play("black", "red")
    game.edit_round(0, status="undone")
    assert game.rounds() == [None] and game.question(0)["code"] == "whose_colour"


def test_a_backup_carries_the_question_and_a_merge_its_answer(table, tmp_path):
    start_late(table)
    table.play()
    other = Night(tmp_path / "other")
    other.restore(table.night.back_up())
    assert other.table(1, 1)["state"] == "waiting"
    table.answer(0, 1)
    other.restore(table.night.back_up())
    assert other.table(1, 1)["running_points"] == [0, 2] and other.table(1, 1)["colours"] == ["black", "red"]


def test_a_doubt_in_an_earlier_round_holds_the_result_and_warming_up_does_not_count(game):
    game.play()
    game.play(drop_out_s=2)
    for _ in range(3):  # the last is after the game
        game.play()
    assert game.result is None
    game.answer(1)
    game.play()
    assert (game.result["source"], game.result["points"]) == ("match", [8, 0])


def test_a_card_stands_whatever_the_camera_goes_on_to_see(game):
    game.play()
    game.night.card(1, 1, "3-5, 20s 1-2")
    card = game.result
    for _ in range(3):
        game.play()
    assert game.result == card and (card["source"], card["points"]) == ("card", [3, 5])


@pytest.mark.parametrize(("shots", "last"), [(SHOTS, WON), (SHOTS - 2, None)])
@pytest.mark.parametrize("by_time", [False, True])
def test_the_next_game_or_time_ends_the_round_in_play(game, by_time, shots, last):
    old = game.id
    game.play()
    game.shoot("black", "red", shots=shots)
    if by_time:
        game.edit(ending={"kind": "time"})
        assert game.result is None
        game.session.read_match()
        assert bool(game.result) == bool(last)
    else:
        game.next_game(is_clear=False)
        game.play(shots=2)  # among the discs that were left
        assert game.rounds() == []
    assert game.rounds(old) == [WON, last]


def test_a_round_that_was_left_open_by_a_restart_asks_once_the_draw_has_moved_on(game):
    old = game.id
    game.play()
    game.shoot()
    game.restart(left=old)
    game.next_game()
    assert game.rounds(old) == [WON, None] and game.rounds() == []


def test_a_camera_that_leaves_its_table_leaves_the_round_in_play(game):
    game.shoot()
    game.follower.follow(TablePlace("night", 2, None), game.id)
    assert game.rounds() == [] and game.match["open_round"]["reading"]


def test_a_drop_out_in_a_round_just_before_it_or_over_its_sweep_asks(game):
    game.play()
    game.play(drop_out_s=1)
    game.drop_out(2)
    game.play()
    game.shoot()
    game.drop_out(3)
    game.sweep()
    assert game.rounds() == [WON, None, None, None]
    assert game.question(3)["text"].startswith("The camera dropped out for 3 s.")


def test_a_short_drop_out_between_whole_rounds_does_not_ask(game):
    game.play()
    game.drop_out(10)
    game.wait(4)
    game.play()
    assert game.rounds() == [WON, WON]


@pytest.mark.parametrize("is_restart", [False, True])
def test_a_drop_out_long_enough_for_a_round_asks_at_once(game, is_restart):
    game.play()
    if is_restart:
        game.pass_time(40)
        game.restart()
        game.follow()
    else:
        game.drop_out(40)
        game.show_board()
    assert game.rounds() == [None] and "a whole round may be missing" in game.question(0)["text"]
    game.wait(4)
    game.play()
    game.answer(0)
    assert game.rounds() == [WON, WON]


@pytest.mark.parametrize(("start", "totals"), [(LiveCommand, WON), (Resume, None)])
def test_a_plain_match_asks_about_a_lost_round_if_no_person_resumed_it(table, start, totals):
    table.id = table.night.matches.start_match({"sides": ADA_AND_BO})["id"]
    table.session.start(table.id)
    table.show_board()
    table.play()
    table.pass_time(60)
    table.restart()
    table.session.command(start(action="start", match=table.id))
    table.show_board()
    assert table.rounds() == [totals]


def test_a_game_whose_start_is_taken_back_is_watched_afresh_when_it_starts_again(game):
    game.night.club.set_game("night", 1, {"state": "planned"})
    game.follower.follow(TablePlace("night", 1, None), game.id)
    assert game.session.status().state == "setup"
    game.next_game()
    game.play()
    assert game.rounds() == [WON]

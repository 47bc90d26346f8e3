"""A session at an event's table, with no pixels read."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

from tests.support import fake_scores
from tests.support.club_nights import Night
from vision_scorer.cameras.table_follower import TableFollower
from vision_scorer.club.camera_tables import TablePlace
from vision_scorer.game.events import Event
from vision_scorer.game.options import GameRules
from vision_scorer.images.frames import Frame
from vision_scorer.live import drop_outs, session
from vision_scorer.live.evidence import Evidence
from vision_scorer.media.encoding import encode_crop
from vision_scorer.results import Round, Shot
from vision_scorer.tracking.observations import Gap, SettledPosition

RGB = fake_scores.picture()[::4, ::4].copy()
SHOTS = 16
ROUND_S = SHOTS  # from its first shot to its final position
WON, LOST = [20, 10], [10, 20]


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
        self.observe, self._running, self._events = on_observation or (lambda _: None), None, []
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

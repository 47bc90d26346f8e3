"""A night that scores itself: two games on three tables, by a file camera and two phones.

Each game is one simulated round, played in real time. A busy machine drops frames, and then more rounds ask:
whatever is asked is answered truly, so the standings must be right however fast it is.
"""

import base64
import json
import re
import time
from collections import Counter
from dataclasses import replace

from playwright.sync_api import expect

from benchmarks.support.server_process import TIMEOUT_S
from tests.e2e.test_club_night import shown_standings
from tests.support.hall import BECOME_CAMERA, expect_board_found, go_to_secure_page, open_hall
from training.simulate.appearance import Appearance
from training.simulate.footage import Footage
from training.simulate.lifelike import GamePlan, record
from training.simulate.situations import FULL_SIX

NAMES = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo"]
DISCS = 8  # each, as in an event's games
SIZE_PX, FPS = (640, 480), 12
DROP_OUT_S = 14, 20  # of the film: about two shots
WIN_POINTS = 2
POLL_S = 0.25
# A camera that shows `window.film`, which stands at its empty board until `playFilm` runs it up to a time.
FILM_CAMERA = """(encoded, [width, height], fps) => {
  if (!isSecureContext) return;
  const bytes = Uint8Array.from(atob(encoded), (letter) => letter.charCodeAt(0));
  const src = URL.createObjectURL(new Blob([bytes], { type: "video/mp4" }));
  window.film = Object.assign(document.createElement("video"), { src, muted: true, preload: "auto" });
  let untilS = 0;
  window.playFilm = (endS = Infinity) => ((untilS = endS), void film.play());
  navigator.mediaDevices.getUserMedia = async () => {
    const canvas = Object.assign(document.createElement("canvas"), { width, height });
    setInterval(() => {
      if (film.currentTime >= untilS) film.pause();
      canvas.getContext("2d").drawImage(film, 0, 0);
    }, 1000 / fps);
    return canvas.captureStream();
  };
}"""


def until(look):
    """What `look` gives, once that is true."""
    deadline_s = time.monotonic() + TIMEOUT_S
    while not (found := look()):
        assert time.monotonic() < deadline_s, "It never happened"
        time.sleep(POLL_S)
    return found


class Table:
    """A table's `phone`, and what its players do. `truth` is the round that each of its games is."""

    def __init__(self, hall, number, phone, truth):
        self.hall, self.number, self.phone, self.truth = hall, number, phone, truth

    def camera(self):
        return self.hall.request("GET", f"tables/{self.number}/camera")

    def current(self):
        return self.hall.request("GET", f"tables/{self.number}")["current"]

    def match(self):
        return self.hall.organiser.request("GET", f"v1/matches/{self.current()['match']}")

    def round(self):
        match = until(lambda: (each := self.match())["rounds"] and each)
        path = f"v1/matches/{match['id']}/rounds/{match['rounds'][0]['id']}"
        return self.hall.organiser.request("GET", path)["round"]

    def is_ready(self):
        camera = self.camera()
        return (camera["state"], camera["match"]) == ("playing", self.current()["match"]) and camera[
            "rings_px"
        ]

    def play(self, until_s=None):
        self.phone.page.evaluate("untilS => playFilm(untilS ?? Infinity)", until_s)
        if until_s:
            self.phone.page.wait_for_function("film.paused")

    def settle(self, colours):
        """Tap and answer as players whose sides had these `colours`. Returns the table's result."""
        while True:
            played, match = self.round(), self.match()
            if match["colours_from"] != "guess" and [side["colour"] for side in match["sides"]] != colours:
                self.phone.page.get_by_role("button", name="Swap colours").click()
            elif played["questions"]:
                self._answer(played, colours)
            else:
                return until(lambda: self.current()["result"])
            until(lambda before=match["revision"]: self.match()["revision"] > before)

    def _answer(self, played, colours):
        question = played["questions"][0]
        card = self.phone.page.locator(".asked-here")
        expect(card.get_by_role("alert")).to_have_text(question["text"])
        if asked := re.match(r"Who is playing (\w+)", question["text"]):
            return self.phone.tap(played["sides"][colours.index(asked[1])]["name"])
        true = [
            [by_colour[colour] for colour in colours]
            for by_colour in (self.truth.totals, self.truth.twenties)
        ]
        offered = question["choices"] if len(question["choices"]) > 1 else [played]
        scores = [[each["totals"], each["twenties"]] for each in offered]
        if true in scores:
            return card.locator(".choices button").nth(scores.index(true)).click()
        self.phone.page.get_by_role("log").get_by_role("link").first.click()
        self.phone.tap("Type it in")
        for side, (total, twenties) in enumerate(zip(*true, strict=True)):
            self.phone.page.locator(f"#points-{side}").fill(str(total - 20 * twenties))
            more, name = twenties - played["twenties"][side], played["sides"][side]["name"]
            for _ in range(abs(more)):
                self.phone.tap(f"One more 20 for {name}" if more > 0 else f"One 20 fewer for {name}")
        return self.phone.tap("Save")


def drop_out(table):
    """Lose the Wi-Fi for a part of the round in play."""
    context = table.phone.page.context
    table.play(DROP_OUT_S[0])
    context.set_offline(True)
    table.play(DROP_OUT_S[1])
    until(lambda: table.camera()["health"] == "dropped_out")
    expect(table.phone.page.get_by_text("No connection to the scorer")).to_be_visible()
    context.set_offline(False)
    until(lambda: table.camera()["camera"] == "live")


def test_two_games_on_three_tables_score_themselves(chromium, tmp_path, monkeypatch):
    plan = GamePlan((replace(FULL_SIX, shots=2 * DISCS),), discs=DISCS)
    footage, film = Footage(record(plan, "night 4", Appearance())), tmp_path / "round.mp4"
    footage.write(film, SIZE_PX, FPS)
    [truth] = footage.rounds
    assert truth.shots[0].player == "red" and truth.totals["red"] > truth.totals["black"]
    script = f"({FILM_CAMERA})(...{json.dumps([base64.b64encode(film.read_bytes()).decode(), SIZE_PX, FPS])})"
    points, twenties = Counter(), Counter()

    with open_hall(chromium, tmp_path / "data", monkeypatch, "--camera", str(film)) as hall:
        organiser = hall.organiser
        organiser.request("POST", "v1/club/events", {"id": "night", "names": NAMES, "games": 2, "rounds": 1})
        organiser.go("#/club/night/tables")
        organiser.tap("Camera 1 at table 1")
        phones = [hall.phone(1), *(hall.phone(number, script, bypass_csp=True) for number in (2, 3))]
        fixed, steady, dropping = tables = [Table(hall, *each, truth) for each in enumerate(phones, 1)]
        fixed.phone.tap("Scoreboard")
        expect(fixed.phone.control(BECOME_CAMERA)).to_have_count(0)
        for table in steady, dropping:
            go_to_secure_page(table.phone)
        for table in steady, dropping:
            expect_board_found(table.phone)
        organiser.go("#/club/night")

        for game in 1, 2:
            organiser.tap(f"Start game {game}")
            for table in steady, dropping:
                table.phone.shows(".titles p", f"Game {game}, table {table.number}")
                until(table.is_ready)
            steady.play()
            if game == 1:
                drop_out(dropping)
            dropping.play()
            if game == 1:
                played = dropping.round()
                assert played["waiting"] and dropping.current()["result"] is None
                assert any(question["code"] != "whose_colour" for question in played["questions"])
                assert any("dropped out" in each["message"] for each in played["reading"]["warnings"])
            for table in tables:
                # At one table, the side that was drawn to start does not.
                colours = ["black", "red"] if (game, table) == (1, steady) else ["red", "black"]
                assert table.settle(colours)["source"] != "card"
                for side, colour in zip(table.current()["sides"], colours, strict=True):
                    points[side["name"]] += WIN_POINTS * (colour == "red")
                    twenties[side["name"]] += truth.twenties[colour]
                totals = [truth.totals[colour] for colour in colours]
                assert [each["totals"] for each in table.match()["rounds"]] == [totals]
            for table in steady, dropping:
                table.phone.page.wait_for_function("film.ended")
                table.phone.page.evaluate("film.currentTime = 0")

        organiser.go("#/club/night/standings")
        expect(organiser.page.locator(".ranking tbody tr")).to_have_count(len(NAMES))
        shown = {name: (row[2], row[4]) for name, row in shown_standings(organiser).items()}
        assert shown == {name: (points[name], twenties[name]) for name in NAMES}

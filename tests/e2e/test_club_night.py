"""A whole club night in real Chromium: an organiser, two tables' phones and a server that is killed."""

import re
from collections import Counter, defaultdict
from contextlib import ExitStack
from urllib.parse import urlsplit

from playwright.sync_api import expect

from benchmarks.support.server_process import serving
from tests.support.backends import app_only, server_only
from tests.support.browser import opened

TOKEN = "the-organisers-own-token"
MARKUP = "<b onclick=boom()>Mo"
NAMES = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy", "Jo", "Kit", "Léa", MARKUP]
LATE = "Ned"
REST_POINTS = 4
DASH = "\N{EN DASH}"
MATCH_URL = re.compile(r"/v1/matches/[0-9a-f-]{36}$")
STANDINGS = """rows => rows.map((row) =>
    [row.querySelector("bdi"), row.querySelector("small"), ...row.querySelectorAll("td")]
    .map((cell) => cell.textContent))"""


def dashed(*numbers):
    return DASH.join(map(str, numbers))


class Ledger:
    """The night as the test itself wrote it down."""

    def __init__(self):
        self.results, self.rests = {}, Counter()

    def write(self, game, table, sides, points, twenties=(0, 0)):
        self.results[game, table] = sides, points, twenties

    def standings(self, names):
        """By name: won-drawn-lost, rank by wins then points then 20s, points, points per game, and 20s."""
        games = defaultdict(list)
        for sides, points, twenties in self.results.values():
            for side, pair in enumerate(sides):
                for name in pair.split(" & "):
                    games[name].append((points[side], points[1 - side], twenties[side]))
        keys = {
            name: (
                sum(own > other for own, other, _ in games[name]),
                sum(own for own, _, _ in games[name]) + REST_POINTS * self.rests[name],
                sum(twenties for _, _, twenties in games[name]),
            )
            for name in names
        }
        table = {}
        for name, (wins, points, twenties) in keys.items():
            played, draws = len(games[name]), sum(own == other for own, other, _ in games[name])
            per_game = sum(own for own, _, _ in games[name]) / played if played else 0
            rank = 1 + sum(other > keys[name] for other in keys.values())
            table[name] = (
                dashed(wins, draws, played - wins - draws),
                rank,
                points,
                round(per_game, 2),
                twenties,
            )
        return table


def shown_standings(organiser):
    rows = organiser.page.locator(".ranking tbody tr").evaluate_all(STANDINGS)
    return {
        name: (
            notes.split(" · ")[0],
            int(rank),
            int(points),
            float(per_game.replace(DASH, "0")),
            int(twenties),
        )
        for name, notes, rank, points, per_game, twenties in rows
    }


def new_event(organiser, names, **fields):
    organiser.page.on("dialog", lambda dialog: dialog.accept())
    organiser.tap("Club night")
    organiser.tap("New event")
    for label, value in fields.items():
        field = organiser.page.get_by_label(re.compile(f"^{label}"))
        (field.select_option if label == "Play" else field.fill)(value)
    organiser.tap("Go to check-in")
    check_in(organiser, names, len(names))
    organiser.tap("See the draw")


def check_in(organiser, names, total):
    organiser.page.get_by_label("Names, one on each line").fill("\n".join(names))
    organiser.tap("Check in")
    expect(organiser.page.locator(".roster li")).to_have_count(total)


def start(organiser, what):
    """Start a game. Returns each table's two sides by its number, and those who rest."""
    organiser.tap(f"Start {what}")
    expect(organiser.page.locator(".game").first.locator(".table").first).to_have_class(re.compile("playing"))
    game = organiser.page.locator(".game").first
    sides = game.locator(".meeting bdi").all_text_contents()
    seats = {table + 1: sides[2 * table : 2 * table + 2] for table in range(len(sides) // 2)}
    return seats, game.locator(".resting bdi").all_text_contents()


def open_table(organiser, table, game=0):
    organiser.page.locator(".game").nth(game).locator("a.table").nth(table - 1).click()


def tap_card(organiser, table, score):
    open_table(organiser, table)
    organiser.tap(score)
    expect(organiser.page.locator(".table").nth(table - 1)).to_contain_text("Card")


def type_card(screen, text):
    screen.page.get_by_label("Type the whole card").fill(text)
    screen.tap("Save")


def type_round(screen, *points):
    screen.tap("Type it in")
    for side, each in enumerate(points):
        screen.page.locator(f"#points-{side}").fill(str(each))
    screen.tap("Add round")


def seconds_left(screen):
    minutes, seconds = screen.page.get_by_role("timer").text_content().split(":")
    return 60 * int(minutes) + int(seconds)


def test_a_night_of_rotating_partners(chromium, tmp_path, monkeypatch):
    monkeypatch.setenv("CROKINOLE_TOKEN", TOKEN)
    ledger, refused = Ledger(), []
    with ExitStack() as stack:
        server = stack.enter_context(serving(tmp_path))
        organiser = stack.enter_context(opened(chromium, f"{server.url}/?token={TOKEN}"))
        new_event(organiser, NAMES, Play="partners", Tables="3", Games="3")
        event = f"v1/club/events/{organiser.page.evaluate('location.hash').split('/')[2]}"
        links = [each["url"] for each in organiser.request("GET", f"{event}/codes")["tables"]]
        one, two = (stack.enter_context(opened(chromium, link)) for link in links[:2])
        for phone in one, two:
            phone.page.on("dialog", lambda dialog: dialog.accept())
            phone.page.on("response", lambda reply: reply.status >= 400 and refused.append(reply.url))
            expect(phone.page.get_by_text("The first game has not started.")).to_be_visible()
            assert "table=" not in phone.page.url

        # Game 1: rounds at table 1, table 2's own card, and a card that table 3 hands in.
        seats, resting = start(organiser, "game 1")
        ledger.rests.update(resting)
        one.shows(".score .side-label", *seats[1])
        one.take_photo("Score this round", "side.jpg")  # red 40, black 20
        one.tap("Add round")
        one.shows(".score strong", 2, 0)
        one.page.get_by_text("Match options").click()
        for forbidden in ("Delete this match", "Export CSV", "Standings", "Names, colours and who starts"):
            expect(one.control(forbidden)).to_have_count(0)
        one.tap(f"One more 20 for {seats[1][1]}")
        for points in ((15, 0), (10, 10), (30, 5)):
            type_round(one, *points)
        one.tap("Back to the table")
        one.shows(".score strong", 5, 3)
        ledger.write(1, 1, seats[1], (5, 3), (0, 1))
        organiser.shows(".still-out", "Tables 2 and 3 are still playing")
        two.tap("Enter a card")
        type_card(two, "6-2, 20s 7-4")
        two.shows(".score strong", 6, 2)
        organiser.shows(".still-out", "Table 3 is still playing")
        tap_card(organiser, 3, dashed(4, 4))
        ledger.write(1, 3, seats[3], (4, 4))
        misread = seats[2]

        organiser.tap("Players")
        check_in(organiser, [LATE], len(NAMES) + 1)
        organiser.tap("Game")

        # Game 2: both phones move on by themselves, and their cards are let go at the same moment.
        seats, resting = start(organiser, "game 2")
        ledger.rests.update(resting)
        assert LATE in " & ".join([*resting, *(side for sides in seats.values() for side in sides)]).split(
            " & "
        )
        for table, phone, score in ((1, one, dashed(8, 0)), (2, two, dashed(3, 5))):
            phone.shows(".score .side-label", *seats[table])
            phone.tap("Enter a card")
            phone.tap(f"One more 20 for {seats[table][0]}")
            phone.hold_writes()
            phone.tap(score)
        release_ms = one.page.evaluate("Date.now()") + 200
        for phone in one, two:
            phone.page.evaluate("atMs => void setTimeout(releaseWrites, atMs - Date.now())", release_ms)
        organiser.shows(".still-out", "Table 3 is still playing")
        ledger.write(2, 1, seats[1], (8, 0), (1, 0))
        ledger.write(2, 2, seats[2], (3, 5), (1, 0))

        # The server is killed with the clock running, and table 3's card waits on the organiser's phone.
        organiser.tap("A minute less")
        expect(organiser.page.get_by_role("timer")).to_have_text(re.compile(r"^1[01]:"))
        open_table(organiser, 3)
        expect(organiser.control(dashed(7, 1))).to_be_visible()
        before = organiser.request("GET", event)["clock"]
        before_ms = organiser.page.evaluate("Date.now()")
        server.process.kill()
        server.process.wait()
        organiser.tap(dashed(7, 1))
        expect(organiser.page.locator(".notices")).to_contain_text("1 change is not saved yet")
        # A phone that came back after game 3 began would be refused game 2's match, so both are waited for.
        with one.page.expect_response(MATCH_URL), two.page.expect_response(MATCH_URL):
            server = stack.enter_context(serving(tmp_path, port=urlsplit(server.url).port))
        down_s = (organiser.page.evaluate("Date.now()") - before_ms) / 1000
        organiser.shows(".still-out", "Every result is in")
        after = organiser.request("GET", event)["clock"]
        assert after["state"] == "running"
        assert 0 < after["remaining_s"] <= before["remaining_s"] - down_s
        ledger.write(2, 3, seats[3], (7, 1))

        leaver = seats[3][1].split(" & ")[0]
        organiser.tap("Players")
        organiser.tap(f"Leave: {leaver}")
        expect(organiser.control(f"Return: {leaver}")).to_be_visible()
        organiser.tap("Schedule")
        open_table(organiser, 2, game=0)
        type_card(organiser, "2-6, 20s 4-7")  # game 1's card had its sides the wrong way round
        ledger.write(1, 2, misread, (2, 6), (4, 7))
        organiser.tap("Game")

        # Game 3: time runs out at table 2, and table 1 is left on its card screen.
        seats, resting = start(organiser, "game 3")
        ledger.rests.update(resting)
        assert leaver not in " & ".join(
            [*resting, *(side for each in seats.values() for side in each)]
        ).split(" & ")
        two.shows(".score .side-label", *seats[2])
        assert 12 * 60 < seconds_left(two) <= 13 * 60
        organiser.request("PUT", f"{event}/clock", {"state": "running", "remaining_s": 0.2})
        two.shows(".clock p", "Time is up: finish the round in play")
        type_round(two, 5, 25)
        two.shows(".score strong", 0, 2)
        two.tap("Time is up: end the match")
        ledger.write(3, 2, seats[2], (0, 2))
        one.tap("Enter a card")
        for table, points in ((1, (2, 6)), (3, (5, 3))):
            tap_card(organiser, table, dashed(*points))
            ledger.write(3, table, seats[table], points)
        expect(one.page.get_by_role("alert")).to_contain_text(f"result was saved as {dashed(2, 6)}")

        organiser.tap("Standings and play-off")
        organiser.page.get_by_text("Change the ranking").click()
        organiser.page.get_by_label("Ranked by").select_option("wins,points,twenties")
        expect(organiser.page.locator(".note")).to_contain_text(re.compile("Ranked by: (Wins|Games won)"))
        standings = shown_standings(organiser)
        assert standings == ledger.standings([*NAMES, LATE])
        assert [row[1] for row in standings.values()] == sorted(row[1] for row in standings.values())

        # The play-off pairs the best eight who are still here, first with last.
        if organiser.request("POST", f"{event}/playoff/preview", {})["ties"]:  # as the draw falls
            organiser.page.get_by_label("Decided by").select_option("lot")
            organiser.tap("Draw the lots")
            expect(organiser.page.locator(".ruling")).to_have_count(0)
        organiser.tap("Draw the play-off")
        seats, _ = start(organiser, "the semi-final")
        seeds = [each["name"] for each in organiser.request("GET", event)["playoff"]["seeds"]]
        ranks = {name: row[1] for name, row in standings.items() if name != leaver}
        best = list(ranks.values())[:8]
        seeded = [[ranks[name] for name in pair.split(" & ")] for pair in seeds]
        assert seeded == [[best[seed], best[-1 - seed]] for seed in range(4)]
        assert seats == {1: [seeds[0], seeds[3]], 2: [seeds[1], seeds[2]]}
        one.shows("h1", "Table 1 · Semi-final 1")
        expect(one.control(dashed(5, 3))).to_have_count(0)
        tap_card(organiser, 1, dashed(6, 2))
        two.shows("h1", "Table 2 · Semi-final 2")
        two.tap("Enter a card")
        two.hold_writes()
        two.tap(dashed(7, 1))  # it arrives after the next game has started, and must not land on that
        tap_card(organiser, 2, f"{dashed(4, 4)}, won by {seeds[2]}")
        start(organiser, "the final")
        two.shows("h1", "Table 2 · Third place")
        assert refused == []
        two.release_writes()
        expect(two.page.get_by_role("alert")).to_contain_text("Not saved: Semi-final, table 2")
        two.shows(".score strong", 0, 0)
        tap_card(organiser, 1, dashed(3, 5))
        tap_card(organiser, 2, dashed(8, 0))
        organiser.tap("See the standings")
        organiser.page.reload()
        organiser.shows(".places bdi", seeds[2], seeds[0], seeds[1], seeds[3])
        assert shown_standings(organiser) == standings

        two.page.goto(f"{server.url}/")  # a table's code has no home screen
        expect(two.page.locator("h1")).to_contain_text("Table 2")
        assert len(refused) == 1
        assert "Traceback" not in server.log


@app_only
def test_a_carded_night_on_one_phone(backend):
    ledger, names = Ledger(), NAMES[:3]
    with backend.open() as organiser:
        new_event(organiser, names, Games="2")
        seats, resting = start(organiser, "game 1")
        ledger.rests.update(resting)
        organiser.tap("Pause")
        organiser.shows(".clock p", "Paused")
        paused_s = seconds_left(organiser)
        organiser.page.reload()
        organiser.shows(".clock p", "Paused")
        assert seconds_left(organiser) == paused_s
        open_table(organiser, 1)
        organiser.double_tap(organiser.control(dashed(5, 3)), 0.15)
        ledger.write(1, 1, seats[1], (5, 3))

        seats, resting = start(organiser, "game 2")
        ledger.rests.update(resting)
        open_table(organiser, 1)
        type_card(organiser, "1-7, 20s 2-9")
        ledger.write(2, 1, seats[1], (1, 7), (2, 9))
        organiser.tap("Standings and play-off")
        organiser.page.get_by_text("Change the ranking").click()
        organiser.page.get_by_label("Ranked by").select_option("wins,points,twenties")
        expect(organiser.page.locator(".note")).to_contain_text(re.compile("Ranked by: (Wins|Games won)"))
        assert shown_standings(organiser) == ledger.standings(names)

        organiser.tap("More")
        expect(organiser.control("Open the TV page")).to_have_count(0)
        with organiser.page.expect_download() as download:
            organiser.tap("Standings CSV")
        assert all(name in download.value.path().read_text(encoding="utf-8") for name in names)


@server_only
def test_a_corrected_list_and_points_typed_alone(backend):
    with backend.open() as organiser:
        new_event(organiser, NAMES[:2])
        organiser.tap("Players")
        organiser.page.get_by_label("Names, one on each line").fill("Cy Day\nLee, Ada\nDi Fox")
        organiser.tap("Check in")
        refusal = organiser.page.get_by_text("could be one person or several")
        expect(refusal).to_be_visible()
        check_in(organiser, ["Cy"], 3)
        assert refusal.count() == 0

        organiser.tap("Game")
        seats, _ = start(organiser, "game 1")
        table = organiser.page.locator(".table").first
        open_table(organiser, 1)
        organiser.tap(f"One more 20 for {seats[1][1]}")
        type_card(organiser, "4-2 short")
        expect(table).to_contain_text(f"20s {dashed(0, 1)}")
        open_table(organiser, 1)
        type_card(organiser, "6-2, 20s 3-0")
        expect(table).to_contain_text(f"20s {dashed(3, 0)}")


@server_only
def test_replacing_a_card_that_another_phone_saved_keeps_its_twenties(backend):
    with backend.open() as organiser, backend.open() as other:
        new_event(organiser, NAMES[:2])
        start(organiser, "game 1")
        other.page.on("dialog", lambda dialog: dialog.accept())
        other.page.goto(organiser.page.url)
        open_table(organiser, 1)
        open_table(other, 1)
        type_card(other, "6-2, 20s 3-1")
        expect(organiser.page.get_by_role("alert")).to_contain_text("Meanwhile")
        organiser.tap(dashed(5, 3))
        table = organiser.page.locator(".table").first
        expect(table).to_contain_text("5 against")
        expect(table).to_contain_text(f"20s {dashed(3, 1)}")

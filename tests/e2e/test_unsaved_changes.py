"""Changes on their way to the scorer: how they look, which tab sends them, and when they are refused."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.backends import server_only

NO_ROOM = {"status": 507, "answer": {"error": {"code": "storage", "message": "The disk is full."}}}


@pytest.fixture(scope="module")
def phone(backend):
    with backend.open() as phone:
        yield phone


def expect_provisional(phone, selector, is_provisional=True):
    expect(phone.page.locator(selector).first).to_have_css(
        "font-style", "italic" if is_provisional else "normal"
    )


def test_edits_to_a_photo_show_at_once_and_a_repeat_counts_once(phone):
    phone.new_match()
    phone.take_photo("Score this round", "overhead.jpg")  # red 40, black 30 with a close call
    phone.shows(".asked h2", "10 or 15?")
    with phone.writes_held():
        phone.tap("15")
        expect(phone.control("Bo, not saved yet")).to_be_visible()
        phone.control("Ada, 15 points").first.press("Enter")
        phone.tap("10")
        phone.control("Ada, 10 points, not saved yet").press("Enter")
        phone.tap("Remove")
        expect(phone.control("Ada, removed, not saved yet")).to_be_visible()
        phone.tap("Add a disc")
        phone.tap("Ada")
        phone.control("Ada, not saved yet").press("Enter")
        expect(phone.page.locator(".notice")).to_contain_text("as soon as it is saved")
        phone.tap("One more 20 for Bo")
        phone.shows(
            ".unsaved-list li",
            "Answered: 15",
            "Ada\N{RIGHT SINGLE QUOTATION MARK}s disc set to 10",
            "Ada\N{RIGHT SINGLE QUOTATION MARK}s disc removed",
            "A disc added for Ada",
            "20s for Bo: 1",
        )
        phone.shows(".total", 40, 30)
        phone.shows(".verdict small", "Not final: saving")
        expect_provisional(phone, ".total")
    saved = phone.saved_match()["open_round"]
    [added] = [disc for disc in saved["discs"] if disc["added"]]
    phone.shows(".total", 25 + added["value"], 55)
    expect_provisional(phone, ".total", False)
    expect(phone.page.locator(".disc.unsaved")).to_have_count(0)


def test_an_undo_a_typed_round_an_ending_and_a_next_match_show_as_unsaved(phone):
    match = phone.new_match()
    phone.add_rounds(match, [5, 0], [10, 0])
    with phone.writes_held():
        phone.tap("Undo last round")
        phone.shows(".undoing .gains", "Undoing…")
        expect(phone.control("Undo last round")).to_be_disabled()
        phone.tap("Type it in")
        phone.page.get_by_label("Bo", exact=True).fill("20")
        phone.tap("Add round")
        expect(phone.page.locator(".trouble")).to_contain_text("Round typed in: 0\N{EN DASH}20")
        phone.tap("Back")
        expect(phone.control("Type it in")).to_have_count(0)
        phone.page.get_by_text("Match options").click()
        phone.tap("Ada forfeits")
        expect(phone.page.locator(".trouble")).to_contain_text("3 changes are not saved yet.Match forfeited")
        expect(phone.control("Ada forfeits")).to_have_count(0)
        phone.shows(".score strong", 15, 0)
        expect_provisional(phone, ".score strong")
    phone.shows(".score strong", 5, 20)
    phone.shows(".winner", "Bo wins by forfeit")
    with phone.writes_held():
        phone.tap("Next match")
        phone.tap("Next match")
    phone.shows("h1", "Round 1")
    assert phone.request("GET", "v1/matches?limit=2")["matches"][1]["id"] == match["id"]


def test_a_change_that_finds_no_room_stays_until_it_is_saved_or_given_up(phone):
    phone.new_match()
    for is_discarded in (False, True):
        phone.hold_writes(reply=NO_ROOM)
        phone.tap("One more 20 for Ada")
        expect(phone.page.locator(".trouble")).to_contain_text("The disk is full. 1 change is not saved yet")
        if is_discarded:
            phone.page.once("dialog", lambda dialog: dialog.accept())
            phone.tap("Discard")
        phone.release_writes()
        assert phone.saved_match()["open_round"]["set_aside"] == [1, 0]
        phone.shows(".stepper b", 1, 0)


def test_a_stale_write_is_refused_and_shown(phone):
    match = phone.new_match()
    round_path = f"v1/matches/{match['id']}/rounds/{match['open_round']['id']}"
    with phone.writes_held():
        phone.tap("One more 20 for Ada")
        phone.tap("One more 20 for Bo")
        phone.request("PATCH", round_path, {"set_aside": [3, None]})  # from another screen
        phone.tap("One more 20 for Ada")  # on top of the first, so just as stale
    refusal = phone.page.locator(".refusal")
    expect(refusal).to_contain_text("Not saved: 20s for Ada: 1; 20s for Ada: 2.")
    expect(refusal).to_contain_text("make the change again")
    phone.shows(".stepper b", 3, 1)
    phone.tap("OK")
    phone.tap("One more 20 for Ada")
    assert phone.saved_match()["open_round"]["set_aside"] == [4, 1]
    expect(refusal).to_have_count(0)


@server_only
def test_a_screen_catches_up_with_any_round_after_being_hidden_or_asleep(backend):
    set_hidden = """hidden => {
      Object.defineProperty(document, "hidden", { value: hidden, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }"""
    track_streams = """window.streams = [];
      EventSource = class extends EventSource { constructor(url) { super(url); streams.push(this) } }"""
    with backend.open() as phone, backend.open() as other:
        phone.page.add_init_script(track_streams)
        phone.page.reload()
        match = phone.new_match()
        phone.add_rounds(match, [5, 0], [10, 0])
        phone.page.locator(".history a").last.click()
        round_path = f"v1/matches/{match['id']}/rounds/{phone.saved_match()['rounds'][0]['id']}"

        def change(points):
            other.request("PATCH", round_path, {"board_points": [points, 0]})
            other.new_match()  # so that the first is not the latest

        change(15)
        phone.shows(".total", 15, 0)
        phone.page.evaluate(set_hidden, True)
        change(20)
        phone.page.evaluate(set_hidden, False)
        phone.shows(".total", 20, 0)
        phone.page.evaluate("streams.at(-1).close()")  # dead, with no sign of it
        change(25)
        phone.page.evaluate("{ const { now } = Date; Date.now = () => now() + 3600e3; 0 }")
        phone.shows(".total", 25, 0)


@server_only
@pytest.mark.parametrize("is_killed", [False, True])
def test_a_tab_sends_only_its_own_changes_until_another_is_gone(backend, is_killed):
    with backend.open() as phone:
        phone.new_match()
        tab, sent = phone.second_tab(), []
        phone.page.on("request", lambda request: request.method == "PATCH" and sent.append(request.post_data))
        tab.hold_writes()
        tab.tap("One more 20 for Ada")
        tab.tap("One more 20 for Ada")
        tab.page.evaluate(
            """async () => {
              const { STORAGE_NAME } = await import("./web/data/storage.js");
              const channel = new BroadcastChannel(`${STORAGE_NAME}outbox`);
              for (let calls = 0; calls < 2; calls += Boolean(
                (await new Promise((resolve) => (channel.onmessage = resolve))).data.isRollCall));
            }"""
        )
        phone.tap("One more 20 for Bo")
        assert phone.saved_match()["open_round"]["set_aside"] == [0, 1]
        if is_killed:  # a killed tab runs no last code
            tab.page.evaluate("Storage.prototype.setItem = () => {}; 0")
        tab.page.close()
        phone.shows(".stepper b", 2, 1)
        assert phone.saved_match()["open_round"]["set_aside"] == [2, 1]
        assert [json.loads(body)["set_aside"] for body in sent] == [[None, 1], [1, None], [2, None]]


@server_only
def test_what_the_first_release_stored_is_picked_up_only_at_its_own_path(backend):
    with backend.open() as phone:
        match = phone.new_match()
        url = f"/v1/matches/{match['id']}/rounds/{match['open_round']['id']}"
        outbox = [
            {"id": f"old-{n}", "method": "PATCH", "url": url, "body": {"set_aside": [n, None]}}
            for n in (1, 2)
        ]
        phone.page.evaluate(
            "stored => Object.assign(localStorage, stored)",
            {"crokinole.1.outbox": json.dumps(outbox), "crokinole.1.sides": "3", "crokinole.1.setup": "{"},
        )

        def proxy(route):
            if route.request.url.endswith("/events"):
                return route.abort()
            return route.fulfill(response=route.fetch(url=route.request.url.replace("/club/", "/", 1)))

        phone.page.route(f"{backend.url}club/**", proxy)
        phone.page.goto(f"{backend.url}club/")
        colours = phone.page.get_by_label("Colours on the board")
        expect(colours).to_have_value("2")
        colours.select_option("4")
        phone.page.goto(backend.url)
        expect(colours).to_have_value("3")
        phone.go(f"#/match/{match['id']}")
        assert phone.saved_match()["open_round"]["set_aside"] == [2, 0]

"""Who has which colour in an event's watched game: one question, and one tap to swap."""

from playwright.sync_api import expect

from tests.e2e.test_app_storage import restore, says
from tests.support import doubts
from tests.support.club_nights import Night
from tests.support.doubts import doubtful_round


def test_one_tap_says_who_is_red_in_every_round_and_another_swaps_them(backend, tmp_path):
    night = Night(tmp_path)
    night.create(2)
    night.start()
    table = night.table(1, 1)
    second = table["sides"][1]["name"]
    doubts.record(night.store, table["match"], *[doubtful_round("TsssT", {"red": (-10, 0)})] * 2)
    with backend.open() as phone:

        def totals():
            return [row["totals"] for row in phone.saved_match()["rounds"]]

        restore(phone, night.back_up())
        says(phone, "Added")
        phone.go(f"#/match/{table['match']}")
        phone.shows(".waiting-card h2", "Who is playing red?")
        with phone.writes_held():  # the other questions are out of date until the answer is saved
            phone.page.locator(".waiting-card").get_by_role("button", name=second).click()
            expect(phone.page.locator(".waiting-card")).to_have_count(0)
        phone.shows(".waiting-card h2", "Red 55 or 45?")
        assert totals() == [[30, 55]] * 2
        phone.page.get_by_text("Match options").click()
        phone.double_tap(phone.page.get_by_role("button", name="Swap colours"), 0.2)
        assert totals() == [[55, 30]] * 2

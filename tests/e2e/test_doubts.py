"""A doubtful round's one question and its replay, on the phone page and the scoreboard."""

import uuid

import pytest
from playwright.sync_api import expect

from tests.e2e.test_app_storage import restore, says
from tests.support import doubts
from tests.support.backends import server_only
from tests.support.browser import TELEVISION
from tests.support.doubts import doubtful_round
from vision_scorer.matches.backups import write_backup
from vision_scorer.matches.store import MatchStore

IS_WHOLE_SHEET = """async (image) => {
  const sheet = Object.assign(new Image(), { src: image.getAttribute("href") });
  await sheet.decode();
  return sheet.naturalWidth === Number(image.getAttribute("width"));
}"""


@pytest.fixture
def phone(backend, tmp_path):
    """A phone that shows a match with two rounds in doubt. Both are 55 to 30, with two 20s to none."""
    store, match_id = MatchStore(tmp_path), str(uuid.uuid4())
    changes = {"black": (20, 1)}, {"red": (-10, 0)}
    doubts.record(store, match_id, *(doubtful_round("TsssT", change) for change in changes))
    write_backup(store, tmp_path / "backup.sqlite3")
    with backend.open() as screen:
        restore(screen, tmp_path / "backup.sqlite3")
        says(screen, "Added 1 match")
        screen.go(f"#/match/{match_id}")
        screen.shows(".doubt h2", "Did that go in?")
        yield screen


def rounds_of(screen):
    return [(row["totals"], row["twenties"], row["waiting"]) for row in screen.saved_match()["rounds"]]


def test_the_replay_loops_after_a_reload_and_a_double_tap_answers_only_one_round(phone):
    phone.page.reload()
    sheet = phone.page.locator(".replay image[href]")
    phone.shows(".replay figcaption", "6 s not seen")
    expect(sheet).to_have_attribute("transform", "translate(0,0)")
    assert sheet.evaluate(IS_WHOLE_SHEET)

    def next_question():
        phone.shows(".doubt h2", "Red 55 or 45?")

    phone.double_tap(phone.page.get_by_role("button", name="Yes"), 0.2, next_question)
    assert rounds_of(phone) == [([55, 50], [2, 1], False), ([55, 30], [2, 0], True)]
    phone.tap("Neither: type it in")
    assert phone.page.url.endswith(f"{phone.saved_match()['rounds'][1]['id']}/type")


def test_of_two_screens_that_answer_at_once_the_first_counts_and_the_other_is_told(phone):
    other = phone.second_tab()
    other.shows(".doubt h2", "Did that go in?")
    with other.writes_held():
        other.page.get_by_role("button", name="Yes").click()
        phone.page.get_by_role("button", name="No 55").click()
        assert rounds_of(phone)[0] == ([55, 30], [2, 0], False)
    says(other, "since this screen showed it")
    assert rounds_of(other)[0] == ([55, 30], [2, 0], False)


@server_only
def test_the_scoreboard_asks_the_same_and_the_phone_follows(backend, phone):
    with backend.open(TELEVISION) as board:
        board.page.goto(f"{backend.url}scoreboard?match={phone.saved_match()['id']}")
        board.page.get_by_role("button", name="Yes").click()
        board.shows(".doubt h2", "Red 55 or 45?")
        expect(board.page.locator(".replay image[href]")).to_have_count(1)
        expect(board.control("Neither: type it in")).to_be_in_viewport(ratio=1)
        board.tap("45")
        board.shows(".points", 4, 0)
    expect(phone.page.locator(".doubt")).to_have_count(0)
    assert rounds_of(phone) == [([55, 50], [2, 1], False), ([45, 30], [2, 0], False)]

"""The pages in a Chromium that is made to behave as an iPhone, a sleeping phone or an old browser does."""

import pytest
from playwright.sync_api import expect

from tests.support.backends import app_only, server_only

IN_SAFARI = "navigator.standalone = false"
# Installed on an iPhone. Each call of the share sheet ends as the next of `refusals` says, or else succeeds.
INSTALLED = """navigator.standalone = true;
  window.shared = [];
  window.refusals = ["NotAllowedError", "AbortError"];
  navigator.canShare = () => true;
  navigator.share = async ({ files: [file] }) => {
    if (refusals.length) throw new DOMException("", refusals.shift());
    shared.push(file.name);
  };"""
MOVE_THE_DATE = "(byMs) => { const { now } = Date; Date.now = () => now() + byMs; }"
OLD_CHROME = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 Chrome/111.0.0.0 Mobile Safari/537.36"
TOO_OLD = "This browser is too old"


def reopen_with(phone, script):
    phone.page.add_init_script(script)
    phone.page.reload()


def test_an_installed_iphone_app_saves_by_the_share_sheet_and_claims_no_more_than_it_knows(backend):
    with backend.open() as phone:
        page, downloads = phone.page, []
        page.on("download", lambda download: downloads.append(download))
        reopen_with(phone, INSTALLED)
        phone.tap("Back up")
        expect(page.get_by_text("ready, but not saved yet")).to_be_visible()
        phone.tap("Save the backup")
        expect(page.get_by_text("nothing was saved")).to_be_visible()
        phone.tap("Back up")
        expect(page.get_by_text("Check that it arrived")).to_be_visible()
        expect(page.get_by_text("Install this before you play")).to_have_count(0)

        page.evaluate("refusals.push('NotAllowedError')")
        page.evaluate("import('./web/data/files.js').then((it) => it.download('v1/matches/export?kind=csv'))")
        phone.tap("Share it")
        page.wait_for_function("() => shared.length === 2")
        assert [name.rpartition(".")[2] for name in page.evaluate("shared")] == ["sqlite3", "csv"]
        assert not downloads


@app_only
def test_safari_is_told_to_install_before_anything_is_stored(backend):
    with backend.open() as phone:
        reopen_with(phone, IN_SAFARI)
        expect(phone.page.get_by_text("Install this before you play")).to_be_in_viewport()


@server_only
def test_the_clock_runs_on_through_sleep_but_not_back_with_the_date(backend):
    with backend.open() as phone:
        page = phone.page
        script = """async () => {
          navigator.audioSession = { type: "auto" };
          window.clock = (await import("./web/shared/room-clock.js")).roomClock(() => {}, () => true);
          clock.set({ state: "running", remaining_s: 6000, warning_s: 60 });
        }"""
        page.evaluate(script)
        for by_s, least_s in ((3000, 2900), (-9000, 2900)):
            page.evaluate(MOVE_THE_DATE, 1000 * by_s)
            assert least_s < page.evaluate("clock.now().remainingS") <= 3000
        page.keyboard.press("Shift")
        assert page.evaluate("navigator.audioSession.type") == "playback"


@pytest.mark.parametrize(
    ("script", "options"), [("delete window.DecompressionStream", {}), ("", {"user_agent": OLD_CHROME})]
)
def test_an_old_browser_gets_a_sentence(backend, script, options):
    with backend.open(**options) as phone:
        reopen_with(phone, script)
        expect(phone.page.get_by_text(TOO_OLD)).to_be_in_viewport()
        expect(phone.page.locator("#starting")).to_have_count(0)


@server_only
def test_an_old_television_gets_it_only_when_its_page_fails(backend):
    with backend.browser.new_context(user_agent=OLD_CHROME) as context:
        page = context.new_page()
        page.goto(f"{backend.url}room")
        expect(page.locator("main")).to_contain_text("There is no club night yet")
        expect(page.get_by_text(TOO_OLD)).to_have_count(0)
        page.route(
            "**/shared/view.js", lambda route: route.fulfill(body="?!", content_type="text/javascript")
        )
        for path in ("room", "scoreboard", "overlay"):
            page.goto(backend.url + path)
            expect(page.get_by_text(TOO_OLD)).to_be_in_viewport()

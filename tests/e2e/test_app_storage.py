"""The app's matches in real Chromium: offline, after a crash, in a full store, a private window, two tabs."""

import json
import random
from contextlib import contextmanager, suppress
from dataclasses import replace

import pytest
from playwright.sync_api import Error, expect
from typer.testing import CliRunner

from tests.conftest import find_browser
from tests.support.backends import built_app, hosting
from tests.support.browser import PHONE, TIMEOUT_MS, Screen, opened
from tests.support.stored_matches import PICTURE, import_backup, play
from vision_scorer.cli.app import app as command_line
from vision_scorer.matches.backups import write_backup
from vision_scorer.matches.store import MatchStore

PICTURE_BYTES = 400_000
QUOTA_BYTES = 3_500_000
ADD_ROUNDS = """async ([path, prefix, count]) => {
    const { backend } = await import("./web/backend.js");
    window.saved = [];
    window.adding = Promise.all([...Array(count).keys()].map(async (number) => {
        const id = prefix + number;
        const { status } = await backend.request("POST", path, { id, board_points: [5, 5] });
        if (status === 200) saved.push(id);
    }));
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    return built_app(tmp_path_factory.getbasetemp())


@contextmanager
def profile_on_disk(chromium, folder, **options):
    """An ordinary window. Playwright's usual contexts are private ones, whose storage is in memory."""
    launch = chromium.browser_type.launch_persistent_context
    with launch(
        folder, executable_path=find_browser(), args=["--no-proxy-server"], **PHONE, **options
    ) as context:
        context.set_default_timeout(TIMEOUT_MS)
        yield context


def new_tab(context, url):
    page = context.new_page()
    page.goto(url)
    return Screen(page)


def kill(screen):
    """End the tab's process, as a phone does when it is short of memory."""
    with screen.page.expect_event("crash"), suppress(Error):
        screen.page.goto("chrome://crash")
    screen.page.close()


def says(screen, words):
    expect(screen.page.get_by_text(words).first).to_be_visible()


def back_up(screen, path):
    with screen.page.expect_download() as download:
        screen.control("Back up").first.click()
    assert download.value.suggested_filename.endswith(".sqlite3")
    download.value.save_as(path)
    return path


def restore(screen, path):
    with screen.page.expect_file_chooser() as chooser:
        screen.tap("Restore")
    chooser.value.set_files(path)


def backup_of_one_match(folder, match_id):
    """A backup whose match has a picture of a real one's size, which does not compress."""
    store = MatchStore(folder / match_id)
    play(store, match_id, red=match_id.title())
    picture = replace(PICTURE, digest=match_id, jpeg=random.Random(match_id).randbytes(PICTURE_BYTES))
    store.change_round(match_id, "one", lambda old: replace(old, picture=picture))
    write_backup(store, folder / f"{match_id}.sqlite3")
    return folder / f"{match_id}.sqlite3"


def test_with_its_host_stopped_the_app_plays_to_100_and_its_backup_restores(chromium, site, tmp_path):
    with profile_on_disk(chromium, tmp_path / "profile") as context:
        with hosting(site) as url:
            phone = new_tab(context, url)
            says(phone, "Ready to use offline")
        phone.page.reload()
        phone.tap("Start a match")
        phone.name_sides("Ada", "Bo")
        phone.tap("Start the match")
        phone.tap("One more 20 for Ada")
        phone.take_photo("Score this round", "overhead.jpg")  # red 40, black 30 with a close call
        phone.shows(".asked h2", "10 or 15?")
        phone.tap("15")
        phone.shows(".verdict", "Ada wins by 25")
        phone.page.reload()
        phone.shows(".total", 60, 35)
        phone.tap("Add round")
        phone.shows(".score strong", 25, 0)

        phone.take_photo("Score this round", "side.jpg")  # red 40, black 20
        phone.control("Ada, 15 points").locator("ellipse").tap(force=True)
        phone.tap("10")
        phone.shows(".total", 35, 20)
        phone.tap("Add round")
        phone.shows(".score strong", 40, 0)

        kill(phone)
        phone = new_tab(context, url)
        phone.page.get_by_role("link", name="Ada").click()
        phone.shows(".score strong", 40, 0)
        for _ in range(2):
            phone.tap("One more 20 for Ada")
        phone.take_photo("Score this round", "side.jpg")
        phone.shows(".verdict", "Ada wins by 60")
        phone.tap("Add round")
        phone.shows(".winner", "Ada wins")
        phone.shows(".score strong", 100, 0)
        (match,) = phone.request("GET", "v1/matches")["matches"]
        phone.go("#/")
        backup = back_up(phone, tmp_path / "backup.sqlite3")

    with hosting(site) as url, opened(chromium, url) as fresh:
        restore(fresh, backup)
        says(fresh, "Added 1 match.")
        assert fresh.request("GET", "v1/matches")["matches"] == [match]
        fresh.page.get_by_role("link", name="Ada").click()
        fresh.page.locator(".history a").last.click()
        expect(fresh.page.locator(".photo image[href^='blob:']").first).to_be_visible()

    def run(*arguments):
        return (
            CliRunner()
            .invoke(command_line, ["match", *arguments, "--data", str(tmp_path / "computer")])
            .stdout
        )

    assert [run("import", str(backup)) for _ in range(2)] == ["Added 1 match.\n", "Already had 1 match.\n"]
    assert json.loads(run("show", "--json")) == match
    computer = MatchStore(tmp_path / "computer")
    pictures = [computer.picture(match["id"], each.id) for each in computer.get(match["id"]).played]
    assert [(picture[:2], picture[-2:]) for picture in pictures] == [(b"\xff\xd8", b"\xff\xd9")] * 3


def test_the_page_backs_up_and_restores(backend, tmp_path):
    (tmp_path / "notes.txt").write_text("Ada won")
    with backend.open() as phone:
        restore(phone, tmp_path / "notes.txt")
        says(phone, "not a crokinole backup")
        restore(phone, backup_of_one_match(tmp_path, "zed"))
        says(phone, "Added 1 match.")
        expect(phone.page.get_by_role("link", name="Zed")).to_be_visible()
        backup = back_up(phone, tmp_path / "backup.sqlite3")
    computer = MatchStore(tmp_path / "computer")
    import_backup(computer, backup)
    assert computer.picture("zed", "one") == MatchStore(tmp_path / "zed").picture("zed", "one")


def test_a_full_store_refuses_a_write_backs_up_and_has_room_after_a_deletion(chromium, site, tmp_path):
    with (
        hosting(site) as url,
        profile_on_disk(chromium, tmp_path / "profile", service_workers="block") as context,
    ):
        quota = {"origin": "/".join(url.split("/")[:3]), "quotaSize": QUOTA_BYTES}
        settings = context.new_cdp_session(context.pages[0])
        settings.send("Storage.overrideQuotaForOrigin", quota)
        phone, saved = new_tab(context, url), []
        outcome = phone.page.locator("[data-key=backup] [role=status]")
        for number in range(QUOTA_BYTES // PICTURE_BYTES + 1):
            refused = backup_of_one_match(tmp_path, f"match{number}")
            restore(phone, refused)
            expect(
                outcome.filter(has_text="storage is full").or_(phone.page.get_by_text(f"Match{number} v"))
            ).to_be_visible()
            if "storage is full" in outcome.inner_text():
                break
            saved.append(f"match{number}")
        says(phone, "storage is full, so that was not saved")
        assert saved and sorted(each["id"] for each in phone.request("GET", "v1/matches")["matches"]) == saved
        report = import_backup(MatchStore(tmp_path / "computer"), back_up(phone, tmp_path / "backup.sqlite3"))
        assert sorted(report.added) == saved

        usage_bytes = settings.send("Storage.getUsageAndQuota", {"origin": quota["origin"]})["usage"]
        settings.send(
            "Storage.overrideQuotaForOrigin", quota | {"quotaSize": usage_bytes}
        )  # not a byte is left
        restore(phone, refused)
        says(phone, "storage is full, so that was not saved")
        phone.request("DELETE", f"v1/matches/{saved[0]}")
        phone.new_match()
        phone.page.reload()
        phone.request("GET", "v1/matches/standings")  # answered by Python, and never from the last visit
        assert len(phone.request("GET", "v1/matches")["matches"]) == len(saved)


def test_a_window_that_stores_nothing_says_so_and_backs_up(chromium, site, tmp_path):
    refusal = "IDBFactory.prototype.open = () => { throw new DOMException('Blocked', 'SecurityError'); };\n"
    with hosting(site) as url, chromium.new_context(**PHONE, service_workers="block") as context:
        context.set_default_timeout(TIMEOUT_MS)
        blocked = refusal + (site / "storage.js").read_text(encoding="utf-8")
        context.route(
            f"{url}storage.js", lambda route: route.fulfill(body=blocked, content_type="text/javascript")
        )
        phone = new_tab(context, url)
        says(phone, "A private window forgets them")
        match = phone.new_match()
        says(phone, "Matches will not last in this window")
        backup = back_up(phone, tmp_path / "backup.sqlite3")
    assert import_backup(MatchStore(tmp_path / "computer"), backup).added == [match["id"]]


def test_two_tabs_follow_each_other_and_lose_no_write(chromium, site):
    with hosting(site) as url, opened(chromium, url) as first:
        path = f"v1/matches/{first.new_match()['id']}"
        second = new_tab(first.page.context, first.page.url)
        second.request("POST", f"{path}/rounds", {"id": "typed", "board_points": [20, 5]})
        first.shows(".score strong", 15, 0)

        for tab, prefix in ((first, "a"), (second, "b")):
            tab.page.evaluate(ADD_ROUNDS, [f"{path}/rounds", prefix, 15])
        for tab in (first, second):
            assert tab.page.evaluate("adding.then(() => saved.length)") == 15
        assert len(first.request("GET", path)["rounds"]) == 31

        second.page.evaluate(ADD_ROUNDS, [f"{path}/rounds", "c", 100])
        saved = second.page.evaluate("new Promise((done) => setInterval(() => saved[2] && done(saved), 5))")
        second.page.close()  # in the midst of its writes
        first.request("POST", f"{path}/rounds", {"id": "last", "board_points": [5, 5]})
        assert {*saved, "last"} <= {each["id"] for each in first.request("GET", path)["rounds"]}


def test_the_last_matches_show_before_python_loads_and_a_failed_worker_restarts(chromium, site):
    with hosting(site) as url, opened(chromium, url, service_workers="block") as phone:
        phone.new_match()
        phone.shows(".score strong", 0, 0)
        phone.page.context.route(
            f"{url}worker.js", lambda route: route.fulfill(content_type="text/javascript", body="")
        )
        phone.page.reload()
        expect(phone.page.get_by_role("progressbar", name="Starting the scorer")).to_be_visible()
        place_at_start = phone.control("One more 20 for Ada").bounding_box()
        phone.page.context.route(f"{url}worker.js", lambda route: route.abort())
        phone.page.reload()
        says(phone, "The scorer stopped, and is starting again")
        phone.tap("One more 20 for Ada")
        phone.page.context.unroute(f"{url}worker.js")
        expect(phone.page.locator("[data-key=loading]")).to_have_count(0)
        assert phone.control("One more 20 for Ada").bounding_box() == place_at_start
        (match,) = phone.request("GET", "v1/matches")["matches"]
        assert match["revision"] == 2

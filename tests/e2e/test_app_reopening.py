"""Nothing that a phone has stored keeps the app from starting or from backing up."""

import sqlite3
from base64 import b64decode
from contextlib import closing, contextmanager

import pytest
from playwright.sync_api import expect

from tests.app.stored_phone import ANSWERS, DATABASE, LOCAL_STORAGE, PICTURES, write_storage
from tests.e2e.test_app_storage import back_up, new_tab, restore, says
from tests.support.backends import APP_PATH, app_only, built_app
from tests.support.browser import PHONE, TIMEOUT_MS, Screen
from tests.support.static_host import static_host

MATCHES = {match["id"]: match for match in ANSWERS["matches"] if not match["event"]}
(PLAYED,) = (match for match in MATCHES.values() if match["rounds"])
OPEN_ROUND, EVENT = PLAYED["open_round"]["id"], "club/events/night"
MATCH_SCREENS = ["", "edit", "statistics", "end/time", "end/0", f"round/{PLAYED['rounds'][0]['id']}"]
MATCH_SCREENS += [f"round/{OPEN_ROUND}/type", f"camera/{OPEN_ROUND}"]
EVENT_SCREENS = ["", "players", "schedule", "standings", "more", "settings", "result/1/2"]
SCREENS = [
    *("", "new", "standings", "matches", "quick", "club", "club/new", "club/season", "club/people"),
    *(f"match/{PLAYED['id']}/{screen}" for screen in MATCH_SCREENS),
    *(f"club/night/{screen}" for screen in EVENT_SCREENS),
]
# Starting Python takes seconds and is the same on every screen, so a tab uses that of the tab that opened it.
SHARE_WORKER = """if (opener) window.Worker = class {
    constructor() {
        setTimeout(() => this.onmessage({ data: { ready: "matches", lasts: true } }));
    }
    async postMessage({ id, method, path, body, photo, cancel }) {
        if (photo || cancel) return; // a photo waits for the vision
        const reply = await opener.ask(method, path, { body: JSON.parse(body) });
        this.onmessage({ data: { ...structuredClone(reply), id } });
    }
}"""
UNTIL_PHOTO_IS_STORED = """async (resumes) => {
    const resultOf = (request) => new Promise((done) => (request.onsuccess = () => done(request.result)));
    const { name } = (await indexedDB.databases()).find(({ name }) => name.endsWith("photos"));
    const database = await resultOf(indexedDB.open(name));
    const records = () => resultOf(database.transaction("records").objectStore("records").getAll());
    while (!(await records()).some((record) => (record.resumes ?? 0) === resumes));
    database.close();
}"""
READ_FILE = """async (path) => {
    const file = await (await import("./web/backend.js")).backend.file(path);
    return btoa(Array.from(await file.bytes(), (byte) => String.fromCharCode(byte)).join(""));
}"""


@contextmanager
def new_profile(chromium):
    with chromium.new_context(**PHONE, service_workers="block") as context:
        context.set_default_timeout(TIMEOUT_MS)
        yield context


@pytest.fixture(scope="module")
def updated_phone(chromium, tmp_path_factory):
    """The app on a host from which NumPy never arrives."""
    with static_host() as host, new_profile(chromium) as context:
        host.folders[APP_PATH] = built_app(tmp_path_factory.getbasetemp())
        host.cut_off_at[f"{APP_PATH}runtime/numpy.bin"] = 1
        context.add_init_script(SHARE_WORKER)
        screen = new_tab(context, f"{host.url}{APP_PATH}version.json")
        write_storage(screen.page)
        screen.page.evaluate("stored => Object.assign(localStorage, stored)", LOCAL_STORAGE)
        screen.page.goto(host.url + APP_PATH)
        screen.page.get_by_role("progressbar", name="Getting ready for photos").wait_for()
        screen.page.evaluate("async () => { window.ask = (await import('./web/scorer.js')).ask }")
        yield screen


@pytest.fixture
def phone(updated_phone):
    """The app, opened on the released storage."""
    write_storage(updated_phone.page)
    return updated_phone


@contextmanager
def reopened(phone, address):
    """Yields a new tab at a screen's address."""
    with phone.page.expect_popup() as popup:
        phone.page.evaluate("address => void open(address)", f"./#/{address}")
    with closing(popup.value) as page:
        page.wait_for_load_state()
        yield Screen(page)


def reload_at(tab, address):
    tab.page.evaluate("address => history.replaceState(null, '', address)", f"#/{address}")
    tab.page.reload()


def read_file(screen, path):
    return b64decode(screen.page.evaluate(READ_FILE, path))


def scores(match):
    """A match's sides, its rounds' results and its open questions."""
    rounds = [[each[key] for key in ("id", "totals", "twenties", "points")] for each in match["rounds"]]
    questions = [(each["id"], len(each["choices"])) for each in match["open_round"]["questions"]]
    return [side["name"] for side in match["sides"]], rounds, match["open_round"]["totals"], questions


def assert_whole(screen):
    for match_id, match in MATCHES.items():
        assert scores(screen.request("GET", f"v1/matches/{match_id}")) == scores(match)
    for key, jpeg in PICTURES.items():
        assert read_file(screen, f"v1/matches/{key.replace('/', '/rounds/')}/picture") == jpeg
    event = screen.request("GET", f"v1/{EVENT}")
    assert event["standings"] == ANSWERS["event"]["standings"]
    assert event["games"][0]["tables"][0]["result"]["twenties"] == [7, 4]


def pictures_in(backup):
    """The pictures of a backup, which keeps its old version when the app could not upgrade it."""
    with closing(sqlite3.connect(backup)) as db:
        query = "SELECT name FROM sqlite_master WHERE name IN ('pictures', 'round_pictures')"
        ((table,),) = db.execute(query)
        return sorted(jpeg for (jpeg,) in db.execute(f"SELECT jpeg FROM {table}"))


def test_the_released_storage_opens_whole_and_stays_so_after_a_change(phone):
    assert_whole(phone)
    phone.request("PATCH", f"v1/{EVENT}", {"name": "Friday"})
    assert_whole(phone)
    assert b"Friday" in read_file(phone, f"v1/{EVENT}/export?format=schedule-page")


def test_the_app_reopens_on_every_screen(phone):
    with reopened(phone, "") as tab:
        for address in SCREENS:
            reload_at(tab, address)
            expect(tab.page.locator("main"), address).to_be_attached()
            expect(tab.page.get_by_text("Loading…"), address).to_have_count(0)
            assert tab.page.page_errors() == [], address
            is_first_screen = tab.page.evaluate("location.hash") == "#/"
            assert is_first_screen or tab.page.locator("h1").inner_text() != "Crokinole", address


def test_the_app_reopens_on_every_kind_of_question(phone):
    with reopened(phone, "") as tab:
        for match in MATCHES.values():
            for question in match["open_round"]["questions"][:1]:
                reload_at(tab, f"match/{match['id']}/round/{match['open_round']['id']}")
                says(tab, question["text"])


def test_a_photo_that_keeps_closing_the_app_is_kept_but_not_scored_again(phone):
    with reopened(phone, f"match/{PLAYED['id']}") as tab:
        tab.take_photo("Score this round", "side.jpg")
        for resumes in range(3):
            tab.page.evaluate(UNTIL_PHOTO_IS_STORED, resumes)
            tab.page.reload()
            tab.page.locator("h1").wait_for()
        says(tab, "The app closed while it scored this photo")
        reload_at(tab, f"match/{PLAYED['id']}/rings/{OPEN_ROUND}")
        tab.shows("h1", "Tap the rings")


@app_only
def test_a_fresh_phone_restores_open_questions_and_an_added_disc_waits_for_the_vision(
    backend, phone, tmp_path
):
    backup = back_up(phone, tmp_path / "backup.sqlite3")
    with new_profile(backend.browser) as context:
        held = []
        context.route("**/numpy.bin", lambda route: held.append(route))
        fresh = new_tab(context, backend.url)
        restore(fresh, backup)
        says(fresh, "Added 1 event.")
        assert_whole(fresh)

        path = f"v1/matches/disc/rounds/{MATCHES['disc']['open_round']['id']}"
        add_disc = """async (path) => {
            const { backend } = await import("./web/backend.js");
            window.adding = backend.request("PATCH", path, { add_disc: { xy_px: [1030, 600], side: 1 } });
        }"""
        fresh.page.evaluate(add_disc, path)
        assert fresh.request("GET", path)["round"]["totals"] == [20, 10]
        held[0].continue_()
        assert fresh.page.evaluate("adding")["answer"]["round"]["totals"] == [20, 20]


@pytest.mark.parametrize(
    "damage",
    ["UPDATE rounds SET sheet = '[]'", "DROP TABLE matches", "PRAGMA user_version = 1000"],
    ids=["odd rounds", "a table gone", "from a newer version"],
)
def test_matches_that_cannot_be_loaded_are_backed_up(phone, tmp_path, damage):
    damaged = tmp_path / "damaged.sqlite3"
    damaged.write_bytes(DATABASE)
    with closing(sqlite3.connect(damaged)) as db, db:
        db.execute(damage)
    write_storage(phone.page, damaged.read_bytes())
    with reopened(phone, "") as tab:
        expect(tab.page.locator(".problem").first).to_be_visible()
        assert pictures_in(back_up(tab, tmp_path / "backup.sqlite3")) == sorted(PICTURES.values())


@app_only
def test_a_page_that_its_own_storage_breaks_backs_up_and_starts_again(backend, tmp_path):
    with new_profile(backend.browser) as context:
        tab = new_tab(context, f"{backend.url}version.json")
        write_storage(tab.page)
        unsent = {f"crokinole.2.app:{APP_PATH}:outbox.odd": '{"id": "odd"}'}
        tab.page.evaluate("stored => Object.assign(localStorage, stored)", unsent)
        tab.page.goto(f"{backend.url}#/new")
        says(tab, "Something went wrong")
        assert pictures_in(back_up(tab, tmp_path / "backup.sqlite3")) == sorted(PICTURES.values())
        tab.page.once("dialog", lambda dialog: dialog.accept())
        tab.tap("Discard what is unsaved")
        expect(tab.control("All matches")).to_be_visible()


@app_only
def test_back_up_goes_before_a_read_that_crashes_the_worker(backend, tmp_path):
    scripts = {
        f"{backend.url}runtime.js": """const nothing = () => {};
            export const [fetchVision, loadPython, loadVision, withPhoto] = Array(4).fill(nothing);""",
        f"{backend.url}matches.js": """export const refusal = null;
            export class Matches {
                async answer({ path }) {
                    if (!path.endsWith("backup")) throw new RangeError("Out of memory");
                    return { status: 200, file: new File(["matches"], "backup.sqlite3") };
                }
            }""",
    }
    with new_profile(backend.browser) as context:
        context.route(
            lambda url: url in scripts,
            lambda route: route.fulfill(body=scripts[route.request.url], content_type="text/javascript"),
        )
        tab = new_tab(context, backend.url)
        says(tab, "The scorer stopped")
        assert back_up(tab, tmp_path / "backup.sqlite3").read_text() == "matches"

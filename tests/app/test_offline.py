"""The service worker in Chromium, on a small site that is put together like the app."""

import json
import random
import re
import shutil
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from app.offline import make_offline
from tests.support.browser import PHONE, TIMEOUT_MS
from tests.support.static_host import static_host

ROOT = Path(__file__).parents[2]
READY = "Ready to use offline"
BIG = "runtime/big.wasm"
BIG_BYTES = 2_000_000
PAGE_SCRIPT = """
import { h, patch } from "./shared/view.js";
import { offlineBanners, offlineSettings, onOfflineChange } from "./offline.js";
let loaded = "loading";
const draw = () => patch(document.getElementById("app"), [
  ...offlineBanners(), h("h1", {}, `page NAME, ${loaded}`), ...offlineSettings()]);
globalThis.worker = new Worker("worker.js", { type: "module" });
worker.onmessage = (event) => ((loaded = event.data), draw());
onOfflineChange(draw);
addEventListener("hashchange", draw);
draw();
"""
WORKER_SCRIPT = """
onmessage = (event) =>
  fetch(event.data, { mode: "no-cors" }).then(() => "sent", () => "refused").then(postMessage);
try {
  const big = await (await fetch("runtime/big.wasm")).arrayBuffer();
  postMessage(`${(await import("./runtime/MODULE")).name} of ${big.byteLength}`);
} catch {
  postMessage("failed");
}
"""


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    """Builds a site whose page and runtime both show `name`. `seed` decides its one big file."""

    def site(name, seed=0, module="name.mjs"):
        folder = tmp_path_factory.mktemp("site")
        for part in ("web", "runtime"):
            (folder / part).mkdir()
        for path in (
            "shared/view.js",
            "vendor/preact.js",
            "icon.svg",
            "base.css",
            "palette.css",
            "phone.css",
        ):
            (folder / "web" / path).parent.mkdir(exist_ok=True)
            shutil.copy(ROOT / "vision_scorer/web" / path, folder / "web" / path)
        for path in ("start.js", "service-worker.js", "web/offline.js", "web/offline.css"):
            shutil.copy(ROOT / "app/site" / path, folder / path)
        (folder / "index.html").write_text(
            '<!doctype html><head><meta charset="utf-8"><link rel="stylesheet" href="web/base.css">'
            '<script type="module" src="web/page.js"></script></head><body><div id="app"></div></body>'
        )
        (folder / "web/page.js").write_text(PAGE_SCRIPT.replace("NAME", name))
        (folder / "worker.js").write_text(WORKER_SCRIPT.replace("MODULE", module))
        (folder / "runtime" / module).write_text(f'export const name = "runtime {name}";')
        (folder / BIG).write_bytes(random.Random(seed).randbytes(BIG_BYTES))
        make_offline(folder)
        return folder

    return site


@pytest.fixture
def host():
    with static_host() as running:
        yield running


@pytest.fixture
def profile(chromium):
    with chromium.new_context(**PHONE) as context:
        context.set_default_timeout(TIMEOUT_MS)
        yield context


def visit(profile, url):
    page = profile.new_page()
    page.goto(url)
    return page


def says(page, words):
    expect(page.get_by_text(words)).to_be_visible()


def runs(page, name):
    expect(page.locator("h1")).to_have_text(f"page {name}, runtime {name} of {BIG_BYTES}")


def installed(profile, url, name):
    page = visit(profile, url)
    runs(page, name)
    says(page, READY)
    return page


def come_back_to(page):
    page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")


def update(page):
    page.get_by_role("button", name="Update").click()


def downloads(host, name):
    return [(start, size) for path, start, size in host.sent if path.endswith(name)]


def stored(page):
    script = "async () => (await (await caches.open((await caches.keys())[0])).keys()).map((key) => key.url)"
    return page.evaluate(script)


def test_one_visit_downloads_the_runtime_once_and_then_no_host_is_needed(build, host, profile):
    host.folders["/our%20club/app/"] = build("one")
    url = f"{host.url}/our%20club/app/"
    installed(profile, url, "one").close()
    assert downloads(host, BIG) == [(0, BIG_BYTES)]
    host.stop()
    for address in (url, f"{url}index.html?from=a-link"):
        installed(profile, address, "one")


@pytest.mark.parametrize("has_ranges", [True, False])
def test_a_dropped_download_shows_its_progress_and_goes_on(build, host, profile, has_ranges):
    host.folders["/"], host.has_ranges = build("one"), has_ranges
    host.cut_off_at[f"/{BIG}"] = BIG_BYTES // 2
    page = visit(profile, host.url)
    expect(page.locator(".offline-banner")).to_have_text(re.compile(r"Saving for offline use: (4[89]|5\d)%"))
    host.may_drop.set()
    says(page, "The download is paused")
    expect(page.get_by_text(READY)).to_have_count(0)
    host.cut_off_at.clear()
    runs(page, "one")
    says(page, READY)
    assert downloads(host, BIG)[-1][0] == (BIG_BYTES // 2 if has_ranges else 0)


def test_an_update_waits_for_the_home_screen_and_for_other_tabs(build, host, profile):
    host.folders["/"] = build("one")
    page = installed(profile, host.url, "one")
    files_before = stored(page)
    page.evaluate("localStorage.match = 'in play'")
    host.folders["/"] = build("two")
    host.sent.clear()
    come_back_to(page)
    says(page, "A new version is ready")
    changed = {"/service-worker.js", "/index.html", "/web/page.js", "/runtime/name.mjs"}
    assert {path for path, *_ in host.sent} == changed
    host.stop()

    in_match = visit(profile, f"{host.url}/#/match/1")
    runs(in_match, "one")
    expect(in_match.locator(".offline-banner")).to_have_count(0)
    update(page)
    says(page, "Close the app's other tabs")
    in_match.reload()
    runs(in_match, "one")
    in_match.close()

    update(page)
    runs(page, "two")
    says(page, READY)
    assert page.evaluate("localStorage.match") == "in play"
    assert len(stored(page)) == len(files_before)


def test_an_update_starts_by_itself_once_the_app_is_closed(build, host, profile):
    host.folders["/app/"] = build("one")
    installed(profile, f"{host.url}/app/", "one").close()
    host.folders |= {"/app/": build("two", seed=2), "/elsewhere/": host.folders["/app/"]}
    observer = visit(profile, f"{host.url}/elsewhere/version.json")
    page = visit(profile, f"{host.url}/app/")
    says(page, "A new version is ready")
    runs(page, "one")
    host.stop()
    observer.evaluate("""async () => {
        const { waiting } = await navigator.serviceWorker.getRegistration("/app/");
        globalThis.started = new Promise((resolve) => waiting.addEventListener("statechange", resolve));
    }""")
    page.close()
    observer.evaluate("started.then(() => {})")
    installed(profile, f"{host.url}/app/", "two")


def test_an_update_with_a_file_of_another_version_is_not_installed(build, host, profile):
    host.folders["/"] = build("one")
    page = installed(profile, host.url, "one")
    host.folders["/"] = half_published = build("two", seed=2)
    right = (half_published / BIG).read_bytes()
    (half_published / BIG).write_bytes(random.Random(3).randbytes(BIG_BYTES))
    outcome = page.evaluate("""async () => {
        const { installing } = await (await navigator.serviceWorker.ready).update();
        await new Promise((resolve) => installing.addEventListener("statechange", resolve));
        return installing.state;
    }""")
    assert outcome == "redundant"
    page.reload()
    runs(page, "one")
    says(page, READY)

    (half_published / BIG).write_bytes(right)
    come_back_to(page)
    update(page)
    runs(page, "two")


def test_a_host_that_changes_during_the_first_download_leads_to_the_new_version(build, host, profile):
    host.folders["/"], newer = build("one"), build("two", seed=2)
    host.cut_off_at[f"/{BIG}"] = BIG_BYTES // 2
    host.may_drop.set()
    page = visit(profile, f"{host.url}/#/match/1")
    says(page, "The download is paused")
    host.folders["/"] = newer
    host.cut_off_at.clear()
    says(page, "A new version is ready")
    expect(page.locator("h1")).to_have_text("page one, failed")
    update(page)
    runs(page, "two")


def test_a_page_from_the_http_cache_gives_way_to_the_hosts_version(build, host, profile):
    host.folders["/"] = build("one")
    page = installed(profile, host.url, "one")
    page.evaluate("async () => (await navigator.serviceWorker.ready).unregister()")
    page.close()
    host.folders["/"] = newer = build("two")
    page = installed(profile, host.url, "two")
    says(page, json.loads((newer / "version.json").read_text())["version"])


def test_files_that_the_browser_deleted_are_downloaded_again_even_from_a_newer_host(build, host, profile):
    host.folders["/"] = build("one")
    page = installed(profile, host.url, "one")
    for name in ("one", "two"):
        host.folders["/"] = build(name)
        page.evaluate("async () => caches.delete((await caches.keys())[0])")
        page.reload()
        runs(page, name)
        says(page, READY)


def test_two_copies_on_one_host_keep_their_own_files(build, host, profile):
    host.folders = {"/": build("outer"), "/trial/": build("inner")}
    outer = installed(profile, host.url, "outer")
    inner = installed(profile, f"{host.url}/trial/", "inner")
    host.folders["/"] = build("newer", seed=2)
    come_back_to(outer)
    update(outer)
    runs(outer, "newer")
    host.stop()
    inner.reload()
    runs(inner, "inner")
    says(inner, READY)


def test_a_full_phone_is_told_so_and_the_app_still_runs(build, host, profile):
    host.folders["/"] = build("one")
    page = profile.new_page()
    page.goto(f"{host.url}/web/icon.svg")
    devtools = profile.new_cdp_session(page)
    devtools.send("Storage.overrideQuotaForOrigin", {"origin": host.url, "quotaSize": BIG_BYTES // 2})
    page.goto(host.url)
    runs(page, "one")
    says(page, "There is no room")


def test_with_no_service_worker_the_page_says_so_and_follows_the_host(build, host, profile):
    profile.add_init_script("delete Navigator.prototype.serviceWorker")
    for name in ("one", "two"):
        host.folders["/"] = build(name, module="name.js")
        page = visit(profile, host.url)
        runs(page, name)
        says(page, "works only while connected")
        page.close()


def test_neither_the_page_nor_its_worker_can_reach_another_host(build, host, profile):
    host.folders["/"] = site = build("one")
    page = installed(profile, host.url, "one")
    with static_host() as other:
        other.folders["/"] = site
        assert (
            page.evaluate("(url) => fetch(url, {mode: 'no-cors'}).catch(() => 'refused')", other.url)
            == "refused"
        )
        page.evaluate("(url) => worker.postMessage(url)", other.url)
        expect(page.locator("h1")).to_have_text("page one, refused")
        assert other.sent == []


def test_a_page_from_the_service_worker_can_show_a_picture_held_in_memory(build, host, profile):
    host.folders["/"] = build("one")
    installed(profile, host.url, "one").close()
    script = """async () => {
      const picture = new Image();
      picture.src = URL.createObjectURL(await (await fetch("web/icon.svg")).blob());
      return picture.decode().then(() => "shown", () => "refused");
    }"""
    assert installed(profile, host.url, "one").evaluate(script) == "shown"


def test_chromium_reads_the_manifest_and_its_icons_are_as_stated(build, host, profile):
    host.folders["/club/"] = site = build("one")
    page = installed(profile, f"{host.url}/club/", "one")
    read = profile.new_cdp_session(page).send("Page.getAppManifest")
    assert read["errors"] == []
    assert read["manifest"]["startUrl"] == read["manifest"]["scope"] == f"{host.url}/club/"
    icons = json.loads(read["data"])["icons"]
    assert len(icons) == 4
    for icon in icons:
        with Image.open(site / icon["src"]) as image:
            assert f"{image.width}x{image.height}" == icon["sizes"]
            assert image.getpixel((0, 0))[3] == (255 if icon["purpose"] == "maskable" else 0)


def test_the_version_depends_only_on_the_files(build):
    first, again, other = ((build(name) / "version.json").read_text() for name in ("one", "one", "two"))
    assert first == again != other

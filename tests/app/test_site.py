"""The built app on a plain static host."""

from collections import Counter

import pytest
from playwright.sync_api import expect

from tests.conftest import find_browser
from tests.support.backends import built_app
from tests.support.browser import SAMPLES, opened
from tests.support.static_host import static_host


@pytest.fixture
def host(tmp_path_factory):
    with static_host() as running:
        running.folders["/club/"] = built_app(tmp_path_factory.getbasetemp())
        yield running


def score_a_photo(screen):
    with screen.page.expect_file_chooser() as chooser:
        screen.tap("Choose a photo")
    chooser.value.set_files(SAMPLES / "side.jpg")
    expect(screen.page.locator(".verdict strong")).to_contain_text("20")


def test_the_runtime_is_downloaded_once_and_the_app_then_starts_with_no_host(chromium, host):
    with opened(chromium, f"{host.url}/club/") as screen:
        expect(screen.page.get_by_text("Ready to use offline")).to_be_visible()
        assert set(Counter(path for path, *_ in host.sent if "/runtime/" in path).values()) == {1}
        host.stop()
        screen.control("Licences").click()
        expect(screen.page.get_by_role("heading", name="numpy")).to_be_visible()
        screen.control("Back to the app").click()
        score_a_photo(screen)


def test_over_plain_http_the_app_says_that_it_needs_its_host_and_still_scores(chromium, host):
    # Browsers trust a loopback address, but not another name for it.
    arguments = ["--no-proxy-server", "--host-resolver-rules=MAP laptop.test 127.0.0.1"]
    with (
        chromium.browser_type.launch(executable_path=find_browser(), args=arguments) as browser,
        opened(browser, f"http://laptop.test:{host.server_port}/club/") as screen,
    ):
        expect(screen.page.get_by_text("This address is not HTTPS")).to_be_visible()
        score_a_photo(screen)

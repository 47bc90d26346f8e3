"""The report in a browser: what it shows, and that the changes saved there are applied by the next run."""

from pathlib import Path

import pytest

from tests.support.fake_archive import Archive, doubt_at, played

NAME = "<img src=x>'</script>{{7*7}}"
ROSTER = f"file,colour,player\nt #1.mp4,red,{NAME}\nt #1.mp4,black,Bo\n"


@pytest.fixture
def archive(monkeypatch, tmp_path):
    archive = Archive(monkeypatch, tmp_path)
    doubtful = played(100, twenties={"red": 1}, doubt=doubt_at(110.5))
    archive.video("t #1.mp4", played(0), doubtful, played(200, complete=False))
    archive.run(roster=ROSTER)
    return archive


@pytest.fixture
def page(chromium, archive):
    with chromium.new_context(offline=True) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", lambda fault: faults.append(fault))
        page.on("dialog", lambda leaving: leaving.accept())
        page.goto(Path("results/report.html").absolute().as_uri())
        yield page
        assert not faults


def save_and_run(page, archive):
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(Path("results", download.value.suggested_filename).absolute())
    archive.run(roster=ROSTER)
    assert not archive.scored
    page.reload()


def test_doubts_come_first_and_link_to_their_moment_and_names_stay_text(page):
    cards = page.locator("article")
    assert [card.get_attribute("class") for card in cards.all()] == ["doubtful", "fragment", "ok"]
    assert page.get_attribute(".doubts a", "href") == "../weekend/t%20%231.mp4#t=108"
    assert cards.first.locator("img").evaluate("picture => picture.naturalWidth") > 0
    assert cards.first.locator(".shots li").count() == 16
    cells = page.locator("#players tr").nth(1).locator("td").all_inner_texts()
    assert cells == [f"{NAME} partial", "2", "2", "1", "0.50"]
    page.click(".doubts a")
    page.wait_for_selector("#viewer >> text=Open it in a video player, at 0:01:50")


def test_a_round_is_corrected_discarded_and_added_and_each_can_be_undone(page, archive):
    page.click("#round-2 [data-do=correct]")
    page.locator("[name=twenties]").first.fill("0")
    assert page.locator("[name=total]").first.input_value() == "10"
    page.click("text=Keep")
    page.click("#round-3 [data-do=discard]")
    page.click("#add")
    page.locator("[name=twenties]").last.fill("2")
    page.click("text=Keep")
    assert "Give the time" in page.inner_text("#problem")
    page.fill("[name=time]", "1:00")
    page.click("text=Keep")
    page.reload()
    assert page.inner_text("#pending") == "3 changes not saved yet."

    save_and_run(page, archive)
    assert archive.table("rounds", "status") == ["ok", "added", "corrected", "discarded"]
    assert archive.standings() == ["Bo 3 2 no", f"{NAME} 3 0 no"]
    assert page.is_disabled("#save")

    page.click("#round-2 [data-do=discard]")
    page.click("#round-3 [data-do=undo]")
    save_and_run(page, archive)
    assert archive.table("rounds", "status") == ["ok", "doubtful", "discarded"]

    page.click("[data-do=accept]")
    save_and_run(page, archive)
    assert archive.standings() == [f"{NAME} 4 1 no", "Bo 0 0 no"]

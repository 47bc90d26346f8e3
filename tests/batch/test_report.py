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


def save_and_run(page, archive, *options, roster=ROSTER):
    with page.expect_download() as download:
        page.click("#save")
    download.value.save_as(Path("results", download.value.suggested_filename).absolute())
    archive.run(*options, roster=roster)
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
    page.click("#editor button.main")
    page.click("#round-3 [data-do=discard]")
    page.click("#add")
    page.locator("[name=twenties]").last.fill("2")
    page.click("#editor button.main")
    assert "Give the time" in page.inner_text("#problem")
    page.fill("[name=time]", "1:00")
    page.click("#editor button.main")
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


def test_an_undone_correction_stays_undone(page, archive):
    page.click("#round-3 [data-do=discard]")
    save_and_run(page, archive)
    page.click("#round-3 [data-do=undo]")
    page.reload()
    assert page.inner_text("#round-3 .change") == "Goes back to the scorer's reading."
    save_and_run(page, archive)
    assert archive.table("rounds", "status") == ["ok", "doubtful", "fragment"]
    assert page.text_content("#round-3 .change") == page.text_content("#pending") == ""


def test_a_reload_remembers_whether_the_changes_were_saved(page):
    page.click("#round-3 [data-do=discard]")
    with page.expect_download():
        page.click("#save")
    page.reload()
    assert page.inner_text("#pending").startswith("Saved")
    page.click("#round-3 [data-do=undo]")
    page.reload()
    assert "Save it again" in page.inner_text("#pending")


def test_accept_settles_a_round_played_after_the_match_was_decided(page, archive):
    roster, options = (
        ROSTER.replace("player", "player,match").replace("\nt #1.mp4,black", ",Final\nt #1.mp4,black"),
        ("--format", "tournament", "--rounds", "1"),
    )
    archive.run(*options, roster=roster)
    page.reload()
    page.click("#round-2 [data-do=accept]")
    page.click("#round-3 [data-do=accept]")
    save_and_run(page, archive, *options, roster=roster)
    assert archive.table("rounds", "round", "status") == ["1 ok", "_ corrected", "_ corrected"]
    assert archive.standings() == [f"{NAME} 2 0 no", "Bo 0 0 no"]
    assert "so it does not count" in page.inner_text("#round-2")


def test_accept_settles_a_photo_without_inventing_its_twenties(page, archive):
    archive.photo("u.jpg", doubt={"code": "close_call", "message": "A close call."}, red=15, black=5)
    archive.run(roster=ROSTER)
    page.reload()
    page.click("#round-4 [data-do=accept]")
    save_and_run(page, archive)
    columns = "status", "total_1", "twenties_1", "doubts"
    assert archive.table("rounds", *columns)[-1] == "twenties_unknown 15 _ _"

    archive.run(roster=ROSTER.replace("player", "player,20s") + "u,red,Cy,1\nu,black,Di,0")
    assert archive.table("rounds", *columns)[-1] == "corrected 35 1 _"

    page.click("#round-4 >> text=No 20s were set aside")
    save_and_run(page, archive)
    assert archive.table("rounds", *columns)[-1] == "corrected 15 0 _"


def test_the_editor_refuses_what_cannot_be_and_says_why(page, archive):
    archive.run("--format", "tournament", roster=ROSTER)
    page.reload()
    page.click("#add")
    page.fill("[name=time]", "16:40")
    for field, wrong, right, reason in (
        ("time", "12:30:00", "16:40", "past the end of the video"),
        ("colour", "blak", "Navy", '"blak" is not a colour'),
        ("twenties", "9", "1", "With 8 discs, navy cannot have 9"),
        ("total", "130", "125", "cannot have 130: the most is 125"),
    ):
        page.locator(f"[name={field}]").last.fill(wrong)
        page.click("#editor button.main")
        assert reason in page.inner_text("#problem")
        page.locator(f"[name={field}]").last.fill(right)
    page.click("#editor button.main")
    save_and_run(page, archive)
    assert archive.table("rounds", "status", "total_2")[-1] == "added 125"


def test_accepting_a_tally_that_the_discs_cannot_make_opens_the_editor(page, archive):
    archive.video("t #1.mp4", played(0, red=300, doubt=doubt_at(5)))
    archive.run(roster=ROSTER)
    page.reload()
    page.click("[data-do=accept]")
    assert "With 12 discs" in page.inner_text("#problem") and page.is_disabled("#save")

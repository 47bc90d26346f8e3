"""The report in a browser: what it shows, and that the changes saved there are applied by the next run."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.fake_archive import Archive, doubt_at, measured, played

NAME = "<img src=x>'</script>{{7*7}}"
ROSTER = f"file,colour,player\nt #1.mp4,red,{NAME}\nt #1.mp4,black,Bo\n"
COUNT_LINES = "td => { const r = new Range(); r.selectNodeContents(td); return r.getClientRects().length }"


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
    assert page.locator(".play").count() == 0
    cards.first.locator("summary").click()
    expect(cards.first.locator(".shots li")).to_have_count(16)
    assert cards.first.locator(".shots bdi").nth(1).inner_text() == NAME
    cells = page.locator("#players tr").nth(1).locator("td").all_inner_texts()
    assert cells[:2] == [f"{NAME} partial", "16"]
    assert cells[8].split() == ["1", "of", "1", "(100%)"]  # rounds won, without the one in doubt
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


def mark_points(shot_map):
    """Where each mark of a map is, in whole millimetres."""
    return shot_map.locator(".shot-marks path").evaluate_all(
        "marks => marks.map(mark => mark.transform.baseVal[0].matrix).map(({e, f}) => [e, f].map(Math.round))"
    )


def test_a_shot_is_chosen_from_the_list_the_map_or_the_lead_and_shows_its_positions(page, archive):
    round_ = measured(100, {1})
    round_["shots"][2]["tallies"] = None
    archive.video("t #1.mp4", round_)
    archive.run(roster=ROSTER)
    page.reload()
    card = page.locator("#round-1")
    card.locator("summary").press("Enter")
    card.locator(".shots button").nth(3).press("Enter")
    chosen = card.locator(".chosen-shot")
    expect(chosen).to_contain_text(f"Shot 4, {NAME}: missed the open 20")
    expect(card.locator(".shots button").nth(3)).to_be_focused()
    assert [each.locator(".side-badge").count() for each in chosen.locator("figure").all()] == [2, 3]
    assert chosen.locator("a").get_attribute("href") == "../weekend/t%20%231.mp4#t=101"

    card.locator(".chart-board").first.click()  # its middle, where the 20 is
    expect(chosen).to_contain_text(f"Shot 2, {NAME}: open 20")
    expect(card.locator(".lead-chart figcaption")).to_contain_text(f"{NAME} leads by 5")
    card.locator(".chart-plot").press("ArrowRight")
    expect(card.locator(".lead-chart figcaption")).to_contain_text("After shot 3: unknown")
    assert card.locator(".lead-bar").count() == 3
    expect(card.locator(".rates tr", has_text="Open 20s")).to_contain_text("1 of 2 (50%)")
    chosen.locator("a").click()
    page.wait_for_selector("#viewer >> text=at 0:01:42")


def test_maps_turn_every_seat_to_the_bottom_and_three_sides_get_a_line_each(page, archive):
    seats = (0, -305), (305, 0), (0, 305), (-305, 0)
    archive.video("a.mp4", measured(0, shots=8, seats=seats), measured(100, shots=8, seats=seats[::-1]))
    archive.video("b.mp4", measured(0, shots=6, colours=("black", "red", "blue")))
    archive.run(roster=f"file,colour,player\na.mp4,black,Bo & Di\na.mp4,red,{'W' * 80}\n")
    page.reload()
    page.click("summary:has-text('Shot map of Bo & Di')")
    expect(page.locator("#players .shot-marks path")).to_have_count(8)
    assert mark_points(page.locator("#players")) == [[0, 61]] * 8

    page.click("[data-play^=match] summary")
    expect(page.locator("[data-play^=match] .lead-chart")).to_contain_text("After round 2: Level (2–2)")  # noqa: RUF001
    label = page.locator("[data-play^=match] .ahead", has_text="WWW")
    assert label.evaluate("label => label.scrollWidth <= label.clientWidth")
    for number in page.locator("#round-1 .facts .n").all():  # the name leaves each on one line
        assert number.evaluate(COUNT_LINES) == 1
    page.click("#round-3 summary")
    expect(page.locator("#round-3 .lead-line")).to_have_count(3)

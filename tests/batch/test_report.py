"""The report in a browser: what it shows, and where it sends a person who wants to change it."""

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
        page.goto(Path("results/report.html").absolute().as_uri())
        yield page
        assert not faults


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
    page.get_by_role("button", name="Close").click()
    expect(page.locator("#viewer")).to_be_hidden()
    assert page.inner_text("#review code") == "crokinole review results"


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

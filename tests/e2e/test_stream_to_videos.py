"""One recording of three matches goes through `batch` and the desk to three videos."""

import csv
import re
from pathlib import Path

import av
from playwright.sync_api import expect
from typer.testing import CliRunner

from tests.support.desk_page import opened_desk, press
from training.simulate.stream import MatchPlan, MatchStream
from vision_scorer.cli.app import app
from vision_scorer.images.frames import Frame

ROSTER = "file,match,player,opponent\nstream,Heat,Ada,Bo\nstream,Semi,Cy,Di\nstream,Final,Ed,Flo\n"
FROZEN_S = 26.3, 29.5  # over black's 20 in the second round


class FrozenStream(MatchStream):
    def frames(self, *options, **named):
        for frame in super().frames(*options, **named):
            if not FROZEN_S[0] < frame.time_s < FROZEN_S[1]:
                rgb = frame.rgb()
            yield Frame.from_rgb(rgb, frame.time_s)


def choose(screen, *texts, saved):
    """Press the digit of the choice that shows these texts, in order."""
    choice = screen.page.locator(".choice").filter(has_text=re.compile(".*".join(texts)))
    press(screen, choice.get_attribute("aria-keyshortcuts"), saved=saved)


def test_a_stream_becomes_three_named_and_corrected_videos_with_chapters(chromium, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CROKINOLE_DATA", str(tmp_path / "club"))
    stream = FrozenStream([MatchPlan(pause_s=20), MatchPlan(), MatchPlan()])
    assert FROZEN_S[0] < stream.rounds[1].sunk[0].time_s < FROZEN_S[1]
    stream.write(Path("stream.mp4"), (480, 360), 10)
    Path("roster.csv").write_text(ROSTER)
    options = ["--roster", "roster.csv", "--format", "tournament", "--rounds", "2", "--discs", "3"]
    batch = CliRunner().invoke(app, ["batch", "stream.mp4", *options, "--workers", "1"])
    assert batch.exit_code == 0 and "crokinole review results" in batch.output, batch.output

    with opened_desk(chromium) as (served, screen):
        page = screen.page
        screen.shows(".left", "4 doubts left")
        choose(screen, "Bo", "black", "Ada", "red", saved="Ada with red")
        expect(page.locator(".place")).to_contain_text("Heat · Round 2")
        expect(page.locator(".time-line output")).to_have_text(re.compile("0:00:2[6-9]"))
        choose(screen, "1 . 20", "25", "0 . 20", "35", saved="black 25 with 1")
        choose(screen, "Cy", "black", "Di", "red", saved="Di with red")
        choose(screen, "Yes, a new match", saved="a match starts here")  # no pause comes before the third
        press(screen, "n", ["Flo"], "Tab", ["Ed"], "Tab", ["Grand final"], "Enter", saved="Flo with")
        screen.shows(".verdict h2", "Nothing is in doubt")

        screen.tap("Publish")
        page.keyboard.press("ArrowUp")  # an umpire's ruling on the last round, while the videos are made
        press(screen, "t", "Tab", "Tab", ["5"], "Tab", ["5"], "Enter", saved="5 with 0")
        page.keyboard.press("m")
        expect(page.get_by_text("Publish again")).to_be_visible()
        screen.tap("Publish")
        expect(page.get_by_text("Publish again")).to_be_hidden()
        videos = page.get_by_label("Videos").get_by_role("link")
        expect(videos).to_have_count(3)
        assert served.client().get(videos.first.get_attribute("href")).headers["content-type"] == "video/mp4"
        screen.tap("Add to the club\N{RIGHT SINGLE QUOTATION MARK}s database")
        expect(page.get_by_label("The club")).to_contain_text("Added 3 matches")
        screen.shows(".outputs", "The report and CSVs are up to date.")

    rounds = {}
    for video in Path("results/matches").glob("*.mp4"):
        with av.open(str(video)) as file:
            titles = [chapter["metadata"]["title"] for chapter in file.chapters()]
        rounds[video.stem] = [title for title in titles if " - " in title]
        assert all(title in video.with_suffix(".chapters.txt").read_text() for title in titles)
    assert rounds == {
        "Heat - Bo v Ada": ["Round 1 - Bo 15, Ada 15", "Round 2 - Bo 25, Ada 35"],
        "Semi - Cy v Di": ["Round 1 - Cy 30, Di 10", "Round 2 - Cy 15, Di 30"],
        "Grand final - Flo v Ed": ["Round 1 - Flo 40, Ed 15", "Round 2 - Flo 5, Ed 5"],
    }
    assert "Flo wins the match" in Path("results/matches/Grand final - Flo v Ed.vtt").read_text()
    with open("results/rounds.csv", encoding="utf-8-sig") as file:
        totals = [
            {row[f"colour_{n}"]: int(row[f"total_{n}"]) for n in (1, 2)} for row in csv.DictReader(file)
        ]
    assert totals == [*(each.totals for each in stream.rounds[:-1]), {"black": 5, "red": 5}]

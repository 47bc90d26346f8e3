"""The desk's operations: what it asks, what each answer saves, and what it refuses."""

import io
import json
from pathlib import Path

import av
import pytest
from typer.testing import CliRunner

from tests.support.batch_inputs import sides
from tests.support.fake_archive import doubt_at, played
from tests.support.fake_videos import write_video
from tests.support.http_client import HttpClient
from vision_scorer.batch.results_folder import open_cache
from vision_scorer.cli.app import app
from vision_scorer.desk import review
from vision_scorer.desk.service import DeskService
from vision_scorer.media.video_writer import Mp4Writer
from vision_scorer.server.desk_app import create_desk_app

FILE, ROSTER = "weekend/t #1.mp4", ("--roster", "roster.csv")


class DeskClient(HttpClient):
    def __init__(self):
        self.service = DeskService(Path("results"), list)
        super().__init__(create_desk_app(self.service, self.service.close))
        self.path = f"/v1/desk/{self.json('GET', '/v1/desk')['key']}"

    def steps(self, kind=None):
        steps = self.json("GET", "/v1/desk")["results"]["steps"]
        return [each for each in steps if kind in (None, each["kind"])]

    def doubts(self):
        return [each for each in self.steps() if each["is_open"]]

    def send(self, step, **answer):
        body = {"step": step["id"], "version": step["version"]} | answer
        return self.ask("POST", f"{self.path}/answers", json=body)

    def answer(self, step, **answer):
        response = self.send(step, **answer)
        assert response.status_code == 200, response.text
        return response.json()

    def choose(self, step, digit):
        return self.answer(step, **step["choices"][digit - 1]["answer"])

    def write_outputs(self):
        self.service.review.write_outputs()


@pytest.fixture
def open_desk(archive, monkeypatch):
    """The outputs are written only when a test asks, or closes the desk."""
    monkeypatch.setattr(review, "CHECK_EVERY_S", None)
    opened = []
    yield lambda: opened.append(DeskClient()) or opened[-1]
    for desk in opened:
        desk.service.close()


def saved_actions():
    return [
        each["action"] for each in json.loads(Path("results/corrections.json").read_bytes())["corrections"]
    ]


def test_a_doubt_is_a_choice_of_scores_with_its_seconds_and_the_answers_reach_the_exports(archive, open_desk):
    desk = open_desk()
    first, second, part = desk.doubts()
    assert first["question"] == "Did that go in?"
    offered = [(each["label"], [side["total"] for side in each["sides"]]) for each in first["choices"]]
    assert offered == [("Yes", [30, 10]), ("No", [10, 10]), ("Another score…", [])]
    assert first["loops"] == [{"file": FILE, "start_s": 108.5, "end_s": 113.5}]
    assert first["whole"] == [{"file": FILE, "start_s": 40, "end_s": 200}]

    for step, digit in ((first, 2), (second, 1), (part, 1)):
        desk.choose(step, digit)
    assert not desk.doubts()
    answered = desk.steps("round")[1]
    assert [(each["label"], each["is_current"]) for each in answered["choices"][:2]] == [
        ("Yes", False),
        ("No", True),
    ]
    desk.service.close()
    assert archive.table("rounds", "status", "total_1", "twenties_1") == [
        *("ok 30 0", "corrected 10 0", "corrected 30 1", "discarded 30 0")
    ]
    assert archive.standings() == ["Ada 5 1 no", "Bo 1 0 no"]


def test_any_round_is_corrected_discarded_added_and_reset_and_each_is_undone_in_turn(archive, open_desk):
    desk = open_desk()
    start = desk.steps()
    saved = [desk.answer(desk.steps("round")[0], action="correct", sides=sides(45, 5, red_twenties=2))]
    saved += [desk.answer(desk.steps("round")[0], action="discard")]
    saved += [desk.json("POST", f"{desk.path}/rounds", {"file": FILE, "time": "1:00", "sides": sides(5, 0)})]
    assert saved[-1]["step"] == desk.steps("round")[1]["id"]
    saved += [desk.answer(desk.steps("round")[1], action="correct", sides=sides(15, 0))]
    desk.write_outputs()
    assert archive.table("rounds", "status", "total_1")[:2] == ["discarded 30", "added 15"]
    saved += [desk.answer(desk.steps("round")[1], action="discard")]
    saved += [desk.answer(desk.steps("round")[0], action="reset")]
    assert desk.steps() == start

    undone = []
    for each in reversed(saved):
        for _ in range(2):  # as after an answer that was lost on its way back
            desk.json("POST", f"{desk.path}/undo", each["change"])
        undone.append(sorted(saved_actions()))
    assert undone == [["discard"], *[["add", "discard"]] * 2, ["discard"], ["correct"], []]


def test_an_answer_sent_twice_counts_once_and_one_to_an_older_question_is_refused(open_desk):
    desk, other_desk = open_desk(), open_desk()
    doubt = desk.doubts()[0]
    saved, again = desk.choose(doubt, 2), other_desk.choose(doubt, 2)
    assert saved["change"] == again["change"] and saved_actions() == ["correct"]
    assert other_desk.send(doubt, action="discard").status_code == 409

    other_desk.answer(other_desk.steps("round")[1], action="discard")
    assert desk.refusal("POST", f"{desk.path}/undo", saved["change"]) == (409, "stale")
    assert desk.refusal("POST", "/v1/desk/another-folder/undo", saved["change"]) == (404, "not_found")
    assert saved_actions() == ["discard"]


def test_answers_go_on_while_a_batch_runs_and_never_reach_a_round_that_it_read_differently(
    archive, open_desk
):
    desk = open_desk()
    first, second, part = desk.doubts()
    with open_cache(Path("results")):
        desk.choose(first, 2)
        desk.write_outputs()
        assert "Another run" in desk.json("GET", "/v1/desk")["problem"]
    rounds = json.loads(Path(FILE).read_bytes())["rounds"]
    archive.video("t #1.mp4", played(50), rounds[1], played(200, red=45, doubt=doubt_at(210)), rounds[3])
    archive.run(*ROSTER)
    desk.write_outputs()
    assert desk.send(second, **second["choices"][0]["answer"]).status_code == 409
    desk.choose(part, 2)
    desk.write_outputs()
    assert archive.table("rounds", "status", "total_1") == [
        "ok 30",
        "corrected 10",
        "doubtful 45",
        "corrected 30",
    ]


def test_corrections_that_cannot_be_read_are_never_overwritten(open_desk):
    desk = open_desk()
    doubt = desk.doubts()[0]
    Path("results/corrections.json").write_text("{")
    assert "not JSON" in desk.json("GET", "/v1/desk")["problem"]
    assert desk.send(doubt, action="discard").status_code == 400
    assert Path("results/corrections.json").read_text() == "{"


def test_matches_are_split_joined_and_named_and_a_doubtful_start_is_asked_about(archive, open_desk):
    archive.video("t #1.mp4", *(played(50 * number) for number in range(5)))
    archive.run("--format", "tournament", "--rounds", "2")
    desk = open_desk()
    desk.answer(desk.steps("round")[1], action="split")
    desk.answer(desk.steps("match")[2], action="join")
    assert [(each["start_s"], each["title"]) for each in desk.steps("start")] == [(150, "The same match")]
    players = [{"colour": "black", "name": " Cy&Di"}, {"colour": "red", "name": "Ed"}]
    desk.answer(desk.steps("match")[1], action="name", label="Final", players=players)
    named = desk.steps("match")[1]
    assert (named["start_s"], named["title"]) == (50, "Final")
    assert [side["name"] for side in named["sides"]] == ["Cy & Di", "Ed"]
    twice = [each | {"name": "Ed"} for each in players]
    assert "same name" in desk.send(named, action="name", players=twice).json()["error"]["message"]

    archive.video("t #1.mp4", played(0), played(50), played(400), played(450))
    archive.correct()
    archive.run("--format", "tournament")
    desk.write_outputs()
    (start,) = desk.doubts()
    assert [each["start_s"] for each in start["loops"]] == [88, 398]
    desk.choose(start, 1)
    assert not desk.doubts() and len(desk.steps("match")) == 2


def test_who_has_which_colour_is_a_choice_and_a_reset_asks_it_again(archive, open_desk):
    archive.video("t #1.mp4", played(0), played(50))
    archive.run(roster="file,match,player,opponent\nt #1.mp4,Final,Ada,Bo\n")
    desk = open_desk()
    (asked,) = desk.doubts()
    assert asked["question"] == "Who has which colour?"
    desk.choose(asked, 2)
    desk.write_outputs()
    assert archive.table("rounds", "match", "name_1", "colour_1") == ["Final Bo black"] * 2
    desk.answer(desk.steps("match")[0], action="reset")
    assert desk.doubts() == [asked]


def test_accepting_a_photo_does_not_invent_its_twenties(archive, open_desk):
    archive.photo("u.jpg", doubt={"code": "weak_fit", "message": "Faint rings."}, red=15, black=5)
    archive.run(*ROSTER)
    desk = open_desk()
    desk.choose(desk.doubts()[-1], 1)
    desk.write_outputs()
    assert archive.table("rounds", "status", "twenties_1")[-1] == "twenties_unknown _"
    photo = desk.doubts()[-1]
    assert photo["question"] == "Were any 20s set aside?" and not photo["loops"]
    assert desk.ask("GET", f"/{photo['picture']}").content.startswith(b"RIFF")
    desk.choose(photo, 1)
    desk.write_outputs()
    assert archive.table("rounds", "status", "total_1", "twenties_1")[-1] == "corrected 15 0"


def test_a_round_after_its_match_was_decided_is_settled_by_accepting_it(archive, open_desk):
    archive.video("t #1.mp4", played(0), played(100))
    roster = "file,colour,player,match\nt #1.mp4,red,Ada,Final\nt #1.mp4,black,Bo,Final\n"
    archive.run("--format", "tournament", "--rounds", "1", roster=roster)
    desk = open_desk()
    desk.choose(*desk.doubts(), 1)
    desk.write_outputs()
    assert archive.table("rounds", "round", "status") == ["1 ok", "_ corrected"]
    assert "so it does not count" in Path("results/report.html").read_text("utf-8")


def test_what_cannot_be_is_refused_with_the_reason(archive, open_desk):
    archive.run("--format", "tournament", *ROSTER)
    desk = open_desk()
    right = {"file": FILE, "time": "16:40", "sides": sides(125, 0, red_twenties=1)}
    for wrong, reason in (
        ({"time": " "}, "Give the time"),
        ({"time": "12:30:00"}, "past the end of the video"),
        ({"file": "../roster.csv"}, "no such file"),
        ({"sides": sides(0, 0)[:1] * 2}, "its own colour"),
        ({"sides": [sides(0, 0)[0], {"colour": "blak", "total": 0, "twenties": 0}]}, "Did you mean black"),
        ({"sides": sides(180, 0, red_twenties=9)}, "With 8 discs, red cannot have 9 20s"),
        ({"sides": sides(130, 0, red_twenties=1)}, "cannot have 130: with those 20s the most is 125"),
        ({"sides": sides(15, 0, red_twenties=1)}, "includes its 20s"),
        ({"sides": sides(12, 0)}, "multiple of 5"),
    ):
        assert (
            reason in desk.ask("POST", f"{desk.path}/rounds", json=right | wrong).json()["error"]["message"]
        )
    assert not Path("results/corrections.json").exists()
    desk.json("POST", f"{desk.path}/rounds", right)
    assert desk.refusal("POST", f"{desk.path}/rounds", right) == (400, "bad_option")
    assert saved_actions() == ["add"]


def test_it_serves_only_the_batchs_own_footage_in_ranges_and_only_to_its_own_page(open_desk):
    desk, footage = open_desk(), "/v1/desk/footage"
    write_video(FILE)
    part = desk.ask("GET", footage, params={"file": FILE}, headers={"Range": "bytes=4-7"})
    assert (part.status_code, part.content) == (206, b"ftyp")
    clip = desk.ask("GET", "/v1/desk/clip", params={"file": FILE, "start_s": 0.4, "end_s": 0.8})
    with av.open(io.BytesIO(clip.content)) as cut:
        assert cut.streams.video[0].frames == 10
    for file in ("roster.csv", "weekend/../roster.csv", str(Path(FILE).absolute())):
        assert desk.refusal("GET", footage, params={"file": file}) == (404, "not_found")
    assert desk.refusal("GET", "/v1/desk/clip", params={"file": FILE, "start_s": 0, "end_s": 600})[0] == 400
    for headers in (
        {"Origin": "http://site.example"},
        {"Host": "site.example"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert desk.refusal("GET", footage, params={"file": FILE}, headers=headers) == (403, "forbidden")
        assert desk.refusal("POST", f"{desk.path}/publish", headers=headers) == (403, "forbidden")
    Path(FILE).unlink()
    gone = desk.ask("GET", "/v1/desk/clip", params={"file": FILE, "start_s": 0, "end_s": 1})
    assert "Cannot show" in gone.json()["error"]["message"]


def test_publishing_renews_the_batchs_own_subtitles_and_says_which_video_failed(archive, open_desk):
    archive.run("--subtitles", *ROSTER)
    desk = open_desk()
    desk.answer(desk.doubts()[0], action="correct", sides=sides(85, 0))
    assert desk.json("GET", "/v1/desk")["publishing"]["is_outdated"]
    Path(FILE).rename("elsewhere.mp4")
    publishing = desk.json("POST", f"{desk.path}/publish")["publishing"]
    while publishing["share"] is not None:
        publishing = desk.json("GET", "/v1/desk")["publishing"]
    assert "is missing" in publishing["problem"] and not publishing["files"]
    assert not publishing["is_outdated"]
    assert "Ada 85, Bo 0" in Path("results/channel", FILE, "subtitles.vtt").read_text("utf-8")


def test_stopping_breaks_off_the_clip_that_is_being_cut(open_desk, monkeypatch):
    desk, written = open_desk(), []
    write_video(FILE)
    monkeypatch.setattr(Mp4Writer, "add_frame", lambda *_: written.append(desk.service.stop()))
    refused = desk.ask("GET", "/v1/desk/clip", params={"file": FILE, "start_s": 0, "end_s": 1})
    assert "has stopped" in refused.json()["error"]["message"] and len(written) == 1


def test_a_folder_without_results_is_refused_and_left_as_it_is(tmp_path):
    result = CliRunner().invoke(app, ["review", str(tmp_path), "--port", "0", "--no-browser"])
    assert result.exit_code == 2 and "results folder of `crokinole batch`" in result.output
    assert not list(tmp_path.iterdir())

"""Reports of wrong scores: what goes into one, and what `crokinole rescore` makes of it."""

import io
import json
import zipfile
from pathlib import Path

import pytest
from PIL import Image
from typer.testing import CliRunner

from tests.support.browser import SAMPLES
from tests.support.http_client import HttpClient
from tests.support.misread_rounds import JPEG, SECRET, misread_round
from vision_scorer.cli.app import app as command_line
from vision_scorer.reports import report_file
from vision_scorer.server.app import create_app

STORED = Path(__file__).parents[1] / "contract" / "stored" / "report-1.zip"


@pytest.fixture
def http(tmp_path):
    return HttpClient(create_app(data=tmp_path / "data"))


def rescore(*arguments):
    return CliRunner().invoke(command_line, ["rescore", *map(str, arguments)], catch_exceptions=False)


def members_of(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        assert {entry.date_time[0] for entry in archive.infolist()} == {1980}
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members, method=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def save_report(http, round_path, path, query=""):
    response = http.ask("GET", f"{round_path}/report/file?{query}").raise_for_status()
    members = members_of(response.content)
    assert not any(SECRET.encode() in content for content in members.values())
    path.write_bytes(response.content)
    return members


def test_a_photos_report_names_nobody_and_is_judged_by_its_picture(http, tmp_path):
    photo, exif, path = io.BytesIO(), Image.Exif(), "/v1/matches/quick/rounds/one"
    exif[0x010F], exif[0x0132] = SECRET, "2019:03:04 05:06:07"  # the camera's make, and the date
    Image.open(SAMPLES / "side.jpg").save(photo, "JPEG", quality=95, exif=exif)  # red 40, black 20
    round = http.json("PUT", f"{path}/photo", files={"image": (f"{SECRET}.jpg", photo.getvalue())})["round"]
    red_side = [side["colour"] for side in round["sides"]].index("red")
    set_aside = [int(side == red_side) for side in range(2)]
    http.json("PATCH", path, {"names": [SECRET, "Bo"], "set_aside": set_aside})
    assert http.json("GET", f"{path}/report")["report"] is None  # 20s that a photo cannot show are no mistake
    assert http.refusal("GET", f"{path}/report/file") == (409, "conflict")

    disc = next(each for each in round["discs"] if each["side"] == red_side and each["value"] == 15)
    http.json("PATCH", path, {"disc": {"xy_mm": disc["xy_mm"], "value": 10}})
    members = save_report(http, path, tmp_path / "photo.zip")
    assert set(members) == {"report.json", "board.jpg"}
    assert (
        b"2019" not in members["report.json"] and not Image.open(io.BytesIO(members["board.jpg"])).getexif()
    )

    done = rescore(tmp_path / "photo.zip", "--json")
    outcome = json.loads(done.stdout)
    assert (done.exit_code, outcome["is_right"], outcome["right"]) == (3, False, {"red": 55, "black": 20})
    assert outcome["given"] == outcome["now"] == {"red": 60, "black": 20}


def test_a_watched_round_is_refereed_again_from_its_log(http, tmp_path):
    path, folder = misread_round(http.app.state.store), tmp_path / "reports"
    folder.mkdir()
    for totals in ("15,15", "36,15", "35", "35,15&set_aside=2,0", "-5,15"):
        assert http.refusal("GET", f"{path}/report?totals={totals}")[1] == "bad_option"
    save_report(http, path, folder / "1.zip", "totals=55,15&set_aside=2,0")
    http.json("PATCH", path, {"set_aside": [1, 0]})
    members = save_report(http, path, folder / "2.zip")
    assert set(members) == set(report_file.MEMBERS)

    done = rescore(folder)
    verdicts = [line.rpartition(": ")[2].partition(",")[0] for line in done.stdout.splitlines()[::4]]
    assert (done.exit_code, verdicts) == (3, ["still wrong", "now right", "1 of 2 are now right."])


def test_a_version_1_report_is_read_as_it_is_unpacked_or_packed_again(tmp_path):
    zipfile.ZipFile(STORED).extractall(tmp_path / "unpacked")
    members = {f"report/{name}": content for name, content in members_of(STORED.read_bytes()).items()}
    (tmp_path / "again.ZIP").write_bytes(zipped(members | {"__MACOSX/report/._report.json": b"\0"}))
    done = rescore(STORED, tmp_path / "unpacked", tmp_path, "--json")
    outcomes = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.exit_code == 0
    assert [(each["given"], each["now"]) for each in outcomes] == 4 * [
        ({"red": 15, "black": 15}, {"red": 35, "black": 15})
    ]


def test_each_bad_file_gets_its_own_error_and_the_rest_go_on(tmp_path):
    good = members_of(STORED.read_bytes())

    def with_summary(**changes):
        return zipped(good | {"report.json": json.dumps(json.loads(good["report.json"]) | changes)})

    cases = [
        (JPEG, "not a report"),
        (b"", "not a report"),
        (zipped({"report.json": b"{}"}), "not a report"),
        (STORED.read_bytes()[:-100], "damaged"),
        (with_summary(version=2, colours=None), "version 2"),
        (with_summary(colours=["red", "black", "blue"]), "damaged"),
        (with_summary(colours=["red", "red"]), "damaged"),
        (with_summary(watched_s=None, board="no such board"), "board"),
        (zipped(good | {"observations.jsonl": good["observations.jsonl"][:-50]}), "of the log is damaged"),
        (zipped({name: good[name] for name in ("report.json", "board.jpg")}), "no observations.jsonl"),
        (zipped(good | {"board.jpg": bytes(report_file.MAX_BYTES + 1)}), "over 20 MB"),
        (zipped(good, zipfile.ZIP_BZIP2), "another method"),
        (zipped(good | {"other/report.json": good["report.json"]}), "several reports"),
    ]
    for number, (content, _) in enumerate(cases):
        (tmp_path / f"{number}.zip").write_bytes(content)
    (tmp_path / "empty").mkdir()
    done = rescore(tmp_path, tmp_path / "empty", tmp_path / "missing.zip", STORED, "--json")
    *failures, last = map(json.loads, done.stdout.splitlines())
    expected = [*(words for _, words in cases), "No reports", "no such file"]
    for failure, words in zip(failures, expected, strict=True):
        assert words in failure["error"]["message"] and "bug" not in failure["error"]["message"], failure
    assert (done.exit_code, last["is_right"]) == (1, True)

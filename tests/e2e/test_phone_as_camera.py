"""A phone with only a table's code as that table's camera, through all that people and networks do to it."""

import base64

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.support.backends import server_only
from tests.support.camera import (
    FAKE_WAKE_LOCK,
    SET_HIDDEN,
    WATCH_CAMERA,
    camera_flags,
    eventually,
    write_still_board,
)
from tests.support.hall import BECOME_CAMERA, expect_board_found, go_to_secure_page, open_hall
from vision_scorer.cameras.uploads import MAX_BITS_PER_S
from vision_scorer.media.phone_video import PhoneFeed, read_piece

WATCHED = f"if (isSecureContext) ({WATCH_CAMERA})(), ({FAKE_WAKE_LOCK})();"
# An encoder that has no H.264, as some phones' browsers have none.
WITHOUT_H264 = """if (isSecureContext) {
  const { configure } = VideoEncoder.prototype;
  VideoEncoder.prototype.configure = function (config) {
    configure.call(this, config.avc ? { ...config, codec: "none" } : config);
  };
}"""

# Sends noise through an encoder that ignores its bit rate. `steps` says what befalls each piece.
SEND_NOISE = """async (steps) => {
  const { sendVideo } = await import("./web/table/send-video.js");
  const { configure } = VideoEncoder.prototype;
  VideoEncoder.prototype.configure = function (config) {
    configure.call(this, { ...config, bitrate: 40e6 });
  };
  const canvas = Object.assign(document.createElement("canvas"), { width: 320, height: 240 });
  const painting = setInterval(() => {
    const noise = new ImageData(canvas.width, canvas.height);
    noise.data.forEach((_, index) => (noise.data[index] = index % 4 === 3 ? 255 : 255 * Math.random()));
    canvas.getContext("2d").putImageData(noise, 0, 0);
  }, 30);
  const video = Object.assign(document.createElement("video"), { muted: true });
  video.srcObject = canvas.captureStream();
  await document.body.appendChild(video).play();
  const [stopping, pieces] = [new AbortController(), []];
  async function post(number, ivf) {
    const url = await new Promise((resolve) =>
      Object.assign(new FileReader(), { onload: ({ target }) => resolve(target.result) }).readAsDataURL(ivf));
    const step = steps[pieces.push([number, url.split(",")[1]]) - 1];
    if (step === "turn") Object.assign(canvas, { width: 240, height: 320 });
    if (step === "stall") await new Promise((resolve) => setTimeout(resolve, 3500));
    if (pieces.length === steps.length) stopping.abort();
    return step === "lose" ? null : { restart: step === "restart", fps: step === "slow" ? 2 : 20 };
  }
  await sendVideo(video, { post }, stopping.signal);
  clearInterval(painting);
  return pieces;
}"""


@pytest.fixture
def hall(chromium, tmp_path, monkeypatch):
    flags = camera_flags(write_still_board(tmp_path / "still.y4m"))
    with open_hall(chromium, tmp_path / "data", monkeypatch, flags=flags) as opened:
        event = {
            "id": "night",
            "names": "A; B; C; D",
            "games": 2,
            "minutes": 0,
        }  # a clock keeps a phone awake
        opened.organiser.request("POST", "v1/club/events", event)
        yield opened


def expect_advice(phone, words):
    expect(phone.page.locator(".camera-advice")).to_contain_text(words)


def expect_sending(phone):
    """Wait for a piece that the scorer takes."""

    def is_taken(reply):
        return "/camera/video" in reply.url and reply.ok and not reply.json()["restart"]

    phone.page.wait_for_event("response", is_taken)


def test_it_sends_from_every_screen_and_comes_back_by_itself_until_it_is_stopped(hall):
    phone = hall.phone(1, WATCHED)
    page = phone.page
    go_to_secure_page(phone)
    expect_board_found(phone)
    hall.request("PUT", "games/1", {"state": "playing"})
    phone.shows(".titles p", "Game 1, table 1")
    phone.tap("Pause")
    phone.tap("Resume")
    expect(phone.control("Pause")).to_be_enabled()

    phone.tap("Options")
    phone.tap("Done")
    match_id = hall.request("GET", "tables/1")["current"]["match"]
    hall.organiser.request("POST", f"v1/matches/{match_id}/rounds", {"id": "one", "board_points": [25, 0]})
    page.get_by_role("log").get_by_role("link").click()
    expect_sending(phone)
    phone.tap("Done")
    phone.shows("h1", "Round 2")
    phone.tap("Back")
    expect(page.get_by_text("The camera is keeping score.")).to_be_visible()
    expect_sending(phone)
    phone.tap("Show")
    assert page.evaluate("[asked, running(), locks]") == [1, 1, 1]

    for hidden, count in ((True, 0), (False, 1)):
        page.evaluate(SET_HIDDEN, hidden)
        eventually(phone, "running()", count)
    expect_sending(phone)
    page.reload()
    expect_sending(phone)
    page.context.set_offline(True)
    expect_advice(phone, "No connection to the scorer")
    page.context.set_offline(False)
    hall.restart_server()
    expect_sending(phone)

    for table in (1, 2):
        hall.request("PUT", f"games/1/tables/{table}/card", {"text": "5-3, 20s 7-4"})
    expect_advice(phone, "The card says")
    hall.request("PUT", "games/2", {"state": "playing"})
    phone.shows(".titles p", "Game 2, table 1")
    expect(phone.control("Pause")).to_be_enabled()

    hall.request("DELETE", "tables/1/camera/video")
    expect_advice(phone, "taken off")
    phone.tap("Start again")
    expect_sending(phone)
    with page.expect_response(lambda reply: reply.status == 403):  # the event has finished
        for table in (1, 2):
            hall.request("PUT", f"games/2/tables/{table}/card", {"text": "5-3, 20s 7-4"})
    hall.request("PUT", "games/3", {"state": "planned"})
    hall.request("PUT", "games/3", {"state": "playing"})
    expect_sending(phone)

    with page.expect_response(lambda reply: reply.request.method == "DELETE"):
        phone.double_tap(phone.control("Stop"), 0.15)
    expect(phone.control("Score this round")).to_be_visible()
    eventually(phone, "running() + locks", 0)
    page.reload()
    expect(phone.control(BECOME_CAMERA)).to_be_visible()
    assert page.evaluate("asked") == 0
    assert hall.request("GET", "tables/1/camera") == {"state": "off"}


def test_a_table_has_one_camera_among_two_phones_and_two_tabs(hall):
    hall.request("PUT", "games/1", {"state": "playing"})
    first, second = hall.phone(1, WATCHED), hall.phone(1, WATCHED + WITHOUT_H264)
    go_to_secure_page(first)
    expect_board_found(first)
    second.tap("Scoreboard")
    expect(second.control("Pause")).to_be_enabled()
    expect(second.page.locator(".camera-view")).to_have_count(0)

    second.tap("Back")
    go_to_secure_page(second)
    expect_advice(second, "Another phone is this table")
    second.double_tap(second.control("Take over"), 0.15)
    expect_advice(first, "Another phone is this table")
    expect_sending(second)
    eventually(first, "running()", 0)

    tab = second.second_tab()
    tab.tap("Back")
    tab.tap(BECOME_CAMERA)
    expect_advice(second, "Another tab is watching")
    expect_sending(tab)
    tab.page.close()
    expect_sending(second)

    second.page.close()
    first.page.reload()
    first.tap("Back")
    expect(first.page.get_by_text("The camera has dropped out")).to_be_visible()
    first.tap("Score this round")
    first.tap("Take the photo")
    first.page.locator(".choices button").first.click()  # who is playing the photo's blue
    first.tap("Add round")
    first.wait_until_saved()
    match_id = hall.request("GET", "tables/1")["current"]["match"]
    assert len(hall.organiser.request("GET", f"v1/matches/{match_id}")["rounds"]) == 1
    assert hall.request("GET", "tables/1/camera")["health"] == "dropped_out"  # the first did not take it back


def test_a_browser_that_cannot_encode_says_so(hall):
    phone = hall.phone(1, "delete window.VideoEncoder")
    go_to_secure_page(phone)
    expect(phone.page.get_by_text("This browser cannot send video")).to_be_visible()


@server_only
def test_pieces_follow_the_scorers_rules_whatever_the_encoder_does(backend):
    steps = ["lose", "take", "restart", "stall", "turn", *["take"] * 16]
    with backend.open() as phone:
        sent = phone.page.evaluate(SEND_NOISE, steps)
    pieces = [read_piece("phone", number, base64.b64decode(ivf)) for number, ivf in sent]
    assert pieces[1] == pieces[0] or pieces[1].number == 0  # a busy machine may have let it grow stale
    assert [pieces[steps.index(step) + 1].number for step in ("restart", "stall")] == [0, 0]

    feed, sizes = PhoneFeed(), []
    for piece in pieces:
        assert feed.add(piece)
        while frame := feed.read(0):
            sizes.append(frame.size)
    assert (sizes[0], sizes[-1]) == ((320, 240), (240, 320))

    frames = [frame for piece in pieces[steps.index("turn") :] for frame in piece.frames]
    bits, span_s = 8 * sum(len(content) for _, content in frames), frames[-1][0] - frames[0][0]
    assert bits < MAX_BITS_PER_S * (span_s + 1)


@server_only
def test_it_sends_fewer_frames_when_the_scorer_asks(backend):
    with backend.open() as phone:
        sent = phone.page.evaluate(SEND_NOISE, 6 * ["slow"])
    pieces = [read_piece("phone", number, base64.b64decode(ivf)) for number, ivf in sent[-3:]]
    steps_s = np.diff([time_s for piece in pieces for time_s, _ in piece.frames])
    assert steps_s.min() > 0.49

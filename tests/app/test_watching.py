"""The app in real Chromium keeps the score of the sample match, which is its camera."""

import json
from contextlib import ExitStack

from playwright.sync_api import expect

from benchmarks.support.film_camera import Pacing, app_with_camera, logged_totals, write_camera_file
from tests.support.backends import built_app, hosting
from tests.support.browser import SAMPLES, Screen

STEP_FRAMES = 24
PICTURE_WIDTH = """async (path) => {
  const { backend } = await import("./web/backend.js");
  return (await createImageBitmap(await backend.file(path))).width;
}"""


def test_one_tap_scores_the_sample_match_with_the_host_stopped(chromium, tmp_path, tmp_path_factory):
    expected = [each["totals"] for each in json.loads((SAMPLES / "match.json").read_text())["rounds"]]
    pacing = Pacing("lockstep")
    camera = write_camera_file(SAMPLES / "match.mp4", tmp_path / "camera.y4m", pacing)
    with ExitStack() as stack:
        stack.callback(camera.path.unlink)
        with hosting(built_app(tmp_path_factory.getbasetemp())) as url:
            page = stack.enter_context(app_with_camera(chromium.browser_type, url, camera, pacing))
        phone, rounds = Screen(page), page.get_by_role("log").get_by_role("listitem")
        phone.tap("Watch the board")
        for frames in range(STEP_FRAMES, 2 * camera.frames, STEP_FRAMES):  # the film begins again at its end
            page.wait_for_function("frames => film.next > frames", arg=frames)
            assert not page.get_by_text("Watching has stopped").count()
            if rounds.count() == len(expected):
                break
        page.reload()  # what was listed had been stored, with its picture
        expect(rounds).to_have_count(len(expected))
        assert logged_totals(page) == expected
        (match,) = phone.request("GET", "v1/matches")["matches"]
        assert not any(each["waiting"] for each in match["rounds"])
        picture = f"v1/matches/{match['id']}/rounds/{match['rounds'][-1]['id']}/picture"
        assert camera.height / 2 < page.evaluate(PICTURE_WIDTH, picture) <= camera.width

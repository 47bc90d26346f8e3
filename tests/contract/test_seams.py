"""What a host program can rely on: few imports, no threads, no changed settings, and no clash of names.

Each test runs a program in a new process, as this one has already imported everything.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image
from pillow_heif import from_pillow

from vision_scorer import score_photo
from vision_scorer.media.videos import open_video
from vision_scorer.system.threads import THREAD_VARIABLES

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "sample_images" / "side.jpg"
TRUE_TOTALS = json.loads((ROOT / "sample_images" / "truth.json").read_text(encoding="utf-8"))["side.jpg"]

# What a browser has. `refused` collects the other packages that our own code asked for.
BROWSER = f"""
import _thread, json, sys, threading

ALLOWED = {{"numpy", "cv2", "pydantic", "vision_scorer", *sys.stdlib_module_names}}
ALLOWED |= {{"pydantic_core", "annotated_types", "typing_extensions", "typing_inspection"}}  # pydantic's own
ALLOWED |= {{"networkx"}}  # pure Python, for an event's draws
ALLOWED |= {{"jinja2", "markupsafe"}}  # for its printed pages
refused = set()

class Blocker:
    def find_spec(self, name, path, target=None):
        top = name.partition(".")[0]
        if name.startswith("vision_scorer.media") or not (top in ALLOWED or top.startswith("_sysconfigdata")):
            frame = sys._getframe(1)
            while frame.f_globals["__name__"].startswith("importlib"):
                frame = frame.f_back
            if frame.f_globals["__name__"].startswith("vision_scorer"):
                refused.add(name)
            raise ModuleNotFoundError(f"{{name}} is blocked", name=name)

def no_threads(*_, **__):
    raise RuntimeError("threads are blocked")

for name in [name for name in sys.modules if name.partition(".")[0] not in ALLOWED | {{"__main__"}}]:
    del sys.modules[name]  # loaded by a .pth file
sys.meta_path.insert(0, Blocker())
threading.Thread.start = _thread.start_new_thread = no_threads

import cv2
rgb = cv2.imread({str(SAMPLE)!r}, cv2.IMREAD_COLOR_RGB)
"""


def run(program, folder, *arguments):
    """Run `program` as a script in `folder`, and give the JSON that it prints."""
    (folder / "script.py").write_text(program, encoding="utf-8")
    environment = {name: value for name, value in os.environ.items() if name not in THREAD_VARIABLES}
    done = subprocess.run(
        [sys.executable, "script.py", *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    if done.returncode:
        raise RuntimeError(done.stderr)
    return json.loads(done.stdout)


@pytest.mark.parametrize(
    "line", ["import PIL", "import av", "import vision_scorer.media", "threading.Thread().start()"]
)
def test_the_block_refuses_what_a_browser_lacks(line, tmp_path):
    with pytest.raises(RuntimeError, match=r"(is|are) blocked"):
        run(BROWSER + line, tmp_path)


def test_an_array_is_scored_and_calibrated_with_only_numpy_opencv_and_pydantic(tmp_path):
    program = """
import vision_scorer
profile = vision_scorer.Profile.from_json(vision_scorer.calibrate_photo(rgb).to_json())
scores = [vision_scorer.score_photo(rgb, profile=table).to_dict() for table in (None, profile)]
print(json.dumps([*scores, sorted(refused)]))
"""
    plain, with_table, refused = run(BROWSER + program, tmp_path)
    expected = score_photo(cv2.imread(str(SAMPLE), cv2.IMREAD_COLOR_RGB))
    assert plain == json.loads(json.dumps(expected.to_dict()))
    assert {player["colour"]: player["total"] for player in with_table["players"]} == TRUE_TOTALS
    assert refused == ["threadpoolctl"]  # used where it is installed, to halve the CPU time


def test_a_stored_match_and_an_event_are_played_with_only_those_too(tmp_path):
    program = """
import importlib, pathlib, pkgutil
import vision_scorer.club, vision_scorer.matches, vision_scorer.rules

for package in (vision_scorer.club, vision_scorer.matches, vision_scorer.rules):
    for module in pkgutil.walk_packages(package.__path__, package.__name__ + "."):
        importlib.import_module(module.name)

from vision_scorer.club.service import ClubService
from vision_scorer.images.photo import ArrayPhoto
from vision_scorer.matches.service import MatchService
from vision_scorer.matches.store import MatchStore

def encode_crop(photo, crop, quality):
    rgb = crop.render(photo, (0, 0, 0))
    return cv2.imencode(".jpg", rgb)[1].tobytes()

service = MatchService(MatchStore(pathlib.Path("data")), encode_crop)
stored_before = len(service.list_matches()["matches"])
match_id = service.start_match({"sides": [{"colour": "red"}, {"colour": "black"}]})["id"]
service.add_round(match_id, {"id": "typed", "board_points": [20, 5]})
service.put_photo(match_id, "photo", ArrayPhoto(rgb, "IMG_1.jpg"), b"the file", {})
service.standings(all_nights=True)
service.edit_match(match_id, {"ending": {"kind": "time"}})
exports = [service.export_match(match_id, kind).content for kind in ("json", "csv", "cmn")]
club = ClubService(MatchStore(pathlib.Path("data")))
club.create_event({"id": "night", "names": "Ada; Bo; Cy", "pairing": "swiss"})
club.set_game("night", 1, {"state": "playing"})
assert club.put_card("night", 1, 1, {"text": "5-3"})["next_game"] == 2
exports += [club.export_event("night", "page").content, club.export_season().content]
rounds = MatchStore(pathlib.Path("data")).get(match_id).rounds
played = {each.id: each.record.reading for each in rounds if each.status == "played"}
totals = {player.colour: player.total for player in played["photo"].players}
print(json.dumps([stored_before > 0, list(played), totals, all(exports), sorted(refused)]))
"""
    (tmp_path / "data").mkdir()
    shutil.copy(
        ROOT / "tests" / "contract" / "stored" / "matches-1.sqlite3", tmp_path / "data" / "matches.sqlite3"
    )
    assert run(BROWSER + program, tmp_path) == [
        True,
        ["typed", "photo"],
        TRUE_TOTALS,
        True,
        ["threadpoolctl"],
    ]


def test_a_cameras_planes_are_watched_into_a_stored_match_with_only_those_too(tmp_path):
    with open_video(SAMPLE.with_name("match.mp4")) as video:  # it opens with a red 20
        frames = list(video.frames(0, 4.0, least_fps=14))
    y, u, v = zip(*(frame.planes() for frame in frames), strict=True)
    np.savez(tmp_path / "camera.npz", times_s=[frame.time_s for frame in frames], y=y, u=u, v=v)
    program = """
import pathlib, numpy
from vision_scorer.images.frames import Frame
from vision_scorer.live.session import Session
from vision_scorer.matches.edits import NewMatch
from vision_scorer.matches.store import MatchStore

def encode_crop(photo, crop, quality):
    return cv2.imencode(".jpg", crop.render(photo, (0, 0, 0)))[1].tobytes()

store, published, camera = MatchStore(pathlib.Path("data")), [], numpy.load("camera.npz")
match_id = store.create(NewMatch(sides=[{"colour": "red"}, {"colour": "black"}]).setup()).id
session = Session(store, encode_crop, lambda name, body: published.append([name, body["side"]]), "phone")
session.start(match_id)
for time_s, *planes in zip(camera["times_s"], camera["y"], camera["u"], camera["v"]):
    session.feed(Frame.from_yuv(planes, time_s))
session.end_round()
(played,) = store.get(match_id).played
has_picture = bool(store.picture(match_id, played.id))
print(json.dumps([published, played.record.set_aside, has_picture, sorted(refused)]))
"""
    assert run(BROWSER + program, tmp_path) == [[["shot", 0], ["sunk", 0]], [1, 0], True, []]


def test_importing_and_calling_the_library_changes_no_process_wide_setting(tmp_path):
    small = Image.open(SAMPLE).reduce(8)
    small.save(tmp_path / "small.tiff")
    from_pillow(small).save(tmp_path / "small.heic")
    program = """
import contextlib, gc, importlib, json, locale, logging, os, pkgutil, random, signal, socket, sys, warnings
# What these change when they are imported is their own doing.
import av, av.logging, cv2, numpy, PIL.Image, PIL.ImageFile, pillow_heif, pydantic, rich.style, threadpoolctl
from skimage.color import rgb2lab
from skimage.transform import ProjectiveTransform

def settings():
    return {name: repr(value) for name, value in {
        "Pillow's limits": (PIL.Image.MAX_IMAGE_PIXELS, PIL.ImageFile.LOAD_TRUNCATED_IMAGES),
        "HEIF opener": "HEIF" in PIL.Image.OPEN,
        "HEIF options": {name: value for name, value in vars(pillow_heif.options).items() if name.isupper()},
        "FFmpeg's log": (av.logging.get_level(), av.logging.get_skip_repeated()),
        "OpenCV": (cv2.getNumThreads(), cv2.useOptimized(), cv2.utils.logging.getLogLevel()),
        "BLAS": sorted((pool["filepath"], pool["num_threads"]) for pool in threadpoolctl.threadpool_info()),
        "NumPy": (numpy.geterr(), numpy.get_printoptions(), numpy.random.get_state()[1].sum()),
        "random": random.getstate(),
        "warnings": [entry for entry in warnings.filters if entry[2].__module__ in ("builtins", "PIL.Image")],
        "environment": sorted(os.environ.items()),
        "logging": (logging.root.level, logging.root.handlers),
        "imports": (sys.path, [finder for finder in sys.meta_path if "vision_scorer" in finder.__module__]),
        "signals": [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)],
        "interpreter": (sys.getrecursionlimit(), sys.excepthook, gc.isenabled(), gc.get_threshold()),
        "system": (os.getcwd(), locale.setlocale(locale.LC_ALL), socket.getdefaulttimeout()),
    }.items()}

def changed():
    return [name for name, value in settings().items() if value != before[name]]

cv2.setNumThreads(3)
before = settings()
import vision_scorer
for module in pkgutil.walk_packages(vision_scorer.__path__, "vision_scorer."):
    if not module.name.endswith((".__main__", ".cluster")):  # the command, and an optional extra
        importlib.import_module(module.name)
on_import = changed()
vision_scorer.score_photo(sys.argv[1])
for name in ("small.tiff", "small.heic"):
    with contextlib.suppress(vision_scorer.NoBoardError):
        vision_scorer.score_photo(name)
vision_scorer.score_video(sys.argv[2], end_s=0.2)
on_call = changed()
PIL.Image.MAX_IMAGE_PIXELS = None
print(json.dumps([on_import, on_call, changed()]))
"""
    assert run(program, tmp_path, SAMPLE, SAMPLE.with_name("match.mp4")) == [[], [], ["Pillow's limits"]]


SCORE_IN_A_WORKER = f"""
import concurrent.futures, json, multiprocessing

if __name__ == "__main__":
    hint = vision_scorer.Hint(box_px=(0, 0, 9999, 9999))
    with concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        score = pool.submit(vision_scorer.score_photo, {str(SAMPLE)!r}, hint=hint).result()
    print(json.dumps([{{player.colour: player.total for player in score.players}}, calibration.OWNER]))
"""


@pytest.mark.parametrize(
    ("files", "imports"),
    [
        (["calibration.py"], "import vision_scorer\nvision_scorer.score_photo\nimport calibration"),
        (["calibration/__init__.py", "calibration/view.py"], "import calibration.view, vision_scorer"),
        (
            ["lib/calibration.py"],
            "import sys, vision_scorer\nsys.path.insert(0, 'lib')\n"
            "import calibration\nvision_scorer.score_photo",
        ),
    ],
    ids=["module imported last", "package imported first", "path changed after the import"],
)
def test_a_users_own_calibration_and_the_library_both_work(files, imports, tmp_path):
    for name in files:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("OWNER = 'user'", encoding="utf-8")
    assert run(imports + SCORE_IN_A_WORKER, tmp_path) == [TRUE_TOTALS, "user"]


def test_no_module_of_ours_runs_a_users_calibration(tmp_path):
    (tmp_path / "calibration.py").write_text("raise SystemExit('ours ran it')", encoding="utf-8")
    program = """
import importlib, json, pkgutil, sys, vision_scorer
for module in pkgutil.walk_packages(vision_scorer.__path__, "vision_scorer."):
    if not module.name.endswith((".__main__", ".cluster")):
        importlib.import_module(module.name)
print(json.dumps("calibration" in sys.modules))
"""
    assert run(program, tmp_path) is False

"""Imports run one way: pixels, board, discs in millimetres, points, match. Late imports count too."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import pytest

import vision_scorer

ROOT = Path(__file__).parents[2]
PACKAGES = ("calibration", "vision_scorer", "training", "benchmarks", "tests")

TYPES = {"results", "errors", "files", "printable"}
IMAGES = {"images", "rgb_arrays"}
PHOTO = {"photo", "locate", "scored_position", "settings", "onnx_networks", "profile_check"}
VISION = {*TYPES, *IMAGES, "threads", "calibration", "rules", "images", "media", "discs", "profile", *PHOTO}
WATCHING = {*VISION, "tracking", "game", "watcher"}
LIBRARY = {*WATCHING, "video", "matches", "draw", "options"}
EVERYTHING = {*LIBRARY, "data_folder", "live", "batch"}
# What each part may import beside itself. A name with a dot allows only that module.
MAY_IMPORT = {
    "calibration": set(),
    "results": set(),
    "errors": set(),
    "files": set(),
    "printable": set(),
    "data_folder": set(),
    "threads": set(),
    "rules": {*TYPES, "calibration.presets"},
    "_calibration": set(),
    **dict.fromkeys(IMAGES, TYPES | IMAGES),
    "media": TYPES | IMAGES,
    "discs": {*TYPES, "calibration"},
    "profile_schema": {*TYPES, "calibration.presets", "rules.sides"},
    "profile": {*TYPES, "calibration", "discs", "profile_schema"},
    **dict.fromkeys(PHOTO, VISION),
    "tracking": VISION,
    "game": {*TYPES, "rules", "calibration.presets", "calibration.view", "tracking.observations"},
    "watcher": WATCHING,
    "video": WATCHING,
    "crop": {*TYPES, "images"},
    "matches": {*TYPES, "calibration", "rules", "images", "crop", "profile", "photo", "options"},
    "draw": {*TYPES, "rules", "images", "media", "crop", "matches"},
    "options": {*TYPES, "rules", "calibration.presets", "calibration.hints"},
    "live": LIBRARY,
    "batch": LIBRARY,
    "server": EVERYTHING,
    "cli": {*EVERYTHING, "server"},
    "__main__": {"cli"},
    "__init__": {"_calibration", *WATCHING, "video"},
}


def imported_names(source, package):
    """Each name of ours that the source imports, or reaches as an attribute of `vision_scorer`."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", None) == "vision_scorer":
            yield f"vision_scorer.{node.attr}"


def wrong_imports(path, source):
    """`path` is from the root of the repository."""
    steps = Path(path).with_suffix("").parts
    part = steps[steps[0] == "vision_scorer"]
    assert part in MAY_IMPORT, f"Say in MAY_IMPORT what {part} may import."
    wrong = set()
    for name in imported_names(source, ".".join(steps[:-1])):
        if name.split(".")[0] not in PACKAGES or name in ("vision_scorer", "vision_scorer.__version__"):
            continue
        public = name.removeprefix("vision_scorer.")
        home = vision_scorer._HOMES.get(public, name).removeprefix("vision_scorer.")
        if not any(f"{home}.".startswith(f"{allowed}.") for allowed in {part, *MAY_IMPORT[part]}):
            wrong.add(name)
    return sorted(wrong)


def test_each_part_imports_only_what_it_may():
    paths = [path.relative_to(ROOT) for package in PACKAGES[:2] for path in (ROOT / package).rglob("*.py")]
    wrong = [f"{path}: {name}" for path in paths for name in wrong_imports(path, (ROOT / path).read_bytes())]
    assert paths and not wrong, "\n".join(wrong)


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("calibration/a.py", "from vision_scorer.errors import ScorerError"),
        ("vision_scorer/rules/a.py", "def late():\n    from ..media import photos"),
        ("vision_scorer/rules/a.py", "import calibration.search"),
        ("vision_scorer/draw/a.py", "import vision_scorer\nvision_scorer.score_photo"),
        ("vision_scorer/game/a.py", "from vision_scorer.tracking.side_tracker import SideTracker"),
        ("vision_scorer/tracking/a.py", "from vision_scorer.game import referee"),
        ("vision_scorer/batch/a.py", "from vision_scorer import cli"),
        ("vision_scorer/cli/a.py", "import training.render.renderer"),
    ],
)
def test_an_import_against_the_flow_is_caught(path, source):
    assert len(wrong_imports(path, source)) == 1

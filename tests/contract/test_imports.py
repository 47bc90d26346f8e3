"""Imports run one way: pixels, board, discs, events, rounds, matches. Late imports count too."""

import ast
from collections import Counter
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import pytest

import vision_scorer

ROOT = Path(__file__).parents[2]
PACKAGES = ("calibration", "vision_scorer", "training", "benchmarks", "tests")

BASICS = {"results", "errors", "system", "inputs.arguments"}
VISION = {*BASICS, "calibration", "rules", "images", "discs", "scoring"}
LIBRARY = {*VISION, "inputs", "media", "photo", "game", "watching", "video", "matches", "draw"}
# The layout in docs/contributing.md, from the top down, with what each part may import beside itself.
# A name with a dot is one module: it allows only that module, or has a rule of its own.
MAY_IMPORT = {
    "calibration": set(),
    "errors": set(),
    "system": {"errors"},
    "inputs.arguments": {"errors"},
    "inputs.result_json": {"errors", "inputs.arguments"},
    "results": {"inputs.result_json"},
    "rules": {"results", "errors", "system.plurals", "inputs.arguments"},
    "inputs": {*BASICS, "rules", "calibration.board_spelling", "calibration.hints"},
    "images": BASICS,
    "media": {*BASICS, "images"},
    "discs": {"calibration"},
    "scoring": VISION - {"scoring"},
    "photo": {*VISION, "media.photos"},
    "tracking": VISION - {"rules"},
    "game": {*BASICS, "rules", "calibration.geometry", "calibration.presets", "tracking.observations"},
    "watching": {*VISION, "tracking", "game"},
    "video": {*VISION, "media", "tracking.observations", "game", "watching"},
    "live_scorer": {*VISION, "game", "watching", "video"},
    "matches": {*VISION, "photo", "inputs"},
    "reports": {*BASICS, "rules", "photo", "game", "watching", "matches"},
    "practice": {*BASICS, "rules", "inputs", "tracking.observations", "game", "matches"},
    "club": {*BASICS, "rules", "inputs", "matches", "practice.store"},
    "channel": {*BASICS, "rules"},
    "draw": {*BASICS, "rules", "images", "media", "matches", "channel.scoreboard"},
    "live": {*LIBRARY, "tracking.observations", "practice"},
    "cameras": {*LIBRARY, "live", "club"},
    "batch": {*LIBRARY, "tracking.observations", "club.event", "club.settings", "channel"},
    "desk": {*LIBRARY, "batch"},
    "worker": {*BASICS, "reports", "images", "live", "matches", "practice", "club"},
    "server": {*LIBRARY, "reports", "practice", "club", "live", "cameras", "desk"},
    "cli": {*LIBRARY, "reports", "club", "channel", "live", "cameras", "batch", "desk", "server"},
    "__main__": {"cli"},
    "__init__": {*VISION, "photo", "game.events", "video", "live_scorer"},
}
# Libraries that only these parts may know.
LIBRARY_HOMES = {
    **dict.fromkeys(("PIL", "pillow_heif", "simplejpeg", "av"), ("media",)),
    **dict.fromkeys(("fastapi", "starlette", "uvicorn"), ("server", "cli")),
    **dict.fromkeys(("typer", "rich"), ("cli",)),
}


def source_files(packages=PACKAGES[:2]):
    return [path.relative_to(ROOT) for package in packages for path in (ROOT / package).rglob("*.py")]


def imported_names(source, package):
    """Each name that the source imports, or reaches as an attribute of `vision_scorer`."""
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
    inner = steps[steps[0] == "vision_scorer" :]
    part = module if (module := ".".join(inner)) in MAY_IMPORT else inner[0]
    assert part in MAY_IMPORT, f"Say in MAY_IMPORT what {part} may import."
    wrong = set()
    for name in imported_names(source, ".".join(steps[:-1])):
        if part not in LIBRARY_HOMES.get(name.split(".")[0], [part]):
            wrong.add(name)
        if name.split(".")[0] not in PACKAGES or name in ("vision_scorer", "vision_scorer.__version__"):
            continue
        public = name.removeprefix("vision_scorer.")
        home = vision_scorer._HOMES.get(public, name).removeprefix("vision_scorer.")
        if not any(f"{home}.".startswith(f"{allowed}.") for allowed in {part, *MAY_IMPORT[part]}):
            wrong.add(name)
    return sorted(wrong)


def test_each_part_imports_only_what_it_may():
    paths = source_files()
    wrong = [f"{path}: {name}" for path in paths for name in wrong_imports(path, (ROOT / path).read_bytes())]
    assert paths and not wrong, "\n".join(wrong)


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("calibration/a.py", "from vision_scorer.errors import ScorerError"),
        ("vision_scorer/rules/a.py", "def late():\n    from ..media import photos"),
        ("vision_scorer/rules/a.py", "import vision_scorer.calibration.search"),
        ("vision_scorer/draw/a.py", "import vision_scorer\nvision_scorer.score_photo"),
        ("vision_scorer/game/a.py", "from vision_scorer.tracking.side_tracker import SideTracker"),
        ("vision_scorer/tracking/a.py", "from vision_scorer.game import referee"),
        ("vision_scorer/draw/a.py", "from PIL import Image"),
        ("vision_scorer/batch/a.py", "from vision_scorer import cli"),
        ("vision_scorer/cli/a.py", "import training.render.renderer"),
    ],
)
def test_an_import_against_the_flow_is_caught(path, source):
    assert len(wrong_imports(path, source)) == 1


def test_the_parts_import_only_from_those_listed_above_them():
    parts = list(MAY_IMPORT)
    for part, allowed in MAY_IMPORT.items():
        homes = {name if name in parts else name.split(".")[0] for name in allowed}
        assert homes <= set(parts[: parts.index(part)]), part


def test_no_modules_import_each_other_in_a_circle():
    modules = {".".join(path.with_suffix("").parts): path for path in source_files()}
    imports = {}
    for module, path in modules.items():
        names = imported_names((ROOT / path).read_bytes(), module.rpartition(".")[0])
        imports[module] = {each for name in names for each in (name, name.rpartition(".")[0])} & set(modules)
    assert len(list(TopologicalSorter(imports).static_order())) == len(modules)  # a circle raises CycleError


def test_no_name_is_given_to_two_classes():
    trees = (ast.parse((ROOT / path).read_bytes()) for path in source_files(PACKAGES[:4]))
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert names and [name for name, count in names.items() if count > 1] == []

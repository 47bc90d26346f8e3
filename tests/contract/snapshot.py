"""Write the snapshots of the imported tree to released/VERSION: `python -m tests.contract.snapshot`."""

import json
import re
import sys
import tempfile
from functools import partial
from pathlib import Path

import vision_scorer
from tests.contract import answers, club, interfaces, stored_files
from tests.contract.compare import RELEASES, overlaid, snapshots
from tests.contract.product import TREE, serving

LINE_LENGTH = 160
# The describers' own keys, which are no names of the product's.
STRUCTURE = {
    *("gives", "required", "default", "choices", "items", "parameters", "body", "keyword", "position"),
    *("bases", "attributes", "methods", "frozen", "status"),
}
SCHEMA_DETAILS = {"answer", "statuses", "types", *interfaces.SCHEMA_LIMITS}  # real answers are pinned instead


def _describe_routes(folder):
    with serving(folder) as http:
        return interfaces.describe_routes(http.get("/openapi.json").json())


# Each snapshot's name, and the function that describes it, given an empty folder to work in.
DESCRIBERS = {
    "python": lambda folder: interfaces.describe_python(),
    "commands": lambda folder: interfaces.describe_commands(),
    "openapi": _describe_routes,
    "answers-photos": answers.describe_photo_routes,
    "answers-matches": answers.describe_match_routes,
    "answers-failures": answers.describe_failures,
    "answers-printed": answers.describe_printed_json,
    "answers-live": answers.describe_live,
    "answers-club": club.describe_club_routes,
    "stored-version-2": stored_files.describe_version_2,
    "stored-batch": stored_files.describe_batch,
    **{
        f"stored-{path.stem}": partial(stored_files.describe_database, path.name)
        for path in sorted(stored_files.STORED.glob("*.sqlite3"))
    },
}


def _documented(value, words, dropped=()):
    """`value` without the keys that are `dropped`, and the names that are not among the manual's `words`."""
    if isinstance(value, list):
        return [_documented(part, words, dropped) for part in value]
    if not isinstance(value, dict):
        return value
    kept = {}
    for key, part in value.items():
        if key in dropped or (key == "parameters" and "frozen" in value):  # only the scorer fills a record
            continue
        if not re.fullmatch(r"[\w.\[\]]+", key) or {*re.findall(r"\w+", key)} <= words:
            kept[key] = _documented(part, words, dropped)
        elif isinstance(part, dict) and part.get("required"):
            kept[key] = {"required": True}  # or it would count as new
    return kept


def _added(earlier, present):
    """What `present` adds to a snapshot or changes in it: the inverse of `compare.overlaid`."""
    if isinstance(earlier, dict) and isinstance(present, dict):
        parts = {key: _added(earlier.get(key), part) for key, part in present.items()}
        return {
            key: part for key, part in parts.items() if key not in earlier or not _is_same(earlier[key], part)
        }
    if isinstance(earlier, list) and isinstance(present, list) and len(earlier) == len(present):
        return list(map(_added, earlier, present))
    return present


def _is_same(earlier, added):
    return overlaid(earlier, added) == earlier


def _to_pin(name, described):
    """What the manual shows of a description, and no earlier release has pinned. `--help` shows each flag."""
    pages = "".join(path.read_text("utf-8") for path in (TREE / "README.md", *TREE.glob("docs/*.md")))
    code = re.findall(r"```.*?```|`[^`]+`|^    [^\n]+", pages, re.S | re.M)
    words = {*re.findall(r"\w+", " ".join(code)), *STRUCTURE}
    described = json.loads(json.dumps(described))
    if name != "commands":
        dropped = SCHEMA_DETAILS if name == "openapi" else ()
        described = {key: _documented(part, words, dropped) for key, part in described.items()}
    return _added([None, *snapshots(name).values()][-1], described)


def _format(value, indent=""):
    """JSON with a line for each small object, so that a difference between releases can be read."""
    text, inner = json.dumps(value), indent + " "
    if len(text) > LINE_LENGTH and isinstance(value, dict):
        lines = (f"{inner}{json.dumps(key)}: {_format(part, inner)}" for key, part in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if len(text) > LINE_LENGTH and isinstance(value, list) and isinstance(value[0], dict):
        return "[\n" + ",\n".join(inner + _format(part, inner) for part in value) + f"\n{indent}]"
    return text


def main():
    """Writes only the snapshots that are missing: one of a release must never follow the code."""
    release = RELEASES / vision_scorer.__version__
    release.mkdir(parents=True, exist_ok=True)
    for name, describe in DESCRIBERS.items():
        if not (path := release / f"{name}.json").exists():
            with tempfile.TemporaryDirectory() as folder:
                pinned = _to_pin(name, describe(Path(folder)))
            path.write_text(_format(pinned) + "\n", encoding="utf-8")
            print(f"Wrote {path.name} from {TREE}", file=sys.stderr)


if __name__ == "__main__":
    main()

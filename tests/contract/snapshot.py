"""Write the snapshots of the imported tree to released/VERSION: `python -m tests.contract.snapshot`."""

import json
import sys
import tempfile
from functools import partial
from pathlib import Path

import vision_scorer
from tests.contract import answers, interfaces, stored_files
from tests.contract.compare import RELEASES
from tests.contract.product import TREE, serving

LINE_LENGTH = 160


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
    "stored-batch": stored_files.describe_batch,
    **{
        f"stored-{path.stem}": partial(stored_files.describe_database, path.name)
        for path in sorted(stored_files.STORED.glob("*.sqlite3"))
    },
}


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
                path.write_text(_format(describe(Path(folder))) + "\n", encoding="utf-8")
            print(f"Wrote {path.name} from {TREE}", file=sys.stderr)


if __name__ == "__main__":
    main()

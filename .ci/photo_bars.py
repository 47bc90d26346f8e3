"""Run the acceptance check on real photos: photo_bars.py CHECK_PY CROKINOLE_COMMAND.

A group passes when it meets its bar. One that does not is held to its entry in photo_floors.json, such as
"side": {"exact": 7, "silent": 0, "flagged": 3}: at least that many exact, at most that many of the others.
"""

import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

FLOORS = Path(__file__).with_name("photo_floors.json")
FIGURES = re.compile(r"(?P<group>\w+) (?P<exact>\d+)/\d+ exact, (?P<silent>\d+) silent, (?P<flagged>\d+)/")


def faults(report: str, floors: dict[str, dict[str, int]]) -> list[str]:
    """The lines of the check's report that meet neither their bar nor their floor."""
    rows = re.findall(r"^(ok|SHORT) +(.*)$", report, re.MULTILINE)
    if not rows:
        return ["the check judged no group"]
    return [words for verdict, words in rows if verdict == "SHORT" and not _holds_floor(words, floors)]


def _holds_floor(words: str, floors: dict[str, dict[str, int]]) -> bool:
    figures = FIGURES.match(words)
    if not figures or figures["group"] not in floors:
        return False
    floor = floors[figures["group"]]
    return int(figures["exact"]) >= floor["exact"] and all(
        int(figures[name]) <= floor[name] for name in ("silent", "flagged")
    )


def main(check: str, command: str) -> int:
    arguments = [sys.executable, "-X", "utf8", check, "photos", "--command", shlex.quote(command)]
    report = subprocess.run(arguments, stdout=subprocess.PIPE, encoding="utf-8").stdout
    print(report, end="")
    found = faults(report, json.loads(FLOORS.read_text(encoding="utf-8")))
    for fault in found:
        print(f"Below both its bar and its floor: {fault}")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))

"""CI lets a group of real photos fall short of its bar only down to its recorded floor."""

import runpy
from pathlib import Path

import pytest

faults = runpy.run_path(str(Path(__file__).parent.parent / ".ci" / "photo_bars.py"))["faults"]
FLOORS = {"side": {"exact": 7, "silent": 1, "flagged": 3}}


@pytest.mark.parametrize(
    ("report", "passes"),
    [
        ("ok    above 33/34 exact, 0 silent, 2/25 plain ones flagged, 9 s", True),
        ("SHORT above 30/34 exact, 0 silent, 2/25 plain ones flagged, 9 s", False),
        ("SHORT side 7/11 exact, 1 silent, 3/6 plain ones flagged, 4 s", True),
        ("SHORT side 6/11 exact, 1 silent, 3/6 plain ones flagged, 4 s", False),
        ("SHORT side 7/11 exact, 2 silent, 3/6 plain ones flagged, 4 s", False),
        ("SHORT side 7/11 exact, 1 silent, 4/6 plain ones flagged, 4 s", False),
        ("SHORT side: 3 results for 11 photos", False),
        ("", False),
    ],
)
def test_a_group_must_meet_its_bar_or_its_floor(report, passes):
    assert (faults(report, FLOORS) == []) == passes

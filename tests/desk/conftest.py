"""What the desk's tests share: results with one doubt of each kind that a round can have."""

import pytest

from tests.support.fake_archive import Archive, doubt_at, played

ROSTER = "file,colour,player\nt #1.mp4,red,Ada\nt #1.mp4,black,Bo\n"
NO_20 = {"totals": {"black": 10, "red": 10}, "twenties": {"black": 0, "red": 0}, "time_s": 110.5}


@pytest.fixture
def archive(monkeypatch, tmp_path):
    """A sure round, two in which red's 20 may not stand, and a part of one."""
    archive = Archive(monkeypatch, tmp_path)
    doubtful = [
        played(start_s, twenties={"red": 1}, doubt=doubt_at(start_s + 10.5))
        | {"alternatives": [NO_20 | {"time_s": start_s + 10.5}]}
        for start_s in (100, 200)
    ]
    archive.video("t #1.mp4", played(0), *doubtful, played(300, complete=False))
    archive.run(roster=ROSTER)
    return archive

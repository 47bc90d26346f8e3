"""A score uses one thread, and leaves the caller's pools as they were."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from vision_scorer.system.threads import THREAD_VARIABLES

SAMPLE = Path(__file__).parents[2] / "sample_images" / "side.jpg"
# Each runs in a new process, as other tests leave threads behind.
WATCHED = f"""
import threading, cv2, threadpoolctl, vision_scorer, vision_scorer.photo as photo

def show():
    print(cv2.getNumThreads(), max((p["num_threads"] for p in threadpoolctl.threadpool_info()), default="-"))

def locate(*_):
    show()
    raise vision_scorer.NoBoardError("None here.")

def score():
    try:
        vision_scorer.score_photo({str(SAMPLE)!r})
    except vision_scorer.NoBoardError:
        pass

photo.locate_board = locate
cv2.setNumThreads(3)
threadpoolctl.threadpool_limits(2)
show()
"""


def printed(program):
    environment = {name: value for name, value in os.environ.items() if name not in THREAD_VARIABLES}
    command = [sys.executable, "-c", program]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout


@pytest.mark.skipif(sys.platform == "darwin", reason="OpenCV and Accelerate do not report a limit there")
def test_a_call_takes_one_thread_and_gives_the_pools_back_even_when_it_fails():
    assert printed(WATCHED + "score(); show()").splitlines() == ["3 2", "1 1", "3 2"]


def test_a_program_with_other_threads_keeps_its_pools():
    before, during = printed(WATCHED + "t = threading.Thread(target=score); t.start(); t.join()").splitlines()
    assert during == before


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems' OpenCV has another kind of pool")
def test_the_command_starts_no_pool():
    program = f"""
import atexit, sys, psutil, vision_scorer.cli
atexit.register(lambda: print(psutil.Process().num_threads()))
sys.argv = ["crokinole", "score", "--json", {str(SAMPLE)!r}]
vision_scorer.cli.main()
"""
    assert printed(program).splitlines()[-1] == "1"

"""The scorer as its users reach it: the command and its server, from whichever tree is imported."""

import csv
import io
import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx

import vision_scorer

TREE = Path(vision_scorer.__file__).parents[1]
SAMPLES = TREE / "sample_images"
TIMEOUT_S = 300  # only ends a hang
_LAUNCHER = """
import runpy, sys, vision_scorer
vision_scorer.__version__ = sys.argv.pop(1)
runpy.run_module("vision_scorer", run_name="__main__")
"""


def start_command(folder, *arguments, version=vision_scorer.__version__, **environment):
    """`crokinole ARGUMENTS` as a process that works in `folder` and calls itself `version`."""
    return subprocess.Popen(
        [sys.executable, "-c", _LAUNCHER, version, *map(str, arguments)],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": str(TREE), "PYTHONUTF8": "1", **environment},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
    )


def run_command(folder, *arguments, status=0, **options):
    """The standard output of a command, which must exit with `status`."""
    with start_command(folder, *arguments, **options) as process:
        try:
            output, errors = process.communicate(timeout=TIMEOUT_S)
        finally:
            process.kill()
    assert process.returncode == status, f"crokinole {arguments} exited with {process.returncode}: {errors}"
    return output


@contextmanager
def serving(folder, *arguments, **environment):
    """A client of `crokinole serve`, on a free loopback port with its matches in `folder`."""
    with start_command(folder, "serve", "--port", 0, "--data", folder, *arguments, **environment) as server:
        try:
            printed = ""
            while not (address := re.search(r"http://127\.0\.0\.1:\d+", printed)):
                line = server.stderr.readline()
                assert line, f"The server did not start: {printed}"
                printed += line
            with httpx.Client(base_url=address[0], timeout=TIMEOUT_S, trust_env=False) as http:
                yield http
        finally:
            server.kill()


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def csv_rows(text):
    """Rows by column name, without the apostrophe that keeps a cell as text in a spreadsheet."""
    rows = csv.DictReader(io.StringIO(text.removeprefix("\ufeff")))
    return [{column: cell.removeprefix("'") for column, cell in row.items()} for row in rows]

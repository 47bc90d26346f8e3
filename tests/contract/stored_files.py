"""Open the files in stored/, and describe every value that the product makes of them."""

import hashlib
import json
import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import vision_scorer
from tests.contract.product import SAMPLES, csv_rows, json_lines, run_command, serving

STORED = Path(__file__).parent / "stored"
WRITTEN_BY = "0.1.0"  # exports name the version
ARCHIVE_CHANGED_S = 1_700_000_000  # a batch knows a file by its size, its first bytes and this time
ADVICE = {"text", "label", "doubts"}  # sentences for people, which may be reworded
# Of version 2, these too are pinned only by their type: more sentences, and marks that need only differ.
OPAQUE = {"message", "blocked", "problem", "rest_text", "labels", "revision", "version"}
VERSION_2 = STORED / "version-2"  # a data folder's database, and the backup that its server gave


def describe_database(name, folder):
    """Every match, round and picture of a stored database, its standings and its three exports."""
    path = shutil.copy(STORED / name, folder / "matches.sqlite3")
    with closing(sqlite3.connect(path)) as database:
        rounds = database.execute("SELECT match_id, id FROM rounds ORDER BY match_id, position").fetchall()
        tables = database.execute("SELECT profile FROM matches WHERE profile NOTNULL ORDER BY id").fetchall()
    with serving(folder) as http:

        def get(route):
            return http.get(f"/v1/matches{route}").raise_for_status()

        described = {"list": get("").json(), "standings": get("/standings?all_nights=true").json()}
        for match_id, round_id in rounds:
            route = f"/{match_id}/rounds/{round_id}"
            described[route] = get(route).json()["round"]
            if described[route]["picture"]:
                described[f"{route}/picture"] = hashlib.sha256(get(f"{route}/picture").content).hexdigest()
    for kind, parse in (("json", json.loads), ("cmn", json.loads), ("csv", csv_rows)):
        arguments = "match", "export", "--format", kind, "--data", folder
        described[kind] = parse(run_command(folder, *arguments, version=WRITTEN_BY))
    described["tables"] = [vision_scorer.Profile.from_json(text).to_dict() for (text,) in tables]
    return _without_advice(described)


def describe_version_2(folder, as_backup=False):
    """Every match, round, picture, person and event of a database with club nights, and their exports."""
    if not as_backup:
        shutil.copy(VERSION_2 / "matches.sqlite3", folder)
    with serving(folder) as http:

        def get(route):
            return http.get(f"/v1{route}").raise_for_status()

        if as_backup:
            backup = (VERSION_2 / "backup.sqlite3").read_bytes()
            http.post("/v1/matches/import", content=backup).raise_for_status()
        described, routes, tables = {}, ["/club/players", "/club/season?best=2"], ["/club/season/export"]
        routes += [f"/matches/{name}?all_nights=true" for name in ("standings", "statistics")]
        tables += [f"/matches/export?kind={kind}&all_nights=true" for kind in ("shots", "players")]
        rounds = [
            f"/matches/quick/rounds/{each['id']}" for each in get("/matches/quick-scores").json()["rounds"]
        ]
        for match in get("/matches?limit=200").json()["matches"]:
            route = f"/matches/{match['id']}"
            described[route] = match | {"open_round": None} if match["event"] else match
            if not match["event"]:
                ids = [each["id"] for each in (*match["rounds"], match["open_round"]) if each] + match[
                    "undone"
                ]
                rounds += [f"{route}/rounds/{round_id}" for round_id in ids]
                described[route] |= {"open_round": match["open_round"] and match["open_round"]["id"]}
        for route in rounds:
            described[route] = get(route).json()["round"]
            if described[route]["picture"]:
                described[f"{route}/picture"] = hashlib.sha256(get(f"{route}/picture").content).hexdigest()
        for event in get("/club/events").json()["events"]:
            routes.append(f"/club/events/{event['id']}")
            tables += [f"{routes[-1]}/export?format={name}" for name in ("standings", "results", "schedule")]
        described |= {route: get(route).json() for route in routes}
        described = _without_advice(described, OPAQUE)
        return described | {route: csv_rows(get(route).text) for route in tables}


def run_stored_batch(folder):
    """Resume the stored batch of two samples, with its roster and corrections. Returns the results folder."""
    results = shutil.copytree(STORED / "batch-1-resume", folder / "results")
    (folder / "archive").mkdir()
    (folder / "archive" / "broken.jpg").write_bytes(b"not a picture")
    for name in ("match.mp4", "side.jpg", "overhead.jpg"):
        os.utime(shutil.copy(SAMPLES / name, folder / "archive"), (ARCHIVE_CHANGED_S,) * 2)
    arguments = "batch", "archive", "--roster", results / "roster.csv", "--workers", 1
    run_command(folder, *arguments, status=1, version=WRITTEN_BY)
    return results


def describe_batch(folder):
    results = run_stored_batch(folder)
    parsers = {".jsonl": json_lines, ".csv": csv_rows, ".json": json.loads}
    names = ("files.jsonl", "rounds.jsonl", "rounds.csv", "standings.csv", "matches.cmn.json")
    described = {name: parsers[Path(name).suffix]((results / name).read_text("utf-8")) for name in names}
    return _without_advice(described) | {"report.html": (results / "report.html").is_file()}


def _without_advice(value, more=()):
    """Advice and error messages become their type's name, so that their fields are still pinned."""
    if isinstance(value, list):
        return [_without_advice(part, more) for part in value]
    if not isinstance(value, dict):
        return value
    is_error = value.keys() == {"code", "message"} and value["code"] == vision_scorer.UnreadableError.code
    reworded = {*ADVICE, *more, *(["message"] if is_error else [])}
    return {
        key: type(part).__name__ if key in reworded else _without_advice(part, more)
        for key, part in value.items()
    }

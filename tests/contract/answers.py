"""Use the product on the samples, and describe the fields and types of all the JSON that it gives."""

import json
import re
from collections import defaultdict

import av
from PIL import Image

import vision_scorer
from tests.contract.product import SAMPLES, json_lines, run_command, serving

PHOTO = SAMPLES / "overhead.jpg"  # red against black
CLIP_S = 6  # of the sample match: its first shot, which is a 20, and time to settle
SIDES = [{"colour": "red", "players": ["Ada"]}, {"colour": "black", "players": ["Bo"]}]
JSON_TYPES = {
    type(None): "null",
    bool: "boolean",
    int: "integer",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
}


def fields_of(answers):
    """The types seen at each path, such as `.players[].total`, in a list of JSON values."""
    types = defaultdict(set)

    def visit(value, path):
        types[path].add(JSON_TYPES[type(value)])
        for name, part in value.items() if isinstance(value, dict) else ():
            visit(part, f"{path}.{name}")
        for part in value if isinstance(value, list) else ():
            visit(part, f"{path}[]")

    for answer in answers:
        visit(answer, "")
    return {path: {"gives": "|".join(sorted(seen))} for path, seen in sorted(types.items()) if path}


def describe_photo_routes(folder):
    image = {"image": PHOTO.read_bytes()}
    with serving(folder) as http:
        table = _ok(http.post("/v1/calibrate", files=image, data={"overlay": "true", "board": "tournament"}))
        given = {"overlay": "true", "twenties": "red=1", "player": "red=Ada", "board": "tournament"}
        scores = [_ok(http.post("/v1/score", files=image, data=data)) for data in ({}, given)]
        pages = {path: _media_type(http.get(path)) for path in ("/", "/scoreboard", "/overlay")}
        health = _ok(http.get("/healthz"))
    answers = {"calibrate": [table], "score": scores, "health": [health]}
    return {name: fields_of(each) for name, each in answers.items()} | {"pages": pages}


def describe_match_routes(folder):
    """Plays a match through every route, then reads it with `crokinole match`."""
    answers = defaultdict(list)
    with serving(folder) as http:

        def ask(method, route, body=None, round_id=None, **request):
            path = route.format(match=match_id, round=round_id)
            answer = _ok(http.request(method, f"/v1/matches{path}", json=body, **request))
            answers[f"{method} /v1/matches{route}"].append(answer)
            return answer

        match_id, one_round, image = None, "/{match}/rounds/{round}", {"image": PHOTO.read_bytes()}
        other_colours = [SIDES[0], SIDES[1] | {"colour": "blue"}]  # so that the photo raises a question
        match = ask("POST", "", {"sides": other_colours, "format": "tournament", "board": "tournament"})
        match_id, first = match["id"], match["open_round"]["id"]
        disc = ask("PUT", f"{one_round}/photo", None, first, files=image)["round"]["discs"][0]
        ask("GET", "/{match}")
        ask("PATCH", one_round, {"disc": {"xy_mm": disc["xy_mm"], "side": 1, "value": 5}}, first)
        ask("PATCH", one_round, {"add_disc": {"xy_px": [800, 1100], "side": 0}, "set_aside": [1, 0]}, first)
        ask("PATCH", one_round, {"colours": ["red", "black"], "status": "played"}, first)
        ask("POST", "/{match}/rounds", {"id": "typed", "board_points": [45, 25], "set_aside": [1, 0]})
        ask("POST", "/{match}/rounds", {"id": "won", "winner": 1})
        ask("DELETE", one_round, None, "won")
        ask("GET", one_round, None, first)
        ask("PUT", "/quick/rounds/{round}/photo", None, "a", files=image)
        ask("PATCH", "/{match}", {"ending": {"kind": "forfeit", "side": 1}})
        for route in (
            "/{match}",
            "",
            "/standings",
            "/formats",
            "/{match}/export",
            "/{match}/export?kind=cmn",
        ):
            ask("GET", route)
        files = {"picture": f"rounds/{first}/picture", "csv": "export?kind=csv"}
        media = {name: _media_type(http.get(f"/v1/matches/{match_id}/{end}")) for name, end in files.items()}
        for command in ("list", "show", "standings"):
            printed = run_command(folder, "match", command, "--json", "--data", folder)
            answers[f"crokinole match {command}"] = json_lines(printed)
        ask("DELETE", "/{match}")
        answers["GET /v1/live"] = [_ok(http.get("/v1/live"))]
    return {name: fields_of(each) for name, each in answers.items()} | {"media types": media}


def describe_failures(folder):
    """The status, code and fields of the answer to each kind of bad request."""
    Image.new("RGB", (320, 240), "grey").save(folder / "bare.png")
    image, as_json = {"image": PHOTO.read_bytes()}, {"Content-Type": "application/json"}
    token = "a-long-enough-token"
    with serving(folder, CROKINOLE_TOKEN=token) as http:
        http.headers["Authorization"] = f"Bearer {token}"
        responses = {
            "not a picture": http.post("/v1/score", files={"image": b"text"}),
            "a picture of nothing": http.post(
                "/v1/score", files={"image": (folder / "bare.png").read_bytes()}
            ),
            "a colour not in play": http.post("/v1/score", files=image, data={"twenties": "green=1"}),
            "not a saved table": http.post("/v1/score", files=image, data={"profile": "{}"}),
            "an unknown field": http.post("/v1/matches", json={"sides": SIDES, "luck": 1}),
            "a broken form": http.post("/v1/score", headers={"Content-Type": "multipart/form-data"}),
            "too much JSON": http.post("/v1/matches", content=b" " * 30_000, headers=as_json),
            "no such match": http.get("/v1/matches/none"),
            "the wrong method": http.get("/v1/score"),
            "no camera": http.post("/v1/live", json={"action": "pause"}),
            "another website": http.post("/v1/live", headers={"Origin": "http://example.invalid"}),
            "the wrong token": http.get("/v1/live", headers={"Authorization": "Bearer other"}),
        }
    return {
        cause: {"status": each.status_code, "code": each.json()["error"]["code"]} | fields_of([each.json()])
        for cause, each in responses.items()
    }


def describe_printed_json(folder):
    """What `--json` prints, and what `score_video` hands to its callbacks."""
    clip, events, progress = _write_clip(folder), [], []
    vision_scorer.score_video(clip, on_event=events.append, on_progress=lambda *times: progress.append(times))

    def printed(*arguments, status=0):
        return fields_of(json_lines(run_command(folder, *arguments, "--json", status=status)))

    return {
        "score": printed("score", PHOTO, "missing.jpg", "--twenties", "red=1", status=1),
        "calibrate": printed("calibrate", PHOTO, "-o", "table.json"),
        "video": printed("video", clip),
        "on_progress": fields_of([list(progress[-1])]),
        "on_event": _by_event((each.to_dict()["event"], each.to_dict()) for each in events),
        "event attributes": {name: True for name in dir(events[0]) if not name.startswith("_")},
    }


def describe_live(folder):
    """What `watch --json` prints, and what a server says as it watches the clip."""
    clip = _write_clip(folder)
    watched = json_lines(run_command(folder, "watch", clip, "--json"))
    with serving(folder, "--camera", clip) as http, http.stream("GET", "/v1/events") as response:
        stream, events = _server_events(response), []

        def read_until(is_last):
            while not events or not is_last(*events[-1]):
                events.append(next(stream))

        match_id = _ok(http.post("/v1/matches", json={"sides": SIDES}))["id"]
        read_until(lambda name, body: name == "match")
        started = _ok(http.post("/v1/live", json={"action": "start", "match": match_id}))
        read_until(lambda name, body: name == "live" and body["state"] == "playing")
        read_until(lambda name, body: name == "live" and body["state"] == "setup")  # the clip has ended
        status, picture = _ok(http.get("/v1/live")), _media_type(http.get("/v1/live/picture"))
        _ok(http.delete(f"/v1/matches/{match_id}"))
        read_until(lambda name, body: name == "deleted")
    return {
        "watch": _by_event((each["event"], each) for each in watched),
        "status": _timing_free(fields_of([started, status])),
        "events": _by_event(event for event in events if event[0] != "beat"),
        "media types": {"picture": picture, "events": _media_type(response)},
    }


def _by_event(events):
    bodies = defaultdict(list)
    for name, body in events:
        bodies[name].append(body)
    return {name: _timing_free(fields_of(each)) for name, each in sorted(bodies.items())}


def _timing_free(fields):
    """Without what depends on which frames a busy computer sees: nulls, and the details of passing doubts."""
    doubts = re.compile(r"(warnings|questions|advice)\[\]")
    return {
        path: {"gives": "|".join(sorted({*facts["gives"].split("|"), "null"}))}
        for path, facts in fields.items()
        if not doubts.search(path)
    }


def _ok(response):
    assert response.status_code == 200, f"{response.request.method} {response.url}: {response.text}"
    return response.json()


def _media_type(response):
    return response.raise_for_status().headers["Content-Type"].partition(";")[0]


def _write_clip(folder):
    path = folder / "clip.mp4"
    with av.open(str(SAMPLES / "match.mp4")) as source, av.open(str(path), "w") as clip:
        stream = clip.add_stream_from_template(source.streams.video[0])
        for packet in source.demux(video=0):
            if packet.dts * packet.time_base > CLIP_S:
                break
            packet.stream = stream
            clip.mux(packet)
    return path


def _server_events(response):
    """(name, body) for each event. Fails when the server has had nothing to say for several heartbeats."""
    name, quiet_beats = None, 0
    for line in response.iter_lines():
        field, _, value = line.partition(": ")
        if field == "event":
            name = value
            quiet_beats = quiet_beats + 1 if name == "beat" else 0
            assert quiet_beats < 5, "An event that was expected has not come."
        elif field == "data":
            yield name, json.loads(value)

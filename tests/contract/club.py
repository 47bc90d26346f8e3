"""Run a club night through every route and command, and describe the fields and types of their JSON."""

from collections import defaultdict

from typer.testing import CliRunner

from tests.contract.answers import fields_of
from tests.contract.interfaces import command_line
from tests.contract.product import json_lines, serving

NAMES = ["Ada", "Bo", "Cy", "Di", "Ed"]
CARD = "/games/1/tables/1/card"
# Each request under an event, in the order of a night. All are answered with the event.
EVENT_WRITES = (
    ("PATCH", "", {"games": 1, "name": "Tuesday"}),
    ("POST", "/players", {"names": "Flo\nGus"}),
    ("POST", "/draw", {"seed": 2}),
    ("PUT", "/games/1", {"state": "playing"}),
    ("PUT", "/clock", {"state": "paused", "remaining_s": 90.5}),
    ("PUT", CARD, {"text": "5-3, 20s 7-4", "replaces": None}),
    ("DELETE", CARD, None),
    ("PUT", CARD, {"points": [4, 2], "twenties": [1, 0], "short": True}),
    ("PUT", "/games/1/tables/2/card", {"text": "4-4"}),
    ("POST", "/playoff", {"size": 2, "third": False, "tie_breaks": [{"by": "lot"}]}),
    ("DELETE", "/playoff", None),
)
COMMANDS = (
    "new Tuesday --tables 1 --games 1 --seed 1",
    "check-in Ada Bo Cy Di",
    "set --minutes 5",
    "leave Di",
    "redraw --seed 2",
    "start",
    "clock pause",
    "card 1 5-3",
    "playoff --size 2",
    *("list", "show", "standings", "codes", "players", "season"),
    *("rename Cy Cyril", "merge Di Bo"),
)


def describe_club_routes(folder):
    answers = defaultdict(list)
    with serving(folder) as http:

        def ask(name, method, path, body=None):
            answer = http.request(method, f"/v1/club{path}", json=body).raise_for_status().json()
            answers[name].append(answer)
            return answer

        event = ask("the event", "POST", "/events", {"id": "e", "tables": 2, "names": NAMES, "seed": 1})
        ids = {player["name"]: player["id"] for player in event["players"]}
        ask("the event", "PATCH", f"/events/e/players/{ids['Di']}", {"present": False})
        ask("the event", "DELETE", f"/events/e/players/{ids['Ed']}")
        for method, path, body in EVENT_WRITES:
            ask("the event", method, f"/events/e{path}", body)
        for path in ("/events", "/events/e/tables/1", "/events/e/codes", "/players", "/season?best=1"):
            ask(f"GET {path}", "GET", path)
        ask("GET /events/e/codes", "POST", "/events/e/codes")
        ask("GET /players", "PATCH", f"/players/{ids['Cy']}", {"name": "Cyril"})
        ask("GET /players", "POST", f"/players/{ids['Di']}/merge", {"into": ids["Bo"]})
        pages = [f"/events/e/export?format={name}" for name in ("page", "cards", "schedule-page")]
        media = {
            path: http.get(f"/v1/club{path}").raise_for_status().headers["Content-Type"].partition(";")[0]
            for path in (*pages, "/events/e/export", "/events/e/codes/page", "/season/export?format=page")
        }
        ask("DELETE /events/e", "DELETE", "/events/e?matches=keep")
    for command in COMMANDS:
        done = CliRunner().invoke(
            command_line(), ["event", *command.split(), "--json", "--data", str(folder / "other")]
        )
        assert done.exit_code == 0, f"{command}: {done.output}"
        printed = json_lines(done.stdout)
        is_event = printed[0].keys() >= {"games", "settings"}
        answers["a printed event" if is_event else f"crokinole event {command.split()[0]}"] += printed
    return {name: fields_of(each) for name, each in answers.items()} | {"media types": media}

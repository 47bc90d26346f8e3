"""Print the JSON Schema of the API's answers that the pages read, from which `make lint` makes their types.

Each is found by its route, so that the pages do not depend on what Python calls it.
"""

import json
import tempfile

from vision_scorer.desk.service import DeskService
from vision_scorer.server.app import create_app
from vision_scorer.server.routes import add_routes

MATCH, EVENT = "/v1/matches/{match_id}", "/v1/club/events/{event_id}"
ROUND = MATCH + "/rounds/{round_id}"
ROUTES = {
    "match": ("get", MATCH),
    "matches": ("get", "/v1/matches"),
    "quickScores": ("get", "/v1/matches/quick-scores"),
    "formats": ("get", "/v1/matches/formats"),
    "standings": ("get", "/v1/matches/standings"),
    "statistics": ("get", MATCH + "/statistics"),
    "round": ("get", ROUND),
    "report": ("get", ROUND + "/report"),
    "conflicts": ("get", "/v1/conflicts"),
    "live": ("post", "/v1/live"),
    "cameras": ("get", "/v1/cameras"),
    "cameraAddress": ("get", EVENT + "/tables/{table}/camera/address"),
    "videoReceipt": ("post", EVENT + "/tables/{table}/camera/video"),
    "event": ("get", EVENT),
    "events": ("get", "/v1/club/events"),
    "table": ("get", EVENT + "/tables/{table}"),
    "stagePreview": ("post", EVENT + "/stages/{stage}/preview"),
    "playoffPreview": ("post", EVENT + "/playoff/preview"),
    "codes": ("get", EVENT + "/codes"),
    "checkIn": ("post", EVENT + "/players/preview"),
    "people": ("get", "/v1/club/players"),
    "practice": ("get", "/v1/practices/{practice_id}"),
    "practices": ("get", "/v1/practices"),
    "trend": ("get", "/v1/practices/trend"),
    "desk": ("get", "/v1/desk"),
    "deskSaved": ("post", "/v1/desk/{key}/answers"),
    "season": ("get", "/v1/club/season"),
}


def tuple_as_list(schema: dict) -> dict:
    """json2ts does not know `prefixItems`. The API's tuples are points and sizes, so a list says enough."""
    return {"type": "array", "items": schema["prefixItems"][0]} if "prefixItems" in schema else schema


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        app = create_app(data=folder)
        add_routes(
            app, "The desk", DeskService, lambda request: request.app.state.desk
        )  # only to be described
        api = app.openapi()
    bodies = {name: api["paths"][path][method]["responses"]["200"] for name, (method, path) in ROUTES.items()}
    bodies["roundEdit"] = api["paths"][ROUND]["patch"]["requestBody"]
    properties = {name: body["content"]["application/json"]["schema"] for name, body in bodies.items()}
    schema = json.dumps({"title": "Api", "properties": properties, "components": api["components"]})
    print(json.dumps(json.loads(schema, object_hook=tuple_as_list)))


if __name__ == "__main__":
    main()

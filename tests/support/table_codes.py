"""A club night on a server with a token, and the codes of its tables."""

import sqlite3
from contextlib import closing
from urllib.parse import parse_qs, urlsplit

from tests.support.http_client import ADA_AND_BO, HttpClient
from vision_scorer.server.app import create_app

TOKEN = "a-token-for-these-tests"
ORGANISER = {"headers": {"authorization": f"Bearer {TOKEN}"}}
EVENT = "/v1/club/events/night"
TYPED = {"id": "one", "board_points": [45, 25]}


class Night(HttpClient):
    """Two tables in their second game, beside another event and a plain match."""

    def __init__(self, folder):
        super().__init__(create_app(data=folder, token=TOKEN))
        for event_id in ("other", "night"):
            body = {"id": event_id, "names": ["Ada", "Bo", "Cy", "Di"], "games": 4}
            self.organise("POST", "/v1/club/events", body)
            self.organise("PUT", f"/v1/club/events/{event_id}/games/1", {"state": "playing"})
        self.start_game(2)
        self.plain = self.organise("POST", "/v1/matches", {"sides": ADA_AND_BO})["id"]
        links = self.organise("GET", f"{EVENT}/codes")
        urls = {link["table"]: link["url"] for link in links["tables"]} | {"tv": links["room"]}
        self.codes = {who: parse_qs(urlsplit(url).query)["table"][0] for who, url in urls.items()}

    def organise(self, method, path, body=None):
        return self.json(method, path, body, **ORGANISER)

    def start_game(self, game):
        self.organise("PUT", f"{EVENT}/games/{game}", {"state": "playing"})

    def match(self, game, table, event=EVENT):
        return self.organise("GET", event)["games"][game - 1]["tables"][table - 1]["match"]

    def holding(self, who):
        return {"params": {"table": self.codes[who]}}

    def stored(self):
        with closing(sqlite3.connect(self.app.state.store.database.path)) as db:
            return list(db.iterdump())

"""A club event in a data folder, with a clock that tests move by hand."""

import uuid

from tests.support.stored_matches import import_backup
from vision_scorer.club.service import ClubService
from vision_scorer.matches.backups import write_backup
from vision_scorer.matches.service import MatchService
from vision_scorer.matches.store import MatchStore

NAMES = [
    "Ada",
    "Bo",
    "Cy",
    "Di",
    "Ed",
    "Flo",
    "Gus",
    "Hal",
    "Ivy",
    "Jo",
    "Kit",
    "Lu",
    "Mo",
    "Ned",
    "Oz",
    "Pia",
]
EVENING_S = 1_773_514_800.0  # 19:00 UTC on 14 March 2026


class Night:
    """`heard` gathers the ids of the events that were announced."""

    def __init__(self, folder, event_id="night"):
        self.folder, self.id, self.now_s, self.heard = folder, event_id, EVENING_S, []
        self.store = MatchStore(folder, on_event_change=self.heard.append)
        self.club = ClubService(self.store, now=lambda: self.now_s)
        self.matches = MatchService(self.store, None)

    def create(self, names=4, **settings):
        names = NAMES[:names] if isinstance(names, int) else names
        return self.club.create_event({"id": self.id, "names": names, "seed": 1, **settings})

    @property
    def event(self):
        return self.club.get_event(self.id)

    def person(self, name):
        return next(each["id"] for each in self.club.list_people()["players"] if each["name"] == name)

    def table(self, game, number):
        return self.event["games"][game - 1]["tables"][number - 1]

    def start(self, game=None):
        return self.club.set_game(self.id, game or self.event["next_game"], {"state": "playing"})

    def take_back(self, game):
        return self.club.set_game(self.id, game, {"state": "planned"})

    def card(self, game, table, text, **more):
        return self.club.put_card(self.id, game, table, {"text": text, **more})

    def set_present(self, name, present):
        return self.club.set_presence(self.id, self.person(name), {"present": present})

    def type_rounds(self, game, table, winners):
        match_id = self.table(game, table)["match"]
        played = len(self.matches.get_match(match_id)["rounds"])
        for number, winner in enumerate(winners, played + 1):
            self.matches.add_round(match_id, {"id": f"r{number}", "winner": winner})
        return match_id

    def back_up(self):
        write_backup(self.store, path := self.folder / f"{uuid.uuid4()}.sqlite3")
        return path

    def restore(self, backup):
        return import_backup(self.store, backup)

    def settle(self, conflict, choice):
        self.club.settle_conflicts({"choices": {conflict.id: choice}})

    def play(self, games=1, **more):
        """Start and card the next games. The side that is first in the alphabet wins 6-2, with three 20s."""
        for _ in range(games):
            event = self.start()
            for table in event["games"][event["current_game"] - 1]["tables"]:
                first, second = (side["name"] for side in table["sides"])
                text = "6-2, 20s 3-0" if first < second else "2-6, 20s 0-3"
                event = self.card(event["current_game"], table["table"], text, **more)
        return event


def seating(game):
    """Each table's two sides, by name."""
    return [tuple(side["name"] for side in table["sides"]) for table in game["tables"]]


def seated(game):
    return {
        player["name"] for table in game["tables"] for side in table["sides"] for player in side["players"]
    }


def column(event, key):
    return {row["name"]: row[key] for row in event["standings"]["rows"]}

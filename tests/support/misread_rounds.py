"""A watched round that was scored wrongly, stored with its picture, replay and log."""

import gzip
from dataclasses import replace

from tests.support import fake_scores
from tests.support.observations import Script, black, red
from vision_scorer.game.options import GameRules
from vision_scorer.matches.match import Replay, RoundLog, RoundPicture
from vision_scorer.matches.service import MatchService
from vision_scorer.watching.observation_log import log_bytes

SECRET = "Secret"  # in every name, address and tag that must stay out of a report
JPEG = fake_scores.encoded(fake_scores.picture())


def misread_round(store):
    """A round of red 35 and black 15 by its log, which was stored without red's 20. Returns its path."""
    one, other = red(40, 0), black(-40, 0)
    script = Script().twenty("red").shot("black", other).shot("red", other, one).shot("black", other, one)
    script.wait(30).hand().wait(5).twenty("black")
    seen, log = script.rounds(2)[0], log_bytes(GameRules(2, 2, "touching"), script.log)
    players = tuple(replace(player, name=SECRET, set_aside=0) for player in seen.players)
    reading = replace(seen, source=f"rtsp://{SECRET}.test/", players=players, board=fake_scores.score().board)
    stored = {
        "picture": RoundPicture("picture", (0, 0, 10, 10), JPEG),
        "replay": Replay("replay", (10, 10), 1, ((4.0,),), jpeg=JPEG),
        "log": RoundLog("log", gzip.compress(log)),
    }
    sides = [{"players": [SECRET], "colour": "red"}, {"players": ["Bo"], "colour": "black"}]
    match_id = MatchService(store).start_match({"sides": sides})["id"]
    store.change_round(
        match_id,
        "watched",
        lambda old: replace(old, record=replace(old.record, reading=reading), **stored),
        create=True,
    )
    return f"/v1/matches/{match_id}/rounds/watched"

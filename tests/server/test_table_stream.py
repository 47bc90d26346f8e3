"""What a table's code and the TV's code hear of the event stream."""

import asyncio
import json
import re
from contextlib import asynccontextmanager

import pytest

from tests.support.table_codes import TYPED, Night
from vision_scorer.server import events

TIMEOUT_S = 60  # only so that a hang fails


@pytest.fixture
def night(tmp_path):
    return Night(tmp_path)


@asynccontextmanager
async def listening(night, who):
    """Yields a function that gives each next event's name and id, and None once the stream has ended."""
    heard = asyncio.Queue()

    async def send(message):
        for name, body in re.findall(r"event: (\w+)\ndata: (.*)", message.get("body", b"").decode()):
            heard.put_nowait((name, json.loads(body).get("id")))

    scope = {"type": "http", "scheme": "http", "method": "GET", "path": "/v1/events", "headers": []}
    scope["query_string"] = f"table={night.codes[who]}".encode()
    stream = asyncio.create_task(night.app(scope, asyncio.Event().wait, send))
    stream.add_done_callback(lambda _: heard.put_nowait(None))
    yield lambda: asyncio.wait_for(heard.get(), TIMEOUT_S)
    stream.cancel()


def test_a_tables_stream_follows_its_table_and_ends_with_its_code(night):
    state, club = night.app.state, ("club", "night")
    mine, other = night.match(2, 1), night.match(2, 2)

    async def listen():
        async with listening(night, 1) as table, listening(night, "tv") as tv:
            assert [await table(), await table(), await tv()] == [club, ("match", mine), club]
            state.matches.add_round(night.plain, TYPED)
            state.club.edit_event("other", {"name": "Elsewhere"})
            for name, match in (("live", mine), ("deleted", mine), ("shot", other), ("sunk", other)):
                state.events.publish(name, {"id": match, "match": match})
            state.matches.add_round(other, TYPED)
            state.matches.add_round(mine, TYPED)
            assert [await table() for _ in range(3)] == [club, ("match", mine), club]
            assert [await tv(), await tv()] == [club, club]

            following = state.club.set_game("night", 3, {"state": "playing"})["games"][2]["tables"][0][
                "match"
            ]
            state.matches.undo_round(mine, "one")
            assert [await table() for _ in range(3)] == [club, ("match", following), club]
            state.club.new_codes("night")
            state.matches.add_round(following, TYPED)
            assert await table() is None
            assert {await tv(), await tv()} <= {club, None}

    asyncio.run(listen())


def test_a_table_hears_its_own_camera_and_shots_and_the_tv_its_events_cameras(night):
    publish = night.app.state.events.publish
    places = {"a": ("other", 1), "b": (None, None), "c": ("night", 2), "d": ("night", 1)}

    async def listen():
        async with listening(night, 1) as table, listening(night, "tv") as tv:
            await table(), await table(), await tv()
            publish("sunk", {"id": "20", "match": night_match})
            for camera, (event, number) in places.items():
                publish("camera", {"id": camera, "event": event, "table": number})
            assert [await table(), await table()] == [("sunk", "20"), ("camera", "d")]
            assert [await tv(), await tv()] == [("camera", "c"), ("camera", "d")]

    night_match = night.match(2, 1)
    asyncio.run(listen())


def test_a_busy_room_does_not_put_off_a_tables_heartbeat(night, monkeypatch):
    monkeypatch.setattr(events, "HEARTBEAT_S", 0.05)

    async def listen():
        async with listening(night, "tv") as tv:
            await tv()
            beat = asyncio.create_task(tv())
            while not beat.done():
                night.app.state.events.publish("shot", {"match": "another"})
                await asyncio.sleep(0.001)
            assert beat.result() == ("beat", None)

    asyncio.run(listen())

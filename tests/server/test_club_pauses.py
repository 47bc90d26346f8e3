"""In a large room, a club event's changes in quick succession are told as one."""

import asyncio
from unittest.mock import Mock

import pytest

from vision_scorer.server import events


@pytest.mark.parametrize(
    ("listeners", "expected"),
    [(events.UNPACED_STREAMS, ["a", "a", "b", "a", "a"]), (60, ["a", "b", "a", "a"])],
)
def test_no_change_goes_untold_and_a_small_room_hears_each(monkeypatch, listeners, expected):
    pauses, room = [], events.Events()
    monkeypatch.setattr(events, "Timer", lambda _, end, ids: Mock(start=lambda: pauses.append((end, *ids))))

    async def listen():
        streams = [room.stream("", list) for _ in range(listeners)]
        for stream in streams:
            await anext(stream)
        for event_id in "aaba":
            room.publish_club(event_id)
        for end, event_id in pauses:
            end(event_id)
        room.publish_club("a")
        room.publish("beat", {})
        heard = []
        while "beat" not in (text := await anext(streams[-1])):
            heard.append(text.split('"')[3])
        return heard

    assert asyncio.run(listen()) == expected

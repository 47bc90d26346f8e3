"""`crokinole watch`: a live source's frames go to the engine, and what happens goes to the terminal."""

import signal
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from vision_scorer.cli import terminal
from vision_scorer.cli.play import PlayOptions, make_watcher
from vision_scorer.cli.rounds import clock, round_lines, tally
from vision_scorer.game.events import Event
from vision_scorer.media.cameras import Feed, open_feed, public_name
from vision_scorer.results import Round
from vision_scorer.video import with_names
from vision_scorer.watcher import Watcher

LOOK_UP_S = 0.2  # how often a silent source is checked on, and so how soon Ctrl-C takes effect


class Commentary:
    """Prints events, as JSON lines or as a line for each change that a player cares about."""

    def __init__(self, players: Mapping[str, str] | None, as_json: bool) -> None:
        self._players, self._as_json = players, as_json
        self._rounds = 0
        self._tally = ""

    def events(self, events: Iterable[Event]) -> None:
        for event in events:
            if event.score:
                event = replace(event, score=with_names(event.score, self._players))  # type: ignore[arg-type]
            if self._as_json:
                terminal.say_json(event.to_dict())
            else:
                for line in self._lines(event):
                    terminal.say(line)

    def source_changed(self, feed: Feed, is_live: bool, time_s: float) -> None:
        if self._as_json:
            terminal.say_json(
                {"event": "source_back" if is_live else "source_lost", "time_s": round(time_s, 2)}
            )
        elif is_live:
            terminal.tell(f"{feed.name} is back.")
        else:
            terminal.tell(f"{feed.name} has stopped sending. Reconnecting; the round is kept.")

    def _lines(self, event: Event) -> Iterator[str]:
        when = clock(event.time_s)
        if event.kind == "round" and isinstance(event.score, Round):
            self._rounds += event.score.complete
            self._tally = ""
            yield from round_lines(event.score, self._rounds)
            return
        if event.kind == "board_found":
            yield f"{when}  Board found"
        elif event.kind == "board_lost":
            yield f"{when}  Board out of view"
        elif event.shot and event.shot.valid is False:
            yield f"{when}  That looked like a foul by {event.shot.player}"
        if isinstance(event.score, Round):
            now = tally(event.score) + ("  (to be checked)" if event.score.needs_review else "")
            if now != self._tally:
                self._tally = now
                yield f"{when}  {now}"


def watch_source(source: str, options: PlayOptions, as_json: bool) -> bool:
    """Watch until the source ends or a signal says to stop. False when it could not be watched."""
    name = public_name(source)
    watcher, commentary = make_watcher(options, name), Commentary(options["players"], as_json)
    try:
        with open_feed(source) as feed, _stop_requests() as asked_to_stop:
            terminal.tell(f"Watching {name}, and looking for the board. Ctrl-C stops.")
            _follow(feed, watcher, commentary, asked_to_stop)
            commentary.events(watcher.finish())
    except Exception as error:
        terminal.report_failure(name, error, as_json)
        return False
    return True


def _follow(feed: Feed, watcher: Watcher, commentary: Commentary, asked_to_stop: Callable[[], bool]) -> None:
    is_live, time_s = True, 0.0
    while feed.state != "ended" and not asked_to_stop():
        if frame := feed.read(LOOK_UP_S):
            time_s = frame.time_s
            if not is_live:
                commentary.source_changed(feed, is_live := True, time_s)
            commentary.events(watcher.feed(frame))
        elif is_live and feed.state == "reconnecting":
            commentary.source_changed(feed, is_live := False, time_s)


@contextmanager
def _stop_requests() -> Iterator[Callable[[], bool]]:
    """Ctrl-C and SIGTERM are only noted, so that the engine is never left halfway through a frame."""
    noted: list[int] = []

    def note(number: int, _: object) -> None:
        if noted:  # asked twice
            raise KeyboardInterrupt
        noted.append(number)

    before = {number: signal.signal(number, note) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield lambda: bool(noted)
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)

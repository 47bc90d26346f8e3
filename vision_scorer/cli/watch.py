"""`crokinole watch`: feed a live source's frames to a Watcher, and print its events."""

import signal
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from vision_scorer.channel.clock import clock
from vision_scorer.cli import terminal
from vision_scorer.cli.camera_passwords import warn_of_typed_passwords, with_passwords
from vision_scorer.cli.play_options import PlayOptions, make_watcher
from vision_scorer.cli.round_text import round_lines, totals_text, warning_lines
from vision_scorer.game.events import Event
from vision_scorer.media.addresses import public_name
from vision_scorer.media.cameras import Feed, open_feed
from vision_scorer.results import Round
from vision_scorer.video import with_names
from vision_scorer.watching.watcher import Watcher

READ_TIMEOUT_S = 0.2  # how often a silent source is checked on, and so how soon Ctrl-C takes effect


class EventPrinter:
    """Prints events, as JSON lines or as a line for each change that a player cares about."""

    def __init__(self, players: Mapping[str, str] | None, as_json: bool) -> None:
        self._players, self._as_json = players, as_json
        self._round_number = 0
        self._last_totals = ""

    def print_events(self, events: Iterable[Event]) -> None:
        for event in events:
            if event.score:
                event = replace(event, score=with_names(event.score, self._players))  # type: ignore[arg-type]
            if self._as_json:
                terminal.print_json(event.to_dict())
            else:
                for line in self._lines(event):
                    terminal.print_result(line)

    def print_source_state(self, feed: Feed, is_live: bool, time_s: float) -> None:
        if self._as_json:
            terminal.print_json(
                {"event": "source_back" if is_live else "source_lost", "time_s": round(time_s, 2)}
            )
        elif is_live:
            terminal.print_status(f"{feed.name} is back.")
        else:
            terminal.print_status(f"{feed.name} has stopped sending. Reconnecting; the round is kept.")

    def _lines(self, event: Event) -> Iterator[str]:
        when = clock(event.time_s)
        if event.kind == "round" and isinstance(event.score, Round):
            self._round_number += event.score.complete
            self._last_totals = ""
            yield from round_lines(event.score, self._round_number)
            return
        if event.kind == "board_found":
            yield f"{when}  Board found"
            yield from (
                warning_lines(each for each in event.score.warnings if each.code == "several_boards")
                if event.score
                else ()
            )
        elif event.kind == "board_lost":
            yield f"{when}  Board out of view"
        elif event.shot and event.shot.valid is False:
            yield f"{when}  That looked like a foul by {event.shot.player}"
        if isinstance(event.score, Round):
            totals = totals_text(event.score) + ("  (to be checked)" if event.score.needs_review else "")
            if totals != self._last_totals:
                self._last_totals = totals
                yield f"{when}  {totals}"


def watch_source(source: str, options: PlayOptions, as_json: bool) -> bool:
    """Watch until the source ends or a signal says to stop. False when it could not be watched."""
    warn_of_typed_passwords([source])
    source = with_passwords(source)
    name = public_name(source)
    watcher, printer = make_watcher(options, name), EventPrinter(options["players"], as_json)
    try:
        with open_feed(source) as feed, _stop_requests() as stop_requested:
            terminal.print_status(f"Watching {name}, and looking for the board. Ctrl-C stops.")
            _read_until_stopped(feed, watcher, printer, stop_requested)
            printer.print_events(watcher.finish())
    except Exception as error:
        terminal.report_failure(name, error, as_json)
        return False
    return True


def _read_until_stopped(
    feed: Feed, watcher: Watcher, printer: EventPrinter, stop_requested: Callable[[], bool]
) -> None:
    is_live, time_s = True, 0.0
    while feed.state != "ended" and not stop_requested():
        if frame := feed.read(READ_TIMEOUT_S):
            time_s = frame.time_s
            if not is_live:
                printer.print_source_state(feed, is_live := True, time_s)
            printer.print_events(watcher.feed(frame))
        elif is_live and feed.state == "reconnecting":
            printer.print_source_state(feed, is_live := False, time_s)


@contextmanager
def _stop_requests() -> Iterator[Callable[[], bool]]:
    """Yield a function that is true once Ctrl-C or SIGTERM has come, so that no frame is left half done."""
    received: list[int] = []

    def on_signal(number: int, _: object) -> None:
        if received:  # asked twice
            raise KeyboardInterrupt
        received.append(number)

    old_handlers = {number: signal.signal(number, on_signal) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield lambda: bool(received)
    finally:
        for number, handler in old_handlers.items():
            signal.signal(number, handler)

"""`crokinole review`: the desk at which a batch's doubts are answered."""

import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from vision_scorer.cli import terminal
from vision_scorer.cli.listening import LOOPBACK, PortOption, listen, run_server
from vision_scorer.cli.match_options import DataFolder
from vision_scorer.cli.match_tables import added_lines

DEFAULT_PORT = 8020  # not that of `serve`, which may be running. Fixed, so that an open page finds it again


def review(
    data: DataFolder,
    results: Annotated[
        Path, typer.Argument(metavar="RESULTS", help="The folder that 'crokinole batch' wrote.")
    ] = Path("results"),
    port: PortOption = DEFAULT_PORT,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address, and open no browser.")
    ] = False,
) -> None:
    """Answer a batch's doubts in the browser, beside the video, and name and publish its matches."""
    from vision_scorer.batch.club_matches import matches_to_add
    from vision_scorer.desk.service import DeskService
    from vision_scorer.server.desk_app import create_desk_app

    def add_to_club() -> list[str]:
        return added_lines(data.open_club().add_footage(matches_to_add(results)))

    def close() -> None:
        desk.close()
        if problem := desk.review.outputs_problem:
            terminal.print_status(f"Every answer is saved, but the report and CSVs may lack some. {problem}")
        if desk.has_outdated_videos():
            terminal.print_status("What was published is out of date. Review again, and choose Publish.")

    with listen(LOOPBACK, port, "--port") as listener:
        with terminal.usage_errors():
            desk = DeskService(results, add_to_club)
        url = f"http://{LOOPBACK}:{listener.getsockname()[1]}"
        terminal.print_status(f"Reviewing on {url} (Ctrl-C stops it; every answer is saved at once)")
        if not no_browser:  # on a thread, since a browser in the terminal does not return
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        run_server(create_desk_app(desk, close), listener, desk.stop)

"""`crokinole rescore`: score reports of wrong scores again, carrying on past those that fail."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from vision_scorer.cli import flags, terminal
from vision_scorer.system.printable import printable

EXIT_STILL_WRONG = 3


def rescore(
    reports: Annotated[list[str], typer.Argument(metavar="REPORT", help="Reports, or folders of reports.")],
    as_json: flags.JsonOption = False,
) -> None:
    """Say whether files from "This score is wrong" now score rightly.

    The exit status is 0 when all do, 3 when one is still wrong, and 1 when one cannot be read.
    """
    outcomes = []
    for source in (path for argument in reports for path in _reports_in(argument) or [argument]):
        try:
            outcomes.append(_rescore_one(source, as_json))
        except Exception as error:
            terminal.report_failure(source, error, as_json)
            outcomes.append(terminal.EXIT_FAILED)
    if len(outcomes) > 1 and not as_json:
        terminal.print_result(f"{outcomes.count(0)} of {len(outcomes)} are now right.")
    raise typer.Exit(terminal.EXIT_FAILED if terminal.EXIT_FAILED in outcomes else max(outcomes))


def _reports_in(folder: str) -> list[str]:
    """The zips and unpacked reports directly inside a folder, unless it is an unpacked report itself."""
    from vision_scorer.media.discovery import list_folder
    from vision_scorer.reports.report_file import SUMMARY

    def is_unpacked(path: str) -> bool:
        return os.path.isfile(os.path.join(path, SUMMARY))

    with suppress(OSError):
        if not is_unpacked(folder):
            return [
                path for path in list_folder(folder) if path.lower().endswith(".zip") or is_unpacked(path)
            ]
    return []


def _rescore_one(source: str, as_json: bool) -> int:
    """Print one report's outcome, and return its exit status."""
    from vision_scorer.reports.report_file import read_report

    report, members = read_report(Path(source))

    from vision_scorer.reports.rescoring import score_again  # after the reading, so that a refusal is quick

    now = score_again(report, members)
    tallies = {"right": report.right.totals, "given": report.given.totals, "now": now.totals}
    by_colour = {
        name: each and dict(zip(report.colours, each, strict=True)) for name, each in tallies.items()
    }
    if as_json:
        kind = "watched" if report.watched_s else "photo"
        about = {"source": source, "kind": kind, "scorer_version": report.scorer_version}
        terminal.print_json(about | {"is_right": now.is_right, "needs_review": now.needs_review} | by_colour)
    else:
        verdict = "now right" if now.is_right else "still wrong"
        lines = [f"{source}: {verdict}{', and it asks for review' if now.needs_review else ''}"]
        for name, totals in by_colour.items():
            words = (
                ", ".join(f"{colour} {total}" for colour, total in totals.items()) if totals else "no score"
            )
            lines.append(f"  {name.capitalize():<6} {words}")
        terminal.print_result("\n".join(map(printable, lines)))
    return 0 if now.is_right else EXIT_STILL_WRONG

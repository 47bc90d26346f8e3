"""The steps and the files as the page shows them."""

import math
from collections.abc import Iterator, Sequence
from urllib.parse import urlencode

from vision_scorer.batch.results_folder import ResultsFolder
from vision_scorer.desk.choices import naming_teams, option_of, question_json, sides_json, uncorrected
from vision_scorer.desk.schemas import DeskFileJson, DeskResultsJson, StepJson, StretchJson
from vision_scorer.desk.steps import ReviewStep
from vision_scorer.draw.report import STATUSES
from vision_scorer.draw.report_play import pictured_badges
from vision_scorer.matches.archive import FootageMatch, FootageRound
from vision_scorer.results import REVIEW_CODES, Round
from vision_scorer.rules.matches import Team

BEFORE_S, AFTER_S = 2.0, 3.0  # around a moment: enough to see the shot, and the discs come to rest
MOST_MOMENTS = 4  # in one loop. With more doubts than that, the whole round is worth watching
UNKNOWN_COLOURS = ("black", "red")  # to start from, for a round in a file that shows none


def results_json(folder: ResultsFolder, steps: Sequence[ReviewStep]) -> DeskResultsJson:
    """Every step, and what the page's forms offer."""
    documents: list[StepJson] = []
    match_id, match_count = "", 0
    for step in steps:
        if step.kind == "match":
            match_id, match_count = step.id, match_count + bool(step.match.label)
        documents.append(_step_json(folder, step, match_id, match_count))
    sides = [team.players for step in steps for team in step.match.setup.teams]
    sides += [side.players for listed in folder.run.listed for side in listed.sides]
    names = sorted({Team("", players).name for players in sides if players})
    return DeskResultsJson(steps=documents, files=list(_files(folder, steps)), names=names)


def _step_json(folder: ResultsFolder, step: ReviewStep, match_id: str, match_number: int) -> StepJson:
    match, round_ = step.match, step.round
    span, own = round_ and round_.spans[0], round_ if step.kind == "round" else None
    sides = sides_json(match.teams_in(own), option_of(own.record)) if own else sides_json(naming_teams(step))
    question = question_json(step)
    for listed in [sides, *(choice["sides"] for choice in question["choices"])]:
        for side, badge in zip(listed, pictured_badges(own) if own else (), strict=False):
            side["badge"] = badge
    moments = _doubted_moments(own) if own else _opening_moments(step)
    whole = list(_whole(folder, step))
    last = round_ and round_.spans[-1]
    picture = last and last.number is not None and urlencode({"file": last.file, "number": last.number})
    return StepJson(
        **question,
        id=step.id,
        version=step.version,
        kind=step.kind,
        match=match_id,
        title=_round_title(match, own) if own else _title(step, match_number),
        label=step.label,
        status=STATUSES[own.export_status] if own else _outcome(match) if step.kind == "match" else "",
        score=_dashed([side["total"] for side in sides]) if own else _match_score(step),
        sides=sides,
        twenties_known=not own or own.record.twenties_known,
        counts=own.id in match.states if own else bool(match.label),
        is_open=step.is_open,
        is_answered=bool(step.saved),
        actions=step.actions,
        file=span.file if span else None,
        start_s=span.start_s if span else None,
        loops=_stretches(folder, moments),
        whole=whole,
        whole_from_s=max(whole[0]["start_s"], (span.start_s or 0) - BEFORE_S) if whole and span else None,
        picture=f"v1/desk/picture?{picture}" if picture else None,
    )


def _dashed(numbers: Sequence[int]) -> str:
    return "\N{EN DASH}".join(map(str, numbers))


def _title(step: ReviewStep, number: int) -> str:
    """A match whose label only names its file goes by its number."""
    label = step.match.label
    if step.kind == "start":
        return "A new match?" if step.is_open else "The same match"
    if not label:
        return "No match"
    if step.round and label.startswith(step.round.spans[0].file):
        return f"Match {number}"
    return f"Match {label}" if label.isdigit() else label


def _round_title(match: FootageMatch, round_: FootageRound) -> str:
    if state := match.states.get(round_.id):
        return f"Game {state.game}, round {state.number}" if state.game > 1 else f"Round {state.number}"
    return {"fragment": "Part of a round", "discarded": "Discarded"}.get(round_.export_status, "Not counted")


def _match_score(step: ReviewStep) -> str:
    has_score = step.kind == "match" and step.match.scored
    return ", ".join(_dashed(game.points) for game in step.match.state.games) if has_score else ""


def _outcome(match: FootageMatch) -> str:
    if match.state.winner is not None:
        return f"{match.setup.teams[match.state.winner].name} won"
    return "Drawn" if match.state.finished else "Unfinished"


def _doubted_moments(round_: FootageRound) -> list[tuple[str, float | None]]:
    """The file and the time of what its choices turn on, or else of its final position."""
    reading, last = uncorrected(round_).reading, round_.spans[-1]
    moments = [(doubt.file, doubt.time_s) for doubt in round_.checks] + [
        (span.file, warning.time_s)
        for span in round_.spans
        for warning in (span.reading.warnings if span.reading else ())
        if warning.code in REVIEW_CODES
    ]
    if isinstance(reading, Round) and len(round_.spans) == 1:  # across two files, a time names neither
        moments[:0] = [(last.file, each.time_s) for each in reading.alternatives]
    end = last.file, last.start_s if last.end_s is None else last.end_s
    return [end if time_s is None else (file, time_s) for file, time_s in moments] or [end]


def _opening_moments(step: ReviewStep) -> list[tuple[str, float | None]]:
    """The first shots, after the end of the round before when the question is whether a match starts."""
    if step.round is None:
        return []
    first, is_start = step.round.spans[0], step.kind == "start" or step.asks_about_start
    ending = [(span.file, span.end_s) for span in step.before.spans[-1:]] if is_start and step.before else []
    return [*ending, (first.file, first.start_s)]


def _stretches(folder: ResultsFolder, moments: Sequence[tuple[str, float | None]]) -> list[StretchJson]:
    """The seconds around the first few moments, in order. Those that overlap are one."""
    files = [file for file, _ in moments]
    timed = list(dict.fromkeys((file, time_s) for file, time_s in moments if time_s is not None))
    stretches: list[StretchJson] = []
    for file, time_s in sorted(timed[:MOST_MOMENTS], key=lambda each: (files.index(each[0]), each[1])):
        start_s = time_s - BEFORE_S
        if stretches and stretches[-1]["file"] == file and start_s <= stretches[-1]["end_s"]:
            start_s = stretches.pop()["start_s"]
        stretches += _within_file(folder, file, start_s, time_s + AFTER_S)
    return stretches


def _whole(folder: ResultsFolder, step: ReviewStep) -> Iterator[StretchJson]:
    """A round with the pauses on both sides of it, where any round that was missed would be."""
    for span in step.round.spans if step.round else ():
        if span.start_s is not None:
            ends_s = [e.end_s for e in (step.before.spans if step.before else ()) if e.file == span.file]
            starts_s = [e.start_s for e in (step.after.spans if step.after else ()) if e.file == span.file]
            start_s = min([span.start_s - BEFORE_S, *(each or 0.0 for each in ends_s or [0.0])])
            end_s = max([(span.end_s or span.start_s) + AFTER_S, *filter(None, starts_s or [math.inf])])
            yield from _within_file(folder, span.file, start_s, end_s)


def _within_file(folder: ResultsFolder, file: str, start_s: float, end_s: float) -> list[StretchJson]:
    """As much of a stretch as the video has, which may be none."""
    source = folder.sources.by_name.get(file)
    start_s, end_s = max(0.0, start_s), min(end_s, (source and folder.outcome_of(source).duration_s) or 0.0)
    return [StretchJson(file=file, start_s=round(start_s, 2), end_s=round(end_s, 2))] * (start_s < end_s)


def _files(folder: ResultsFolder, steps: Sequence[ReviewStep]) -> Iterator[DeskFileJson]:
    """Those that were found, and those that only the roster names."""
    teams = {step.round.spans[0].file: step.match.setup.teams for step in steps if step.round}
    for part in (part for part in folder.run.parts if part.sides and part.file not in teams):
        teams[part.file] = tuple(Team(side.colour, side.players) for side in part.sides)
    for name in dict.fromkeys([*folder.sources.by_name, *teams]):
        source = folder.sources.by_name.get(name)
        sides = sides_json(teams.get(name) or [*map(Team, UNKNOWN_COLOURS)])
        yield DeskFileJson(name=name, is_video=source is None or source.kind == "video", sides=sides)

"""A results folder's matches as the club's database takes them, with the reason for any that it must not."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from vision_scorer.batch.results_folder import open_results
from vision_scorer.batch.sources import content_stamp
from vision_scorer.errors import BadOptionError
from vision_scorer.matches.archive import FootageMatch, FootageRound, full_clock
from vision_scorer.matches.footage import BatchMatches, FileSpan, MatchToAdd, RoundToAdd, as_loaded
from vision_scorer.matches.loading import START_YEARS
from vision_scorer.matches.match import Setup
from vision_scorer.matches.pictures import digest_of
from vision_scorer.rules.formats import FORMATS
from vision_scorer.rules.names import side_key

_REVIEW = "with 'crokinole review', and add it again."

FORMATS_OF_PLAYERS = {FORMATS[name].players: FORMATS[name] for name in ("tournament", "tournament-doubles")}


def matches_to_add(folder: Path) -> BatchMatches:
    """The corrected matches of a batch's results. Raises ScorerError, as `open_results` does."""
    results = open_results(folder)
    stamps = {source.name: content_stamp(source.stamp) for source in results.run.sources}
    matches = results.matches(saved := results.corrections())
    rounds = [each for match in matches for each in match.listed]
    corrected = [_spans((r for r in m.listed if any(c.is_at(r) for c in saved)), stamps) for m in matches]
    return BatchMatches(
        digest_of(os.fsencode(folder.resolve())),
        frozenset(span.content_stamp for span in _spans(rounds, stamps)),
        tuple(span for own in corrected for span in own),
        tuple(_to_add(m, stamps, own) for m, own in zip(matches, corrected, strict=True) if m.scored),
    )


def _spans(rounds: Iterable[FootageRound], stamps: Mapping[str, str]) -> tuple[FileSpan, ...]:
    """A file that is missing, for which a person added a round, goes by its name."""
    return tuple(
        FileSpan(stamps.get(span.file, span.file), span.start_s or 0.0, span.end_s or span.start_s or 0.0)
        for each in rounds
        for span in each.spans
    )


def _to_add(match: FootageMatch, stamps: Mapping[str, str], corrected: tuple[FileSpan, ...]) -> MatchToAdd:
    return MatchToAdd(
        match.label,
        match.started,
        _setup(match),
        tuple(RoundToAdd(_spans([each], stamps), as_loaded(each.record)) for each in match.placed),
        corrected,
        match.game.event_id if match.game else None,
        match.game.game if match.game else None,
        _problem(match),
    )


def _setup(match: FootageMatch) -> Setup:
    """Between two sides, rounds that were given no format are a tournament game of that length."""
    format, teams = match.setup.format, match.setup.teams
    if format.name not in FORMATS:
        seen = max(facts.discs_each or 0 for facts in match.facts)
        players = tuple(max(1, len(side_key(team.players))) for team in teams)
        known = FORMATS_OF_PLAYERS.get(players, format)
        format = replace(known, players=players, rounds=format.rounds, discs=seen or format.discs)
    return Setup(format, teams)


def _problem(match: FootageMatch) -> str | None:
    """Why a stored match would give a result that may be wrong, and what to do. None if it would not.

    The scorer's own doubts are no problem: they are stored, and a round that they could change waits.
    """
    if match.questions:
        return f"{match.questions[0].message} Answer that {_REVIEW}"
    if not all(team.players for team in match.setup.teams):
        return f"A side has no name. Name it in a roster or {_REVIEW}"
    if match.end_in_doubt:
        return f"Where it ends is in doubt. Answer that {_REVIEW}"
    if match.gaps:
        return f"Rounds may be missing: {match.gaps[0]}. Add the file to the batch, or its rounds {_REVIEW}"
    for each in match.listed:
        span = each.spans[0]
        where = span.file + ("" if span.start_s is None else f" at {full_clock(span.start_s)}")
        if each.export_status == "fragment":
            return f"The round in {where} was not seen whole. Score or discard it {_REVIEW}"
        if each.status == "played" and each.checks:
            return f"{where}: {each.checks[0].message} Settle that {_REVIEW}"
        if each.status == "played" and not each.record.twenties_known:
            return f"The 20s in {where} are unknown. Give them in a roster or {_REVIEW}"
    if match.started.year not in START_YEARS:
        return f"Its file is dated {match.started:%Y-%m-%d}, which cannot be stored."
    try:
        match.setup.check()
    except BadOptionError as error:
        return f"{error.message} Correct that {_REVIEW}"
    return None

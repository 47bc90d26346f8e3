"""A corrected match as the rounds that its videos show, each with the match's score before and after."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from vision_scorer.channel.rounds import FRAGMENT_TITLE, FilmedRound, MatchScore
from vision_scorer.matches.archive import ContinuedShot, FootageMatch, FootageRound
from vision_scorer.matches.corrected_play import corrected_play
from vision_scorer.results import Round, Shot, Sunk
from vision_scorer.rules.matches import RoundState


class FilmedMatch(NamedTuple):
    """All that is published of a match."""

    label: str  # empty for rounds that have no result and belong to no match
    names: tuple[str, ...]  # of its sides
    rounds: list[tuple[str, FilmedRound]]  # in order, each with its file


def filmed_match(match: FootageMatch) -> FilmedMatch:
    """Photographed rounds only count towards the score, and discarded ones are left out."""
    rounds = [
        each
        for round_, before, after in _with_match_scores(match)
        for each in _filmed_halves(match, round_, before, after)
    ]
    return FilmedMatch(match.label, tuple(team.name for team in match.setup.teams), rounds)


def _with_match_scores(
    match: FootageMatch,
) -> Iterator[tuple[FootageRound, MatchScore | None, MatchScore | None]]:
    """Each round that is not discarded, with the score before and after. A doubt lasts to the match's end."""
    is_doubtful = (
        bool(match.gaps)
        or any(question.kind == "start" for question in match.questions)
        or any(round_.in_doubt for round_ in match.late)  # then an earlier one may be a warm-up
    )
    after: MatchScore | None = None
    for round_ in (each for each in match.listed if each.action != "discard"):
        state, before = match.states.get(round_.id), after
        if state:
            before = _score_before(match, state, is_doubtful)
            after = _score_after(match, state, is_doubtful or round_.in_doubt)
        elif after:
            after = replace(after, is_doubtful=is_doubtful or round_.in_doubt)
        is_doubtful |= round_.in_doubt
        yield (round_, before, after) if round_.fits_match else (round_, None, None)


def _score_before(match: FootageMatch, state: RoundState, is_doubtful: bool) -> MatchScore:
    points = tuple(own - paid for own, paid in zip(state.points, state.paid, strict=True))
    title = f"Game {state.game}" if match.setup.format.games > 1 else "Match"
    return MatchScore(title, points, is_doubtful, _games_won(match, state.game - 1))


def _score_after(match: FootageMatch, state: RoundState, is_doubtful: bool) -> MatchScore:
    rounds, winner = match.state.rounds, match.state.winner
    is_last_of_game = not any(each.game == state.game and each.number > state.number for each in rounds)
    games = _games_won(match, state.game if is_last_of_game else state.game - 1)
    score = replace(_score_before(match, state, is_doubtful), points=state.points, games=games)
    if not (match.declared and match.state.finished and state is rounds[-1]):
        return score
    outcome = "The match is drawn" if winner is None else f"{match.setup.teams[winner].name} wins the match"
    return replace(score, outcome=outcome, is_doubtful=is_doubtful or match.end_in_doubt)


def _games_won(match: FootageMatch, game_count: int) -> tuple[int, ...] | None:
    """By each side, of the first so many games. None in a match of one game."""
    format, winners = match.setup.format, [game.winner for game in match.state.games[:game_count]]
    return tuple(map(winners.count, range(format.sides))) if format.games > 1 else None


def _filmed_halves(
    match: FootageMatch, round_: FootageRound, before: MatchScore | None, after: MatchScore | None
) -> Iterator[tuple[str, FilmedRound]]:
    """What each video shows of a round. Of one that a camera split, the result is in the second half."""
    record, play = round_.record, corrected_play(round_.record)
    title = "Extra round" if round_.status == "played" else FRAGMENT_TITLE
    if state := match.states.get(round_.id):
        title = f"Game {state.game}, round" if match.setup.format.games > 1 else "Round"
        title += f" {state.number}"
    earlier_sunk: list[Sunk] | None = None
    for span in round_.spans:
        if span.start_s is None:
            continue
        is_continued = span is not round_.spans[0]
        shots = [
            Shot(shot.time_s, shot.player, shot.valid, removed=shot.removed, tallies=shot.tallies)
            for shot in play.shots
            if isinstance(shot, ContinuedShot) == is_continued
        ]
        seen = span.reading.sunk if isinstance(span.reading, Round) else ()
        sunk = [twenty for twenty in seen if twenty in play.sunk]
        played = FilmedRound(
            f"{title}, continued" if is_continued else title,
            tuple(team.name for team in match.teams_in(round_)),
            record.colours,
            record.owners,
            span.start_s,
            span.end_s,
            record.result.totals if round_.status == "played" and span is round_.spans[-1] else None,
            record.result.twenties,
            shots,
            sunk,
            is_doubtful=bool(round_.doubts),
            has_every_twenty=play.has_every_twenty,
            earlier_sunk=earlier_sunk,
            match_before=before,
            match_after=after,
        )
        yield span.file, played
        earlier_sunk = sunk

"""From runs of rounds to matches, standings and each player's record."""

import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime

from vision_scorer.batch.sequences import RoundSequence
from vision_scorer.draw.archive_results import ArchiveMatch, ArchiveResults, ArchiveRound, Note, PlayerRecord
from vision_scorer.rules.formats import Format
from vision_scorer.rules.matches import Match, RoundResult, Team, play_match, split_into_matches
from vision_scorer.rules.names import name_key, side_key
from vision_scorer.rules.sides import MIN_SIDES, PLACEHOLDERS
from vision_scorer.rules.standings import rank_entrants

# A match's id follows from its file and its label, so that it stays the same from run to run.
ID_SPACE = uuid.UUID("6f0c7b52-3a0e-4c59-9d0b-5be1c4a7e8d3")


def fill_tables(results: ArchiveResults, runs: Iterable[RoundSequence], order: Sequence[str]) -> None:
    labels: Counter[str] = Counter()
    for run in runs:
        results.entries += run.entries
        results.matches += _matches(run, labels)
    named = [played for played in results.matches if any(team.players for team in played.match.teams)]
    ranked = [played for played in named if all(team.players for team in played.match.teams)]
    results.reasons = [f"{played.label}: {reason}" for played in named for reason in played.reasons]
    unsure = {
        _who(team.name) for played in named if played.reasons for team in played.match.teams if team.players
    }
    rows = rank_entrants([played.match for played in ranked], order)
    results.standings, results.order = [(row, _who(row.name) in unsure) for row in rows], tuple(order)
    results.players = _records(named or results.matches)
    if named:
        loose = Counter(
            entry.file
            for entry in results.entries
            if entry.counts and entry.seated and not entry.sides[0].players
        )
        results.notes += [
            Note(file, f"The roster names no players for {counted(count, 'round')} here.")
            for file, count in loose.items()
        ]


def counted(count: int, thing: str) -> str:
    return f"{count} {thing}{'' if count == 1 else 'es' if thing.endswith('ch') else 's'}"


def _who(name: str) -> frozenset[str]:
    return frozenset(side_key([name]))


def _matches(run: RoundSequence, labels: Counter[str]) -> Iterator[ArchiveMatch]:
    counting = [entry for entry in run.entries if entry.counts]
    if not (counting or run.rostered):
        return
    sides = max(MIN_SIDES, len(run.seats), *(len(entry.sides) for entry in counting[:1]))
    format = run.format or Format(
        "rounds", "Its rounds, paid 2, 1 or 0", "rank", (1,) * sides, 12, rounds=max(1, len(counting))
    )
    tallies = [_result(entry, format) for entry in counting]
    groups = [tuple(tallies)] if run.label or not tallies else split_into_matches(format, tallies)
    recorded = {stretch.file: stretch.recorded for stretch in run.stretches}
    waiting = iter(run.entries)
    for number, group in enumerate(groups, 1):
        own: list[ArchiveRound] = []
        for _ in group:  # a round that does not count goes with the next that does
            own.append(next(waiting))
            while not own[-1].counts:
                own.append(next(waiting))
        own += waiting if number == len(groups) else ()
        file = own[0].file if own else run.stretches[0].file
        label = run.label or file
        labels[label] += 1
        label += f" ({labels[label]})" if labels[label] > 1 else ""
        when = recorded.get(file) or next(filter(None, recorded.values()), None)
        started = datetime.fromisoformat(when) if when else datetime.now(UTC)
        match_id = str(uuid.uuid5(ID_SPACE, f"{file}\n{label}\n{when}"))
        yield _play(run, label, Match(match_id, started, format, _teams(run, format, own), group), own)


def _result(entry: ArchiveRound, format: Format) -> RoundResult:
    if len(entry.sides) != format.sides:
        message = f"This round has {len(entry.sides)} sides, but its match has {format.sides}."
        entry.doubts, entry.seated = (*entry.doubts, Note(entry.file, message, entry.end_s)), False
    if not entry.seated:
        return RoundResult(None, (0,) * format.sides, waiting=True)
    return RoundResult(
        tuple(side.total for side in entry.sides), tuple(side.twenties for side in entry.sides)
    )


def _teams(run: RoundSequence, format: Format, own: Sequence[ArchiveRound]) -> tuple[Team, ...]:
    teams = [Team(seat.colour, seat.players) for seat in run.seats]
    teams += next(([Team(s.colour) for s in e.sides[len(teams) :]] for e in own if e.seated), [])
    return (*teams, *map(Team, PLACEHOLDERS))[: format.sides]


def _play(run: RoundSequence, label: str, match: Match, own: Sequence[ArchiveRound]) -> ArchiveMatch:
    state = play_match(match)
    rounds = iter(state.rounds)
    for entry in own:
        entry.match = label
        if entry.counts and (played := next(rounds, None)):
            entry.state = None if played.result.waiting else played
        elif entry.counts:
            message = "The match was already decided, so this round does not count. Discard it, or a warm-up."
            entry.doubts += (Note(entry.file, message, entry.start_s),)
    reasons = [
        stretch.gap
        for stretch in run.stretches
        if stretch.gap and not any(entry.hand == "added" for entry in stretch.entries)
        # A game that reached its end lost nothing to a file that breaks off after it.
        if not (stretch.entries and stretch is run.stretches[-1] and run.format and state.finished)
    ]
    if doubtful := sum(entry.in_doubt for entry in own):
        reasons.append(f"{counted(doubtful, 'round')} in doubt")
    if unknown := sum(entry.counts and not entry.twenties_known for entry in own):
        reasons.append(f"20s unknown in {counted(unknown, 'round')}")
    if not state.finished:
        reasons.append("unfinished" if match.rounds else "no round was found")
    if any(team.players for team in match.teams) and not all(team.players for team in match.teams):
        reasons.append("a side has no player in the roster")
    return ArchiveMatch(
        label, match, state, tuple(own), tuple(reasons), run.rostered or run.format is not None
    )


def _records(matches: Sequence[ArchiveMatch]) -> list[PlayerRecord]:
    """Partners share their side's rounds and 20s. With nobody named, each colour is a player."""
    records: dict[str, PlayerRecord] = {}
    for played in matches:
        for entry in played.entries:
            for side, team in zip(entry.sides, played.match.teams, strict=False) if entry.state else ():
                for name in team.players or (team.name,):
                    record = records.setdefault(name_key(name), PlayerRecord(name))
                    record.rounds += 1
                    record.won += side is entry.winner
                    record.twenties += side.twenties * entry.twenties_known
                    record.rounds_with_twenties += entry.twenties_known
                    record.partial |= bool(played.reasons)
    return sorted(records.values(), key=lambda record: (-record.won, name_key(record.name)))

"""A stored match as the facts that statistics are made of, with every correction applied."""

import operator
from dataclasses import replace

from vision_scorer.matches.corrected_play import corrected_play
from vision_scorer.matches.match import Setup, StoredMatch
from vision_scorer.matches.questions import is_dismissed
from vision_scorer.matches.round import RoundRecord
from vision_scorer.results import Round
from vision_scorer.rules.matches import RoundState, Team
from vision_scorer.rules.names import partners
from vision_scorer.rules.round_facts import RoundFacts, doubted_twenties_s, has_every_shot


def match_facts(stored: StoredMatch) -> list[RoundFacts]:
    """The facts of each of `stored.state.rounds`: none for a round that is open, undone or after the end.

    A card overrides what it contradicts: who won the rounds, or the 20s.
    """
    facts = [
        _round_facts(stored.setup, state, played.record)
        for state, played in zip(stored.state.rounds, stored.played, strict=False)
    ]
    if not (card := stored.card):
        return facts
    state = stored.state
    fits = operator.eq if state.finished else operator.le  # a card may add rounds that nobody entered
    points = state.games_won if stored.setup.format.games > 1 else state.points
    if not all(map(fits, points, card.points)):
        facts = [replace(each, result=replace(each.result, waiting=True)) for each in facts]
    if not all(map(fits, state.twenties, card.twenties)):
        facts = [replace(each, twenties_known=False, twenties_overridden=True) for each in facts]
    return facts


def _round_facts(setup: Setup, state: RoundState, record: RoundRecord) -> RoundFacts:
    is_winner_only = state.result.totals is None and not record.corrections.extra_twenties
    facts = RoundFacts(
        tuple(map(_team, setup.teams, record.colours)),
        state.result,
        hammer=state.hammer,
        paid=state.paid if setup.format.pays == "rank" else None,
        discs_each=setup.format.discs,
        twenties_known=record.twenties_known and not (is_winner_only and record.reading is None),
    )
    return _with_shots(facts, record, record.reading) if isinstance(record.reading, Round) else facts


def _team(team: Team, colour: str) -> Team:
    """A side in one round. One with no players keeps the match's name for it, whatever colour it played."""
    return Team(colour, tuple(person for name in team.names for person in partners(name)) or team.names)


def _with_shots(facts: RoundFacts, record: RoundRecord, reading: Round) -> RoundFacts:
    sides_of = {word: side for word, side in record.owners.items() if word not in record.unmatched_colours}
    answered = [warning for warning in reading.warnings if is_dismissed(record, reading, warning)]
    return replace(
        facts,
        shots=corrected_play(record).shots,
        sides_of=sides_of,
        has_every_shot=has_every_shot(reading.complete, reading.warnings),
        doubted_s=doubted_twenties_s(reading.warnings),
        answered_s=doubted_twenties_s(answered),
        source=reading.source,
    )

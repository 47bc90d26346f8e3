"""Add up a batch's matches, one at a time: the counts, the standings and the players' statistics."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from vision_scorer.batch.match_results import AFTER_MATCH
from vision_scorer.matches.archive import ArchiveResults, FootageMatch, Note
from vision_scorer.matches.exports import cmn_refusal
from vision_scorer.results import Rate
from vision_scorer.rules.names import side_key
from vision_scorer.rules.round_facts import RoundFacts
from vision_scorer.rules.standings import rank_entrants
from vision_scorer.rules.statistics import statistics
from vision_scorer.system.plurals import counted


def add_totals(results: ArchiveResults, matches: Iterable[FootageMatch], has_names: bool) -> None:
    """Fill in the totals of `results`. If the roster `has_names`, a match with none is not in them."""
    unnamed_rounds: Counter[str] = Counter()

    def counted_facts() -> Iterator[list[RoundFacts]]:
        for match in matches:
            _count_rounds(results, match)
            if has_names and not (match.setup.teams[0].players or match.expected):
                unnamed_rounds.update(each.spans[0].file for each in match.scored if each.fits_match)
            is_named = any(team.players for team in match.setup.teams)
            if is_named or match.expected:
                results.partial_reasons += [f"{match.label}: {reason}" for reason in match.partial_reasons]
            results.partial_keys.update(key for names in match.expected for key in _keys(names))
            if has_names and not is_named:
                continue
            _count_players(results, match)
            yield match.facts

    rows = statistics(counted_facts())
    results.players = sorted(rows, key=lambda row: (-row.rounds_won.count, side_key([row.name])))
    played = [each.match for each in results.matches if each.label]
    ranked = [match for match in played if all(team.players for team in match.teams)]
    results.standings = rank_entrants(ranked, results.order)
    for reason, number in Counter(filter(None, map(cmn_refusal, played))).items():
        results.notes.append(Note("matches.cmn.json", f"{reason} So it leaves out {number}."))
    for file, number in unnamed_rounds.items():
        results.notes.append(Note(file, f"The roster names no players for {counted(number, 'round')} here."))


def _count_rounds(results: ArchiveResults, match: FootageMatch) -> None:
    results.counts.update(
        rounds=len(match.listed),
        scored=len(match.scored),
        questions=len(match.questions),
        in_doubt=sum(each.in_doubt for each in match.listed),
        corrected=sum(each.action is not None for each in match.listed),
        twenties_unknown=sum(not each.record.twenties_known for each in match.placed),
    )
    places = (each.spans[0] for each in match.late if not each.in_doubt)
    results.notes += [Note(span.file, AFTER_MATCH, span.start_s) for span in places]
    spans = {each.id: each.spans[0] for each in match.listed}
    for _, round_id, message in match.questions:
        results.notes.append(Note(spans[round_id].file, message, spans[round_id].start_s))


def _keys(names: Sequence[str]) -> set[tuple[str, ...]]:
    """The `side_key` of a side, and of each of its players."""
    return {side_key(names), *(side_key([name]) for name in names)}


def _count_players(results: ArchiveResults, match: FootageMatch) -> None:
    """Add a match's 20s to each of its pairs and players, and mark them if it is partial."""
    fitting = (each for each in match.placed if each.fits_match)
    sure = [each.record.result for each in fitting if each.record.twenties_known and not each.in_doubt]
    for side, team in enumerate(match.setup.teams):
        twenties = sum(result.twenties[side] for result in sure)
        for key in _keys(team.names):
            before = results.twenties.get(key, Rate(0, 0))
            results.twenties[key] = Rate(before.count + twenties, before.of + len(sure))
            if match.partial_reasons:
                results.partial_keys.add(key)

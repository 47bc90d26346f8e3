"""Watch simulated lifelike games, and count the rounds that are wrong and ask for no review.

    python -m benchmarks.robustness.rounds [--games N] [--work DIR]

A round is `exact` when it is reported complete, with the right totals, 20s and disc values, and `flagged`
when it asks for review, right or wrong. A complete round that asks for none is `silent` when it is wrong,
matches no true round, or merges or splits true ones. So is a true round of which nothing is reported. A part
of a round is neither exact nor silent. A flagged round is `offered` when its true totals and 20s are those
given, or those of an alternative.

The exit status is 1 unless none is silent, at least 95% of those flagged are offered and, of the rounds whose
play was all in view, at least 95% are exact and at most a fifth are flagged.
"""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from benchmarks.support.games import scored_games
from training.simulate.truth import TrueRound
from vision_scorer import Round
from vision_scorer.errors import UnknownSideError
from vision_scorer.rules.sides import match_sides

LEAST_EXACT, MOST_FLAGGED = 0.95, 0.2  # shares of the rounds whose play was all in view
LEAST_OFFERED = 0.95  # share of the flagged rounds
OVERLAP_WITHIN_S = 0.5  # a report of a single shot has no length, and may be timed a little early
WHOLE_WITHIN_S = 2.0  # a report that reaches this near the first and last shots covers the whole round


@dataclass(frozen=True)
class Verdict:
    """What became of one true round, or of a reported round that matches none."""

    number: int | None  # of the true round, from 1; None when there is none
    troubles: tuple[str, ...]
    in_view: bool  # it is a true round, and its play was all in view
    exact: bool
    flagged: bool
    silent: bool
    offered: bool  # it is flagged, and one tap can give it the true score
    faults: tuple[str, ...]
    codes: tuple[str, ...]  # of the reported warnings


def judge(truth: Sequence[TrueRound], rounds: Sequence[Round]) -> list[Verdict]:
    """A verdict on each of a game's true rounds, then one on each reported round that overlaps none."""
    verdicts = []
    for number, played in enumerate(truth, 1):
        reports = [seen for seen in rounds if _gap_s(played, seen) <= OVERLAP_WITHIN_S]
        judged = [(seen, _faults(truth, played, seen, reports)) for seen in reports]
        verdict = _verdict(played, judged)
        offered = any(seen.needs_review and _offers(played, seen) for seen in reports)
        verdict = replace(verdict, number=number, in_view=played.all_in_view, offered=offered)
        verdicts.append(verdict if reports else replace(verdict, silent=True, faults=("not reported",)))
    for seen in rounds:
        nearest = min(truth, key=partial(_gap_s, seen=seen))
        if _gap_s(nearest, seen) > OVERLAP_WITHIN_S:
            verdicts.append(_verdict(nearest, [(seen, [f"{_described(seen)} was never played"])]))
    return verdicts


def _verdict(played: TrueRound, judged: Sequence[tuple[Round, list[str]]]) -> Verdict:
    """The verdict on some reports, each with its faults."""
    return Verdict(
        number=None,
        troubles=played.troubles,
        in_view=False,
        exact=any(not faults for _, faults in judged),
        flagged=any(seen.needs_review for seen, _ in judged),
        silent=any(faults and seen.complete and not seen.needs_review for seen, faults in judged),
        offered=False,
        faults=tuple(fault for _, faults in judged for fault in faults),
        codes=tuple(dict.fromkeys(warning.code for seen, _ in judged for warning in seen.warnings)),
    )


def _offers(played: TrueRound, seen: Round) -> bool:
    """Whether the true totals and 20s are those of `seen`, or of one of its alternatives."""
    colours = [player.colour for player in seen.players]
    try:
        sides = match_sides(colours, played.totals, len(colours)).by_word
    except UnknownSideError:
        return False
    true = dict.fromkeys(colours, (0, 0))
    true |= {sides[word]: (total, played.twenties[word]) for word, total in played.totals.items()}
    return true == {player.colour: (player.total, player.twenties) for player in seen.players} or any(
        true == {colour: (total, other.twenties[colour]) for colour, total in other.totals.items()}
        for other in seen.alternatives
    )


def _gap_s(played: TrueRound, seen: Round) -> float:
    """The time between a true round and a reported one; negative when they overlap."""
    return max(played.start_s, seen.start_s) - min(played.end_s, seen.end_s)


def _described(seen: Round) -> str:
    return f"{'a round' if seen.complete else 'part of a round'} from {seen.start_s:g} to {seen.end_s:g} s"


def _faults(
    truth: Sequence[TrueRound], played: TrueRound, seen: Round, reports: Sequence[Round]
) -> list[str]:
    """What is wrong with `seen`, which is one of the `reports` that overlap the true round."""
    if not seen.complete:
        return [_described(seen)]
    if sum(_gap_s(other, seen) <= OVERLAP_WITHIN_S for other in truth) > 1:
        return [f"{_described(seen)} merges rounds"]
    is_whole = max(seen.start_s - played.start_s, played.shots[-1].time_s - seen.end_s) <= WHOLE_WITHIN_S
    if sum(other.complete for other in reports) > 1 or (len(reports) > 1 and not is_whole):
        return [f"{_described(seen)} splits it"]
    return _score_faults(played, seen)


def _score_faults(played: TrueRound, seen: Round) -> list[str]:
    """Differences in totals, 20s and disc values. Sides are matched as a user's colour words are."""
    colours = [player.colour for player in seen.players]
    try:
        sides = match_sides(colours, played.totals, len(colours)).by_word
    except UnknownSideError:
        return [f"called the sides {' and '.join(colours)}, not {' and '.join(played.totals)}"]
    faults = [
        f"gave {player.total} to a third side, {player.colour}"
        for player in seen.players
        if player.total and player.colour not in sides.values()
    ]
    for word, total in played.totals.items():
        player = seen.players[colours.index(sides[word])]
        values = sorted(
            disc.value for disc in seen.discs if disc.player == player.colour and 0 < disc.value < 20
        )
        for name, found, wanted in (
            ("total", player.total, total),
            ("20s", player.twenties, played.twenties[word]),
            ("discs", values, list(played.values[word])),
        ):
            if found != wanted:
                faults.append(f"{word} {name} {found}, not {wanted}")
    return faults


def unmet_bars(verdicts: Sequence[Verdict]) -> list[str]:
    """A sentence for each bar that these verdicts miss."""
    in_view = [verdict for verdict in verdicts if verdict.in_view]
    silent = sum(verdict.silent for verdict in verdicts)
    exact, flagged = sum(verdict.exact for verdict in in_view), sum(verdict.flagged for verdict in in_view)
    asked, offered = sum(v.flagged for v in verdicts), sum(v.offered for v in verdicts)
    bars = {
        f"{silent} silent, and none may be.": silent == 0,
        f"{exact} of the {len(in_view)} in view exact, and {LEAST_EXACT:.0%} must be.": (
            exact >= LEAST_EXACT * len(in_view)
        ),
        f"{flagged} of the {len(in_view)} in view flagged, and at most {MOST_FLAGGED:.0%} may be.": (
            flagged <= MOST_FLAGGED * len(in_view)
        ),
        f"{offered} of the {asked} flagged offer the true score, and {LEAST_OFFERED:.0%} must.": (
            offered >= LEAST_OFFERED * asked
        ),
    }
    return [sentence for sentence, is_met in bars.items() if not is_met]


def table(verdicts: Sequence[Verdict]) -> str:
    """A Markdown table of the outcomes by trouble. A round is counted under each of its troubles."""
    names = sorted({name for verdict in verdicts for name in verdict.troubles})
    rows = {name: [verdict for verdict in verdicts if name in verdict.troubles] for name in names}
    rows |= {"all in view": [verdict for verdict in verdicts if verdict.in_view], "all": list(verdicts)}
    lines = ["| Trouble | rounds | exact | flagged | offered | silent |", "|---" * 6 + "|"]
    for name, row in rows.items():
        outcomes = [(v.number is not None, v.exact, v.flagged, v.offered, v.silent) for v in row]
        counts = (str(sum(outcome[column] for outcome in outcomes)) for column in range(5))
        lines.append(f"| {name} | {' | '.join(counts)} |")
    return "\n".join(lines)


def _line(name: str, verdict: Verdict) -> str:
    outcome = "Silent" if verdict.silent else "Flagged" if verdict.flagged else "Faulty"
    outcome += ", not offered" * (verdict.flagged and not verdict.offered)
    where = f"game {name}" + (f" round {verdict.number}" if verdict.number else "")
    unseen = ["not all in view"] if verdict.number and not verdict.in_view else []
    return (
        f"{outcome}: {where} ({', '.join([*verdict.troubles, *unseen])}): "
        f"{'; '.join(verdict.faults) or 'right'} [{', '.join(verdict.codes)}]"
    )


def main() -> int:
    verdicts = []
    for game in scored_games(__doc__):
        for verdict in judge(game.truth, game.rounds):
            verdicts.append(verdict)
            if verdict.faults or verdict.flagged:
                print(_line(game.name, verdict), flush=True)
    unmet = unmet_bars(verdicts)
    print(table(verdicts), *unmet, sep="\n")
    return int(bool(unmet))


if __name__ == "__main__":
    sys.exit(main())

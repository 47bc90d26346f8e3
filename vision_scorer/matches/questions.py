"""Each doubt in a round as one question, and whether its answer could change what the round pays."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product

from vision_scorer.errors import BadOptionError
from vision_scorer.matches.alternatives import Option, score_options, with_option, wording
from vision_scorer.matches.round import CorrectedDisc, DiscCorrection, Dismissal, RoundRecord, place_name
from vision_scorer.matches.wording import retake_helps, rings_help, rule_text, warning_text
from vision_scorer.results import REVIEW_CODES, Point, Round, Score, ScoreWarning
from vision_scorer.rules.formats import Format
from vision_scorer.rules.matches import pay_round
from vision_scorer.rules.round import HOLE_POINTS

MAX_OUTCOMES = 64  # with more ways to answer than this, they are not all tried: the round waits
MAX_REASONS_SHOWN = 2  # more would not fit a phone's screen
SAME_PLACE_SHARE = 0.02  # of the picture's width: about a disc's radius
COUNTED_TWICE = "counted_twice"  # the code of the question about a 20 that was tapped in and left in the hole


@dataclass(frozen=True)
class Choice:
    """One answer. When it stands for a side it has no label of its own."""

    label: str | None
    apply: Callable[[RoundRecord], RoundRecord]
    side: int | None = None
    totals: tuple[int, ...] | None = None  # with `twenties`, what it gives, in a choice among scores
    twenties: tuple[int, ...] | None = None


@dataclass(frozen=True)
class Question:
    """A doubt and its answers. With a single choice it asks a person to check the whole score."""

    id: str
    code: str
    text: str
    choices: tuple[Choice, ...]
    xy_px: Point | None = None
    side: int | None = None  # the side that it concerns
    retake: bool = False  # another photo is a remedy
    rings: bool = False  # tapping the rings is a remedy
    note: str | None = None  # why none of its choices may be right
    rule: str | None = None  # the rule of the game that decides it


def open_questions(record: RoundRecord) -> list[Question]:
    """The unanswered questions, in the order to ask them. A typed result has none.

    A watched round with alternatives has one question, unless its only doubt is about a disc in its picture.
    """
    questions = _separate_questions(record)
    is_in_picture = len(questions) == 1 and questions[0].xy_px and len(questions[0].choices) > 1
    if not questions or is_in_picture or not isinstance(reading := record.reading, Round):
        return questions
    doubts = (warning for warning in reading.warnings if warning.code in REVIEW_CODES)
    is_answered = all(is_dismissed(record, reading, warning) for warning in doubts)
    options = [] if is_answered else score_options(record)
    return [_score_question(record, options, reading.complete)] if options[1:] else questions


def _score_question(record: RoundRecord, options: Sequence[Option], is_whole: bool) -> Question:
    def choose(option: Option, record: RoundRecord) -> RoundRecord:
        return with_option(with_reading_accepted(record), option)

    text, about, labels = wording(record, options)
    choices = tuple(
        Choice(label, partial(choose, option), side, option.totals, option.twenties)
        for label, side, option in labels
    )
    # An answer counts only for the scores that were on show.
    scores = ";".join(",".join(map(str, (*each.totals, *each.twenties))) for each in options)
    note = None if is_whole else "Part of this round was not seen."
    return Question(f"score:{scores}", "which_score", text, choices, side=about, note=note)


def _separate_questions(record: RoundRecord) -> list[Question]:
    reading = record.reading
    if reading is None or record.is_typed:
        return []
    questions = [_colour_question(record, colour) for colour in record.unmatched_colours[:1]]
    doubts = [warning for warning in reading.warnings if warning.code in REVIEW_CODES]
    for disc in record.discs:
        own = [warning for warning in doubts if disc.detected and warning.disc == disc.detected.id]
        questions += [] if disc.removed else _disc_questions(record, disc, own)
    without_choices = []
    for warning in doubts:
        if warning.disc is None and not is_dismissed(record, reading, warning):
            if question := _place_question(record, reading, warning):
                questions.append(question)
            else:
                without_choices.append(warning)
    questions += [_review_question(without_choices)] if without_choices else []
    return [*questions, *_count_questions(record)]


def answer(record: RoundRecord, question_id: str, choice: int) -> RoundRecord:
    """`record` with a question's choice applied. A question that is not open changes nothing."""
    for question in open_questions(record):
        if question.id == question_id:
            if choice >= len(question.choices):
                raise BadOptionError(f"That question's choices are 0 to {len(question.choices) - 1}.")
            return question.choices[choice].apply(record)
    return record


def must_wait(record: RoundRecord, format: Format) -> bool:
    """Whether some way of answering would change what the round pays, or anybody's 20s.

    Alternatives are only the likeliest scores, so the doubts behind them are tried too: missed play waits.
    """
    questions, asked = _separate_questions(record), open_questions(record)
    is_scores = any(question.code == "which_score" for question in asked)
    return _may_change(record, format, questions) or (is_scores and _may_change(record, format, asked))


def _may_change(record: RoundRecord, format: Format, questions: Sequence[Question]) -> bool:
    counts = [len(question.choices) for question in questions]
    if 1 in counts or math.prod(counts) > MAX_OUTCOMES:
        return True

    def outcome(choices: Sequence[Choice] = ()) -> tuple[tuple[int, ...], tuple[int, ...]]:
        answered = record
        for choice in choices:
            answered = choice.apply(answered)
        return pay_round(format, answered.result), answered.result.twenties

    ways = product(*(question.choices for question in questions))
    return bool(questions) and any(outcome(choices) != outcome() for choices in ways)


def with_reading_accepted(record: RoundRecord) -> RoundRecord:
    """The round with every doubt of its reading settled in the reading's favour."""
    doubts = [each for each in record.reading.warnings if each.code in REVIEW_CODES] if record.reading else []
    doubted_ids = {warning.disc for warning in doubts}
    for disc in record.discs:
        if disc.detected and disc.detected.id in doubted_ids and not record.is_typed:
            record = record.with_fix(disc.xy_mm, side=disc.side, value=disc.value)
    return _dismiss(doubts, record)


def with_fragment_warning(watched: Round) -> Round:
    """`watched`, with a warning if it is incomplete, so that it counts only once a person confirms it."""
    message = "This round was not seen from its first shot to its end. Check the discs and the 20s."
    doubt = () if watched.complete else (ScoreWarning("missed_play", message, time_s=watched.end_s),)
    return replace(
        watched, warnings=(*watched.warnings, *doubt), needs_review=watched.needs_review or bool(doubt)
    )


def _colour_question(record: RoundRecord, colour: str) -> Question:
    def assign(side: int, record: RoundRecord) -> RoundRecord:
        record = replace(record, colours_guessed=False).with_colour(side, colour)
        unmatched = record.unmatched_colours
        if len(record.colours) == 2 and len(unmatched) == 1:  # the other colour is the other side's
            record = record.with_colour(1 - side, unmatched[0])
        return record

    example = next(
        (disc.xy_px for disc in record.discs if disc.detected and disc.detected.player == colour), None
    )
    choices = tuple(Choice(None, partial(assign, side), side) for side in record.sides)
    return Question(f"colour:{colour}", "whose_colour", f"Who is playing {colour}?", choices, example)


def _disc_questions(
    record: RoundRecord, disc: CorrectedDisc, warnings: Sequence[ScoreWarning]
) -> Iterator[Question]:
    correction = disc.correction
    line_rule = record.reading.board.line_rule if record.reading else "base"

    def change(label: str | None, **changes: int) -> Choice:
        return Choice(label, lambda record: record.with_fix(disc.xy_mm, **changes), changes.get("side"))

    def ask(code: str, text: str, *choices: Choice) -> Question:
        return Question(f"{code}:{place_name(disc.xy_mm)}", code, text, choices, disc.xy_px)

    def ask_value(code: str, values: Sequence[int | str]) -> Question:
        text = f"{' or '.join(map(str, values))}?"
        question = ask(code, text, *(change(str(value), value=int(value)) for value in values))
        return replace(question, rule=rule_text([int(value) for value in values], line_rule))

    yes, no = change("Yes"), change("No", removed=True)
    if correction and correction.stale:
        yield ask("doubtful_disc", "Is the disc that you added still here?", yes, no)
    if correction and correction.options:
        yield ask_value("close_call", correction.options)
    for warning in sorted(warnings, key=lambda warning: warning.code != "doubtful_disc"):
        options = warning.options or ()
        if warning.code == "doubtful_side" or any(isinstance(option, str) for option in options):
            if correction is None or correction.side is None:
                yield ask(warning.code, "Whose disc is this?", *(change(None, side=n) for n in record.sides))
        elif warning.code == "doubtful_disc" or not options:
            if correction is None:
                yield ask(warning.code, "Is this a disc?", yes, no)
        elif options == (0, HOLE_POINTS):
            if correction is None or correction.value is None:
                yield ask(warning.code, "Is a disc in the hole?", change("Yes", value=HOLE_POINTS), no)
        elif correction is None or correction.value is None:
            yield ask_value(warning.code, options)


def _count_questions(record: RoundRecord) -> Iterator[Question]:
    """Where the discs in the picture and the 20s that people gave may not add up."""
    if record.discs_each is None:
        return
    dismissed = record.corrections.dismissed

    def accept(label: str, dismissal: Dismissal) -> Choice:
        return Choice(label, lambda old: old.corrected(dismissed=(*old.corrections.dismissed, dismissal)))

    for disc in record.discs:
        is_sunk, another = disc.value == HOLE_POINTS and not disc.removed, Dismissal(COUNTED_TWICE)
        if is_sunk and record.set_aside[disc.side] and another not in dismissed:
            # The disc goes and the tapped count stays, which is then still right after another photo.
            same = Choice("Yes, count it once", partial(RoundRecord.with_fix, xy_mm=disc.xy_mm, removed=True))
            choices = (same, accept("No, it is one more", another))
            question_id = f"{COUNTED_TWICE}:{place_name(disc.xy_mm)}"
            yield Question(question_id, COUNTED_TWICE, "Was this 20 tapped in already?", choices, disc.xy_px)
    for side, colour in enumerate(record.colours):
        count = record.disc_count(side)
        excess = Dismissal(f"too_many_discs:{colour},{count}")
        if count > record.discs_each and excess not in dismissed:
            text = (
                f"That makes {count} discs, 20s included, and a side shoots {record.discs_each}. "
                "Tap a wrong disc to change it, or check the 20s."
            )
            choice = accept("The score is right", excess)
            yield Question(excess.code, "too_many_discs", text, (choice,), side=side, retake=True)


def _dismissal(warning: ScoreWarning) -> Dismissal:
    """The record of dismissing `warning`, which is identified by its place, or else by its time."""
    return Dismissal(warning.code, warning.xy_px, None if warning.xy_px else warning.time_s)


def is_dismissed(record: RoundRecord, reading: Score, warning: ScoreWarning) -> bool:
    """Whether a person has dealt with this warning of the round's reading, which is about no listed disc."""
    reach_px, this = SAME_PLACE_SHARE * reading.image_size[0], _dismissal(warning)
    return any(
        (each.code, each.time_s) == (this.code, this.time_s)
        and math.dist(each.xy_px or (0, 0), this.xy_px or (0, 0)) <= reach_px
        for each in record.corrections.dismissed
    )


def _dismiss(warnings: Sequence[ScoreWarning], record: RoundRecord) -> RoundRecord:
    return record.corrected(dismissed=(*record.corrections.dismissed, *map(_dismissal, warnings)))


def _review_question(warnings: Sequence[ScoreWarning]) -> Question:
    """One question for the warnings that have no choices to offer, dismissed together.

    It points at one place, so a warning about any other place in a still picture is left for the next.
    """
    xy_px = next((warning.xy_px for warning in warnings if warning.xy_px), None)
    asked = [each for each in warnings if each.xy_px in (None, xy_px) or each.time_s is not None]
    shown = sorted(asked, key=lambda warning: warning.xy_px != xy_px)
    text = " ".join(list(dict.fromkeys(map(warning_text, shown)))[:MAX_REASONS_SHOWN])
    choice = Choice("The score is right", partial(_dismiss, asked))
    retake, rings = any(map(retake_helps, asked)), any(map(rings_help, asked))
    return Question(f"look:{len(warnings)}", shown[0].code, text, (choice,), xy_px, None, retake, rings)


def _approximate_xy_mm(reading: Score, xy_px: Point) -> Point:
    """A picture point on the board, ignoring the lens and a disc's height: for drawing, not for scoring.

    It is the board's centre when the stored fit gives no such point. Plain Python, because the phone app
    lists stored matches before it has loaded NumPy.
    """
    to_x, to_y, to_scale = reading.board.board_to_image
    # The point's column and its row in the picture are each a line on the board: find where they cross.
    a1, b1, c1 = (number - xy_px[0] * scale for number, scale in zip(to_x, to_scale, strict=True))
    a2, b2, c2 = (number - xy_px[1] * scale for number, scale in zip(to_y, to_scale, strict=True))
    determinant = a1 * b2 - a2 * b1
    if not determinant:
        return 0.0, 0.0
    return round((b1 * c2 - b2 * c1) / determinant, 2), round((a2 * c1 - a1 * c2) / determinant, 2)


def _place_question(record: RoundRecord, reading: Score, warning: ScoreWarning) -> Question | None:
    """The question for a warning about no listed disc, or None when it has no choices to offer."""
    code, xy_px, options = warning.code, warning.xy_px, warning.options
    place = ",".join(f"{number:.1f}" for number in xy_px or (warning.time_s or 0,))
    ask, dismiss = partial(Question, f"{code}:{place}", code, xy_px=xy_px), partial(_dismiss, [warning])

    if code == "doubtful_twenty" and options and options[0] in record.owners:
        owner = record.owners[str(options[0])]

        def remove_twenty(record: RoundRecord) -> RoundRecord:
            return dismiss(record.with_set_aside(owner, record.set_aside[owner] - 1))

        return ask("Does this 20 stand?", (Choice("Yes", dismiss), Choice("No", remove_twenty)), side=owner)
    if code in ("doubtful_hole", "doubtful_disc", "glare") and xy_px and options:

        def add(side: int, record: RoundRecord) -> RoundRecord:
            correction = DiscCorrection(
                _approximate_xy_mm(reading, xy_px), side, int(options[-1]), added_px=xy_px
            )
            return dismiss(record.with_added(correction))

        text = "Is a disc in the hole?" if code == "doubtful_hole" else "Is a disc here?"
        choices = (*(Choice(None, partial(add, n), n) for n in record.sides), Choice("No", dismiss))
        return ask(text, choices, retake=retake_helps(warning))
    return None

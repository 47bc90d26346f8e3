"""Each step as a question with numbered choices."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import islice, permutations, product

from vision_scorer.desk.schemas import StepChoiceJson, StepQuestionJson, StepSideJson
from vision_scorer.desk.steps import ReviewStep
from vision_scorer.matches.alternatives import Option, score_options
from vision_scorer.matches.archive import FootageMatch, FootageRound, MatchQuestion
from vision_scorer.matches.questions import MAX_OUTCOMES, Choice, open_questions
from vision_scorer.matches.round import RoundRecord
from vision_scorer.results import Round
from vision_scorer.rules.matches import Team

MOST_OFFERED = 6  # with a typed score, a discard and a form, that uses the digits from 1 to 9
IS_IT_RIGHT, WHICH_SCORE = "Is this score right?", "Which score is right?"
DOES_IT_COUNT = "Does this round count?"
DISCARD = StepChoiceJson(label="No, leave it out", sides=[], answer={"action": "discard"})


def sides_json(teams: Sequence[Team], option: Option | None = None) -> list[StepSideJson]:
    """The teams, with the numbers of `option` if one is given."""
    return [
        StepSideJson(
            colour=team.colour,
            name=team.name,
            is_named=bool(team.players),
            total=option.totals[side] if option else 0,
            twenties=option.twenties[side] if option else 0,
        )
        for side, team in enumerate(teams)
    ]


def option_of(record: RoundRecord) -> Option:
    """A round's score as it stands."""
    return Option(record.result.totals or (), record.result.twenties)


def uncorrected(round_: FootageRound) -> RoundRecord:
    """A watched round as it was read, so that its choices stay the same once it is answered."""
    record = round_.record
    return RoundRecord(record.colours, record.reading) if isinstance(record.reading, Round) else record


def question_json(step: ReviewStep) -> StepQuestionJson:
    """A step's question, the reasons for asking it, and its choices."""
    if step.kind == "round" and step.round:
        return _round_question(step.match, step.round)
    asked = next(iter(step.questions), None)
    if step.kind == "start" or (asked and asked.kind == "start"):
        return _start_question(asked, starts_one=step.kind == "match")
    return _names_question(step, asked)


def _round_question(match: FootageMatch, round_: FootageRound) -> StepQuestionJson:
    teams, current = match.teams_in(round_), option_of(round_.record)
    reasons = list(dict.fromkeys(doubt.message for doubt in round_.doubts))
    typing = StepChoiceJson(label="Another score…", sides=[], form="score")
    if not round_.fits_match or round_.action == "add":  # no score settles what is wrong with these
        choices = [StepChoiceJson(label="Change it…", sides=sides_json(teams, current), form="score")]
        return StepQuestionJson(question=DOES_IT_COUNT, reasons=reasons, choices=[*choices, DISCARD])
    if round_.export_status == "twenties_unknown":
        none = _score_choice(teams, current, "No")
        choices = [none, StepChoiceJson(label="Yes…", sides=[], form="score")]
        reasons = ["A photo does not show the 20s that were taken out of the hole."]
        return StepQuestionJson(question="Were any 20s set aside?", reasons=reasons, choices=choices)
    text, labels = _scores(uncorrected(round_), teams)
    labels.setdefault(current, None)
    choices = []
    if round_.status != "played":
        is_part = round_.export_status == "fragment"
        text = "Only part of this round was seen. Does it count?" if is_part else DOES_IT_COUNT
        choices = [DISCARD | {"is_current": not is_part}]
        labels = dict.fromkeys(labels, "Yes, with this score")
    for option, label in labels.items():
        if round_.record.twenties_known:
            choices.append(_score_choice(teams, option, label))
        else:
            choices.append(_photo_choice(teams, option, label, is_read=option == current))
        choices[-1]["is_current"] = option == current and round_.status == "played"
    return StepQuestionJson(question=text, reasons=reasons, choices=[*choices, typing])


def _score_choice(teams: Sequence[Team], option: Option, label: str | None) -> StepChoiceJson:
    sides = sides_json(teams, option)
    typed = [{"colour": s["colour"], "total": s["total"], "twenties": s["twenties"]} for s in sides]
    return StepChoiceJson(label=label, sides=sides, answer={"action": "correct", "sides": typed})


def _photo_choice(teams: Sequence[Team], option: Option, label: str | None, is_read: bool) -> StepChoiceJson:
    """A score whose 20s are unknown. It cannot be saved as numbers, which would say that there were none."""
    sides = sides_json(teams, option)
    if is_read:
        return StepChoiceJson(label=label, sides=sides, answer={"action": "accept"})
    return StepChoiceJson(label=label, sides=sides, form="score")


def _scores(record: RoundRecord, teams: Sequence[Team]) -> tuple[str, dict[Option, str | None]]:
    """The question about a round's score, and each score that it may have had with its words, if any."""
    if record.unmatched_colours:
        return IS_IT_RIGHT, {}
    questions = open_questions(record)
    ways = islice(product(*(question.choices for question in questions)), MAX_OUTCOMES)
    outcomes = {option_of(reduce(lambda old, choice: choice.apply(old), way, record)): way for way in ways}
    others = (Option(each.totals, each.twenties) for each in score_options(record))
    options = list(dict.fromkeys([option_of(record), *others, *outcomes]))[:MOST_OFFERED]
    if len(options) == 1:
        return IS_IT_RIGHT, dict.fromkeys(options, "Yes")
    if len(questions) == 1 and set(options) == set(outcomes):
        return questions[0].text, {option: _words(way[0], teams) for option, way in outcomes.items()}
    return WHICH_SCORE, dict.fromkeys(options)


def _words(choice: Choice, teams: Sequence[Team]) -> str | None:
    """None for a choice that only repeats its totals."""
    if choice.side is not None:
        return teams[choice.side].name
    return None if choice.totals and (choice.label or "")[:1].isdigit() else choice.label


def _start_question(asked: MatchQuestion | None, starts_one: bool) -> StepQuestionJson:
    yes = StepChoiceJson(label="Yes, a new match", sides=[], answer={"action": "split"})
    no = StepChoiceJson(label="No, the same match goes on", sides=[], answer={"action": "join"})
    yes["is_current"], no["is_current"] = starts_one, not starts_one
    question, _, reasons = asked.message.partition("? ") if asked else ("Does a match start here", "", "")
    return StepQuestionJson(question=f"{question}?", reasons=[reasons] if reasons else [], choices=[yes, no])


def _names_question(step: ReviewStep, asked: MatchQuestion | None) -> StepQuestionJson:
    sides = sides_json(naming_teams(step))
    if asked is None:
        choices = [StepChoiceJson(label="Type the names…", sides=sides, form="name")]
        reasons = [f"{reason[0].upper()}{reason[1:]}." for reason in step.match.partial_reasons]
        return StepQuestionJson(
            question="Who is playing?", reasons=reasons, choices=choices if "name" in step.actions else []
        )
    others = StepChoiceJson(label="Other players…", sides=[], form="name")
    return StepQuestionJson(
        question="Who has which colour?" if asked.kind == "colours" else "Who is playing?",
        reasons=[asked.message],
        choices=[*islice(_pairings(step), MOST_OFFERED), others],
    )


def naming_teams(step: ReviewStep) -> Sequence[Team]:
    """A match's teams, with their colours in the round to which names are tied."""
    return step.match.teams_in(round_) if (round_ := step.naming_round) else step.match.setup.teams


def _pairings(step: ReviewStep) -> Iterator[StepChoiceJson]:
    """Each way to give the expected players the colours."""
    colours, expected = [team.colour for team in naming_teams(step)], step.match.expected
    for order in permutations(expected) if len(expected) == len(colours) and all(expected) else ():
        teams = list(map(Team, colours, order))
        players = [{"colour": team.colour, "name": team.name} for team in teams]
        yield StepChoiceJson(
            label=None, sides=sides_json(teams), answer={"action": "name", "players": players}
        )

"""Bring a sheet's schedule and results into an event. Importing one twice does no more than once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from vision_scorer.club import bodies, games, stages
from vision_scorer.club.cards import read_card, refuse_short_card
from vision_scorer.club.clock import EventClock
from vision_scorer.club.cuts import listed
from vision_scorer.club.event import SITTING_OUT, Card, ClubEvent, EventGame, id_from
from vision_scorer.club.loading import load_progress
from vision_scorer.club.progress import EventProgress
from vision_scorer.club.sheet_games import Place, StageGames, pair_key, sides_of
from vision_scorer.club.sheet_people import person_ids, play_of, with_leavers, with_people
from vision_scorer.club.sheet_playoff import seeded, tie_breaks_in
from vision_scorer.club.sheets import Meeting, Sheet, at_line, names_in, some_of
from vision_scorer.club.starts import with_matches
from vision_scorer.club.store import ClubWrite
from vision_scorer.errors import BadOptionError
from vision_scorer.matches.errors import ConflictError, StaleError
from vision_scorer.rules.matches import score_text
from vision_scorer.rules.names import name_key
from vision_scorer.rules.playoff import THIRD_PLACE
from vision_scorer.rules.round import find_lead
from vision_scorer.rules.standings import rest_text


@dataclass
class SheetImport:
    """One import. `event` is as far as it has got, and `counts` has how many meetings fared in each way."""

    write: ClubWrite
    event: ClubEvent
    sheet: Sheet
    may_replace: bool
    counts: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    _ids: dict[str, str] = field(default_factory=dict)
    _replaced: list[str] = field(default_factory=list)
    _short_lines: list[str] = field(default_factory=list)

    def run(self) -> ClubEvent:
        """The event with the sheet in it. Raises a ScorerError that names a row."""
        before, meetings = self.event, self.sheet.meetings
        regular = [each for each in meetings if not each.playoff_round]
        has_stages = before.earlier or any((each.stage_number or 1) > 1 for each in regular)
        if has_stages and (bare := next((each for each in regular if not each.stage_number), None)):
            raise BadOptionError(f"Row {bare.line}: Give its stage's number in a column headed Stage.")
        self._ids = person_ids(self.write, before)
        for number in sorted({each.stage_number or 1 for each in regular}):
            self._stage(number, [each for each in regular if (each.stage_number or 1) == number])
        self._playoff([each for each in meetings if each.playoff_round])
        if self._replaced and not self.may_replace:
            problem = some_of(self._replaced)
            raise StaleError(f"{problem} Correct the sheet, or add --replace.", problem)
        if self.event.started != before.started:
            self._mark_leavers(())
        for number in range(len(before.started) + 1, len(self.event.started) + 1):
            self.event = with_matches(self.write, replace(self.event, clock=EventClock()), number)
        self._add_notes(before)
        return self.event

    @property
    def message(self) -> str:
        words = {
            "new": "Results added",
            "replaced": "Replaced",
            "same": "Already in",
            "to play": "Without a result",
        }
        return " ".join(
            f"{text}: {self.counts[key]}." for key, text in words.items() if self.counts[key] or key == "new"
        )

    @property
    def _progress(self) -> EventProgress:
        return load_progress(self.write.db, self.event)

    def _stage(self, number: int, meetings: list[Meeting]) -> None:
        if number > self.event.stage_number:
            self._open_stage(number, meetings)
        started = self.event.started
        first = sum(game.stage_number < number for game in started) + 1
        if 0 < min(each.game or 0 for each in meetings) < first:  # this stage's games count from 1 again
            meetings = [replace(each, game=(each.game or 0) + first - 1) for each in meetings]
        is_open = number == self.event.stage_number and not any(game.stage for game in started)
        to_come = () if not is_open else self.event.planned or self._progress.upcoming
        own = {
            n: g for n, g in enumerate((*started, *to_come), 1) if g.stage_number == number and not g.stage
        }
        stage = StageGames(own, first, self._ids)
        missing = stage.find(meetings)
        new_games = [each for each in missing if each.sides[1]]
        if new_games and not is_open:
            raise ConflictError(
                f"Row {new_games[0].line}: Stage {number} is over, and had no {new_games[0].title}"
                f"{f' in game {new_games[0].game}' if new_games[0].game else ''}. Check the names."
            )
        is_schedule = not any(each.has_result for each in meetings)
        # Any pair is somewhere in a draw, so one that has not started is the sheet's only if it fills games.
        last = max(stage.places.values(), default=(0, 0))[0]
        is_by_chance = not self.event.regular_games and not stage.is_listed_up_to(last - 1)
        if is_open and (new_games or is_schedule or is_by_chance):
            stage = self._as_given(stage, meetings, new_games)
        elif missing and self.event.settings.pairing == "given" and number == self.event.stage_number:
            self._check_in(missing)
            stage.ids = self._ids
            stage.add(missing, number)
        played = [stage.places[each][0] for each in meetings if each.has_result]
        count = max([len(started), *played])
        kept = [stage.games.get(n, game) for n, game in enumerate(started, 1)]
        self.event = replace(self.event, started=tuple(kept))
        for n in range(len(started) + 1, count + 1):
            self._start(stage.games[n])
        if is_open and self.event.settings.pairing != "swiss":
            planned = tuple(game for n, game in sorted(stage.games.items()) if n > count)
            self.event = replace(self.event, planned=planned)
        for n, game in enumerate(started, 1):
            for table in (each for each in self.event.started[n - 1].tables if not game.find(each.number)):
                self.event = with_matches(self.write, self.event, n, only=table.number)
        self._enter({each: stage.places[each] for each in meetings if each.sides[1]})

    def _as_given(self, stage: StageGames, meetings: list[Meeting], new_games: list[Meeting]) -> StageGames:
        """Make the stage one whose games are never drawn, and seat every meeting in it."""
        event, first_row = self.event, next((each for each in meetings if each.sides[1]), None)
        if first_row is None:
            raise BadOptionError(f"Row {meetings[0].line}: Nobody plays in its stage.")
        was_given, started = event.settings.pairing == "given", len(event.started)
        own = dict(stage.games)
        is_as_drawn = not new_games and stage.is_listed_up_to(max(own, default=0))
        if not was_given:
            own = {number: game for number, game in own.items() if number <= started}
            if event.regular_games and self._progress.has_more_games and not is_as_drawn:
                row = (*new_games, first_row)[0]
                self._replaced.append(f"Row {row.line}: {row.title} would end the draw made here.")
        for meeting in new_games if was_given else ():
            people = {one for side in sides_of(meeting, self._ids) for one in side}
            game = own.get(meeting.game or 0) if (meeting.game or 0) > started else None
            if game and (people & game.seated.union(game.resting) or game.find(meeting.table or 0)):
                del own[meeting.game or 0]
                self._replaced.append(f"Row {meeting.line}: The schedule has another game {meeting.game}.")
        self._set_rules(first_row, play_of(event, meetings))
        self._check_in(meetings)
        self._set_pools(meetings, keeps_drawn=was_given or is_as_drawn)
        stage = StageGames(own, stage.first, self._ids)
        stage.add(stage.find(meetings), event.stage_number)
        return stage

    def _set_rules(self, row: Meeting, play: str) -> None:
        """Until the stage starts, our export's settings apply, and another sheet's rests pay nothing."""
        event, old = self.event, self.event.settings
        if play != old.play and (event.started or (event.players and "singles" not in (play, old.play))):
            raise ConflictError(
                f"Row {row.line}: {row.title} does not fit this event, which is of {old.play}."
            )
        wanted: dict[str, object] = {"rest_pay": old.rest_rule}
        if not event.regular_games:
            wanted["rest_pay"] = old.rest_pay or (old.rest_rule if row.cell("version") else "none")
            wanted |= {key: cell for key in ("format", "rest_pay") if (cell := row.cell(key))}
            wanted |= {"order": row.cell("order").split()} if row.cell("order") else {}
            wanted |= {"rounds": int(row.cell("rounds"))} if row.cell("rounds").isdecimal() else {}
        with at_line(row.line):
            body = bodies.EventEdit.model_validate({**wanted, "play": play, "pairing": "given"})
            settings = games.changed_settings(old, body)
        players = event.players if play == "teams" else tuple(replace(p, team=None) for p in event.players)
        self.event = replace(event, settings=settings, players=players)

    def _check_in(self, meetings: Sequence[Meeting]) -> None:
        self.event = with_people(self.write, self.event, meetings)
        self._ids = person_ids(self.write, self.event)

    def _set_pools(self, meetings: Sequence[Meeting], keeps_drawn: bool) -> None:
        """Give people the sheet's pools. Without one they have their opponent's."""
        event = self.event
        played = {one for game in event.regular_games for one in game.seated}
        keeps_drawn = keeps_drawn or bool(event.earlier or played)
        old = {each.id: each.pool if keeps_drawn else None for each in event.players}
        said: dict[str, tuple[int, int]] = {}
        for meeting in meetings:
            for side, pool in zip(sides_of(meeting, self._ids), meeting.pools, strict=True):
                for one in side if pool else ():
                    line, first = said.setdefault(one, (meeting.line, pool or 0))
                    if first != pool or (one in played and old[one] not in (None, pool)):
                        where = f"row {line}" if first != pool else "the games that have started"
                        name = event.by_id[one].name
                        raise ConflictError(f"Row {meeting.line}: {name} is in another pool in {where}.")
        pools = old | {one: pool for one, (_, pool) in said.items()}
        for meeting in meetings:
            table = [one for side in sides_of(meeting, self._ids) for one in side]
            pool = next(filter(None, map(pools.get, table)), 1 if event.earlier else None)
            pools |= {one: pool for one in table if not pools[one]}
        if plan := event.regrouping:
            moves = dict(plan.moves) | {one: pool or 0 for one, pool in pools.items() if pool != old[one]}
            event = replace(event, regrouping=replace(plan, moves=tuple(sorted(moves.items()))))
        count = max(filter(None, pools.values()), default=1)
        self.event = replace(event.with_pools(pools), settings=replace(event.settings, pools=count))

    def _open_stage(self, number: int, meetings: list[Meeting]) -> None:
        """Regroup by rank. Whoever the sheet has elsewhere is then moved, as by hand."""
        row = next((each for each in meetings if each.rows), meetings[0])
        self._mark_leavers([each for each in self.sheet.meetings if (each.stage_number or number) >= number])
        progress = self._progress
        pools = {
            s: pool for m in meetings for s, pool in zip(sides_of(m, self._ids), m.pools, strict=True) if s
        }
        there = {one for side in pools for one in side}
        with at_line(row.line):
            if self.event.playoff:
                raise ConflictError("No stage can be added once there is a play-off.")
            if waiting := progress.waiting(f"Stage {number}"):
                raise ConflictError(waiting)
            request = {
                "name": row.cell("stage_name").removeprefix(f"Stage {number}"),
                "carry": row.cell("carry") == "1",
            }
            if sizes := row.cell("pool_sizes").split():
                request |= {"sizes": [int(size) for size in sizes if size.isdecimal()]}
                request |= {"tie_breaks": tie_breaks_in(meetings)}
            event, _, ties = stages.proposed_stage(progress, number, bodies.NewStage.model_validate(request))
        moves = {one: event.by_id[one].pool or 0 for tie in ties for entrant in tie.level for one in entrant}
        moves |= {} if sizes else dict.fromkeys(event.by_id.keys() - there, SITTING_OUT)
        event = event.with_pools({each.id: each.pool for each in event.players} | moves)
        assert event.regrouping is not None
        self.event = replace(event, regrouping=replace(event.regrouping, moves=tuple(sorted(moves.items()))))

    def _playoff(self, meetings: list[Meeting]) -> None:
        if not any(each.has_result for each in meetings):
            self.notes += ["The play-off's rows are left out, as it is seeded from the results."] * bool(
                meetings
            )
            return
        for each in meetings:
            if unknown := [name for side in each.sides for name in side if name_key(name) not in self._ids]:
                raise BadOptionError(f"Row {each.line}: {unknown[0]} played no game before the play-off.")
        if not (self.event.playoff and self.event.playoff.seeds):
            self._mark_leavers(meetings)
            with at_line(meetings[0].line):
                self.event = seeded(self._progress, meetings, self._ids)
        while True:
            places = {
                (THIRD_PLACE if (t.label or "").endswith(THIRD_PLACE) else game.stage, pair_key(t.sides)): (
                    n,
                    t.number,
                )
                for n, game in enumerate(self.event.started, 1)
                for t in game.tables
            }
            found = {
                m: at
                for m in meetings
                if (at := places.get((m.playoff_round, pair_key(sides_of(m, self._ids)))))
            }
            self._enter(found)
            meetings = [each for each in meetings if each not in found]
            if not (waiting := next((each for each in meetings if each.has_result), None)):
                return
            if not (upcoming := self._progress.upcoming):
                raise ConflictError(
                    f"Row {waiting.line}: The results give no {waiting.playoff_round} of {waiting.title}. "
                    f"{self._progress.blocked or 'Check the names, and who won.'}"
                )
            self._start(upcoming[0])

    def _start(self, game: EventGame) -> None:
        """Its tables get matches at the end, if they have no card by then."""
        event = self.event
        seats = [[name_key(event.side_name(side)) for side in table.sides] for table in game.tables]
        game = replace(game, id=id_from(event.origin, len(event.started) + 1, seats))
        self.event = replace(event, started=(*event.started, game))

    def _enter(self, places: dict[Meeting, Place]) -> None:
        progress = self._progress
        for meeting, (number, table_number) in places.items():
            if not meeting.has_result:
                self.counts["to play"] += 1
                continue
            game = self.event.started[number - 1]
            table = game.find(table_number)
            assert table is not None
            is_turned = set(sides_of(meeting, self._ids)[0]) != set(table.sides[0])
            own = meeting.turned() if is_turned else meeting
            old = progress.outcome(table)
            twenties = old.result.twenties if old.result and own.twenties == (None, None) else None
            with at_line(own.line):
                card = self._card(own, game, twenties)
            winner = find_lead(card.points).winner if card.winner is None else card.winner
            if (was := old.result) and (was.points, was.twenties, was.winner) == (
                card.points,
                card.twenties,
                winner,
            ):
                self.counts["same"] += 1
                continue
            if was or old.rounds_played:
                now = f"is {score_text(was.points, was.twenties)}" if was else "is being scored"
                new = score_text(card.points, card.twenties)
                self._replaced.append(f"Row {own.line}: {own.title} {now} here, and {new} in the sheet.")
            self.counts["replaced" if was else "new"] += 1
            match_id = table.match_id or id_from(game.id, table.number, None)  # a result's version goes by it
            self.event = self.event.with_table(number, replace(table, card=card, match_id=match_id))

    def _card(self, meeting: Meeting, game: EventGame, twenties: tuple[int, int] | None) -> Card:
        """Only a match in our own export can have been lost with more points, by a forfeit."""
        format, is_playoff = self.event.format_of(game), bool(game.stage)
        points = meeting.points[0] or 0, meeting.points[1] or 0
        twenties = twenties or (meeting.twenties[0] or 0, meeting.twenties[1] or 0)
        is_ours = bool(meeting.cell("version"))
        body = bodies.CardBody.model_validate({"points": points, "twenties": twenties})
        if is_ours and meeting.winner not in (None, find_lead(points).winner):
            return replace(read_card(body, format, must_be_decided=False), winner=meeting.winner)
        card = read_card(body.model_copy(update={"winner": meeting.winner}), format, is_playoff)
        try:
            refuse_short_card(body, card, format, is_playoff)
        except BadOptionError:
            self._short_lines.append(str(meeting.line))
        return card

    def _mark_leavers(self, to_come: Sequence[Meeting]) -> None:
        """Those whom our own export lists as having left, unless they are in a meeting still to come."""
        cells = {cells["left"] for each in self.sheet.meetings for cells in each.rows}
        gone = {self._ids.get(name_key(name), "") for cell in cells for name in names_in(cell)}
        staying = {one for each in to_come for side in sides_of(each, self._ids) for one in side}
        if self.event.settings.pairing == "given":
            self.event = with_leavers(self.event, gone - staying)

    def _add_notes(self, before: ClubEvent) -> None:
        event, settings = self.event, self.event.settings
        if added := [each.name for each in event.players if each.id not in before.by_id]:
            self.notes.append(f"Checked in: {listed(added)}.")
        if settings.pairing == "given" != before.settings.pairing:
            self.notes.append(
                "The sheet's games take the place of a draw, and stay if someone arrives or leaves."
            )
        if settings.pairing != "given" and event.planned and self.counts["new"]:
            self.notes.append(f"The results are in the draw made here. Games to come: {len(event.planned)}.")
        if any(game.resting for game in event.regular_games):
            self.notes.append(rest_text(settings.rest_rule, settings.drawn_points))
        if self._short_lines:
            self.notes.append(
                f"Less than a whole game, so check that time ran out. Row: {some_of(self._short_lines, ', ')}"
            )
        self.notes += [*self.sheet.notes, *(each.text for each in self._progress.disagreements)]

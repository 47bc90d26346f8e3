"""Chapters, subtitles and the choice of highlights."""

import random
import re
from dataclasses import replace

import pytest

from vision_scorer.channel.chapters import chapters, chapters_text
from vision_scorer.channel.highlights import highlights
from vision_scorer.channel.rounds import FilmedRound, MatchScore
from vision_scorer.channel.subtitles import subtitles_text
from vision_scorer.results import Shot, Sunk


def filmed(start_s, shots=8, title="Round 1", **changes):
    """A shot every 4 s, each of which gains red 5."""
    flicks = [
        Shot(start_s + 4 * n, "red", True, tallies={"black": 0, "red": 5 * n + 5}) for n in range(shots)
    ]
    end_s, totals = start_s + 4 * shots - 1, (5 * shots, 0)
    played = FilmedRound(
        title, ("Ada", "Bo"), ("red", "black"), {"red": 0, "black": 1}, start_s, end_s, totals, shots=flicks
    )
    return replace(played, **changes)


def lines(rounds, duration_s=None, with_results=True):
    return chapters_text(chapters(rounds, duration_s, with_results)).splitlines()


def cues(*rounds):
    header, *blocks = subtitles_text(rounds).rstrip("\n").split("\n\n")
    assert header == "WEBVTT"
    found = (
        re.fullmatch(r"00:00:(\d\d\.\d{3}) --> 00:00:(\d\d\.\d{3})\n((?s:.*))", block) for block in blocks
    )
    return [(float(each[1]), float(each[2]), each[3]) for each in found]


def test_each_round_is_a_chapter_with_or_without_its_result():
    rounds = [
        filmed(20, title="Part of a round", totals=None),
        filmed(53),
        filmed(3700, title="Round 2", is_doubtful=True),
    ]
    assert lines(rounds) == [
        "0:00 Start",
        "0:17 Part of a round - Ada v Bo",
        "0:51 Round 1 - Ada 40, Bo 0",
        "1:01:37 Round 2 - Ada 40, Bo 0 (unconfirmed)",
    ]
    assert lines(rounds, with_results=False)[2:] == ["0:51 Round 1 - Ada v Bo", "1:01:37 Round 2 - Ada v Bo"]


def test_a_lone_round_is_divided_if_it_can_give_three_chapters():
    played = filmed(1, shots=9)
    assert lines([played], 34)[1:] == ["0:12 Round 1, from shot 4", "0:24 Round 1, from shot 7"]
    assert lines([played], 33.9) == lines([], 600) == []


def test_any_list_is_one_that_youtube_accepts_and_names_every_round():
    chance, made = random.Random(1), 0
    for _ in range(300):
        rounds, time_s = [], 0
        for number in range(chance.randint(1, 5)):
            rounds.append(filmed(time_s + chance.uniform(0, 15), chance.randint(1, 6), f"Round {number}"))
            time_s = rounds[-1].end_s
        duration_s = time_s + chance.uniform(0, 12)
        if listed := chapters(rounds, duration_s, True):
            starts_s = [chapter.start_s for chapter in listed]
            assert starts_s[0] == 0 and len(listed) >= 3
            assert all(b - a >= 10 for a, b in zip(starts_s, [*starts_s[1:], duration_s], strict=True))
            assert all(f"{played.title} - " in chapters_text(listed) for played in rounds)
            made += 1
    assert 200 < made < 300


@pytest.mark.parametrize("name", ["A\n0:30 B", "A\u20281\u200b:30", "1\uff1a30", "12:", "<A>\r\x85"])
def test_a_name_makes_no_timestamp_line_or_bracket(name):
    listed = lines([filmed(start_s, names=(name, "30")) for start_s in (0, 50, 100)])
    assert len(listed) == 3
    assert not any(re.search(r"\d\W?[:\uff1a]|[<>]", line.partition(" ")[2]) for line in listed)


def test_a_tally_shows_only_once_its_shot_is_over():
    slow_twenty = [Sunk(17.5, "red")]
    assert cues(filmed(10, 3, sunk=slow_twenty), filmed(25, 1, "Round 2", is_doubtful=True)) == [
        (8, 12, "Round 1: Ada v Bo"),
        (12, 17.5, "Round 1: Ada 5, Bo 0"),
        (17.5, 20, "Round 1: Ada 10, Bo 0"),
        (20, 21, "Round 1: Ada 15, Bo 0"),
        (21, 23, "Round 1: Ada 15, Bo 0. Ada wins by 15"),
        (23, 27, "Round 2: Ada v Bo (unconfirmed)"),
        (27, 28, "Round 2: Ada 5, Bo 0 (unconfirmed)"),
        (28, 36, "Round 2: Ada 5, Bo 0. Ada wins by 5 (unconfirmed)"),
    ]


def test_without_tallies_the_twenties_are_counted_and_a_fragment_has_no_winner():
    shots = [Shot(time_s, "red", True) for time_s in (1, 5, 9)]
    played = replace(filmed(1, 3, "Part of a round"), shots=shots, sunk=[Sunk(5.5, "black")], totals=None)
    assert cues(played) == [
        (0, 3, "Part of a round: Ada v Bo"),
        (3, 7, "Part of a round: 20s so far, Ada 0, Bo 0"),
        (7, 20, "Part of a round: 20s so far, Ada 0, Bo 1"),
    ]


def test_an_added_rounds_result_comes_as_late_as_it_can_with_the_matchs_score():
    before, after = MatchScore("Game 2", (0, 2), games=(1, 0)), MatchScore("Game 2", (2, 2), True, (1, 0))
    added = filmed(5, 0, end_s=None, totals=(20, 5), match_before=before, match_after=after)
    assert cues(added, filmed(42, 1, "Round 2"))[:2] == [
        (3, 32, "Round 1: Ada v Bo\nGame 2: Ada 0, Bo 2. Games: Ada 1, Bo 0"),
        (
            32,
            40,
            "Round 1: Ada 20, Bo 5. Ada wins by 15\nGame 2: Ada 2, Bo 2. Games: Ada 1, Bo 0 (unconfirmed)",
        ),
    ]


def test_a_name_stays_text_in_a_cue():
    first = cues(filmed(5, 1, names=("<i>A&amp;", "B\n\n00:01.000 --> x")))[0]
    assert first[2] == r"Round 1: &lt;i&gt;A&amp;amp; v B\n\n00:01.000 --&gt; x"


def test_highlights_are_the_twenties_and_doubles_and_close_ones_are_merged():
    removed = {1: None, 20: 1, 30: 2, 35: 0, 50: 3}
    shots = [Shot(time_s, "red", True, removed=count) for time_s, count in removed.items()]
    played = replace(filmed(1), shots=shots, sunk=[Sunk(1.5, "red"), Sunk(35.5, "red"), Sunk(70, "red")])
    assert highlights([played]) == [
        (0, 4, {"twenty"}),
        (28, 38, {"twenty", "take-out"}),
        (48, 52.5, {"take-out"}),
        (68, 72.5, {"twenty"}),
    ]
    assert [each[:2] for each in highlights([played], 29, 51)] == [(29, 38), (48, 51)]

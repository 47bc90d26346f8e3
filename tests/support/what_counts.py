"""The tests of each row of the manual's table of what counts, and the watching of a simulated game."""

from vision_scorer.game.options import FILE_OPTIONS
from vision_scorer.scoring.settings import Settings
from vision_scorer.watching.watcher import Watcher

# Names of `training.simulate.situations.SITUATIONS`. In the first group the rounds' times are checked too.
WHOLLY_SHOWN = (
    *("cuts", "pans", "replayed_twenty", "warm_up", "shoot_out", "lingering_arms", "pairs_lifted_off"),
    *("slid_together", "slow_clearing", "conceded_round", "colour_change", "twenty_on_a_foul"),
    *("twenty_for_the_opponent", "no_twenties", "empty_mid_round"),
    *("ends_on_an_empty_board", "eight_discs", "twelve_discs"),
)
LIFELIKE = (
    *("pushed_off", "pushed_off_from_the_side", "long_rest", "pointing", "shifting_from_the_side"),
    *("dissolves", "cutaway", "caption", "twenty_replay_by_dissolve", "swaying", "zooming", "lamp_bands"),
    *("white_balance_jumps", "stutter", "low_frame_rate", "lost_colour", "second_board"),
    *("other_boards", "ends_on_a_double_foul"),
)
UNSEEN = ("freeze_over_a_shot", "drop_over_a_shot", "jump_cut")

# For each row, situations that tests/e2e watches, and tests in tests/game/test_referee.py.
TESTS_OF_ROW = {
    "A round's last shot": ("eight_discs", "test_a_fouled_disc_stops_scoring_when_it_is_lifted"),
    "Counting by pairs, sliding or pushing discs, clearing": (
        "pairs_lifted_off",
        "slid_together",
        "pushed_off",
        "pushed_off_from_the_side",
        "slow_clearing",
    ),
    "Hands that rest, hover, point, or shift the disc on the line": (
        "long_rest",
        "lingering_arms",
        "pointing",
        "shifting_from_the_side",
    ),
    "A 20": (
        "twenty_for_the_opponent",
        "twenty_on_a_foul",
        "test_an_unsure_twenty_counts_and_asks_for_review",
    ),
    "A foul": ("ends_on_a_double_foul", "test_a_fouled_disc_that_is_left_scores"),
    "A conceded round": (
        "conceded_round",
        "test_a_hopeless_round_that_is_cleared_early_is_conceded_and_trusted",
        "test_a_short_round_with_a_gap_asks_for_review_and_names_the_gap",
    ),
    "An empty board": (
        "empty_mid_round",
        "ends_on_an_empty_board",
        "test_footage_that_starts_after_an_opening_twenty_asks_for_review",
    ),
    "A warm-up, a shoot-out, or a shot each for the start": (
        "warm_up",
        "shoot_out",
        "test_a_shot_each_for_the_start_is_no_round",
    ),
    "A title, a crowd or a black screen": ("cuts", "cutaway"),
    "Another table or a logo, in a title or a cutaway": (
        "other_boards",
        "test_a_board_in_an_opening_title_is_no_part_of_the_first_round",
        "test_another_table_that_is_shown_between_rounds_belongs_to_neither",
    ),
    "A cut or a dissolve to an empty board": (
        "dissolves",
        "test_a_dissolve_to_an_empty_board_parts_two_rounds",
    ),
    "A replay": ("replayed_twenty", "twenty_replay_by_dissolve"),
    "Another camera, a pan, a zoom, a swaying phone, a caption": (
        "cuts",
        "pans",
        "zooming",
        "swaying",
        "caption",
    ),
    "Bands from lamps, a jump in white balance, lost colour": (
        "lamp_bands",
        "white_balance_jumps",
        "lost_colour",
    ),
    "A stutter, or a few frames a second": ("stutter", "low_frame_rate"),
    "A shot lost in a freeze, a drop-out or an edit": (*UNSEEN, "skipped_play"),
    "Footage that is sped up": (
        "test_shots_that_come_faster_than_people_play_say_that_the_footage_is_sped_up",
    ),
    "More shots than discs": ("test_more_shots_than_discs_asks_for_review",),
    "New disc colours": ("colour_change",),
    "A second board": ("second_board",),
    "A round that starts with discs on the board, or whose end is not in the file": (
        "test_footage_that_starts_with_discs_on_the_board_gives_part_of_a_round",
        "test_footage_that_stops_in_mid_round_gives_part_of_a_round",
    ),
}


def watch(game):
    watcher = Watcher(Settings.of(None, None, None), referee_options=FILE_OPTIONS)
    events = [event for frame in game.frames() for event in watcher.feed(frame) if event.kind == "round"]
    return [event.score for event in (*events, *watcher.finish()) if event.kind == "round"]

"""Scripts for the `GameSimulator`: what happens at real tables and in edited footage."""

from collections.abc import Callable

from training.simulate.simulator import GameSimulator

Script = Callable[[GameSimulator], None]
SITUATIONS: dict[str, Script] = {}

# Rounds, as keys of `physics.SHOT_KINDS`. The short ones are conceded.
FULL_SIX = "twenty stay takeout stay foul stay takeout edge stay takeout stay stay"
SHORT = "twenty stay stay takeout stay stay"
NO_TWENTIES = "stay stay takeout stay stay stay"
CROWDED = "stay stay stay stay stay stay stay stay"


def situation(script: Script) -> Script:
    """Register a script in `SITUATIONS` under its function's name."""
    SITUATIONS[script.__name__] = script
    return script


def _rounds(game: GameSimulator, *rounds: str) -> None:
    for kinds in rounds:
        game.play_round(kinds)
        game.clear()


@situation
def match(game: GameSimulator) -> None:
    """The sample: two whole rounds of six discs each."""
    _rounds(game, FULL_SIX, "stay takeout peel twenty twenty stay stay takeout stay takeout stay stay")


@situation
def cuts(game: GameSimulator) -> None:
    """A title, the crowd, a black screen and three cameras. No shot is missed."""
    game.cut_to("title")
    game.wait(1.5)
    game.cut_to("above")
    game.wait(1.5)
    for shot in game.shot_by_shot(SHORT):
        if shot == 2:
            game.cut_away("crowd", 2.5)
            game.wait(1.0)
        elif shot == 4:
            game.cut_to("angled")
            game.wait(1.0)
    game.clear()
    game.cut_away("black", 1.0, back_to="turned")
    game.wait(1.5)
    _rounds(game, NO_TWENTIES)


@situation
def pans(game: GameSimulator) -> None:
    """A slow pan during a shot, a knock to the tripod, and a zoom."""
    moves = {1: (0.08 + 0.01j, 1.0, 2.5), 3: (0.06 - 0.005j, 1.0, 0.1), 4: (-0.04 + 0j, 1.12, 2.0)}
    for shot in game.shot_by_shot(SHORT):
        if shot in moves:
            game.reframe(*moves[shot])
    game.clear()


@situation
def replayed_twenty(game: GameSimulator) -> None:
    """The third shot is a 20, and is shown again slowly from another camera."""
    before_s = 0.0
    for shot in game.shot_by_shot("stay peel twenty stay stay takeout stay stay"):
        if shot == 3:
            game.replay(before_s - 0.5, "angled", speed=0.6)
            game.wait(1.0)
        before_s = game.now_s
    game.clear()


@situation
def skipped_play(game: GameSimulator) -> None:
    """Three shots, one of them a takeout, are edited out behind a view of the crowd."""
    shots = game.shot_by_shot("twenty stay stay stay takeout stay stay stay")
    for shot in shots:
        if shot == 3:
            game.cut_away("crowd", 1.5)
            with game.edited_out():
                for _ in range(3):
                    next(shots)
            game.wait(1.5)
    game.clear()


@situation
def warm_up(game: GameSimulator) -> None:
    """Each player shoots a few discs in a row before the round."""
    game.practise(0, "stay twenty stay")
    game.practise(1, "takeout stay stay")
    game.clear()
    _rounds(game, SHORT)


@situation
def shoot_out(game: GameSimulator) -> None:
    """After the round, each player shoots three discs at the hole."""
    _rounds(game, NO_TWENTIES)
    game.practise(0, "twenty foul twenty")
    game.practise(1, "twenty twenty foul")
    game.clear()


@situation
def lingering_arms(game: GameSimulator) -> None:
    """Arms hang over the board all round, and hide a disc during a shot and after the last one."""
    game.lingering = True
    for shot in game.shot_by_shot(SHORT):
        if shot in (3, 6):
            game.cover_a_disc(0)
            game.wait(1.5)
    game.withdraw_hands()
    game.wait(0.5)
    game.clear()


@situation
def counting_by_pairs(game: GameSimulator) -> None:
    game.play_round(CROWDED)
    game.count_by_pairs()
    game.clear()


@situation
def sliding_together(game: GameSimulator) -> None:
    game.play_round(CROWDED)
    game.slide_together()
    game.clear()


@situation
def slow_clearing(game: GameSimulator) -> None:
    game.play_round(NO_TWENTIES)
    game.clear_slowly()
    _rounds(game, SHORT)


@situation
def conceded_round(game: GameSimulator) -> None:
    """A whole round, then one given up after five shots."""
    _rounds(game, FULL_SIX, "twenty stay takeout foul stay")


@situation
def colour_change(game: GameSimulator) -> None:
    _rounds(game, SHORT)
    game.colour_words = ("blue", "green")
    _rounds(game, SHORT)


@situation
def twenty_on_a_foul(game: GameSimulator) -> None:
    """The third shot drops in the hole, far from the opposing disc that it had to hit."""
    _rounds(game, "twenty stay foul-twenty stay takeout stay")


@situation
def twenty_for_the_opponent(game: GameSimulator) -> None:
    _rounds(game, "tee-up gift stay takeout stay stay")


@situation
def no_twenties(game: GameSimulator) -> None:
    _rounds(game, NO_TWENTIES, "stay takeout foul stay stay takeout")


@situation
def hole_of_the_discs_colour(game: GameSimulator) -> None:
    """Black sinks two 20s in a black hole, and red one."""
    game.hole_colour_word = "black"
    _rounds(game, "twenty twenty foul twenty stay stay")


@situation
def empty_mid_round(game: GameSimulator) -> None:
    """The board is bare for five seconds after a takeout, and again after a 20."""
    for shot in game.shot_by_shot("stay peel twenty stay takeout stay"):
        if shot == 2:
            game.wait(5.0)
    game.clear()


@situation
def ends_on_an_empty_board(game: GameSimulator) -> None:
    """The last of twelve shots leaves nothing to clear, and the next round follows."""
    _rounds(game, "twenty stay takeout takeout peel twenty twenty stay peel foul stay peel", NO_TWENTIES)


@situation
def eight_discs(game: GameSimulator) -> None:
    _rounds(game, f"{FULL_SIX} takeout foul stay takeout")


@situation
def twelve_discs(game: GameSimulator) -> None:
    _rounds(
        game, f"stay peel twenty twenty {'stay takeout takeout stay takeout ' * 3} foul stay edge stay stay"
    )

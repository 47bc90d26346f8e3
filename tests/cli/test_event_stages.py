"""`crokinole event` through stages, a tie, a play-off and a correction."""

from tests.cli.test_event_command import run, seated  # noqa: F401 - `run` is a fixture


def test_a_tournament_of_two_stages(run):  # noqa: F811
    run("new --pairing round-robin --minutes 0")
    run("check-in Ada, Bo, Cy, Di")
    assert "Game 4" in run("add-game")
    (first, second), (third, fourth) = seated(run("start --json"), 1)
    run("card 1 8-0")
    run("card 2 4-4")
    assert "--cut-short" in run("stage --pools 2", 1)
    assert "are level for the last place in Pool A" in run("stage --pools 2 --cut-short --preview")
    assert "--shoot-out NAMES" in run("stage --pools 2 --cut-short", 1)
    assert "as in Ada=B" in run("stage --move Ada", 2) and "Nobody" in run("stage --move Zed=A", 2)
    assert f"Pool A: {first}, {fourth}" in run(f"stage --pools 2 --cut-short --shoot-out {fourth}")
    assert f"Put first by a shoot-out: {fourth}" in run("standings")
    run("stage --remove")
    assert f"Sitting out: {second}" in run(f"stage --cut-short --carry --move {second}=0")
    run(f"playoff --size 2 --race-to final=11 --by-hand {third}")
    assert seated(run("start --json"), 2) == [[first, third]]
    run("card 1 12-4")
    assert "--later keep" in run("card 2 2-6 --game 1 --replace", 1)
    run("card 2 2-6 --game 1 --replace --later keep")
    assert (
        f"Let stand: The play-off's seeds no longer follow from the results. They now seed {fourth}"
        in run("ruling")
    )

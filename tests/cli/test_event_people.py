"""The commands for checking in, removing and replacing people."""

from tests.cli.test_event_command import run  # noqa: F401 - a fixture


def test_a_doubtful_file_needs_its_column_and_a_namesake_is_told_of(run, tmp_path):  # noqa: F811
    (tmp_path / "names.csv").write_text("Vorname;Name\nJosé;Kim\nBo;Li\n", "utf-8")
    refusal = run("new --players names.csv", 2)
    assert "Line 1" in refusal and "--column" in refusal
    run("new --players names.csv --column Vorname+Name")
    said = run("check-in 'bo li' 'Jose Kim'")
    assert "Already here: Bo Li." in said and "'bo li 2'" in said and "much like José Kim" in said
    undo = run("leave 'Bo Li' --remove").partition("To undo: crokinole event ")[2].splitlines()[0]
    assert "Put back: Bo Li." in run(undo)
    run("leave 'Bo Li'")
    assert "returns with 'crokinole event check-in'" in run(undo)


def test_a_team_replaces_a_partner(run):  # noqa: F811
    run("new --play teams")
    run("check-in 'Ada and Bo' 'Cy & Di'")
    assert [each["name"] for each in run("replace Bo Ed --json")["players"]] == ["Ada", "Ed", "Cy", "Di"]

"""The roster, as people type it and spreadsheets save it."""

import random
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tests.support.fake_archive import Archive, played
from vision_scorer.cli.app import app
from vision_scorer.inputs.text_files import read_text

ROSTER = """file,colour,player,match,format,from,to,20s
a.mp4,red,Zoë,1,tournament 1,0:00:00,0:01:30,
a.mp4,black,Bo,1,tournament 1,0:00:00,0:01:30,
b.jpg,red,Bo,2,race 2,,,0
b.jpg,black,Zoë,2,race 2,,,2
"""
SAVED_AS = {
    "semicolons with a BOM": ROSTER.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig"),
    "Unicode text": ROSTER.replace(",", "\t").encode("utf-16"),
    "Windows": ROSTER.encode("cp1252"),
    "Macintosh": ROSTER.replace("\n", "\r").encode("mac-roman"),
    "title rows": "sep=,\nSpring Open; day 1,,\n\n" + ROSTER,
    "blank rows": ROSTER.replace("\n", "\n,,,,,,,\n\n") + "Total,,,,,,,2",
    "letter case": ROSTER.upper().replace("ZOË", "Zoë").replace("BO", "Bo"),
    "full-width letters": ROSTER.replace("red", "\uff52ed").replace(",,2", ",,\uff12"),
    "padding": ROSTER.replace(",", " ,\u00a0"),
    "spellings of a name": ROSTER.replace("black,Zoë", "black,\u202aZOE\u0308\u200b"),
    "other headings": ROSTER.replace("file,colour,", "File name,Color,").replace("from", "From (h:mm:ss)"),
    "other columns": "".join(f",{line},note\n" for line in ROSTER.splitlines()),
    "merged cells": ROSTER.replace("a.mp4,black,Bo,1,tournament 1,0:00:00,0:01:30", ",black,Bo,,,,"),
    "times of day": ROSTER.replace("0:00:00", "12:00:00 AM").replace("0:01:30", "12:01:30 AM"),
    "decimal commas": ROSTER.replace(",", ";").replace("0:01:30", "90,5").replace(";;2", ";;2,00"),
    "titles of formats": ROSTER.replace("tournament 1", "Tournament singles 1").replace("race", "Race to"),
}


@pytest.fixture
def archive(monkeypatch, tmp_path):
    archive = Archive(monkeypatch, tmp_path)
    archive.video("a.mp4", played(10), played(100))
    archive.photo("b.jpg", red=15, black=5)
    archive.photo("one/c.jpg", red=15, black=5)
    archive.photo("two/c.jpg", red=15, black=5)
    return archive


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_saved_form_reads_alike(archive, form):
    archive.run(roster=SAVED_AS[form])
    assert archive.standings() == ["Zoë 4 2 no", "Bo 0 0 no"]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("file,colour,player", "a,b,c", "no heading row"),
        ("colour", "hue", "line 1: No column is headed colour. It needs"),
        ("player", "Plyer", "No column is headed player. Is 'Plyer' meant to be player?"),
        ("file,colour", "Open\nfiel,colur", "line 2: No column is headed file or colour. Is 'fiel'"),
        ("black,Bo", "blak,Bo", "line 3: 'blak' is not a colour. Did you mean black?"),
        ("black,Bo", "black,\x1b[32mBo", "line 3: A name is one line"),
        ("Zoë", "\0" * 99, "not text that can be read"),
        ("20s", "player", "two columns"),
        ("file", "PK\x03\x04", "is a workbook"),
        ("b.jpg", "c.jpg", "line 4: 'c.jpg' could be weekend/one/c.jpg or weekend/two/c.jpg"),
        ("0:01:30", "soon", "line 2: Cannot read the time 'soon'"),
        ("0:01:30", "1.200", "thousands or a fraction"),
        ("0:00:00", "0:02:00", "line 2: 'To' must be later"),
        (",,,2", ",,,two", "line 5: 'two' is not a number"),
        (",,,2", ",,,25", "from 0 to 24"),
        (",,,2", ",,,2,3", "more cells than headings"),
        ("black,Bo", ",Bo", "line 3: 'Bo' has no colour"),
        ("black,Bo", "black,Zoë", "a player on two sides"),
        ("Bo,1,tournament 1", "Bo,1,classic", "two formats"),
        ("race 2", "chess", "not a format"),
        ("Bo,1", "Bo,3", "lines 2 and 3: These cover the same part"),
        ("Zoë,2,race 2", "Zoë,2,race 2,,,\na.mp4,red,Cy,2,,5:00,,\nb.jpg,black,Zoë,2,", "other players"),
    ],
)
def test_a_roster_that_could_be_misread_is_refused(archive, old, new, said):
    assert said in archive.run(roster=ROSTER.replace(old, new), status=2)
    assert not archive.scored


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", ("François", "Jürgen")),
        ("mac-roman", ("Renée Côté", "Søren")),
        ("cp1250", ("Jiří Černý", "Łukasz")),
        ("cp1254", ("Gökhan Şahin", "Y\u0131lmaz")),
        ("cp1251", ("Ольга", "Дмитрий")),
        ("cp1253", ("Νίκος", "Μαρία")),
    ],
)
def test_a_roster_that_is_not_unicode_is_read_with_a_note(archive, encoding, names):
    roster = "file,colour,player\r\nb,red,{}\r\nb,black,{}\r\n".format(*names)
    output = archive.run(roster=roster.encode(encoding))
    assert archive.table("standings", "name") == list(names)
    assert f"which gives {', '.join(names)}." in output and "CSV UTF-8" in output
    for unicode in ("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"):
        assert "not Unicode" not in archive.run(roster=roster.encode(unicode))
        assert archive.table("standings", "name") == list(names)


@pytest.mark.parametrize(
    "text", ["Zoë\n", "Name\nZoë Smith\nAda Lee\n", "Zoë Smith\r\nChloë\r\nCy\r\nDi\r\n"]
)
def test_western_names_are_not_taken_for_baltic_ones(tmp_path, text):
    (tmp_path / "names.txt").write_bytes(text.encode("cp1252"))
    assert read_text(str(tmp_path / "names.txt"))[0] == text


def test_an_encoding_can_be_named(archive):
    roster = "file,colour,player\nb,red,Eglė\nb,black,Jānis\n".encode("cp1257")
    note = archive.run(roster=roster)  # whatever is guessed, it is shown with the remedy
    assert f"which gives {', '.join(archive.table('standings', 'name'))}." in note
    assert "--encoding, such as cp1257" in note
    archive.run("--encoding", "cp1257", roster=roster)
    assert archive.table("standings", "name") == ["Eglė", "Jānis"]
    for wrong in ("baltic", "utf-8", "hex"):
        assert f"can be read as {wrong}" in archive.run("--encoding", wrong, roster=roster, status=2)


@pytest.mark.parametrize("heading", ["partner", "Partner's name", "Player 2"])
def test_a_column_of_partners_is_read(archive, heading):
    archive.run(roster=f"file,colour,player,{heading}\nb,red,Ada,Cy\nb,black,Bo,-\n")
    assert archive.table("standings", "name") == ["Ada & Cy", "Bo"]


def test_a_misspelt_optional_column_gets_a_note(archive):
    assert "is not used" not in archive.run(roster=SAVED_AS["other columns"])
    assert "'form' is not used. If it means from" in archive.run(roster=ROSTER.replace("from", "form"))


def test_no_mutation_of_a_roster_gives_a_traceback(archive):
    chance, statuses = random.Random(1), set()
    cells = [*ROSTER.replace("\n", ",").split(","), "unknown", "tan", "natural", "three-colours", '"', "\0"]
    for _ in range(150):
        rows = [line.split(",") for line in ROSTER.splitlines()]
        rows += [list(chance.choice(rows)) for _ in range(chance.randrange(3))]
        for _ in range(chance.randint(1, 3)):
            column = chance.randrange(8)
            chance.choice(rows[1:])[column] = chance.choice(
                [chance.choice(cells), chance.choice(rows)[column], ""]
            )
        Path("roster.csv").write_text("\n".join(map(",".join, rows)), "utf-8")
        arguments = ["batch", "weekend", "--roster", "roster.csv"]
        statuses.add(CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code)
    assert statuses == {0, 1, 2}

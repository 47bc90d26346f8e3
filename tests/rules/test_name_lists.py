"""Lists of names as people type and paste them."""

import pytest

from vision_scorer.errors import BadOptionError
from vision_scorer.inputs.name_lists import MAX_LIST_LENGTH, parse_names


@pytest.mark.parametrize(
    "text",
    [
        "Ada Lee\nBo\nZoë",
        "\ufeff\r\n Ada\xa0 Lee \r\n\r\nBo\rZoe\u0308\r\n\x1a",
        "Ada Lee, Bo, Zoë",
        "Ada Lee,Bo,Zoë,",
        "Ada Lee, Bo and Zoë",
        "Ada Lee, Bo, and Zoë",
        "Ada Lee; Bo\nZoë",
        "Ada Lee\tBo\tZoë",
        "Ada Lee,\nBo,\nZoë",
        "Name\nAda Lee,\nBo,\nZoë",
        '```csv\nName,Notes\nAda Lee,"late,\nby bus"\nBo,\nZoë,\nTotal,3\n```',
        "Tonight: Ada Lee, Bo, Zoë",
        "1. Ada Lee\n2) Bo\n#3 Zoë\n4.",
        "1 Ada Lee\n2 Bo\n3 Zoë",
        "1. Ada Lee, 2. Bo, 3. Zoë",
        "- Ada Lee\n\u2022\tBo\n- [x] Zoë",
        "\"Ada Lee\"\n'Bo'\n\u201cZoë\u201d",
        "# Tuesday\nWho is in:\n-----\nAda Lee\nBo\nZoë",
        "Tuesday club night\n\nNAME\nAda Lee\nBo\nName\nZoë",
        "Tuesday club night\nPlayers:\nAda Lee\nBo\nZoë",
        "Tuesday club night\nAda Lee\nBo\nZoë",
        "Spring Cup\n\nAda Lee\nBo\nZoë",
        "# Elmira\nCrokinole club\nTuesday, 3 March 2026\n\n1. Ada Lee\n2. Bo\n3. Zoë",
        "Club night: Ada Lee; Bo\nZoë",
        "Ada Lee\n\nBo\nZoë",
        "sep=;\nSign-up;;\nNo;Player name;Town\n1;Ada Lee;Tavistock\n;;\n2;Bo;\n3;Zoë;London, Ontario",
        "Surname,First name,Paid\nLee,Ada,yes\n,Bo,no\n,Zoë",
        "1\tAda Lee\tada@example.org\n2\tBo\t555 0100\n3\tZoë\tyes",
        "| Name | Town |\n|---|---|\n| Ada Lee | Elmira |\n| Bo | |\n| Zoë | |",
    ],
)
def test_one_list_however_it_is_written(text):
    assert parse_names(text) == ["Ada Lee", "Bo", "Zoë"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (" \n", []),
        ("Name,Town", []),
        ("Player 1; Player 2", ["Player 1", "Player 2"]),
        ('"Lee, Ada"\n2. "Chan, Bo"', ["Lee, Ada", "Chan, Bo"]),
        ("Lee, Ada; Chan, Bo", ["Lee, Ada", "Chan, Bo"]),
        ("Name\nLee, Ada\nBo", ["Lee, Ada", "Bo"]),
        ("Ada, Bo, Cy\nDi, Ed", ["Ada", "Bo", "Cy", "Di", "Ed"]),
        ("Ada & Bo, Cy & Di", ["Ada & Bo", "Cy & Di"]),
        ("Team,Player 1,Player 2\nAces,Ada,Bo", ["Ada & Bo"]),
        ("Player 1\nPlayer 2\nPlayer 3", ["Player 1", "Player 2", "Player 3"]),
        ("Player 1, Player 2, Player 3\nPlayer 4", ["Player 1", "Player 2", "Player 3", "Player 4"]),
        ("Tuesday Lee\nBo", ["Tuesday Lee", "Bo"]),
        ("Ada - Elmira Crokinole Club\nBo", ["Ada - Elmira Crokinole Club", "Bo"]),
        ("Ada 2026\n\nBo 2026", ["Ada 2026", "Bo 2026"]),
        ("1\n2\n3", ["1", "2", "3"]),
        ("50 Cent\nJ. R.\nO'Neil\nMary-Ann\nX\n李", ["50 Cent", "J. R.", "O'Neil", "Mary-Ann", "X", "李"]),
        ('Ada "Ace" Lee\n"Bo\nCy', ['Ada "Ace" Lee', "Bo", "Cy"]),
    ],
)
def test_names_are_kept_whole(text, names):
    assert parse_names(text) == names


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Lee, Ada", "Line 1, 'Lee, Ada', could be one person or several"),
        ("Lee, Ada\nChan, Bo", "Line 1"),
        ("Cy\nLee, Ada\nDi", "Line 2"),
        ("Ada, Bo, Cy\nLee, Ada\nDi", "Line 2"),
        ("Ada\tLee\nBo\tChan", "head the column"),
        ("Ada;Lee;Elmira\nBo;Chan", "head the column"),
        ("Bo, Ada Lee, Jr.", "comma in it"),
        ("Name,Town\nLee, Ada,Elmira", "more cells than there are headings"),
        ("Pat O'Neil\nBo\npat  o\u2019neil", "pat o\u2019neil is listed twice, on lines 1 and 3"),
        ("Ada & Bo\nCy & ada", "ada is listed twice"),
        ("Ada, Bo, Cy\nDi; Ed", "'Ada, Bo, Cy' as one name"),
        ('Name,Town\n"Ada,Elmira\nBo,London', "Line 2.*stray quotation mark"),
        ("a" * 81, "1 to 80"),
        ("Ada\x1b[2J", "visible characters"),
    ],
)
def test_a_list_that_could_be_misread_is_refused_with_the_cause(text, message):
    with pytest.raises(BadOptionError, match=message):
        parse_names(text)


def test_the_length_of_a_list_is_limited():
    assert parse_names("Ada".ljust(MAX_LIST_LENGTH, "\n")) == ["Ada"]
    with pytest.raises(BadOptionError, match="over 100,000 characters"):
        parse_names("Ada".ljust(MAX_LIST_LENGTH + 1, "\n"))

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
        "Ada Lee\tBo\tZoë",
        "Ada Lee,\nBo,\nZoë",
        "Name\nAda Lee,\nBo,\nZoë",
        "1. Ada Lee\n2) Bo\n#3 Zoë\n4.",
        "1 Ada Lee\n2 Bo\n3 Zoë",
        "1. Ada Lee, 2. Bo, 3. Zoë",
        "- Ada Lee\n\u2022\tBo\n- [x] Zoë",
        "\"Ada Lee\"\n'Bo'\n\u201cZoë\u201d",
        "# Tuesday\nWho is in:\n-----\nAda Lee\nBo\nZoë",
        "Tuesday club night\n\nNAME\nAda Lee\nBo\nName\nZoë",
        "Winter Open\nName\nAda Lee\nBo\nZoë",
        "Winter Open,\nDate:,Friday\n,\nName,Town\nAda Lee,Elmira\nBo,\nZoë,",
        "Winter Open\nPlayer\nAda Lee\nBo\nZoë",
        "Who's in?\n\nParticipants:\nAda Lee\nBo\nZoë",
        "# Waiting list\nAda Lee\n# Cy\n# Di is absent\n\n# Juniors\nBo\nZoë\n# Reserves",
        "Ada Lee\n\nBo\nZoë",
        "Ada Lee | Bo | Zoë",
        "01 Ada Lee\n02 Bo\n04 Zoë",
        '```csv\nName,Notes\nAda Lee,"late,\nby bus"\nBo,\nZoë,\n```',
        "Member #,Player\n12,Ada Lee\n31,Bo\n7,Zoë",
        "#,Name\n1,Ada Lee\n2,Bo\n3,Zoë\n4,",
        "Timestamp,Email Address,What is your name?\n1/2/2027 9:00,a@example.org,Ada Lee\n,,Bo\n,,Zoë",
        "sep=;\nSign-up;;\nNo;Player name;Town\n1;Ada Lee;Tavistock\n;;\n2;Bo;\n3;Zoë;London, Ontario",
        "Surname,First name,Paid\nLee,Ada,yes\n,Bo,no\n,Zoë",
        "| Name | Town |\n|---|---|\n| Ada Lee | Elmira |\n| Bo | |\n| Zoë | |",
    ],
)
def test_one_list_however_it_is_written(text):
    assert parse_names(text) == ["Ada Lee", "Bo", "Zoë"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (" \n", []),
        ("Player 1; Player 2", ["Player 1", "Player 2"]),
        ('"Lee, Ada"\n2. "Chan, Bo"', ["Lee, Ada", "Chan, Bo"]),
        ("Lee, Ada; Chan, Bo", ["Lee, Ada", "Chan, Bo"]),
        ("Name\nLee, Ada\nBo", ["Lee, Ada", "Bo"]),
        ("Team,Player 1,Player 2\nAces,Ada,Bo", ["Ada & Bo"]),
        ("Player 1\nPlayer 2\nPlayer 3", ["Player 1", "Player 2", "Player 3"]),
        ("Tuesday Lee\nBo", ["Tuesday Lee", "Bo"]),
        ("Joe Friday\n\nAda\nBo", ["Joe Friday", "Ada", "Bo"]),
        ('Ada "Ace" Lee\nCy', ['Ada "Ace" Lee', "Cy"]),
        ("1\n2\n3", ["1", "2", "3"]),
        ('"50 Cent"\nJ. R.\nO\'Neil\nMary-Ann\nX\n李', ["50 Cent", "J. R.", "O'Neil", "Mary-Ann", "X", "李"]),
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
        ("Ada, Bo, Cy\nLee, Ada\nDi", "Line 1"),
        ("Ada\tLee\nBo\tChan", "Line 1.*choose the column"),
        ("Ada;Lee;Elmira\nBo;Chan", "Line 1.*choose the column"),
        ("Bo, Ada Lee, Jr.", "Line 1, 'Jr.'"),
        ("Name,Town\nLee, Ada,Elmira", "more cells than there are headings"),
        ("Pat O'Neil\nBo\npat  o\u2019neil", "Line 3.*listed twice, first on line 1"),
        ("Ada & Bo\nCy & ada", "Line 2.*listed twice"),
        ("Ada, Bo, Cy\nDi; Ed", "Line 2, 'Di, Ed'"),
        ('Name,Town\n"Ada,Elmira\nBo,London', "Line 2.*stray quotation mark"),
        ('Name,Town\nAda,"Elmira\nBo,London', "Line 2.*stray quotation mark"),
        ("Ada Kim\nBo Li\nPlayers:\nCy Orr\nDi Fay", "Line 3, 'Players:'"),
        ("Ada Kim\nBo Li\nName,Club\nCy Orr,Elmira", "Line 1, 'Ada Kim', is above the heading"),
        ("Name,Club,,Name,Club\nAda,A,,Bo,B", "Line 1.*several columns"),
        ("Vorname;Name\nAda;Kim\nBo;Li", "Line 1.*several columns"),
        ("Ada Kim | Elmira\nBo Li | London", "Line 1.*one person or several"),
        ("Ada\nBo\nCy\nDi\n\nWaiting list:\nEd\nFlo", "Line 6, 'Waiting list:'"),
        ("Ada\nBo\n\n# Waiting list\nEd", "Line 5, 'Ed', is under '# Waiting list'"),
        ("Ada\n##RESERVES (in order)\nEd", "Line 3, 'Ed', is under"),
        ("Ada\n# Next week:\nEd", "Line 3, 'Ed', is under"),
        ("Name,Town\nAda,Elmira\n# Waitlist,\nEd,London", "Line 4, 'Ed', is under '# Waitlist'"),
        ("Ada,a@example.org\nName,Email\nOz,o@example.org", "Line 1, 'Ada', is above the heading"),
        ("Winter Open\nElmira\nPlayer\nAda", "Line 3, 'Player'"),
        ("No,Name\n1,Ada\nWaiting,\n2,Bo", "Line 3, 'Waiting'"),
        ("Email,Name,Paid\na@example.org,Ada,no\nb@example.org,,no", "Line 3.*has no name"),
        ("Name,Paid\nAda,1\nTotal,1", "Line 3, 'Total'"),
        ("Team 1: Ada & Bo\nTeam 2: Cy & Di", "Line 1, 'Team 1: Ada & Bo'"),
        ("Winter Open 2027\nAda\nBo", "Line 1, 'Winter Open 2027'"),
        ("Spring Cup\n\nAda\nBo", "Line 1, 'Spring Cup'"),
        ("Ada\n12 Bo", "Line 2, '12 Bo'"),
        ("Cy\nAda and Bo", "Line 2, 'Ada and Bo'"),
        pytest.param("Bo\n" + "&" * 50_000, "Line 2.*over 1,000 characters", id="ampersands"),
        ("Bo\nA" + "\u0301" * 11, "Line 2.*over 10 accents"),
        pytest.param("Ada\n" * 2001, "over 2,000 lines", id="lines"),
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


@pytest.mark.parametrize(
    ("text", "column", "names"),
    [
        ("Vorname;Name\nAda;Kim\nBo;Li", "Vorname+Name", ["Ada Kim", "Bo Li"]),
        ("Vorname;Name\nAda;Kim\nBo;Li", "1+2", ["Ada Kim", "Bo Li"]),
        ("Name,Club,,Name,Club\nAda,A,,Bo,B\nCy,C,,,", "1,4", ["Ada", "Cy", "Bo"]),
        ("Ada Kim | Elmira\nBo Li | London", "1", ["Ada Kim", "Bo Li"]),
        ("Seura,Nimi\nA,Ada\nB,Bo", "nimi", ["Ada", "Bo"]),
        ("Ada\tBo\nCy\tDi", "1&2", ["Ada & Bo", "Cy & Di"]),
    ],
)
def test_a_chosen_column_settles_a_doubt(text, column, names):
    assert parse_names(text, column) == names


@pytest.mark.parametrize("text", ["Name,Town\nAda,Elmira", "Ada\nBo"])
def test_a_column_that_is_not_there_is_refused(text):
    with pytest.raises(BadOptionError, match=r"column.*'Nimi'"):
        parse_names(text, "Nimi")


@pytest.mark.parametrize(
    "text", ["Ada and Bo\nCy & Di", "Ada & Bo, Cy and Di", "Team\nAda and Bo\nCy AND Di"]
)
def test_partners_are_joined_by_either_word(text):
    assert parse_names(text, teams=True) == ["Ada & Bo", "Cy & Di"]

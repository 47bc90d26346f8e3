"""Stored results, rosters and correction values that the batch tests share."""

from pathlib import Path

STORED = Path(__file__).parents[1] / "contract" / "stored" / "batch-1"
ADA_AND_BO = "file,colour,player\na.mp4,red,Ada\na.mp4,black,Bo\n"
JOINED = "file,colour,player,match\nb.mp4,red,Ada,final\nb.mp4,black,Bo,final\na.mp4,,,Final\n"


def sides(red, black, red_twenties=0):
    return [
        {"colour": "red", "total": red, "twenties": red_twenties},
        {"colour": "black", "total": black, "twenties": 0},
    ]

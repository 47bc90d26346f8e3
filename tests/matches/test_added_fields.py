"""A field that is added to a round's model is stored, served and described, with no other edit."""

import json
import subprocess
import sys

SCRIPT = """
import importlib.util, json, sys
from dataclasses import replace
from pathlib import Path

spec = importlib.util.find_spec("vision_scorer.matches.round")
source = Path(spec.origin).read_text(encoding="utf-8")
for last, added in (("    photographed:", "referee"), ("    second:", "reason")):
    source = source.replace(last, f"    {added}: str = ''\\n{last}", 1)
module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
exec(source, vars(module))

from pydantic import TypeAdapter
from vision_scorer.matches.served_schemas import RoundJson
from vision_scorer.matches.service import MatchService
from vision_scorer.matches.store import MatchStore

def change(old):
    record = replace(old.record, referee="Ada").with_photo(None)
    return replace(old, record=record.corrected(winner=0, reason="a foul"))

store = MatchStore(Path(sys.argv[1]))
sides = [{"colour": "red"}, {"colour": "black"}]
match = MatchService(store).start_match({"format": "tournament", "sides": sides})
store.change_round(match["id"], "one", change, create=True)
reopened = MatchService(MatchStore(Path(sys.argv[1])))
exported = json.loads(reopened.export_match(match["id"]).content)["matches"][0]["rounds"][0]
served = reopened.get_round(match["id"], "one")["round"]
print(json.dumps([served, exported, TypeAdapter(RoundJson).json_schema()]))
"""


def test_a_field_added_to_a_round_or_its_corrections_is_stored_served_and_described(tmp_path):
    output = subprocess.check_output([sys.executable, "-c", SCRIPT, tmp_path])
    served, exported, schema = json.loads(output)
    for round in (served, exported):
        assert (round["referee"], round["corrections"]["reason"]) == ("Ada", "a foul")
    assert "referee" in schema["properties"] and "reason" in schema["$defs"]["Corrections"]["properties"]

"""Compare a release's snapshot with the same description of the present code.

Both are nested JSON. A key may be added, unless it is a required input. A key may not go, and its value may
not change, except as COMPATIBLE allows. Sets, such as an option's choices, are written as keys so that they
can grow. A release's file holds only what it added to those before it.
"""

import json
import re
from pathlib import Path

from packaging.version import Version

RELEASES = Path(__file__).parent / "released"
# What has changed on purpose since the last release: words that CHANGELOG.md must hold, and the breaks that
# they explain.
INTENDED_CHANGES = {
    "`take_over`": r"POST /v1/live > .* > \.take_over > default was True and is False$",
    "unfinished": r"^stored-matches-1\S* > \S+ > cmn > matches was ",  # which CMN now leaves out
    "ranked as teams": r"^stored-version-2 > \S+ > /club/events/teams\S* > .* > rank was ",
    "only rested": r"^stored-version-2 > \S+ > /club/season(\?best=2 > standings|/export) was ",
    "tonight's event": r"^commands > .* > event > .* > flags > (--event|-e) > default is gone$",
}


def _gives_the_same_types(released, present):
    """Null may stop appearing, and may start only if the release gave nothing else to go by."""
    before, after = set(released.split("|")), set(present.split("|"))
    if "number" in before and "integer" in after:
        after.add("number")
    if "number" in before:
        before, after = before - {"integer"}, after - {"integer"}
    return before == {"null"} or before - {"null"} <= after <= before


# For each of these keys, whether a released value may become the present one.
COMPATIBLE = {
    "required": lambda released, present: released or not present,
    "gives": _gives_the_same_types,
    **dict.fromkeys(("minimum", "minItems", "minLength"), lambda released, present: present <= released),
    **dict.fromkeys(("maximum", "maxItems", "maxLength"), lambda released, present: present >= released),
}


def breaks(released, present, path=()):
    """A sentence for each way in which `present` would fail someone who relied on `released`."""
    where = " > ".join(map(str, path))
    if isinstance(released, dict) and isinstance(present, dict):
        found = [f"{where} > {key} is gone" for key in released if key not in present]
        for key, part in present.items():
            if key in released:
                found += breaks(released[key], part, (*path, key))
            elif isinstance(part, dict) and part.get("required"):
                found.append(f"{where} > {key} is new and required")
        return found
    if isinstance(released, list) and isinstance(present, list) and len(released) == len(present):
        pairs = enumerate(zip(released, present, strict=True))
        return [sentence for index, pair in pairs for sentence in breaks(*pair, (*path, index))]
    if rule := COMPATIBLE.get(path[-1]):
        holds = rule(released, present)
    else:
        holds = released == present and isinstance(released, bool) == isinstance(present, bool)
    return [] if holds else [f"{where} was {released!r:.200} and is {present!r:.200}"]


def overlaid(earlier, added):
    """A whole snapshot, from the one before it and a release's file."""
    if isinstance(earlier, dict) and isinstance(added, dict):
        return earlier | {key: overlaid(earlier.get(key), part) for key, part in added.items()}
    if isinstance(earlier, list) and isinstance(added, list) and len(earlier) == len(added):
        return list(map(overlaid, earlier, added))
    return added


def snapshots(name):
    """Each release's whole snapshot of this name, by version."""
    whole, found = None, {}
    for path in sorted(RELEASES.glob(f"*/{name}.json"), key=lambda path: Version(path.parent.name)):
        whole = found[path.parent.name] = overlaid(whole, json.loads(path.read_bytes()))
    return found


def assert_compatible(name, present):
    released = snapshots(name)
    assert released, f"No release has a snapshot of {name}."
    found = breaks(released, dict.fromkeys(released, json.loads(json.dumps(present))), (name,))
    found = [each for each in found if not any(re.search(meant, each) for meant in INTENDED_CHANGES.values())]
    assert not found, "\n".join(found)

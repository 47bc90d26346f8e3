"""What a table's code and the TV's code can do, and all that they cannot."""

import asyncio
import json
import re
import threading

import httpx
import pytest

from tests.support import fake_scores
from tests.support.http_client import ADA_AND_BO
from tests.support.table_codes import EVENT, ORGANISER, TOKEN, TYPED, Night
from vision_scorer.club import exports
from vision_scorer.matches import edits, photos
from vision_scorer.matches.documents import EXPORT_KINDS

IMAGE = {"image": ("round.jpg", fake_scores.encoded(fake_scores.picture()))}
CARD = {"text": "5-3, 20s 7-4"}


@pytest.fixture
def night(tmp_path, monkeypatch):
    fake_scores.FakeVision().install(monkeypatch)
    return Night(tmp_path)


def without_counters(rows):
    """A card stamps the records that it stands on again, which changes their counters and nothing else."""
    return {re.sub(r"""("records" VALUES\(\d+,'[^']*'),\d+""", r"\1", row) for row in rows}


def every_request(night):
    """Each route of the OpenAPI document with each id that could stand in it, and a body that would work."""
    event = night.organise("GET", EVENT)
    matches = [night.match(2, 1), night.match(2, 2), night.match(1, 1), night.plain, "quick", "unheard-of"]
    values = {
        "event_id": ["night", "other"],
        "match_id": [*matches, night.match(1, 1, "/v1/club/events/other")],
        "round_id": ["one"],
        "practice_id": ["one"],
        "shot_id": ["one"],
        "person_id": [event["players"][0]["id"]],
        "game": [1, 2, 3],
        "table": [1, 2],
        "stage": [2],
        "camera_id": ["one"],
    }
    for template, methods in night.app.openapi()["paths"].items():
        paths = [template]
        for name in re.findall(r"{(\w+)}", template):
            paths = [path.replace(f"{{{name}}}", str(value)) for path in paths for value in values[name]]
        bodies = {
            "card": CARD,
            "rounds": TYPED,
            "matches": {"sides": ADA_AND_BO},
            "{game}": {"state": "playing"},
        }
        body = {"json": bodies.get(template.rpartition("/")[2], {})}
        if template != "/v1/events":  # it never ends, and has tests of its own
            yield from ((method.upper(), path, body) for method in methods for path in paths)


@pytest.mark.parametrize("who", [1, "tv"])
def test_a_code_passes_only_the_allow_list_and_changes_nothing_else(night, who):
    match = f"/v1/matches/{night.match(2, 1)}"
    allowed = {("GET", "/healthz"), ("GET", "/v1/club/code"), ("GET", EVENT)}
    if who == 1:
        allowed = {
            *(("GET", path) for path in ("/healthz", "/v1/matches/formats", f"{EVENT}/tables/1")),
            *((method, f"{EVENT}/games/2/tables/1/card") for method in ("PUT", "DELETE")),
            *(("GET", match + rest) for rest in ("", "/statistics", "/rounds/one", "/rounds/one/picture")),
            *(("GET", f"{match}/rounds/one/{part}") for part in ("replay", "report", "report/file")),
            *((method, f"{match}/rounds/one") for method in ("PATCH", "DELETE")),
            *(("PATCH", match), ("POST", f"{match}/rounds"), ("PUT", f"{match}/rounds/one/photo")),
            *((method, f"{EVENT}/tables/1/camera") for method in ("GET", "POST")),
            *(("GET", path) for path in ("/v1/club/code", f"{EVENT}/tables/1/camera/address")),
            *((method, f"{EVENT}/tables/1/camera/video") for method in ("POST", "DELETE")),
            *(("POST", path) for path in ("/v1/preview", f"{EVENT}/games/2/tables/1/card/preview")),
        }
    requests, before = list(every_request(night)), night.stored()
    assert len(requests) > 150 and allowed <= {request[:2] for request in requests}
    for method, path, body in requests:
        if (method, path) not in allowed:
            answer = night.ask(method, path, **body, **night.holding(who))
            assert answer.status_code == 403, (method, path)
    assert night.stored() == before
    for method, path, body in requests:
        if (method, path) in allowed:
            answer = night.ask(method, path, **body, **night.holding(who))
            assert answer.status_code in (200, 400, 404), (method, path)
            assert not any(secret in answer.text for secret in (TOKEN, *night.codes.values()))
    changed = without_counters(night.stored()) ^ without_counters(before)
    with night.app.state.store.database.transaction() as db:
        numbers = dict(db.execute("SELECT id, number FROM record_sets"))
        (game_id,) = db.execute(
            "SELECT json_extract(value, '$.id') FROM records WHERE set_number = ? AND key = 'game:2'",
            (numbers["night"],),
        ).fetchone()
    own, event = numbers[night.match(2, 1)], numbers["night"]
    card_key = f"card:{game_id},1"
    its_rows = (  # its match's, and its card with the event's revision
        *(f'"{table}" VALUES({own},' for table in ("records", "record_sets")),
        f'"record_sets" VALUES({event},',
        f"\"records\" VALUES({event},'{card_key}'",
    )
    others = [row for row in changed if not row.removeprefix("INSERT INTO ").startswith(its_rows)]
    assert not others, "\n".join(others)
    assert bool(changed) == (who == 1)


def test_a_table_scores_its_game_by_photo_typing_and_card_and_sees_no_other(night):
    match, table = f"/v1/matches/{night.match(2, 1)}", night.holding(1)
    night.json("POST", f"{match}/rounds", TYPED, **table)
    picture = night.json("PUT", f"{match}/rounds/two/photo", files=IMAGE, **table)["round"]["picture"]
    assert night.ask("GET", picture["url"], **table).headers["content-type"] == "image/jpeg"
    view = night.json("PUT", f"{EVENT}/games/2/tables/1/card", CARD, **table)
    assert view == night.json("GET", f"{EVENT}/tables/1", **table) | {"clock": view["clock"]}
    assert (view["current"]["result"]["points"], view["organiser"]) == ([5, 3], False)
    assert night.match(2, 2) not in json.dumps(view)
    assert night.organise("GET", f"{EVENT}/tables/1")["organiser"] is True


def test_a_finished_events_codes_show_it_and_change_nothing_until_it_goes_on(night):
    table, card = night.holding(1), f"{EVENT}/games/2/tables/1/card"
    night.organise("PATCH", EVENT, {"games": 2})
    for game, number in ((1, 1), (1, 2), (2, 2)):
        night.organise(
            "PUT", f"{EVENT}/games/{game}/tables/{number}/card", {"text": f"{6 + number}-{2 - number}"}
        )
    assert night.json("PUT", card, CARD, **table)["current"]["result"]["points"] == [5, 3]  # the last result
    match, before = f"/v1/matches/{night.match(2, 1)}", night.stored()
    for method, path, body in (
        ("PUT", card, {"text": "3-5"}),
        ("DELETE", card, None),
        ("POST", f"{match}/rounds", TYPED),
        ("PATCH", match, {"first": 1}),
    ):
        assert night.refusal(method, path, body, **table) == (403, "forbidden")
    assert night.stored() == before
    assert night.json("GET", f"{EVENT}/tables/1", **table)["current"]["result"]["points"] == [5, 3]
    assert night.json("GET", EVENT, **night.holding("tv"))["state"] == "finished"
    night.organise("POST", f"{EVENT}/playoff", {"size": 4})
    night.start_game(3)
    night.json("PUT", f"{EVENT}/games/3/tables/1/card", CARD, **table)


def test_no_backup_export_or_other_answer_holds_a_code(night):
    night.organise("PUT", f"{EVENT}/games/2/tables/1/card", CARD)
    night.organise("POST", f"/v1/matches/{night.match(2, 2)}/rounds", TYPED)
    night.organise("PATCH", f"/v1/matches/{night.match(2, 2)}", {"ending": {"kind": "time"}})
    files = [
        *(f"{EVENT}/export?format={each}" for each in exports.EVENT_FORMATS),
        *(f"/v1/club/season/export?format={each}" for each in exports.SEASON_FORMATS),
        *(f"/v1/matches/export?all_nights=true&kind={each}" for each in EXPORT_KINDS),
        "/v1/matches/backup",
    ]
    others = [path for method, path, _ in every_request(night) if method == "GET" and "/codes" not in path]
    for path in (*files, *others, f"{EVENT}/codes"):
        answer = night.ask("GET", path, **ORGANISER)
        assert answer.status_code == 200 or path not in files
        has_code = any(code.encode() in answer.content for code in night.codes.values())
        assert has_code == path.endswith("/codes"), path


def test_a_table_changes_colours_starter_and_ending_but_never_who_plays(night):
    match, table = f"/v1/matches/{night.match(2, 1)}", night.holding(1)
    first, second = (side["players"] for side in night.organise("GET", match)["sides"])

    def sides(*players):
        return {
            "sides": [{"colour": c, "players": p} for c, p in zip(("blue", "white"), players, strict=True)]
        }

    round_ = f"{match}/rounds/{night.organise('GET', match)['open_round']['id']}"
    unnamed = {"sides": [{"colour": "blue"}, {"colour": "white"}]}
    before = night.stored()
    for body in (sides(second, first), sides(["Zed"], second), unnamed):
        assert night.refusal("PATCH", match, body, **table) == (403, "forbidden")
    assert night.refusal("PATCH", round_, {"names": ["Zed", None]}, **table) == (403, "forbidden")
    for body in ([sides(second, first)], {"sides": 1}, {"format": "classic"}, {"discs": 6}):
        assert night.refusal("PATCH", match, body, **table) == (400, "bad_option")
    assert night.stored() == before
    changed = night.json("PATCH", match, sides(first, second) | {"first": 1}, **table)
    assert (changed["sides"][0]["colour"], changed["first"]) == ("blue", 1)
    night.json("PATCH", round_, {"board_points": [45, 25]}, **table)
    assert night.json("PATCH", match, {"ending": {"kind": "time"}}, **table)["finished"]


def test_each_field_that_a_table_can_send_has_been_considered():
    write = {"revision", "screen", "edit_id"}
    assert edits.MatchEdit.model_fields.keys() == write | {
        *("sides", "every_round", "first", "ending"),
        *("format", "target", "rounds", "games", "tie", "discs"),  # refused in an event's match
    }
    assert edits.RoundEdit.model_fields.keys() == write | {
        *("set_aside", "board_points", "winner", "disc", "add_disc", "answer", "colours", "clear", "status"),
        "second",
        "names",  # refused in a match
    }
    assert edits.NewRound.model_fields.keys() == write | {
        "id",
        "set_aside",
        "board_points",
        "winner",
        "second",
    }
    assert photos.NewPhoto.model_fields.keys() == write | {"point", "sides", "side_disc", "set_aside"}


def test_another_spelling_of_a_path_gains_nothing(night):
    mine, other = night.match(2, 1), night.match(2, 2)
    paths = [
        *(f"/v1/matches/{mine}{rest}" for rest in ("/", "%0A", "x", f"%2F..%2F{other}", "/rounds/%2E%2E")),
        *(f"/v1/matches/{mine}/rounds/..%2F..%2F{other}", f"/v1//matches/{mine}", "/web/..%2Fv1%2Fmatches"),
        *(f"{EVENT}/tables/{table}" for table in ("01", "1/", "12", "1%2F..%2F2")),
        *("/openapi.json", "/nowhere"),
    ]
    assert {night.ask("GET", path, **night.holding(1)).status_code for path in paths} == {403}
    assert night.ask("HEAD", "/v1/matches/backup", **night.holding(1)).status_code == 403
    for offered in (
        {"params": {"token": night.codes[1]}},
        {"headers": {"authorization": f"Bearer {night.codes[1]}"}},
    ):
        assert night.refusal("GET", "/v1/matches", **offered) == (401, "no_token")
    elsewhere = {"headers": {"origin": "http://other.example"}, **night.holding(1)}
    assert night.refusal("POST", f"/v1/matches/{mine}/rounds", TYPED, **elsewhere) == (403, "forbidden")


@pytest.mark.parametrize("prefix", ["", "/club"])
def test_a_phone_keeps_each_code_that_it_scans_until_the_codes_are_replaced(night, prefix):
    async def visit():
        transport = httpx.ASGITransport(night.app, root_path=prefix)
        async with httpx.AsyncClient(transport=transport, base_url=f"http://table.example{prefix}") as phone:

            async def statuses(*paths):
                return [(await phone.get(path)).status_code for path in paths]

            links = (await phone.get(f"{EVENT}/codes", **ORGANISER)).json()
            assert links["room"].startswith(f"http://table.example{prefix}/room?table=")
            tables = (f"{EVENT}/tables/1", f"{EVENT}/tables/2")
            page = await phone.get(links["tables"][0]["url"])
            assert "web/phone.js" in page.text and "HttpOnly" in page.headers["set-cookie"]
            assert await statuses("/web/phone.js", *tables, "/v1/matches") == [200, 200, 403, 403]
            assert await statuses(links["tables"][1]["url"], *tables, EVENT) == [200, 200, 200, 403]
            assert {cookie.path for cookie in phone.cookies.jar} == {prefix or "/"}
            for short, whole in [(links["room_short_url"], links["room"])] + [
                (each["short_url"], each["url"]) for each in links["tables"]
            ]:
                assert (await phone.get(short, follow_redirects=True)).url == whole
            assert await statuses("/join", "/join?table=mistyped") == [401, 401]
            for wrong in ("mistyped", "é%0D%0A", ""):
                page = await phone.get(f"/?table={wrong}")
                assert page.status_code == 401 and "ask the organiser" in page.text
                assert "set-cookie" not in page.headers

            links = (await phone.post(f"{EVENT}/codes", **ORGANISER)).json()
            assert await statuses("/", *tables, "/v1/live") == [401] * 4
            assert await statuses(links["tables"][1]["url"], *tables) == [200, 403, 200]
            await phone.delete(EVENT, **ORGANISER)
            assert "Scan the one on your table" in (await phone.get(tables[1])).text

    asyncio.run(visit())


@pytest.mark.parametrize(
    ("kind", "meanwhile", "status"),
    [
        ("photo", "nothing", 200),
        ("photo", "next game", 403),
        ("card", "next game", 403),
        ("round", "new codes", 401),
    ],
)
def test_a_write_that_is_still_arriving_is_checked_again(night, kind, meanwhile, status):
    match, club = f"/v1/matches/{night.match(2, 1)}", night.app.state.club
    method, path, fields = {
        "round": ("POST", f"{match}/rounds", {"json": TYPED}),
        "photo": ("PUT", f"{match}/rounds/one/photo", {"files": IMAGE}),
        "card": ("PUT", f"{EVENT}/games/2/tables/1/card", {"json": CARD}),
    }[kind]
    whole, before = httpx.Request(method, path, **fields), []

    async def slowly():
        yield whole.read()[:5]
        if meanwhile == "next game":
            club.set_game("night", 3, {"state": "playing"})
        elif meanwhile == "new codes":
            club.new_codes("night")
        before.extend(night.stored())
        yield whole.read()[5:]

    headers = {"content-type": whole.headers["content-type"]}
    assert (
        night.ask(method, path, content=slowly(), headers=headers, **night.holding(1)).status_code == status
    )
    assert (night.stored() == before) == (status != 200)


def test_codes_are_never_looked_up_on_the_event_loop(night, monkeypatch):
    club, threads = night.app.state.club, set()
    look_up = club.table_grant
    monkeypatch.setattr(club, "table_grant", lambda code: threads.add(threading.get_ident()) or look_up(code))
    night.json("POST", f"/v1/matches/{night.match(2, 1)}/rounds", TYPED, **night.holding(1))
    assert threads and threading.get_ident() not in threads

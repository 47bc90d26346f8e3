"""HTTPS beside plain HTTP: the real port, the links in each scheme, and where the token may travel."""

import re
import signal
import socket
import ssl
from contextlib import ExitStack

import httpx
import pytest

from benchmarks.support.server_process import TIMEOUT_S, serving
from tests.support.http_client import HttpClient
from vision_scorer.server.app import create_app
from vision_scorer.server.certificates import club_certificate, saved_certificate, self_signed_pem
from vision_scorer.system.data_folder import CERTIFICATE_FILE

TOKEN = "a-token-for-these-tests"
BEARER, BROWSER = {"authorization": f"Bearer {TOKEN}"}, {"accept": "text/html,*/*"}
EVENT = "/v1/club/events/night"
PLAIN, SECURE = "http://192.0.2.7:8000", "https://192.0.2.7:8000"  # only labels: no socket is opened


def test_one_port_serves_both_schemes_quietly_and_stops_without_waiting_for_a_browser(tmp_path):
    with serving(tmp_path, "--lan") as server, ExitStack() as stack:
        trusting = ssl.create_default_context(cafile=tmp_path / CERTIFICATE_FILE)
        https = stack.enter_context(httpx.Client(verify=trusting, timeout=TIMEOUT_S, trust_env=False))
        address = "127.0.0.1", httpx.URL(server.url).port
        with pytest.raises(httpx.ConnectError, match=r"self.signed"):
            httpx.get(f"https://127.0.0.1:{address[1]}", trust_env=False)
        for broken_off in (b"\x16\x03", b"\x16 is no handshake"):
            stack.enter_context(socket.create_connection(address)).sendall(broken_off)
        link = re.search(r"Scan this .* (https://\S+)", server.log)[1]
        assert "; Secure" in https.get(link).headers["set-cookie"]
        with server.client() as http:
            assert http.get("/v1/matches", params=httpx.URL(link).params).status_code == 200
        assert saved_certificate(tmp_path, ["127.0.0.1"]).fingerprint in server.log
        stack.enter_context(https.stream("GET", httpx.URL(link).join("/v1/events"))).raise_for_status()
        https.get(link).raise_for_status()  # leaves a connection idle
        printed = server.log
        server.process.send_signal(signal.SIGTERM)
        server.process.wait(TIMEOUT_S)
        assert server.log == printed and printed.splitlines()[-1].startswith("The certificate's SHA-256")


@pytest.fixture
def api(tmp_path):
    api = HttpClient(create_app(data=tmp_path, token=TOKEN))
    api.app.state.certificate = saved_certificate(tmp_path, ["192.0.2.7"])
    api.json("POST", "/v1/club/events", {"id": "night", "names": "Ada\nBo\nCy\nDi"}, headers=BEARER)
    return api


def table_code(api, table):
    link = api.json("GET", f"{EVENT}/codes", headers=BEARER)["tables"][table - 1]["short_url"]
    return link.partition("=")[2]


@pytest.mark.parametrize(
    ("opened", "headers", "root"),
    [
        (SECURE, {}, PLAIN),
        (PLAIN, {}, PLAIN),
        ("https://[2001:db8::1]", {}, "http://[2001:db8::1]:443"),
        ("https://club.example", {"x-forwarded-proto": "https"}, "https://club.example"),
    ],
)
def test_the_tables_and_the_tv_get_no_warning_however_their_codes_are_fetched(api, opened, headers, root):
    links = api.json("GET", f"{opened}{EVENT}/codes", headers=BEARER | headers)
    table = links["tables"][0]
    urls = table["url"], table["short_url"], links["room"], links["room_short_url"]
    assert all(url.startswith(f"{root}/") for url in urls)


def test_a_table_is_led_to_its_own_page_on_https(api, tmp_path):
    code, path = table_code(api, 2), f"{PLAIN}{EVENT}/tables/2/camera/address"
    page = f"/?table={code}#/table/night/2/camera"
    for holder in ({"params": {"table": code}}, {"headers": BEARER}):
        assert api.json("GET", path, **holder) == {"url": SECURE + page, "warns": True}
    assert api.refusal("GET", path, params={"table": table_code(api, 1)}) == (403, "forbidden")
    assert api.refusal("GET", path.replace("/2/", "/9/"), headers=BEARER) == (404, "not_found")
    arrival = api.ask("GET", SECURE + page, headers=BROWSER | {"sec-fetch-site": "cross-site"})
    assert arrival.status_code == 200 and "Secure" not in arrival.headers["set-cookie"]

    (club := tmp_path / "club.pem").write_text(self_signed_pem(["club.example"]))
    api.app.state.certificate = club_certificate(club, club, [])
    assert api.json("GET", path, headers=BEARER)["url"] == f"https://club.example:8000{page}"
    api.app.state.certificate = None
    assert api.json("GET", path, headers=BEARER) == {"url": None, "warns": False}
    proxied = api.json("GET", path.replace(PLAIN, "https://club.example"), headers=BEARER)
    assert proxied == {"url": f"https://club.example{page}", "warns": False}


def test_a_code_tells_its_place_even_to_a_browser_that_holds_the_token(api):
    for headers in ({}, BEARER):
        place = api.json("GET", f"/v1/club/code?table={table_code(api, 2)}", headers=headers)
        assert place == {"event": "night", "table": 2}
    assert api.refusal("GET", "/v1/club/code?table=void", headers=BEARER) == (404, "not_found")


def test_a_browser_is_moved_to_https_and_its_plain_cookie_is_taken_away(api):
    cookie = api.ask("GET", f"/?token={TOKEN}").headers["set-cookie"].partition(";")[0]
    removal, keeping = f"{cookie.partition('=')[0]}=; Max-Age=0", BROWSER | {"cookie": cookie}
    for query, headers in ((f"&token={TOKEN}", BROWSER), ("", keeping)):
        moved = api.ask("GET", f"{PLAIN}/scoreboard?table=3{query}", headers=headers)
        assert moved.headers["location"] == f"{SECURE}/scoreboard?table=3&token={TOKEN}"
        assert moved.headers["set-cookie"].startswith(removal)
    assert "; Secure" in api.ask("GET", SECURE, headers=keeping).headers["set-cookie"]
    at_table = api.ask("GET", f"{PLAIN}/?table={table_code(api, 1)}", headers=keeping)
    assert at_table.status_code == 200 and at_table.headers["set-cookie"].startswith(removal)
    assert api.ask("GET", PLAIN, headers=BROWSER).status_code == 401


@pytest.mark.parametrize(
    ("url", "headers", "cookie"),
    [
        (f"{PLAIN}/v1/matches", BROWSER, None),
        (f"{PLAIN}/", {}, None),
        (f"{PLAIN}/overlay", BROWSER, "until the browser closes"),
        ("http://127.0.0.1:8000/", BROWSER, "kept"),
        ("http://club.example/", BROWSER, "kept"),  # this and the rest came through a TLS proxy
        (f"{PLAIN}/", BROWSER | {"x-forwarded-for": "192.0.2.8"}, "kept"),
        (f"{PLAIN}/", BROWSER | {"sec-fetch-site": "none"}, "kept"),
    ],
)
def test_programs_obs_this_computer_and_proxies_still_use_the_token_on_plain_http(api, url, headers, cookie):
    answer = api.ask("GET", url, params={"token": TOKEN}, headers=headers)
    given = answer.headers.get("set-cookie")
    assert answer.status_code == 200 and "Secure" not in (given or "")
    assert (given and ("kept" if "Max-Age" in given else "until the browser closes")) == cookie


def test_a_plain_page_cannot_drive_the_secure_one(api):
    answers = [
        api.ask("GET", f"{SECURE}/v1/matches", headers=BEARER | {"origin": each}) for each in (SECURE, PLAIN)
    ]
    assert [answer.status_code for answer in answers] == [200, 403]

"""A real server keeps answering with many streams, many idle connections, or a damaged match."""

import http.client
import json
import socket
import ssl
import time
from contextlib import ExitStack, closing, suppress

import httpx
import psutil
import pytest

from benchmarks.support.server_process import POLL_S, TIMEOUT_S, serving
from tests.support.stored_matches import damage, play
from vision_scorer.matches.store import MatchStore
from vision_scorer.server.certificates import self_signed_pem
from vision_scorer.server.connections import (
    DESCRIPTORS_PER_CONNECTION,
    MAX_CONNECTIONS,
    TLS_HANDSHAKE,
    raise_descriptor_limit,
)
from vision_scorer.server.limits import MAX_EVENT_STREAMS

DESCRIPTORS, CLIENTS = 256, 300
ENOUGH_DESCRIPTORS = MAX_CONNECTIONS * DESCRIPTORS_PER_CONNECTION
UNFINISHED_POST = (
    b"POST /v1/matches HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\nExpect: 100-continue\r\n\r\n"
)

pytestmark = pytest.mark.skipif(not hasattr(psutil.Process, "rlimit"), reason="It sets the server's limits")


def limit_descriptors(server, count):
    psutil.Process(server.process.pid).rlimit(psutil.RLIMIT_NOFILE, (count, ENOUGH_DESCRIPTORS))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    store = MatchStore(folder)
    play(store, "good")
    play(store, "bad")
    store.database.close()
    damage(folder, "bad")
    (certificate := folder / "club.pem").write_text(self_signed_pem(["127.0.0.1"]))
    with serving(folder, "--certificate", str(certificate)) as server:
        limit_descriptors(server, DESCRIPTORS)
        yield server
        assert "Traceback" not in server.log


def connect(server, stack, request=b""):
    address = "127.0.0.1", int(server.url.rpartition(":")[2])
    connection = stack.enter_context(socket.create_connection(address, TIMEOUT_S))
    connection.sendall(request)
    return connection


def response_on(connection, stack):
    response = stack.enter_context(closing(http.client.HTTPResponse(connection)))
    response.begin()
    return response


def wait_for_status(server, path, status):
    deadline_s = time.monotonic() + TIMEOUT_S
    while True:
        with server.client() as client, client.stream("GET", path) as response:
            if response.status_code == status:
                return
        assert time.monotonic() < deadline_s
        time.sleep(POLL_S)


def test_a_damaged_match_is_named_and_the_rest_is_served_until_it_is_deleted(server):
    with server.client() as client:
        listed, table = (client.get(f"/v1/matches{path}").json() for path in ("", "/standings"))
        assert [match["id"] for match in listed["matches"]] == ["good"] and len(table["standings"]) == 2
        assert [each["id"] for each in listed["damaged"]] == ["bad"] and table["damaged"] == listed["damaged"]
        assert client.get("/v1/matches/bad").json()["error"]["message"] == listed["damaged"][0]["message"]
        with client.stream("GET", "/v1/events") as stream:
            assert '"id": "good"' in next(line for line in stream.iter_lines() if '"revision"' in line)
        assert client.delete("/v1/matches/bad").status_code == 200
        assert "damaged" not in client.get("/v1/matches").json()


def test_streams_past_the_limit_get_503_and_a_closed_one_frees_its_place(server):
    with ExitStack() as stack:
        request = b"GET /v1/events HTTP/1.1\r\nHost: localhost\r\n\r\n"
        connections = [connect(server, stack, request) for _ in range(CLIENTS)]
        responses = [response_on(connection, stack) for connection in connections]
        refused = [response for response in responses if response.status == 503]
        assert len(refused) == CLIENTS - MAX_EVENT_STREAMS
        assert f"{MAX_EVENT_STREAMS} event streams" in json.load(refused[0])["error"]["message"]
        with server.client() as client:
            assert client.get("/v1/matches").status_code == 200
    wait_for_status(server, "/v1/events", 200)


@pytest.mark.parametrize("sent", [b"", b"GET /healthz HT"])
def test_idle_connections_give_way_to_a_request(server, sent):
    with ExitStack() as stack, server.client() as client:
        connections = [connect(server, stack, sent) for _ in range(CLIENTS)]
        assert client.get("/v1/matches").status_code == 200
        assert response_on(connections[0], stack).status == 503


def test_stalled_handshakes_give_way_too(server):
    trusting = ssl.create_default_context(
        cadata=ssl.get_server_certificate(("127.0.0.1", httpx.URL(server.url).port))
    )
    with ExitStack() as stack:
        connections = [connect(server, stack, TLS_HANDSHAKE) for _ in range(CLIENTS)]
        secure = server.url.replace("http", "https")
        assert httpx.get(f"{secure}/v1/matches", verify=trusting, trust_env=False).status_code == 200
        connections[0].setblocking(False)
        with suppress(ConnectionResetError):
            connections[0].recv(1)  # raises BlockingIOError if it is still open


def test_when_every_connection_is_at_work_the_next_gets_503(server):
    with ExitStack() as stack:
        for _ in range(DESCRIPTORS // DESCRIPTORS_PER_CONNECTION):
            assert b" 100 " in connect(server, stack, UNFINISHED_POST).recv(100)
        refused = response_on(connect(server, stack), stack)
        assert (refused.status, json.load(refused)["error"]["code"]) == (503, "busy")


def test_a_room_of_32_phones_an_organiser_and_a_tv_fits(server):
    """Each browser has its event stream open, and is at work on its five other connections."""
    with ExitStack() as stack:
        limit_descriptors(server, ENOUGH_DESCRIPTORS)
        stack.callback(limit_descriptors, server, DESCRIPTORS)
        for _ in range(34):
            stream = connect(server, stack, b"GET /v1/events HTTP/1.1\r\nHost: localhost\r\n\r\n")
            assert response_on(stream, stack).status == 200
            assert all(b" 100 " in connect(server, stack, UNFINISHED_POST).recv(100) for _ in range(5))


@pytest.mark.parametrize(
    ("limits", "asked"),
    [((256, 9999), [(ENOUGH_DESCRIPTORS, 9999)]), ((256, 300), [(300, 300)]), ((9999, 9999), [])],
)
def test_the_server_asks_for_the_descriptors_that_it_lacks(monkeypatch, limits, asked):
    calls = []
    monkeypatch.setattr("resource.getrlimit", lambda _: limits)
    monkeypatch.setattr("resource.setrlimit", lambda _, wanted: calls.append(wanted))
    raise_descriptor_limit()
    assert calls == asked

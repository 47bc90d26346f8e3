"""What follows from declaring an operation: its route, its place in the reference, and its errors' words."""

import re

import pytest

from tests.support.http_client import HttpClient
from vision_scorer.matches.operations import Service, find_operation, operation, operations_of
from vision_scorer.matches.served_schemas import DeletedJson
from vision_scorer.server.app import create_app
from vision_scorer.server.routes import add_routes


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    return HttpClient(create_app(data=tmp_path_factory.mktemp("data")))


class Echo(Service):
    @operation("GET", "/v1/echo/{word}")
    def repeat(self, word: str, times: int = 1) -> DeletedJson:
        return {"id": word * times}

    @operation("GET", "/v1/echo/nothing")
    def nothing(self) -> DeletedJson:
        return {"id": ""}


def test_one_declaration_gives_a_route_and_a_fixed_path_comes_before_one_with_an_id(tmp_path):
    api = HttpClient(create_app(data=tmp_path))
    add_routes(api.app, "Echo", Echo, lambda _: Echo())
    for path, answer in (("/v1/echo/ab", "abab"), ("/v1/echo/nothing", "")):
        found, ids = find_operation(operations_of(Echo), "GET", path)
        assert (
            api.json("GET", f"{path}?times=2") == found.call(Echo(), ids | {"times": "2"}) == {"id": answer}
        )


def test_the_reference_describes_every_operation_and_loads_nothing(api):
    page, paths = api.ask("GET", "/docs"), api.json("GET", "/openapi.json")["paths"]
    assert "default-src 'none'" in page.headers["content-security-policy"]
    for path, methods in paths.items():
        for method, described in methods.items():
            assert f"<h3>{method.upper()} {path}</h3>" in page.text and described["description"]
    links = set(re.findall(r'href="#(\w+)"', page.text))
    assert "Corrections" in links and links <= set(re.findall(r'id="(\w+)"', page.text))


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ({"board_points": [21, 7]}, "The board points must be a multiple of 5."),
        ({"set_aside": [-1, 0]}, "The set aside must be at least 0."),
        ({"winner": "Ada"}, "The winner must be a whole number or 'tie'."),
        ({"winner": 9}, "The winner must be less than 4 or 'tie'."),
        ({"disc": {"value": 7}}, "Give the disc xy mm. The disc value must be 0, 5, 10, 15 or 20."),
        ({"clear": "perhaps", "colours": 1}, "The colours must be a list. The clear must be true or false."),
        ({"poimts": 1}, "There is no field 'poimts': see /docs."),
    ],
)
def test_a_wrong_field_is_worded_for_people(api, body, message):
    assert api.ask("PATCH", "/v1/matches/a/rounds/b", json=body).json()["error"]["message"] == message

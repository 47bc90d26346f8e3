"""The application called directly, as a client on loopback would call it."""

import asyncio

import httpx

ADA_AND_BO = [{"colour": "red", "players": ["Ada"]}, {"colour": "black", "players": ["Bo"]}]


class HttpClient:
    def __init__(self, app, client=("127.0.0.1", 1234)):
        self.app, self._client = app, client

    def ask(self, method, path, **request):
        async def go():
            transport = httpx.ASGITransport(self.app, client=self._client)
            async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1:8000") as http:
                return await http.request(method, path, **request)

        return asyncio.run(go())

    def json(self, method, path, body=None, **request):
        response = self.ask(method, path, json=body, **request)
        assert response.status_code == 200, response.text
        return response.json()

    def refusal(self, method, path, body=None, **request):
        """The status and error code of a request that is expected to fail."""
        response = self.ask(method, path, json=body, **request)
        return response.status_code, response.json()["error"]["code"]

    def start(self, **fields):
        """Create a match, and return its path."""
        return "/v1/matches/" + self.json("POST", "/v1/matches", {"sides": ADA_AND_BO} | fields)["id"]

    def open_round(self, match):
        return f"{match}/rounds/{self.json('GET', match)['open_round']['id']}"

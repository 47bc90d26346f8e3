"""The review desk's application, which answers only its own computer."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from fastapi import FastAPI, Response

from vision_scorer.desk.service import DeskService
from vision_scorer.server.failures import handle_failures
from vision_scorer.server.guard import OriginGuard
from vision_scorer.server.limits import Limits
from vision_scorer.server.pages import web_file
from vision_scorer.server.routes import add_routes


def create_desk_app(desk: DeskService, on_exit: Callable[[], None]) -> FastAPI:
    """The desk's page and operations. `on_exit` is called once the last request has been answered."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        on_exit()

    app = FastAPI(openapi_url=None, lifespan=lifespan)
    handle_failures(app)
    app.add_middleware(Limits)
    app.add_middleware(OriginGuard, has_token=False)
    app.add_api_route("/web/{name:path}", web_file)
    add_routes(app, "The desk", DeskService, lambda _: desk)

    @app.get("/")
    async def page() -> Response:
        return await web_file("desk.html")

    return app

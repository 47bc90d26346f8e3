"""The application: its routes, their shared state and the middleware."""

import asyncio
import os
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial

from fastapi import FastAPI

import vision_scorer
from vision_scorer.cameras.group import Cameras
from vision_scorer.club.service import ClubService
from vision_scorer.live.service import LiveService
from vision_scorer.matches.operations import operations_of
from vision_scorer.matches.service import MatchService
from vision_scorer.matches.store import MatchStore
from vision_scorer.media.encoding import encode_crop
from vision_scorer.practice.service import PracticeService
from vision_scorer.reports.service import ReportService
from vision_scorer.server import pages, scoring
from vision_scorer.server.access import chosen_token
from vision_scorer.server.camera_service import CameraService
from vision_scorer.server.events import Events
from vision_scorer.server.failures import handle_failures
from vision_scorer.server.guard import HEALTH_PATH, OriginGuard, TokenGuard
from vision_scorer.server.limits import PHOTOS_AT_ONCE, Limits
from vision_scorer.server.openapi import DescribedApi
from vision_scorer.server.polling import EventRevisions, poll
from vision_scorer.server.prefix import Prefix
from vision_scorer.server.routes import add_routes
from vision_scorer.server.service import ServerService
from vision_scorer.system.data_folder import data_folder

_DESCRIPTION = """When the server has a token, send `Authorization: Bearer TOKEN` or `?token=TOKEN`.
An unknown field in a body is an error, and fields may be added to any answer. Sides count from 0, and a list
of numbers has one for each side. Games, tables and pools count from 1. A write is on the disk before it is
answered, and does nothing more when it is sent again, except for a draw with no `seed` and new codes."""


def create_app(*, data: str | os.PathLike[str] | None = None, token: str | None = None) -> FastAPI:
    """The API and the pages as an ASGI application, which must run in one process.

    With no `token`, here or in the environment, it answers only its own computer.
    """
    app = DescribedApi(
        title="Crokinole scorer",
        summary="Score crokinole from photos or a camera, and keep matches.",
        description=_DESCRIPTION,
        version=vision_scorer.__version__,
        docs_url=None,  # it loads scripts from the internet, so `pages` has another
        redoc_url=None,
        lifespan=_lifespan,
    )
    events = app.state.events = Events()
    app.state.store = MatchStore(data_folder(data), events.publish_match, events.publish_club)
    app.state.matches = MatchService(app.state.store, encode_crop, partial(events.publish, "deleted"))
    app.state.club = ClubService(app.state.store, partial(events.publish, "deleted"))
    app.state.practice = PracticeService(app.state.store, events.publish)
    app.state.cameras = Cameras(app.state.store, app.state.club, events.publish)
    app.state.workers = ThreadPoolExecutor(PHOTOS_AT_ONCE, "scorer")
    token = token or chosen_token()
    app.state.has_token = bool(token)
    app.state.listening_host = app.state.certificate = None  # `crokinole serve` sets them

    handle_failures(app)
    app.add_middleware(Limits)
    services = (
        MatchService,
        ReportService,
        ClubService,
        PracticeService,
        LiveService,
        CameraService,
        ServerService,
    )
    operations = [each for kind in services for each in operations_of(kind)]
    if token:
        app.add_middleware(TokenGuard, token=token, club=app.state.club, operations=operations)
    app.add_middleware(OriginGuard, has_token=bool(token))
    app.add_middleware(Prefix)
    app.include_router(scoring.router)
    app.include_router(pages.router)
    add_routes(app, "Matches", MatchService, lambda _: app.state.matches)
    add_routes(app, "Reports", ReportService, lambda _: ReportService(app.state.store))
    add_routes(app, "Club nights", ClubService, lambda _: app.state.club)
    add_routes(app, "Cameras", LiveService, lambda _: LiveService(app.state.cameras.first))
    add_routes(app, "Cameras", CameraService, lambda _: CameraService(app.state.cameras))
    add_routes(app, "Practice", PracticeService, lambda _: app.state.practice)
    add_routes(app, "The server", ServerService, ServerService)

    @app.get(HEALTH_PATH)
    async def health() -> dict[str, str]:
        """Answers at once, even while photos are being scored, and needs no token."""
        return {"status": "ok", "version": vision_scorer.__version__}

    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    checks = [
        EventRevisions(app.state.club, app.state.store.notify_event).check,
        app.state.cameras.remove_silent_phones,
    ]
    polls = [asyncio.create_task(poll(check)) for check in checks]
    yield
    for task in polls:
        task.cancel()
    await asyncio.wait(polls)
    app.state.cameras.close()
    app.state.workers.shutdown(cancel_futures=True)
    app.state.store.database.close()

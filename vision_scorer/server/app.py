"""The application: its routes, their shared state and the middleware."""

import asyncio
import os
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial

from fastapi import Depends, FastAPI

import vision_scorer
from vision_scorer.club.service import ClubService
from vision_scorer.matches.documents import match_document
from vision_scorer.matches.service import MatchService
from vision_scorer.matches.store import MatchStore
from vision_scorer.media.encoding import encode_crop
from vision_scorer.server import club_routes, live_routes, match_routes, pages, scoring
from vision_scorer.server.access import chosen_token
from vision_scorer.server.events import Events
from vision_scorer.server.failures import handle_failures
from vision_scorer.server.guard import HEALTH_PATH, Guard
from vision_scorer.server.limits import PHOTOS_AT_ONCE, Limits
from vision_scorer.server.openapi import DescribedApi
from vision_scorer.server.polling import EventRevisions, poll
from vision_scorer.server.prefix import Prefix
from vision_scorer.server.table_access import check_arrived_request
from vision_scorer.system.data_folder import data_folder


def create_app(*, data: str | os.PathLike[str] | None = None, token: str | None = None) -> FastAPI:
    """The API and the pages as an ASGI application, which must run in one process.

    With no `token`, here or in the environment, it answers only its own computer.
    """
    app = DescribedApi(
        title="Crokinole scorer",
        summary="Score crokinole from photos or a camera, and keep matches.",
        version=vision_scorer.__version__,
        docs_url=None,  # both documentation pages load their scripts from the internet
        redoc_url=None,
        lifespan=_lifespan,
        dependencies=[Depends(check_arrived_request)],
    )
    events = app.state.events = Events()
    app.state.store = MatchStore(
        data_folder(data),
        lambda stored: events.publish("match", match_document(stored)),
        lambda event_id: events.publish("club", {"id": event_id}),
    )
    app.state.matches = MatchService(app.state.store, encode_crop, partial(events.publish, "deleted"))
    app.state.club = ClubService(app.state.store, partial(events.publish, "deleted"))
    app.state.workers = ThreadPoolExecutor(PHOTOS_AT_ONCE, "scorer")
    token = token or chosen_token()
    app.state.has_token = bool(token)
    app.state.table = app.state.follower = app.state.listening_host = None  # `crokinole serve` sets these

    handle_failures(app)
    app.add_middleware(Limits)
    app.add_middleware(Guard, token=token, club=app.state.club)
    app.add_middleware(Prefix)
    for module in (scoring, match_routes, club_routes, live_routes, pages):
        app.include_router(module.router)

    @app.get(HEALTH_PATH)
    async def health() -> dict[str, str]:
        """Answers at once, even while photos are being scored, and needs no token."""
        return {"status": "ok", "version": vision_scorer.__version__}

    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    checks = [EventRevisions(app.state.club, app.state.store.notify_event).check]
    checks += [app.state.follower.follow] if app.state.follower else []
    polls = [asyncio.create_task(poll(check)) for check in checks]
    yield
    for task in polls:
        task.cancel()
    await asyncio.wait(polls)
    if app.state.table:
        app.state.table.close()
    app.state.workers.shutdown(cancel_futures=True)
    app.state.store.database.close()

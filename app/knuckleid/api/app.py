"""The ASGI application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

from knuckleid.api import openapi, problems, static_files
from knuckleid.api.observer import observe
from knuckleid.api.resources.peers import Peers
from knuckleid.api.resources.runtime import Runtime, start_runtime
from knuckleid.api.routes import (
    cards,
    decisions,
    doors,
    events,
    galleries,
    keys,
    live,
    members,
    models,
    monitoring,
    privacy,
    public,
    samples,
    subjects,
    trainings,
    webhooks,
)
from knuckleid.errors import KnuckleidError
from knuckleid.settings import Settings, read_settings

# Routes are tried in order, so those that a door waits for come first.
_ROUTES = (
    decisions, samples, subjects, cards, doors, privacy, galleries, trainings, models, keys, events,
    live, members, webhooks, public, monitoring,
)  # fmt: skip


class _Application(FastAPI):
    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Observe each request here, since no middleware sees the answer to an unexpected error."""
        if scope["type"] != "lifespan":
            await observe(super().__call__, scope, receive, send)
        else:
            await super().__call__(scope, receive, send)

    def openapi(self) -> dict[str, Any]:
        if not self.openapi_schema:
            self.openapi_schema = document = super().openapi()
            openapi.complete(document)
        return self.openapi_schema


def create_app(settings: Settings | None = None, peers: Peers | None = None) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[dict[str, Runtime]]:
        with start_runtime(settings or read_settings(), peers) as runtime:
            yield {"runtime": runtime}

    api_routes = [route for module in _ROUTES for route in module.router.routes]
    handled = (KnuckleidError, RequestValidationError, HTTPException, Exception)
    return _Application(
        title="knuckleid",
        summary="Tells who is at the door from a picture of a finger knuckle.",
        version=version("knuckleid"),
        routes=[*api_routes, *static_files.routes()],
        lifespan=lifespan,
        exception_handlers=dict.fromkeys(handled, problems.handle),
        redirect_slashes=False,  # a redirect would answer before the key is checked
        docs_url=None,  # FastAPI's own pages load their scripts from the internet
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )

"""The console, the kiosk and the API reference: static files that need no key and hold no data."""

from pathlib import Path
from typing import Any

from fastapi import Response
from fastapi.responses import FileResponse, RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.routing import BaseRoute, Mount, Route

_CONSOLE = Path(__file__).parents[1] / "console"
_SWAGGER_UI = ("fastapi_offline", "static")  # only its files: its own page has an inline script

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; "
    "connect-src 'self'; manifest-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'"
)
# The browser then refuses to parse any string as markup. Swagger UI cannot live with that.
_NO_MARKUP = "; require-trusted-types-for 'script'; trusted-types 'none'"


class _Files(StaticFiles):
    def file_response(self, *args: Any, **kwargs: Any) -> Response:
        return _secured(super().file_response(*args, **kwargs))


def routes() -> list[BaseRoute]:
    """The pages' routes. Links are relative, so that they work under a proxy's prefix."""
    return [
        Route("/", lambda _: RedirectResponse("console")),
        Route("/console/", lambda _: RedirectResponse("../console")),
        Route("/console", lambda _: _secured(FileResponse(_CONSOLE / "index.html"))),
        Route("/kiosk/", lambda _: RedirectResponse("../kiosk")),
        Route("/kiosk", lambda _: _secured(FileResponse(_CONSOLE / "kiosk.html"))),
        Route("/docs", lambda _: _secured(FileResponse(_CONSOLE / "reference.html"), _POLICY)),
        Mount("/console", _Files(directory=_CONSOLE)),
        Mount("/docs", _Files(packages=[_SWAGGER_UI])),
    ]


def _secured(response: Response, policy: str = _POLICY + _NO_MARKUP) -> Response:
    response.headers["Content-Security-Policy"] = policy
    response.headers["X-Content-Type-Options"] = "nosniff"
    response.headers["Cache-Control"] = "no-cache"  # else an upgrade could mix old and new modules
    return response

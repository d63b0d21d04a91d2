"""Declaring a route: who may call it and how it can fail, for the guard and for OpenAPI alike."""

from collections import defaultdict
from collections.abc import Callable, Coroutine, Mapping, Sequence
from typing import Any
from urllib.parse import unquote_to_bytes

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from pydantic import TypeAdapter, ValidationError

from knuckleid import errors
from knuckleid.api import problems
from knuckleid.api.calls import Call
from knuckleid.errors import KnuckleidError
from knuckleid.schemas import MAX_IMAGES, Caller, GalleryName, Role
from knuckleid.services.access import require_gallery

GALLERY = "/v1/galleries/{gallery}"
SUBJECT = GALLERY + "/subjects/{subject_id}"
CARD = GALLERY + "/cards/{card}"

ADMINS = (Role.ADMIN,)
STAFF = (Role.ADMIN, Role.ENROLLER)
STAFF_AND_DOORS = (*STAFF, Role.DOOR)
AUDITORS = (Role.ADMIN, Role.AUDITOR)
OPERATORS = (*STAFF, Role.AUDITOR)
ANYONE = tuple(Role)

SEVERAL = (1, MAX_IMAGES)
GALLERY_NAME = TypeAdapter[str](GalleryName)

_ALWAYS = (
    errors.UnauthenticatedError,
    errors.ForbiddenError,
    errors.NotFoundError,
    errors.RequestTooSlowError,
    errors.RequestTooLargeError,
    errors.InvalidRequestError,
    errors.UnavailableError,
)
_OF_IMAGES = (errors.ImageTooLargeError, errors.UnsupportedMediaError, errors.UnreadableImageError)

Handler = Callable[[Request], Coroutine[Any, Any, Response]]


class GuardedRoute(APIRoute):
    """Checks the key, its role and its galleries before any of the body is read."""

    def get_route_handler(self) -> Handler:
        handler = super().get_route_handler()
        roles = (self.openapi_extra or {})["x-roles"]

        async def guarded(request: Request) -> Response:
            call = Call(request)
            with call.limiting_body(is_json=bool(self.body_field)):
                await _admit(call, roles)
                response = await handler(call)
            response.raw_headers.append((b"cache-control", b"no-store"))
            return response

        return guarded


class KeylessRoute(APIRoute):
    """Holds the body of a request that needs no key to the same limits."""

    def get_route_handler(self) -> Handler:
        handler = super().get_route_handler()

        async def limited(request: Request) -> Response:
            with request.state.runtime.bodies.limited(
                request.receive, b"", is_json=True
            ) as receive:
                return await handler(Request(request.scope, receive))

        return limited


async def _admit(call: Call, roles: Sequence[Role]) -> None:
    call.require_room()  # shedding is cheapest before the body is parsed
    require_rights(await call.presumed_caller(), roles, call.path_params.get("gallery"))
    _require_utf8(call)


def require_rights(caller: Caller, roles: Sequence[Role], gallery: str | None) -> None:
    if caller.role not in roles:
        raise errors.ForbiddenError(f"This needs a key of role {' or '.join(roles)}.")
    if gallery:
        require_gallery(caller, gallery)
        _require_gallery_name(gallery)


def guarded_router(tag: str) -> APIRouter:
    return APIRouter(
        tags=[tag], route_class=GuardedRoute, generate_unique_id_function=function_name
    )


def function_name(route: APIRoute) -> str:
    """The operation id. Generated clients depend on it, so a route's function keeps its name."""
    return route.name


def operation(
    summary: str,
    roles: Sequence[Role],
    *own_errors: type[KnuckleidError],
    images: tuple[int, int] | None = None,
    texts: Mapping[str, str] | None = None,
    returns: str | None = None,
) -> dict[str, Any]:
    """A route decorator's arguments.

    `images` is how many the route takes, at least and at most. `texts` describes its other
    parts. `returns` is the media type of an answer that is not JSON.
    """
    extra: dict[str, Any] = {"x-roles": list(roles), "security": [{"key": []}]}
    responses = document_errors(*_ALWAYS, *(_OF_IMAGES if images else ()), *own_errors)
    if images:
        extra["requestBody"] = _image_body(*images, texts or {})
    arguments = {"summary": summary, "responses": responses, "openapi_extra": extra}
    if returns:
        responses[200] = {"content": {returns: {"schema": {"type": "string", "format": "binary"}}}}
        return arguments | {"response_class": Response}
    return arguments


def document_errors(*kinds: type[KnuckleidError]) -> dict[int | str, dict[str, Any]]:
    codes = defaultdict(list)
    for kind in kinds:
        codes[problems.STATUS[kind]].append(f"`{kind.code}`")
    content = {problems.MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
    return {
        status: {"description": ", ".join(names), "content": content}
        for status, names in sorted(codes.items())
    }


def _image_body(least: int, most: int, texts: Mapping[str, str]) -> dict[str, Any]:
    # With no `type`, as OpenAPI 3.1 has it for bytes. A generated client would insist on text.
    file = {"format": "binary", "contentMediaType": "application/octet-stream"}
    image = {"type": "array", "items": file, "minItems": least, "maxItems": most}
    others = {name: {"type": "string", "description": text} for name, text in texts.items()}
    form = {"type": "object", "required": ["image"], "properties": {"image": image, **others}}
    bare = {"application/octet-stream": {"schema": file}} if least == 1 else {}
    return {"required": True, "content": {"multipart/form-data": {"schema": form}, **bare}}


def _require_utf8(call: Call) -> None:
    """Else M%FCller and M%F6ller, in Latin-1, would both arrive as one mangled id."""
    try:
        unquote_to_bytes(call.scope["raw_path"] + b"?" + call.scope["query_string"]).decode()
    except UnicodeDecodeError:
        raise errors.InvalidRequestError("The URL's %-escapes are not UTF-8.") from None


def _require_gallery_name(name: str) -> None:
    try:
        GALLERY_NAME.validate_python(name)
    except ValidationError:
        raise errors.NotFoundError(f"There is no gallery {name!r}.") from None

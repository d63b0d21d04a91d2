"""The routes that need no key."""

from fastapi import APIRouter, Request

from knuckleid.api.guard import document_errors, function_name
from knuckleid.api.resources.runtime import Runtime
from knuckleid.errors import UnavailableError
from knuckleid.schemas import Health, PublicKeys

router = APIRouter(tags=["service"], generate_unique_id_function=function_name)


@router.get("/healthz", summary="Whether the process is alive")
async def check_health() -> Health:
    return Health()


@router.get(
    "/readyz",
    summary="Whether the next identify will be right and fast",
    responses=document_errors(UnavailableError),
)
async def check_readiness(request: Request) -> Health:
    runtime: Runtime = request.state.runtime
    await runtime.require_all_ready()
    return Health()


@router.get("/.well-known/jwks.json", summary="The public key that checks a match's token")
async def read_public_keys(request: Request) -> PublicKeys:
    runtime: Runtime = request.state.runtime
    return runtime.installation.signer.public_keys

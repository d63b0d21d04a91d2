"""The routes that need no key."""

from fastapi import APIRouter, Request, Response

from knuckleid import errors
from knuckleid.api.guard import KeylessRoute, document_errors, function_name
from knuckleid.api.resources.runtime import Runtime
from knuckleid.schemas import Health, PairedKey, PairingCode, PublicKeys
from knuckleid.services import pairing

router = APIRouter(
    tags=["service"], route_class=KeylessRoute, generate_unique_id_function=function_name
)


@router.get("/healthz", summary="Whether the process is alive")
async def check_health() -> Health:
    return Health()


@router.get(
    "/readyz",
    summary="Whether the next identify will be right and fast",
    responses=document_errors(errors.UnavailableError),
)
async def check_readiness(request: Request) -> Health:
    runtime: Runtime = request.state.runtime
    await runtime.require_all_ready()
    return Health()


@router.get("/.well-known/jwks.json", summary="The public key that checks a match's token")
async def read_public_keys(request: Request) -> PublicKeys:
    runtime: Runtime = request.state.runtime
    return runtime.installation.signer.public_keys


@router.post(
    "/pair",
    status_code=201,
    summary="Trade a pairing code for a key of its door",
    responses=document_errors(
        errors.NotFoundError,
        errors.RequestTooSlowError,
        errors.RequestTooLargeError,
        errors.InvalidRequestError,
        errors.UnavailableError,
    ),
)
async def pair(request: Request, entered: PairingCode, response: Response) -> PairedKey:
    runtime: Runtime = request.state.runtime
    response.headers["Cache-Control"] = "no-store"
    return await runtime.pool.run(lambda: pairing.redeem(runtime.installation, entered.code))

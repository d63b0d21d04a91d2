from knuckleid.api.calls import Call
from knuckleid.api.guard import ADMINS, ANYONE, guarded_router, operation
from knuckleid.api.paging import ByNumber
from knuckleid.schemas import Caller, CreatedKey, Id, Key, NewKey, Page
from knuckleid.services import keys

router = guarded_router("keys")


@router.get("/v1/me", **operation("Read the calling key's role and galleries", ANYONE))
async def read_own_key(call: Call) -> Caller:
    return await call.caller()


@router.post("/v1/keys", status_code=201, **operation("Create a key", ADMINS))
async def create_key(call: Call, new: NewKey) -> CreatedKey:
    return await call.in_installation(keys.create, new)


@router.get("/v1/keys", **operation("List the keys", ADMINS))
async def list_keys(call: Call, window: ByNumber) -> Page[Key]:
    """Those whose galleries are all among the calling key's."""
    return await call.in_installation(keys.page, window)


@router.delete("/v1/keys/{key_id}", status_code=204, **operation("Revoke a key", ADMINS))
async def revoke_key(call: Call, key_id: Id) -> None:
    await call.in_installation(keys.revoke, key_id)

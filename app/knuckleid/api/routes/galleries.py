from typing import Annotated

from fastapi import Query

from knuckleid.api.calls import Call
from knuckleid.api.guard import ADMINS, GALLERY, OPERATORS, guarded_router, operation
from knuckleid.api.paging import ByName
from knuckleid.errors import ConflictError
from knuckleid.schemas import Gallery, GalleryChange, NewGallery, Page
from knuckleid.services import galleries

router = guarded_router("galleries")


@router.post(
    "/v1/galleries", status_code=201, **operation("Create a gallery", ADMINS, ConflictError)
)
async def create_gallery(call: Call, new: NewGallery) -> Gallery:
    return await call.in_installation(galleries.create, new)


@router.get("/v1/galleries", **operation("List the key's galleries", OPERATORS))
async def list_galleries(call: Call, window: ByName) -> Page[Gallery]:
    return await call.in_installation(galleries.page, window)


@router.get(GALLERY, **operation("Read a gallery", OPERATORS))
async def read_gallery(call: Call) -> Gallery:
    return await call.in_gallery(galleries.read)


@router.patch(GALLERY, **operation("Change a gallery's rates and rules", ADMINS))
async def update_gallery(call: Call, change: GalleryChange) -> Gallery:
    return await call.in_gallery(galleries.update, change)


@router.delete(GALLERY, status_code=204, **operation("Delete a gallery", ADMINS, ConflictError))
async def delete_gallery(
    call: Call,
    erase_subjects: bool = False,
    at_most: Annotated[int | None, Query(ge=0, description="Refuse if it has more.")] = None,
) -> None:
    """One that has subjects goes only with `erase_subjects`. Keys that had no other are revoked."""
    await call.in_gallery(galleries.delete, erase_subjects, at_most)

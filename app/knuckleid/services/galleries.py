"""Creating, reading, changing and deleting galleries."""

from knuckleid.errors import ConflictError
from knuckleid.schemas import Caller, EventType, Gallery, GalleryChange, NewGallery, Page
from knuckleid.services import audit
from knuckleid.services.access import Access, require_all_galleries
from knuckleid.services.audit import Actor
from knuckleid.services.decisions.policy import identify_rate, verify_rate
from knuckleid.services.installation import Installation
from knuckleid.services.keys import DEFAULT_GALLERY, withdraw_gallery
from knuckleid.services.paging import page_of
from knuckleid.services.transactions import locked_gallery
from knuckleid.storage import deliveries, erasures, events, galleries, keys
from knuckleid.storage.galleries import SizedGalleryRow
from knuckleid.storage.rows import Window


def create(installation: Installation, caller: Caller, new: NewGallery) -> Gallery:
    require_all_galleries(caller)
    with installation.database.write() as db:
        galleries.lock(db, galleries.every(db)[0].id)  # `default`, so that creations take turns
        if any(gallery.name == new.name for gallery in galleries.every(db)):
            raise ConflictError(f"The gallery {new.name!r} exists already.")
        gallery = galleries.add(db, **new.model_dump())
        actor = Actor(installation, gallery.id, caller.id)
        actor.record(db, EventType.GALLERY_CREATED, **new.model_dump(exclude_unset=True))
        return _describe(galleries.with_sizes(db, new.name))


def page(installation: Installation, caller: Caller, window: Window) -> Page[Gallery]:
    with installation.database.read() as db:
        return page_of(galleries.page(db, caller.galleries, window), _describe)


def read(access: Access) -> Gallery:
    with access.installation.database.read() as db:
        return _describe(galleries.with_sizes(db, access.gallery.name))


def update(access: Access, change: GalleryChange) -> Gallery:
    values = change.model_dump(exclude_unset=True)
    with locked_gallery(access) as (db, gallery):
        galleries.update(db, gallery.id, **values)
        access.record(
            db, EventType.GALLERY_UPDATED, changes=audit.changes(gallery, values), **values
        )
        return _describe(galleries.with_sizes(db, gallery.name))


def delete(access: Access, erase_subjects: bool, at_most: int | None = None) -> None:
    require_all_galleries(access.caller)
    with locked_gallery(access) as (db, gallery):
        if gallery.name == DEFAULT_GALLERY:
            raise ConflictError("The default gallery cannot be deleted.")
        count = galleries.with_sizes(db, gallery.name).subjects
        if count and not erase_subjects:
            raise ConflictError("The gallery has subjects. Pass erase_subjects=true to erase them.")
        if at_most is not None and count > at_most:
            raise ConflictError(f"The gallery has more subjects by now: {count}.")
        erasures.add(db, gallery.id, subject_key=0, revision=gallery.revision, cause="request")
        deliveries.cancel_for_gallery(db, gallery.id)
        access.record(db, EventType.GALLERY_DELETED, name=gallery.name, subjects=count)
        withdraw_gallery(db, access, keys.every(db))
        events.keep_gallery_name(db, gallery.id, gallery.name)
        galleries.delete(db, gallery.id)


def _describe(gallery: SizedGalleryRow) -> Gallery:
    rates = {"identify_rate": identify_rate(gallery), "verify_rate": verify_rate(gallery)}
    return Gallery(**vars(gallery) | rates)

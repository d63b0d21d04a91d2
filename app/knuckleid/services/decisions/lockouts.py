"""What the person at the desk needs when someone says that the door did not open."""

from knuckleid.schemas import Event, EventType, Lockout, Page
from knuckleid.services.access import Access
from knuckleid.services.decisions.attempt_limits import FailureLimit
from knuckleid.services.events import log
from knuckleid.services.paging import page_of
from knuckleid.services.transactions import locked_gallery
from knuckleid.storage import events, subjects
from knuckleid.storage.rows import Window

_REFUSALS = (EventType.NO_MATCH, EventType.RETAKE, EventType.BLOCKED)


def refusals(access: Access, subject_id: str, window: Window) -> Page[Event]:
    with access.installation.database.read() as db:
        subject = subjects.get(db, access.gallery_id, subject_id)
        found = events.page_of_types(db, subject.id, _REFUSALS, window)
    return page_of(found, lambda row: log.describe(row, access.caller))


def read(access: Access, subject_id: str) -> Lockout:
    with access.installation.database.read() as db:
        return FailureLimit(access, subjects.get(db, access.gallery_id, subject_id).id).state(db)


def unlock(access: Access, subject_id: str) -> None:
    with locked_gallery(access) as (db, gallery):
        key = subjects.get(db, gallery.id, subject_id).id
        subjects.hold(db, key)  # before the counter, in the order in which a decision locks them
        limit = FailureLimit(access, key)
        if failures := limit.state(db).failures:
            limit.clear(db)
            access.record(db, EventType.SUBJECT_UNLOCKED, subject_key=key, failures=failures)

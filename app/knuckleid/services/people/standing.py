"""A subject's standing: whether the doors would let them in, their hours aside."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from sqlalchemy import Connection

from knuckleid.clock import now
from knuckleid.schemas import Standing, Standings
from knuckleid.services.access import Access
from knuckleid.services.decisions import policy
from knuckleid.services.decisions.attempt_limits import MOST_FAILURES
from knuckleid.storage import subjects
from knuckleid.storage.galleries import GalleryRow
from knuckleid.storage.subjects import FullSubjectRow


def of(gallery: GalleryRow, subject: FullSubjectRow) -> Standing:
    if refusal := policy.refusal(gallery, subject, now()):
        return Standing(refusal)
    is_waiting = subject.waits_until is not None and subject.waits_until > now()
    if is_waiting or (subject.failures or 0) >= MOST_FAILURES:
        return Standing.LOCKED
    return Standing.ENROLLED if subject.samples else Standing.NOT_ENROLLED


def count(access: Access) -> Standings:
    with access.installation.database.read() as db:
        found = Counter(_now_and_with_consent_required(db, access.gallery))
    counts = {each: sum(n for (now_, _), n in found.items() if now_ is each) for each in Standing}
    return Standings(counts=counts, without_consent=found[Standing.ENROLLED, Standing.NO_CONSENT])


def _now_and_with_consent_required(
    db: Connection, gallery: GalleryRow
) -> Iterator[tuple[Standing, Standing]]:
    strict = replace(gallery, require_consent=True)
    return ((of(gallery, each), of(strict, each)) for each in subjects.every(db, gallery.id))

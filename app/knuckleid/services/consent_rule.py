"""The rule of consent, which holds for matching, enrolling and training alike."""

from datetime import datetime

from knuckleid.clock import now
from knuckleid.storage.galleries import GalleryRow
from knuckleid.storage.subjects import SubjectRow


def lacks_consent(gallery: GalleryRow, subject: SubjectRow) -> bool:
    """Whether consent has been withdrawn, or is required and has not been given yet."""
    if subject.consent is None:
        return gallery.require_consent
    if subject.consent["withdrawn_at"]:
        return True
    return gallery.require_consent and datetime.fromisoformat(subject.consent["given_at"]) > now()

"""What the services need to know of a request's images."""

from dataclasses import asdict

from knuckleid.recognition.capture.reading import Knuckle
from knuckleid.recognition.pipeline import Shot
from knuckleid.services.access import Access


def image_digest(access: Access, shot: Shot) -> bytes:
    """A keyed hash of the image's pixels, which differs from one gallery to the next."""
    return access.installation.digest("image", access.gallery_id, shot.capture.digest)


def quality_of(knuckle: Knuckle) -> dict[str, float]:
    return {name: round(float(value), 4) for name, value in asdict(knuckle.quality).items()}

"""Galleries."""

from pydantic import Field

from knuckleid.schemas.base import Input, Output
from knuckleid.schemas.fields import Count, Days, GalleryName, Moment, Rate


class GalleryChange(Input):
    """Fields that are left out stay as they are. Null restores the default."""

    identify_rate: Rate | None = None
    verify_rate: Rate | None = None
    require_consent: bool = False
    erase_after_idle_days: Days | None = None


class NewGallery(GalleryChange):
    name: GalleryName = Field(examples=["workshop"])


class Gallery(Output):
    name: GalleryName
    identify_rate: Rate = Field(description="The target false-accept rate of one search.")
    verify_rate: Rate = Field(description="The target false-accept rate of one verify.")
    require_consent: bool
    erase_after_idle_days: Days | None
    subjects: Count
    samples: Count
    created_at: Moment

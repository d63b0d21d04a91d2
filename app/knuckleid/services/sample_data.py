"""Stored crops and templates, read so that one damaged row costs no more than itself."""

import logging
from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import Column, Connection

from knuckleid.errors import DamagedDataError, StaleFormatError
from knuckleid.recognition.capture.images import Crop, decode_crop
from knuckleid.recognition.features.template import Template
from knuckleid.storage import samples
from knuckleid.storage.encryption import Cipher

logger = logging.getLogger(__name__)


def read_intact(
    db: Connection, cipher: Cipher, column: Column[bytes], sample_ids: Sequence[int]
) -> dict[int, bytes]:
    contents = {}
    for sample_id, sealed in samples.sealed(db, column, sample_ids).items():
        try:
            contents[sample_id] = cipher.open(column, (sample_id,), sealed)
        except DamagedDataError as error:
            logger.warning("%s", error)
    return contents


def read_crops(db: Connection, cipher: Cipher, sample_ids: Sequence[int]) -> dict[int, Crop]:
    contents = read_intact(db, cipher, samples.CROP, sample_ids)
    return {sample_id: decode_crop(content) for sample_id, content in contents.items()}


def read_templates(
    db: Connection, cipher: Cipher, sample_ids: Sequence[int]
) -> dict[int, Template]:
    """Read templates. One that is damaged, or of another version, is rebuilt from its crop."""
    templates = {}
    for sample_id, content in read_intact(db, cipher, samples.TEMPLATE, sample_ids).items():
        with suppress(StaleFormatError):
            templates[sample_id] = Template.from_bytes(content)
    if lacking := [sample_id for sample_id in sample_ids if sample_id not in templates]:
        crops = read_crops(db, cipher, lacking)
        templates |= {sample_id: Template.of(crop) for sample_id, crop in crops.items()}
    return templates

"""Each gallery's search index in this process's memory, kept in step with SQL."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from sqlalchemy import Connection

from knuckleid.errors import DamagedDataError, NotFoundError, StaleFormatError
from knuckleid.recognition.features.model import FeatureModel
from knuckleid.recognition.features.template import Template
from knuckleid.recognition.matching.matcher import Matcher
from knuckleid.services.audit import Actor
from knuckleid.services.installation import Installation
from knuckleid.services.models import activation, repair
from knuckleid.services.sample_data import read_crops, read_templates
from knuckleid.storage import galleries, models, samples, vectors
from knuckleid.storage.galleries import GalleryRow

logger = logging.getLogger(__name__)

# A smaller gallery loads in a moment, so most of them are in memory only while they are in use.
LARGE = 5000  # samples
ALWAYS_LOADED = 4  # the largest so many galleries, however small
IDLE_SECONDS = 600


class NoUsableModelError(Exception):
    """The gallery has no model yet, or one that cannot be read."""

    def __init__(self, model_id: int | None) -> None:
        self.model_id = model_id


@dataclass
class Index:
    """One gallery's samples, ready to search under its model, as of a revision."""

    search: Matcher
    model: FeatureModel
    model_id: int
    revision: int
    newest_sample: int = 0

    def lacks_only_the_model_of(self, gallery: GalleryRow) -> bool:
        return gallery.revision == self.revision + 1 and gallery.model_id != self.model_id


class Indexes:
    def __init__(self, installation: Installation) -> None:
        self._installation = installation
        self._indexes: dict[int, Index] = {}
        self._used_at: dict[int, float] = {}
        self._locks: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)
        self._repairing: defaultdict[int, threading.Lock] = defaultdict(threading.Lock)

    def current(self, gallery: GalleryRow) -> Index:
        """An index at least as new as that row. Only reads, and may raise NoUsableModelError."""
        if index := self._if_current(gallery):
            return index
        with self._locks[gallery.id]:
            return self._if_current(gallery) or self._update(gallery.id)

    def current_or_repair(self, gallery: GalleryRow) -> Index:
        """Like `current`, but gives a gallery that has no usable model the built-in one."""
        self._used_at[gallery.id] = time.monotonic()
        return self._repaired(gallery)

    def for_deciding(self, gallery: GalleryRow) -> Index:
        """Has the gallery's samples. While `refresh` loads a large one's new model, the old."""
        index = self._indexes.get(gallery.id)
        if index and gallery.most_samples >= LARGE and index.lacks_only_the_model_of(gallery):
            return index
        return self.current_or_repair(gallery)

    def newcomers(self, db: Connection, index: Index, after: int) -> Matcher:
        """An index of just the samples whose id is above `after`, as that transaction sees them."""
        search = Matcher(index.model, partial(read_templates, db, self._installation.cipher))
        self._add_new_samples(db, replace(index, search=search, newest_sample=after))
        return search

    def refresh(self) -> list[int]:
        """Update the indexes that are wanted, repairing models, and drop the others.

        So erased people leave memory, and the next request finds all loaded. Returns the models'
        ids of the galleries that every process keeps.
        """
        loaded, since = set(self._indexes), time.monotonic() - IDLE_SECONDS
        in_use = [key for key, at in self._used_at.copy().items() if at > since]
        with self._installation.database.read() as db:
            kept = galleries.leading(db, ALWAYS_LOADED, LARGE)
            wanted = {
                gallery.id: gallery for gallery in (*kept, *galleries.among_or_new(db, in_use))
            }
        for unwanted in loaded - wanted.keys():
            self._indexes.pop(unwanted, None)
        model_ids = {}
        for gallery in wanted.values():
            with suppress(NotFoundError):  # deleted just now
                model_ids[gallery.id] = self._repaired(gallery).model_id
        return [model_ids[gallery.id] for gallery in kept if gallery.id in model_ids]

    def _repaired(self, gallery: GalleryRow) -> Index:
        while True:
            try:
                return self.current(gallery)
            except NoUsableModelError as error:
                with self._repairing[gallery.id]:
                    repair.fall_back_to_builtin(
                        Actor(self._installation, gallery.id), error.model_id
                    )

    def _if_current(self, gallery: GalleryRow) -> Index | None:
        index = self._indexes.get(gallery.id)
        return index if index and index.revision == gallery.revision else None

    def _update(self, gallery_id: int) -> Index:
        index = self._indexes.get(gallery_id)
        with self._installation.database.snapshot() as db:
            gallery = galleries.get(db, gallery_id)
            if not (index and index.lacks_only_the_model_of(gallery)):
                # Out of the table meanwhile, so that an update that fails halfway is never used.
                self._indexes.pop(gallery_id, None)
            if index and index.model_id == gallery.model_id and index.revision <= gallery.revision:
                index.search.remove(samples.removed_since(db, gallery_id, index.revision))
            else:
                index = self._empty_index(db, gallery)
            self._add_new_samples(db, index)
        index.revision = gallery.revision
        self._indexes[gallery_id] = index
        return index

    def _empty_index(self, db: Connection, gallery: GalleryRow) -> Index:
        row = models.active(db, gallery.id)
        if row is None:
            raise NoUsableModelError(gallery.model_id)
        try:
            model = activation.read_model(db, self._installation.cipher, row)
        except (DamagedDataError, StaleFormatError) as error:
            logger.warning("%s The built-in model takes over gallery %s.", error, gallery.name)
            raise NoUsableModelError(row.id) from error
        return Index(Matcher(model, self._read_templates), model, row.id, gallery.revision)

    def _add_new_samples(self, db: Connection, index: Index) -> None:
        for batch in vectors.batches(db, index.model_id, index.newest_sample):
            sample_ids, subject_keys, positions, contents = [], [], [], []
            for sample_id, subject_key, position, sealed in batch:
                if content := self._open_vector(db, index, sample_id, sealed):
                    sample_ids.append(sample_id)
                    subject_keys.append(subject_key)
                    positions.append(position)
                    contents.append(content)
            matrix = np.frombuffer(bytearray().join(contents), np.int8)
            matrix = matrix.reshape(-1, index.model.dimensions)
            index.search.add(sample_ids, subject_keys, matrix, positions)
            index.newest_sample = batch[-1][0]

    def _open_vector(self, db: Connection, index: Index, sample_id: int, sealed: bytes) -> bytes:
        """Decrypt a vector. A damaged one is rebuilt from its crop, or else is empty."""
        cipher = self._installation.cipher
        try:
            return cipher.open(vectors.CONTENT, (index.model_id, sample_id), sealed)
        except DamagedDataError as error:
            logger.warning("%s", error)
        crops = list(read_crops(db, cipher, [sample_id]).values())
        return index.model.vectors(crops).tobytes() if crops else b""

    def _read_templates(self, sample_ids: Sequence[int]) -> Mapping[int, Template]:
        with self._installation.database.read() as db:
            return read_templates(db, self._installation.cipher, sample_ids)

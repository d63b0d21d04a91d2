"""Generated hands, to make a gallery large without the 45 GB that their pictures would take.

Each finger's vector is drawn from a normal distribution with the mean and covariance of real
fingers' vectors. Half are left hands. Only the samples that a benchmark is going to read get a
template and a crop, each from a small pool of synthetic ones.
"""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from sqlalchemy import func, select

from knuckleid.anatomy import Position, Side
from knuckleid.clock import now
from knuckleid.recognition.capture.images import encode_crop
from knuckleid.recognition.features.model import FeatureModel, Vectors
from knuckleid.recognition.features.probe import Probe
from knuckleid.recognition.features.template import Template
from knuckleid.recognition.features.tiles import PEAK
from knuckleid.recognition.synthetic import synthetic_crop
from knuckleid.services.installation import Installation
from knuckleid.storage import galleries, tables

GALLERY_ID = 1
POSITIONS = [int(position) for side in Side for position in Position.of_hand(side)]
POOL = [synthetic_crop(number) for number in range(64)]
TEMPLATES = [Template.of(crop) for crop in POOL]
_BATCH = 2500  # pairs of hands


def generate(model: FeatureModel, real: Sequence[Probe], count: int) -> Iterator[Vectors]:
    """So many vectors in batches, whose rows take the POSITIONS in turn."""
    probes = [*real, *(probe.mirrored for probe in real)]
    found = model.vectors([probe.crop for probe in probes]).astype(np.float32)
    places = np.array([POSITIONS.index(probe.position) for probe in probes])
    means = np.array([found[places == place].mean(axis=0) for place in range(len(POSITIONS))])
    _, spreads, axes = np.linalg.svd(found - means[places], full_matrices=False)
    mixing, length = spreads[:, None] * axes / len(found) ** 0.5, np.linalg.norm(found[0])
    rng, pairs = np.random.default_rng(count), count // len(POSITIONS)
    for start in range(0, pairs, _BATCH):
        shape = min(_BATCH, pairs - start), len(POSITIONS), len(mixing)
        drawn = rng.standard_normal(shape, np.float32).reshape(-1, len(mixing)) @ mixing
        drawn += np.tile(means, (shape[0], 1))
        drawn *= length / np.linalg.norm(drawn, axis=1, keepdims=True)
        yield np.rint(drawn).clip(-PEAK, PEAK).astype(np.int8)


def store(installation: Installation, model_id: int, batch: Vectors) -> None:
    """Each hand becomes a subject, written straight into the tables."""
    shared = {"gallery_id": GALLERY_ID, "created_at": now()}
    with installation.database.write(durable=False) as db:
        first = db.scalar(select(func.max(tables.samples.c.id))) + 1
        subjects, samples, vectors = [], [], []
        for nth, vector in enumerate(batch):
            sample, key = first + nth, first + nth - nth % 4
            if sample == key:
                names = dict.fromkeys(["external_id", "canonical_id", "search_text"], f"g{key:07}")
                subjects.append({"id": key, "last_active_at": now(), **names, **shared})
            place = {"subject_key": key, "position": POSITIONS[nth % len(POSITIONS)]}
            facts = {"image_digest": key.to_bytes(32), "quality": {}}
            samples.append({"id": sample, **facts, **place, **shared})
            row = model_id, sample
            sealed = installation.cipher.seal(tables.vectors.c.content, row, vector.tobytes())
            vectors.append({"model_id": model_id, "sample_id": sample, "content": sealed, **place})
        db.execute(tables.subjects.insert(), subjects)
        db.execute(tables.samples.insert(), samples)
        db.execute(tables.vectors.insert(), vectors)
        galleries.advance(db, GALLERY_ID, len(batch))


def give_pictures(installation: Installation, sample_ids: Iterable[int]) -> None:
    table, seal = tables.sample_data, installation.cipher.seal
    pool = [(encode_crop(c), t.to_bytes()) for c, t in zip(POOL, TEMPLATES, strict=True)]
    with installation.database.write(durable=False) as db:
        for sample in sorted(set(sample_ids) - set(db.scalars(select(table.c.sample_id)))):
            contents = zip((table.c.crop, table.c.template), pool[sample % len(pool)], strict=True)
            sealed = {column.name: seal(column, (sample,), it) for column, it in contents}
            db.execute(table.insert(), {"sample_id": sample, **sealed})

"""The service at 2,376, 10,000 and 100,000 samples, and its search against faiss.

    python benchmarks/scale.py ../shared/data/polyu

The first six images of each subject are enrolled and the seventh is a probe. All other samples
are generated distractors, each a subject of its own, written straight into the database. Strangers
are probes mirrored left to right. It takes about ten minutes and 5 GB of disk.
"""

import argparse
import json
import statistics
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import faiss
import numpy as np
from harness import Server, images_by_subject, serving

from knuckleid.recognition.capture.images import encode_crop
from knuckleid.recognition.capture.reading import capture
from knuckleid.recognition.features.model import FeatureModel
from knuckleid.recognition.features.probe import Probe
from knuckleid.recognition.features.template import Template
from knuckleid.recognition.features.tiles import ZERO
from knuckleid.recognition.matching.index import VectorIndex
from knuckleid.recognition.matching.shortlist import QUICK, shortlist
from knuckleid.recognition.synthetic import synthetic_crop
from knuckleid.services.installation import open_installation
from knuckleid.services.models import activation
from knuckleid.settings import Settings
from knuckleid.storage import galleries, models, samples, subjects, vectors

ENROLLED = 6
GALLERY_ID = 1
BATCH = 250
FAISS_PROBES = 200


def distractors(model: FeatureModel, numbers: range) -> list[tuple[bytes, bytes, bytes]]:
    crops = [synthetic_crop(number) for number in numbers]
    return [
        (encode_crop(crop), Template.of(crop).to_bytes(), vector.tobytes())
        for crop, vector in zip(crops, model.vectors(crops), strict=True)
    ]


def fill(settings: Settings, size: int) -> None:
    with open_installation(settings) as installation, ProcessPoolExecutor() as pool:
        database, cipher = installation.database, installation.cipher
        with database.read() as db:
            active, count = models.active(db, GALLERY_ID), samples.count(db, GALLERY_ID)
            model = activation.read_model(db, cipher, active)
        batches = [range(at, min(at + BATCH, size)) for at in range(count, size, BATCH)]
        made = pool.map(distractors, [model] * len(batches), batches)
        for numbers, batch in zip(batches, made, strict=True):
            with database.write(durable=False) as db:
                for number, (crop, template, vector) in zip(numbers, batch, strict=True):
                    subject = subjects.create(db, GALLERY_ID, f"distractor-{number}")
                    facts = {"image_digest": number.to_bytes(32), "quality": {}}
                    sample = samples.add(db, cipher, subject, crop, template, **facts)
                    vectors.add(db, cipher, active.id, [(sample.id, subject.id, vector)])
                galleries.advance(db, GALLERY_ID, len(batch))


def train(server: Server) -> dict[str, float]:
    started, peak = time.monotonic(), 0.0
    for _ in server.training():
        peak = max(peak, server.megabytes())
        time.sleep(0.2)
    return {"training_s": time.monotonic() - started, "training_peak_mb": peak}


def p99_ratio(server: Server, probes: dict[str, bytes]) -> float:
    """While a training runs, over otherwise. Each probe has been seen before."""
    images = list(probes.values())
    idle = [server.identify(image)[1] for image in images * 5]
    busy = [server.identify(image)[1] for _ in server.training() for image in images]
    return float(np.quantile(busy, 0.99) / np.quantile(idle, 0.99))


def search(server: Server, probes: dict[str, bytes]) -> dict[str, float]:
    answers = {subject: server.identify(image) for subject, image in probes.items()}
    mirrored = [encode_crop(capture(i).knuckles[0].crop[:, ::-1].copy()) for i in probes.values()]
    strangers = [server.identify(image) for image in mirrored]
    return {
        "ready_s": server.seconds_to_ready,
        "match_ms": statistics.median(ms for _, ms in answers.values()),
        "stranger_ms": statistics.median(ms for _, ms in strangers),
        "missed": sum(who != subject for subject, (who, _) in answers.items()),
        "strangers_admitted": sum(who is not None for who, _ in strangers),
        "mb": server.megabytes(),
    }


def against_faiss(settings: Settings, probes: dict[str, bytes]) -> dict[str, float]:
    """The same 128 shifted queries and the same vectors, on one thread. faiss is spared the
    search upside down."""
    with open_installation(settings) as installation, installation.database.read() as db:
        cipher, active = installation.cipher, models.active(db, GALLERY_ID)
        model = activation.read_model(db, cipher, active)
        rows = [row for batch in vectors.batches(db, active.id, 0) for row in batch]
        opened = (cipher.open(vectors.CONTENT, (active.id, row[0]), row[-1]) for row in rows)
        stored = np.frombuffer(bytearray().join(opened), np.int8).reshape(len(rows), -1)
        keys = {subject: subjects.key_of(db, GALLERY_ID, subject) for subject in probes}
    owners = np.array([row[1] for row in rows])
    own = VectorIndex(model.dimensions)
    own.add(range(len(rows)), owners, stored)
    faiss.omp_set_num_threads(1)
    index = faiss.IndexFlatIP(model.dimensions)
    index.add(stored.astype(np.float32))
    own_times, faiss_times, kept = [], [], []
    for subject, image in list(probes.items())[:FAISS_PROBES]:
        probe = Probe(capture(image).knuckles[0].crop)
        floats = probe.queries(model, 0).T.copy().view(np.uint8) - np.float32(ZERO)
        started = time.perf_counter()
        nearest = shortlist(model, probe, own.samples, QUICK)
        between = time.perf_counter()
        products, found = index.search(floats, QUICK.shortlist)
        faiss_times.append(time.perf_counter() - between)
        own_times.append(between - started)
        if owners[found.flat[products.argmax()]] == keys[subject]:
            kept.append(any(entry.subject == keys[subject] for entry in nearest))
    return {
        "times_faster_than_faiss": statistics.median(faiss_times) / statistics.median(own_times),
        "faiss_right_answers": len(kept),
        "of_those_kept": sum(kept),
    }


def report(**figures: float) -> None:
    print(json.dumps({name: round(value, 2) for name, value in figures.items()}), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000])
    options = parser.parse_args()
    images = images_by_subject(options.data)
    probes = {subject: each[ENROLLED] for subject, each in images.items()}
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(data_dir=Path(folder))
        with serving(data_dir=folder) as server:
            report(samples=0, ready_s=server.seconds_to_ready, mb=server.megabytes())
            for subject, each in images.items():
                server.enrol(subject, each[:ENROLLED])
        for size in [len(images) * ENROLLED, *options.sizes]:
            if size in options.sizes:
                fill(settings, size)
            with serving(data_dir=folder) as server:
                figures = train(server)
            with serving(data_dir=folder) as server:
                figures |= search(server, probes)
                if size not in options.sizes:
                    figures["p99_in_training_ratio"] = p99_ratio(server, probes)
            report(samples=size, **figures)
        report(**against_faiss(settings, probes))


if __name__ == "__main__":
    main()

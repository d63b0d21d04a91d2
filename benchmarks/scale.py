"""The service among 1,000 hands and among a million samples, and its search against faiss.

    python benchmarks/scale.py fill FRAMES FOLDER      # minutes, and 3 GB of disk
    python benchmarks/scale.py serve FRAMES FOLDER
    python benchmarks/scale.py search FRAMES FOLDER
    python benchmarks/scale.py train FRAMES FOLDER     # last, since it changes the gallery

FRAMES has a folder of camera frames for each hand. A third of the hands train the model, a third
are enrolled afterwards from their first frame, and a third are strangers. All other hands are
generated: see crowd.py.
"""

import argparse
import json
import shutil
import statistics
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from itertools import cycle
from pathlib import Path

import crowd
import faiss
import httpx
import numpy as np
from crowd import GALLERY_ID, POSITIONS
from harness import images_by_subject, serving

from knuckleid.recognition.features.probe import Probe
from knuckleid.recognition.features.template import Template
from knuckleid.recognition.features.tiles import ZERO
from knuckleid.recognition.matching import nearest_hands
from knuckleid.recognition.matching.decision import IDENTIFY_RATE
from knuckleid.recognition.matching.hand_search import rank_hands
from knuckleid.recognition.matching.index import Samples, VectorIndex
from knuckleid.recognition.matching.shortlist import WIDE
from knuckleid.recognition.pipeline import read_shot, recognise
from knuckleid.recognition.training.fitting import choose_samples
from knuckleid.services.installation import Installation, open_installation
from knuckleid.services.models.indexes import Index, Indexes
from knuckleid.settings import Settings
from knuckleid.storage import galleries, samples

SIZES = {"small": 4_000, "large": 1_000_000}
NEIGHBOURS = 16  # of each query, which gives about as many hands as the first pass keeps
SHIFTS = nearest_hands.FIRST_PASS.steps[-1].shifts
Frames = dict[str, list[bytes]]


class Rehearsal(Indexes):
    """Notes which templates a search asks for, and stands in for those that are not stored."""

    def __init__(self, installation: Installation) -> None:
        super().__init__(installation)
        self.reads: list[Sequence[int]] = []

    def index(self) -> Index:
        with self._installation.database.read() as db:
            return self.current(galleries.get(db, GALLERY_ID))

    def _read_templates(self, sample_ids: Sequence[int]) -> Mapping[int, Template]:
        self.reads.append(sample_ids)
        pool = {each: crowd.TEMPLATES[each % len(crowd.POOL)] for each in sample_ids}
        return pool | dict(super()._read_templates(sample_ids))


def third(frames: Frames, which: int) -> Frames:
    return dict(list(frames.items())[which::3])


def probes_of(frame: bytes) -> Sequence[Probe]:
    return read_shot(0, frame).probes


def fill(frames: Frames, folder: Path) -> None:
    with serving(data_dir=folder / "real") as server:
        for which in range(2):
            for subject, its in third(frames, which).items():
                with suppress(httpx.HTTPStatusError):
                    server.enrol(subject, its[: 2 - which])
            for _ in () if which else server.training():
                time.sleep(0.2)
    real = [probe for its in frames.values() for frame in its[:2] for probe in probes_of(frame)]
    for name, size in SIZES.items():
        shutil.copytree(folder / "real", folder / name)
        with open_installation(Settings(data_dir=folder / name)) as installation:
            index = (rehearsal := Rehearsal(installation)).index()
            for batch in crowd.generate(index.model, real, size - len(index.search)):
                crowd.store(installation, index.model_id, batch)
            index = rehearsal.index()
            for which in (1, 2):
                before = len(rehearsal.reads)
                for its in third(frames, which).values():
                    recognise([its[1]], index.search, IDENTIFY_RATE)
                reads, count = rehearsal.reads[before:], len(third(frames, which))
                templates = sum(map(len, reads)) / count
                report(f"{name}, third {which}", queries=len(reads) / count, templates=templates)
            with installation.database.read() as db:
                trained_on = choose_samples(samples.subject_keys(db, GALLERY_ID))
            crowd.give_pictures(installation, set(trained_on).union(*rehearsal.reads))


def serve(frames: Frames, folder: Path) -> None:
    """Each frame is sent once, to one size after the other, so no template is cached for it."""
    with serving() as empty:
        report("empty", ready_s=empty.seconds_to_ready, mb=empty.megabytes())
    with ExitStack() as stack:
        servers = {name: stack.enter_context(serving(data_dir=folder / name)) for name in SIZES}
        for which, label in ((1, "members"), (2, "strangers")):
            hands = third(frames, which)
            rows = [[each.identify(its[1]) for each in servers.values()] for its in hands.values()]
            for name, answers in zip(servers, zip(*rows, strict=True), strict=True):
                named = [who for who, _ in answers]
                report(
                    f"{name}, {len(hands)} {label}",
                    ms=statistics.median(ms for _, ms in answers),
                    right=sum(who == subject for who, subject in zip(named, hands, strict=True)),
                    wrong=sum(who not in (it, None) for who, it in zip(named, hands, strict=True)),
                )
        for name, server in servers.items():
            report(name, ready_s=server.seconds_to_ready, mb=server.megabytes())


def train(frames: Frames, folder: Path) -> None:
    """Generated samples have no crops to make vectors from, so only a training's start is timed.
    To time a change of model, the built-in one takes over, and the first is then put back."""
    members = cycle([its[1] for its in third(frames, 1).values()])
    settings = Settings(data_dir=folder / "large")
    with serving(data_dir=settings.data_dir) as server, open_installation(settings) as installation:

        def knock(label: str, seconds: float) -> None:
            times, megabytes, end = [], [], time.monotonic() + seconds
            while time.monotonic() < end:
                times.append(server.identify(next(members))[1])
                megabytes.append(server.megabytes())
                time.sleep(0.1)
            median, worst = np.quantile(times, [0.5, 1])
            report(label, answers=len(times), ms=median, worst_ms=worst, peak_mb=max(megabytes))

        first = server.client.get("/models/active").json()["id"]
        knock("at rest", 5)
        for label, model_id, seconds in (("built-in", 1, 2), ("changing the model", first, 20)):
            with installation.database.write() as db:
                galleries.advance(db, GALLERY_ID, 0, model_id=model_id)
            knock(label, seconds)
        server.client.post("/trainings").raise_for_status()
        knock("training", 30)


def search(frames: Frames, folder: Path, size: int = SIZES["large"]) -> None:
    """On one thread. An answer is right if the true hand is among those that would be screened.

    faiss takes the place of the first pass, with the same shifts and an index for each finger.
    """
    with open_installation(Settings(data_dir=folder / "real")) as installation:
        model = Rehearsal(installation).index().model
    shots = [
        [probes_of(it) for it in its] for its in (third(frames, 1) | third(frames, 2)).values()
    ]
    whole = [[it for it in its if [p.position for p in it] == POSITIONS[:4]] for its in shots]
    whole = [its for its in whole if its]
    real = [probe for its in whole for shot in its for probe in shot]
    vectors = np.vstack(list(crowd.generate(model, real, size)))
    by_hand = vectors.reshape(-1, len(POSITIONS), model.dimensions)[:, :4]  # the right ones
    by_hand[: len(whole)] = [model.vectors([probe.crop for probe in its[0]]) for its in whole]
    index, ids = VectorIndex(model.dimensions), np.arange(size)
    index.add(ids, ids // 4, vectors, np.resize(POSITIONS, size))
    tries = [(2 * nth, shot) for nth, its in enumerate(whole) for shot in its[1:]]
    for probe in real:
        probe.queries(model, 0)

    def run(label: str, choose: Callable, among: list) -> list:
        kept, times = [], []
        for subject, shot in among:
            started = time.thread_time()
            ranked = rank_hands(model, shot, choose(shot))[: WIDE.hands]
            times.append(time.thread_time() - started)
            kept += [(subject, shot)] * any(hand.subject == subject for hand in ranked)
        report(label, ms=1000 * statistics.median(times), kept=len(kept), of=len(among))
        return kept

    usual = nearest_hands.FIRST_PASS
    nearest_hands.FIRST_PASS = usual._replace(steps=())
    right = run("exhaustive", lambda _: index.samples, tries)
    nearest_hands.FIRST_PASS = usual
    run("knuckleid", lambda _: index.samples, right)

    faiss.omp_set_num_threads(1)
    started = time.thread_time()
    files = [inverted_file(by_hand[:, finger].astype(np.float32)) for finger in range(4)]

    report("faiss, built for the right hands", seconds=time.thread_time() - started)

    def by_faiss(shot: Sequence[Probe]) -> Samples:
        found = []
        for probe, file in zip(shot, files, strict=True):
            queries = probe.queries(model, 0).T[nearest_hands.LIKELY_SHIFTS[:SHIFTS]].view(np.uint8)
            found.append(file.search(queries - np.float32(ZERO), NEIGHBOURS)[1])
        hands = np.unique(np.clip(found, 0, None))
        return index.samples.take((len(POSITIONS) * hands[:, None] + np.arange(4)).ravel())

    nearest_hands.FIRST_PASS = usual._replace(steps=())
    for lists in (4, 16, 32, 64, 128):
        for file in files:
            file.nprobe = lists
        run(f"faiss, {lists} lists", by_faiss, right)
    files[:] = [graph(by_hand[:, finger].astype(np.float32)) for finger in range(4)]
    for breadth in (16, 64, 256):
        for file in files:
            file.hnsw.efSearch = breadth
        run(f"faiss, a graph searched {breadth} wide", by_faiss, right)


def inverted_file(vectors: np.ndarray) -> faiss.Index:
    size = vectors.shape[1]
    file = faiss.index_factory(size, f"IVF256,PQ{size // 2}x4fs", faiss.METRIC_INNER_PRODUCT)
    file.train(vectors[:10_000])
    file.add(vectors)
    return file


def graph(vectors: np.ndarray) -> faiss.Index:
    file = faiss.index_factory(vectors.shape[1], "HNSW16,SQ8", faiss.METRIC_INNER_PRODUCT)
    file.train(vectors[:10_000])
    file.add(vectors)
    return file


def report(label: str, **figures: float) -> None:
    rounded = {name: round(float(value), 2) for name, value in figures.items()}
    print(label, json.dumps(rounded), flush=True)


if __name__ == "__main__":
    steps = {step.__name__: step for step in (fill, serve, search, train)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=steps)
    parser.add_argument("frames", type=Path)
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    steps[options.step](images_by_subject(options.frames), options.folder)

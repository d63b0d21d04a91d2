"""Prometheus metrics: what this `serve` has done, and the installation's statistics."""

from bisect import bisect_left
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import accumulate, product

from prometheus_client import Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.utils import floatToGoString

from knuckleid.api.resources.peers import Peers
from knuckleid.schemas import Decision, DoorStatus
from knuckleid.services.monitoring import Statistics

_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
_BOUNDS = [*map(floatToGoString, _SECONDS), "+Inf"]
_COUNTERS = {
    "requests": ("Answers given.", ["operation", "status"]),
    "decisions": ("Decisions given.", ["operation", "decision"]),
}
_HISTOGRAMS = {
    "request_seconds": ("From a request's head to its answer.", "operation"),
    "stage_seconds": ("Each stage of an identify or a verify.", "stage"),
}


class Metrics:
    """Counts on the event loop, into the memory that the processes share. Any of them adds all up.

    A count's name is that of its metric and the values of its labels, apart by spaces.
    """

    def __init__(self, peers: Peers) -> None:
        self._peers, self._own = peers, peers.own
        for operation, decision in product(("identify", "verify", "live"), Decision):
            self._own.add(f"decisions {operation} {decision}", 0)  # a rate needs the first zero

    def count_request(self, operation: str, status: int, seconds: float) -> None:
        self._own.add(f"requests {operation} {status}")
        self._observe(f"request_seconds {operation}", seconds)

    def count_decision(self, operation: str, decision: str, laps: Mapping[str, float]) -> None:
        self._own.add(f"decisions {operation} {decision}")
        for stage, seconds in laps.items():
            self._observe(f"stage_seconds {stage}", seconds)

    def render(self, statistics: Statistics | None) -> bytes:
        return generate_latest(self) + generate_latest(_Gauges(statistics))

    def collect(self) -> Iterator[Metric]:
        totals = self._peers.totals()
        for name, (meaning, labels) in _COUNTERS.items():
            counter = CounterMetricFamily(f"knuckleid_{name}", meaning, labels=labels)
            for values in _labels_of(name, totals):
                counter.add_metric(values, totals[" ".join([name, *values])])
            yield counter
        for name, (meaning, label) in _HISTOGRAMS.items():
            histogram = HistogramMetricFamily(f"knuckleid_{name}", meaning, labels=[label])
            for value in {values[0] for values in _labels_of(name, totals)}:
                counts = accumulate(totals.get(f"{name} {value} {it}", 0) for it in _BOUNDS)
                buckets = list(zip(_BOUNDS, counts, strict=True))
                histogram.add_metric([value], buckets, totals[f"{name} {value} sum"])
            yield histogram
        under_way = sum(slot.under_way for slot in self._peers.slots)
        meaning = "Being read, queued or worked on."
        yield GaugeMetricFamily("knuckleid_requests_under_way", meaning, under_way)

    def _observe(self, name: str, seconds: float) -> None:
        self._own.add(f"{name} sum", seconds)
        self._own.add(f"{name} {_BOUNDS[bisect_left(_SECONDS, seconds)]}")


def _labels_of(metric: str, totals: Mapping[str, float]) -> list[list[str]]:
    return [labels for name, *labels in map(str.split, totals) if name == metric]


@dataclass(frozen=True)
class _Gauges:
    statistics: Statistics | None  # None while the database is out of reach

    def collect(self) -> Iterator[GaugeMetricFamily]:
        statistics = self.statistics
        yield GaugeMetricFamily("knuckleid_database_up", "Whether it answers.", bool(statistics))
        if statistics:
            yield _family("gallery_subjects", "Subjects.", "gallery", statistics.subjects)
            yield _family("gallery_samples", "Samples.", "gallery", statistics.samples)
            yield _family(
                "model_age_seconds", "Of the active one.", "gallery", statistics.model_age
            )
            yield _family(
                "queue_length", "Background work not yet done.", "queue", statistics.queues
            )
            yield _door_family(statistics.doors)


def _door_family(doors: Mapping[tuple[str, str], DoorStatus]) -> GaugeMetricFamily:
    meaning = "Whether its terminal or kiosk reports that it works."
    family = GaugeMetricFamily("knuckleid_door_online", meaning, labels=["gallery", "door"])
    for labels, status in doors.items():
        if status is not DoorStatus.NEVER_SEEN:  # a door that posts stills may never report
            family.add_metric(labels, status is DoorStatus.ONLINE)
    return family


def _family(name: str, meaning: str, label: str, values: Mapping[str, float]) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"knuckleid_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family

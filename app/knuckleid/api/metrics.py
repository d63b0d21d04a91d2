"""Prometheus metrics: what this `serve` has done, and how the installation stands."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector

from knuckleid.api.server.roster import Roster
from knuckleid.schemas import Decision
from knuckleid.services.monitoring import Statistics

_SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)


class Metrics:
    def __init__(self, roster: Roster | None) -> None:
        registry = CollectorRegistry()
        # Each process writes its counts to the roster's folder, and any of them adds all up.
        self._counts = MultiProcessCollector(None, roster.folder) if roster else registry  # type: ignore[no-untyped-call]
        self._requests = Counter(
            "knuckleid_requests", "Answers given.", ["operation", "status"], registry=registry
        )
        self._request_seconds = Histogram(
            "knuckleid_request_seconds",
            "From a request's head to its answer.",
            ["operation"],
            buckets=_SECONDS,
            registry=registry,
        )
        self._decisions = Counter(
            "knuckleid_decisions", "Decisions given.", ["operation", "decision"], registry=registry
        )
        self._stage_seconds = Histogram(
            "knuckleid_stage_seconds",
            "Each stage of an identify or a verify.",
            ["stage"],
            buckets=_SECONDS,
            registry=registry,
        )
        self.under_way = Gauge(
            "knuckleid_requests_under_way",
            "Being read, queued or worked on.",
            multiprocess_mode="livesum",
            registry=registry,
        )
        for labels in product(("identify", "verify"), Decision):
            self._decisions.labels(*labels)  # a rate needs the zero before the first
        self._request_seconds.labels("identify")  # opens its file, while the folder surely exists

    def count_request(self, operation: str, status: int, seconds: float) -> None:
        self._requests.labels(operation, status).inc()
        self._request_seconds.labels(operation).observe(seconds)

    def count_decision(self, operation: str, decision: str, laps: Mapping[str, float]) -> None:
        self._decisions.labels(operation, decision).inc()
        for stage, seconds in laps.items():
            self._stage_seconds.labels(stage).observe(seconds)

    def render(self, statistics: Statistics | None) -> bytes:
        return generate_latest(self._counts) + generate_latest(_Gauges(statistics))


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


def _family(name: str, meaning: str, label: str, values: Mapping[str, float]) -> GaugeMetricFamily:
    family = GaugeMetricFamily(f"knuckleid_{name}", meaning, labels=[label])
    for key, value in values.items():
        family.add_metric([key], value)
    return family

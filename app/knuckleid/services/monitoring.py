"""An installation's sizes and queues, for its metrics."""

from dataclasses import dataclass

from knuckleid.clock import now
from knuckleid.services.installation import Installation
from knuckleid.storage import deliveries, erasures, galleries, models, trainings


@dataclass(frozen=True)
class Statistics:
    subjects: dict[str, int]  # these three by gallery
    samples: dict[str, int]
    model_age: dict[str, float]  # seconds
    queues: dict[str, int]


def read_statistics(installation: Installation) -> Statistics:
    with installation.database.snapshot() as db:
        sizes = [galleries.with_sizes(db, gallery.name) for gallery in galleries.every(db)]
        active = {gallery.name: models.active(db, gallery.id) for gallery in sizes}
        queues = {
            "trainings": len(trainings.unfinished(db)),
            "deliveries": deliveries.count_pending(db),
            "erasures": len(erasures.pending(db)),
        }
    return Statistics(
        {gallery.name: gallery.subjects for gallery in sizes},
        {gallery.name: gallery.samples for gallery in sizes},
        {name: (now() - row.created_at).total_seconds() for name, row in active.items() if row},
        queues,
    )

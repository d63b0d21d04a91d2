"""An installation's sizes, queues and doors, for its metrics."""

from dataclasses import dataclass

from knuckleid.clock import now
from knuckleid.schemas import DoorStatus
from knuckleid.services.heartbeats import status_of
from knuckleid.services.installation import Installation
from knuckleid.storage import deliveries, doors, erasures, galleries, models, trainings


@dataclass(frozen=True)
class Statistics:
    subjects: dict[str, int]  # these three by gallery
    samples: dict[str, int]
    model_age: dict[str, float]  # seconds
    queues: dict[str, int]
    doors: dict[tuple[str, str], DoorStatus]  # by gallery and name


def read_statistics(installation: Installation) -> Statistics:
    with installation.database.snapshot() as db:
        sizes = [galleries.with_sizes(db, gallery.name) for gallery in galleries.every(db)]
        active = {gallery.name: models.active(db, gallery.id) for gallery in sizes}
        names = {gallery.id: gallery.name for gallery in sizes}
        statuses = {(names[it.gallery_id], it.name): status_of(it) for it in doors.every(db)}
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
        statuses,
    )

"""The process that does one training job."""

import logging
import os
import sys
import time
from contextlib import suppress

import cv2
from sqlalchemy import Connection

from knuckleid.errors import ConflictError, DamagedDataError, StaleFormatError, TooFewSamplesError
from knuckleid.recognition.capture.images import Crop
from knuckleid.recognition.features.model import MODEL_VERSION, FeatureModel
from knuckleid.recognition.training.fitting import TrainedModel, choose_samples, train
from knuckleid.schemas import TrainingStatus
from knuckleid.services import children
from knuckleid.services.audit import Actor
from knuckleid.services.consent_rule import lacks_consent
from knuckleid.services.installation import open_installation
from knuckleid.services.models import activation
from knuckleid.services.models import trainings as training_service
from knuckleid.services.sample_data import read_crops
from knuckleid.services.transactions import locked_gallery
from knuckleid.storage import erasures, galleries, models, samples, subjects, trainings
from knuckleid.storage.trainings import TrainingRow

logger = logging.getLogger("knuckleid.trainer")

_READ_BATCH = 256
_REPORT_SECONDS = 0.5
_FIT_SHARE = 0.8  # of the progress; the rest is for giving each sample its new vector


class Trainer:
    def __init__(self, actor: Actor, job: TrainingRow) -> None:
        self._actor = actor
        self._job = job
        self._database = actor.installation.database
        self._cipher = actor.installation.cipher
        self._reported_at = 0.0

    def run(self) -> None:
        """Train and activate. Raises ConflictError if the job is cancelled or taken over."""
        with self._database.read() as db:
            subject_of = samples.subject_keys(db, self._actor.gallery_id)
            barred = self._without_consent(db)
            active = self._read_active(db)
        allowed = {sample: key for sample, key in subject_of.items() if key not in barred}
        crops, positions = self._read_samples(choose_samples(allowed))
        owners = [subject_of[sample_id] for sample_id in crops]
        try:
            training = train(list(crops.values()), owners, positions, active, self._report_fit)
        except TooFewSamplesError as error:
            self._give_up(str(error))
            return
        model_id = self._store(training, max(owners))
        if training.is_worse:
            with locked_gallery(self._actor) as (db, _):
                message = "The new model validates worse than the active one, which stays."
                self._succeed(db, model_id, message, activated=False)
        else:
            self._activate(model_id, training.model, len(subject_of), "The new model is active.")

    def _without_consent(self, db: Connection) -> set[int]:
        """The keys of the subjects whom no model may learn from."""
        gallery = galleries.get(db, self._actor.gallery_id)
        return {each.id for each in subjects.every(db, gallery.id) if lacks_consent(gallery, each)}

    def _read_active(self, db: Connection) -> FeatureModel | None:
        """The model to beat."""
        row = models.active(db, self._actor.gallery_id)
        if row and row.trained and not row.retired:
            with suppress(DamagedDataError, StaleFormatError):
                return activation.read_model(db, self._cipher, row)
        return None

    def _read_samples(self, sample_ids: list[int]) -> tuple[dict[int, Crop], list[int]]:
        """The crops of those that are still there, and their finger positions."""
        crops: dict[int, Crop] = {}
        positions: dict[int, int] = {}
        for start in range(0, len(sample_ids), _READ_BATCH):
            self._report("reading", 0)
            batch = sample_ids[start : start + _READ_BATCH]
            with self._database.snapshot() as db:
                crops |= read_crops(db, self._cipher, batch)
                positions |= samples.positions(db, batch)
        return crops, [positions[sample_id] for sample_id in crops]

    def _store(self, training: TrainedModel, newest_subject: int) -> int:
        """Store the model as retired, so that it is cleared away if this attempt breaks off."""
        content = training.model.to_bytes()
        with locked_gallery(self._actor, durable=False) as (db, gallery):
            model_id = models.add(
                db,
                self._cipher,
                content,
                gallery_id=gallery.id,
                version=MODEL_VERSION,
                retired=True,
                revision=self._job.revision,
                newest_subject=newest_subject,
                summary=activation.summarise(
                    training.model, training.validation, training.convergence
                ),
            )
            self._update(db, model_id=model_id)
        return model_id

    def _activate(self, model_id: int, model: FeatureModel, size: int, message: str) -> None:
        done = 0

        def on_batch(length: int) -> None:
            nonlocal done
            done += length
            self._report("indexing", _FIT_SHARE + (1 - _FIT_SHARE) * min(1, done / max(size, 1)))

        with activation.prepared(self._actor, model_id, model, on_batch) as (db, gallery):
            activation.switch(db, self._actor, gallery, model_id)
            self._succeed(db, model_id, message, activated=True)

    def _succeed(self, db: Connection, model_id: int, message: str, *, activated: bool) -> None:
        self._update(db, progress=1)
        models.update(db, model_id, retired=False)
        # Someone whom it has seen may have been erased while it was trained.
        erasures.retire_affected_models(db, self._actor.gallery_id)
        models.retire_all_but(db, self._actor.gallery_id, activation.SPARE_MODELS)
        outcome = {"model_id": model_id, "activated": activated}
        training_service.finish(
            db, self._actor, self._job, TrainingStatus.SUCCEEDED, message, **outcome
        )

    def _give_up(self, cause: str) -> None:
        """End without a new model. One that has seen an erased person gives way all the same."""
        with locked_gallery(self._actor) as (db, gallery):
            self._update(db, progress=0)
            size = samples.count(db, gallery.id)
            if not models.is_active_retired(db, gallery.id):
                training_service.finish(db, self._actor, self._job, TrainingStatus.FAILED, cause)
                return
        message = f"{cause} The built-in model is active."
        self._activate(*activation.builtin_model(self._actor), size, message)

    def _report_fit(self, stage: str, fraction: float) -> None:
        self._report(stage, _FIT_SHARE * fraction)

    def _report(self, stage: str, fraction: float) -> None:
        if time.monotonic() - self._reported_at >= _REPORT_SECONDS:
            self._reported_at = time.monotonic()
            with self._database.write(durable=False) as db:
                self._update(db, stage=stage, progress=round(float(fraction), 3))

    def _update(self, db: Connection, **values: object) -> None:
        if not trainings.update_held(db, self._job, **values):
            raise ConflictError(f"Training {self._job.id} was cancelled or taken over.")


def main(gallery_id: int, training_id: int, attempt: int) -> None:
    settings = children.attach(lambda: os._exit(1))
    cv2.setNumThreads(1)
    with open_installation(settings) as installation:
        with installation.database.read() as db:
            job = trainings.get(db, gallery_id, training_id)
        if job.attempt != attempt:
            return
        try:
            Trainer(Actor(installation, gallery_id), job).run()
        except ConflictError as error:
            logger.info("%s", error)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))

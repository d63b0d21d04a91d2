from knuckleid.recognition.features.model import FeatureModel
from knuckleid.recognition.training.fitting import TrainedModel
from knuckleid.services.audit import Actor
from knuckleid.services.models import supervisor, trainer
from tests.service import G


def prepare_trainer(service, monkeypatch, is_worse=False, meanwhile=lambda active: None):
    """A claimed job whose fit is given, since a real fit cannot be told how to turn out."""

    def fit(crops, subjects, positions, active, progress):
        meanwhile(active)
        return TrainedModel(FeatureModel.builtin(), {}, [], is_worse)

    monkeypatch.setattr(trainer, "train", fit)
    service.admin.post(f"{G}/trainings")
    job = supervisor.claim(service.installation)
    return trainer.Trainer(Actor(service.installation, job.gallery_id), job)

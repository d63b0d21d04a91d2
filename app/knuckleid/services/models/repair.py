"""Giving the built-in model to a gallery that has no model, or one that cannot be read."""

from knuckleid.services.audit import Actor
from knuckleid.services.models import activation, trainings
from knuckleid.storage import models


def fall_back_to_builtin(actor: Actor, unusable_id: int | None) -> None:
    """Activate the built-in model, and queue a training if it replaces a trained one."""
    model_id, model = activation.builtin_model(actor)
    with activation.prepared(actor, model_id, model) as (db, gallery):
        if gallery.model_id != unusable_id:
            return  # another process has replaced it
        unusable = models.active(db, gallery.id)
        activation.switch(db, actor, gallery, model_id)
        if unusable:
            models.update(db, unusable.id, retired=True)
        if unusable and unusable.trained:
            trainings.queue(db, actor, "repair")

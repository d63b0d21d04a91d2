"""Which galleries a process holds in memory, and what serves while a new model loads."""

import pytest

from knuckleid.services.models import indexes as module
from knuckleid.services.models.indexes import Indexes
from knuckleid.storage import galleries, models
from tests.service import G


@pytest.fixture
def indexes(service, admin):
    admin.enrol(0)
    return Indexes(service.installation)


def row(service, gallery_id=1):
    with service.installation.database.read() as db:
        return galleries.get(db, gallery_id)


def change_model(service):
    with service.installation.database.write() as db:
        facts = {"version": models.active(db, 1).version, "retired": False, "summary": {}}
        model_id = models.add(db, None, None, gallery_id=1, revision=0, newest_subject=0, **facts)
        galleries.advance(db, 1, 0, model_id=model_id)
    return model_id


def test_a_small_gallery_is_loaded_only_while_in_use(service, indexes, monkeypatch):
    monkeypatch.setattr(module, "ALWAYS_LOADED", 0)
    first = indexes.current_or_repair(row(service))
    assert indexes.refresh() == []
    assert indexes.current_or_repair(row(service)) is first
    monkeypatch.setattr(module, "IDLE_SECONDS", 0)
    indexes.refresh()
    again = indexes.current_or_repair(row(service))
    assert again is not first
    assert len(again.search) == 2


def test_a_large_gallery_decides_by_its_old_model_until_the_new_is_loaded(
    service, indexes, monkeypatch
):
    monkeypatch.setattr(module, "LARGE", 1)
    (old,) = indexes.refresh()
    new = change_model(service)
    assert indexes.for_deciding(row(service)).model_id == old
    assert indexes.refresh() == [new]
    assert indexes.for_deciding(row(service)).model_id == new


def test_the_old_model_never_serves_past_an_erasure(service, admin, indexes, monkeypatch):
    monkeypatch.setattr(module, "LARGE", 1)
    indexes.refresh()
    (subject,) = admin.items(f"{G}/subjects")
    admin.delete(f"{G}/subjects/{subject['id']}").raise_for_status()
    new = change_model(service)
    assert indexes.for_deciding(row(service)).model_id == new


def test_a_gallery_with_too_few_subjects_is_not_looked_at_for_a_training(service, admin):
    admin.enrol_all(range(2))
    with service.installation.database.read() as db:
        assert [len(galleries.trainable(db, 0.25, enough)) for enough in (2, 3)] == [1, 0]

import pytest

from knuckleid.storage import tables
from tests.api.training import prepare_trainer
from tests.service import G


def test_a_damaged_template_or_vector_is_rebuilt_from_the_crop(start, service, admin, caplog):
    admin.enrol(1)
    service.change(tables.sample_data.update().values(template=b"damaged"))
    service.change(tables.vectors.update().values(content=b"damaged"))
    assert start().admin.who(1) == "employee-1"
    assert "vectors.content/1/1 does not decrypt" in caplog.text


def test_a_sample_that_is_lost_whole_costs_no_other(start, service, admin):
    admin.enrol(1)
    service.change(tables.sample_data.update().values(template=b"", crop=b""))
    service.change(tables.vectors.update().values(content=b""))
    admin.enrol(2)
    restarted = start().admin
    assert (restarted.who(1), restarted.who(2)) == (None, "employee-2")


@pytest.mark.parametrize(
    "harm",
    [
        tables.model_data.update().values(content=b"damaged"),
        tables.models.update().values(version=0),
    ],
    ids=["damaged", "of another version"],
)
def test_an_unreadable_model_gives_way_to_the_built_in_one(
    start, service, admin, monkeypatch, harm
):
    admin.enrol_all([1, 2])
    prepare_trainer(service, monkeypatch).run()
    admin.enrol(3)
    service.change(harm)
    restarted = start().admin
    assert (restarted.who(1), restarted.who(3)) == ("employee-1", "employee-3")
    assert not restarted.read(f"{G}/models/active")["trained"]
    assert restarted.items(f"{G}/trainings")[0]["cause"] == "repair"

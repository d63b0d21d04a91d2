from knuckleid.clock import now
from knuckleid.schemas import SubjectExport
from knuckleid.storage import tables
from tests.service import G


def test_a_long_history_is_streamed_whole_and_in_order(service, admin):
    admin.post(f"{G}/subjects", json={"id": "ann"})
    visit = {"at": now(), "type": "decision.match", "gallery_id": 1, "subject_key": 1}
    service.change(tables.events.insert().values([visit] * 1200))
    reply = admin.get(f"{G}/subjects/ann/export")
    assert reply.headers["transfer-encoding"] == "chunked"
    ids = [event.id for event in SubjectExport.model_validate_json(reply.content).events]
    assert ids == sorted(set(ids)) and len(ids) == 1202

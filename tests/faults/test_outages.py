import pytest

from tests.faults.machine import filled, small_disk
from tests.processes import API_ONLY
from tests.service import G, eventually, problem

pytestmark = pytest.mark.slow

TOKEN = "a-token-for-the-scraper"


def is_unavailable(reply):
    return problem(reply) == (503, "unavailable") and "retry-after" in reply.headers


@pytest.mark.postgres
@pytest.mark.parametrize("database_url", ["postgres"], indirect=True)
def test_while_postgresql_is_down_nobody_matches_and_then_all_goes_on(serve, postgres):
    one, other = serve("--workers", "1", metrics_token=TOKEN), serve(*API_ONLY)
    admin = one.admin
    admin.enrol_all(range(4))
    assert admin.who(1) == "employee-1"
    other.admin.delete(f"{G}/subjects/employee-1").raise_for_status()
    processes = eventually(lambda: one.children("knuckleid-work") and one.children())

    postgres.crash()
    for reply in (admin.identify(1), admin.identify(2), admin.enrol(7), admin.get("/readyz")):
        assert is_unavailable(reply)
    assert admin.get("/healthz").status_code == 200
    assert "knuckleid_database_up 0" in one.using(TOKEN).get("/metrics").text

    postgres.start()
    eventually(lambda: admin.get("/readyz").is_success)
    admin.enrol_all([7])
    assert [admin.who(finger) for finger in (1, 2, 7)] == [None, "employee-2", "employee-7"]
    eventually(lambda: admin.items(f"{G}/erasures")[0]["status"] == "complete")
    assert set(processes) <= set(one.children())


class TestFullDisk:
    @pytest.fixture
    def disk(self):
        with small_disk() as folder:
            yield folder

    def test_it_refuses_what_it_cannot_store_and_recovers(self, serve, disk):
        admin = serve("--workers", "1").admin
        admin.enrol_all([0, 1])
        with filled(disk):
            replies = ((finger, admin.enrol(finger)) for finger in range(2, 200))
            refused, reply = next(each for each in replies if each[1].status_code != 201)
            assert is_unavailable(reply)
            erasure = admin.delete(f"{G}/subjects/employee-1")
            assert erasure.status_code == 204 or is_unavailable(erasure)
            remains = "employee-1" if erasure.is_error else None
            eventually(lambda: admin.identify(0).is_error)
            assert is_unavailable(admin.get("/readyz"))
            for finger, subject in ((refused, None), (1, remains), (0, "employee-0")):
                reply = admin.identify(finger)
                assert (
                    is_unavailable(reply)
                    if reply.is_error
                    else reply.json()["subject_id"] == subject
                )
        eventually(lambda: admin.get("/readyz").is_success)
        assert admin.get(f"{G}/subjects/employee-{refused}").status_code == 404
        admin.enrol_all([refused])
        assert [admin.who(n) for n in (0, 1, refused)] == [
            "employee-0",
            remains,
            f"employee-{refused}",
        ]

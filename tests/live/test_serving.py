import json

import pytest

from tests.live.sockets import EMPTY, LARGE, bare_socket, ending
from tests.processes import API_ONLY


@pytest.mark.slow
def test_a_real_server_warns_of_doors_logs_no_key_and_says_when_it_stops(service, serve):
    key = service.caller("door", "gate", accept_stills=False).key
    replica = serve(*API_ONLY)
    with bare_socket(replica, {"key": "wrong"}) as refused:
        assert ending(refused) == (4401, "unauthenticated")
    with bare_socket(replica, {"key": key, "subject_id": "ann"}) as open_one:
        open_one.send(EMPTY), open_one.recv(20)
        replica.process.terminate()
        assert ending(open_one) == (1012, None)
    assert replica.process.wait(30) == 0
    log = replica.log()
    (warning,) = (line["message"] for line in log if line["level"] != "INFO")
    assert warning.endswith("knuckleid doors set gate --accept-stills")
    assert [line["status"] for line in log if line.get("operation") == "live"] == [401, 101]
    assert key not in json.dumps(log) and '"ann"' not in json.dumps(log)


@pytest.mark.slow
def test_nothing_large_is_read_without_a_key(service):
    """This first message would be valid, if it were read to its end."""
    padded = json.dumps({"key": service.admin.key}).ljust(len(LARGE))
    with bare_socket(service, padded) as stalled:
        assert ending(stalled) == (4401, "unauthenticated")

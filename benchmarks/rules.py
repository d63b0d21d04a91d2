"""What a door's rules add to the time of an identify over HTTP.

    python benchmarks/rules.py

Doors of one real `knuckleid serve` take turns: one with no rules, and others where only the last
rule admits. The images are synthetic crops and the gallery is small, so an identify is as quick as
it gets, and the ratio as bad.
"""

import itertools
import json
import statistics

from harness import Server, serving

from knuckleid.recognition.capture.images import encode_crop
from knuckleid.recognition.synthetic import synthetic_crop, synthetic_image

SUBJECTS = 50
ROUNDS = 12
GROUPS = ["members", "pool", "sauna", "staff"]


def door_key(server: Server, rule_count: int) -> str:
    closed = {"days": ["mon"], "from": "03:00", "until": "03:01"}
    others = [{"group": f"group {n}" if n % 2 else "pool"} | closed for n in range(rule_count - 1)]
    rules = [*others, {"group": "staff", "until": "24:00"}] if rule_count else None
    settings = {"time_zone": "Europe/Berlin", "rules": rules, "accept_stills": True}
    name = f"door-{rule_count}"
    server.client.put(f"/doors/{name}", json=settings).raise_for_status()
    keys = server.client.base_url.join("/v1/keys")
    return server.client.post(keys, json={"name": name, "role": "door"}).json()["key"]


def main() -> None:
    crops = [synthetic_crop(finger, 4) for finger in range(SUBJECTS)]
    serial = itertools.count()
    with serving(identifies_per_minute=10**6, log_requests=False) as server:
        for finger in range(SUBJECTS):
            server.enrol(str(finger), [synthetic_image(finger, shot) for shot in range(3)])
            server.client.patch(f"/subjects/{finger}", json={"groups": GROUPS}).raise_for_status()
        keys = {count: door_key(server, count) for count in (0, 5, 50)}
        times: dict[int, list[float]] = {count: [] for count in keys}
        for crop, (count, key) in itertools.product(crops * ROUNDS, keys.items()):
            probe = crop.copy()
            probe.flat[next(serial)] ^= 1  # else it would be a replay, which meets no rule
            files, headers = {"image": encode_crop(probe)}, {"Authorization": f"Bearer {key}"}
            reply = server.client.post("/identify", files=files, headers=headers)
            assert reply.json()["decision"] == "match", reply.text
            times[count].append(reply.elapsed.total_seconds() * 1000)
    plain, *ruled = (statistics.median(each) for each in times.values())
    ratios = {
        f"{n}_rules_ratio": round(ms / plain, 3) for n, ms in zip((5, 50), ruled, strict=True)
    }
    print(json.dumps({"no_rules_ms": round(plain, 2)} | ratios))


if __name__ == "__main__":
    main()

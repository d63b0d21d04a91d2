from tests.service import G, from_now

SUBJECTS = f"{G}/subjects"


def test_standing_says_what_a_door_does_and_lists_filter_by_it(admin):
    admin.enrol_all(range(6), shots=[0])
    admin.post(SUBJECTS, json={"id": "newcomer"})
    admin.patch(f"{SUBJECTS}/employee-1", json={"suspended": True})
    admin.patch(f"{SUBJECTS}/employee-2", json={"valid_from": from_now(days=1)})
    admin.patch(f"{SUBJECTS}/employee-3", json={"valid_until": from_now(days=-1)})
    admin.put(f"{SUBJECTS}/employee-4/consent", json={"statement": "Form 2"})
    standings = admin.read(f"{G}/standings")
    assert standings["without_consent"] == 2
    assert standings["counts"] == {
        "enrolled": 3, "not_enrolled": 1, "suspended": 1, "not_yet_valid": 1, "expired": 1,
        "no_consent": 0, "locked": 0,
    }  # fmt: skip
    first = admin.read(SUBJECTS, standing="enrolled", limit=2)
    rest = admin.read(SUBJECTS, standing="enrolled", limit=1, cursor=first["next_cursor"])
    assert [each["id"][-1] for each in first["items"] + rest["items"]] == ["0", "4", "5"]
    assert rest["next_cursor"] is None

    admin.patch(G, json={"require_consent": True})
    for finger in range(6):
        standing = admin.read(f"{SUBJECTS}/employee-{finger}")["standing"]
        assert standing == (admin.identify(finger, shot=1).json()["reason"] or "enrolled")
    assert len(admin.items(SUBJECTS, standing="no_consent")) == 3

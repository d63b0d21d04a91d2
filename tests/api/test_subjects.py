from urllib.parse import quote

from knuckleid.storage import subjects
from tests.service import G, from_now, problem

SUBJECTS = f"{G}/subjects"


def test_a_change_touches_only_the_fields_that_it_names(admin):
    new = {"id": "müller & co?", "name": "<b>Ünï</b>", "metadata": {"floors": [1, 2]}}
    assert admin.post(SUBJECTS, json=new).status_code == 201
    assert problem(admin.post(SUBJECTS, json=new)) == (409, "conflict")
    path = f"{SUBJECTS}/{quote(new['id'])}"
    admin.patch(path, json={"suspended": True, "valid_until": "2040-01-01T02:00:00+02:00"})
    admin.patch(path, json={"name": None})
    changed = {"name": None, "suspended": True, "valid_until": "2040-01-01T00:00:00Z"}
    assert admin.read(path).items() >= (new | changed).items()


def test_bad_details_are_refused_and_change_nothing(admin):
    before = admin.post(SUBJECTS, json={"id": "employee-1"}).json()
    for body in (
        '{"suspend": true}',
        '{"suspended": null}',
        '{"name": "a\\u0000b"}',
        '{"name": "\\ud800"}',
        '{"\\ud800": 1}',
        '{"metadata": {"a": "\\ud800"}}',
        '{"metadata": {"a": NaN}}',
        '{"metadata": {"a": "%s"}}' % ("x" * 20_000),
        '{"metadata": {"a": %s}}' % ("[" * 400 + "]" * 400),
        '{"valid_until": "2040-01-01T00:00:00"}',
        '{"valid_until": "0001-01-01T00:00:00+05:00"}',
        f'{{"valid_from": "{from_now(days=2)}", "valid_until": "{from_now(days=1)}"}}',
        "{",
    ):
        as_json = {"content-type": "application/json"}
        reply = admin.patch(f"{SUBJECTS}/employee-1", content=body, headers=as_json)
        assert problem(reply) == (422, "invalid_request"), body
    assert admin.read(f"{SUBJECTS}/employee-1") == before
    for subject_id in ("", "..", "a/b", "a\0", "x" * 129):
        assert admin.post(SUBJECTS, json={"id": subject_id}).status_code == 422


def test_pages_miss_nobody_when_a_subject_is_erased_in_between(admin):
    ids = [f"employee-{number}" for number in range(7)]
    for each in ids:
        admin.post(SUBJECTS, json={"id": each})
    first = admin.read(SUBJECTS, limit=4)
    admin.delete(f"{SUBJECTS}/employee-3")
    second = admin.read(SUBJECTS, limit=3, cursor=first["next_cursor"])
    assert [each["id"] for each in first["items"] + second["items"]] == ids
    assert second["next_cursor"] is None


def test_search_ignores_case_and_takes_wildcards_as_text(admin):
    admin.post(SUBJECTS, json={"id": "employee-1", "name": "Équipe 100%"})
    admin.post(SUBJECTS, json={"id": "employee-2", "name": "Night shift", "suspended": True})

    def found(**params):
        return [subject["id"] for subject in admin.items(SUBJECTS, **params)]

    assert found(search="éQUIPE") == found(search="%") == ["employee-1"]
    assert found(search="shift EMPLOYEE") == found(suspended=True) == ["employee-2"]


def test_galleries_are_apart(admin):
    annex = "/v1/galleries/annex"
    assert admin.post("/v1/galleries", json={"name": "annex"}).status_code == 201
    assert problem(admin.post("/v1/galleries", json={"name": "annex"})) == (409, "conflict")
    admin.enrol(1)
    assert admin.who(1, gallery=annex) is None
    assert admin.enrol(1, subject="guest-1", gallery=annex).status_code == 201
    assert (admin.who(1), admin.who(1, gallery=annex)) == ("employee-1", "guest-1")
    sizes = [(g["name"], g["subjects"], g["samples"]) for g in admin.items("/v1/galleries")]
    assert sizes == [("annex", 1, 2), ("default", 1, 2)]


def test_a_deleted_gallery_leaves_nothing_to_its_namesake(service, admin):
    annex = "/v1/galleries/annex"
    admin.post("/v1/galleries", json={"name": "annex"})
    admin.enrol(1, gallery=annex)
    door = service.caller("door", galleries=["annex"])
    assert door.who(1, gallery=annex) == "employee-1"
    assert problem(admin.delete(annex)) == problem(admin.delete(G)) == (409, "conflict")
    both = service.caller("door", galleries=["annex", "default"])
    unseen = admin.delete(annex, params={"erase_subjects": True, "at_most": 0})
    assert problem(unseen) == (409, "conflict")
    assert admin.delete(annex, params={"erase_subjects": True, "at_most": 1}).status_code == 204
    assert [key["status"] for key in admin.items("/v1/keys")] == ["valid", "revoked", "valid"]
    (match,), (end,) = (
        admin.items("/v1/events", type=t) for t in ("decision.match", "gallery.deleted")
    )
    assert (match["gallery"], end["gallery"], end["detail"]["subjects"]) == ("annex", "annex", 1)
    assert problem(admin.get(annex)) == (404, "not_found")
    admin.post("/v1/galleries", json={"name": "annex"})
    assert admin.who(1, gallery=annex) is None
    assert problem(door.identify(1, 6, gallery=annex)) == (401, "unauthenticated")
    assert problem(both.identify(1, 6, gallery=annex)) == (403, "forbidden")
    assert not admin.items(f"{annex}/events", type="decision.match") + admin.items(f"{annex}/doors")


def test_ids_that_look_alike_are_one_id(admin):
    assert admin.enrol(1, subject=quote("Jose\u0301 ")).json()["subject_id"] == "José"
    for spelling in ("José", "Jose\u0301", " José", "José\u00a0", "\ufeffJosé\u200b"):
        assert problem(admin.post(SUBJECTS, json={"id": spelling})) == (409, "conflict")
        assert admin.read(f"{SUBJECTS}/{quote(spelling)}")["id"] == "José"
        assert admin.verify(quote(spelling), 1).json()["subject_id"] == "José"
        assert admin.items(f"{G}/events", subject_id=spelling)
    assert admin.enrol(1, shots=[1, 2], subject=quote("Jose\u0301")).json()["added"] == 1
    for blank in (" ", " .. ", "\u200b"):
        assert admin.post(SUBJECTS, json={"id": blank}).status_code == 422


def test_lookalike_ids_of_an_older_version_stay_apart_and_reachable(service, admin):
    ids = ["ann ", "ann", "e\u0301"]
    with service.installation.database.write() as db:
        for each in ids:
            subjects.create(db, 1, each)
    assert [admin.read(f"{SUBJECTS}/{quote(each)}")["id"] for each in ids] == ids
    assert problem(admin.post(SUBJECTS, json={"id": "é"})) == (409, "conflict")


def test_an_id_can_be_changed_and_all_else_stays(admin):
    admin.enrol_all([1, 2])
    before = admin.patch(f"{SUBJECTS}/employee-1", json={"name": "Ann", "cards": ["7"]}).json()
    assert problem(admin.patch(f"{SUBJECTS}/employee-1", json={"id": "employee-2 "}))[0] == 409
    assert admin.patch(f"{SUBJECTS}/employee-1", json={"id": "0017"}).json() == before | {
        "id": "0017"
    }
    assert admin.get(f"{SUBJECTS}/employee-1").status_code == 404
    assert admin.who(1) == admin.items(SUBJECTS, search="0017 ann")[0]["id"] == "0017"
    events = admin.items(f"{G}/events", subject_id="0017")
    assert events[-1]["type"] == "subject.created" and "employee-1" not in str(events)


def test_search_ignores_accents_and_the_kind_of_apostrophe(admin):
    admin.post(SUBJECTS, json={"id": "1", "name": "Jose\u0301 Łukasz Søren O'Connor"})
    admin.post(SUBJECTS, json={"id": "2", "name": "Joan Connor"})
    for words in ("jose", "JOSÉ o\u2019connor", "oconnor", "lukasz soren"):
        assert [each["id"] for each in admin.items(SUBJECTS, search=words)] == ["1"]


def test_only_rfc_3339_is_a_time(admin):
    before = admin.post(SUBJECTS, json={"id": "ann"}).json()
    for time in (
        "20301231",
        20301231,
        1.9e9,
        "2030-12-31",
        "2030-12-31T09:00Z",
        "2030-12-31T09:00:00+01",
    ):
        assert admin.patch(f"{SUBJECTS}/ann", json={"erase_at": time}).status_code == 422, time
        assert admin.get(f"{G}/events", params={"since": time}).status_code == 422, time
    assert admin.patch(G, json={"erase_after_idle_days": True}).status_code == 422
    assert admin.read(f"{SUBJECTS}/ann") == before


def test_a_time_at_the_edge_of_the_range_can_be_read_back(service, admin, start):
    first, last = "1900-01-01T00:00:00+23:00", "9998-12-31T23:59:59-05:00"
    admin.post(SUBJECTS, json={"id": "ann", "valid_from": first, "valid_until": last})
    key = admin.post("/v1/keys", json={"name": "a", "role": "admin", "expires_at": last}).json()
    again = start().using(key["key"])
    assert again.items(SUBJECTS)[0]["valid_until"] == key["expires_at"] == "9999-01-01T04:59:59Z"
    assert len(again.items("/v1/keys")) == 3
    too_late = {"valid_until": "9999-12-31T23:59:59-05:00"}
    assert admin.patch(f"{SUBJECTS}/ann", json=too_late).status_code == 422


def test_a_url_that_is_not_utf_8_is_refused(admin):
    for spelling in ("M%FCller", "M%F6ller"):
        assert problem(admin.enrol(1, subject=spelling)) == (422, "invalid_request")
        assert admin.get(f"{G}/events?subject_id={spelling}").status_code == 422
    assert admin.items(SUBJECTS) == []
    admin.post(SUBJECTS, json={"id": "M\ufffdller"})  # as an older version stored them
    assert admin.get(f"{SUBJECTS}/M%EF%BF%BDller").is_success

from urllib.parse import quote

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
    assert admin.delete(annex, params={"erase_subjects": True}).status_code == 204
    assert problem(admin.get(annex)) == (404, "not_found")
    admin.post("/v1/galleries", json={"name": "annex"})
    assert admin.who(1, gallery=annex) is None
    assert problem(door.identify(1, 6, gallery=annex)) == (403, "forbidden")

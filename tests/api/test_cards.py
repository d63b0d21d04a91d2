import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knuckleid.labels import card_number
from tests.service import G, problem

S = f"{G}/subjects"
parts = st.tuples(st.integers(0, 300), st.sampled_from([0, 1, 30211, 65535, 65536, 131072]))


@pytest.mark.parametrize(
    "ways",
    [
        ["77:30211", "077:30211", "77 : 30211", "5076483", "0005076483", "5076483.0", " 5076483 "],
        ["04A2B3C4", "04a2b3c4", "04:A2:B3:C4", "04 a2 b3 c4"],
        ["0", "000", "0:0"],
    ],
)
def test_one_card_is_one_however_it_is_written(ways):
    assert len(set(map(card_number, ways))) == 1


@settings(derandomize=True, database=None, deadline=None)
@given(st.sets(parts, min_size=2))
def test_two_cards_never_become_one(cards):
    assert len({card_number(f"{facility}:{number}") for facility, number in cards}) == len(cards)
    assert len(set(map(card_number, ["77:30211", "7730211", "30211", "12E3", "12000"]))) == 5


def test_a_card_has_one_holder_and_a_refused_change_changes_nothing(admin):
    new = {"id": "ana", "cards": ["77:30211", "5076483"], "groups": [" Staff", "staff", "night"]}
    ana = admin.post(S, json=new).json()
    assert (ana["cards"], ana["groups"]) == (["77:30211"], ["Staff", "night"])
    admin.post(S, json={"id": "ben", "cards": ["9"]})

    refused = admin.patch(f"{S}/ben", json={"name": "Ben", "cards": ["0005076483"]})
    assert problem(refused) == (409, "conflict") and refused.json()["subject_id"] == "ana"
    assert admin.read(f"{S}/ben").items() >= {"name": None, "cards": ["9"]}.items()
    assert problem(admin.post(S, json={"id": "cy", "cards": ["09"]})) == (409, "conflict")
    for bad in (["5.07648E+06"], [" "], [" . "], ["\u200b"], [5076483], ["a/b"]):
        assert problem(admin.patch(f"{S}/ben", json={"cards": bad})) == (422, "invalid_request")

    admin.delete(f"{S}/ana")
    assert admin.patch(f"{S}/ben", json={"cards": ["5076483"]}).json()["cards"] == ["5076483"]
    assert admin.post(S, json={"id": "cy", "cards": ["09"]}).status_code == 201


def test_an_updates_event_has_old_and_new_values_but_no_personal_ones(admin):
    admin.post(S, json={"id": "ana", "groups": ["staff"]})
    change = {"name": "Ana", "cards": ["7"], "groups": ["night"], "suspended": False}
    for _ in range(2):
        admin.patch(f"{S}/ana", json=change | {"valid_until": "2999-01-01T00:00:00Z"})
    (event,) = admin.items(f"{G}/events", type="subject.updated")
    assert event["detail"] == {
        "fields": ["name", "valid_until", "groups", "cards"],
        "changes": {
            "valid_until": {"old": None, "new": "2999-01-01T00:00:00Z"},
            "groups": {"old": ["staff"], "new": ["night"]},
        },
    }

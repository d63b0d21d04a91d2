import pytest

from tests.service import G


@pytest.mark.parametrize(
    ("path", "body", "field", "advice"),
    [
        ("/v1/galleries", {"name": "my gym"}, "name", "Use up to 64 plain letters"),
        ("/v1/galleries", {"name": "gym", "verify_rate": 1}, "verify_rate", "Use 0.05 or less."),
        (f"{G}/subjects", {"id": "a", "groups": ["a", "b;c"]}, "groups.1", "Leave out commas"),
        (f"{G}/subjects", {"id": "a", "cards": ["5.07648E+6"]}, "cards.0", "A spreadsheet has"),
    ],
)
def test_a_faulty_field_is_named_with_what_to_do(admin, path, body, field, advice):
    assert admin.post(path, json=body).json()["fields"][field].startswith(advice)

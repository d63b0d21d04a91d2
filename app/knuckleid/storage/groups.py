"""Groups. They have no table: a group is a name in subjects' lists."""

import json
from collections import Counter

from sqlalchemy import Connection, Text, cast, func, select

from knuckleid.storage.tables import subjects

_AS_TEXT = cast(subjects.c.groups, Text)


def sizes(db: Connection, gallery_id: int) -> Counter[str]:
    """How many subjects have each spelling of each group."""
    query = select(_AS_TEXT, func.count()).where(subjects.c.gallery_id == gallery_id)
    found = Counter[str]()
    for listed, count in db.execute(query.group_by(_AS_TEXT)):
        found.update(dict.fromkeys(json.loads(listed), count))
    return found

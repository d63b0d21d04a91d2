"""The `cursor` and `limit` of a list."""

from typing import Annotated

from fastapi import Depends, Query

from knuckleid.schemas import MAX_PAGE, PAGE, Id, SubjectId
from knuckleid.storage.rows import Window

Limit = Annotated[int, Query(ge=1, le=MAX_PAGE)]
_CURSOR = Query(description="The `next_cursor` of the page before.")


async def _by_number(cursor: Annotated[Id | None, _CURSOR] = None, limit: Limit = PAGE) -> Window:
    return Window(cursor, limit)


async def _by_name(
    cursor: Annotated[SubjectId | None, _CURSOR] = None, limit: Limit = PAGE
) -> Window:
    return Window(cursor, limit)


ByNumber = Annotated[Window, Depends(_by_number)]
ByName = Annotated[Window, Depends(_by_name)]

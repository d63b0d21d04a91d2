"""The masked vectors of a gallery in memory, and the nearest-neighbour search over them."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuckleid.anatomy import FingerName, Position, Side
from knuckleid.recognition.features.model import SHIFTS, Vectors
from knuckleid.recognition.features.tiles import (
    LANES,
    ROWS,
    Words,
    add_products,
    byte_sum,
    store,
    tile_for,
    to_words,
)
from knuckleid.recognition.kernels import kernel

LEAST = np.int32(np.iinfo(np.int32).min)
FINGERS = len(FingerName)
MISSING = -1  # in place of a row

Ids = NDArray[np.int64]
Rows = NDArray[np.intp]


class SampleTable(NamedTuple):
    """Parallel arrays. A row is never used again, so that a search needs no lock."""

    ids: Ids
    subjects: Ids
    positions: NDArray[np.int8]
    vectors: Words


@dataclass(frozen=True)
class Hands:
    """The enrolled pictures of right hands, or of left ones."""

    table: SampleTable
    side: Side
    rows: Rows  # (hands, FINGERS)

    def __len__(self) -> int:
        return len(self.rows)

    def column_of(self, position: Position) -> int:
        return Position.of_hand(self.side).index(position)

    def take(self, places: Rows) -> "Hands":
        return replace(self, rows=self.rows[places])


class Samples:
    """Some rows of a table. Choosing among them copies no vectors."""

    def __init__(self, table: SampleTable, rows: Rows) -> None:
        self._table, self._rows = table, rows

    def __len__(self) -> int:
        return len(self._rows)

    @cached_property
    def ids(self) -> Ids:
        return self._table.ids[self._rows]

    @cached_property
    def subjects(self) -> Ids:
        return self._table.subjects[self._rows]

    @cached_property
    def hands(self) -> dict[Side, Hands]:
        table = self._table
        firsts = {side: int(Position.of_hand(side)[0]) for side in Side}
        return {
            side: Hands(table, side, _pictures(table.subjects, table.positions, self._rows, first))
            for side, first in firsts.items()
        }

    @cached_property
    def unplaced(self) -> "Samples":
        """Those that are of no known finger."""
        return self.take(self._table.positions[self._rows] == int(Position.UNKNOWN))

    def take(self, places: slice | NDArray[np.bool_ | np.intp]) -> "Samples":
        return Samples(self._table, self._rows[places])

    def of(self, subject: int) -> "Samples":
        return self.take(self.subjects == subject)

    def without(self, subject: int | None) -> "Samples":
        is_present = subject is not None and subject in self.subjects
        return self.take(self.subjects != subject) if is_present else self

    def has_other_than(self, subject: int) -> bool:
        ends = self._table.subjects[self._rows[[0, -1]]]  # which nearly always tell
        return bool((ends != subject).any() or (self.subjects != subject).any())

    def similarities(self, queries: Words) -> Words:
        return similarities(aligned(queries), self._table.vectors, self._rows)


class VectorIndex:
    def __init__(self, dimensions: int) -> None:
        ids, vectors = np.empty(0, np.int64), np.empty((0, dimensions // 4), np.int32)
        self._table = SampleTable(ids, ids, np.empty(0, np.int8), vectors)
        self._used = 0  # the table's later rows are spare
        self._lock = threading.Lock()
        self._publish(np.arange(0))

    def add(
        self,
        ids: Sequence[int],
        subjects: Sequence[int],
        vectors: Vectors,
        positions: Sequence[int] | Position = Position.UNKNOWN,
    ) -> None:
        with self._lock:
            rows = self._rows
            if self._used + len(ids) > len(self._table.ids):
                length = 2 * (len(rows) + len(ids))
                self._table = SampleTable(*(_moved(column, rows, length) for column in self._table))
                self._used, rows = len(rows), np.arange(len(rows))
            table, new = self._table, slice(self._used, self._used + len(ids))
            table.ids[new], table.subjects[new], table.positions[new] = ids, subjects, positions
            table.vectors[new], self._used = to_words(vectors), new.stop
            self._publish(np.r_[rows, new])

    def remove(self, ids: Sequence[int]) -> None:
        """Their vectors are wiped at once. Their rows go when the table next moves."""
        with self._lock:
            if len(ids) and (is_gone := np.isin(self.samples.ids, ids)).any():
                gone = self._rows[is_gone]
                self._publish(self._rows[~is_gone])
                self._table.vectors[gone] = 0

    def _publish(self, rows: Rows) -> None:
        self._rows, self.samples = rows, Samples(self._table, rows)


def _moved(column: Any, rows: Rows, length: int) -> Any:
    """A longer array that starts with those rows. The rest takes no memory until it is written."""
    longer = np.empty((length, *column.shape[1:]), column.dtype)
    column.take(rows, axis=0, out=longer[: len(rows)], mode="clip")  # "raise" would copy twice
    return longer


def aligned(queries: Words) -> Words:
    """A copy that starts on a cache line. Loads that straddle two take half as long again."""
    room = np.empty(queries.size + LANES, np.int32)
    start = -room.ctypes.data // room.itemsize % LANES
    copy = room[start : start + queries.size].reshape(queries.shape)
    copy[:] = queries
    return copy


@kernel
def _pictures(subjects: Ids, positions: NDArray[np.int8], rows: Rows, first: int) -> Rows:
    """A picture's fingers are enrolled one after the other, from the index finger at `first`."""
    pictures = np.empty((len(rows), FINGERS), np.intp)
    count, subject, previous = 0, 0, FINGERS
    for row in rows:
        finger = positions[row] - first
        if 0 <= finger < FINGERS:
            if subjects[row] != subject or finger <= previous:
                pictures[count] = MISSING
                count += 1
            pictures[count - 1, finger] = row
            subject, previous = subjects[row], finger
    return pictures[:count]


@kernel
def similarities(queries: Words, vectors: Words, rows: Rows) -> Words:
    """(2, rows): the largest product with any of `Model.queries`, as is and upside down.

    With only the first words of the queries, only those of the vectors count.
    """
    count = len(rows)
    best = np.empty((2, count), np.int32)
    sums = np.empty((2, 2, SHIFTS), np.int32)  # of two vectors, over the even and the odd words
    # Two vectors at a time, since loading the queries costs more than multiplying them.
    for first in range(0, count, 2):
        second = min(first + 1, count - 1)
        first_row, second_row = rows[first], rows[second]
        for parity in range(2):
            words = range(parity, len(queries), 2)
            first_total = second_total = 0
            for word in words:
                first_total += byte_sum(vectors[first_row, word])
                second_total += byte_sum(vectors[second_row, word])
            for shift in range(0, SHIFTS, ROWS * LANES):
                one, other = tile_for(first_total), tile_for(second_total)
                for word in words:
                    at = word * SHIFTS + shift
                    one = add_products(one, queries, at, LANES, vectors[first_row, word])
                    other = add_products(other, queries, at, LANES, vectors[second_row, word])
                store(one, sums, parity * SHIFTS + shift, LANES)
                store(other, sums, (2 + parity) * SHIFTS + shift, LANES)
        best[0, first], best[1, first] = _best_each_way_up(sums, 0)
        best[0, second], best[1, second] = _best_each_way_up(sums, 1)
    return best


@kernel
def _best_each_way_up(sums: Words, vector: int) -> tuple[np.int32, np.int32]:
    as_is = upside_down = LEAST
    for shift in range(SHIFTS):
        even, odd = sums[vector, 0, shift], sums[vector, 1, shift]
        as_is = max(as_is, np.int32(even + odd))
        upside_down = max(upside_down, np.int32(even - odd))
    return as_is, upside_down

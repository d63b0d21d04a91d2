"""The masked vectors of a gallery in memory, and the nearest-neighbour search over them."""

import threading
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from knuckleid.anatomy import Position, Side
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

Ids = NDArray[np.int64]
Rows = NDArray[np.intp]


class Table(NamedTuple):
    """Parallel arrays. A row never changes once it is in use, so that a search needs no lock."""

    rows: Rows  # 0, 1, 2 and so on
    ids: Ids
    subjects: Ids
    positions: NDArray[np.int8]
    vectors: Words

    def take(self, rows: slice | Rows) -> "Table":
        columns: tuple[Any, ...] = self
        return Table(*(column[rows] for column in columns))


class Samples:
    """Some rows of a table. Choosing among them copies no vectors."""

    def __init__(self, table: Table, rows: Rows) -> None:
        self._table, self._rows = table, rows
        self._at: dict[Position, Samples] = {}

    def __len__(self) -> int:
        return len(self._rows)

    @cached_property
    def ids(self) -> Ids:
        return self._table.ids[self._rows]

    @cached_property
    def subjects(self) -> Ids:
        return self._table.subjects[self._rows]

    @cached_property
    def hands(self) -> int:
        """About how many pictures of hands they are from: each side's commonest finger counts."""
        return sum(max(len(self.at(each)) for each in Position.of_hand(side)) for side in Side)

    def take(self, places: slice | NDArray[np.bool_ | np.intp]) -> "Samples":
        return Samples(self._table, self._rows[places])

    def at(self, position: Position) -> "Samples":
        if position not in self._at:
            self._at[position] = self.take(self._positions == position)
        return self._at[position]

    def of(self, *subjects: int) -> "Samples":
        if len(subjects) == 1:
            return self.take(self.subjects == subjects[0])
        return self.take(np.isin(self.subjects, subjects))

    def without(self, subject: int | None) -> "Samples":
        is_present = subject is not None and subject in self.subjects
        return self.take(self.subjects != subject) if is_present else self

    def has_other_than(self, subject: int) -> bool:
        ends = self._table.subjects[self._rows[[0, -1]]]  # which nearly always tell
        return bool((ends != subject).any() or (self.subjects != subject).any())

    def similarities(self, queries: Words) -> Words:
        return similarities(queries, self._table.vectors, self._rows)

    @cached_property
    def _positions(self) -> NDArray[np.int8]:
        return self._table.positions[self._rows]


class VectorIndex:
    def __init__(self, dimensions: int) -> None:
        ids, vectors = np.empty(0, np.int64), np.empty((0, dimensions // 4), np.int32)
        self._table = Table(np.arange(0), ids, ids, np.empty(0, np.int8), vectors)
        self.samples = Samples(self._table, self._table.rows)  # the first rows; others are spare
        self._lock = threading.Lock()

    def add(
        self,
        ids: Sequence[int],
        subjects: Sequence[int],
        vectors: Vectors,
        positions: Sequence[int] | Position = Position.UNKNOWN,
    ) -> None:
        with self._lock:
            start = len(self.samples)
            end = start + len(ids)
            if end > len(self._table.rows):
                self._table = Table(*(_lengthened(each, 2 * end) for each in self._table))
            new = self._table.take(slice(start, end))
            new.rows[:], new.ids[:], new.subjects[:] = range(start, end), ids, subjects
            new.positions[:], new.vectors[:] = positions, to_words(vectors)
            self.samples = Samples(self._table, self._table.rows[:end])

    def remove(self, ids: Iterable[int]) -> None:
        with self._lock:
            kept = np.flatnonzero(~np.isin(self._table.ids[: len(self.samples)], list(ids)))
            if len(kept) < len(self.samples):
                self._table = self._table.take(kept)._replace(rows=np.arange(len(kept)))
                self.samples = Samples(self._table, self._table.rows)


def _lengthened(array: Any, length: int) -> Any:
    longer = np.empty((length, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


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

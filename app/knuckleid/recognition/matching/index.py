"""The masked vectors of a gallery in memory, and the nearest-neighbour search over them."""

import threading
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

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


class Samples(NamedTuple):
    """Parallel arrays that never change, so that a search needs no lock."""

    ids: Ids
    subjects: Ids
    vectors: Words

    def take(self, rows: slice | NDArray[np.bool_ | np.intp]) -> Self:
        return type(self)(self.ids[rows], self.subjects[rows], self.vectors[rows])

    def of(self, subject: int) -> Self:
        return self.take(self.subjects == subject)

    def without(self, subject: int | None) -> Self:
        is_present = subject is not None and subject in self.subjects
        return self.take(self.subjects != subject) if is_present else self


class VectorIndex:
    def __init__(self, dimensions: int) -> None:
        nothing = np.empty(0, np.int64)
        self.samples = Samples(nothing, nothing, np.empty((0, dimensions // 4), np.int32))
        self._room = self.samples  # `samples` is its first rows; the others are spare
        self._lock = threading.Lock()

    def add(self, ids: Sequence[int], subjects: Sequence[int], vectors: Vectors) -> None:
        with self._lock:
            start = len(self.samples.ids)
            end = start + len(ids)
            if end > len(self._room.ids):
                self._room = Samples(*(_lengthened(array, 2 * end) for array in self.samples))
            new = self._room.take(slice(start, end))
            new.ids[:], new.subjects[:], new.vectors[:] = ids, subjects, to_words(vectors)
            self.samples = self._room.take(slice(end))

    def remove(self, ids: Iterable[int]) -> None:
        with self._lock:
            is_gone = np.isin(self.samples.ids, list(ids))
            if is_gone.any():
                self.samples = self._room = self.samples.take(~is_gone)


def _lengthened(array: Any, length: int) -> Any:
    longer = np.empty((length, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


@kernel
def similarities(queries: Words, vectors: Words) -> Words:
    """(2, vectors): the largest product with any of `Model.queries`, as is and upside down.

    With only the first words of the queries, only those of the vectors count.
    """
    count = len(vectors)
    best = np.empty((2, count), np.int32)
    sums = np.empty((2, 2, SHIFTS), np.int32)  # of two vectors, over the even and the odd words
    # Two vectors at a time, since loading the queries costs more than multiplying them.
    for first in range(0, count, 2):
        second = min(first + 1, count - 1)
        for parity in range(2):
            words = range(parity, len(queries), 2)
            first_total = second_total = 0
            for word in words:
                first_total += byte_sum(vectors[first, word])
                second_total += byte_sum(vectors[second, word])
            for shift in range(0, SHIFTS, ROWS * LANES):
                one, other = tile_for(first_total), tile_for(second_total)
                for word in words:
                    at = word * SHIFTS + shift
                    one = add_products(one, queries, at, LANES, vectors[first, word])
                    other = add_products(other, queries, at, LANES, vectors[second, word])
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

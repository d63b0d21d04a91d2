"""The masked vectors of a gallery in memory, and the nearest-neighbour search over them."""

import threading
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from knuckleid.recognition.model import SHIFTS, Vectors
from knuckleid.recognition.tiles import (
    LANES,
    ROWS,
    Words,
    add_products,
    byte_sum,
    kernel,
    store,
    tile_for,
    to_words,
)

Ids = NDArray[np.int64]


class Samples(NamedTuple):
    """Parallel arrays that never change, so that a search needs no lock."""

    ids: Ids
    subjects: Ids
    vectors: Words

    def take(self, rows: slice | NDArray[np.bool_] | NDArray[np.intp]) -> Self:
        return type(self)(self.ids[rows], self.subjects[rows], self.vectors[rows])

    def of(self, subject: int) -> Self:
        return self.take(self.subjects == subject)

    def without(self, subject: int | None) -> Self:
        is_present = subject is not None and subject in self.subjects
        return self.take(self.subjects != subject) if is_present else self


class Index:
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
    """For each vector, its largest product with any of `Model.queries`, or with their starts."""
    count, length = len(vectors), len(queries)
    best = np.empty(count, np.int32)
    sums = np.empty((2, SHIFTS), np.int32)
    # Two vectors at a time, since loading the queries costs more than multiplying them.
    for first in range(0, count, 2):
        second = min(first + 1, count - 1)
        first_total = second_total = 0
        for word in range(length):
            first_total += byte_sum(vectors[first, word])
            second_total += byte_sum(vectors[second, word])
        for shift in range(0, SHIFTS, ROWS * LANES):
            first_tile, second_tile = tile_for(first_total), tile_for(second_total)
            for word in range(length):
                at = word * SHIFTS + shift
                first_tile = add_products(first_tile, queries, at, LANES, vectors[first, word])
                second_tile = add_products(second_tile, queries, at, LANES, vectors[second, word])
            store(first_tile, sums, shift, LANES)
            store(second_tile, sums, SHIFTS + shift, LANES)
        first_best, second_best = sums[0, 0], sums[1, 0]
        for shift in range(SHIFTS):
            first_best = max(first_best, sums[0, shift])
            second_best = max(second_best, sums[1, shift])
        best[first], best[second] = first_best, second_best
    return best

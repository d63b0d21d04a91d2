"""The enrolled hands that are nearest to a probe's by EiFi, with all fingers counting together.

Landmarks cut a finger much alike each time. So a large gallery is first searched at the few
likeliest shifts, and to begin with by half of the features.
"""

from collections.abc import Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic
from numpy.typing import NDArray

from knuckleid.recognition.arrays import Field
from knuckleid.recognition.features.model import SHIFTS_DOWN, FeatureModel
from knuckleid.recognition.features.probe import Probe
from knuckleid.recognition.features.tiles import LANES, ZERO_WORD, Words, add_products, tile_for
from knuckleid.recognition.kernels import kernel
from knuckleid.recognition.matching.index import (
    FINGERS,
    LEAST,
    MISSING,
    Hands,
    Rows,
    aligned,
    similarities,
)


class Step(NamedTuple):
    words: slice  # of the vectors, with four features each
    shifts: int  # the likeliest so many
    share: int  # it passes one in so many of all hands


class FirstPass(NamedTuple):
    steps: tuple[Step, ...] = (Step(slice(24), 15, 8), Step(slice(None), 30, 128))
    fewest: int = 512  # each passes at least so many


FIRST_PASS = FirstPass()
_AHEAD = 12  # hands, for whose vectors to come from memory in time


def _likely_shifts() -> NDArray[np.intp]:
    """Mostly every other one around the middle, since neighbours give much the same."""
    down, right = np.indices((SHIFTS_DOWN, LANES)).reshape(2, -1)
    distance = np.hypot(down - SHIFTS_DOWN // 2, 0.8 * (right - LANES // 2))
    return np.argsort(distance * (1 + 2 * ((down + right) % 2)), kind="stable")


LIKELY_SHIFTS = _likely_shifts()


def nearest_hands(model: FeatureModel, probes: Sequence[Probe], hands: Hands, count: int) -> Hands:
    """Nearest first. The probes are the fingers of a hand of that side."""
    if not len(hands):
        return hands
    queries = {hands.column_of(probe.position): probe.queries(model, 0) for probe in probes}
    fingers = np.array(list(queries))
    total = len(hands)
    for words, shifts, share in FIRST_PASS.steps:
        if len(hands) > 2 * (passing := max(total // share, FIRST_PASS.fewest)):
            leading = {finger: query[words] for finger, query in queries.items()}
            products = _at_likely_shifts(leading, hands, shifts)
            nearness = _standard_sums(products, hands.rows, fingers)
            hands = hands.take(np.sort(np.argpartition(nearness, -passing)[-passing:]))
    nearness = _standard_sums(_at_all_shifts(queries, hands), hands.rows, fingers)
    return hands.take(np.argsort(-nearness)[:count])


def _at_all_shifts(queries: dict[int, Words], hands: Hands) -> Words:
    products = np.zeros(hands.rows.shape, np.int32)
    for finger, query in queries.items():
        rows = hands.rows[:, finger].clip(0)
        products[:, finger] = similarities(aligned(query), hands.table.vectors, rows)[0]
    return products


def _at_likely_shifts(queries: dict[int, Words], hands: Hands, count: int) -> Words:
    products = []
    for shifts in LIKELY_SHIFTS[:count].reshape(-1, LANES - 1):  # after one query of zeros
        narrow = np.full((max(map(len, queries.values())), FINGERS, LANES), ZERO_WORD)
        for finger, query in queries.items():
            narrow[:, finger, 1:] = query[:, shifts]
        products.append(_narrow_similarities(aligned(narrow), hands.table.vectors, hands.rows))
    return reduce(np.maximum, products)


@kernel
def _standard_sums(products: Words, rows: Rows, fingers: Rows) -> Field:
    """Each hand's lead over the mean, scaled so that a stranger's spreads alike with any number
    of fingers. A hand that has none of them comes last."""
    totals, counts = np.zeros(FINGERS, np.int64), np.zeros(FINGERS, np.int64)
    for hand in range(len(rows)):
        for finger in range(FINGERS):
            is_there = rows[hand, finger] != MISSING
            totals[finger] += products[hand, finger] * is_there
            counts[finger] += is_there
    means = (totals / np.maximum(counts, 1)).astype(np.float32)
    sums = np.empty(len(rows), np.float32)
    for hand in range(len(rows)):
        lead = shared = np.float32(0)
        for finger in fingers:
            if rows[hand, finger] != MISSING:
                lead += np.float32(products[hand, finger]) - means[finger]
                shared += np.float32(1)
        sums[hand] = lead / np.sqrt(shared) if shared else LEAST
    return sums


@intrinsic  # type: ignore[untyped-decorator]
def _largest(_context: Any, tile: Any) -> Any:
    """The largest sum in a tile's first row, less the very first. Other rows cost nothing,
    since the compiler drops what is never read."""

    def generate(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        top = builder.extract_value(values[0], 0)
        number = top.type.element
        signature = ir.FunctionType(number, [top.type])
        name = f"llvm.vector.reduce.smax.v{LANES}i32"
        largest = cgutils.get_or_insert_function(builder.module, signature, name)
        return builder.sub(builder.call(largest, [top]), builder.extract_element(top, number(0)))

    return types.int32(tile), generate


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(_context: Any, words: Any, place: Any) -> Any:
    """Start to fetch `words.flat[place]` into the cache. Any place is safe."""

    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> None:
        data = context.make_array(words)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        options = [cgutils.int32_t(each) for each in (0, 3, 1)]  # to read, to keep, data
        signature = ir.FunctionType(ir.VoidType(), [each.type for each in (address, *options)])
        prefetch = cgutils.get_or_insert_function(builder.module, signature, "llvm.prefetch.p0")
        builder.call(prefetch, [address, *options])

    return types.void(words, types.intp), generate


@kernel
def _narrow_similarities(queries: Words, vectors: Words, rows: Rows) -> Words:
    """(hands, FINGERS): the largest product with any query, or 0.

    The query of zeros measures what the unsigned side adds to each sum. The four fingers go side
    by side, since one alone would keep the processor waiting for its last sum.
    """
    best = np.empty(rows.shape, np.int32)
    for hand in range(len(rows)):
        a, b = max(rows[hand, 0], 0), max(rows[hand, 1], 0)
        c, d = max(rows[hand, 2], 0), max(rows[hand, 3], 0)
        index = middle = ring = little = tile_for(0)
        # The other side's hands lie in between, so the processor does not foresee the next.
        ahead = rows[min(hand + _AHEAD, len(rows) - 1), 0] * vectors.shape[1]
        for word in range(len(queries)):
            _prefetch(vectors, ahead + word % FINGERS * vectors.shape[1] + word)
            at = word * FINGERS * LANES
            index = add_products(index, queries, at, LANES, vectors[a, word])
            middle = add_products(middle, queries, at + LANES, LANES, vectors[b, word])
            ring = add_products(ring, queries, at + 2 * LANES, LANES, vectors[c, word])
            little = add_products(little, queries, at + 3 * LANES, LANES, vectors[d, word])
        best[hand, 0], best[hand, 1] = _largest(index), _largest(middle)
        best[hand, 2], best[hand, 3] = _largest(ring), _largest(little)
    return best

"""The kernels again in plain NumPy, written for clarity. Run as a program, it checks them."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from knuckleid.recognition.features.creases import GRID_HEIGHT, GRID_WIDTH
from knuckleid.recognition.features.model import (
    INPUT_SHAPE,
    LEVELS_PER_DEVIATION,
    SHIFTS_DOWN,
    FeatureModel,
    upside_down,
)
from knuckleid.recognition.features.tiles import LANES, PEAK, to_values, to_words
from knuckleid.recognition.matching import elastic
from knuckleid.recognition.matching.elastic import CELL, REACH, Displacements
from knuckleid.recognition.matching.index import similarities


def random_values(rng, *shape):
    """Half of them are at a limit, where a sum of products would overflow."""
    return rng.integers(-2 * PEAK, 2 * PEAK + 1, shape).clip(-PEAK, PEAK).astype(np.int8)


def random_map(rng, height, width):
    return to_words(random_values(rng, height, 4 * width))


def window(words, down, right, height, width):
    margin = 200
    padded = np.pad(to_values(words).astype(float), ((margin, margin), (margin, margin), (0, 0)))
    top = margin + (words.shape[0] - height) // 2 + down
    left = margin + (words.shape[1] - width) // 2 + right
    return padded[top : top + height, left : left + width]


def block_gains(probe, reference, down, right, search):
    """(block rows, block columns, displacements down, displacements right)."""
    height, width = (CELL * round(side / CELL) for side in reference.shape)
    blocks = window(reference, 0, 0, height, width)
    area = window(probe, down, right, height + search.height, width + search.width)
    patches = sliding_window_view(area, (2 * CELL, 2 * CELL), axis=(0, 1))
    correlations = np.array(
        [
            [
                np.einsum(
                    "yxdvu,vud->yx",
                    patches[y : y + search.height, x : x + search.width],
                    blocks[y : y + 2 * CELL, x : x + 2 * CELL],
                )
                for x in range(0, width - CELL, CELL)
            ]
            for y in range(0, height - CELL, CELL)
        ]
    )
    gains = correlations.clip(0) ** 2
    gains /= (
        (search.floor * elastic.FULL_CORRELATION) ** 2
        + elastic.DISCOUNT.anywhere * (correlations**2).mean(axis=(2, 3), keepdims=True)
        + elastic.DISCOUNT.same_row * gains.mean(axis=3, keepdims=True)
        + elastic.DISCOUNT.same_column * gains.mean(axis=2, keepdims=True)
    )
    gains[..., :REACH] = gains[..., -REACH:] = -np.inf
    return gains


def match(probe, reference, down, right, search):
    gains = block_gains(probe, reference, down, right, search)
    rows, columns = gains.shape[:2]
    spine, root = rows // 2, columns // 2
    places = np.indices((search.height, search.width)).reshape(2, -1)
    steps = np.abs(places[:, :, None] - places[:, None])
    costs = np.where(steps.max(axis=0) <= REACH, search.stiffness * steps.sum(axis=0), np.inf)

    def best_with_branches(row, column):
        branches = [(r, column) for r in (row - 1, row + 1) if abs(r - spine) > abs(row - spine)]
        if row == spine:
            branches += [
                (row, c) for c in (column - 1, column + 1) if abs(c - root) > abs(column - root)
            ]
        return gains[row, column].ravel() + sum(
            (best_with_branches(r, c) - costs).max(axis=1)
            for r, c in branches
            if 0 <= r < rows and 0 <= c < columns
        )

    totals = best_with_branches(spine, root)
    y, x = places[:, totals.argmax()]
    mean = totals.max() / (rows * columns)
    return mean, down + y - search.height // 2, right + x - search.width // 2


def check_match(rng, probe_shape, reference_shape, down, right):
    probe, reference = random_map(rng, *probe_shape), random_map(rng, *reference_shape)
    search = Displacements(height=16, width=32, floor=0.02, stiffness=1.3)
    gain, *place = elastic.match(probe, reference, down, right, search)
    expected_gain, *expected_place = match(probe, reference, down, right, search)
    np.testing.assert_allclose(gain, expected_gain, rtol=1e-4, atol=1e-6)
    assert place == expected_place or expected_gain == 0


def check_search(rng, selected, samples):
    # Whole weights that reach PEAK, so that the model's rounding changes nothing.
    components = random_values(rng, selected + 3, GRID_HEIGHT * GRID_WIDTH * 4)
    grids = components.reshape(-1, *INPUT_SHAPE)
    grids[:, 0, 0, 0], signs = PEAK, rng.choice([1, -1], selected + 3)
    half = GRID_HEIGHT // 2
    grids[:, half:] = signs[:, None, None, None] * upside_down(grids)[:, half:]
    offsets, mask = rng.normal(0, 1e5, selected + 3), np.arange(selected + 3) >= 3
    model = FeatureModel(components.astype(np.float32), offsets.astype(np.float32), mask, 0)
    grid = random_map(rng, GRID_HEIGHT, GRID_WIDTH)
    shifted = [
        window(grid, down - SHIFTS_DOWN // 2, right - LANES // 2, GRID_HEIGHT, GRID_WIDTH).ravel()
        for down, right in np.ndindex(SHIFTS_DOWN, LANES)
    ]
    features = (shifted @ components.T - offsets)[:, mask]
    np.testing.assert_allclose(model.shifted_features(grid).T, features, rtol=1e-4, atol=1)

    queries = model.queries(grid)
    levels = np.ascontiguousarray(queries.T).view(np.uint8).astype(int) - 128
    unit = features / np.sqrt((features**2).mean(axis=1, keepdims=True))
    expected = (LEVELS_PER_DEVIATION * unit).clip(-PEAK, PEAK)
    signs_of_bytes = np.resize(np.repeat([1, -1], 4), model.dimensions)
    for sign in (1, -1):
        own, wanted = levels[:, signs_of_bytes == sign], expected[:, signs[mask] == sign]
        np.testing.assert_allclose(own[:, : wanted.shape[1]], wanted, atol=0.51)
        assert not own[:, wanted.shape[1] :].any()

    vectors = random_values(rng, samples, model.dimensions)
    best = [(vectors @ each.T).max(axis=1) for each in (levels, levels * signs_of_bytes)]
    rows = rng.permutation(samples)
    found = similarities(queries, to_words(vectors), rows)
    np.testing.assert_array_equal(found, np.array(best)[:, rows])

    for sign in (1, -1):  # the largest products that there are
        query, vector = (
            np.full((1, 128), 128 + PEAK, np.uint8),
            np.full((1, 4), sign * PEAK, np.int8),
        )
        largest = similarities(
            query.repeat(4, axis=1).view(np.int32), to_words(vector), np.arange(1)
        )
        assert largest[0] == 4 * sign * PEAK**2


if __name__ == "__main__":
    generator = np.random.default_rng(0)
    check_match(generator, (56, 112), (56, 112), 3, -5)
    check_search(generator, 199, 33)

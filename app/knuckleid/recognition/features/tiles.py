"""The one piece of hand-made vector code: byte products for rows of 16 positions at once.

A word is four bytes in a 32-bit integer. A tile holds the rows' running sums in vector registers.
Aligning, confirming, projecting and searching all come down to `add_products`, which is one
instruction a row with AVX-512 VNNI, a few with AVX2, and plain vector arithmetic elsewhere.
Nothing here checks bounds: callers pad their arrays, and keep each value within PEAK of zero.
"""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

from knuckleid.recognition.kernels import kernel

_FEATURES = numba.core.registry.cpu_target.target_context.codegen().magic_tuple()[2]

LANES = 16
ROWS = 8 if "+avx512f" in _FEATURES else 2  # more would not stay in the registers
ZERO = 128  # the instruction takes one side unsigned; on that side, this byte stands for zero
PEAK = 79  # AVX2 adds two products in 16 bits, which 2 * (ZERO + PEAK) * PEAK just fits

ZERO_WORD = np.full(4, ZERO, np.uint8).view(np.int32)[0]

Words = NDArray[np.int32]

_BYTE, _SHORT, _INT = ir.IntType(8), ir.IntType(16), ir.IntType(32)
_ROW = ir.VectorType(_INT, LANES)
_ROWS = ir.ArrayType(_ROW, ROWS)


def to_words(values: NDArray[np.int8]) -> Words:
    """Pack the last axis, four values a word."""
    return np.ascontiguousarray(values).view(np.int32)


def to_values(words: Words) -> NDArray[np.int8]:
    """Unpack each word into a new last axis."""
    return words[..., None].view(np.int8)


@kernel
def window_of(
    words: Words, down: int, right: int, height: int, width: int, zero: np.int32
) -> Words:
    """The part of a map around a point that is given from its middle, with zeros outside the map.

    With ZERO_WORD as `zero`, the window is fit to be the unsigned side of `add_products`.
    """
    top = (words.shape[0] - height) // 2 + down
    left = (words.shape[1] - width) // 2 + right
    window = np.full((height, width), zero)
    for y in range(max(0, -top), min(height, words.shape[0] - top)):
        for x in range(max(0, -left), min(width, words.shape[1] - left)):
            window[y, np.uintp(x)] ^= words[top + y, np.uintp(left + x)]
    return window


@kernel
def byte_sum(word: np.int32) -> int:
    return int(np.int8(word) + np.int8(word >> 8) + np.int8(word >> 16) + (word >> 24))


class _Tile(types.Type):
    pass


_TILE = _Tile("Tile")
register_model(_Tile)(lambda manager, tile: models.PrimitiveModel(manager, tile, _ROWS))


def _operation(result: Any, generate: Callable[..., Any], *arguments: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        unpacked = [
            context.make_array(kind)(context, builder, value).data
            if isinstance(kind, types.Array)
            else value
            for kind, value in zip(signature.args, values, strict=True)
        ]
        return generate(builder, *unpacked)

    return result(*arguments), lower


@intrinsic  # type: ignore[untyped-decorator]
def tile_for(_context: Any, total: Any) -> Any:
    """A tile for signed bytes that sum to `total`. It starts below zero by what ZERO will add."""

    def generate(builder: Any, total: Any) -> Any:
        start = builder.mul(total, _INT(-ZERO))
        return cgutils.pack_array(builder, [_repeat(builder, start)] * ROWS)

    return _operation(_TILE, generate, types.int32)


@intrinsic  # type: ignore[untyped-decorator]
def add_products(_context: Any, tile: Any, source: Any, start: Any, stride: Any, word: Any) -> Any:
    """Add `source.flat[start + row * stride + lane]`, unsigned, times `word`, signed."""

    def generate(builder: Any, tile: Any, source: Any, start: Any, stride: Any, word: Any) -> Any:
        signed = _repeat(builder, word)
        rows = [
            multiply_add(builder, sums, builder.load(pointer, align=4), signed)
            for sums, pointer in _rows(builder, tile, source, start, stride)
        ]
        return cgutils.pack_array(builder, rows)

    ways = {"+avx512vnni": _with_vnni, "+avx2": _with_avx2}
    multiply_add = next((way for name, way in ways.items() if name in _FEATURES), _portably)
    return _operation(_TILE, generate, tile, source, types.intp, types.intp, types.int32)


@intrinsic  # type: ignore[untyped-decorator]
def store(_context: Any, tile: Any, target: Any, start: Any, stride: Any) -> Any:
    """Write the sums to `target.flat[start + row * stride + lane]`."""

    def generate(builder: Any, tile: Any, target: Any, start: Any, stride: Any) -> None:
        for sums, pointer in _rows(builder, tile, target, start, stride):
            builder.store(sums, pointer, align=4)

    return _operation(types.void, generate, tile, target, types.intp, types.intp)


def _rows(builder: Any, tile: Any, data: Any, start: Any, stride: Any) -> Any:
    for row in range(ROWS):
        offset = builder.add(start, builder.mul(stride, stride.type(row)))
        pointer = builder.bitcast(builder.gep(data, [offset]), _ROW.as_pointer())
        yield builder.extract_value(tile, row), pointer


def _repeat(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_ROW(None), value, _INT(0))
    return builder.shuffle_vector(first, first, _ROW(None))


def _with_vnni(builder: Any, sums: Any, unsigned: Any, signed: Any) -> Any:
    factors = [builder.bitcast(w, ir.VectorType(_BYTE, 4 * LANES)) for w in (unsigned, signed)]
    return _instruction(builder, "avx512.vpdpbusd.512", _ROW, sums, *factors)


def _with_avx2(builder: Any, sums: Any, unsigned: Any, signed: Any) -> Any:
    """Its registers hold half a row."""
    half = ir.VectorType(_INT, LANES // 2)
    packed, shorts = ir.VectorType(_BYTE, 2 * LANES), ir.VectorType(_SHORT, LANES)
    halves = []
    for first in (0, half.count):
        lanes = half(list(range(first, first + half.count)))
        factors = [
            builder.bitcast(builder.shuffle_vector(words, words, lanes), packed)
            for words in (unsigned, signed)
        ]
        pairs = _instruction(builder, "avx2.pmadd.ub.sw", shorts, *factors)
        halves.append(_instruction(builder, "avx2.pmadd.wd", half, pairs, shorts([1] * LANES)))
    return builder.add(sums, builder.shuffle_vector(*halves, _ROW(list(range(LANES)))))


def _instruction(builder: Any, name: str, result: Any, *operands: Any) -> Any:
    signature = ir.FunctionType(result, [operand.type for operand in operands])
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.x86.{name}")
    return builder.call(function, operands)


def _portably(builder: Any, sums: Any, unsigned: Any, signed: Any) -> Any:
    """Written as sums of neighbouring 16-bit products, which every vector unit has."""
    shorts, wide = ir.VectorType(_SHORT, 2 * LANES), ir.VectorType(_INT, 2 * LANES)
    eight = shorts([8] * 2 * LANES)
    unsigned, signed = builder.bitcast(unsigned, shorts), builder.bitcast(signed, shorts)
    low_bytes_on_top = builder.shl(unsigned, eight), builder.shl(signed, eight)
    for left, right in (low_bytes_on_top, (unsigned, signed)):
        factors = builder.lshr(left, eight), builder.ashr(right, eight)
        products = builder.mul(*(builder.sext(factor, wide) for factor in factors))
        even, odd = (
            builder.shuffle_vector(products, products, _ROW(list(range(first, 2 * LANES, 2))))
            for first in (0, 1)
        )
        sums = builder.add(sums, builder.add(even, odd))
    return sums

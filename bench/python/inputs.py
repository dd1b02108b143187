"""The benchmark inputs, built bit for bit as colonnade-bench builds them."""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Words = NDArray[np.uint64]
GOLDEN = 0x9E3779B97F4A7C15
LETTERS = "abcdefghijklmnopqrstuvwxyzabcdefghij"


def stream(number: int, rows: int) -> Words:
    """SplitMix64's output for each row of a numbered stream."""
    x: Words = np.arange(rows, dtype=np.uint64) + np.uint64(((number << 40) + GOLDEN) % 2**64)
    x = (x ^ x >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    x = (x ^ x >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    x ^= x >> np.uint64(31)
    return x


def below(number: int, rows: int, limit: int) -> Words:
    return stream(number, rows) % np.uint64(limit)


def uniform(number: int, rows: int) -> NDArray[np.float64]:
    return (stream(number, rows) >> np.uint64(11)).astype(np.float64) / 2**53


def spread(keys: Words) -> Words:
    return keys * np.uint64(GOLDEN)


def with_nulls(values: NDArray[Any], percent: int, number: int) -> pa.Array:
    return pa.array(values, mask=below(number, len(values), 100) < percent if percent else None)


def right_keys(rows: int) -> Words:
    return np.arange(rows, dtype=np.uint64) * np.uint64(1000003) % np.uint64(rows)


def left_keys(rows: int, right_rows: int) -> Words:
    """30% of these are among the right keys."""
    misses = (below(2, rows, 10) >= 3).astype(np.uint64)
    return below(1, rows, right_rows) + misses * np.uint64(right_rows)


def words(keys: Words, kind: str) -> pa.Array:
    digits = pc.utf8_lpad(pa.array(keys).cast(pa.string()), 10, "0")
    return pc.binary_join_element_wise(LETTERS + "id" if kind == "longstr" else "id", digits, "")


def offsets_of(lengths: NDArray[Any]) -> NDArray[np.int32]:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)]).astype(np.int32)


def text_lengths(rows: int, longest: int) -> Words:
    return (below(1, rows, longest + 1) + below(2, rows, longest + 1)) // np.uint64(2)


def text(lengths: Words) -> pa.Array:
    offsets = offsets_of(lengths)
    characters = below(3, int(offsets[-1]), 95).astype(np.uint8) + np.uint8(32)
    return pa.StringArray.from_buffers(
        len(lengths), pa.py_buffer(offsets), pa.py_buffer(characters)
    )


def counting_lists(keys: Words) -> pa.Array:
    """Each row is k, k + 1 and so on, with a length of 1 + k % 5."""
    starts = keys.astype(np.int32)
    lengths = 1 + starts % 5
    offsets = offsets_of(lengths)
    elements = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1], dtype=np.int32)
    return pa.ListArray.from_arrays(offsets, elements)


def random_lists(rows: int, longest: int) -> pa.Array:
    offsets = offsets_of(below(1, rows, longest + 1))
    return pa.ListArray.from_arrays(offsets, stream(2, int(offsets[-1])).astype(np.int32))


def nested_columns(rows: int) -> dict[str, pa.Array]:
    """Twenty structs of six nodes each."""
    numbers = np.arange(rows, dtype=np.int64)
    leaves: list[NDArray[Any]] = [
        numbers.astype(np.int32),
        uniform(1, rows),
        numbers.astype(np.int32),
        numbers,
    ]

    def struct(column: int) -> pa.Array:
        a, b, c, d = (
            with_nulls(leaf.copy(), 10, 100 + 4 * column + i) for i, leaf in enumerate(leaves)
        )
        inner = pa.StructArray.from_arrays([c, d], ["c", "d"])
        return pa.StructArray.from_arrays([a, b, inner], ["a", "b", "inner"])

    return {f"s{column}": struct(column) for column in range(20)}


def four_columns(rows: int) -> dict[str, pa.Array]:
    return {name: pa.array(stream(i + 1, rows).view(np.int64)) for i, name in enumerate("abcd")}

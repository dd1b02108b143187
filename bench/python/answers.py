"""Brings each engine's answer to one form, and compares it with the expected one."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import colonnade as cl


def as_table(answer: Any) -> pa.Table:
    if isinstance(answer, list):
        return pa.concat_tables(map(as_table, answer))
    if isinstance(answer, cl.DataFrame):
        answer = answer.reset_index(drop=answer.index.names[0] is None)
    if hasattr(answer, "to_arrow"):
        answer = answer.to_arrow()
    if isinstance(answer, pa.Table):
        return answer
    is_column = isinstance(answer, pa.Array | pa.ChunkedArray | np.ndarray)
    return pa.table({"answer": answer if is_column else [answer]})


def sorted_table(answer: Any, keys: Sequence[int]) -> pa.Table:
    table = as_table(answer)
    table = table.rename_columns([str(i) for i in range(table.num_columns)])
    return table.sort_by([(str(key), "ascending") for key in keys]) if keys else table


def leaves(table: pa.Table) -> list[pa.ChunkedArray]:
    while any(pa.types.is_struct(column.type) for column in table.columns):
        table = table.flatten()
    return list(table.columns)


def same_column(got: pa.ChunkedArray, expected: pa.ChunkedArray) -> bool:
    if not pa.types.is_floating(expected.type):
        return bool(got.cast(expected.type).equals(expected))
    return bool(pc.is_null(got).equals(pc.is_null(expected))) and np.allclose(
        got.to_numpy(), expected.to_numpy(), rtol=1e-9, atol=1e-12, equal_nan=True
    )


def agree(got: pa.Table, expected: pa.Table, keys: Sequence[int]) -> bool:
    ours, theirs = (leaves(sorted_table(table, keys)) for table in (got, expected))
    return len(ours) == len(theirs) and all(map(same_column, ours, theirs))

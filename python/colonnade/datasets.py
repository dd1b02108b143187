"""Generated data for examples and benchmarks."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade._context import get_context
from colonnade._labels import Labels
from colonnade._lazy import np, pa, pd
from colonnade.index import as_index

_NAMES = "Alder Beech Cedar Elm Fir Hazel Larch Maple Oak Pine Rowan Spruce Willow Yew"


def _draw(kind: Any, rows: int, nulls_frequency: float, random: np.random.Generator) -> Any:
    missing = random.random(rows) < nulls_frequency if nulls_frequency else None
    if kind in (float, "float", "float64"):
        return pa.array(random.uniform(-1, 1, rows), mask=missing)
    if kind in (int, "int", "int64"):
        return pa.array(random.poisson(1000, rows), mask=missing)
    if kind in (str, "str", "category"):
        names = pa.array(_NAMES.split(), pa.large_string())
        codes = pa.array(random.integers(len(names), size=rows, dtype=np.int8), mask=missing)
        return (
            pa.DictionaryArray.from_arrays(codes, names)
            if kind == "category"
            else names.take(codes)
        )
    raise ValueError(f"a column's dtype must be float, int, str or 'category', not {kind!r}")


def timeseries(
    start: Any = "2000-01-01",
    end: Any = "2000-01-31",
    freq: str = "1s",
    dtypes: Mapping[Any, Any] | None = None,
    nulls_frequency: float = 0,
    seed: int | None = None,
) -> cl.DataFrame:
    """Random columns, indexed by a "timestamp" from `start` to `end` inclusive.

    `dtypes` maps each label to `int` (Poisson with mean 1000), `float` (uniform in [-1, 1)), `str`
    or "category". Each value is missing with probability `nulls_frequency`.
    """
    if not 0 <= nulls_frequency <= 1:
        raise ValueError(f"nulls_frequency must be from 0 to 1, not {nulls_frequency}")
    if dtypes is None:
        dtypes = {"name": "category", "id": int, "x": float, "y": float}
    context = get_context()
    index = as_index(context, pd.date_range(start, end, freq=freq, name="timestamp"))
    random = np.random.default_rng(seed)
    columns = [
        core.column_import(context, _draw(kind, len(index), nulls_frequency, random))
        for kind in dtypes.values()
    ]
    return cl.DataFrame._on_index_of(index, columns, Labels.infer(dtypes))

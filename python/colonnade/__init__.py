"""Dataframes on an NVIDIA GPU or the CPU.

A call gives what pandas 3 gives, or raises NotImplementedError naming the method or argument.
"""

from typing import Any

from colonnade import _openmp  # noqa: F401

# isort: split
from colonnade import (
    _constants,
    _core,
    _dates,
    _evaluating,
    _joining,
    _ordering,
    _reshaping,
    _unsupported,
    _windows,
    _writing,
    datasets,
)
from colonnade._context import get_context, set_context
from colonnade._core import Context, DeviceError
from colonnade._dates import *  # noqa: F403
from colonnade._evaluating import *  # noqa: F403
from colonnade._index_kinds import DatetimeIndex, MultiIndex, RangeIndex
from colonnade._interop import from_arrow, from_pandas
from colonnade._joining import *  # noqa: F403
from colonnade._missing import isna, notna
from colonnade._ordering import *  # noqa: F403
from colonnade._reshaping import *  # noqa: F403
from colonnade._times import to_datetime
from colonnade._windows import *  # noqa: F403
from colonnade._writing import *  # noqa: F403
from colonnade.dataframe import DataFrame
from colonnade.groupby import NamedAgg
from colonnade.index import Index
from colonnade.series import Series

isnull, notnull = isna, notna
__version__ = _core.version()
__all__ = [
    "Context",
    "DataFrame",
    "DatetimeIndex",
    "DeviceError",
    "Index",
    "MultiIndex",
    "NamedAgg",
    "RangeIndex",
    "Series",
    "datasets",
    "from_arrow",
    "from_pandas",
    "get_context",
    "isna",
    "isnull",
    "notna",
    "notnull",
    "set_context",
    "to_datetime",
]
__all__ += _dates.__all__
__all__ += _evaluating.__all__
__all__ += _joining.__all__
__all__ += _ordering.__all__
__all__ += _reshaping.__all__
__all__ += _windows.__all__
__all__ += _writing.__all__


def __getattr__(name: str) -> Any:
    if name in _constants.SHARED:
        return _constants.shared(name)
    raise _unsupported.missing_attribute("colonnade", name, pandas_path="")

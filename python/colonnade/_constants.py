"""pandas' scalars, dtypes and options, which hold no rows and so serve here as they are."""

from types import SimpleNamespace
from typing import Any

from colonnade._lazy import pd

SHARED = frozenset(
    """NA NaT Timestamp Timedelta Interval DateOffset IndexSlice Grouper Categorical offsets errors
    CategoricalDtype DatetimeTZDtype ArrowDtype StringDtype BooleanDtype Float32Dtype Float64Dtype
    Int8Dtype Int16Dtype Int32Dtype Int64Dtype UInt8Dtype UInt16Dtype UInt32Dtype UInt64Dtype
    options get_option set_option reset_option option_context api""".split()  # noqa: SIM905
)


def shared(name: str) -> Any:
    return SimpleNamespace(types=pd.api.types) if name == "api" else getattr(pd, name)

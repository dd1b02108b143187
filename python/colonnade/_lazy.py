"""NumPy, pandas and pyarrow, each imported on first use so that `import colonnade` is quick."""

import importlib
from typing import TYPE_CHECKING, Any

__all__ = ["np", "pa", "pa_csv", "pc", "pd", "pd_internals", "pq"]


class _LazyModule:
    def __init__(self, name: str) -> None:
        self._module_name = name

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        value = getattr(importlib.import_module(self._module_name), name)
        setattr(self, name, value)
        return value


if TYPE_CHECKING:
    import numpy as np
else:
    np = _LazyModule("numpy")
pd = _LazyModule("pandas")
pd_internals = _LazyModule("pandas.api.internals")
pa = _LazyModule("pyarrow")
pc = _LazyModule("pyarrow.compute")
pq = _LazyModule("pyarrow.parquet")
pa_csv = _LazyModule("pyarrow.csv")

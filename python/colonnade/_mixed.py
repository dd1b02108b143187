"""Small results whose cells or row labels mix types, which Arrow cannot hold.

They are pandas objects that also have `to_pandas`, so code need not know which kind it got.
"""

from typing import Any

import pandas as pd


class MixedSeries(pd.Series):  # type: ignore[misc]
    @property
    def _constructor(self) -> Any:
        return MixedSeries

    @property
    def _constructor_expanddim(self) -> Any:
        return MixedFrame

    def to_pandas(self) -> Any:
        return pd.Series(self)


class MixedFrame(pd.DataFrame):  # type: ignore[misc]
    @property
    def _constructor(self) -> Any:
        return MixedFrame

    @property
    def _constructor_sliced(self) -> Any:
        return MixedSeries

    def to_pandas(self) -> Any:
        return pd.DataFrame(self)

"""Makes collections whose partitions are our frames."""

from __future__ import annotations

from typing import Any

import dask.dataframe as dd
from dask._dispatch import get_collection_type
from dask.dataframe import backends, dispatch
from dask.dataframe.dask_expr import _backends, new_collection
from dask.dataframe.dask_expr._expr import ToBackend

import colonnade as cl
from colonnade._base import Base
from colonnade._unsupported import refuse_others
from colonnade.dask import _files
from colonnade.dask._collections import DataFrame, Index, Series
from colonnade.dask._partitions import from_pandas


class _ToColonnade(ToBackend):
    @staticmethod
    def operation(data: Any, options: dict[str, Any]) -> Any:
        return from_pandas(dispatch.to_pandas_dispatch(data))


class ColonnadeBackend(backends.DataFrameBackendEntrypoint):
    """What the name "colonnade" stands for in `dataframe.backend` and `to_backend`."""

    @staticmethod
    def to_backend(data: Any, **options: Any) -> Any:
        refuse_others("to_backend", options)
        return data if isinstance(data._meta, Base) else new_collection(_ToColonnade(data, {}))

    @staticmethod
    def from_dict(data: Any, npartitions: int, **options: Any) -> Any:
        return dd.from_pandas(cl.DataFrame.from_dict(data, **options), npartitions)

    @staticmethod
    def read_parquet(*args: Any, engine: Any = None, **options: Any) -> Any:
        read = _backends.dataframe_creation_dispatch.dispatch("pandas").read_parquet
        engine = _files.ParquetEngine if engine in (None, "auto", "pyarrow") else engine
        return read(*args, engine=engine, **options)

    read_csv = staticmethod(_files.read_csv)


for creation in backends.dataframe_creation_dispatch, _backends.dataframe_creation_dispatch:
    creation.register_backend("colonnade", ColonnadeBackend())

for kind, collection in (cl.DataFrame, DataFrame), (cl.Series, Series), (cl.Index, Index):
    for choice in get_collection_type, dispatch.get_parallel_type:
        choice.register(kind, lambda _, collection=collection: collection)

"""Parquet and CSV. Dask finds the files and plans the partitions."""

from __future__ import annotations

from typing import Any

import pyarrow as pa
from dask.dataframe.io.csv import make_reader
from dask.dataframe.io.parquet.arrow import ArrowDatasetEngine

import colonnade as cl
from colonnade._columns import decoded
from colonnade._unsupported import unsupported


class ParquetEngine(ArrowDatasetEngine):
    """Dask's own engine, with our frames on the other side of its Arrow tables."""

    @classmethod
    def _arrow_table_to_pandas(
        cls, table: Any, categories: Any, dtype_backend: Any = None, **options: Any
    ) -> cl.DataFrame:
        if dtype_backend is not None or options.get("arrow_to_pandas"):
            raise unsupported("read_parquet with dtype_backend or arrow_to_pandas")
        frame: cl.DataFrame = cl.from_arrow(table)
        return frame.astype({name: "category" for name in categories or () if name in frame})

    @classmethod
    def _pandas_to_arrow_table(
        cls, frame: cl.DataFrame, preserve_index: bool = False, schema: Any = None
    ) -> Any:
        table = frame.to_arrow(preserve_index=preserve_index)
        metadata = table.schema.metadata or {}
        if schema is not None:
            table = table.select(schema.names).cast(pa.schema(list(schema)))
        return table.replace_schema_metadata(metadata)

    @classmethod
    def write_partition(
        cls,
        frame: cl.DataFrame,
        path: str,
        fs: Any,
        name: str,
        partition_on: list[str],
        *more: Any,
        **options: Any,
    ) -> Any:
        """Categories that no row uses get no folder."""
        plain = {label: decoded(frame[label]._column) for label in partition_on}
        return super().write_partition(
            frame.assign(**plain), path, fs, name, partition_on, *more, **options
        )


read_csv = make_reader(cl.read_csv, "read_csv", "CSV")

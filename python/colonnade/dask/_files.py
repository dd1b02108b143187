"""Parquet and CSV. Dask finds the files and plans the partitions."""

from __future__ import annotations

from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from dask.dataframe.io.csv import make_reader
from dask.dataframe.io.parquet.arrow import ArrowDatasetEngine

import colonnade as cl
from colonnade._columns import decoded
from colonnade._unsupported import unsupported

_CODED = {b"colonnade": b"coded"}  # Marks a field of text that was read as a dictionary.
_CODED_ROW_BYTES = 4  # Less than the length that precedes each plainly stored string.


def _coded_text(file: Any, groups: list[int]) -> list[Any]:
    """The fields of text that the file stores as codes, which are far quicker to read as such."""
    schema, described = file.schema_arrow, [file.metadata.row_group(each) for each in groups]
    index = (schema.pandas_metadata or {}).get("index_columns", ())
    plain = {column.path: number for number, column in enumerate(file.schema)}
    return [
        field
        for field in schema
        if field.type in (pa.string(), pa.large_string()) and field.name not in index
        if sum(group.column(plain[field.name]).total_uncompressed_size for group in described)
        < _CODED_ROW_BYTES * sum(group.num_rows for group in described)
    ]


class ParquetEngine(ArrowDatasetEngine):
    """Dask's own engine, with our frames on the other side of its Arrow tables."""

    @classmethod
    def _read_table(
        cls,
        path: Any,
        fs: Any,
        groups: list[Any],
        columns: Any,
        schema: Any,
        filters: Any,
        partitions: Any,
        *more: Any,
        **options: Any,
    ) -> Any:
        if (
            filters
            or partitions
            or not isinstance(path, str)
            or any(options.get("read", {}).values())
        ):
            return super()._read_table(
                path, fs, groups, columns, schema, filters, partitions, *more, **options
            )
        with fs.open(path, cache_type="none") as source:
            file = pq.ParquetFile(source)
            groups = list(range(file.num_row_groups)) if groups == [None] else groups
            coded = {field.name: field for field in _coded_text(file, groups)}
            file = pq.ParquetFile(
                source, metadata=file.metadata, read_dictionary=list(coded), pre_buffer=True
            )
            table = file.read_row_groups(
                groups, columns, use_threads=False, use_pandas_metadata=True
            )
        for number, name in enumerate(table.column_names):
            if name in coded:
                field = pa.field(name, pa.dictionary(pa.int32(), coded[name].type), metadata=_CODED)
                table = table.set_column(number, field, table[number].cast(field.type))
        return table

    @classmethod
    def _arrow_table_to_pandas(
        cls, table: Any, categories: Any, dtype_backend: Any = None, **options: Any
    ) -> cl.DataFrame:
        if dtype_backend is not None or options.get("arrow_to_pandas"):
            raise unsupported("read_parquet with dtype_backend or arrow_to_pandas")
        frame: cl.DataFrame = cl.from_arrow(table)
        coded = [field.name for field in table.schema if field.metadata == _CODED]
        frame = frame.assign(
            **{name: decoded(frame[name]._column) for name in coded if name in frame}
        )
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

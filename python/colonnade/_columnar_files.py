"""Parquet and Arrow IPC files."""

from __future__ import annotations

import importlib
import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import colonnade as cl
from colonnade import _core as core
from colonnade._files import local_path, progress, replacing, upload_batches
from colonnade._interop import arrow_layout
from colonnade._lazy import pa, pq
from colonnade._unsupported import refuse_others, unsupported

_BATCH_ROWS = 1 << 20
_IPC_BATCH_ROWS = 1 << 16  # As pandas writes. Such a batch is compressed within the cache.


def read_parquet(
    path: Any,
    engine: str = "auto",
    columns: Sequence[str] | None = None,
    *,
    filters: Any = None,
    **others: Any,
) -> cl.DataFrame:
    """Reads a Parquet file, a list of them, or a folder, which may be partitioned Hive's way."""
    refuse_others("read_parquet", others)
    _check_engine("read_parquet", engine)
    return _read("read_parquet", path, _datasets().ParquetFileFormat(), columns, filters)


def read_feather(
    path: Any, columns: Sequence[Any] | None = None, use_threads: bool = True, **others: Any
) -> cl.DataFrame:
    """Reads an Arrow IPC file, a list of them, or a folder."""
    refuse_others("read_feather", others)
    return _read("read_feather", path, _datasets().IpcFileFormat(), columns, None, use_threads)


def _datasets() -> Any:
    return importlib.import_module("pyarrow.dataset")


def _check_engine(method: str, engine: str) -> None:
    if engine not in ("auto", "pyarrow"):
        raise unsupported(f"{method}(engine={engine!r})")


def _open(method: str, path: Any, file_format: Any) -> Any:
    datasets = _datasets()
    if isinstance(path, list | tuple):
        return datasets.dataset([local_path(each, method) for each in path], format=file_format)
    source = local_path(path, method)
    if not isinstance(source, str):
        whole = file_format.make_fragment(pa.py_buffer(source.read()))
        return datasets.FileSystemDataset([whole], whole.physical_schema, file_format)
    hive = datasets.HivePartitioning.discover(infer_dictionary=True)
    return datasets.dataset(
        source, format=file_format, partitioning=hive if os.path.isdir(source) else None
    )


def _read(
    method: str, path: Any, file_format: Any, columns: Any, filters: Any, use_threads: bool = True
) -> cl.DataFrame:
    dataset = _open(method, path, file_format)
    schema = dataset.schema
    if isinstance(columns, str):
        raise TypeError(f"columns must be a list, not {columns!r}")
    if columns is not None:
        columns = [schema.names[key] if isinstance(key, int) else key for key in columns]
        index = (schema.pandas_metadata or {}).get("index_columns", ())
        if method == "read_parquet":
            columns += [name for name in index if isinstance(name, str) and name not in columns]
    scanner = dataset.scanner(
        columns=columns,
        filter=None if filters is None else pq.filters_to_expression(filters),
        batch_size=_BATCH_ROWS,
        batch_readahead=4,
        use_threads=use_threads,
    )
    name = os.fspath(path) if isinstance(path, os.PathLike) else path
    with progress(
        name, lambda: dataset.count_rows() if filters is None else None, "row"
    ) as advance:

        def batches() -> Iterator[Any]:
            for batch in scanner.to_batches():  # pyarrow's threads read ahead meanwhile.
                advance(len(batch))
                yield batch

        return upload_batches(
            scanner.projected_schema.with_metadata(schema.metadata or {}), batches()
        )


def _host_tables(table: core.Table, schema: Any, rows: int) -> Iterator[Any]:
    """Downloads a part at a time, so that the host never holds the whole table."""
    for begin in range(0, max(table.rows, 1), rows):
        (part,) = core.slice(table.context, table, [(begin, min(begin + rows, table.rows))])
        yield pa.Table.from_arrays(part.to_arrow().columns, schema=schema)


def write_parquet(
    frame: cl.DataFrame,
    path: Any,
    engine: str,
    index: bool | None,
    partition_cols: Any,
    options: dict[str, Any],
) -> bytes | None:
    _check_engine("to_parquet", engine)
    refuse_others(
        "to_parquet",
        {name: options.pop(name, None) for name in ("storage_options", "filesystem", "schema")},
    )
    table, schema = arrow_layout(frame, index, with_dtypes=True)
    sink = pa.BufferOutputStream() if path is None else local_path(path, "to_parquet")
    if partition_cols is not None:
        keys = [partition_cols] if isinstance(partition_cols, str) else partition_cols
        _add_partitions(next(_host_tables(table, schema, table.rows + 1)), sink, keys, options)
        return None
    group_rows = options.pop("row_group_size", None) or _BATCH_ROWS
    with replacing(sink) as draft, pq.ParquetWriter(draft, schema, **options) as writer:
        for part in _host_tables(table, schema, max(_BATCH_ROWS // group_rows, 1) * group_rows):
            writer.write_table(part, group_rows)
    return sink.getvalue().to_pybytes() if path is None else None


def _add_partitions(table: Any, root: Any, keys: list[str], options: dict[str, Any]) -> None:
    """As in pandas, the new files join those that the folder holds already."""
    if not isinstance(root, str):
        raise ValueError("partition_cols needs the path of a folder")
    if "existing_data_behavior" in options:
        raise unsupported("to_parquet(existing_data_behavior=...)")
    root = os.path.realpath(root)
    os.makedirs(root, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=root) as name:
        folder = Path(name)
        pq.write_to_dataset(table, folder, keys, preserve_order=True, **options)
        for draft in [path for path in folder.rglob("*") if path.is_file()]:
            final = root / draft.relative_to(folder)
            final.parent.mkdir(parents=True, exist_ok=True)
            draft.replace(final)


def write_feather(
    frame: cl.DataFrame, path: Any, compression: str | None, level: int | None, rows: int | None
) -> None:
    table, schema = arrow_layout(frame, None, with_dtypes=True)
    codec = None if compression == "uncompressed" else pa.Codec(compression or "lz4", level)
    options = pa.ipc.IpcWriteOptions(compression=codec)
    with (
        replacing(local_path(path, "to_feather")) as draft,
        pa.ipc.new_file(draft, schema, options=options) as writer,
    ):
        for part in _host_tables(table, schema, _BATCH_ROWS):
            writer.write_table(part, rows or _IPC_BATCH_ROWS)

"""`read_json`, for JSON Lines. pyarrow parses, and pandas' conversions follow."""

from __future__ import annotations

import importlib
import re
from collections.abc import Hashable, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

import colonnade as cl
from colonnade import _files
from colonnade._lazy import pa, pc
from colonnade._unsupported import refuse_others, unsupported

_BLOCK_BYTES = 1 << 21
_LINE = re.compile(rb"\S[^\n]*+\n?")
_DATE_LABEL = re.compile(r"timestamp.*|.*_(at|time)|modified|date|datetime", re.I | re.S)
_SECONDS_IN_A_YEAR = 31_536_000  # pandas takes no smaller number for a time.
_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def read_json(
    path_or_buf: Any,
    *,
    orient: str | None = None,
    dtype: Any = None,
    convert_dates: Any = True,
    keep_default_dates: bool = True,
    date_unit: str | None = None,
    encoding: str | None = None,
    lines: bool = False,
    compression: Any = "infer",
    nrows: int | None = None,
    columns: list[str] | None = None,
    **others: Any,
) -> cl.DataFrame:
    """Reads a JSON Lines file, or a folder of them. Only the chosen `columns` are uploaded."""
    refuse_others("read_json", others)
    if not lines or orient not in (None, "records"):
        raise unsupported("read_json of anything but records with lines=True")

    def is_date(label: Any) -> bool:
        if isinstance(convert_dates, list) and label in convert_dates:
            return True
        return (
            convert_dates is not False and keep_default_dates and bool(_DATE_LABEL.fullmatch(label))
        )

    def parse(data: _files.Data, begin: int, end: int) -> Any:
        table = _parse(data, begin, end)
        table = table if columns is None else table.select(columns)
        arrays = [
            _inferred(array) if dtype is not False and _dtype_for(dtype, label) is None else array
            for label, array in zip(table.column_names, table.columns, strict=True)
        ]
        return pa.table(arrays, table.column_names)

    def read(source: Any) -> cl.DataFrame:
        data = _files.utf8_content(source, compression, encoding)
        begin, end = _files.after_byte_order_mark(data), len(data)
        if nrows is not None:
            end = max(
                (line.end() for line in islice(_LINE.finditer(data, begin), nrows)), default=begin
            )
        if not _LINE.search(data, begin, end):
            return cl.DataFrame()
        frame = _files.upload_text(source, _files.line_cuts(data, begin, end), partial(parse, data))
        for label in filter(is_date, list(frame)):
            frame[label] = _times(frame[label], date_unit)
        chosen = {label: _dtype_for(dtype, label) for label in frame if not is_date(label)}
        return frame.astype({label: to for label, to in chosen.items() if to is not None})

    return _files.read_each(_files.local_path(path_or_buf, "read_json"), read, numbered=True)


def _dtype_for(dtype: Any, label: Hashable) -> Any:
    if isinstance(dtype, Mapping):
        return dtype.get(label)
    return None if isinstance(dtype, bool) else dtype


def _parse(data: _files.Data, begin: int, end: int) -> Any:
    """pyarrow takes some text for timestamps, so those fields are read again as text."""
    pa_json = importlib.import_module("pyarrow.json")

    def read(schema: Any) -> Any:
        return pa_json.read_json(
            pa.BufferReader(pa.py_buffer(data)[begin:end]),
            pa_json.ReadOptions(block_size=_BLOCK_BYTES),
            pa_json.ParseOptions(explicit_schema=schema),
        )

    try:
        table = read(None)
        table.validate(full=True)  # Older versions of pyarrow do not check the text as they parse.
    except pa.ArrowInvalid:
        _files.decoded_text(data[begin:end])  # Raises if the cause is the encoding.
        raise
    plain = pa.schema([field.with_type(_without_times(field.type)) for field in table.schema])
    return table if plain.equals(table.schema) else read(plain)


def _without_times(of: Any) -> Any:
    if pa.types.is_struct(of):
        return pa.struct([field.with_type(_without_times(field.type)) for field in of])
    if pa.types.is_list(of):
        return pa.list_(_without_times(of.value_type))
    return pa.string() if pa.types.is_timestamp(of) else of


def _inferred(array: Any) -> Any:
    """pandas reads text that holds numbers as numbers, and whole floats as integers."""
    if pa.types.is_null(array.type):
        return array.cast(pa.float64())
    is_text = pa.types.is_string(array.type)
    candidates = (
        [pa.int64()] if is_text or (array.type == pa.float64() and not array.null_count) else []
    )
    for to in candidates + [pa.float64()] * is_text:
        with suppress(pa.ArrowInvalid):
            array[:4].cast(to)
            array[:1000].cast(to)  # A cast goes on past a failure, and each is slow.
            if not (is_text and pc.any(pc.match_substring(array, "x", ignore_case=True)).as_py()):
                return array.cast(to)
    return array


def _times(series: cl.Series, unit: str | None) -> cl.Series:
    """The series as it is, unless all of it reads as times."""
    if series._column.kind == "string":
        attempts: list[dict[str, Any]] = [{}, {"format": "ISO8601"}]
    elif series.dtype.kind in "if" and series.min() > _SECONDS_IN_A_YEAR * _PER_SECOND[unit or "s"]:
        # The coarsest unit in which the latest time is one that nanoseconds can count.
        latest = float(series.max())
        units = [each for each, per in _PER_SECOND.items() if latest / per * 1e9 < 2**63]
        attempts = [{"unit": each} for each in ([unit] if unit else units[:1])]
    else:
        attempts = []
    for options in attempts:
        with suppress(ValueError):
            times: cl.Series = cl.to_datetime(series, **options)
            return times
    return series

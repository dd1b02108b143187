"""The ways in and out: files, Arrow's protocols, DLPack and the CUDA array interface."""

from __future__ import annotations

import os
from typing import Any

import colonnade as cl
from colonnade import _columnar_files, _interop, _tensors
from colonnade import _core as core
from colonnade._columnar_files import read_feather, read_parquet
from colonnade._columns import alone
from colonnade._csv import read_csv, read_table
from colonnade._frame import Frame
from colonnade._json import read_json
from colonnade._labels import Labels
from colonnade._tensors import from_cuda_array, from_dlpack
from colonnade._text_files import CsvStyle, JsonStyle, write_text
from colonnade._unsupported import refuse_others, unsupported

__all__ = [
    "from_cuda_array",
    "from_dlpack",
    "read_csv",
    "read_feather",
    "read_json",
    "read_parquet",
    "read_table",
]


class Writing(Frame):
    __slots__ = ()

    def _as_frame(self) -> cl.DataFrame:
        labels = self._labels
        if self.ndim == 1:
            labels = Labels.infer([0 if labels.values[0] is None else labels.values[0]])
        return cl.DataFrame._make(self._table, self._axis, labels)

    def to_csv(
        self,
        path_or_buf: Any = None,
        *,
        sep: str = ",",
        na_rep: str = "",
        float_format: Any = None,
        columns: Any = None,
        header: Any = True,
        index: bool = True,
        index_label: Any = None,
        mode: str = "w",
        encoding: str | None = None,
        compression: Any = "infer",
        quoting: int | None = None,
        quotechar: str = '"',
        lineterminator: str | None = None,
        date_format: str | None = None,
        decimal: str = ".",
        **others: Any,
    ) -> str | None:
        refuse_others("to_csv", others)
        frame = self._as_frame() if columns is None else self._as_frame()[list(columns)]
        ending = lineterminator or os.linesep
        style = CsvStyle(
            sep, na_rep, float_format, date_format, decimal, quoting, quotechar, ending
        )
        title = style.header(
            frame._axis.names, frame.columns, header=header, index=index, index_label=index_label
        )
        table = frame._indexed_table() if index else frame._without_index()._table
        parts = (part for each in ([title], style.lines(table)) for part in each)
        return write_text("to_csv", path_or_buf, parts, mode, encoding, compression)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _tensors.device_of(self._table.context)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """A column is complete when its call returns, so it is ready for any `stream`."""
        return _tensors.to_dlpack(self, max_version, dl_device, copy)


class FrameWriting(Writing):
    __slots__ = ()

    def to_parquet(
        self,
        path: Any = None,
        *,
        engine: str = "auto",
        compression: str | None = "snappy",
        index: bool | None = None,
        partition_cols: Any = None,
        **options: Any,
    ) -> bytes | None:
        """Other options go to pyarrow's writer."""
        options["compression"] = compression
        return _columnar_files.write_parquet(
            self._as_frame(), path, engine, index, partition_cols, options
        )

    def to_feather(
        self,
        path: Any,
        *,
        compression: str | None = None,
        compression_level: int | None = None,
        chunksize: int | None = None,
        **others: Any,
    ) -> None:
        """Writes an Arrow IPC file."""
        refuse_others("to_feather", others)
        _columnar_files.write_feather(
            self._as_frame(), path, compression, compression_level, chunksize
        )

    def to_json(
        self,
        path_or_buf: Any = None,
        *,
        orient: str | None = None,
        date_format: str | None = None,
        double_precision: int = 10,
        force_ascii: bool = True,
        date_unit: str = "ms",
        lines: bool = False,
        compression: Any = "infer",
        index: bool | None = None,
        mode: str = "w",
        **others: Any,
    ) -> str | None:
        """Writes JSON Lines."""
        refuse_others("to_json", others)
        if orient != "records" or not lines:
            raise unsupported("to_json, other than with orient='records' and lines=True,")
        if index:
            raise ValueError("'index=True' is not valid when 'orient' is 'records'")
        if date_format not in (None, "epoch", "iso"):
            raise ValueError(f"date_format must be 'epoch' or 'iso', not {date_format!r}")
        if not 0 <= double_precision <= 15:
            raise ValueError(f"double_precision must be from 0 to 15, not {double_precision}")
        if not self._labels.is_unique:
            raise ValueError("DataFrame columns must be unique for orient='records'.")
        style = JsonStyle(date_format == "iso", date_unit, double_precision, force_ascii)
        parts = style.lines(self._without_index()._table, self._labels.values)
        return write_text("to_json", path_or_buf, parts, mode, None, compression)

    def to_arrow(self, preserve_index: bool | None = None) -> Any:
        """A pyarrow table, laid out as `pyarrow.Table.from_pandas` does it."""
        return _interop.to_arrow(self._as_frame(), preserve_index)

    def __arrow_c_schema__(self) -> object:
        return _interop.arrow_layout(self._as_frame(), None)[1].__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.to_arrow().__arrow_c_stream__(requested_schema)

    def __arrow_c_device_array__(
        self, requested_schema: object = None, **others: Any
    ) -> tuple[object, object]:
        refuse_others("__arrow_c_device_array__", others)
        table, schema = _interop.arrow_layout(self._as_frame(), None)
        return schema.__arrow_c_schema__(), table.__arrow_c_device_array__()[1]

    def __arrow_c_device_stream__(self, requested_schema: object = None, **others: Any) -> object:
        refuse_others("__arrow_c_device_stream__", others)
        return core.device_stream_of(self.copy(), self.__dlpack_device__()[0])


class SeriesWriting(Writing):
    # What was lent through the CUDA array interface, whose users hold the series and nothing else.
    __slots__ = ("_loans",)
    _loans: dict[int, core.Loan]

    def to_arrow(self) -> Any:
        """A pyarrow array, or a chunked one if its offsets cannot span the data."""
        chunked = alone(self._data_at(0)).to_arrow().column(0)
        if chunked.num_chunks > 1:
            return chunked
        return chunked.chunk(0) if chunked.num_chunks else self._data_at(0).to_arrow()

    def __arrow_array__(self, type: Any = None) -> Any:
        """pyarrow tries this first, and most of its builds cannot read a GPU's memory."""
        return self.to_arrow() if type is None else self.to_arrow().cast(type)

    def __arrow_c_schema__(self) -> object:
        return self._data_at(0).__arrow_c_schema__()

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self._data_at(0).__arrow_c_array__(requested_schema)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return alone(self._data_at(0)).to_arrow().column(0).__arrow_c_stream__(requested_schema)

    def __arrow_c_device_array__(
        self, requested_schema: object = None, **others: Any
    ) -> tuple[object, object]:
        refuse_others("__arrow_c_device_array__", others)
        return self._data_at(0).__arrow_c_device_array__(requested_schema)

    def __arrow_c_device_stream__(self, requested_schema: object = None, **others: Any) -> object:
        refuse_others("__arrow_c_device_stream__", others)
        return core.device_stream_of(self._data_at(0), self.__dlpack_device__()[0])

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if not hasattr(self, "_loans"):
            self._loans = {}
        return _tensors.cuda_array_interface(self._data_at(0), self._loans)

"""Writing CSV and JSON Lines as pandas spells them. pyarrow builds the lines, a batch at a time."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any

from colonnade import _core as core
from colonnade._core import Table
from colonnade._dtypes import FLOATS, NESTED
from colonnade._files import local_path, replacing
from colonnade._intervals import intervals_to_pandas, is_interval
from colonnade._lazy import np, pa, pc, pd
from colonnade._unsupported import unsupported

Speller = Callable[[Any], Any]  # From a pyarrow array to its text, with null for a missing value.

_BATCH_CELLS = 1 << 18


def write_text(
    method: str,
    target: Any,
    parts: Iterable[Any],
    mode: str,
    encoding: str | None,
    compression: Any,
) -> str | None:
    """`parts` are buffers of UTF-8. Without a target, gives the text."""
    if target is None:
        return "".join(str(part, "utf-8") for part in parts)
    if mode.rstrip("bt+") not in ("w", "a", "x"):
        raise ValueError(f"mode must be 'w', 'a' or 'x', not {mode!r}")
    target = local_path(target, method)
    kind, settings = pd.io.common.get_compression_method(compression)
    kind = pd.io.common.infer_compression(target, kind)
    compression = {"method": kind, **settings}
    with (
        replacing(target, mode[0], same_name=kind is not None) as draft,
        pd.io.common.get_handle(draft, mode, encoding=encoding, compression=compression) as file,
    ):
        for part in parts:
            file.handle.write(str(part, "utf-8"))
    return None


def _in_batches(table: Table, lines: Callable[[list[Any]], Any]) -> Iterator[Any]:
    """Downloads some rows at a time, and has several threads make `lines` of their arrays."""
    context, rows = table.context, max(_BATCH_CELLS // table.column_count, 1024)

    def text_from(begin: int) -> Any:
        (part,) = core.slice(context, table, [(begin, min(begin + rows, table.rows))])
        arrays = part.to_arrow().columns
        return _characters(
            lines(
                [
                    each.chunk(0) if each.num_chunks == 1 else each.combine_chunks()
                    for each in arrays
                ]
            )
        )

    starts, threads = range(0, table.rows, rows), pa.cpu_count()
    if len(starts) < 2:
        yield from map(text_from, starts)
        return
    with ThreadPoolExecutor(threads) as workers:
        for first in range(0, len(starts), threads):
            yield from workers.map(text_from, starts[first : first + threads])


def _floats(values: Any, missing: Any) -> Any:
    """Takes NumPy arrays. pyarrow has Python's digits, but not its ".0" or its exponents."""
    text = _plain(pa.array(values, mask=missing))
    sizes = np.abs(values)
    if (whole := np.floor(values) == values).any():
        text = pc.if_else(whole, _joined(text, ".0"), text)
    least_exponent = 1e10 if values.itemsize == 8 else 1e6
    if (far := ~missing & (sizes != 0) & ((sizes <= 1e-4) | (sizes >= least_exponent))).any():
        text = pc.replace_with_mask(text, far, _plain(pa.array(values[far].astype(str))))
    return text


@lru_cache(maxsize=256)
def _text(value: str) -> Any:
    return pa.scalar(value, pa.large_string())


def _joined(*parts: Any, separator: str = "", missing: str | None = None) -> Any:
    """Row by row. A null part reads as `missing`, or makes the row null."""
    options = {} if missing is None else {"null_handling": "replace", "null_replacement": missing}
    return pc.binary_join_element_wise(
        *(_text(part) if isinstance(part, str) else _plain(part) for part in parts),
        _text(separator),
        **options,
    )


def _plain(array: Any) -> Any:
    return array if array.type == pa.large_string() else array.cast(pa.large_string())


def _characters(text: Any) -> Any:
    """All the rows of a large string array, end to end."""
    _, offsets, characters = text.buffers()
    ends = np.frombuffer(offsets, np.int64)
    return characters[ends[text.offset] : ends[text.offset + len(text)]]


def _each_value(array: Any, spell: Callable[[Any], str]) -> Any:
    """For what only Python can spell, such as a list in a cell."""
    values = array.to_pylist()
    return pa.array(
        [None if value is None else spell(value) for value in values], pa.large_string()
    )


def _is_whole(times: Any, unit: str) -> bool:
    plain = times.cast(pa.timestamp(times.type.unit))
    return bool(pc.all(pc.equal(pc.floor_temporal(plain, unit=unit), plain), min_count=0).as_py())


def _coarsest_unit(times: Any) -> str:
    """All the times of a column get as many digits as any of them needs."""
    units = {"second": "s", "millisecond": "ms", "microsecond": "us"}
    return next((unit for name, unit in units.items() if _is_whole(times, name)), "ns")


def _timestamp_speller(times: Any) -> Speller:
    to = pa.timestamp(_coarsest_unit(times), times.type.tz)
    if to.tz:
        return lambda array: pc.strftime(array.cast(to), "%Y-%m-%d %H:%M:%S%Ez")
    to = pa.date32() if _is_whole(times, "day") else to
    return lambda array: _plain(array.cast(to))


def _duration_speller(durations: Any) -> Speller:
    def as_times(array: Any) -> Any:
        return array.cast(pa.int64()).cast(pa.timestamp(array.type.unit))

    whole_days = _is_whole(as_times(durations), "day")
    to = pa.timestamp(_coarsest_unit(as_times(durations)).replace("ms", "us"))

    def spell(array: Any) -> Any:
        times = as_times(array).cast(to)
        days = pc.floor_temporal(times, unit="day").cast(pa.date32()).cast(pa.int32())
        if whole_days:
            return _joined(days, " days")
        middle = pc.if_else(pc.less(days, 0), " days +", " days ")
        return _joined(days, middle, pc.strftime(times, "%H:%M:%S"))

    return spell


@dataclass
class CsvStyle:
    sep: str
    na_rep: str
    float_format: Any
    date_format: str | None
    decimal: str
    quoting: int | None
    quotechar: str
    lineterminator: str

    def lines(self, table: Table) -> Iterator[Any]:
        if self.quoting not in (None, csv.QUOTE_MINIMAL, csv.QUOTE_ALL):
            raise unsupported(f"to_csv(quoting={self.quoting!r})")
        if self.date_format and "%f" in self.date_format:
            raise unsupported("to_csv(date_format=...) with %f")
        if not table.column_count:
            yield self.lineterminator.encode() * table.rows
            return
        spellers = [self._column_speller(column) for column in table.columns]

        def rows_of(arrays: list[Any]) -> Any:
            fields = [spell(array) for spell, array in zip(spellers, arrays, strict=True)]
            rows = self._rows(fields, quoted=self.quoting == csv.QUOTE_ALL)
            return (
                self._rows(fields, quoted=True) if self._needs_quotes(rows, len(fields)) else rows
            )

        yield from _in_batches(table, rows_of)

    def _column_speller(self, column: core.Column) -> Speller:
        if column.kind in FLOATS:
            return self._floats
        if column.kind == "dictionary":
            keys = self._column_speller(column.child(0))(column.child(0).to_arrow())
            return lambda array: keys.take(array.indices)
        if column.kind == "timestamp" and self.date_format:
            return self._formatted_times
        if column.kind == "timestamp":
            return _timestamp_speller(column.to_arrow())
        if column.kind == "duration":
            return _duration_speller(column.to_arrow())
        if column.kind == "bool":
            return lambda array: pc.if_else(array, _text("True"), _text("False"))
        if column.kind.startswith("time"):
            return lambda array: pc.replace_substring_regex(_plain(array), r"\.0+$", "")
        if column.kind == "struct" and is_interval(column.type.to_arrow()):
            return lambda array: pa.array(pd.Series(intervals_to_pandas(array)).astype("str"))
        if column.kind in NESTED or column.kind == "binary":
            return partial(_each_value, spell=str)
        return _plain

    def _floats(self, array: Any) -> Any:
        values, form = array.to_numpy(zero_copy_only=False), self.float_format
        if isinstance(form, str):
            form = form.__mod__ if "%" in form else form.format
        missing = np.isnan(values)
        text = (
            _each_value(pa.array(values, mask=missing), form) if form else _floats(values, missing)
        )
        return text if self.decimal == "." else pc.replace_substring(text, ".", self.decimal)

    def _formatted_times(self, array: Any) -> Any:
        seconds = pc.floor_temporal(array.cast(pa.timestamp(array.type.unit)), unit="second")
        return pc.strftime(seconds.cast(pa.timestamp("s", array.type.tz)), self.date_format)

    def _rows(self, fields: list[Any], quoted: bool) -> Any:
        if quoted:
            fields = [self._quoted(field, alone=len(fields) == 1) for field in fields]
        return _joined(
            _joined(*fields, separator=self.sep, missing=self.na_rep), self.lineterminator
        )

    @property
    def _special(self) -> str:
        return self.sep + self.quotechar + "\r\n" + self.lineterminator

    def _needs_quotes(self, rows: Any, width: int) -> bool:
        """Whether the rows hold more special characters than those that were put between fields."""
        if self.quoting == csv.QUOTE_ALL:
            return False
        if width == 1 or not self._special.isascii():
            return True
        characters = np.frombuffer(_characters(rows), np.uint8)
        found = sum(np.count_nonzero(characters == byte) for byte in set(self._special.encode()))
        return bool(found > len(rows) * (width - 1 + len(self.lineterminator)))

    def _quoted(self, field: Any, alone: bool) -> Any:
        mark, field = self.quotechar, _plain(field).fill_null(_text(self.na_rep))
        needs = True
        if self.quoting != csv.QUOTE_ALL:
            pattern = f"[{re.escape(self._special)}]" + "|^$" * alone
            needs = pc.match_substring_regex(field, pattern)
            if not needs.true_count:
                return field
        return pc.if_else(
            needs, _joined(mark, pc.replace_substring(field, mark, mark * 2), mark), field
        )

    def header(self, index_names: Any, labels: Any, **options: Any) -> bytes:
        """The labels are pandas' own object, and it lays out those with several levels."""
        index = pd.MultiIndex.from_arrays([[]] * len(index_names), names=index_names)
        empty = pd.DataFrame(
            np.empty((0, len(labels))),
            index if len(index_names) > 1 else index.get_level_values(0),
            labels,
        )
        text = io.StringIO()
        style = {name: value for name, value in vars(self).items() if name != "float_format"}
        empty.to_csv(text, **style, **options)
        return text.getvalue().encode()


@dataclass
class JsonStyle:
    iso_dates: bool
    date_unit: str
    double_precision: int
    force_ascii: bool

    def lines(self, table: Table, labels: Iterable[Any]) -> Iterator[Any]:
        if not table.column_count:
            yield b"{}\n" * table.rows
            return
        keys = [
            ("," if i else "{") + self._dumps(str(label)) + ":" for i, label in enumerate(labels)
        ]

        def rows_of(arrays: list[Any]) -> Any:
            pairs = zip(keys, map(self._values, arrays), strict=True)
            return _joined(*(part for pair in pairs for part in pair), "}\n", missing="null")

        yield from _in_batches(table, rows_of)

    def _floats(self, array: Any) -> Any:
        """As pandas has it: so many places, unless the number is tiny. JSON has no infinity."""
        values = array.to_numpy(zero_copy_only=False).astype(float)
        sizes = np.abs(values)
        has_places = (sizes > 1e-15) & (sizes < 2.0**53 / 10**self.double_precision)
        values[has_places] = values[has_places].round(self.double_precision)
        return _floats(values, ~np.isfinite(values))

    def _dumps(self, value: Any) -> str:
        text = json.dumps(value, ensure_ascii=self.force_ascii, separators=(",", ":"), default=str)
        return text.replace("/", "\\/")

    def _values(self, array: Any) -> Any:
        of = array.type
        if pa.types.is_dictionary(of):
            return self._values(array.dictionary).take(array.indices)
        if pa.types.is_floating(of):
            return self._floats(array)
        if pa.types.is_date(of):
            return self._values(array.cast(pa.timestamp("ms")))
        if pa.types.is_timestamp(of):
            return self._times(array)
        if pa.types.is_duration(of):
            if self.iso_dates:
                raise unsupported("to_json(date_format='iso') of durations")
            return array.cast(pa.duration(self.date_unit), safe=False).cast(pa.int64())
        if pa.types.is_string(of) or pa.types.is_large_string(of):
            return self._strings(_plain(array))
        if pa.types.is_integer(of) or pa.types.is_boolean(of) or pa.types.is_null(of):
            return array
        return _each_value(array, self._dumps)

    def _times(self, array: Any) -> Any:
        times = array.cast(pa.timestamp(array.type.unit))
        times = times.cast(pa.timestamp(self.date_unit), safe=False)
        if not self.iso_dates:
            return times.cast(pa.int64())
        text = pc.replace_substring(_plain(times), " ", "T")
        return _joined('"', text, 'Z"' if array.type.tz else '"')

    def _strings(self, array: Any) -> Any:
        """Each character that needs an escape is replaced throughout, in a pass of its own."""
        odd = r'["\\/\x00-\x1f' + (r"\x80-\U0010ffff]" if self.force_ascii else "]")
        found = set(re.findall(odd, str(_characters(array), "utf-8")))
        if len(found) > 32:
            return _each_value(array, self._dumps)
        for character in sorted(found, key=lambda each: each != "\\"):
            array = pc.replace_substring(array, character, self._dumps(character)[1:-1])
        return _joined('"', array, '"')

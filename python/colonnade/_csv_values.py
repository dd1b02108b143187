"""The values of a CSV file, typed as pandas types them.

pyarrow also infers dates, hexadecimal numbers, NaN for words such as "Nan", and floats for integers
that have a plus sign or pass int64. Columns where it may have done so are read again as text and
settled here. Its inference is also slow and keeps every parsed block, so it is told the types of
the first rows, and infers only if a later row does not fit them.
"""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import product
from typing import Any

from colonnade._csv_rows import after_rows, evened
from colonnade._dtypes import arrow_type, is_category
from colonnade._files import ENCODING_ADVICE, Data
from colonnade._lazy import np, pa, pa_csv, pc, pd

TITLE_ADVICE = "If there is a title above the header, pass skiprows= with its number of lines"
_PEEK_ROWS = 100
_BYTES_PER_PEEKED_CELL = 1 << 13
_BLOCK_BYTES = 1 << 21
_COLUMN_BYTES = 1 << 13  # Of a block, at least: pyarrow has a fixed cost for each column in each.
_GROUPED_BY_POINTS = r"^\s*[+-]?(\d{1,3}|[1-9]\d{0,2}(\.\d{3})+)\s*$"
_SPACES_ALONE = re.compile(rb"\n[ \t]+(?=[\r\n]|\Z)")
_INTEGER = r"^\s*[+-]?\d+\s*$"
_NUMBER_WITH_MARKS = r"^\s*[+-]?(\d+|\d{1,3}([.,'\pZ]\d{2,3})+)([.,]\d*)?([eE][+-]?\d+)?\s*$"
_SHORT_INTEGER, _FRACTION = re.compile(r"-?\d{1,18}"), re.compile(r"-?\d+\.\d+")
_TRUE, _FALSE = (  # pandas takes any mix of cases.
    list(map("".join, product(*zip(word, word.upper(), strict=True)))) for word in ("true", "false")
)


@cache
def _usual_missing() -> list[str]:
    return [*pa_csv.ConvertOptions().null_values, "<NA>", "None"]


def _all_match(text: Any, pattern: str) -> bool:
    """The first rows settle most columns."""
    return all(
        pc.all(pc.match_substring_regex(part, pattern), min_count=0).as_py()
        for part in (text[:_PEEK_ROWS], text)
    )


def _blocks(data: memoryview, overlap: int = 0) -> Iterator[Any]:
    """The bytes as arrays that fit the cache."""
    whole, size = np.frombuffer(data, np.uint8), 1 << 18
    return (whole[at : at + size + overlap] for at in range(0, len(whole), size))


def _has_hexadecimal(data: memoryview) -> bool:
    """Whether "0x" or "0X" occurs other than inside a word."""
    for block in _blocks(data, overlap=2):
        starts = (block[1:] | 0x20 == ord("x")) & (block[:-1] == ord("0"))
        if starts.any():
            zeros = np.flatnonzero(starts)
            if zeros[0] == 0 or not np.strings.isalnum(block[zeros - 1].view("S1")).all():
                return True
    return False


def _has_nan(column: Any) -> bool:
    if not pa.types.is_floating(column.type):
        return False
    return any(chunk.true_count for chunk in pc.is_nan(column).chunks)


def _could_be_thousands(floats: Any) -> bool:
    sizes = np.abs(floats.to_numpy())
    return not ((sizes >= 1000) | ((sizes > 0) & (sizes < 1))).any()


def _could_be_integers(floats: Any, has_plus: Callable[[], bool]) -> bool:
    first = floats[0].as_py()
    if first is not None and not first.is_integer():
        return False
    sizes = np.abs(floats.drop_null().to_numpy())
    return bool((np.floor(sizes) == sizes).all() and (sizes.max() >= 2**63 or has_plus()))


def _first_cast(text: Any, types: list[Any]) -> Any:
    """The text as the first of the types that takes all of it, or None."""
    for to in types:
        try:
            return text.cast(to)
        except pa.ArrowInvalid:
            continue
    return None


def _integers(text: Any) -> Any:
    return _first_cast(pc.utf8_trim(text, " \t+"), [pa.int64(), pa.uint64()])


def is_text(dtype: Any) -> bool:
    if is_category(dtype):
        categories = getattr(dtype, "categories", None)
        return categories is not None and categories.dtype.kind == "O"
    return bool(arrow_type(dtype) in (pa.string(), pa.large_string()))


@dataclass
class Parser:
    """Parses any stretch of whole rows. A column is known by its position in the file."""

    data: Data
    labels: list[Hashable]
    kept: list[int]
    as_text: set[int]
    separator: str
    quote: str
    default_missing: bool
    extra_missing: list[str]
    true_values: list[str]
    false_values: list[str]
    skips_long_rows: bool
    decimal: str | None
    thousands: str | None
    drops_trailing_separators: bool
    is_evened: bool = False

    def __post_init__(self) -> None:
        if self.thousands == (self.decimal or "."):
            raise ValueError("thousands and decimal must differ")

    def leaves_quote_open(self, begin: int, end: int) -> bool:
        if self.data.find(self.quote.encode(), begin, end) < 0:
            return False
        blocks = _blocks(memoryview(self.data)[begin:end])
        return bool(sum(np.count_nonzero(block == ord(self.quote)) for block in blocks) % 2)

    def parse(self, begin: int, end: int) -> Any:
        """A pyarrow table of the kept columns."""
        try:
            return self._parse(begin, end)
        except pa.ArrowInvalid as error:
            if "Expected" in str(error) and not self.is_evened:
                width, trims = len(self.labels), self.drops_trailing_separators
                data = evened(self.data[begin:end], width, self.separator, self.quote, trims)
                return replace(self, data=data, is_evened=True).parse(0, len(data))
            if "UTF8" in str(error):
                raise ValueError(f"a column is not UTF-8; {ENCODING_ADVICE}") from None
            raise ValueError(
                f"{error}. Fields were split at {self.separator!r}; pass sep= for another "
                f"separator, or index_col=False if rows end with one. {TITLE_ADVICE}"
            ) from None

    def _parse(self, begin: int, end: int) -> Any:
        rows: Any = memoryview(self.data)[begin:end]
        has_quotes = self.data.find(self.quote.encode(), begin, end) >= 0
        if len(self.labels) == 1 and not has_quotes:
            rows = _SPACES_ALONE.sub(b"\n", rows)  # Not values, to pandas.
        read = partial(self._read, rows, has_quotes=has_quotes)
        texts, numbers = self._first_types(begin, end)
        types = dict.fromkeys(texts, pa.string())
        try:
            columns = read(self.kept, types | numbers)
        except pa.ArrowInvalid as error:
            if not re.search("conversion error to (double|int64)", str(error)):
                raise
            columns = read(self.kept, types)
        doubtful = self._doubtful(columns, begin, end)
        as_text = read(doubtful, dict.fromkeys(doubtful, pa.string())) if doubtful else {}
        if self._points_may_group:
            self._refuse_grouping_points(columns, as_text)
        for i, text in as_text.items():
            columns[i] = _settled(columns[i], text)
        self._check_last_quote(columns.get(len(self.labels) - 1), rows)
        for i in columns.keys() - texts:
            column = columns[i]
            if pa.types.is_binary(column.type):
                raise ValueError(f"column {self.labels[i]!r} is not UTF-8; {ENCODING_ADVICE}")
            if pa.types.is_null(column.type) and len(column):
                columns[i] = column.cast(pa.float64())
            elif pa.types.is_string(column.type):
                columns[i] = self._marked_numbers(i, column)
        arrays = [self._without_missing_numbers(columns[i]) for i in self.kept]
        return pa.Table.from_arrays(arrays, [""] * len(arrays))

    def _first_types(self, begin: int, end: int) -> tuple[set[int], dict[int, Any]]:
        """From the first rows: the columns that must be text, and types for those of numbers."""
        width = len(self.labels)
        count = min(max((end - begin) // (_BYTES_PER_PEEKED_CELL * width), 2), _PEEK_ROWS)
        stop = min(after_rows(self.data, begin, count, self.separator, self.quote), end)
        sample = io.StringIO(str(self.data[begin:stop], "utf-8", "replace"), newline="")
        try:
            records = csv.reader(sample, delimiter=self.separator, quotechar=self.quote)
            rows = [row for row in records if len(row) == width]
        except csv.Error:  # A field passes that module's limit.
            rows = []
        words = {*self._missing, *_TRUE, *_FALSE, *self.true_values, *self.false_values}
        marks = re.escape(f".,'{self.decimal or ''}{self.thousands or ''}")
        number = re.compile(rf"(?i)\s*[+-]?([\d\s{marks}]*(e[+-]?\d+)?|inf|infinity)\s*")
        texts, numbers = set(self.as_text), {}
        for i in set(self.kept) - texts:
            fields = [row[i] for row in rows if row[i] not in words]
            if not all(map(number.fullmatch, fields)):
                texts.add(i)
            elif fields and all(map(_SHORT_INTEGER.fullmatch, fields)):
                numbers[i] = pa.int64()
            elif not self.decimal and any(map(_FRACTION.fullmatch, fields)):
                numbers[i] = pa.float64()
        return texts, numbers

    @cached_property
    def _missing_numbers(self) -> list[float]:
        numbers = pd.to_numeric(self.extra_missing, errors="coerce") if self.extra_missing else ()
        return [float(number) for number in numbers if number == number]

    @cached_property
    def _missing(self) -> list[str]:
        """As in pandas, a whole number is missing with or without its ".0"."""
        whole = [int(number) for number in self._missing_numbers if number.is_integer()]
        spelled = [f"{number}{tail}" for number in whole for tail in ("", ".0")]
        return [*(_usual_missing() if self.default_missing else ()), *self.extra_missing, *spelled]

    def _without_missing_numbers(self, column: Any) -> Any:
        """Among floats, a missing number may have any spelling. Adding 0 turns -0.0 into 0.0."""
        if not self._missing_numbers or not pa.types.is_floating(column.type):
            return column
        return pc.if_else(
            pc.is_in(pc.add(column, 0), pa.array(self._missing_numbers)), None, column
        )

    def _read(
        self, rows: Any, positions: list[int], types: dict[int, Any], has_quotes: bool
    ) -> dict[int, Any]:
        names = [str(i) for i in range(len(self.labels))]
        table = pa_csv.read_csv(
            pa.BufferReader(pa.py_buffer(rows if len(rows) else b"\n")),
            pa_csv.ReadOptions(
                column_names=names,
                block_size=min(max(_BLOCK_BYTES, _COLUMN_BYTES * len(names)), 1 << 30),
                use_threads=len(rows) > _BLOCK_BYTES // 16,
            ),
            pa_csv.ParseOptions(
                delimiter=self.separator,
                quote_char=self.quote,
                newlines_in_values=has_quotes,
                invalid_row_handler=self._verdict,
            ),
            pa_csv.ConvertOptions(
                include_columns=[names[i] for i in positions],
                column_types={names[i]: to for i, to in types.items()},
                null_values=self._missing,
                strings_can_be_null=True,
                true_values=[*_TRUE, *self.true_values],
                false_values=[*_FALSE, *self.false_values],
                decimal_point=self.decimal or ".",
            ),
        )
        return dict(zip(positions, table.columns, strict=True))

    def _verdict(self, row: Any) -> str:
        """What to do with a row that has the wrong number of fields."""
        is_long = row.actual_columns > row.expected_columns and self.is_evened
        return "skip" if (is_long and self.skips_long_rows) or not row.text.strip() else "error"

    def _doubtful(self, columns: dict[int, Any], begin: int, end: int) -> list[int]:
        """The columns whose text must settle their type."""
        kinds = {i: str(column.type) for i, column in columns.items()}
        found = [i for i, kind in kinds.items() if kind.startswith(("date", "time"))]
        integers = [i for i, kind in kinds.items() if kind == "int64"]
        has_x = integers and any(self.data.find(letter, begin, end) >= 0 for letter in (b"x", b"X"))
        if has_x and _has_hexadecimal(memoryview(self.data)[begin:end]):
            found += integers
        has_plus = cache(lambda: self.data.find(b"+", begin, end) >= 0)
        for i in (i for i, kind in kinds.items() if kind == "double"):
            column = columns[i]
            if (
                _has_nan(column)
                or (self._points_may_group and _could_be_thousands(column))
                or _could_be_integers(column, has_plus)
            ):
                found.append(i)
        return found

    @property
    def _points_may_group(self) -> bool:
        """Semicolons separate fields where the comma is the decimal mark."""
        return self.separator == ";" and self.decimal is None and self.thousands is None

    def _refuse_grouping_points(self, columns: dict[int, Any], as_text: dict[int, Any]) -> None:
        """Takes 1.200 for a fraction only if some number in the file cannot be read otherwise."""
        texts = {i: each for i, each in columns.items() if each.type == pa.string()} | as_text
        grouped = {
            i: text.filter(pc.match_substring(text, "."))
            for i, text in texts.items()
            if i not in self.as_text and _all_match(text, _GROUPED_BY_POINTS)
        }
        floats = {i for i, column in columns.items() if column.type == pa.float64()}
        has_fractions = bool(floats - grouped.keys())
        for position, marked in grouped.items():
            if len(marked) and not (has_fractions and position in floats):
                raise ValueError(
                    f"column {self.labels[position]!r} has numbers such as {marked[0].as_py()!r}, "
                    "whose point may mark thousands in a file with semicolons; "
                    "pass decimal='.', or thousands='.' and decimal=','"
                )

    def _check_last_quote(self, column: Any, rows: Any) -> None:
        """pyarrow lets a quote that never closes swallow the rest of the file."""
        if column is None or not len(column) or not pa.types.is_string(column.type):
            return
        last = (column[-1].as_py() or "").replace(self.quote, self.quote * 2)
        opened = (self.quote + last).encode()
        if last.endswith(("\n", "\r")) and rows[-len(opened) :] == opened:
            raise ValueError(f"a quote in data row {len(column)} is never closed")

    def _marked_numbers(self, position: int, text: Any) -> Any:
        """Reads numbers that have a thousands mark, and refuses to take a comma for text."""
        if self.thousands is not None:
            plain = pc.replace_substring(text, self.thousands, "")
            if _all_match(plain, _INTEGER):
                return text if (numbers := _integers(plain)) is None else numbers
            plain = pc.replace_substring(pc.utf8_trim_whitespace(plain), self.decimal or ".", ".")
            return text if (numbers := _first_cast(plain, [pa.float64()])) is None else numbers
        if _all_match(text, _NUMBER_WITH_MARKS):
            marked = text.filter(pc.match_substring(text, ","))
            if len(marked) and self.decimal != ".":
                label = self.labels[position]
                raise ValueError(
                    f"column {label!r} has numbers with commas, such as {marked[0].as_py()!r}; "
                    "pass decimal=',' or thousands= to read them, "
                    f"or dtype={{{label!r}: str}} to keep the text"
                )
        return text


def _settled(inferred: Any, text: Any) -> Any:
    if pa.types.is_temporal(inferred.type) or _has_nan(inferred):
        return text
    if not _all_match(text, _INTEGER):
        return text if pa.types.is_integer(inferred.type) else inferred
    integers = _integers(text)
    return text if integers is None else integers

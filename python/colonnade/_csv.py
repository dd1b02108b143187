"""`read_csv`. pyarrow parses; this gives it pandas' rules, and stops where a file is ambiguous."""

from __future__ import annotations

import csv
import io
from collections.abc import Hashable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

import colonnade as cl
from colonnade import _files
from colonnade._csv_rows import after_rows
from colonnade._csv_values import TITLE_ADVICE, Parser, is_text
from colonnade._host import is_scalar
from colonnade._labels import Labels, as_list
from colonnade._unsupported import refuse_others, unsupported

_SAMPLE_ROWS = 6
_SAMPLE_CHARACTERS = 1 << 12
_SEPARATORS = ",;\t|"


def read_csv(
    filepath_or_buffer: Any,
    *,
    sep: str | None = None,
    delimiter: str | None = None,
    header: int | str | None = "infer",
    names: Any = None,
    index_col: Any = None,
    usecols: Any = None,
    dtype: Any = None,
    skiprows: int | None = None,
    nrows: int | None = None,
    na_values: Any = None,
    keep_default_na: bool = True,
    na_filter: bool = True,
    true_values: Any = None,
    false_values: Any = None,
    parse_dates: Any = None,
    date_format: Any = None,
    dayfirst: bool = False,
    compression: Any = "infer",
    thousands: str | None = None,
    decimal: str | None = None,
    quotechar: str = '"',
    encoding: str | None = None,
    on_bad_lines: str = "error",
    engine: str | None = None,
    low_memory: bool = True,
    **others: Any,
) -> cl.DataFrame:
    """Reads a CSV file or a folder. Without `sep`, a comma, semicolon, tab or bar is sniffed.

    A column's type depends on all its rows, which either `low_memory` allows. pandas' "c" and
    "python" engines agree on all that is supported here.
    """
    refuse_others("read_csv", others)
    if sep is not None and delimiter is not None:
        raise ValueError("Specified a sep and a delimiter; you can only specify one.")
    sep = delimiter if sep is None else sep
    _check_arguments(sep, header, skiprows, nrows, na_values, parse_dates)
    if engine not in (None, "c", "python"):
        raise unsupported(f"read_csv(engine={engine!r})")
    if on_bad_lines not in ("error", "skip") or (
        on_bad_lines == "skip" and not (usecols is nrows is None)
    ):
        raise unsupported(f"read_csv(on_bad_lines={on_bad_lines!r}) with these arguments")
    has_header = names is None if header == "infer" else header is not None
    levels = [] if index_col is None or index_col is False else as_list(index_col)

    def read(source: Any) -> cl.DataFrame:
        data = _files.utf8_content(source, compression, encoding)
        skip = partial(after_rows, data, separators=sep or _SEPARATORS, quote=quotechar)
        # As in pandas, `skiprows` counts blank lines and `header` does not.
        start = skip(_files.after_byte_order_mark(data), skiprows or 0, blank_lines_count=True)
        start = skip(start, header if isinstance(header, int) else 0)
        sample = _files.decoded_text(data[start : skip(start, _SAMPLE_ROWS)])
        guessing = header == "infer" and names is None and skiprows is None
        separator, first = _first_row(sample, sep, quotechar, guessing)
        labels = _labels(first, has_header, _spread_names(names, usecols, len(first)))
        kept = _kept(labels, usecols)
        dtypes = _dtypes_by_position(labels, kept, dtype)
        dated = levels if parse_dates is True else parse_dates or ()
        dates = [_position(labels, kept, key) for key in dated]
        parser = Parser(
            data,
            labels,
            kept,
            as_text={i for i, to in dtypes.items() if is_text(to)} | set(dates),
            separator=separator,
            quote=quotechar,
            default_missing=keep_default_na and na_filter,
            extra_missing=[]
            if na_values is None or not na_filter
            else list(map(str, as_list(na_values))),
            true_values=list(true_values or ()),
            false_values=list(false_values or ()),
            skips_long_rows=on_bad_lines == "skip",
            decimal=decimal,
            thousands=thousands,
            drops_trailing_separators=index_col is False,
        )
        skip = partial(skip, separators=separator)
        start = skip(start, int(has_header))
        end = len(data) if nrows is None else skip(start, nrows)
        cuts = _files.line_cuts(data, start, end, parser.leaves_quote_open)
        frame = _files.upload_text(source, cuts, parser.parse)
        frame = frame._make(frame._table, frame._axis, Labels.infer([labels[i] for i in kept]))
        for label in [labels[i] for i in dates]:
            form = date_format.get(label) if isinstance(date_format, Mapping) else date_format
            with suppress(ValueError):  # pandas leaves the text as it is.
                frame[label] = cl.to_datetime(frame[label], format=form, dayfirst=dayfirst)
        if dtypes:
            frame = frame._constructed_as(
                {labels[i]: to for i, to in dtypes.items() if i not in dates}
            )
        if not levels:
            return frame
        keys = [_position(labels, kept, key) for key in levels]
        titles = [labels[i] if first[i] or names is not None else None for i in keys]
        return frame.set_index([labels[i] for i in keys]).rename_axis(titles)

    return _files.read_each(_files.local_path(filepath_or_buffer, "read_csv"), read, not levels)


def read_table(filepath_or_buffer: Any, **options: Any) -> cl.DataFrame:
    """As `read_csv`, with a tab for the default separator."""
    if options.get("delimiter") is None:
        options.setdefault("sep", "\t")
    return read_csv(filepath_or_buffer, **options)


def _check_arguments(
    sep: Any, header: Any, skiprows: Any, nrows: Any, na_values: Any, parse_dates: Any
) -> None:
    supported = {
        "sep": (sep, sep is None or (len(sep) == 1 and sep.isascii())),
        "header": (header, header in ("infer", None) or type(header) is int),
        "skiprows": (skiprows, skiprows is None or type(skiprows) is int),
        "na_values": (na_values, not isinstance(na_values, Mapping)),
        "parse_dates": (
            parse_dates,
            parse_dates in (None, False, True)
            or (isinstance(parse_dates, list) and all(map(is_scalar, parse_dates))),
        ),
    }
    for name, (given, is_supported) in supported.items():
        if not is_supported:
            raise unsupported(f"read_csv({name}={given!r})")
    for name, count in (("header", header), ("skiprows", skiprows), ("nrows", nrows)):
        if isinstance(count, int) and count < 0:
            raise ValueError(f"{name!r} must be an integer >=0")


def _first_row(sample: str, sep: str | None, quote: str, guessing: bool) -> tuple[str, list[str]]:
    """The separator and the first row's fields. `guessing` says that the row may be a title."""
    if "\0" in sample:
        raise ValueError(f"the file holds NUL characters; {_files.ENCODING_ADVICE}")
    sample = io.StringIO(sample, newline=None).read()
    sep = sep or _sniffed_separator(sample, quote)
    records = csv.reader(io.StringIO(sample), delimiter=sep, quotechar=quote)
    first = next(records, [])
    if not first:
        raise ValueError("No columns to parse from file")
    second = next(filter(None, records), [])
    if guessing and 0 < len(second) < len(first) and second[0].strip():
        raise ValueError(
            f"the first line, {sep.join(first)!r:.80}, has more fields than the next. "
            f"{TITLE_ADVICE}; if it is the header, pass header=0"
        )
    if guessing and _may_be_title(first, second):
        raise ValueError(
            f"the first line, {sep.join(first)!r:.80}, leaves columns unnamed. "
            f"{TITLE_ADVICE}; if it is the header, pass header=0"
        )
    return sep, first


def _sniff(text: str, among: str = _SEPARATORS) -> str | None:
    present = [each for each in among if each in text]
    if not present:
        return None
    if len(present) == 1 and not any(each in text for each in "\"'\n"):
        return present[0]  # The sniffer is slow, and has no choice here.
    try:
        return csv.Sniffer().sniff(text[:_SAMPLE_CHARACTERS], among).delimiter
    except csv.Error:
        return None


def _sniffed_separator(sample: str, quote: str) -> str:
    """The rows below have a say where the sniffer could split the first line in two ways."""
    data = sample.encode()
    end = after_rows(data, 0, 1, _SEPARATORS, quote)
    first, rest = data[:end].decode().rstrip("\n"), data[end:].decode()
    if found := _sniff(first):
        other = _sniff(first, _SEPARATORS.replace(found, ""))
        return (other and _sniff(sample, found + other)) or found
    below = _sniff(rest, _SEPARATORS[1:])
    if below and len(next(csv.reader(io.StringIO(rest), delimiter=below))) > 1:
        raise ValueError(
            f"the first line, {first!r:.80}, has one field, but those below are split by "
            f"{below!r}. {TITLE_ADVICE}; if the file has one column, pass sep=','"
        )
    return ","


def _may_be_title(first: list[str], second: list[str]) -> bool:
    """A spreadsheet pads a title with separators. Only an index's name is commonly left blank."""
    if all(first[1:]):
        return False
    return not any(first[1:]) or (bool(second) and all(text[:1].isalpha() for text in second))


def _spread_names(names: Any, usecols: Any, width: int) -> Any:
    """Names may be given for just the columns that `usecols` numbers."""
    if (
        names is None
        or usecols is None
        or callable(usecols)
        or not width != len(names) == len(usecols)
    ):
        return names
    named = dict(zip(sorted(usecols), names, strict=True))
    return [named.get(i, object()) for i in range(width)]


def _labels(first: list[str], has_header: bool, names: Any) -> list[Hashable]:
    if names is not None:
        if len(set(names)) != len(names):
            raise ValueError("Duplicate names are not allowed.")
        if len(names) != len(first):
            raise unsupported(f"read_csv with {len(names)} names for {len(first)} columns")
        return list(names)
    if not has_header:
        return list(range(len(first)))
    texts = [text or f"Unnamed: {i}" for i, text in enumerate(first)]
    taken, repeats = set(texts), dict.fromkeys(texts, 0)
    labels: list[Hashable] = []
    for text in texts:
        label = text
        while repeats[text] and label in taken:
            label = f"{text}.{repeats[text]}"
            repeats[text] += label in taken
        repeats[text] += 1
        taken.add(label)
        labels.append(label)
    return labels


def _kept(labels: list[Hashable], usecols: Any) -> list[int]:
    everything = list(range(len(labels)))
    if usecols is None:
        return everything
    if isinstance(usecols, str):
        raise ValueError("usecols must be a list of labels or positions, or a function")
    if callable(usecols):
        kept = [i for i in everything if usecols(labels[i])]
    else:
        kept = sorted({_position(labels, everything, key) for key in usecols})
    if not kept:
        raise unsupported("read_csv(usecols=no columns)")
    return kept


def _position(labels: list[Hashable], among: list[int], key: Any) -> int:
    """Takes a label, or a place in `among`."""
    if hasattr(key, "__index__") and -len(among) <= key < len(among):
        return among[int(key)]
    if key in labels and labels.index(key) in among:
        return labels.index(key)
    raise ValueError(f"the file has no column {key!r} among those read")


def _dtypes_by_position(labels: list[Hashable], kept: list[int], dtype: Any) -> dict[int, Any]:
    if not isinstance(dtype, Mapping):
        dtype = dict.fromkeys(labels, dtype)
    chosen = {i: dtype.get(labels[i], dtype.get(i)) for i in kept}
    return {
        i: str if to in (object, "object") else to for i, to in chosen.items() if to is not None
    }

"""What every file format shares: finding files, reading beside the upload, and replacing safely."""

from __future__ import annotations

import mmap
import os
import shutil
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeAlias

import colonnade as cl
from colonnade._lazy import pa, pd
from colonnade._unsupported import unsupported

Data: TypeAlias = bytes | mmap.mmap

ENCODING_ADVICE = "pass encoding=, such as 'cp1252' or 'utf-16'"
PIECE_BYTES = 1 << 27  # Of text, parsed by all threads while the piece before it is uploaded.
PROGRESS_DELAY_SECONDS = 1.0


def local_path(path: Any, method: str) -> Any:
    """A path with `~` expanded. A file object is returned as it is."""
    if hasattr(path, "read") or hasattr(path, "write"):
        return path
    name = os.path.expanduser(os.fsdecode(path))
    if "://" in name:
        raise unsupported(f"{method} with a URL")
    return name


def read_each(source: Any, read: Callable[[Any], cl.DataFrame], numbered: bool) -> cl.DataFrame:
    """Reads one file, or those in a folder by name. Like pyarrow, it skips "." and "_" files."""
    if not isinstance(source, str) or not os.path.isdir(source):
        return read(source)
    paths = [
        path
        for path in sorted(Path(source).iterdir())
        if path.is_file() and not path.name.startswith((".", "_"))
    ]
    if not paths:
        raise FileNotFoundError(f"the folder {source!r} holds no files")
    whole: cl.DataFrame = cl.concat([read(str(path)) for path in paths], ignore_index=numbered)
    return whole


def utf8_content(source: Any, compression: Any, encoding: str | None) -> Data:
    """A whole file, unpacked. Without `encoding`, it is left to the parser to check."""
    if isinstance(source, str) and not pd.io.common.infer_compression(source, compression):
        with open(source, "rb") as file:
            is_large = os.fstat(file.fileno()).st_size > 1 << 20
            data: Any = (
                mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) if is_large else file.read()
            )
    elif pd.io.common.infer_compression(source, compression):
        with pd.io.common.get_handle(source, "rb", compression=compression, is_text=False) as file:
            data = file.handle.read()
    else:
        data = source.read()
    if encoding is not None and not isinstance(data, str):
        data = decoded_text(data, encoding)
    content: Data = data.encode() if isinstance(data, str) else data
    return content


def decoded_text(data: Data, encoding: str = "utf-8") -> str:
    try:
        return str(data, encoding)
    except UnicodeDecodeError as error:
        error.reason += f"; {ENCODING_ADVICE}"
        raise


def after_byte_order_mark(data: Data) -> int:
    return 3 if data[:3] == b"\xef\xbb\xbf" else 0


@contextmanager
def progress(source: Any, total: Callable[[], int | None], unit: str) -> Iterator[Any]:
    """Gives a function to call with each amount read. A long read draws a bar on a terminal."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield lambda amount: None
        return
    from tqdm import tqdm

    with tqdm(
        desc=os.path.basename(source) if isinstance(source, str) else None,
        total=total(),
        unit=unit,
        unit_scale=True,
        delay=PROGRESS_DELAY_SECONDS,
        leave=False,
    ) as bar:
        yield bar.update


def upload_batches(schema: Any, batches: Iterable[Any]) -> cl.DataFrame:
    """Uploads each batch as it comes. An Arrow stream would keep only the text of an exception."""
    failures: list[BaseException] = []

    def until_failure() -> Iterator[Any]:
        try:
            yield from batches
        except BaseException as error:
            failures.append(error)

    frame: cl.DataFrame = cl.from_arrow(pa.RecordBatchReader.from_batches(schema, until_failure()))
    if failures:
        raise failures.pop()
    return frame


class _PiecesDifferError(ValueError):
    pass


def upload_text(source: Any, cuts: list[int], parse: Callable[[int, int], Any]) -> cl.DataFrame:
    """`parse` makes a pyarrow table of the bytes between two cuts.

    A column's type depends on all its rows. So if a later piece fails, or does not fit the types of
    the first, the text is parsed again as a whole, and that gives the result or the error.
    """
    with progress(source, lambda: cuts[-1] - cuts[0], "B") as advance:
        if len(cuts) > 2:
            with suppress(ValueError), ThreadPoolExecutor(1) as worker:
                tables = _parsed_ahead(worker, cuts, parse, advance)
                first = next(tables)
                return upload_batches(first.schema, _batches_like(first, tables))
        whole: cl.DataFrame = cl.from_arrow(parse(cuts[0], cuts[-1]))
        return whole


def _parsed_ahead(
    worker: ThreadPoolExecutor, cuts: list[int], parse: Callable[[int, int], Any], advance: Any
) -> Iterator[Any]:
    pending = worker.submit(parse, cuts[0], cuts[1])
    for piece, (begin, end) in enumerate(pairwise(cuts)):
        table = pending.result()
        if piece + 2 < len(cuts):
            pending = worker.submit(parse, end, cuts[piece + 2])
        advance(end - begin)
        yield table


def _batches_like(first: Any, rest: Iterable[Any]) -> Iterator[Any]:
    yield from first.to_batches()
    for table in rest:
        if not table.schema.equals(first.schema):
            raise _PiecesDifferError
        yield from table.to_batches()


def line_cuts(
    data: Data, begin: int, end: int, is_open: Callable[[int, int], bool] = lambda *_: False
) -> list[int]:
    """Where pieces start and end. `is_open` says whether some bytes leave a quote unclosed."""
    cuts, at, inside = [begin], begin, False
    while found := data.find(b"\n", max(at, cuts[-1] + PIECE_BYTES), end - 1) + 1:
        inside, at = inside ^ is_open(at, found), found
        if not inside:
            cuts.append(found)
        elif found - cuts[-1] > PIECE_BYTES + (1 << 16):  # A stray quote, which nothing closes.
            break
    return [*cuts, end]


@contextmanager
def _draft_beside(path: str, same_name: bool) -> Iterator[str]:
    """A hidden path in the same folder, which is gone afterwards."""
    parent, name = os.path.split(path)
    if not os.path.isdir(parent):
        raise FileNotFoundError(f"Cannot save file into a non-existent directory: {parent!r}")
    if same_name:
        with tempfile.TemporaryDirectory(prefix=".", dir=parent) as folder:
            yield os.path.join(folder, name)
        return
    draft = Path(parent, f".{uuid.uuid4().hex}.draft")
    try:
        yield str(draft)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing(target: Any, mode: str = "w", same_name: bool = False) -> Iterator[Any]:
    """Gives a path to write. If the block fails, a file at `target` stays as it was.

    `same_name` is for archives, which record their own name.
    """
    if not isinstance(target, str) or (os.path.exists(target) and not os.path.isfile(target)):
        yield target  # A file object, a pipe or a device.
        return
    real = os.path.realpath(target)
    exists = os.path.exists(real)
    if exists:
        open(real, "xb" if mode == "x" else "r+b").close()  # Fails as a plain write would.
    if exists and mode == "a":
        size = os.path.getsize(real)
        try:
            yield target
        except BaseException:
            os.truncate(real, size)
            raise
        return
    with _draft_beside(real, same_name) as draft:
        yield draft
        if exists:
            shutil.copymode(real, draft)
        os.replace(draft, real)

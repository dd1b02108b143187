"""Runs the TPC-H queries, checks them against DuckDB's answers, and times both.

Make the data with `tpchgen-cli parquet -s SCALE --output-dir FOLDER`. Both engines have the same
threads and their tables already loaded. Colonnade reads decimals as float64. Times are medians in
milliseconds, and include bringing the answer to the host.
"""

import argparse
import os
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from queries import QUERIES, Tables

import colonnade as cl

SQL = dict(enumerate(Path(__file__).with_name("queries.sql").read_text().split(";"), 1))


def load(folder: Path, name: str) -> cl.DataFrame:
    frame: cl.DataFrame = cl.read_parquet(folder / f"{name}.parquet")
    schema = pq.read_schema(folder / f"{name}.parquet")
    return frame.astype({f.name: "float64" for f in schema if pa.types.is_decimal(f.type)})


def load_duckdb(folder: Path, threads: int) -> Any:
    import duckdb

    database = duckdb.connect(config={"threads": threads})
    for name in Tables._fields:
        database.read_parquet(str(folder / f"{name}.parquet")).create(name)
    return database


def our_answer(tables: Tables, number: int) -> pa.Table:
    return QUERIES[number](tables).reset_index(drop=True).to_arrow()


def duckdb_answer(database: Any, number: int) -> pa.Table:
    return database.sql(SQL[number]).to_arrow_table()


def differences(found: pa.Table, expected: pa.Table) -> list[str]:
    """The columns that differ. Rows must be in the same order, and floats agree to nine digits."""
    if found.shape != expected.shape or found.column_names != expected.column_names:
        return [f"{found.num_rows} rows of {found.column_names}"]

    def agree(mine: pa.ChunkedArray, theirs: pa.ChunkedArray) -> bool:
        if not pa.types.is_floating(mine.type):
            return bool(mine.to_pylist() == theirs.to_pylist())
        return bool(np.allclose(mine, theirs.cast(pa.float64()), rtol=1e-9, atol=0))

    return [name for name in found.column_names if not agree(found[name], expected[name])]


def timed(run: Callable[[], pa.Table], runs: int) -> tuple[pa.Table, float]:
    """The first run is not timed."""
    answer, times = run(), []
    for _ in range(runs):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return answer, 1000 * statistics.median(times)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the Parquet files")
    parser.add_argument("queries", nargs="*", type=int, default=list(QUERIES), help="1 to 22")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--runs", type=int, default=5)
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--save", type=Path, help="write DuckDB's answers to this folder")
    source.add_argument("--answers", type=Path, help="check against saved answers, without DuckDB")
    source.add_argument("--unchecked", action="store_true", help="only time Colonnade")
    options = parser.parse_args()
    if options.runs < 1 or not set(options.queries) <= set(QUERIES):
        parser.error("there must be at least one run, and queries are from 1 to 22")
    return options


def main() -> int:
    options = parse_options()
    context = cl.Context(threads=options.threads)
    cl.set_context(context)
    tables = Tables(*(load(options.folder, name) for name in Tables._fields))
    beside = not (options.answers or options.unchecked)
    database = load_duckdb(options.folder, options.threads) if beside else None
    print(f"# {context.device_name}, {options.threads} threads, {len(tables.lineitem)} line items")
    print("query", "colonnade", *["duckdb"] * beside, "answer", sep="\t")
    rows, wrong = [], 0
    for number in options.queries:
        found, *times = timed(partial(our_answer, tables, number), options.runs)
        expected, file = None, f"q{number}.parquet"
        if database:
            expected, theirs = timed(partial(duckdb_answer, database, number), options.runs)
            times.append(theirs)
        elif options.answers:
            expected = pq.read_table(options.answers / file)
        if options.save:
            options.save.mkdir(parents=True, exist_ok=True)
            pq.write_table(expected, options.save / file)
        faults = [] if expected is None else differences(found, expected)
        verdict = f"WRONG: {faults}" if faults else "unchecked" if expected is None else "right"
        print(number, *(f"{each:.2f}" for each in times), verdict, sep="\t", flush=True)
        rows.append(times)
        wrong += bool(faults)
    print("all", *(f"{sum(column):.2f}" for column in zip(*rows, strict=True)), sep="\t")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())

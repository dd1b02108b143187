"""Times Colonnade's DataFrame API. On the CPU, Polars, DuckDB and pyarrow run beside it.

Every engine has the same threads and its data already loaded, and every answer is checked. Times
are medians in milliseconds. The ratio is the fastest other engine's time over Colonnade's.
"""

import argparse
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

import answers
import cases
import catalogue
import pyarrow as pa

import colonnade as cl

Runs = Iterator[Callable[[], Any]]
LEAST_RUNS = 5


def colonnade_runs(case: cases.Case, threads: int) -> Runs:
    yield partial(case.colonnade, *map(cl.from_arrow, case.tables))


def polars_runs(case: cases.Case, threads: int) -> Runs:
    """Both of its engines, since either can be the faster."""
    os.environ["POLARS_MAX_THREADS"] = str(threads)
    import polars as pl

    query = case.polars
    if query is None:
        return
    frames = [pl.DataFrame(table) for table in case.tables]
    yield partial(query, pl, *frames)
    lazy = [frame.lazy() for frame in frames]
    if isinstance(query(pl, *lazy), pl.LazyFrame):
        yield lambda: query(pl, *lazy).collect(engine="streaming")


def duckdb_runs(case: cases.Case, threads: int) -> Runs:
    import duckdb

    sql = case.duckdb
    if sql is None:
        return
    with duckdb.connect(config={"threads": threads}) as database:
        for i, table in enumerate(case.tables):
            database.from_arrow(table).create(f"t{i}")
        yield lambda: database.sql(sql).to_arrow_table()


def pyarrow_runs(case: cases.Case, threads: int) -> Runs:
    pa.set_cpu_count(threads)
    if case.pyarrow:
        yield partial(case.pyarrow, *case.tables)


PEERS = {"polars": polars_runs, "duckdb": duckdb_runs, "pyarrow": pyarrow_runs}


def milliseconds(run: Callable[[], Any], seconds: float) -> float:
    times: list[float] = []
    end = time.perf_counter() + seconds
    while len(times) < LEAST_RUNS or time.perf_counter() < end:
        start = time.perf_counter()
        answer = run()
        times.append(time.perf_counter() - start)
        del answer
    return 1000 * statistics.median(times)


def measure(name: str, peers: list[str], threads: int, seconds: float) -> dict[str, float]:
    case = catalogue.build(name)
    reference = case.expected or case.pyarrow
    assert reference is not None
    expected = answers.sorted_table(reference(*case.tables), case.keys)
    times: dict[str, float] = {}
    for engine in ["colonnade", *peers]:
        keys = case.sql_keys if engine == "duckdb" else []
        for run in PEERS.get(engine, colonnade_runs)(case, threads):
            if not answers.agree(answers.sorted_table(run(), case.keys), expected, keys):
                sys.exit(f"{name}: {engine} gave a wrong answer")
            times[engine] = min(milliseconds(run, seconds), times.get(engine, float("inf")))
    return times


def print_summary(ratios: dict[str, float]) -> None:
    groups: dict[str, list[str]] = {}
    for name in ratios:
        groups.setdefault(name.split("/")[0], []).append(name)
    for family, members in (groups | {"all": list(ratios)}).items():
        mean = statistics.geometric_mean(ratios[name] for name in members)
        worst = min(members, key=ratios.__getitem__)
        print(f"# {family}: geometric mean {mean:.2f}, least {ratios[worst]:.2f} at {worst}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="*", default=["*"], help="names, or patterns like 'semi/*'")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--seconds", type=float, default=0.2, help="least time for each engine")
    parser.add_argument("--peers", nargs="*", choices=list(PEERS), help="all on the CPU if not set")
    options = parser.parse_args()
    context = cl.Context(threads=options.threads)
    cl.set_context(context)
    peers = options.peers
    if peers is None:
        peers = list(PEERS) if context.device == "cpu" else []
    print(f"# {context.device_name}, {options.threads} threads")
    print("case", "colonnade", *peers, *["ratio"][: len(peers)], sep="\t")
    ratios: dict[str, float] = {}
    for pattern in options.cases:
        for name in [name for name in catalogue.STANDARD if fnmatchcase(name, pattern)] or [
            pattern
        ]:
            times = measure(name, peers, options.threads, options.seconds)
            cells = [f"{times[e]:.3f}" if e in times else "-" for e in ["colonnade", *peers]]
            own = times.pop("colonnade")
            if times:
                ratios[name] = min(times.values()) / own
                cells.append(f"{ratios[name]:.2f}")
            print(name, *cells, sep="\t", flush=True)
    if ratios:
        print_summary(ratios)


if __name__ == "__main__":
    main()

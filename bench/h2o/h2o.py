"""Times the questions of the H2O db-benchmark on Colonnade's DataFrame API.

On the CPU, Polars and DuckDB run beside it with the same threads, and answers are checked against
DuckDB's. Every engine has its data loaded, and builds its whole result in memory. Times are medians
in milliseconds. The ratio is the faster other engine's time over Colonnade's.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

import h2o_data
import pyarrow as pa
from h2o_questions import GROUPBY, JOIN, Question

import colonnade as cl

TASKS = {"groupby": (h2o_data.groupby_tables, GROUPBY), "join": (h2o_data.join_tables, JOIN)}


def load_duckdb(tables: dict[str, Any]) -> Any:
    """Categoricals become enums, as in the benchmark's own script."""
    import duckdb

    database = duckdb.connect()
    for name, table in tables.items():
        database.register("loading", table)
        columns = []
        for field, column in zip(table.schema, table.columns, strict=True):
            if not pa.types.is_dictionary(field.type):
                columns.append(field.name)
                continue
            database.register("levels", pa.table({"level": column.chunk(0).dictionary}))
            database.sql(f"CREATE TYPE IF NOT EXISTS {field.name}_t AS ENUM (FROM levels)")
            columns.append(f"{field.name}::{field.name}_t AS {field.name}")
        database.sql(f"CREATE TABLE {name} AS SELECT {', '.join(columns)} FROM loading")
    return database


def run_duckdb(database: Any, question: Question) -> None:
    database.sql(f"CREATE OR REPLACE TABLE answer AS {question.sql}")


def wrong_rows(database: Any, question: Question, answer: cl.DataFrame) -> int:
    """How many rows differ from DuckDB's. Computed floats need agree only to nine digits."""
    table = answer.to_arrow(preserve_index=False)
    run_duckdb(database, question)
    database.register("ours", table)
    if database.table("answer").columns != table.column_names:
        raise ValueError(f"the answer has the columns {table.column_names}")
    floats = [field.name for field in table.schema if pa.types.is_floating(field.type)]
    if question in JOIN:  # Nothing is computed, so a hash can stand for a whole row.
        cells = [
            f"{f.name}::VARCHAR" if pa.types.is_dictionary(f.type) else f.name for f in table.schema
        ]
        a, b = (f"SELECT hash({', '.join(cells)}) FROM {side}" for side in ("ours", "answer"))
        differing = f"({a} EXCEPT ALL {b}) UNION ALL ({b} EXCEPT ALL {a})"
        return int(database.sql(f"SELECT count(*) FROM ({differing})").fetchall()[0][0])
    exact = [name for name in table.column_names if name not in floats]
    place = f"row_number() OVER (PARTITION BY {', '.join(exact)} ORDER BY {(floats or exact)[0]})"
    close = [
        f"coalesce(abs(a.{name} - b.{name}) <= 1e-12 + 1e-9 * abs(b.{name}), false)"
        f" OR coalesce(isnan(a.{name}), true) AND coalesce(isnan(b.{name}), true)"
        for name in floats
    ]
    agree = " AND ".join(f"({test})" for test in ["a.place = b.place", *close])
    return int(
        database.sql(
            f"SELECT count(*) FROM (SELECT *, {place} AS place FROM ours) a"
            f" FULL JOIN (SELECT *, {place} AS place FROM answer) b"
            f" USING ({', '.join(exact)}, place) WHERE ({agree}) IS NOT TRUE"
        ).fetchall()[0][0]
    )


def milliseconds(run: Callable[[], Any], runs: int) -> float:
    times = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        result = run()
        times.append(time.perf_counter() - start)
        del result
    return 1000 * statistics.median(times[1:])


class Peers:
    def __init__(self, frames: dict[str, cl.DataFrame]) -> None:
        import polars

        tables = {name: frame.to_arrow() for name, frame in frames.items()}
        self.polars, self.database = polars, load_duckdb(tables)
        self.lazy = {name: polars.DataFrame(table).lazy() for name, table in tables.items()}

    def times(self, question: Question, runs: int) -> list[float]:
        """Polars has the faster of its two engines."""
        query = question.polars(self.polars, self.lazy)
        engines = [partial(query.collect, engine=name) for name in ("in-memory", "streaming")]
        return [
            min(milliseconds(engine, runs) for engine in engines),
            milliseconds(partial(run_duckdb, self.database, question), runs),
        ]


def run_task(task: str, options: argparse.Namespace) -> list[float]:
    """Prints a line for each chosen question, and gives their ratios."""
    make_tables, questions = TASKS[task]
    named = {f"{task}/{i}": question for i, question in enumerate(questions, 1)}
    chosen = [name for name in named if any(fnmatchcase(name, p) for p in options.questions)]
    if not chosen:
        return []
    frames = {name: h2o_data.frame_of(table) for name, table in make_tables(options.rows).items()}
    peers = None if options.alone or cl.get_context().device != "cpu" else Peers(frames)
    ratios = []
    for name in chosen:
        question = named[name]
        ours = milliseconds(partial(question.pandas, frames), options.runs)
        answer = question.pandas(frames)
        line = f"{name}\t{len(answer)}\t{ours:.2f}"
        if peers:
            if not options.unchecked and (wrong := wrong_rows(peers.database, question, answer)):
                raise SystemExit(f"{name}: {wrong} rows differ from DuckDB's")
            theirs = peers.times(question, options.runs)
            ratios.append(min(theirs) / ours)
            line += f"\t{theirs[0]:.2f}\t{theirs[1]:.2f}\t{ratios[-1]:.2f}"
        del answer
        print(line, flush=True)
    return ratios


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", nargs="*", default=["*"], help="such as 'join/*' or groupby/6")
    parser.add_argument("--rows", type=lambda text: int(float(text)), default=10**7)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--alone", action="store_true", help="leave out Polars and DuckDB")
    parser.add_argument("--unchecked", action="store_true", help="do not compare the answers")
    options = parser.parse_args()
    if options.rows < 1 or options.runs < 1:
        parser.error("--rows and --runs must be at least 1")
    print("question\trows\tcolonnade\tpolars\tduckdb\tratio")
    ratios = [ratio for task in TASKS for ratio in run_task(task, options)]
    if ratios:
        print(f"geometric mean of the ratios: {statistics.geometric_mean(ratios):.2f}")


if __name__ == "__main__":
    main()

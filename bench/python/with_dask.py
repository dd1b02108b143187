"""Times Dask with Colonnade's back end beside its pandas back end, on one local cluster.

Each query runs on data that the workers already hold, and the answers are compared. pandas gets the
better of Dask's two shuffles. Times are the medians of the runs, in seconds.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client, wait

from colonnade.dask import local_cluster

Query = Callable[..., Any]


def summary(frame: Any) -> Any:
    """Sums every row and column of a large result, so that Dask can leave none of it out."""
    return frame.map_partitions(lambda part: part[["price"]].sum().to_frame("sum")).sum()


# Each takes the orders, the customers, the shops and a folder that holds the orders as Parquet.
QUERIES: dict[str, Query] = {
    "filter, assign": lambda o, c, s, path: summary(
        o.assign(price=o.price * (1 - o.rate))[o.count_ > 5]
    ),
    "strings": lambda o, c, s, path: o.item.str.replace("item", "sku").str.upper().str.len().sum(),
    "groupby, few": lambda o, c, s, path: o.groupby("item").agg({"price": "mean", "count_": "sum"}),
    "groupby, many": lambda o, c, s, path: summary(
        o.groupby("customer")[["price", "rate"]].sum(split_out=o.npartitions)
    ),
    "merge, broadcast": lambda o, c, s, path: summary(o.merge(s, on="shop")),
    "merge, shuffle": lambda o, c, s, path: summary(o.merge(c, on="customer")),
    "drop_duplicates": lambda o, c, s, path: o[["customer", "count_"]].drop_duplicates().count(),
    "sort_values": lambda o, c, s, path: summary(o.sort_values("price")),
    "read_parquet, groupby": lambda o, c, s, path: (
        dd.read_parquet(path).groupby("item").price.sum()
    ),
}
SHUFFLED = {"groupby, many", "merge, shuffle", "drop_duplicates", "sort_values"}


def orders_part(number: int, rows: int, customers: int) -> pd.DataFrame:
    random = np.random.default_rng(number)
    items = pd.array([f"item {i:04}" for i in range(1000)], "str")
    return pd.DataFrame(
        {
            "customer": random.integers(0, customers, rows) * 7919,
            "shop": random.integers(0, 10_000, rows),
            "item": items.take(random.integers(0, len(items), rows)),
            "count_": random.integers(0, 10, rows),
            "price": random.random(rows),
            "rate": random.random(rows),
        }
    )


def task_count() -> int:
    return len(Client.current().cluster.scheduler.tasks)


def timed(make: Callable[[], Any], runs: int, **config: str) -> tuple[float, Any]:
    times, known = [], task_count()
    with dask.config.set({f"dataframe.{key}": value for key, value in config.items()}):
        for _ in range(runs):
            start = time.perf_counter()
            answer = make().compute()
            times.append(time.perf_counter() - start)
            while task_count() > known:  # Or the next run could reuse this one's result.
                time.sleep(0.01)
    answer = answer.to_pandas() if hasattr(answer, "to_pandas") else answer
    return statistics.median(times), answer.sort_index() if hasattr(answer, "index") else answer


def compare(names: list[str], tables: list[Any], path: str, runs: int) -> None:
    ours = [table.to_backend("colonnade").persist() for table in tables]
    wait(ours)
    print(f"{'query':24}{'colonnade':>10}{'pandas':>10}{'ratio':>8}")
    ratios = []
    for name in names:
        query = QUERIES[name]
        seconds, found = timed(partial(query, *ours, path), runs, backend="colonnade")
        peers = [
            timed(partial(query, *tables, path), runs, **{"shuffle.method": method})
            for method in (("tasks", "p2p") if name in SHUFFLED else ("tasks",))
        ]
        np.testing.assert_allclose(found, peers[0][1], rtol=1e-9, err_msg=name)
        best = min(peer for peer, _ in peers)
        ratios.append(best / seconds)
        print(f"{name:24}{seconds:10.3f}{best:10.3f}{ratios[-1]:8.1f}", flush=True)
    print(f"{'geometric mean':44}{statistics.geometric_mean(ratios):8.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("queries", nargs="*", default=list(QUERIES), help=" | ".join(QUERIES))
    parser.add_argument("--rows", type=int, default=8_000_000)
    parser.add_argument("--partitions", type=int, default=4)
    parser.add_argument("--workers", type=int, default=None)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    rows, parts = options.rows, options.partitions
    keys = np.arange(rows // 8 + 1)
    with (
        local_cluster(options.workers) as cluster,
        Client(cluster) as client,
        tempfile.TemporaryDirectory() as path,
    ):
        orders = dd.from_map(orders_part, range(parts), rows=rows // parts, customers=len(keys))
        customers = dd.from_map(
            lambda part: pd.DataFrame({"customer": part * 7919, "age": part % 90}),
            np.array_split(keys, parts),
        )
        shops = dd.from_pandas(pd.DataFrame({"shop": np.arange(10_000), "rent": 1.5}), 1)
        tables = [table.persist() for table in (orders, customers, shops)]
        tables[0].to_parquet(path, write_index=False)
        print(f"{rows:,} rows in {parts} partitions; threads: {[*client.nthreads().values()]}")
        compare(options.queries, tables, path, options.runs)


if __name__ == "__main__":
    main()

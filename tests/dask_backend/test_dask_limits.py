"""More data than memory, and a worker that dies."""

import os
import signal

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client

import colonnade as cl
from colonnade.dask import local_cluster

GROUPS, WIDTH, ROWS = 1000, 15, 100_000
PART_BYTES = 8 * (1 + WIDTH) * ROWS


def facts(parts):
    """Row i has the key i * 7 and the value i + c in column c, so totals have a closed form."""

    def part(number):
        rows = cl.Series(range(number * ROWS, (number + 1) * ROWS))
        return cl.DataFrame({"key": rows * 7, **{f"v{c}": rows + c for c in range(WIDTH)}})

    return dd.from_map(part, range(parts), meta=part(0).head(0), enforce_metadata=False)


def labels(parts, npartitions):
    """The key of every tenth row, and its group."""

    def part(number):
        rows = cl.Series(range(10 * number, parts * ROWS, 10 * npartitions))
        return cl.DataFrame({"key": rows * 7, "group": rows // 10 % GROUPS})

    return dd.from_map(part, range(npartitions), meta=part(0).head(0))


def check_totals(found, rows):
    """`rows` has a line of row numbers for each group."""
    expected = {f"v{c}": rows.sum(axis=1) + c * rows.shape[1] for c in range(WIDTH)}
    found = found.to_pandas().drop(columns="key").sort_index()
    pd.testing.assert_frame_equal(found, pd.DataFrame(expected), check_names=False)


def check_join(found, parts):
    check_totals(found, np.arange(0, parts * ROWS, 10).reshape(-1, GROUPS).T)


@pytest.mark.skipif(cl.Context().device != "cpu", reason="CUDA alone takes more than this limit")
def test_four_times_the_memory_of_the_workers(tmp_path):
    limit = 400 * 10**6
    parts = 4 * 2 * limit // PART_BYTES
    with (
        local_cluster(
            2, threads_per_worker=1, memory_limit=limit, local_directory=tmp_path
        ) as cluster,
        Client(cluster) as client,
    ):
        processes = client.run(os.getpid)
        frame = facts(parts)
        found = frame.assign(group=frame.v0 % GROUPS).groupby("group").sum().compute()
        check_totals(found, np.arange(parts * ROWS).reshape(-1, GROUPS).T)

        frame = frame.repartition(npartitions=parts // 2)
        joined = frame.merge(labels(parts, 4), on="key", broadcast=False)
        check_join(joined.groupby("group").sum().compute(), parts)
        spilled = client.run(
            lambda dask_worker: dask_worker.data.cumulative_metrics["disk-write", "bytes"]
        )
        assert sum(spilled.values()) > 2 * limit
        assert client.run(os.getpid) == processes


@pytest.mark.parametrize("method", ["tasks", "p2p"])
def test_a_killed_worker(client, tmp_path, method):
    def die_once(part):
        """Runs after the shuffle, so the worker takes shuffled rows with it."""
        try:
            (tmp_path / "died").touch(exist_ok=False)
        except FileExistsError:
            return part
        return os.kill(os.getpid(), signal.SIGKILL)

    client.wait_for_workers(2)
    before = set(client.run(os.getpid).values())
    with dask.config.set({"dataframe.shuffle.method": method}):
        joined = facts(4).merge(labels(4, 4), on="key", broadcast=False)
        found = joined.map_partitions(die_once, meta=joined._meta).groupby("group").sum().compute()
    check_join(found, 4)
    client.wait_for_workers(2)
    assert len(before - set(client.run(os.getpid).values())) == 1

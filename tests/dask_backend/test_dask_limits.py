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

GROUPS, WIDTH, ROWS = 1000, 15, 140_000
PART_BYTES = 8 * (1 + WIDTH) * ROWS


def facts(parts):
    """Row i has the key i * 7 and the value i + c in column c, so totals have a closed form."""

    def part(number, columns=None):
        rows = cl.Series(range(number * ROWS, (number + 1) * ROWS))
        names = columns or ["key", *(f"v{c}" for c in range(WIDTH))]
        return cl.DataFrame({n: rows * 7 if n == "key" else rows + int(n[1:]) for n in names})

    return dd.from_map(part, range(parts), meta=part(0).head(0))


def labels(parts, npartitions, step=10):
    """The key of every `step`th row, and its group."""

    def part(number):
        rows = cl.Series(range(step * number, parts * ROWS, step * npartitions))
        return cl.DataFrame({"key": rows * 7, "group": rows // step % GROUPS})

    return dd.from_map(part, range(npartitions), meta=part(0).head(0))


def check_totals(grouped, parts, step=10):
    """`grouped` has every `step`th row, and those are dealt to the groups in turn."""
    found = grouped.groupby("group").sum().compute().to_pandas().sort_index()
    rows = pd.Series(np.arange(0, parts * ROWS, step))
    groups = rows.groupby(np.arange(len(rows)) % GROUPS)
    totals, sizes = groups.sum(), groups.size()
    expected = {"key": totals * 7} | {f"v{c}": totals + c * sizes for c in range(WIDTH)}
    expected = pd.DataFrame(expected)[grouped.columns.drop("group")]
    pd.testing.assert_frame_equal(found, expected, check_names=False)


def spilled_bytes(dask_worker):
    return dask_worker.data.cumulative_metrics["disk-write", "bytes"]


@pytest.mark.skipif(cl.Context().device != "cpu", reason="CUDA alone takes more than this limit")
def test_four_times_the_memory_of_the_workers(tmp_path):
    limit = 450 * 10**6
    parts = -(-4 * 2 * limit // PART_BYTES)
    options = {"threads_per_worker": 1, "memory_limit": limit, "local_directory": tmp_path}
    with local_cluster(2, **options) as cluster, Client(cluster) as client:
        processes = client.run(os.getpid)
        frame = facts(parts)
        check_totals(frame.assign(group=frame.v0 % GROUPS), parts, step=1)
        check_totals(frame.merge(labels(parts, 1, 100), on="key"), parts, step=100)
        check_totals(frame.merge(labels(parts, 8), on="key", broadcast=False), parts)
        assert sum(client.run(spilled_bytes).values()) > 6 * limit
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
        check_totals(joined.map_partitions(die_once, meta=joined._meta), 4)
    client.wait_for_workers(2)
    assert len(before - set(client.run(os.getpid).values())) == 1

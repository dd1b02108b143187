import pytest

import colonnade as cl

pytest.importorskip("dask.dataframe")
pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    """Two worker processes on loopback, on the default device."""
    from distributed import Client

    from colonnade.dask import local_cluster

    cl.set_context(None)
    with (
        local_cluster(2, threads_per_worker=1, memory_limit=0) as cluster,
        Client(cluster) as client,
    ):
        yield client

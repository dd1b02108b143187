"""Colonnade as a back end of `dask.dataframe`. Importing this module registers it."""

from colonnade.dask import _partitions  # noqa: F401
from colonnade.dask._backend import ColonnadeBackend
from colonnade.dask._cluster import dask_setup, local_cluster

__all__ = ["ColonnadeBackend", "dask_setup", "local_cluster"]

"""Workers on this machine."""

from __future__ import annotations

import ctypes
import logging
from typing import Any

import pyarrow as pa
from dask.system import CPU_COUNT

import colonnade as cl

_CORES_PER_WORKER = 4  # More threads than this in one process start to wait for the GIL.
_TRIM_ABOVE = 0.6  # Of a worker's memory limit. Dask starts to spill at 0.7.


def _gpu_bytes() -> list[int]:
    """The memory of each GPU. The driver tells without making a context on any of them."""
    driver, count, size = ctypes.CDLL("libcuda.so.1"), ctypes.c_int(), ctypes.c_size_t()
    sizes: list[int] = []
    failure = driver.cuDeviceGetCount(ctypes.byref(count))
    while not failure and len(sizes) < count.value:
        failure = driver.cuDeviceTotalMem_v2(ctypes.byref(size), len(sizes))
        sizes.append(size.value)
    if failure:
        raise cl.DeviceError(f"the CUDA driver gave error {failure} while listing GPUs")
    return sizes


def dask_setup(worker: Any) -> None:
    """Run by `--preload colonnade.dask`. Keeps a worker within its memory limit."""
    from distributed import Worker

    if not isinstance(worker, Worker) or not worker.memory_manager.memory_limit:
        return
    measure, limit = worker.monitor.get_process_memory, worker.memory_manager.memory_limit

    def measure_trimmed() -> Any:
        """Dask would take the idle memory of allocators for data, and spill all that it holds."""
        if measure() > _TRIM_ABOVE * limit:
            cl.get_context().trim()
            pa.default_memory_pool().release_unused()
        return measure()

    worker.monitor.get_process_memory = measure_trimmed
    # A spilled frame that is being sent is in memory three times: as read, restored and serialised.
    state = worker.state
    state.transfer_message_bytes_limit = min(state.transfer_message_bytes_limit, limit // 50)
    # Dask spills at once when its data passes a target, but only polls the whole process.
    target = worker.memory_manager.memory_target_fraction
    if target and hasattr(worker.data, "fast"):
        worker.data.fast.n = max(target * limit - measure(), target * limit / 4)


def local_cluster(
    n_workers: int | None = None,
    *,
    threads_per_worker: int | None = None,
    memory_limit: int | str | None = None,
    **worker_options: Any,
) -> Any:
    """A cluster on loopback with a worker process for each GPU, or CPU workers if there is none.

    Further workers share the GPUs in turn. `memory_limit` is for each worker, and by default is its
    share of the host's memory, or of its GPU's if that is less. Dask spills above 60% of it.
    Other options go to `distributed.Nanny`.
    """
    from distributed import Nanny, Scheduler, SpecCluster
    from distributed.system import MEMORY_LIMIT

    gpus = [] if cl.get_context().device == "cpu" else _gpu_bytes()
    if n_workers is None:
        n_workers = len(gpus) or max(1, CPU_COUNT // _CORES_PER_WORKER)
    if n_workers < 1:
        raise ValueError(f"n_workers must be at least 1, not {n_workers}")
    threads = threads_per_worker or max(1, min(CPU_COUNT // n_workers, _CORES_PER_WORKER))

    def worker(number: int) -> dict[str, Any]:
        device, share = "cpu", MEMORY_LIMIT // n_workers
        if gpus:
            gpu = number % len(gpus)
            device = f"cuda:{gpu}"
            share = min(share, gpus[gpu] // len(range(gpu, n_workers, len(gpus))))
        options: dict[str, Any] = {"host": "127.0.0.1", "nthreads": threads}
        options |= {"silence_logs": logging.WARNING, **worker_options}
        options["memory_limit"] = share if memory_limit is None else memory_limit
        options["env"] = {"COLONNADE_DEVICE": device, **options.get("env", {})}
        options["preload"] = ["colonnade.dask", *options.get("preload", ())]
        return {"cls": Nanny, "options": options}

    local = {"host": "127.0.0.1", "port": 0, "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    return SpecCluster(
        {number: worker(number) for number in range(n_workers)},
        {"cls": Scheduler, "options": local},
        worker(0),
        silence_logs=logging.WARNING,
    )

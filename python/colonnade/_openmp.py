"""Loads the extension with a short OpenMP spin.

By default an idle OpenMP thread spins for milliseconds. Where processes share cores, every parallel
step then waits for a whole scheduler slice. OpenMP reads its settings once, as it is loaded.
"""

import importlib
import os

_SPIN = "GOMP_SPINCOUNT"
_chosen_by_user = _SPIN in os.environ or "OMP_WAIT_POLICY" in os.environ
if not _chosen_by_user:
    os.environ[_SPIN] = "3000"
try:
    importlib.import_module("colonnade._core")
finally:
    if not _chosen_by_user:
        del os.environ[_SPIN]

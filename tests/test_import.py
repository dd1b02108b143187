"""What importing the package does to the process."""

import os
import subprocess
import sys

import pytest


@pytest.mark.parametrize(("chosen", "spin"), [(None, "3000"), ("77", "77")])
def test_openmp_spins_briefly_unless_told_otherwise(chosen, spin):
    settings = {k: v for k, v in os.environ.items() if "OMP_" not in k}
    settings |= {"OMP_DISPLAY_ENV": "verbose"} | ({"GOMP_SPINCOUNT": chosen} if chosen else {})
    program = "import os, colonnade; print(os.environ.get('GOMP_SPINCOUNT'))"
    run = subprocess.run(
        [sys.executable, "-c", program], env=settings, capture_output=True, text=True, check=True
    )
    assert f"GOMP_SPINCOUNT = '{spin}'" in run.stderr
    assert run.stdout.strip() == str(chosen)

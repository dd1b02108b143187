import importlib.util
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[1] / "examples" / "spark_orders.py"


@pytest.mark.skipif(
    not (importlib.util.find_spec("pyspark") and shutil.which("java")),
    reason="needs pyspark and Java",
)
def test_a_local_spark_job_gets_sparks_own_answer():
    run = subprocess.run([sys.executable, EXAMPLE], capture_output=True, text=True, timeout=600)
    assert run.returncode == 0, run.stderr
    items = sum(order % 5 for order in range(100_000) if order % 97)
    assert run.stdout.endswith(f"{items:,} items in 200 groups, as Spark finds.\n")

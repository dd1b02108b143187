"""The TPC-H queries of bench/tpch at a small scale, against DuckDB."""

import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

SCRIPT = Path(__file__).parents[1] / "bench" / "tpch" / "tpch.py"


def run(device, monkeypatch, *arguments):
    monkeypatch.setenv("COLONNADE_DEVICE", device)
    command = [sys.executable, SCRIPT, *arguments, "--runs", "1"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert not done.stderr
    return done.returncode, [line.split("\t")[-1] for line in done.stdout.splitlines()[2:-1]]


def test_every_query_gives_duckdbs_answer(device, monkeypatch, tmp_path):
    pytest.importorskip("duckdb")
    generator = shutil.which("tpchgen-cli", path=Path(sys.executable).parent) or "tpchgen-cli"
    subprocess.run([generator, "parquet", "-s", "0.05", "--output-dir", tmp_path], check=True)
    saved = tmp_path / "answers"
    assert run(device, monkeypatch, tmp_path, "--save", saved) == (0, ["right"] * 22)
    assert all(pq.read_table(file).num_rows for file in saved.iterdir())

    pq.write_table(pq.read_table(saved / "q5.parquet").sort_by("revenue"), saved / "q5.parquet")
    code, verdicts = run(device, monkeypatch, tmp_path, "4", "5", "--answers", saved)
    assert (code, verdicts) == (1, ["right", "WRONG: ['n_name', 'revenue']"])

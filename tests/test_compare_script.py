"""bench/compare.py, run as a user would."""

import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[1] / "bench" / "compare.py"


def compare(folder, *runs):
    paths = [folder / f"{i}.tsv" for i in range(len(runs))]
    for path, rows in zip(paths, runs, strict=True):
        path.write_text("\n".join(["case us check spread", *rows]).replace(" ", "\t"))
    against = ["--against", paths[1]] if paths[1:] else []
    done = subprocess.run([sys.executable, SCRIPT, paths[0], *against], capture_output=True)
    lines = [line.strip("|").split("|") for line in done.stdout.decode().splitlines()]
    return done.returncode, {line[0].strip(): [cell.strip() for cell in line[1:]] for line in lines}


def test_a_run_against_libcudf_and_the_targets(tmp_path):
    code, table = compare(tmp_path, ["gather/10000 10 10000 1", "filter/10000 59.3 5000 0"])
    assert code == 0
    assert table["gather/10000"] == ["10.0", "10%", "28.9", "2.89x", "14", "met"]
    assert table["filter/10000"][-1] == "missed"
    assert table["all"] == ["2", "1.70x", "1.00x", "2.89x"]


def test_two_runs_show_noise_and_differing_checks(tmp_path):
    run = ["a/1 100 1 3", "a/2 100 1 3", "a/3 50 1 3", "a/4 100 2 3"]
    base = ["a/1 104 1 3", "a/2 80 1 3", "a/3 100 1 3", "a/4 100 1 3"]
    code, table = compare(tmp_path, run, base)
    assert code == 1
    verdicts = [table[f"a/{i}"][-1] for i in range(1, 5)]
    assert verdicts == ["within noise", "slower", "faster", "CHECK DIFFERS"]

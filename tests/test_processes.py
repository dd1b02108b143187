"""What only a process of its own can show: `python -m colonnade`, exiting and forking."""

import os
import subprocess
import sys
import textwrap

import pytest

import colonnade as cl


def python(*arguments, **variables):
    environment = {**os.environ, **variables}
    command = [sys.executable, *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300)


def run_quietly(device, script):
    """What the script prints. It must exit cleanly, without a word on stderr."""
    run = python("-c", textwrap.dedent(script), COLONNADE_DEVICE=device)
    assert (run.returncode, run.stderr) == (0, "")
    return run.stdout


def test_the_report_names_the_version_and_the_device(device):
    lines = python("-m", "colonnade", COLONNADE_DEVICE=device).stdout.splitlines()
    chosen = cl.Context(device)
    assert lines[0] == f"Colonnade {cl.__version__}"
    assert f"{chosen.device}: {chosen.device_name}" in lines
    assert lines[-1] == f"Using {chosen.device} (COLONNADE_DEVICE={device})"


def test_the_report_says_why_no_gpu_is_used():
    run = python("-m", "colonnade", COLONNADE_DEVICE="", CUDA_VISIBLE_DEVICES="")
    *_, last = run.stdout.splitlines()
    assert last.startswith(("Using cpu (no GPU can be used: ", "Using cpu (this build "))


@pytest.mark.parametrize("asked", ["cuda:999", "abacus"])
def test_the_report_fails_for_a_device_that_cannot_be_used(asked):
    run = python("-m", "colonnade", COLONNADE_DEVICE=asked)
    assert run.returncode == 1
    assert run.stderr.startswith(f"COLONNADE_DEVICE={asked} cannot be used: ")


def test_python_exits_with_frames_alive(device):
    script = """
        import atexit, threading
        atexit.register(lambda: print(frame["n"].sum()))
        import numpy as np, pyarrow as pa, colonnade as cl

        frame = cl.DataFrame({"n": np.arange(1_000_000), "s": "text"})
        shared = cl.from_arrow(pa.table({"n": np.arange(9)}))  # Its release needs the GIL.
        exported, capsule = frame.to_arrow(), frame.__arrow_c_stream__()
        cycle = [frame.groupby("s"), frame.iloc[5:], cl.get_context()]
        cycle.append(cycle)
        cl.set_context(None)

        def work():
            while True:
                frame.groupby("n").size()
                working.set()

        working = threading.Event()
        for _ in range(2):
            threading.Thread(target=work, daemon=True).start()
        working.wait()
    """
    assert run_quietly(device, script) == "499999500000\n"


def test_forked_workers_use_the_parents_frames_while_it_works():
    script = """
        import multiprocessing, threading, warnings
        import numpy as np, colonnade as cl

        warnings.simplefilter("ignore", DeprecationWarning)  # Python's, about fork with threads.
        frame = cl.DataFrame({"key": np.arange(300_000) % 7, "n": 1})

        def count():
            assert frame.groupby("key")["n"].sum().sum() == 300_000

        def keep_allocating():
            while not done.is_set():
                frame.iloc[:9].groupby("key").size()

        count()
        frame.iloc[:9].groupby("key").size()
        done = threading.Event()
        threading.Thread(target=keep_allocating).start()
        codes = set()
        for _ in range(10):
            child = multiprocessing.get_context("fork").Process(target=count, daemon=True)
            child.start()
            child.join(60)
            codes.add(child.exitcode)
        done.set()
        print(codes)
    """
    assert run_quietly("cpu", script) == "{0}\n"

"""Times each pandas-style method beside pandas, on a small, a long and a wide frame.

Times are the best of several runs, in milliseconds. The ratio is Colonnade's time over pandas'.
"""

import argparse
import time
from collections.abc import Callable
from fnmatch import fnmatchcase
from typing import Any

import pandas as pd
from method_cases import FRAMES, SERIES, Inputs

import colonnade as cl

SHAPES = {"small": (1_000, 4), "long": (10_000_000, 4), "wide": (1_000, 2_000)}


def best_time(case: Callable[[Inputs], Any], inputs: Inputs, seconds: float) -> float:
    """The first run, which may make the inputs, is followed by at least two more."""
    times: list[float] = []
    while len(times) < 3 or sum(times[1:]) < seconds:
        start = time.perf_counter()
        case(inputs)
        cl.get_context().synchronize()
        times.append(time.perf_counter() - start)
    return 1000 * min(times)


def launches(case: Callable[[Inputs], Any], inputs: Inputs) -> int:
    before = cl.get_context().counters().launches
    case(inputs)
    return cl.get_context().counters().launches - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="method names, or 'loc*'")
    parser.add_argument("--shape", choices=SHAPES, action="append", help="default: all")
    parser.add_argument("--seconds", type=float, default=0.1, help="least time on each case")
    options = parser.parse_args()
    print("shape\tmethod\tcolonnade\tpandas\tratio\tlaunches")
    for shape in options.shape or SHAPES:
        ours, theirs = Inputs(cl, *SHAPES[shape]), Inputs(pd, *SHAPES[shape])
        for name, case in (FRAMES if shape == "wide" else FRAMES | SERIES).items():
            if any(name == each or fnmatchcase(name, each) for each in options.patterns):
                mine, base = (best_time(case, x, options.seconds) for x in (ours, theirs))
                figures = f"{mine:.3f}\t{base:.3f}\t{mine / base:.2f}\t{launches(case, ours)}"
                print(f"{shape}\t{name}\t{figures}", flush=True)


if __name__ == "__main__":
    main()

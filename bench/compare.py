"""Compares a run of colonnade-bench with libcudf's times and the targets, or with another run.

colonnade-bench --spread '*' > run.tsv
python bench/compare.py run.tsv --chart docs/speedup.svg
python bench/compare.py run.tsv --against before.tsv
"""

import argparse
import csv
import math
import statistics
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

TARGETS = Path(__file__).with_name("targets.tsv")


@dataclass(frozen=True)
class Timing:
    us: float
    check: float
    spread: float | None  # The interquartile range of the runs.
    target_us: float | None


@dataclass(frozen=True)
class Comparison:
    case: str
    run: Timing
    base: Timing

    @property
    def speedup(self) -> float:
        return self.base.us / self.run.us

    @property
    def noise(self) -> float | None:
        """Both spreads as shares of their times, added."""
        shares = [t.spread / t.us for t in (self.run, self.base) if t.spread is not None]
        return sum(shares) if shares else None

    @property
    def is_wrong(self) -> bool:
        tolerance = 0 if self.base.check.is_integer() else 1e-9
        return not math.isclose(self.run.check, self.base.check, rel_tol=tolerance)

    @property
    def verdict(self) -> str:
        if self.is_wrong:
            return "CHECK DIFFERS"
        goal = self.base.target_us or self.base.us
        within_noise = abs(self.run.us / goal - 1) <= (self.noise or 0)
        if self.base.target_us:
            return ("met" if self.run.us <= goal else "missed") + ", within noise" * within_noise
        return "within noise" if within_noise else "faster" if self.run.us < goal else "slower"


def read_timings(path: Path) -> dict[str, Timing]:
    with path.open(newline="") as file:
        return {
            row["case"]: Timing(
                float(row.get("us") or row["libcudf_us"]),
                float(row["check"]),
                float(row["spread"]) if "spread" in row else None,
                float(row["target_us"]) if "target_us" in row else None,
            )
            for row in csv.DictReader(file, delimiter="\t")
        }


def speedups_by_family(comparisons: list[Comparison]) -> dict[str, list[float]]:
    families = defaultdict(list)
    for comparison in comparisons:
        families[comparison.case.split("/")[0]].append(comparison.speedup)
    return families


def print_tables(comparisons: list[Comparison], base_name: str) -> None:
    """As Markdown, padded to read well in a terminal too."""
    width = max(len(comparison.case) for comparison in comparisons)
    line = f"| {{:{width}}} | {{:>9}} | {{:>6}} | {{:>10}} | {{:>8}} | {{:>9}} | {{:20}} |".format
    print(line("case", "µs", "noise", f"{base_name} µs", "speed-up", "target µs", "verdict"))
    print(line("---", *["---:"] * 5, "---"))
    for row in comparisons:
        noise = "" if row.noise is None else f"{row.noise:.0%}"
        target = f"{row.base.target_us:g}" if row.base.target_us else ""
        times = f"{row.run.us:.1f}", noise, f"{row.base.us:.1f}", f"{row.speedup:.2f}x"
        print(line(row.case, *times, target, row.verdict))
    line = "| {:8} | {:>5} | {:>14} | {:>7} | {:>7} |".format
    print("\n" + line("family", "cases", "geometric mean", "least", "most"))
    print(line("---", *["---:"] * 4))
    families = speedups_by_family(comparisons) | {"all": [row.speedup for row in comparisons]}
    for family, speedups in families.items():
        figures = statistics.geometric_mean(speedups), min(speedups), max(speedups)
        print(line(family, len(speedups), *(f"{figure:.2f}x" for figure in figures)))
    if targeted := [row for row in comparisons if row.base.target_us]:
        met = sum(row.verdict.startswith("met") for row in targeted)
        print(f"\n{met} of {len(targeted)} targets met.")


def draw_chart(comparisons: list[Comparison], base_name: str, path: Path) -> None:
    """A bar for each family's geometric mean, and a dot for each case."""
    import matplotlib  # Slow to import, and only a chart needs it.
    from matplotlib.figure import Figure

    matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "colonnade"})
    families = speedups_by_family(comparisons)
    means = {family: statistics.geometric_mean(values) for family, values in families.items()}
    order = sorted(means, key=means.__getitem__)
    figure = Figure(figsize=(8, 1.1 + 0.32 * len(order)), layout="constrained")
    axes = figure.subplots()
    axes.set_xscale("log")
    for place, family in enumerate(order):
        axes.barh(place, means[family] - 1, left=1, height=0.62, color="#9ec5e8")
        axes.plot(families[family], [place] * len(families[family]), ".", color="#17456e", ms=4)
    axes.set_yticks(range(len(order)), [f"{family}  {means[family]:.1f}x" for family in order])
    axes.axvline(1, color="#444444", linewidth=1)
    low, high = axes.get_xlim()
    ticks = [step * 10.0**power for power in range(-2, 4) for step in (1, 2, 5)]
    ticks = [tick for tick in ticks if low <= tick <= high]
    axes.set_xticks(ticks, [f"{tick:g}x" for tick in ticks])
    axes.minorticks_off()
    axes.set_xlabel(f"Speed-up over {base_name}. Bars: geometric mean. Dots: cases.")
    axes.spines[["top", "right", "left"]].set_visible(False)
    axes.tick_params(left=False)
    figure.savefig(path, metadata={"Date": None})


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("run", type=Path, help="the output of colonnade-bench")
    parser.add_argument("--against", type=Path, help="another run, in place of libcudf's times")
    parser.add_argument("--chart", type=Path, help="an SVG or PNG file to draw")
    arguments = parser.parse_args()
    try:
        run, base = read_timings(arguments.run), read_timings(arguments.against or TARGETS)
    except OSError as error:
        parser.error(str(error))
    except (KeyError, TypeError, ValueError):
        parser.error("a run needs the tab-separated columns case, us and check")
    comparisons = [Comparison(case, run[case], base[case]) for case in run if case in base]
    if not comparisons:
        parser.error("the two have no case in common")
    base_name = "base" if arguments.against else "libcudf"
    print_tables(comparisons, base_name)
    if unmatched := [case for case in run if case not in base]:
        print("\nNothing to compare with:", ", ".join(unmatched))
    if arguments.chart:
        draw_chart(comparisons, base_name, arguments.chart)
    return any(comparison.is_wrong for comparison in comparisons)


if __name__ == "__main__":
    raise SystemExit(main())

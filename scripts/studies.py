"""What the scripts of experiments share: their options, their sweeps, and means with intervals."""

import argparse
import csv
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import cos, pi, sqrt
from pathlib import Path
from statistics import mean, stdev

from collection import add_binary_option, build_release
from processes import measure

KINDS = ["sybil", "sinkhole", "blackhole", "hello-flood", "wormhole"]

Run = dict[str, str]
Measure = Callable[[Run], float | None]


@dataclass(frozen=True)
class Lab:
    binary: Path
    out: Path
    seeds: range
    jobs: int | None
    quick: bool
    # The whole command line, and further options for every sweep.
    args: argparse.Namespace
    flags: Sequence[str] = ()

    def sweep(
        self, name: str, scenario: str, vary: Mapping[str, Sequence[object]], *settings: str
    ) -> list[Run]:
        """The rows of `runs.csv`. Sweeps stay in their folders, so a second call only reads."""
        print(f"{name}:", scenario, *settings, file=sys.stderr)
        options = [f"--seeds={len(self.seeds)}", f"--first-seed={self.seeds.start}", "--force"]
        options += [f"--jobs={self.jobs}"] if self.jobs else []
        options += [f"--vary={key}={','.join(map(str, values))}" for key, values in vary.items()]
        options += [f"--set={setting}" for setting in settings]
        measure([self.binary, "sweep", scenario, *options, *self.flags, "--out", self.out / name])
        return read(self.out / name / "runs.csv")


Experiment = Callable[[Lab], tuple[str, bool]]


def conduct(
    description: str | None,
    experiments: Mapping[str, Experiment],
    out: str,
    add_options: Callable[[argparse.ArgumentParser], None] = lambda _: None,
    first_seed: int = 2001,
) -> bool:
    """Runs those that the command line names, and returns whether all met their targets."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--only", nargs="+", choices=experiments, default=list(experiments))
    add_binary_option(parser)
    parser.add_argument("--out", type=Path, default=Path("results", out), help="(%(default)s)")
    parser.add_argument("--seeds", type=int, help="(default: 10)")
    parser.add_argument("--first-seed", type=int, default=first_seed, help="(default: %(default)s)")
    parser.add_argument("--jobs", type=int, help="runs at once (default: one per core)")
    parser.add_argument("--quick", action="store_true", help="one seed, on fewer, shorter runs")
    add_options(parser)
    args = parser.parse_args()
    if args.seeds is not None and args.seeds < 1:
        parser.error("--seeds must be at least 1")
    seeds = range(args.first_seed, args.first_seed + (args.seeds or (1 if args.quick else 10)))
    lab = Lab(args.binary or build_release(), args.out, seeds, args.jobs, args.quick, args)
    lab.out.mkdir(parents=True, exist_ok=True)
    all_met = True
    for name in args.only:
        text, is_met = experiments[name](lab)
        (lab.out / f"{name}.md").write_text(text + "\n", encoding="utf-8")
        print(text, end="\n\n", flush=True)
        if not is_met:
            print(f"{name}: a target is missed", file=sys.stderr)
        all_met &= is_met
    return all_met


def read(path: Path) -> list[Run]:
    with path.open(encoding="utf-8", newline="") as table:
        return list(csv.DictReader(table))


def where(runs: list[Run], key: str, value: object) -> list[Run]:
    return [run for run in runs if run[key] == str(value)]


def column(name: str) -> Measure:
    return lambda run: float(run[name]) if run.get(name) else None


def ratio(parts: str, whole: str, prefix: str = "") -> Measure:
    """Of two sums of columns, each a list of names that follow `prefix`."""

    def of(run: Run) -> float | None:
        above, below = (
            sum(float(run.get(prefix + name) or 0) for name in names.split())
            for names in (parts, whole)
        )
        return above / below if below else None

    return of


DELIVERY = column("traffic.pdr")
LATENCY = column("traffic.mean_delay_ms")
ENERGY = column("energy.spent_j")
ACCUSED = ratio("honest_accused", "honest", "detection.")


def values(runs: list[Run], of: Measure) -> list[float]:
    return [value for run in runs if (value := of(run)) is not None]


def total(runs: list[Run], name: str) -> int:
    return round(sum(values(runs, column(name))))


def scores_of(runs: list[Run], kind: str) -> list[Run]:
    """With the scores of one kind of attack under their bare names, such as `detected`."""
    prefix = f"detection.by_attack.{kind}."
    return [{key.removeprefix(prefix): value for key, value in run.items()} for run in runs]


def caught(scores: list[Run]) -> str:
    return f"{total(scores, 'detected')}/{total(scores, 'active')}"


def average(runs: list[Run], of: Measure) -> float:
    """NaN if no run has a value, which meets no target."""
    return mean(values(runs, of) or [float("nan")])


def cell(runs: list[Run], of: Measure, digits: int = 2, scale: float = 100) -> str:
    """The mean and the half-width of its 95% interval; by default as a percentage."""
    sample = [scale * value for value in values(runs, of)]
    if not sample:
        return "-"
    spread = f" ± {half_width(sample):.{digits}f}" if len(sample) > 1 else ""
    lacking = f" ({len(sample)} runs)" if len(sample) < len(runs) else ""
    return f"{mean(sample):.{digits}f}{spread}{lacking}"


def half_width(sample: Sequence[float]) -> float:
    if len(sample) < 2:
        return 0
    return student_95(len(sample) - 1) * stdev(sample) / sqrt(len(sample))


def student_95(freedom: int) -> float:
    """With t = √freedom · tan θ, the density of θ goes as cos θ to the power freedom - 1."""
    steps = 20_000
    masses = [cos((step + 0.5) * pi / 2 / steps) ** (freedom - 1) for step in range(steps)]
    tail, step = 0.05 * sum(masses), steps
    while tail > 0:
        step -= 1
        tail -= masses[step]
    return sqrt(freedom * (1 / cos((step + 0.5) * pi / 2 / steps) ** 2 - 1))

#!/usr/bin/env python3
"""Checks Motewatch's delivery and delay against reference results from ns-3.44 and ns-3.48.

A case is inside if its mean delivery is within 0.03, and its mean delay within 15%, of the
interval that the two releases span. Exit status: 0 at least 31 cases are inside, 1 fewer are,
2 the comparison could not be made.
"""

import argparse
import csv
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from collection import PEERS, LogDistance, Workload, add_binary_option, build_release, run_motewatch
from processes import Failure, exit_with
from tables import markdown

TABLES = ["fidelity.csv", "fidelity-3.48.csv"]
SEEDS = 5
DELIVERY_TOLERANCE = 0.03
DELAY_TOLERANCE = 0.15
REQUIRED_INSIDE = 31
HEADER = ["Case", "Delivery", "ns-3 delivery", "Delay ms", "ns-3 delay ms", "Verdict"]

Row = dict[str, str]


@dataclass(frozen=True)
class Interval:
    low: float
    high: float

    @staticmethod
    def spanning(rows: list[Row], column: str) -> "Interval":
        values = [float(row[column]) for row in rows]
        return Interval(min(values), max(values))

    def __format__(self, spec: str) -> str:
        return f"{self.low:{spec}} to {self.high:{spec}}"


@dataclass(frozen=True)
class Case:
    name: str
    workload: Workload
    delivery: Interval
    delay_ms: Interval

    def misses(self, delivery: float, delay_ms: float) -> list[str]:
        """The measures that are too far from the reference."""
        missed = []
        low, high = self.delivery.low, self.delivery.high
        if not low - DELIVERY_TOLERANCE <= delivery <= high + DELIVERY_TOLERANCE:
            missed.append("delivery")
        low, high = self.delay_ms.low, self.delay_ms.high
        if not low * (1 - DELAY_TOLERANCE) <= delay_ms <= high * (1 + DELAY_TOLERANCE):
            missed.append("delay")
        return missed


def read_cases(folder: Path) -> list[Case]:
    try:
        tables = [read_table(folder / name) for name in TABLES]
        return [parse_case([table[name] for table in tables], folder) for name in tables[0]]
    except KeyError as missing:
        raise Failure(f"a table in {folder} lacks the case or column {missing}") from missing
    except ValueError as error:
        raise Failure(f"a table in {folder} has a bad value: {error}") from error


def read_table(path: Path) -> dict[str, Row]:
    with path.open(newline="") as file:
        return {row["case"]: row for row in csv.DictReader(file, restval="")}


def parse_case(releases: list[Row], folder: Path) -> Case:
    """Takes one case's row from each release's table. They differ only in their results."""
    row = releases[0]
    path_loss = None
    if row["loss"] == "log":
        path_loss = LogDistance(float(row["path_loss_exponent"]), float(row["loss_at_1m_db"]))
    workload = Workload(
        layout=folder / row["layout"],
        duration_s=float(row["duration_s"]),
        drain_s=float(row["drain_s"]),
        interval_s=float(row["interval_s"]),
        range_m=float(row["range_m"]),
        payload_bytes=int(row["payload_bytes"]),
        queue_frames=int(row["queue_frames"]),
        retries=int(row["max_frame_retries"]),
        tx_power_dbm=float(row["tx_power_dbm"]),
        noise_dbm=float(row["noise_dbm"]),
        cca_threshold_dbm=float(row["cca_threshold_dbm"]),
        path_loss=path_loss,
    )
    return Case(
        row["case"],
        workload,
        Interval.spanning(releases, "pdr_mean"),
        Interval.spanning(releases, "delay_ms_mean"),
    )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add_binary_option(parser)
    parser.add_argument(
        "--reference",
        type=Path,
        default=PEERS,
        metavar="DIR",
        help=f"the folder with {' and '.join(TABLES)} (default: scripts/peers)",
    )
    parser.add_argument(
        "--first-seed", type=int, default=1, help=f"the first of {SEEDS} seeds (default: 1)"
    )
    return parser.parse_args()


def main() -> bool:
    args = parse_arguments()
    cases = read_cases(args.reference)
    binary = args.binary or build_release()
    seeds = range(args.first_seed, args.first_seed + SEEDS)
    rows, inside = [], 0
    for number, case in enumerate(cases, 1):
        print(f"case {number} of {len(cases)}: {case.name}", file=sys.stderr)
        runs = [run_motewatch(binary, case.workload, seed) for seed in seeds]
        delivery = mean(run.delivery for run in runs)
        delay_ms = mean(run.delay_ms for run in runs)
        missed = case.misses(delivery, delay_ms)
        inside += not missed
        rows.append(
            [
                case.name,
                f"{delivery:.3f}",
                f"{case.delivery:.3f}",
                f"{delay_ms:.1f}",
                f"{case.delay_ms:.1f}",
                f"outside ({', '.join(missed)})" if missed else "inside",
            ]
        )
    print(markdown(HEADER, rows))
    print(f"\n{inside} of {len(cases)} cases are inside; {REQUIRED_INSIDE} are required.")
    return inside >= REQUIRED_INSIDE


if __name__ == "__main__":
    exit_with(main)

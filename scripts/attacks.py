#!/usr/bin/env python3
"""Prints what each attack does with no IDS."""

import argparse
import csv
import sys
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from collection import add_binary_option, build_release
from processes import exit_with, measure
from tables import markdown

KINDS = ["sybil", "sinkhole", "blackhole", "hello-flood", "wormhole"]
# Each protocol's built-in scenario.
NETWORKS = {"RPL": "demo", "AODV": "genetic-fuzzy"}

Run = dict[str, str]


def sweep(args: argparse.Namespace, scenario: str, settings: list[str]) -> list[Run]:
    print(scenario, *settings, file=sys.stderr)
    with TemporaryDirectory() as folder:
        seeds = [f"--seeds={args.seeds}", f"--first-seed={args.first_seed}"]
        overrides = [f"--set={setting}" for setting in settings]
        measure([args.binary, "sweep", scenario, *seeds, *overrides, "--out", folder])
        with Path(folder, "runs.csv").open(encoding="utf-8") as table:
            return list(csv.DictReader(table))


def column(runs: list[Run], name: str) -> list[float]:
    return [float(run[name]) for run in runs if run.get(name)]


def damage(args: argparse.Namespace) -> str:
    rows = []
    for protocol, scenario in NETWORKS.items():
        for kind in ["none", *KINDS]:
            attack = "" if kind == "none" else f'{{kind="{kind}", count=3, start="5m"}}'
            settings = ["duration=20m", "ids.detector=none", "mote.hardware=airtime"]
            runs = sweep(args, scenario, [*settings, f"attack=[{attack}]"])
            captured = sum(column(runs, f"detection.by_attack.{kind}.readings_captured"))
            rows.append(
                [
                    protocol,
                    kind,
                    f"{mean(column(runs, 'traffic.pdr')):.2%}",
                    f"{mean(column(runs, 'traffic.mean_delay_ms')):.1f}",
                    f"{mean(column(runs, 'energy.spent_j')):.1f}",
                    f"{captured / sum(column(runs, 'traffic.generated')):.1%}",
                ]
            )
    return markdown(["Routing", "Attack", "Delivery", "Delay ms", "Energy J", "Captured"], rows)


def main() -> bool:

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=["damage"])
    add_binary_option(parser)
    parser.add_argument("--seeds", type=int, default=10, help="(default: 10)")
    parser.add_argument("--first-seed", type=int, default=1001, help="(default: 1001)")

    args = parser.parse_args()
    args.binary = args.binary or build_release()
    print(damage(args))
    return True


if __name__ == "__main__":
    exit_with(main)

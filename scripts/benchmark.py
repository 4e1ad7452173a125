#!/usr/bin/env python3
"""Compares Motewatch's CPU time and memory with ns-2's and ns-3's on the collection workload.

Each figure covers the whole process, set-up included, and each peer uses its fastest channel.
Linux starts a child's peak memory at its parent's, so no figure is below Python's own.
Exit status: 0 done, 1 slower than --require allows, 2 the comparison could not be made.
"""

import argparse
import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from collection import PEERS, Outcome, Workload, add_binary_option, build_release, run_motewatch
from processes import Failure, Usage, exit_with, measure
from tables import markdown

READINGS_S = 300
MOTEWATCH = "Motewatch"
HEADER = ["Motes", "Simulator", "CPU s", "CPU ratio", "Peak MiB", "Memory ratio", "Delivery"]

Simulator = Callable[[Workload, int], Outcome]


@dataclass(frozen=True)
class Peer:
    name: str
    driver: str
    channel: str
    debian_packages: str

    def run(self, workload: Workload, seed: int) -> Outcome:
        options = {
            "layout": workload.layout,
            "channel": self.channel,
            "range": workload.range_m,
            "interval": workload.interval_s,
            "duration": workload.duration_s,
            "drain": workload.drain_s,
            "payload": workload.payload_bytes,
            "queue": workload.queue_frames,
            "seed": seed,
        }
        flags = [f"--{name}={value}" for name, value in options.items()]
        output, usage = measure([PEERS / "run.sh", self.driver, *flags])
        result = json.loads(output)
        return Outcome(result["pdr"], result["mean_delay_ms"], usage)

    def prepare(self) -> None:
        """Makes a tiny run, which finds a missing peer early and keeps compiling out of the times."""
        try:
            self.run(Workload(PEERS / "layouts" / "chain6.csv", duration_s=1), seed=1)
        except Failure as failure:
            remedy = f"on Debian: apt install {self.debian_packages}"
            raise Failure(f"{self.name} is missing or broken ({remedy})\n{failure}") from failure


RIVALS = [
    Peer("ns-2 grid", "ns2-collect", "grid", "ns2"),
    Peer("ns-3 lists", "ns3-collect", "lists", "libns3-dev g++"),
]


def compare(
    simulators: dict[str, Simulator], nodes: int, seed: int, repeats: int
) -> dict[str, Outcome]:
    """Each simulator's medians on one field. They take turns, so a noisy spell affects them all."""
    runs: dict[str, list[Outcome]] = {name: [] for name in simulators}
    with TemporaryDirectory() as folder:
        layout = write_field(folder, nodes, seed)
        for repeat in range(1, repeats + 1):
            for name, run in simulators.items():
                print(f"{nodes:,} motes, run {repeat} of {repeats}: {name}", file=sys.stderr)
                runs[name].append(run(Workload(layout, READINGS_S), seed))
    return {name: medians(outcomes) for name, outcomes in runs.items()}


def write_field(folder: str, nodes: int, seed: int) -> Path:
    layout = Path(folder, "field.csv")
    table, _ = measure([sys.executable, PEERS / "layout.py", str(nodes), f"--seed={seed}"])
    layout.write_text(table)
    return layout


def compare_orchard(binary: Path, seed: int) -> str:
    """A week of sleeping radios, RPL and patrols, against an hour of bare collection on ns-2."""
    with TemporaryDirectory() as folder:
        _, ours = measure(
            [binary, "run", "orchard", f"--seed={seed}", "--out", Path(folder, "out")]
        )
        theirs = RIVALS[0].run(Workload(write_field(folder, 1_000, seed), 3_600), seed).usage
    return (
        f"A week of the orchard takes {ours.cpu_s:.1f} s of CPU. An hour of 1,000 motes on ns-2 "
        f"takes {theirs.cpu_s:.1f} s, which is {theirs.cpu_s / ours.cpu_s:.1f} times as much."
    )


def medians(runs: list[Outcome]) -> Outcome:
    return Outcome(
        median(run.delivery for run in runs),
        median(run.delay_ms for run in runs),
        Usage(median(run.usage.cpu_s for run in runs), median(run.usage.peak_mib for run in runs)),
    )


def rows(nodes: int, outcomes: dict[str, Outcome]) -> list[list[str]]:
    ours = outcomes[MOTEWATCH].usage
    return [
        [
            f"{nodes:,}",
            name,
            f"{outcome.usage.cpu_s:.3f}",
            f"{outcome.usage.cpu_s / ours.cpu_s:.1f}",
            f"{outcome.usage.peak_mib:.0f}",
            f"{outcome.usage.peak_mib / ours.peak_mib:.1f}",
            f"{outcome.delivery:.4f}",
        ]
        for name, outcome in outcomes.items()
    ]


def lead(outcomes: dict[str, Outcome]) -> float:
    """How many times Motewatch's CPU time the fastest peer takes."""
    fastest = min(outcomes[peer.name].usage.cpu_s for peer in RIVALS)
    return fastest / outcomes[MOTEWATCH].usage.cpu_s


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add_binary_option(parser)
    parser.add_argument(
        "--nodes",
        type=int,
        nargs="+",
        default=[300, 1_000, 10_000],
        help="field sizes (default: 300 1000 10000)",
    )
    parser.add_argument(
        "--repeats", type=int, default=1, help="runs to take the median of (default: 1)"
    )
    parser.add_argument("--seed", type=int, default=1, help="for layout and traffic (default: 1)")
    parser.add_argument(
        "--require",
        type=float,
        metavar="RATIO",
        help="fail unless the fastest peer takes this many times the CPU time, at every size",
    )
    parser.add_argument("--orchard", action="store_true", help="also time a week of the orchard")
    args = parser.parse_args()
    if args.repeats < 1 or min(args.nodes) < 2:
        parser.error("--repeats must be at least 1, and --nodes at least 2")
    return args


def main() -> bool:
    args = parse_arguments()
    for peer in RIVALS:
        print(f"preparing {peer.name}", file=sys.stderr)
        peer.prepare()
    binary = args.binary or build_release()
    simulators: dict[str, Simulator] = {
        MOTEWATCH: partial(run_motewatch, binary),
        **{peer.name: peer.run for peer in RIVALS},
    }
    fields = {nodes: compare(simulators, nodes, args.seed, args.repeats) for nodes in args.nodes}
    print(markdown(HEADER, [row for field in fields.items() for row in rows(*field)]))
    nodes = min(fields, key=lambda size: lead(fields[size]))
    least = lead(fields[nodes])
    print(f"\nThe narrowest CPU ratio to the fastest peer is {least:.2f}, at {nodes:,} motes.")
    if args.orchard:
        print(compare_orchard(binary, args.seed))
    if args.require is not None and least < args.require:
        print(f"error: a ratio of {args.require:g} is required", file=sys.stderr)
        return False
    return True


if __name__ == "__main__":
    exit_with(main)

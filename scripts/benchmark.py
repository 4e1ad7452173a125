#!/usr/bin/env python3
"""Measures Motewatch's speed and memory: beside ns-2 and ns-3, and as fields and crews grow.

Each figure covers the whole process, set-up included.
Linux starts a child's peak memory at its parent's, so no figure is below Python's own.
Exit status: 0 done, 1 slower than --require allows, 2 the measurement could not be made.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from collection import add_binary_option, build_release
from processes import exit_with
from rivals import Race
from scaling import Scaling

STUDIES = ["peers", "product", "orchard", "frames", "workers", "hosts", "memory", "million"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add_binary_option(parser)
    parser.add_argument(
        "--only",
        nargs="+",
        choices=STUDIES,
        default=STUDIES,
        help="the studies to make (default: all, which takes an hour and 12 GB)",
    )
    parser.add_argument(
        "--nodes",
        type=int,
        nargs="+",
        default=[300, 1_000, 10_000],
        help="field sizes beside the peers (default: 300 1000 10000)",
    )
    parser.add_argument(
        "--repeats",
        type=int,
        default=1,
        help="runs beside the peers to take the median of (default: 1)",
    )
    parser.add_argument("--seed", type=int, default=1, help="for layout and traffic (default: 1)")
    parser.add_argument(
        "--require",
        type=float,
        metavar="RATIO",
        help="fail unless the fastest peer takes this many times the CPU time, at every size",
    )
    parser.add_argument(
        "--quick", action="store_true", help="tiny runs, which show only that the studies work"
    )
    args = parser.parse_args()
    if args.repeats < 1 or min(args.nodes) < 2:
        parser.error("--repeats must be at least 1, and --nodes at least 2")
    if args.require is not None and "peers" not in args.only:
        parser.error("--require needs the study `peers`")
    return args


def main() -> bool:
    args = parse_arguments()
    binary = args.binary or build_release()
    with TemporaryDirectory() as folder:
        common = (binary, Path(folder), args.seed)
        if args.quick:
            race = Race(*common, args.repeats, sizes=[100], readings_s=10, hour_s=10, week="10m")
            scaling = Scaling(*common, 50, 300, 1_000, collection_s=2, full_stack_s=2, crews=(3,))
        else:
            race, scaling = Race(*common, args.repeats, args.nodes), Scaling(*common)
        studies = {
            "peers": race.collection,
            "product": race.product,
            "orchard": race.orchard,
            "frames": scaling.frame_cost,
            "workers": scaling.workers,
            "hosts": scaling.hosts,
            "memory": scaling.flat_memory,
            "million": scaling.million,
        }
        for name in args.only:
            print(studies[name](), end="\n\n", flush=True)
    if args.require is not None and race.least_lead < args.require:
        print(f"error: a ratio of {args.require:g} is required", file=sys.stderr)
        return False
    return True


if __name__ == "__main__":
    exit_with(main)

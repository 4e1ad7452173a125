#!/usr/bin/env python3
"""Times every command and output at a tenth of its usual size, at that size, and at ten times it.

The inputs are made from the seed. Each figure covers the whole process and its children.
Linux starts a child's peak memory at its parent's, so no figure is below Python's own.
Exit status: 0 done, 2 the measurement could not be made.
"""

import argparse
import socket
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, suppress
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import made_up
from collection import add_binary_option, build_release
from processes import Failure, Usage, exit_with, measure
from tables import markdown

SCALES = [0.1, 1, 10]
QUICK_SCALES = [0.1]
SCRAPE_PERIOD_S = 0.1
SWEEP_SEEDS = 5
LEARNERS = ["svm", "fuzzy", "neutrosophic", "pca"]
IMPORTERS = {
    "table": (made_up.table_layout, 10_000),
    "JSON": (made_up.json_layout, 10_000),
    "Cooja": (made_up.cooja_simulation, 10_000),
    "ns-2": (made_up.ns2_movement, 1_000),
    "K7": (made_up.k7_trace, 500),
}
ATTACKS = ["sybil", "sinkhole", "blackhole", "hello-flood", "wormhole"]


@dataclass(frozen=True)
class Timing:
    name: str
    size: str
    usage: Usage
    bare: Usage | None = None  # the same run without this output


@dataclass(frozen=True)
class Bench:
    """Where one group of commands is timed at one scale."""

    binary: Path
    folder: Path
    seed: int
    scale: float

    def sized(self, usual: int) -> int:
        return round(usual * self.scale)

    def time(self, *arguments: str | Path) -> Usage:
        return measure([self.binary, *arguments])[1]

    def write(self, name: str, pieces: Callable[[int, Random], Iterator[str]], size: int) -> Path:
        path = self.folder / name
        with path.open("w") as file:
            file.writelines(pieces(size, Random(f"{self.seed} {name}")))
        return path

    def scenario(self, text: str) -> Path:
        path = self.folder / "scenario.toml"
        path.write_text(f"seed = {self.seed}\n{text}\n")
        return path


def check(bench: Bench) -> Iterator[Timing]:
    """With an IDS, `check` rehearses the start of the run, which would hide an importer's cost."""

    def timing(name: str, motes: int, field: str, detector: str = "none") -> Timing:
        usage = bench.time("check", bench.scenario(f'{field}\nids.detector = "{detector}"'))
        return Timing(f"`check`, {name}", f"{motes:,} motes", usage)

    motes = bench.sized(300)
    yield timing("with an IDS", motes, f"field.nodes = {motes}", "fusion")
    motes = bench.sized(10_000)
    yield timing("random field", motes, f"field.nodes = {motes}")
    for name, (pieces, usual) in IMPORTERS.items():
        motes = bench.sized(usual)
        yield timing(name, motes, f'field.layout = "{bench.write(name, pieces, motes).name}"')


def run(bench: Bench) -> Iterator[Timing]:
    """Five minutes of the full product under attack, and the commands that read its outputs."""
    motes = bench.sized(300)
    size = f"{motes:,} motes"
    attacks = "".join(f'[[attack]]\nkind = "{kind}"\nstart = "3m"\n' for kind in ATTACKS)
    scenario = bench.scenario(f'duration = "5m"\nfield.nodes = {motes}\n{attacks}')

    def simulate(out: str, *options: str) -> Usage:
        return bench.time("run", scenario, "--workers=1", "--out", bench.folder / out, *options)

    bare = simulate("bare", "--no-report")
    yield Timing("`run --no-report`", size, bare)
    yield Timing("with the report", size, simulate("report"), bare)
    for name, option in [
        ("pcap", "--pcap"),
        ("csv", "--dataset"),
        ("parquet", "--dataset=parquet"),
    ]:
        yield Timing(f"with `{option}`", size, simulate(name, "--no-report", option), bare)
    usage = scraped(lambda port: simulate("listen", "--no-report", f"--listen={port}"))
    yield Timing("with `--listen`, scraped", size, usage, bare)

    runs = [bench.folder / "report", bench.folder / "bare"]
    yield Timing("`compare`", size, bench.time("compare", *runs, "--out", bench.folder / "both"))
    for name in ["csv", "parquet"]:
        rows = bench.folder / name / f"dataset.{name}"
        usage = bench.time("train", "pca", rows, "--binary", "--out", bench.folder / "model")
        yield Timing(f"`train pca {rows.name}`", size, usage)


def scraped(serve: Callable[[int], Usage]) -> Usage:
    """Fetches /metrics for as long as `serve` runs."""
    with socket.socket() as reservation, ThreadPoolExecutor() as pool:
        # Bound but never listening, it keeps the port from any program that has not been told it.
        reservation.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reservation.bind(("", 0))
        port = reservation.getsockname()[1]
        serving, scrapes = pool.submit(serve, port), 0
        while not wait([serving], SCRAPE_PERIOD_S if scrapes else 0.001).done:
            client = HTTPConnection("127.0.0.1", port)
            with closing(client), suppress(ConnectionError, HTTPException):
                client.request("GET", "/metrics")
                scrapes += b"motewatch_" in client.getresponse().read()
    usage = serving.result()
    # A short run can end before it is first asked.
    if not scrapes and usage.cpu_s > 1:
        raise Failure("/metrics never answered")
    return usage


def sweep(bench: Bench) -> Iterator[Timing]:
    """The runs are so short that the sweep's own work shows."""
    points = bench.sized(20)
    ranges = ",".join(str(50 + point / 100) for point in range(points))
    command: list[str | Path] = ["sweep", "static", "--out", bench.folder / "out", "--jobs=1"]
    command += [f"--seeds={SWEEP_SEEDS}", f"--first-seed={bench.seed}"]
    command += [f"--vary=radio.range={ranges}", "--set=field.nodes=20", "--set=duration=1m"]
    size = f"{points * SWEEP_SEEDS:,} runs"
    yield Timing("`sweep`", size, bench.time(*command))
    yield Timing("`sweep`, resumed at its end", size, bench.time(*command))


def learn(bench: Bench) -> Iterator[Timing]:
    rows = bench.sized(50_000)
    size, model = f"{rows:,} rows", bench.folder / "model"
    training = bench.write("training.csv", made_up.labelled_rows, rows)
    testing = bench.write("testing.csv", made_up.labelled_rows, rows)
    for learner in LEARNERS:
        usage = bench.time("train", learner, training, "--out", model, f"--seed={bench.seed}")
        yield Timing(f"`train {learner}`", size, usage)
        yield Timing(f"`evaluate`, {learner}", size, bench.time("evaluate", model, testing))


GROUPS = {group.__name__: group for group in (check, run, sweep, learn)}


def row(timings: tuple[Timing, ...]) -> list[str]:
    """One command at each scale."""
    usual, largest = timings[len(timings) // 2], timings[-1]
    return [
        usual.name,
        usual.size,
        *(f"{timing.usage.cpu_s:.3f}" for timing in timings),
        f"{largest.usage.cpu_s / usual.usage.cpu_s:.1f}",
        f"{largest.usage.cpu_s / largest.bare.cpu_s - 1:+.0%}" if largest.bare else "",
        *(f"{timing.usage.peak_mib:.0f}" for timing in timings),
    ]


def header(scales: list[float]) -> list[str]:
    return [
        "Command",
        f"Size ×{scales[len(scales) // 2]}",
        *(f"CPU s ×{scale}" for scale in scales),
        "Growth",
        f"Added ×{scales[-1]}",
        *(f"MiB ×{scale}" for scale in scales),
    ]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add_binary_option(parser)
    parser.add_argument("--seed", type=int, default=1, help="for every input (default: 1)")
    parser.add_argument(
        "--only",
        nargs="+",
        choices=GROUPS,
        default=list(GROUPS),
        help="check covers the importers, and run the outputs and compare",
    )
    parser.add_argument("--quick", action="store_true", help="only the small size")
    return parser.parse_args()


def main() -> bool:
    args = parse_arguments()
    binary = args.binary or build_release()
    scales = QUICK_SCALES if args.quick else SCALES
    rows: list[list[str]] = []
    for name in args.only:
        by_scale = []
        for scale in scales:
            print(f"timing {name} at {scale} times the usual size", file=sys.stderr)
            with TemporaryDirectory() as folder:
                by_scale.append(list(GROUPS[name](Bench(binary, Path(folder), args.seed, scale))))
        rows += map(row, zip(*by_scale, strict=True))
    print(markdown(header(scales), rows))
    return True


if __name__ == "__main__":
    exit_with(main)

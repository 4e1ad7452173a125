"""How Motewatch's time and memory grow with motes, workers and simulated time."""

import json
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from collection import Workload, write_field
from processes import Failure, Usage, measure
from tables import markdown

COLLECTION = "collection"
FULL_STACK = "full stack"
# One way, between hosts on a switch. It is assumed, not measured.
NETWORK_DELAY_S = 50e-6


@dataclass(frozen=True)
class Run:
    usage: Usage
    summary: dict[str, Any]
    circumstances: dict[str, Any]

    @property
    def wall_s(self) -> float:
        return float(self.circumstances["wall_s"])

    @property
    def start_s(self) -> float:
        return float(self.circumstances["start_s"])

    @property
    def frames(self) -> int:
        return int(self.summary["radio"]["data_frames"] + self.summary["radio"]["acks"])

    @property
    def cpu_us_per_frame(self) -> float:
        return 1e6 * self.usage.cpu_s / self.frames

    def most(self, figure: str) -> int:
        return int(max(worker[figure] for worker in self.circumstances["workers"]))

    @property
    def busiest_share(self) -> float:
        return self.most("frames") / self.frames


@dataclass(frozen=True)
class Scaling:
    """The studies. A run that several of them need is made once."""

    binary: Path
    folder: Path
    seed: int
    small: int = 1_000
    large: int = 100_000
    huge: int = 1_000_000
    collection_s: int = 300
    full_stack_s: int = 120
    crews: tuple[int, ...] = (8, 64)

    def frame_cost(self) -> str:
        rows = []
        for workload, seconds in self.workloads():
            small, large = (run(self, workload, n, seconds, 1) for n in (self.small, self.large))
            costs = [small.cpu_us_per_frame, large.cpu_us_per_frame]
            figures = [f"{figure:.2f}" for figure in (*costs, costs[1] / costs[0])]
            rows.append([workload, str(seconds), *figures, f"{large.usage.peak_mib:.0f}"])
        sizes = [f"CPU µs a frame, {motes:,} motes" for motes in (self.small, self.large)]
        return markdown(["Workload", "Seconds", *sizes, "Ratio", "Peak MiB"], rows)

    def workers(self) -> str:
        cases = [(*workload, 2) for workload in self.workloads()]
        cases += [(COLLECTION, self.brief_s, workers) for workers in (2, 3, 4, 8)]
        rows = []
        for workload, seconds, workers in cases:
            one, many = (run(self, workload, self.large, seconds, n) for n in (1, workers))
            if one.summary != many.summary:
                raise Failure(f"{workers} workers and one differ on the {workload} workload")
            walls = [f"{one.wall_s:.1f}", f"{many.wall_s:.1f}", f"{one.wall_s / many.wall_s:.2f}"]
            rows.append([workload, str(seconds), str(workers), *walls, f"{many.most('rounds'):,}"])
        header = ["Workload", "Seconds", "Workers", "One: wall s", "They: wall s", "Speed-up"]
        return markdown([*header, "Rounds"], rows)

    def hosts(self) -> str:
        """Counts the rounds and the work of many regions here, and prices them as for two."""
        one, two = (run(self, COLLECTION, self.large, self.collection_s, n) for n in (1, 2))
        work_s = one.wall_s - one.start_s
        lost_s = two.wall_s - two.start_s - work_s * two.busiest_share
        round_s = max(lost_s, 0) / two.most("rounds")
        rows = []
        for hosts in self.crews:
            # One second of readings. The quiet seconds after them take next to no rounds.
            many = run(self, COLLECTION, self.large, 1, hosts)
            rounds_a_second = many.most("rounds")
            neighbours = many.most("neighbours")
            fixed_s = two.start_s + work_s * many.busiest_share
            rounds = rounds_a_second * self.collection_s
            walls = (fixed_s + rounds * (round_s * n + NETWORK_DELAY_S) for n in (neighbours, 1))
            counts = [f"{rounds_a_second:,}", str(neighbours), f"{many.busiest_share:.1%}"]
            rows.append([str(hosts), *counts, " to ".join(f"{one.wall_s / s:.1f}" for s in walls)])
        header = ["Hosts", "Rounds a second", "Most neighbours", "Busiest region's frames"]
        table = markdown([*header, "Estimated speed-up"], rows)
        return f"{table}\n\nA round costs two workers {1e6 * round_s:.0f} µs."

    def flat_memory(self) -> str:
        rows = []
        for workload, motes in ((COLLECTION, self.small), (FULL_STACK, 300)):
            lengths = (self.collection_s * factor for factor in (3, 12, 48))
            runs = {seconds: run(self, workload, motes, seconds, 1) for seconds in lengths}
            peaks = (f"{it.usage.peak_mib:.0f}" for it in runs.values())
            rows.append([workload, f"{motes:,}", *peaks])
        return markdown(["Workload", "Motes", *(f"Peak MiB, {s:,} s" for s in runs)], rows)

    def million(self) -> str:
        huge = run(self, COLLECTION, self.huge, self.collection_s, 1)
        return (
            f"{self.huge:,} motes start in {huge.start_s:.0f} s, run {self.collection_s} s of "
            f"readings in {huge.usage.cpu_s:,.0f} s of CPU ({huge.cpu_us_per_frame:.2f} µs a frame), "
            f"and peak at {huge.usage.peak_mib * 2**20 / 1e9:.1f} GB."
        )

    @property
    def brief_s(self) -> int:
        return max(self.collection_s // 10, 1)

    def workloads(self) -> list[tuple[str, int]]:
        return [(COLLECTION, self.collection_s), (FULL_STACK, self.full_stack_s)]

    def scenario(self, workload: str, motes: int, seconds: int) -> list[str | Path]:
        if workload == FULL_STACK:
            return ["demo", f"--set=field.nodes={motes}", f"--set=duration={seconds}s"]
        path = self.folder / "collection.toml"
        path.write_text(Workload(write_field(self.folder, motes, self.seed), seconds).scenario())
        return [path]


@cache
def run(study: Scaling, workload: str, motes: int, seconds: int, workers: int) -> Run:
    print(f"{workload}: {motes:,} motes for {seconds} s on {workers} workers", file=sys.stderr)
    with TemporaryDirectory() as folder:
        options = [f"--seed={study.seed}", f"--workers={workers}", f"--out={folder}/out"]
        _, usage = measure(
            [study.binary, "run", *study.scenario(workload, motes, seconds), *options]
        )
        files = (Path(folder, "out", name) for name in ("summary.json", "run.json"))
        return Run(usage, *(json.loads(file.read_bytes()) for file in files))

"""Motewatch beside ns-2 and ns-3, each with its fastest channel."""

import json
import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from collection import PEERS, Outcome, Workload, run_motewatch, write_field
from processes import Failure, Usage, measure
from tables import markdown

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


NS2 = Peer("ns-2 grid", "ns2-collect", "grid", "ns2")
RIVALS = [NS2, Peer("ns-3 lists", "ns3-collect", "lists", "libns3-dev g++")]


@dataclass
class Race:
    """The simulators take turns, so a noisy spell affects them all."""

    binary: Path
    folder: Path
    seed: int
    repeats: int
    sizes: list[int]
    readings_s: int = 300
    hour_s: int = 3_600
    week: str = "7d"
    least_lead: float = math.inf  # over the fastest peer, at any size so far

    def collection(self) -> str:
        for peer in RIVALS:
            peer.prepare()
        fields = {nodes: self.on_field(nodes) for nodes in self.sizes}
        nodes = min(fields, key=lambda size: lead(fields[size]))
        self.least_lead = lead(fields[nodes])
        return (
            f"{markdown(HEADER, [row for field in fields.items() for row in rows(*field)])}\n\n"
            f"The narrowest CPU ratio to the fastest peer is {self.least_lead:.2f}, "
            f"at {nodes:,} motes."
        )

    def product(self) -> str:
        return self.against_ns2("demo", f"{self.hour_s}s", 300)

    def orchard(self) -> str:
        return self.against_ns2("orchard", self.week, 1_000)

    def on_field(self, nodes: int) -> dict[str, Outcome]:
        simulators: dict[str, Simulator] = {
            MOTEWATCH: partial(run_motewatch, self.binary),
            **{peer.name: peer.run for peer in RIVALS},
        }
        runs: dict[str, list[Outcome]] = {name: [] for name in simulators}
        workload = Workload(write_field(self.folder, nodes, self.seed), self.readings_s)
        for repeat in range(1, self.repeats + 1):
            for name, run in simulators.items():
                print(f"{nodes:,} motes, run {repeat} of {self.repeats}: {name}", file=sys.stderr)
                runs[name].append(run(workload, self.seed))
        return {name: medians(outcomes) for name, outcomes in runs.items()}

    def against_ns2(self, scenario: str, duration: str, nodes: int) -> str:
        """A built-in scenario, with all that it does, against an hour of bare collection."""
        NS2.prepare()
        workload = Workload(write_field(self.folder, nodes, self.seed), self.hour_s)
        options = [f"--seed={self.seed}", f"--set=duration={duration}"]
        ours, theirs = [], []
        for _ in range(self.repeats):
            with TemporaryDirectory() as folder:
                _, usage = measure([self.binary, "run", scenario, *options, f"--out={folder}/out"])
            ours.append(usage.cpu_s)
            theirs.append(NS2.run(workload, self.seed).usage.cpu_s)
        return (
            f"`{scenario}` for {duration} takes {median(ours):.1f} s of CPU, and ns-2 takes "
            f"{median(theirs):.1f} s for {self.hour_s} s of collection on {nodes:,} motes: "
            f"a ratio of {median(ours) / median(theirs):.2f}."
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

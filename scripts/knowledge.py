#!/usr/bin/env python3
"""Rebuilds the detectors' built-in knowledge, in crates/patrol/knowledge.

It simulates undefended networks, draws rows from their data sets, and trains on those. The fields
are random ones of other sizes than the papers', and the seeds are below 1000, which no reported
figure uses. The same program always gives the same files.
"""

import argparse
import csv
import heapq
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from collection import ROOT, add_binary_option, build_release
from processes import exit_with, measure
from studies import KINDS, read

KNOWLEDGE = ROOT / "crates" / "patrol" / "knowledge"
FIRST_SEED = 101
COLLECTION_NETWORKS = 36
FLOW_NETWORKS = 12

# What a patrol sees of a subject's conduct. Left out are the base's map, which is the ontology's
# business; counts that follow the load or the IDS's own traffic; and what only a patrol that was
# on duty before the attack could know.
CONDUCT = """margin power_rise power_spread hello_rate replies usual_replies requests errors
usual_originated usual_forwarded usual_offered offered_in_vain watched drop_ratio dropped unanswered
hops steady_claims next_hop_is_sink hops_over_next rank_offences hops_over_neighbours stranger
greeted sink silence twins"""
# An expert has some 200 bytes, so it is offered only the signs of its own attack.
SIGNS = {
    "sinkhole": "rank_offences dropped hops_over_next usual_replies steady_claims hello_rate",
    "blackhole": "dropped drop_ratio unanswered sink stranger margin",
    "hello-flood": "hello_rate replies requests usual_replies",
}
MAP = "unregistered map_hops unregistered_twins distant_twins"
GBF_INPUTS = "hop_changes power_rise drop_ratio"
GBF_TWELVE = """route_changes hop_change_percent delay_ms hop_changes power_rise drop_ratio
neighbours neighbour_churn requests replies errors forwarding_rate"""

Row = dict[str, str]


@dataclass
class Draw:
    """A weighted sample without replacement, of rows that come one by one."""

    size: int
    weight: Callable[[Row], float]
    best: list[tuple[float, int, Row]] = field(default_factory=list)

    def offer(self, row: Row, number: int, chance: float) -> None:
        if (weight := self.weight(row)) > 0:
            keep = heapq.heappush if len(self.best) < self.size else heapq.heappushpop
            keep(self.best, (-chance / weight, number, row))


@dataclass
class Lesson:
    """One model: how it is trained, and on how many rows of which label."""

    name: str
    training: str
    features: str
    draws: dict[str, Draw]
    # The kinds of network that it learns from.
    networks: tuple[str, ...] = ("collection",)
    # Rows of every other label are taught as normal.
    only: str | None = None


def by_frames(row: Row) -> float:
    """The patrol paper scores by the packet."""
    return min(int(row["frames"]), 20)


def by_oddness(row: Row) -> float:
    """Honest motes that look guilty are few, and are what a verdict must be safe from."""
    limits = {
        "dropped": 1,
        "unanswered": 3,
        "offered_in_vain": 6,
        "rank_offences": 1,
        "hello_rate": 0.3,
        "usual_replies": 3,
        "power_rise": 3,
    }
    signs = sum(float(row[name]) >= limit for name, limit in limits.items())
    return (1 + 30 * signs + 10 * int(row["stranger"])) * (0.1 if row["sink"] == "1" else 1)


def by_rarity(row: Row) -> float:
    """Few rows show drops, and a rule about them needs examples."""
    return 100 if row["dropped"] != "0" else 1


def by_drops(row: Row) -> float:
    """Unless its drops are seen, a blackhole looks like any relay that its children have left."""
    return int(row["dropped"]) >= 2 or int(row["unanswered"]) >= 4


def draws(weight: Callable[[Row], float], normal: int, each_kind: int) -> dict[str, Draw]:
    return {"normal": Draw(normal, weight)} | {kind: Draw(each_kind, weight) for kind in KINDS}


def lessons() -> list[Lesson]:
    def expert(kind: str) -> Lesson:
        guilty = Draw(2000, by_drops if kind == "blackhole" else by_oddness)
        rows = {"normal": Draw(8000, by_oddness), kind: guilty}
        # Another attacker may be named under the wrong charge, but not a mote that a tunnel replays.
        rows["wormhole"] = Draw(2000, by_oddness)
        training = "svm --max-bytes 210 --all-features --weight normal=2"
        return Lesson(kind, training, SIGNS[kind], rows, only=kind)

    def of_tunnels(name: str, training: str, features: str) -> Lesson:
        rows = {"normal": Draw(24_000, by_rarity), "wormhole": Draw(4_000, by_rarity)}
        return Lesson(name, training, features, rows, ("flows",))

    plain = draws(by_frames, 9000, 1000)
    plain |= {"blackhole": Draw(1000, by_drops), "wormhole": Draw(3000, by_frames)}
    wary = draws(by_oddness, 50_000, 2500) | {"blackhole": Draw(2500, by_drops)}
    return [
        Lesson("screen", "svm --binary --max-bytes 600 --weight attack=2", CONDUCT, plain),
        *map(expert, SIGNS),
        Lesson("neutrosophic", "neutrosophic", f"{CONDUCT} {MAP}", wary, ("collection", "flows")),
        of_tunnels("gbf", "fuzzy", GBF_INPUTS),
        of_tunnels("pca", "pca", GBF_TWELVE),
    ]


def collection_network(index: int, random: Random) -> str:
    """Motes that report to a sink. Attackers of each kind come in two networks of three."""
    variants = {
        "sybil": ["", "identities = 2", "vary_power = true", "identities = 8"],
        "sinkhole": ["", "", "drop = 0.2", "drop = 1", "advantage = 3"],
        "blackhole": ["", "", "", "drop = 0.6"],
        "hello-flood": ["", "rate = 1", "rate = 4", "reach = 2"],
        "wormhole": ["", "drop = 0.1", "drop = 1"],
    }
    text = f"""duration = "16m"
        field = {{ nodes = {random.randrange(60, 200)}, degree = {random.randrange(8, 18)} }}
        routing.protocol = "{"aodv" if index % 3 == 2 else "rpl"}"
        traffic.interval = "{random.choice([5, 10, 10, 10, 20, 30])}s"
        """
    for kind, choices in variants.items():
        # A flood that nobody stops drowns out the other attacks.
        if random.random() < (0.35 if kind == "hello-flood" else 0.67):
            count = 1 if kind in ("hello-flood", "wormhole") else 2
            text += f'[[attack]]\nkind = "{kind}"\ncount = {count}\n{random.choice(choices)}\n'
            text += f'start = "{random.randrange(4, 9)}m"\n'
    return text + faults(random)


def flow_network(index: int, random: Random) -> str:
    """AODV flows between pairs of motes, and tunnels."""
    text = f"""duration = "10m"
        field = {{ nodes = {random.randrange(60, 140)}, degree = {random.randrange(10, 20)} }}
        radio.range = 200
        routing.protocol = "aodv"
        traffic = {{ flows = {random.randrange(5, 15)}, interval = "{random.choice([1, 2])}s" }}
        [[attack]]
        kind = "wormhole"
        count = {1 + index % 3}
        mode = "{"insider" if index % 4 == 3 else "hidden"}"
        start = "5m"
        """
    return text + faults(random)


def faults(random: Random) -> str:
    return "".join(
        f'[[fault]]\nkind = "{kind}"\ncount = 2\nat = "{random.randrange(4, 10)}m"\n'
        for kind in ("fail", "reboot", "join", "fade", "burst")
        if random.random() < 0.5
    )


def observe(binary: Path, scenario: str, seed: int, folder: Path) -> Iterator[Row]:
    (folder / "network.toml").write_text(scenario, encoding="utf-8")
    options = [f"--seed={seed}", "--set=ids.detector=none", "--dataset", "--force"]
    measure([binary, "run", folder / "network.toml", *options, "--out", folder / "run"])
    insiders = {
        node["id"] for node in read(folder / "run" / "nodes.csv") if node["attack"] == "wormhole"
    }
    with (folder / "run" / "dataset.csv").open(encoding="utf-8", newline="") as table:
        for row in csv.DictReader(table):
            # Labels mark the end that drops, but monitors see the readings go in at the other.
            if row["meta_subject"] in insiders and row["dropped"] != "0":
                row["label"] = "wormhole"
            yield row


def gather(binary: Path, wanted: list[Lesson], folder: Path) -> None:
    number = 0
    for index in range(COLLECTION_NETWORKS + FLOW_NETWORKS):
        on_flows, random = index >= COLLECTION_NETWORKS, Random(FIRST_SEED + index)
        network = "flows" if on_flows else "collection"
        if pupils := [lesson for lesson in wanted if network in lesson.networks]:
            print(f"network {index + 1}", file=sys.stderr)
            scenario = (flow_network if on_flows else collection_network)(index, random)
            for row in observe(binary, scenario, FIRST_SEED + index, folder):
                number, chance = number + 1, random.expovariate(1)
                for lesson in pupils:
                    if draw := lesson.draws.get(row["label"]):
                        draw.offer(row, number, chance)


def teach(binary: Path, lesson: Lesson, folder: Path, out: Path) -> None:
    table, features = folder / f"{lesson.name}.csv", lesson.features.split()
    with table.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*features, "label"])
        for label, draw in lesson.draws.items():
            taught = label if lesson.only in (None, label) else "normal"
            for _, _, row in sorted(draw.best):
                writer.writerow([*(row[name] for name in features), taught])
    learner, *options = lesson.training.split()
    model = out / f"{lesson.name}.model"
    description, _ = measure([binary, "train", learner, table, *options, "--out", model])
    print(f"{model.name}:\n{description}")


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    add_binary_option(parser)
    parser.add_argument("--out", type=Path, default=KNOWLEDGE, help="(default: in the crate)")
    names = [lesson.name for lesson in lessons()]
    parser.add_argument("--only", nargs="+", choices=names, default=names, help="these models")
    args = parser.parse_args()
    binary = args.binary or build_release()
    wanted = [lesson for lesson in lessons() if lesson.name in args.only]
    with TemporaryDirectory() as folder:
        gather(binary, wanted, Path(folder))
        for lesson in wanted:
            teach(binary, lesson, Path(folder), args.out)
    return True


if __name__ == "__main__":
    exit_with(main)

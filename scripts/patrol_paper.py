#!/usr/bin/env python3
"""Reruns the experiments of the patrol paper, and prints its tables beside ours.

The sweeps, tables and figures are kept in --out. It exits with 1 if a target is missed.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import product
from os import cpu_count
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from charts import draw
from processes import exit_with, measure
from studies import (
    ACCUSED,
    DELIVERY,
    KINDS,
    Lab,
    Measure,
    Run,
    average,
    caught,
    cell,
    column,
    conduct,
    ratio,
    read,
    scores_of,
    values,
    where,
)
from tables import markdown

DETECTORS = ["pids", "owids"]
# The built-in scenarios add a wormhole, which the paper does not have.
ITS_KINDS = [kind for kind in KINDS if kind != "wormhole"]
ITS_ATTACKS = "attack=[" + ",".join(f'{{kind="{kind}"}}' for kind in ITS_KINDS) + "]"
ITS_BATTERY = "mote.battery=2"
LIFE_S = 10_000

PACKETS = "detection.packets."
DETECTED = ratio("tp", "tp fn", PACKETS)
FALSE_POSITIVES = ratio("fp", "fp tn", PACKETS)
ACCURACY = ratio("tp tn", "tp tn fp fn", PACKETS)
PRECISION = ratio("tp", "tp fp", PACKETS)
HEADLINES = ["Detected %", "False positives %", "Accuracy %", "Precision %"]
HEADLINES += ["Honest accused %", "Delivery %"]

# The paper's own figures.
TABLE_6 = {"pids": ["90.45", "13.29", "89.61"], "owids": ["98.11", "3.77", "96.39"]}
TABLE_7 = {
    "pids": ["90.67", "90.77", "88.71", "90.48"],
    "owids": ["96.67", "98.46", "91.94", "98.52"],
}
SHARES = [0.1, 0.2, 0.3, 0.4]
TABLES_3_TO_5 = {
    50: [(9835, 85), (9573, 93), (8952, 94), (8703, 94)],
    150: [(9605, 81), (9495, 96), (8864, 96), (8518, 97)],
    300: [(9598, 79), (9468, 96), (8867, 97), (8361, 97)],
}


def sizes(lab: Lab) -> list[int]:
    return [50] if lab.quick else list(TABLES_3_TO_5)


def of_kind(kind: str, parts: str, whole: str) -> Measure:
    return ratio(parts, whole, f"detection.by_attack.{kind}.")


def detection(lab: Lab) -> tuple[str, bool]:
    """Tables 6 and 7."""
    short = ["duration=25m"] if lab.quick else []
    runs = lab.sweep("detection", "patrol-300", {"ids.detector": DETECTORS}, ITS_ATTACKS, *short)
    of = {name: where(runs, "ids.detector", name) for name in DETECTORS}
    overall, by_kind = [], []
    for name, own in of.items():
        overall += [[f"{name}, paper", *TABLE_6[name], "", "", ""], [name, *headlines(own)]]
        for kind, theirs in zip(ITS_KINDS, TABLE_7[name], strict=True):
            flagged = cell(own, of_kind(kind, "packets_flagged", "packets"))
            delay = cell(own, column(f"detection.by_attack.{kind}.median_delay_s"), 0, 1)
            by_kind.append([name, kind, theirs, flagged, caught(scores_of(own, kind)), delay])
    sybil = {name: average(of[name], of_kind("sybil", "packets_flagged", "packets")) for name in of}
    is_met = meets_table_6(of["owids"]) and sybil["owids"] > sybil["pids"]
    header = ["Detector", "Attack", "Paper %", "Packets flagged %", "Attackers caught", "Delay s"]
    return f"{markdown(['Detector', *HEADLINES], overall)}\n\n{markdown(header, by_kind)}", is_met


def headlines(runs: list[Run]) -> list[str]:
    measures = [DETECTED, FALSE_POSITIVES, ACCURACY, PRECISION, ACCUSED, DELIVERY]
    return [cell(runs, it) for it in measures]


def meets_table_6(runs: list[Run]) -> bool:
    return average(runs, DETECTED) >= 0.9811 and average(runs, FALSE_POSITIVES) <= 0.0377


def variants(lab: Lab) -> tuple[str, bool]:
    """`owids` in settings that the paper does not have."""
    cases = {
        "With a wormhole": [],
        "Nobody isolated": [ITS_ATTACKS, "ids.isolate=false"],
        "AODV": [ITS_ATTACKS, "routing.protocol=aodv"],
        "The paper's data path": [ITS_ATTACKS, "ids.aggregate=true"],
    }
    scenario, short = ("patrol-50", ["duration=20m"]) if lab.quick else ("patrol-300", [])
    rows = []
    for index, (name, settings) in enumerate(cases.items()):
        runs = lab.sweep(f"variant-{index}", scenario, {}, "ids.detector=owids", *settings, *short)
        rows.append([name, *headlines(runs)])
    return markdown(["Setting", *HEADLINES], rows), True


def neutrosophic(lab: Lab) -> tuple[str, bool]:
    """That paper has no network of its own, so its rules face five attacks on this one's."""
    protocols, short = ["rpl", "aodv"], f"duration={15 if lab.quick else 30}m"
    vary = {"routing.protocol": protocols}
    scenario = "patrol-50" if lab.quick else "patrol-150"
    runs = lab.sweep("neutrosophic", scenario, vary, "ids.detector=neutrosophic", short)
    rows = []
    for protocol in protocols:
        own = where(runs, "routing.protocol", protocol)
        rates = [cell(own, it) for it in (DETECTED, FALSE_POSITIVES, ACCUSED)]
        rows.append([protocol, *(caught(scores_of(own, kind)) for kind in KINDS), *rates])
    return markdown(["Routing", *KINDS, *HEADLINES[:2], "Honest accused %"], rows), True


def shares(lab: Lab) -> tuple[str, bool]:
    """Tables 3 to 5."""
    settings = ["ids.detector=owids", ITS_ATTACKS, ITS_BATTERY, f"duration={LIFE_S}s"]
    deaths = [column(f"energy.{it}_death_s") for it in ("first", "half", "last")]
    rows, lines = [], {}
    for motes in sizes(lab):
        runs = lab.sweep(f"shares-{motes}", f"patrol-{motes}", {"ids.patrols": SHARES}, *settings)
        points = {share: where(runs, "ids.patrols", share) for share in SHARES}
        for (share, own), theirs in zip(points.items(), TABLES_3_TO_5[motes], strict=True):
            lives = [cell(own, it, 0, 1) for it in deaths]
            scores = [str(theirs[1]), cell(own, ACCURACY, 1), cell(own, DETECTED, 1)]
            rows.append([str(motes), f"{share:.0%}", str(theirs[0]), *lives, *scores])
        lines[f"{motes} motes"] = {100 * it: values(own, deaths[1]) for it, own in points.items()}
    draw(lab.out / "shares.svg", "Seconds until half are dead", "Patrols, % of motes", lines)
    header = ["Motes", "Patrols", "Paper's life s", "First death s", "Half dead s", "Last death s"]
    return markdown([*header, "Paper's accuracy %", "Accuracy %", "Detected %"], rows), True


def live_motes(lab: Lab) -> tuple[str, bool]:
    """Figures 6 to 8. A sweep keeps no mote's own row, so these are single runs."""

    def deaths(motes: int, detector: str, attacks: str, seed: int) -> list[float]:
        settings = [f"ids.detector={detector}", attacks, ITS_BATTERY, f"duration={LIFE_S}s"]
        with TemporaryDirectory() as folder:
            options = [f"--seed={seed}", *(f"--set={it}" for it in settings), f"--out={folder}"]
            measure([lab.binary, "run", f"patrol-{motes}", *options])
            nodes = read(Path(folder, "nodes.csv"))
        return [float(node["died_s"] or "inf") for node in nodes if node["role"] != "sink"]

    situations = {"no attack": "attack=[]", "attacked": ITS_ATTACKS}
    moments, rows = [2000, 4000, 6000, 8000, LIFE_S], []
    with ThreadPoolExecutor(lab.jobs or cpu_count()) as pool:
        for motes in sizes(lab):
            lines = {}
            for detector, (name, attacks) in product(["none", *DETECTORS], situations.items()):
                print(f"live motes: {motes}, {detector}, {name}", file=sys.stderr)
                runs = list(pool.map(partial(deaths, motes, detector, attacks), lab.seeds))
                line = {
                    float(time): [float(sum(death > time for death in run)) for run in runs]
                    for time in range(0, LIFE_S + 1, 200)
                }
                lines[f"{detector}, {name}"] = line
                rows.append(
                    [str(motes), detector, name, *(f"{mean(line[it]):.0f}" for it in moments)]
                )
            draw(lab.out / f"live-{motes}.svg", f"Live motes of {motes}", "Seconds", lines)
    return markdown(["Motes", "IDS", "Situation", *(f"{it} s" for it in moments)], rows), True


def cost(lab: Lab) -> tuple[str, bool]:
    """The IDS's energy with patrols, beside that with the whole IDS on every mote."""
    radios = {"airtime": [], "sleeping": ["mote.hardware=telosb", "mac.wake_interval=125ms"]}
    radios["sleeping"].append("traffic.interval=60s")
    scenario = "patrol-50" if lab.quick else "patrol-150"
    rows, is_met = [], True
    for name, settings in radios.items():
        vary = {"ids.monitors": ["patrols", "all"]}
        runs = lab.sweep(
            f"cost-{name}", scenario, vary, "ids.detector=owids", ITS_ATTACKS, *settings
        )
        patrols, every = (where(runs, "ids.monitors", it) for it in vary["ids.monitors"])
        pairs = [
            {"patrols": one["energy.ids_j"], "all": other["energy.ids_j"]}
            for one, other in zip(patrols, every, strict=True)
        ]
        largest = max(values(runs, column("patrol.max_agent_bytes")))
        joules = [cell(own, column("energy.ids_j"), 0, 1) for own in (patrols, every)]
        found = [cell(own, column("detection.rate"), 0) for own in (patrols, every)]
        share = ratio("patrols", "all")
        rows.append([name, *joules, cell(pairs, share, 1), *found, f"{largest:.0f}"])
        is_met &= average(pairs, share) <= 0.5 and largest <= 2048
    header = ["Radios", "Patrols J", "All J", "Share %", "Patrols catch %", "All catch %"]
    return markdown([*header, "Largest agent, bytes"], rows), is_met


if __name__ == "__main__":
    experiments = {
        "detection": detection,
        "variants": variants,
        "shares": shares,
        "live": live_motes,
        "cost": cost,
        "neutrosophic": neutrosophic,
    }
    exit_with(lambda: conduct(__doc__, experiments, "patrol-paper"))

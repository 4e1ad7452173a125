#!/usr/bin/env python3
"""Reruns the experiments of the genetic-fuzzy paper: 0 to 10 attackers, two to a tunnel.

The sweeps, tables and figures are kept in --out. It exits with 1 if a target is missed.
"""

from charts import draw
from processes import exit_with
from studies import (
    ACCUSED,
    DELIVERY,
    LATENCY,
    Lab,
    Measure,
    Run,
    average,
    cell,
    column,
    conduct,
    ratio,
    values,
    where,
)
from tables import markdown

DETECTORS = ["none", "pca", "gbf"]
TUNNELS = "attack.0.count"
TRAFFIC_START_S = 60
PAYLOAD_BITS = 64 * 8

DETECTED = column("detection.rate")


def drops(run: Run) -> float:
    lost = sum(float(count) for name, count in run.items() if name.startswith("traffic.lost."))
    return lost / float(run["traffic.generated"])


def throughput(run: Run) -> float:
    seconds = float(run["simulated_s"]) - TRAFFIC_START_S
    return float(run["traffic.delivered"]) * PAYLOAD_BITS / seconds / 1e3


def accuracy(run: Run) -> float:
    """Over the honest motes and the active tunnels."""
    honest, accused = float(run["detection.honest"]), float(run["detection.honest_accused"])
    active, detected = (
        float(run.get(f"detection.by_attack.wormhole.{key}") or 0) for key in ("active", "detected")
    )
    return (honest - accused + detected) / (honest + active)


# Each figure's file, title, measure, digits and scale.
FIGURES: list[tuple[str, str, Measure, int, float]] = [
    ("delay", "Delay ms", LATENCY, 0, 1),
    ("drops", "Drops %", drops, 1, 100),
    ("delivery", "Delivery %", DELIVERY, 1, 100),
    ("energy", "J a mote", ratio("energy.spent_j", "nodes"), 2, 1),
    ("throughput", "kbit/s", throughput, 2, 1),
    ("detection", "Detected %", DETECTED, 1, 100),
    ("false-alarms", "Accused %", ACCUSED, 1, 100),
    ("accuracy", "Accuracy %", accuracy, 1, 100),
]


def row(runs: list[Run]) -> list[str]:
    return [cell(runs, of, digits, scale) for _, _, of, digits, scale in FIGURES]


def table(first_columns: list[str], rows: list[list[str]]) -> str:
    return markdown([*first_columns, *(title for _, title, *_ in FIGURES)], rows)


def meets_targets(gbf: list[Run], undefended: list[Run]) -> bool:
    is_better = average(gbf, DELIVERY) > average(undefended, DELIVERY)
    return average(gbf, DETECTED) >= 0.955 and average(gbf, ACCUSED) <= 0.14 and is_better


def settings(lab: Lab) -> list[str]:
    """A radio that never sleeps draws the same whatever it does, so only airtime is charged."""
    return ["mote.hardware=airtime", *(["duration=12m"] if lab.quick else [])]


def attackers(lab: Lab) -> tuple[str, bool]:
    """Figures 4 to 11."""
    counts = [0, 2] if lab.quick else [0, 1, 2, 3, 4, 5]
    vary: dict[str, list[int] | list[str]] = {TUNNELS: counts, "ids.detector": DETECTORS}
    runs = lab.sweep("attackers", "genetic-fuzzy", vary, *settings(lab))
    of = {
        name: {it: where(where(runs, "ids.detector", name), TUNNELS, it) for it in counts}
        for name in DETECTORS
    }
    for file, title, measure, _, scale in FIGURES:
        lines = {
            name: {2.0 * it: [scale * y for y in values(own[it], measure)] for it in counts}
            for name, own in of.items()
        }
        draw(lab.out / f"{file}.svg", f"{file.capitalize()}: {title}", "Attackers", lines)
    rows = [[str(2 * it), name, *row(of[name][it])] for it in counts for name in DETECTORS]
    is_met = all(meets_targets(of["gbf"][it], of["none"][it]) for it in counts[1:])
    return table(["Attackers", "IDS"], rows), is_met


def variants(lab: Lab) -> tuple[str, bool]:
    """Two tunnels, with the detector on every mote, and with ends that are motes."""
    cases = {
        "On every mote": ("gbf", ["ids.monitors=all"]),
        "Neutrosophic rules": ("neutrosophic", []),
        "Insiders, no IDS": ("none", ["attack.0.mode=insider"]),
        "Insiders": ("gbf", ["attack.0.mode=insider"]),
    }
    rows = []
    for index, (name, (detector, own)) in enumerate(cases.items()):
        chosen = [f"ids.detector={detector}", *own, *settings(lab)]
        rows.append([name, *row(lab.sweep(f"variant-{index}", "genetic-fuzzy", {}, *chosen))])
    return table(["Setting"], rows), True


if __name__ == "__main__":
    exit_with(lambda: conduct(__doc__, {"attackers": attackers, "variants": variants}, "gbf-paper"))

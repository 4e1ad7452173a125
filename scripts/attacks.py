#!/usr/bin/env python3
"""Prints what each attack does with no IDS. The sweeps and the table are kept in --out."""

from processes import exit_with
from studies import DELIVERY, ENERGY, KINDS, LATENCY, Lab, average, conduct, total
from tables import markdown

# Each protocol's built-in scenario.
NETWORKS = {"RPL": "demo", "AODV": "genetic-fuzzy"}


def damage(lab: Lab) -> tuple[str, bool]:
    duration = "6m" if lab.quick else "20m"
    settings = [f"duration={duration}", "ids.detector=none", "mote.hardware=airtime"]
    rows = []
    for protocol, scenario in NETWORKS.items():
        for kind in ["none", *KINDS]:
            attack = "" if kind == "none" else f'{{kind="{kind}", count=3, start="5m"}}'
            runs = lab.sweep(f"{protocol}-{kind}", scenario, {}, *settings, f"attack=[{attack}]")
            captured = total(runs, f"detection.by_attack.{kind}.readings_captured")
            rows.append(
                [
                    protocol,
                    kind,
                    f"{average(runs, DELIVERY):.2%}",
                    f"{average(runs, LATENCY):.1f}",
                    f"{average(runs, ENERGY):.1f}",
                    f"{captured / total(runs, 'traffic.generated'):.1%}",
                ]
            )
    header = ["Routing", "Attack", "Delivery", "Delay ms", "Energy J", "Captured"]
    return markdown(header, rows), True


if __name__ == "__main__":
    exit_with(lambda: conduct(__doc__, {"damage": damage}, "attacks", first_seed=1001))

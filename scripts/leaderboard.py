#!/usr/bin/env python3
"""Runs the benchmark suite, suite.toml, and prints the leaderboard.

The other tables, which --only chooses, are of the default detector alone. The default seeds are
not among those on which any detector was tuned or trained.
"""

import argparse
import json
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean, median
from typing import Any

from charts import draw
from processes import exit_with
from studies import (
    DELIVERY,
    ENERGY,
    Lab,
    Run,
    average,
    caught,
    column,
    conduct,
    scores_of,
    total,
    values,
    where,
)
from tables import markdown

Table = dict[str, Any]
Middle = Callable[[list[float]], float]
SUITE: Table = tomllib.loads(Path(__file__).with_name("suite.toml").read_text(encoding="utf-8"))
PLAIN: Table = SUITE["attacks"]["plain"]
EVASIVE: Table = SUITE["attacks"]["evasive"]
OTHER: Table = SUITE["attacks"]["other"]
DETECTORS = ["fusion", "owids", "pids", "gbf", "neutrosophic"]
PARTS = ["spot-checks", "baits", "hails", "ranks", "hellos", "tips"]
PARTS += ["second-looks", "agreement", "migration"]
CHECK_GAPS = ["5s", "15s", "30s", "1m", "2m", "5m"]
NO_IDS = {"ids": {"detector": "none"}}
QUICK = {"duration": "13m", "field": {"nodes": 40}}


def settings(table: Table, prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from settings(value, f"{prefix}{key}.")
        elif key != "attack":
            yield prefix + key, value


def sweep(
    lab: Lab, name: str, *parts: Table, vary: Mapping[str, Sequence[str]] | None = None
) -> list[Run]:
    """Of the scenario that these parts make. Their attacks add up, and a later key wins."""
    tables: list[Table] = [SUITE["common"], *parts, QUICK if lab.quick else {}]
    keys = {key: value for table in tables for key, value in settings(table)}
    if "field.layout" in keys:
        keys["field.layout"] = str(lab.args.data.resolve() / str(keys["field.layout"]))
        keys.pop("field.nodes", None)
    lines = [f"{key} = {json.dumps(value)}" for key, value in keys.items()]
    for attack in (attack for table in tables for attack in table.get("attack", [])):
        lines += ["[[attack]]", *(f"{key} = {json.dumps(value)}" for key, value in attack.items())]
    name = "".join(letter if letter.isalnum() else "-" for letter in name)
    scenario = lab.out / f"{name}.toml"
    scenario.write_text("\n".join([*lines, ""]), encoding="utf-8")
    return lab.sweep(name, str(scenario), vary or {})


def mixes(attacks: Table, count: int) -> list[Table]:
    """The attacks, shared among as few runs as keep each kind's score its own."""
    groups: list[Table] = []
    for name, attack in attacks.items():
        free = (
            it for it in groups if all(other["kind"] != attack["kind"] for other in it.values())
        )
        group = next(free, None)
        if group is None:
            groups.append(group := {})
        group[name] = {**attack, "count": count}
    return groups


def attacked(
    lab: Lab, name: str, attacks: Table, count: int, *parts: Table
) -> dict[str, list[Run]]:
    """Each attack's runs, with its own scores under `detected`, `active` and `median_delay_s`."""
    scored: dict[str, list[Run]] = {}
    for mix in mixes(attacks, count):
        runs = sweep(lab, f"{name} {next(iter(mix))}", *parts, {"attack": list(mix.values())})
        scored |= {label: scores_of(runs, attack["kind"]) for label, attack in mix.items()}
    return scored


def pooled(scored: Mapping[str, list[Run]]) -> list[Run]:
    return [run for runs in scored.values() for run in runs]


def once(runs: list[Run]) -> list[Run]:
    """A run with several attacks is among the runs of each."""
    return list({run["digest"]: run for run in runs}.values())


def share_caught(runs: list[Run]) -> float:
    return total(runs, "detected") / max(total(runs, "active"), 1)


def delay(runs: list[Run], middle: Middle = median) -> float:
    """Over the runs, of their own medians."""
    return middle(values(runs, column("median_delay_s")) or [float("nan")])


def seconds(runs: list[Run], middle: Middle = median) -> str:
    return f"{delay(runs, middle):.0f} s" if total(runs, "detected") else "-"


def share_accused(runs: list[Run]) -> float:
    return total(once(runs), "detection.honest_accused") / total(once(runs), "detection.honest")


def extra_energy(runs: list[Run], undefended: list[Run]) -> float:
    return average(runs, ENERGY) / average(undefended, ENERGY) - 1


def board(lab: Lab) -> tuple[str, bool]:
    detectors = list(lab.args.detectors or DETECTORS)
    if lab.args.detector_command:
        detectors.append("command")
        lab = replace(lab, flags=[f"--detector-command={lab.args.detector_command}"])
    vary, text = {"ids.detector": ["none", *detectors]}, []
    for protocol in ("rpl", "aodv"):
        network = (SUITE["board"], {"routing": {"protocol": protocol}})
        calm = sweep(lab, f"board {protocol}", *network, vary=vary)
        scored = {
            name: scores_of(
                sweep(lab, f"board {protocol} {name}", *network, {"attack": [attack]}, vary=vary),
                attack["kind"],
            )
            for name, attack in two_of_each(PLAIN | EVASIVE | OTHER).items()
        }
        text.append(f"## {protocol.upper()}\n\n{ranking(detectors, calm, scored)}")
        cells = [
            [name, *(details(where(runs, "ids.detector", it)) for it in detectors)]
            for name, runs in scored.items()
        ]
        text.append(markdown(["Caught, delay, accused, delivery", *detectors], cells))
    return "\n\n".join(text), True


def two_of_each(attacks: Table) -> Table:
    return {name: {**attack, "count": 2} for name, attack in attacks.items()}


def details(runs: list[Run]) -> str:
    return (
        f"{caught(runs)}, {seconds(runs)}, {share_accused(runs):.1%}, {average(runs, DELIVERY):.0%}"
    )


def ranking(detectors: list[str], calm: list[Run], scored: dict[str, list[Run]]) -> str:
    def runs_of(detector: str, names: Table) -> list[Run]:
        return where(pooled({name: scored[name] for name in names}), "ids.detector", detector)

    def merit(detector: str) -> float:
        runs = runs_of(detector, scored)
        return share_caught(runs) - share_accused(runs)

    rows = []
    for detector in [*sorted(detectors, key=merit, reverse=True), "none"]:
        runs, peaceful = runs_of(detector, scored), where(calm, "ids.detector", detector)
        rows.append(
            [
                detector,
                *(f"{share_caught(runs_of(detector, it)):.0%}" for it in (PLAIN, EVASIVE)),
                seconds(runs),
                f"{share_accused(runs + peaceful):.2%}",
                f"{average(runs, DELIVERY):.1%}",
                f"{extra_energy(peaceful, where(calm, 'ids.detector', 'none')):+.0%}",
            ]
        )
    header = ["Detector", "Plain", "Evasive", "Delay", "Accused", "Delivery", "Energy"]
    return markdown(header, rows)


def networks(lab: Lab) -> tuple[str, bool]:
    rows: list[list[str]] = []
    everywhere: dict[str, list[Run]] = {name: [] for name in PLAIN | EVASIVE}
    is_met, calm_runs = True, []
    for name, network in list(SUITE["networks"].items())[: 1 if lab.quick else None]:
        if "layout" in network["field"] and not lab.args.data:
            continue
        network = dict(network)
        count = network.pop("attackers")
        plain, evasive = (attacked(lab, name, it, count, network) for it in (PLAIN, EVASIVE))
        calm, undefended = sweep(lab, name, network), sweep(lab, f"{name} none", network, NO_IDS)
        for attack, runs in (plain | evasive).items():
            everywhere[attack] += runs
        calm_runs += calm
        kept = [
            average(once(pooled(it)), DELIVERY) / average(calm, DELIVERY) for it in (plain, evasive)
        ]
        is_met &= min(kept) >= 0.95 and extra_energy(calm, undefended) <= 0.2
        rows.append(
            [
                name,
                *(f"{caught(pooled(it))}, {seconds(pooled(it))}" for it in (plain, evasive)),
                f"{share_accused(pooled(plain | evasive) + calm):.2%}",
                *(f"{it:.1%}" for it in kept),
                f"{extra_energy(calm, undefended):+.1%}",
            ]
        )
    plain_runs = pooled({name: everywhere[name] for name in PLAIN})
    accused = share_accused(pooled(everywhere) + calm_runs)
    is_met &= share_caught(plain_runs) >= 0.99 and accused <= 0.001
    for name, runs in everywhere.items():
        is_met &= share_caught(runs) >= (0.97 if name in PLAIN else 0.9)
        is_met &= name in EVASIVE or delay(runs) <= 60
    header = ["Motes", "Plain", "Evasive", "Accused", "Delivery, plain", "evasive", "Energy"]
    kinds = [[name, caught(runs), seconds(runs)] for name, runs in everywhere.items()]
    closing = f"Plain attackers caught: {share_caught(plain_runs):.1%}. Accused: {accused:.3%}."
    tables = [markdown(header, rows), markdown(["Attack", "Caught", "Delay"], kinds), closing]
    return "\n\n".join(tables), is_met or lab.quick


def stresses(lab: Lab) -> tuple[str, bool]:
    rows, is_met = [], True
    for name, stress in SUITE["stresses"].items():
        alone = sweep(lab, name, SUITE["usual"], stress)
        runs = pooled(attacked(lab, name, PLAIN, 1, SUITE["usual"], stress))
        is_met &= max(share_accused(alone), share_accused(runs)) <= 0.005
        accused = (f"{share_accused(it):.2%}" for it in (alone, runs))
        rows.append(
            [name, f"{average(alone, DELIVERY):.1%}", *accused, caught(runs), seconds(runs)]
        )
    header = ["Stress", "Delivery", "Accused", "Accused, with attacks", "Caught", "Delay"]
    return markdown(header, rows), is_met or lab.quick


def parts(lab: Lab) -> tuple[str, bool]:
    """With mean delays: a part may matter to a few attackers only, which a median would hide."""
    rows, liars = [], SUITE["stresses"]["one patrol in ten lies"]
    merits = {}
    undefended = sweep(lab, "usual none", SUITE["usual"], NO_IDS)
    for part in ["", *PARTS]:
        name, network = f"without {part}", (SUITE["usual"], {"ids": {"without": part.split()}})
        groups = (PLAIN, EVASIVE, {"harmless-lie": OTHER["harmless-lie"]})
        plain, evasive, lies = (pooled(attacked(lab, name, it, 2, *network)) for it in groups)
        lied_to = sweep(lab, f"{name} liars", *network, liars)
        every = plain + evasive + lies
        merits[part] = (share_caught(every), -delay(every, mean))
        rows.append(
            [
                part or "(nothing)",
                *(f"{caught(it)}, {seconds(it, mean)}" for it in (plain, evasive, lies)),
                *(f"{share_accused(it):.2%}" for it in (plain + evasive, lied_to)),
                f"{average(once(plain + evasive), DELIVERY):.1%}",
                f"{extra_energy(sweep(lab, name, *network), undefended):+.1%}",
            ]
        )
    header = ["Without", "Plain", "Evasive", "Harmless lie", "Accused", "with liars"]
    header += ["Delivery", "Energy"]
    return markdown(header, rows), merits[""] > merits["migration"] or lab.quick


def energy(lab: Lab) -> tuple[str, bool]:
    rows, lines = [], {}
    droppers = {"blackhole": PLAIN["blackhole"]}
    for radio, hardware in SUITE["radios"].items():
        undefended = sweep(lab, f"{radio} none", SUITE["usual"], hardware, NO_IDS)
        line = {}
        for gap in CHECK_GAPS[: 2 if lab.quick else None]:
            name, network = (
                f"{radio} {gap}",
                (SUITE["usual"], hardware, {"ids": {"check_every": gap}}),
            )
            cost = extra_energy(sweep(lab, name, *network), undefended)
            runs = pooled(attacked(lab, name, droppers, 5, *network))
            line[100 * cost] = values(runs, column("median_delay_s"))
            rows.append([radio, gap, f"{cost:+.1%}", caught(runs), seconds(runs)])
        lines[radio] = dict(sorted(line.items()))
    title, x_label = "Delay in finding a blackhole, s", "Energy beyond that with no IDS, %"
    draw(lab.out / "delay-and-energy.svg", title, x_label, lines)
    return markdown(["Radio", "ids.check_every", "Energy", "Caught", "Delay"], rows), True


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.set_defaults(only=["board"])
    parser.add_argument("--detectors", nargs="+", metavar="NAME", help="(default: the built-ins)")
    parser.add_argument("--detector-command", metavar="CMD", help="a program to set beside them")
    parser.add_argument("--data", type=Path, help="the folder that holds the real layouts")


if __name__ == "__main__":
    TABLES = {it.__name__: it for it in (board, networks, stresses, parts, energy)}
    exit_with(lambda: conduct(__doc__, TABLES, "leaderboard", add_options, first_seed=4001))

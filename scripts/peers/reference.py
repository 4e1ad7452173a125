#!/usr/bin/env python3
"""Runs every case of a fidelity table on ns-3 and prints the table with fresh results.

Usage: reference.py TABLE.csv > NEW.csv    (layouts are relative to the table)
"""

import csv
import json
import statistics
import subprocess
import sys
from pathlib import Path

Run = dict[str, float]

RUN = Path(__file__).resolve().parent / "run.sh"
OPTIONS = {
    "loss": "loss",
    "range_m": "range",
    "interval_s": "interval",
    "duration_s": "duration",
    "drain_s": "drain",
    "payload_bytes": "payload",
    "queue_frames": "queue",
}
PER_PACKET = ["data_frames", "acks", "access_failures", "retry_drops", "queue_drops", "duplicates"]


def run_seeds(command: list[str], wanted: int) -> tuple[list[Run], list[str]]:
    """Runs seeds from 1 up. A seed on which ns-3 crashes is noted and replaced by the next."""
    runs: list[Run] = []
    crashed: list[str] = []
    for seed in range(1, 3 * wanted + 1):
        done = subprocess.run([*command, f"--seed={seed}"], stdout=subprocess.PIPE, check=False)
        if done.returncode < 0:
            crashed.append(str(seed))
            continue
        done.check_returncode()
        runs.append(json.loads(done.stdout))
        if len(runs) == wanted:
            return runs, crashed
    sys.exit(f"too many crashes: {command}")


def measure(case: dict[str, str], folder: Path) -> dict[str, str]:
    command = [str(RUN), "ns3-collect", f"--layout={folder / case['layout']}"]
    command += [f"--{flag}={case[column]}" for column, flag in OPTIONS.items()]
    if case["loss"] == "disk":
        command.append("--channel=lists")
    runs, crashed = run_seeds(command, int(case["seeds"]))
    samples = {"pdr": [r["pdr"] for r in runs], "delay_ms": [r["mean_delay_ms"] for r in runs]}
    for name in PER_PACKET:
        samples[f"{name}_per_packet"] = [r[name] / r["generated"] for r in runs]
    results = {
        "crashed_seeds": " ".join(crashed),
        "generated_mean": str(round(statistics.mean(r["generated"] for r in runs))),
    }
    for name, values in samples.items():
        results[f"{name}_mean"] = f"{statistics.mean(values):.4f}"
        results[f"{name}_sd"] = f"{statistics.stdev(values):.4f}"
    return case | results


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    table = Path(sys.argv[1])
    with table.open() as file:
        rows = [measure(case, table.parent) for case in csv.DictReader(file)]
    out = csv.DictWriter(sys.stdout, rows[0].keys(), lineterminator="\n")
    out.writeheader()
    out.writerows(rows)


if __name__ == "__main__":
    main()

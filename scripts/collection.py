"""The collection workload of peers/README.md as a Motewatch scenario, and how to run it."""

import argparse
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import Failure, Usage, measure

ROOT = Path(__file__).resolve().parent.parent
PEERS = ROOT / "scripts" / "peers"


@dataclass(frozen=True)
class LogDistance:
    exponent: float
    loss_at_1m_db: float


@dataclass(frozen=True)
class Workload:
    """The defaults are those of the peers' drivers and of ns-3's radio."""

    layout: Path
    duration_s: float
    drain_s: float = 5
    interval_s: float = 10
    range_m: float = 90
    payload_bytes: int = 32
    queue_frames: int = 16
    retries: int = 3
    tx_power_dbm: float = 0
    noise_dbm: float = -106.99
    cca_threshold_dbm: float = -96.58
    path_loss: LogDistance | None = None  # a unit disk if absent

    def scenario(self) -> str:
        """The scenario file's text."""
        settings: dict[str, str | float] = {
            "duration": duration(self.duration_s + self.drain_s),
            "field.layout": str(self.layout.resolve()),
            "radio.model": "log-distance" if self.path_loss else "disk",
            "radio.range": float(self.range_m),
            "radio.shadowing": 0.0,
            "radio.fading": 0.0,
            "radio.tx_power": float(self.tx_power_dbm),
            "radio.noise": float(self.noise_dbm),
            "radio.cca_threshold": float(self.cca_threshold_dbm),
            "mac.queue": self.queue_frames,
            "mac.retries": self.retries,
            "mote.latency": "0s",
            "routing.protocol": "static",
            "traffic.pattern": "poisson",
            "traffic.interval": duration(self.interval_s),
            "traffic.payload": self.payload_bytes,
            "traffic.start": "0s",
            "traffic.stop": duration(self.duration_s),
            "ids.detector": "none",
        }
        if self.path_loss:
            settings["radio.exponent"] = self.path_loss.exponent
            settings["radio.loss_at_1m"] = self.path_loss.loss_at_1m_db
        # JSON's strings and numbers are also TOML's.
        return "".join(
            f"{key} = {json.dumps(value, ensure_ascii=False)}\n" for key, value in settings.items()
        )


@dataclass(frozen=True)
class Outcome:
    """One run of a workload, on any simulator."""

    delivery: float
    delay_ms: float
    usage: Usage


def duration(seconds: float) -> str:
    return f"{round(seconds * 1e6)}us"


def write_field(folder: Path, nodes: int, seed: int) -> Path:
    """Leaves one that is there already."""
    layout = folder / f"field-{nodes}-{seed}.csv"
    if not layout.exists():
        # A child's peak memory starts at its parent's, so the table stays out of this process.
        with layout.open("w") as table:
            command = [sys.executable, PEERS / "layout.py", str(nodes), f"--seed={seed}"]
            subprocess.run([str(word) for word in command], stdout=table, check=True)
    return layout


def run_motewatch(binary: Path, workload: Workload, seed: int) -> Outcome:
    with TemporaryDirectory() as folder:
        scenario, out = Path(folder, "collection.toml"), Path(folder, "out")
        scenario.write_text(workload.scenario(), encoding="utf-8")
        _, usage = measure(
            [binary, "run", scenario, "--out", out, "--seed", str(seed), "--workers", "1"]
        )
        traffic = json.loads((out / "summary.json").read_bytes())["traffic"]
    return Outcome(traffic["pdr"], traffic["mean_delay_ms"], usage)


def add_binary_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--binary",
        type=lambda path: Path(path).resolve(),
        help="the motewatch program to run (default: build the release binary)",
    )


def build_release() -> Path:
    """Builds the program, and returns the path at which Cargo says it is."""
    command = ["cargo", "build", "--release", "--bin", "motewatch"]
    command.append("--message-format=json-render-diagnostics")
    build = subprocess.run(command, cwd=ROOT, stdout=subprocess.PIPE, check=False)
    if build.returncode != 0:
        raise Failure("cannot build motewatch")
    messages = map(json.loads, build.stdout.splitlines())
    return next(Path(message["executable"]) for message in messages if message.get("executable"))

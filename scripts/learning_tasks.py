"""Cuts the public intrusion data sets into the training and test files of each task.

The splits are those on which the baselines were scored. The learners' settings were chosen within
their training rows, so other splits would test on rows that tuning has seen.
"""

import gzip
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from numpy.random import RandomState
from sklearn.model_selection import train_test_split  # type: ignore[import-untyped]

Rows = Sequence[str]


@dataclass(frozen=True)
class Split:
    train: Path
    test: Path
    options: tuple[str, ...] = ()


def label(row: str) -> str:
    return row.rpartition(",")[2]


def drawn(rows: Rows, count: int, seed: int = 0) -> Rows:
    return [rows[index] for index in RandomState(seed).choice(len(rows), count, replace=False)]


def stratified(rows: Rows, test_share: float) -> tuple[Rows, Rows]:
    labels = [label(row).replace("Normal", "normal") for row in rows]
    train, test = train_test_split(rows, test_size=test_share, stratify=labels, random_state=0)
    return train, test


class Tasks:
    """Each method writes one task's files to the scratch folder."""

    def __init__(self, data: Path, scratch: Path) -> None:
        self.data = data
        self.scratch = scratch

    def lines(self, name: str) -> Rows:
        return gzip.decompress((self.data / name).read_bytes()).decode().splitlines()

    def write(self, name: str, rows: Rows) -> Path:
        path = self.scratch / f"{name}.csv"
        path.write_text("\n".join(rows) + "\n")
        return path

    def split(self, name: str, train: Rows, test: Rows) -> Split:
        return Split(self.write(f"{name}-train", train), self.write(f"{name}-test", test))

    @cached_property
    def kdd(self) -> Rows:
        return self.lines("kdd99/kddcup.data_10_percent.gz")

    @cached_property
    def distinct_kdd(self) -> Rows:
        return list(dict.fromkeys(self.kdd))

    @cached_property
    def wsn_ds(self) -> Rows:
        """With its header, and without its first column, the mote's id."""
        return [row.partition(",")[2] for row in self.lines("wsn-ds/WSN-DS.csv.gz")]

    def a(self, seed: int) -> Split:
        rows = drawn(self.kdd, 1721, seed)
        return self.split(f"a{seed}", rows[:860], rows[860:])

    @cached_property
    def b(self) -> Split:
        attacks = (self.data / "kdd99/training_attack_types").read_text().split()
        families = dict(zip(attacks[::2], attacks[1::2], strict=True)) | {"normal": "normal"}
        rows = [
            f"{row.rpartition(',')[0]},{families[label(row)[:-1]]}" for row in self.distinct_kdd
        ]
        return self.split("b", *stratified(rows, 0.5))

    @cached_property
    def d(self) -> Split:
        folder = self.data / "nsl-kdd"
        options = ("--label", "42", "--ignore", "43")
        return Split(folder / "KDDTrain+.txt.gz", folder / "KDDTest+.txt.gz", options)

    @cached_property
    def e(self) -> Split:
        header, *rows = dict.fromkeys(self.wsn_ds)
        train, test = stratified(rows, 0.3)
        return self.split("e", [header, *train], [header, *test])

    @cached_property
    def f(self) -> Split:
        rows = drawn(self.distinct_kdd, 52_000)
        return self.split("f", rows[:40_000], rows[40_000:])

    def share_of_wsn_ds(self, divisor: int) -> Path:
        header, *rows = self.wsn_ds
        chosen = drawn(rows, len(rows) // divisor)
        return self.write(f"wsn-ds-{divisor}", [header, *chosen])

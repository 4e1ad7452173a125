#!/usr/bin/env python3
"""Trains LightGBM on the data sets of some runs, and tests it on runs with other fields.

Needs: pip install pandas pyarrow lightgbm scikit-learn
"""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from collection import add_binary_option, build_release
from lightgbm import LGBMClassifier
from processes import Failure, exit_with, measure
from sklearn import metrics  # type: ignore[import-untyped]

ATTACKS = ["blackhole", "hello-flood", "sinkhole", "sybil", "wormhole"]
LEAST_MACRO_F1 = 0.9
# Motewatch's areas are exact up to 65,536 distinct scores, and close beyond that.
AREA_TOLERANCE = 1e-4


@dataclass(frozen=True)
class Field:
    nodes: int
    degree: int
    attackers: tuple[int, ...]  # how many of each of ATTACKS


# A blackhole or sinkhole gives few rows, and a tunnel very many.
MIXED, DROPPERS = (4, 1, 2, 1, 1), (6, 0, 3, 1, 0)
TRAINING = 5 * [
    Field(80, 10, MIXED),
    Field(120, 16, MIXED),
    Field(160, 12, DROPPERS),
    Field(200, 9, MIXED),
]
ONE_EACH, TWO_EACH = (1,) * 5, (2,) * 5
TESTING = 3 * [
    Field(100, 13, ONE_EACH),
    Field(140, 11, TWO_EACH),
    Field(180, 18, ONE_EACH),
    Field(240, 14, TWO_EACH),
]


def simulate(binary: Path, field: Field, seed: int, protocol: str, kind: str) -> pd.DataFrame:
    """One run's data set, by way of a file of this kind."""
    # Nobody acts on the detector's verdicts, so the attacks last.
    scenario = f"""
        seed = {seed}
        duration = "10m"
        field = {{ nodes = {field.nodes}, degree = {field.degree} }}
        routing.protocol = "{protocol}"
        ids.isolate = false
    """
    for attack, count in zip(ATTACKS, field.attackers, strict=True):
        if count > 0:
            scenario += f'[[attack]]\nkind = "{attack}"\ncount = {count}\nstart = "5m"\n'
    with TemporaryDirectory() as folder:
        path, out = Path(folder, "field.toml"), Path(folder, "out")
        path.write_text(scenario, encoding="utf-8")
        measure([binary, "run", path, f"--dataset={kind}", "--out", out])
        if kind == "csv":
            rows = pd.read_csv(out / "dataset.csv", dtype={"meta_subject": str})
        else:
            rows = pd.read_parquet(out / "dataset.parquet")
        check_areas(rows, json.loads((out / "summary.json").read_bytes())["detection"])
    return rows


def check_areas(rows: pd.DataFrame, detection: dict[str, float]) -> None:
    """The detector's own scores give the areas that Motewatch reports."""
    judged = rows.dropna(subset="meta_score")
    truth, scores = judged["label"] != "normal", judged["meta_score"]
    areas = {
        "roc_auc": metrics.roc_auc_score(truth, scores),
        "average_precision": metrics.average_precision_score(truth, scores),
    }
    for name, area in areas.items():
        if abs(area - detection[name]) > AREA_TOLERANCE:
            raise Failure(f"{name} is {detection[name]}, but {area} by scikit-learn")


def features(rows: pd.DataFrame) -> pd.DataFrame:
    names = [name for name in rows.columns if not name.startswith("meta_") and name != "label"]
    return rows[names].astype("float32")


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    add_binary_option(parser)
    parser.add_argument("--protocol", choices=["rpl", "aodv"], default="rpl")
    parser.add_argument("--first-seed", type=int, default=1001)
    options = parser.parse_args()
    binary = options.binary or build_release()

    runs = [
        simulate(binary, field, seed, options.protocol, "csv" if seed % 2 else "parquet")
        for seed, field in enumerate(TRAINING + TESTING, options.first_seed)
    ]
    train = pd.concat(runs[: len(TRAINING)], ignore_index=True)
    test = pd.concat(runs[len(TRAINING) :], ignore_index=True)

    # Most rows are normal, and a share of those teaches as much. The test keeps them all.
    train = train.drop(train[train["label"] == "normal"].sample(frac=0.75, random_state=0).index)
    # The weights undo that, and the training fields' surplus of attackers that drop.
    weights = {"normal": 4.0, "blackhole": 0.25, "sinkhole": 0.5}
    model = LGBMClassifier(
        class_weight=weights,
        n_estimators=120,
        reg_lambda=10,
        colsample_bytree=0.5,
        n_jobs=1,
        random_state=0,
        verbose=-1,
    )
    model.fit(features(train), train["label"])
    predicted = model.predict(features(test))

    labels = ["normal", *ATTACKS]
    print(metrics.classification_report(test["label"], predicted, labels=labels, digits=3))
    macro_f1 = float(metrics.f1_score(test["label"], predicted, labels=labels, average="macro"))
    print(f"macro-F1: {macro_f1:.3f}")
    return macro_f1 >= LEAST_MACRO_F1


if __name__ == "__main__":
    exit_with(main)

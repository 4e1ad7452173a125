#!/usr/bin/env python3
"""Trains and scores the three learners on public intrusion data, beside targets and baselines.

docs/learning.md describes the tasks and the files that they need. Exit status: 0 done, 1 an accuracy
target was missed, 2 the tables could not be made. Needs: pip install pandas scikit-learn
"""

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from collection import add_binary_option, build_release
from learning_peers import forest_seconds, svc_seconds
from learning_tasks import Split, Tasks
from processes import Failure, exit_with
from tables import markdown

SEEDS_OF_TASK_A = 10
# Accuracy, false positives and macro-F1, in percent, by task and number of classes.
BASELINES: dict[tuple[str, int], dict[str, tuple[float, float, float | None]]] = {
    ("a", 2): {"32-leaf tree": (99.25, 2.035, None), "random forest": (99.62, 0.319, None)},
    ("b", 2): {"32-leaf tree": (99.87, 0.075, None), "random forest": (99.94, 0.016, None)},
    ("d", 2): {"32-leaf tree": (78.42, 7.888, None), "random forest": (76.84, 2.708, None)},
    ("e", 2): {"32-leaf tree": (99.53, 0.253, None), "random forest": (99.72, 0.113, None)},
    ("e", 5): {"32-leaf tree": (99.43, 0.172, 96.36), "random forest": (99.69, 0.096, 97.96)},
    ("f", 2): {"scikit-learn SVC": (99.82, 0.056, None)},
}
SCORE_HEADER = ["Task", "Classes", "Learner", "Accuracy %", "FPR %", "Macro-F1 %", "Size", "Fit s"]
TARGET_HEADER = ["Figure", "Target", "Measured", "Verdict"]
COMPACT_SVM = "svm --max-bytes 1000"
QUICK = [
    ("a", 2, "neutrosophic"),
    ("b", 2, "neutrosophic"),
    ("e", 2, "fuzzy"),
    ("e", 5, "neutrosophic"),
    ("f", 2, "svm"),
    ("f", 2, "svm --all-features"),
    ("f", 2, COMPACT_SVM),
]
FURTHER = [
    *((task, 2, "neutrosophic --paper") for task in "abd"),
    *((task, 2, "svm") for task in "abde"),
    *((task, 2, COMPACT_SVM) for task in "be"),
    ("d", 2, "neutrosophic"),
    ("e", 2, "fuzzy --paper"),
    ("e", 5, "neutrosophic --paper"),
    ("e", 5, "svm"),
    ("e", 5, COMPACT_SVM),
]

Case = tuple[str, int, str]


@dataclass(frozen=True)
class Score:
    """Rates are in percent."""

    accuracy: float
    false_positives: float
    macro_f1: float
    fit_s: float
    predict_s: float
    size: float
    size_unit: str
    features: float


class Bench:
    def __init__(self, binary: Path, tasks: Tasks) -> None:
        self.binary = binary
        self.tasks = tasks
        self.model = tasks.scratch / "model"

    def call(self, *words: str | Path) -> tuple[str, float]:
        """Returns what the program prints, and the CPU time that it reports for all but reading."""
        done = subprocess.run([self.binary, *words], capture_output=True, text=True, check=False)
        seconds = re.search(r"([\d.]+) s of CPU time", done.stderr)
        if done.returncode != 0 or not seconds:
            raise Failure(f"`motewatch {words[0]}` failed\n{done.stderr}".strip())
        return done.stdout, float(seconds[1])

    def train(self, learner: str, data: Path, *options: str) -> tuple[str, float]:
        print(f"training {learner} on {data.name}", file=sys.stderr)
        return self.call("train", *learner.split(), data, "--out", self.model, *options)

    def score_split(self, learner: str, split: Split, *options: str) -> Score:
        _, fit_s = self.train(learner, split.train, *split.options, *options)
        text, predict_s = self.call("evaluate", self.model, split.test, "--json")
        report = json.loads(text)
        unit = next((key for key in ["bytes", "support_vectors"] if report[key]), "rules")
        return Score(
            accuracy=100 * report["accuracy"],
            false_positives=100 * report["false_positive_rate"],
            macro_f1=100 * report["macro_f1"],
            fit_s=fit_s,
            predict_s=predict_s,
            size=report[unit],
            size_unit=unit.removeprefix("support_"),
            features=len(report["features"]),
        )

    def score(self, case: Case) -> list[Score]:
        task, classes, learner = case
        options = ["--binary"] if classes == 2 else []
        if task != "a":
            return [self.score_split(learner, getattr(self.tasks, task), *options)]
        return [
            self.score_split(learner, self.tasks.a(seed), *options, "--seed", str(seed))
            for seed in range(SEEDS_OF_TASK_A)
        ]


def averaged(scores: Sequence[Score]) -> Score:
    names = [name for name in vars(scores[0]) if name != "size_unit"]
    means = {name: mean(getattr(score, name) for score in scores) for name in names}
    return Score(size_unit=scores[0].size_unit, **means)


def score_rows(scores: dict[Case, Score]) -> Iterator[list[str]]:
    def rates(accuracy: float, false_positives: float, macro_f1: float | None) -> list[str]:
        return [f"{accuracy:.2f}", f"{false_positives:.3f}", f"{macro_f1:.2f}" if macro_f1 else ""]

    for (task, classes), baselines in BASELINES.items():
        for case, score in sorted(scores.items()):
            if case[:2] == (task, classes):
                macro_f1 = score.macro_f1 if classes > 2 else None
                figures = rates(score.accuracy, score.false_positives, macro_f1)
                size = f"{score.size:.0f} {score.size_unit}, {score.features:.0f} features"
                yield [task, str(classes), f"`{case[2]}`", *figures, size, f"{score.fit_s:.2f}"]
        for name, baseline in baselines.items():
            yield [task, str(classes), name, *rates(*baseline), "", ""]


def at_least(figure: str, target: float, measured: float) -> list[str]:
    return [figure, f"≥ {target:g}", f"{measured:.5g}", "met" if measured >= target else "SHORT"]


def at_most(figure: str, target: float, measured: float) -> list[str]:
    return [figure, f"≤ {target:g}", f"{measured:.3g}", "met" if measured <= target else "SHORT"]


def accuracy_targets(scores: dict[Case, Score]) -> Iterator[list[str]]:
    a, b, fuzzy, e = (scores[case] for case in QUICK[:4])
    yield at_least("neutrosophic, a: accuracy %", 99.36, a.accuracy)
    yield at_least("neutrosophic, b: accuracy %", 99.87, b.accuracy)
    yield at_most("neutrosophic, b: FPR %", 0.089, b.false_positives)
    yield at_least("neutrosophic, e: accuracy %", 99.45, e.accuracy)
    yield at_least("neutrosophic, e: macro-F1 %", 96.5, e.macro_f1)
    yield at_most("neutrosophic, b and e: rules", 32, max(b.size, e.size))
    yield at_least("fuzzy, e: two-class accuracy %", 99, fuzzy.accuracy)
    yield at_most("fuzzy, e: features", 4, fuzzy.features)
    for (task, classes, learner), compact in sorted(scores.items()):
        if learner == COMPACT_SVM:
            loss = scores[task, classes, "svm"].accuracy - compact.accuracy
            yield at_most(f"svm at 1 kB, {task}, {classes} classes: points lost", 1, loss)


def speed_targets(bench: Bench, scores: dict[Case, Score]) -> Iterator[list[str]]:
    svc_fit_s, svc_predict_s = svc_seconds(bench.tasks.f)
    for learner in ["svm --all-features", "svm"]:
        score = scores["f", 2, learner]
        yield at_least(f"{learner}, f: fits, times as fast as SVC", 1, svc_fit_s / score.fit_s)
        yield at_least(f"{learner}, f: predicts, likewise", 5, svc_predict_s / score.predict_s)
    whole, tenth = bench.tasks.share_of_wsn_ds(1), bench.tasks.share_of_wsn_ds(10)
    forest_s = forest_seconds(whole)
    for learner in ["svm", "fuzzy", "neutrosophic"]:
        whole_s, tenth_s = (bench.train(learner, data)[1] for data in (whole, tenth))
        yield at_most(
            f"{learner}, all of WSN-DS: share of the forest's time", 1, whole_s / forest_s
        )
        yield at_most(f"{learner}: time for ten times the rows", 10, whole_s / tenth_s)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add_binary_option(parser)
    parser.add_argument(
        "--data",
        type=Path,
        required=True,
        metavar="DIR",
        help="the folder that holds kdd99/, nsl-kdd/ and wsn-ds/",
    )
    parser.add_argument(
        "--quick", action="store_true", help="run only what the main accuracy targets need"
    )
    return parser.parse_args()


def main() -> bool:
    args = parse_arguments()
    if not args.data.is_dir():
        raise Failure(f"`{args.data}` is not a folder")
    binary = args.binary or build_release()
    with TemporaryDirectory() as scratch:
        bench = Bench(binary, Tasks(args.data, Path(scratch)))
        cases = QUICK if args.quick else QUICK + FURTHER
        scores = {case: averaged(bench.score(case)) for case in cases}
        targets = list(accuracy_targets(scores))
        is_accurate = all(verdict == "met" for *_, verdict in targets)
        if not args.quick:
            targets += speed_targets(bench, scores)
    print(markdown(TARGET_HEADER, targets), end="\n\n")
    print(markdown(SCORE_HEADER, list(score_rows(scores))))
    return is_accurate


if __name__ == "__main__":
    exit_with(main)

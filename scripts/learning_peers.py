"""scikit-learn's CPU seconds on the same files as Motewatch's learners, without reading them."""

from collections.abc import Callable
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
from learning_tasks import Split
from sklearn.ensemble import RandomForestClassifier  # type: ignore[import-untyped]
from sklearn.preprocessing import MinMaxScaler  # type: ignore[import-untyped]
from sklearn.svm import SVC  # type: ignore[import-untyped]


def seconds(work: Callable[[], object]) -> float:
    start = process_time()
    work()
    return process_time() - start


def svc_seconds(kdd: Split) -> tuple[float, float]:
    """To fit two classes, and to predict. Symbols are ordinals, which is its fastest coding."""
    train, test = (pd.read_csv(path, header=None) for path in (kdd.train, kdd.test))
    rows = pd.concat([train, test], ignore_index=True)
    is_attack = rows.pop(rows.columns[-1]) != "normal."
    symbols = rows.select_dtypes(exclude="number").apply(lambda it: pd.factorize(it, sort=True)[0])
    inputs = np.hstack([np.log1p(rows.select_dtypes("number")), symbols])
    cut = len(train)
    inputs = MinMaxScaler().fit(inputs[:cut]).transform(inputs)
    model = SVC(C=10, gamma="scale")
    fit_s = seconds(lambda: model.fit(inputs[:cut], is_attack[:cut]))
    return fit_s, seconds(lambda: model.predict(inputs[cut:]))


def forest_seconds(table: Path) -> float:
    """To fit 100 trees to a table of numbers whose last column is the label."""
    rows = pd.read_csv(table)
    labels = rows.pop(rows.columns[-1])
    return seconds(lambda: RandomForestClassifier(100, random_state=0).fit(rows, labels))

"""A detector in Python: motewatch run blackhole --detector-command 'python3 detector.py'."""

import json
import sys

features: list[str] = json.loads(sys.stdin.readline())["features"]
print(json.dumps({"bytes": 100, "cycles_per_row": 500}), flush=True)


def score(row: dict[str, float]) -> float:
    """From 0.5, the default threshold, the subject is isolated."""
    is_neighbour = row["map_hops"] == 1 and not row["stranger"] and not row["sink"]
    dropping = row["dropped"] / 8 if is_neighbour else 0
    flooding = row["hello_rate"] / 2
    return min(1, max(dropping, flooding))


for line in sys.stdin:
    rows = [dict(zip(features, values, strict=True)) for values in json.loads(line)["rows"]]
    print(json.dumps({"scores": [score(row) for row in rows], "state": None}), flush=True)

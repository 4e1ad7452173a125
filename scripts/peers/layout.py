#!/usr/bin/env python3
"""Prints a seeded random field as id,x,y,role in which every node reaches a sink.

Sensors are uniform in a square sized for the wanted mean degree (border effect
included). A single sink is at the centre; several are drawn uniformly. A sensor
that cannot reach a sink is drawn again.
"""

import argparse
import math
import random
from collections import defaultdict

Point = tuple[float, float]


def side_for(nodes: int, degree: float, radius: float) -> float:
    """The side of the square in which a node has `degree` neighbours on average."""
    low, high = 0.0, 1.0
    for _ in range(60):
        r = (low + high) / 2
        if (nodes - 1) * (math.pi * r**2 - 8 / 3 * r**3 + r**4 / 2) < degree:
            low = r
        else:
            high = r
    return radius / low


def stranded(points: list[Point], sinks: int, radius: float) -> list[int]:
    """The nodes with no path to a sink. The first `sinks` points are the sinks."""
    cells: defaultdict[Point, list[int]] = defaultdict(list)
    for i, (x, y) in enumerate(points):
        cells[x // radius, y // radius].append(i)
    reached, todo = set(range(sinks)), list(range(sinks))
    while todo:
        x, y = here = points[todo.pop()]
        for dx in (-1, 0, 1):
            for dy in (-1, 0, 1):
                for j in cells[x // radius + dx, y // radius + dy]:
                    if j not in reached and math.dist(here, points[j]) <= radius:
                        reached.add(j)
                        todo.append(j)
    return [i for i in range(len(points)) if i not in reached]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("nodes", type=int)
    parser.add_argument("--degree", type=float, default=12)
    parser.add_argument("--range", type=float, default=90)
    parser.add_argument("--side", type=float, help="in metres; overrides --degree")
    parser.add_argument("--sinks", type=int, help="default: one per 250 nodes")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()
    sinks = args.sinks or max(1, round(args.nodes / 250))
    side = args.side or side_for(args.nodes, args.degree, args.range)
    rng = random.Random(args.seed)

    def draw() -> Point:
        return round(rng.random() * side, 2), round(rng.random() * side, 2)

    points = [draw() for _ in range(args.nodes)]
    if sinks == 1:
        points[0] = (round(side / 2, 2),) * 2
    while lost := stranded(points, sinks, args.range):
        for i in lost:
            points[i] = draw()
    print("id,x,y,role")
    for i, (x, y) in enumerate(points):
        print(f"{i},{x:.2f},{y:.2f},{'sink' if i < sinks else 'sensor'}")


if __name__ == "__main__":
    main()

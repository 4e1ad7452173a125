"""Made-up layouts and tables of any size. Each comes in pieces, so that none is held in memory."""

import json
import math
from collections.abc import Iterator
from datetime import datetime, timedelta
from random import Random

# About twelve neighbours within the default range.
AREA_PER_MOTE_M2 = 650
MOTES_PER_SINK = 250
MOVES_PER_MOTE = 50
TRACE_CHANNELS = [11, 16, 21, 26]
TRACE_REACH = 5
TRACE_ROUNDS = 5
CLASSES = ["normal", "blackhole", "flood", "sybil"]
NUMERIC_FEATURES = 18


def place(motes: int, random: Random) -> tuple[float, float]:
    side = math.sqrt(motes * AREA_PER_MOTE_M2)
    return round(random.uniform(0, side), 2), round(random.uniform(0, side), 2)


def field(motes: int, random: Random) -> Iterator[tuple[int, float, float, str]]:
    for mote in range(motes):
        yield mote + 1, *place(motes, random), "sensor" if mote % MOTES_PER_SINK else "sink"


def table_layout(motes: int, random: Random) -> Iterator[str]:
    yield "id,x,y,role\n"
    for mote, x, y, role in field(motes, random):
        yield f"{mote},{x},{y},{role}\n"


def json_layout(motes: int, random: Random) -> Iterator[str]:
    yield '{"nodes": [\n'
    for mote, x, y, role in field(motes, random):
        yield json.dumps({"id": mote, "x": x, "y": y, "role": role})
        yield ",\n" if mote < motes else "]}\n"


def cooja_simulation(motes: int, random: Random) -> Iterator[str]:
    yield (
        "<simconf><simulation>\n<radiomedium>org.contikios.cooja.radiomediums.UDGM"
        "<transmitting_range>50.0</transmitting_range></radiomedium>\n"
    )
    for mote, x, y, _ in field(motes, random):
        yield (
            "<mote>\n  <interface_config>org.contikios.cooja.interfaces.Position"
            f"<x>{x}</x><y>{y}</y><z>0.0</z></interface_config>\n"
            "  <interface_config>org.contikios.cooja.contikimote.interfaces.ContikiMoteID"
            f"<id>{mote}</id></interface_config>\n</mote>\n"
        )
    yield "</simulation></simconf>\n"


def ns2_movement(motes: int, random: Random) -> Iterator[str]:
    for mote, x, y, _ in field(motes, random):
        yield f"$node_({mote}) set X_ {x}\n$node_({mote}) set Y_ {y}\n"
    for move in range(MOVES_PER_MOTE):
        for mote, x, y, _ in field(motes, random):
            at, speed = 30 * (move + random.random()), random.uniform(0.5, 2)
            yield f'$ns_ at {at:.3f} "$node_({mote}) setdest {x} {y} {speed:.2f}"\n'


def k7_trace(motes: int, random: Random) -> Iterator[str]:
    """Motes in a row, each of which hears the nearest few on either side."""
    yield json.dumps({"node_count": motes, "channels": TRACE_CHANNELS}) + "\n"
    yield "datetime,src,dst,channel,mean_rssi,pdr,tx_count\n"
    for turn, channel in enumerate(TRACE_CHANNELS * TRACE_ROUNDS):
        at = datetime(2020, 1, 1) + timedelta(minutes=turn)
        for sender in range(motes):
            for hearer in range(max(0, sender - TRACE_REACH), min(motes, sender + TRACE_REACH + 1)):
                if hearer != sender:
                    pdr = random.uniform(0.6, 1)
                    yield f"{at},{sender},{hearer},{channel},{30 * pdr - 100:.1f},{pdr:.2f},100\n"


def labelled_rows(rows: int, random: Random) -> Iterator[str]:
    """Each attack shifts three features, by so little that the classes overlap."""
    yield ",".join(f"f{feature}" for feature in range(NUMERIC_FEATURES)) + ",kind,label\n"
    for _ in range(rows):
        label = max(0, random.randrange(-6, len(CLASSES)))
        values = [random.gauss(10, 2) for _ in range(NUMERIC_FEATURES)]
        if label:
            for feature in range(3 * label, 3 * label + 3):
                values[feature] += 5
        cells = [f"{value:.{3 * (feature % 2)}f}" for feature, value in enumerate(values)]
        yield f"{','.join(cells)},{random.choice(['data', 'hello', 'route'])},{CLASSES[label]}\n"

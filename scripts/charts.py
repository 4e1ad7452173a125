"""Line charts with intervals, as SVG."""

from collections.abc import Mapping, Sequence
from html import escape
from math import ceil, floor, log10
from pathlib import Path
from statistics import mean

from studies import half_width

WIDTH, HEIGHT, LEFT, TOP, PLOT_WIDTH, PLOT_HEIGHT = 680, 340, 64, 36, 420, 256
# Okabe and Ito's colours, with dashes for those who cannot tell them apart.
STYLES = [
    ("#0072b2", "none"),
    ("#d55e00", "7 3"),
    ("#009e73", "2 3"),
    ("#cc79a7", "10 3 2 3"),
    ("#e69f00", "4 4"),
    ("#56b4e9", "14 4"),
]

# Each x with the values of its runs.
Series = Mapping[float, Sequence[float]]


def draw(path: Path, title: str, x_label: str, lines: Mapping[str, Series]) -> None:
    """Draws each series' means, with their 95% intervals as a band."""
    points = {
        name: [(x, mean(ys), half_width(ys)) for x, ys in series.items() if ys]
        for name, series in lines.items()
    }
    every = [point for line in points.values() for point in line]
    xs, ys = ticks([x for x, _, _ in every]), ticks([y for _, y, _ in every])

    def at(x: float, y: float) -> tuple[str, str]:
        up = min(max((y - ys[0]) / (ys[-1] - ys[0]), 0), 1)
        across = (x - xs[0]) / (xs[-1] - xs[0])
        return f"{LEFT + PLOT_WIDTH * across:.1f}", f"{TOP + PLOT_HEIGHT * (1 - up):.1f}"

    def through(places: list[tuple[float, float]]) -> str:
        return " ".join(",".join(at(*place)) for place in places)

    def text(x: object, y: object, words: str, anchor: str = "middle") -> str:
        return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{escape(words)}</text>'

    middle = LEFT + PLOT_WIDTH // 2
    parts = [text(middle, 20, title), text(middle, HEIGHT - 10, x_label)]
    parts += [text(at(x, 0)[0], TOP + PLOT_HEIGHT + 18, f"{x:g}") for x in xs]
    for y in ys:
        parts.append(f'<polyline points="{through([(xs[0], y), (xs[-1], y)])}" stroke="#ddd"/>')
        parts.append(text(LEFT - 8, float(at(0, y)[1]) + 4, f"{y:g}", "end"))
    for index, (name, line) in enumerate(points.items()):
        colour, dashes = STYLES[index]
        band = [(x, y + off) for x, y, off in line] + [(x, y - off) for x, y, off in line[::-1]]
        pen = f'fill="none" stroke="{colour}" stroke-width="2" stroke-dasharray="{dashes}"'
        key_x, key_y = LEFT + PLOT_WIDTH + 16, TOP + 10 + 20 * index
        parts += [
            f'<polygon points="{through(band)}" fill="{colour}" opacity="0.12"/>',
            f'<polyline points="{through([(x, y) for x, y, _ in line])}" {pen}/>',
            f'<path d="M{key_x} {key_y}h32" {pen}/>',
            text(key_x + 38, key_y + 4, name, "start"),
        ]
    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" '
    head += 'font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="#fff"/>'
    path.write_text("\n".join([head, *parts, "</svg>\n"]), encoding="utf-8")


def ticks(numbers: list[float]) -> list[float]:
    """A few round numbers that span these."""
    low, high = min(numbers, default=0), max(numbers, default=0)
    high = high if high > low else low + 1
    power = 10.0 ** floor(log10((high - low) / 6))
    step = next(power * it for it in (1, 2, 5, 10) if (high - low) / (power * it) <= 6)
    return [step * it for it in range(floor(low / step), ceil(high / step) + 1)]

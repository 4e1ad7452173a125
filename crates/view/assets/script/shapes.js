// SVG path data. All marks of one kind go in one path, which is what keeps thousands quick to draw.

const tenth = (number) => Math.round(number * 10) / 10;
const xy = ([x, y]) => `${tenth(x)} ${tenth(y)}`;
const polyline = (points) => (points.length ? `M${points.map(xy).join("L")}` : "");
const segment = (from, to) => `M${xy(from)}L${xy(to)}`;
const box = ([x, y], side) => `M${xy([x - side / 2, y - side / 2])}h${tenth(side)}v${tenth(side)}h${-tenth(side)}z`;
const between = ([x1, y1], [x2, y2], part) => [x1 + (x2 - x1) * part, y1 + (y2 - y1) * part];
const distance = ([x1, y1], [x2, y2]) => Math.hypot(x2 - x1, y2 - y1);
const around = ([x, y], radius, angle) => [x + radius * Math.sin(angle), y - radius * Math.cos(angle)];
const regular = (corners, turn, scale) => (at, size) =>
  `${polyline(range(corners).map((corner) => around(at, scale * size, (2 * Math.PI * (corner + turn)) / corners)))}Z`;

// Each takes a centre and a radius. Roles differ in shape, so that colour is never needed.
const SHAPES = {
  circle([x, y], size) {
    const radius = tenth(size);
    return `M${xy([x - radius, y])}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0`;
  },
  square: regular(4, 0.5, 1.3),
  triangle: regular(3, 0, 1.4),
  diamond: regular(4, 0, 1.25),
  hexagon: regular(6, 0, 1.1),
  star: (at, size) => `${polyline(range(10).map((it) => around(at, size * (it % 2 ? 0.6 : 1.35), (it * Math.PI) / 5)))}Z`,
  cross: ([x, y], size) =>
    segment([x - size, y - size], [x + size, y + size]) + segment([x - size, y + size], [x + size, y - size]),
  arrow: ([x, y], size) => chevron([x - size, y], [x + size, y], 0.75, size),
  barredRing: (at, size) => SHAPES.circle(at, size) + segment(around(at, size, -Math.PI / 4), around(at, size, 0.75 * Math.PI)),
  corners: ([x, y], size) =>
    [[1, 1], [1, -1], [-1, 1], [-1, -1]]
      .map(([i, j]) => polyline([[x + i * size, y + (j * size) / 2], [x + i * size, y + j * size], [x + (i * size) / 2, y + j * size]]))
      .join(""),
};

// An arrowhead at `part` of the way from one point to another.
function chevron(from, to, part, size) {
  const [tip, heading] = [between(from, to, part), Math.atan2(to[0] - from[0], from[1] - to[1])];
  return polyline([around(tip, size, heading + 2.55), tip, around(tip, size, heading - 2.55)]);
}

// A bowed line, so that it is not taken for a radio link.
function bow(from, to) {
  const [x, y] = between(from, to, 0.5);
  const control = [x + (to[1] - from[1]) / 5, y - (to[0] - from[0]) / 5];
  return {
    path: `M${xy(from)}Q${xy(control)} ${xy(to)}`,
    at: (part) => between(between(from, control, part), between(control, to, part), part),
  };
}

// A wedge from a point to a round end.
function limb(from, to, radius) {
  const heading = Math.atan2(to[0] - from[0], from[1] - to[1]);
  const side = (at, reach, turn) => around(at, reach, heading + (turn * Math.PI) / 2);
  const cap = (reach, end) => `A${tenth(reach)} ${tenth(reach)} 0 0 1 ${xy(end)}`;
  const root = 1.8 * radius;
  return `${segment(side(from, root, -1), side(to, radius, -1))}${cap(radius, side(to, radius, 1))}L${xy(side(from, root, 1))}${cap(root, side(from, root, -1))}`;
}

// The convex hull, by Andrew's monotone chain.
function hull(points) {
  const turnsLeft = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0]);
  const half = (sorted) => {
    const chain = [];
    for (const point of sorted) {
      while (chain.length > 1 && !turnsLeft(chain.at(-2), chain.at(-1), point)) chain.pop();
      chain.push(point);
    }
    return chain;
  };
  const sorted = points.toSorted((a, b) => a[0] - b[0] || a[1] - b[1]);
  return `${polyline([...half(sorted), ...half(sorted.reverse())])}Z`;
}

const path = (style, data) => svg("path", { class: style, d: data });
const label = (style, [x, y], text) => svg("text", { class: style, x: tenth(x), y: tenth(y) }, text);

// A sample for a key. Each part is a style and a shape, with its size; a part with no shape is a line.
const swatch = (...parts) =>
  svg("svg", { class: "swatch", viewBox: "-12 -10 24 20", "aria-hidden": "true" },
    parts.map(([style, shape, size]) => path(style, shape ? SHAPES[shape]([0, 0], size) : "M-11 0H11")));

// Textures that tell areas apart without colour.
const hatches = () =>
  svg("svg", { id: "hatches", width: 0, height: 0, "aria-hidden": "true" },
    ["M-1 7L7-1", "M-1-1L7 7", "M0 3H6"].map((stroke, index) =>
      svg("pattern", { id: `hatch-${index + 1}`, width: 6, height: 6, patternUnits: "userSpaceOnUse" }, path("hatch", stroke))));

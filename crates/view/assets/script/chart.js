// A chart over the run's time. Its key gives the values at the pointer, or else at the slider.

const CHART = { left: 58, right: 14, top: 22, bottom: 24, height: 200 };
const TIME_STEPS = [1, 2, 5, 10, 15, 30]
  .flatMap((it) => [it, it * MINUTE])
  .concat([1, 2, 3, 6, 12].map((it) => it * HOUR), [1, 2, 5, 10, 20, 50, 100, 200, 500, 2000].map((it) => it * DAY))
  .sort((a, b) => a - b);

// `series()` gives objects with a `name`, a `style` and `points` of a time and a value. They are
// lines, unless `isStacked`. `rows()` gives the data to save.
function chart(view, { title, subtitle, series, rows, format, most, isStacked, runs = view.runs }) {
  let [pointed, shown, scale] = [null, [], null];
  const [plot, cursor] = [svg("g", {}), path("cursor", "")];
  const timeAt = (event) => scale.timeAt(event.clientX - drawing.getBoundingClientRect().left);
  const point = (time) => {
    pointed = time;
    view.set();
  };
  const drawing = svg("svg", {
    class: "chart", height: CHART.height, role: "img", "aria-label": `${title} over time`,
    onpointermove: (event) => point(timeAt(event)),
    onpointerleave: () => point(null),
    onclick: (event) => view.seek(timeAt(event), { isPlaying: false }),
  }, plot, cursor);
  const size = view.measure(drawing);
  view.watch(() => [size.width], () => {
    shown = series();
    const drawn = isStacked ? stacked(shown) : shown;
    const peak = Math.max(0, ...drawn.flatMap((it) => it.points.map(([, value]) => value || 0)));
    scale = chartScale(size.width, view.length, most?.() ?? peak);
    refill(plot, attackMarks(runs, scale), axes(scale, format), isStacked ? areas(drawn, scale) : lines(drawn, scale));
  });
  const time = () => pointed ?? view.time;
  view.watch(() => [time(), size.width], () => cursor.setAttribute("d", scale.upright(time())));
  const entry = ({ name, style, points }) => {
    const sample = isStacked ? swatch([`area ${style}`, "square", 7], [`texture ${style}`, "square", 7]) : swatch([`line ${style}`]);
    return keyEntry(sample, name, format(points.findLast(([at]) => at <= time())?.[1]));
  };
  const key = view.bind(html("div", { class: "key" }), () => [time(), size.width], () =>
    shown.length ? [html("span", { class: "when" }, `At ${clockTime(time())}`), shown.map(entry)] : html("span", { class: "when" }, "None"));
  return card([title, html("small", {}, subtitle)], [svgButton(title, () => drawing, () => `${title}: ${subtitle}`), csvButton(title, rows)], drawing, key);
}

function chartScale(width, length, peak) {
  const rawStep = (peak || 1) / 5;
  const power = 10 ** Math.floor(Math.log10(rawStep));
  const step = power * [1, 2, 5, 10].find((it) => it * power >= rawStep * 0.999);
  const steps = Math.ceil((peak || 1) / step - 1e-6);
  const [across, floor] = [Math.max(1, width - CHART.left - CHART.right), CHART.height - CHART.bottom];
  const timeStep = TIME_STEPS.find((it) => (across * it) / length >= 64) ?? length;
  const x = (time) => CHART.left + (across * time) / length;
  const y = (value) => floor - ((floor - CHART.top) * value) / (step * steps);
  return {
    length, x, y,
    at: ([time, value]) => [x(time), y(value)],
    timeAt: (pixel) => clamp((length * (pixel - CHART.left)) / across, 0, length),
    upright: (time) => segment([x(time), CHART.top], [x(time), floor]),
    values: range(steps + 1).map((it) => it * step),
    times: range(Math.floor(length / timeStep) + 1).map((it) => it * timeStep),
  };
}

function axes({ x, y, values, times, length }, format) {
  const stamp = (time) => (times[1] >= DAY ? `${time / DAY}d` : clockTime(time));
  return [
    path("grid", values.map((value) => segment([x(0), y(value)], [x(length), y(value)])).join("")),
    values.map((value) => label("tick end", [x(0) - 8, y(value) + 4], format(value))),
    times.map((time) => label(`tick ${x(length) - x(time) < 12 ? "end" : "middle"}`, [x(time), y(0) + 18], stamp(time))),
  ];
}

// A band while any attack lasts, and a line where each starts, named if there is room.
function attackMarks(runs, { x, y, length, upright }) {
  const attackers = runs.flatMap((run) => run.attackers).filter((it) => it.start_s < length);
  const starts = [...Map.groupBy(attackers, (it) => it.start_s)].sort((a, b) => a[0] - b[0]);
  const band = ([start, group]) => {
    const stop = Math.min(length, Math.max(...group.map((it) => it.stop_s ?? length)));
    return `${polyline([[x(start), CHART.top], [x(stop), CHART.top], [x(stop), y(0)], [x(start), y(0)]])}Z`;
  };
  let takenUntil = 0;
  const name = ([start, group]) => {
    const kinds = [...new Set(group.map((it) => it.kind))];
    const text = `◆ ${kinds.length > 2 ? `${kinds.length} kinds of attack` : kinds.join(", ")}`;
    if (x(start) < takenUntil) return null;
    takenUntil = x(start) + 6.5 * text.length;
    return label("attack-name", [Math.min(x(start) - 4, x(length) - 6 * text.length), CHART.top - 7], text);
  };
  return [path("attack-band", starts.map(band).join("")), path("attack-start", starts.map(([start]) => upright(start)).join("")), starts.map(name)];
}

const known = (points) => points.filter(([, value]) => Number.isFinite(value));

const lines = (series, scale) => series.map(({ style, points }) => path(`line ${style}`, polyline(known(points).map(scale.at))));

const stacked = (series) =>
  series.map((it, index) => ({
    ...it,
    points: it.points.map(([time], at) => [time, sum(series.slice(0, index + 1).map((below) => below.points[at][1] || 0))]),
  }));

// The tallest first, so that each is covered by those below it.
const areas = (series, scale) =>
  series.toReversed().map(({ style, points }) => {
    const outline = polyline([[points[0][0], 0], ...points, [points.at(-1)[0], 0]].map(scale.at));
    return [path(`area ${style}`, outline), path(`texture ${style}`, outline)];
  });

// The page of a sweep. Each point has its `values`, and for each headline an estimate and a paired
// difference from the first point: a mean, a margin and a count, or null.

const ROWS_AT_FIRST = 60;

function showSweep(sweep) {
  const { keys, seeds, points, headlines, failures } = sweep;
  const failed = sum(points.map((point) => point.failed));
  const view = new View([]);
  showPage(keys.length ? `A sweep of ${listed(keys)}` : "A sweep over seeds",
    note(`${counted(points.length, "point")} × ${counted(seeds, "seed")} = ${counted(points.length * seeds, "run")}`),
    failed > 0 && html("div", { class: "callout wrong", role: "alert" },
      html("b", {}, `${counted(failed, "run")} failed, so the means may be biased.`), failures.map((why) => note(why))),
    html("section", { class: "answer" }, html("div", { class: "tiles" }, headlines.map((it, index) => extremes(sweep, it, index)))),
    pointTable(sweep, view),
    html("div", { class: "pairs sweep" }, headlines.map((it, index) => sweepFigure(sweep, it, index))),
    breakdown(sweep, view, "Detection by attack", "attackers caught, of those active", attackColumns(sweep)),
    breakdown(sweep, view, "Losses by cause", "share of readings", lossColumns(sweep)),
    listing("The study", sweep.study));
  view.paint();
}

const scaleOf = ({ unit }) => (unit === "%" ? 100 : 1);
const unitOf = ({ unit }) => (unit === "%" ? unit : ` ${unit}`);

// The span of a headline over the points, and where its ends are.
function extremes({ keys, points }, headline, index) {
  const mean = (point) => point.estimates[index][0] * scaleOf(headline);
  const sorted = points.filter((point) => point.estimates[index]).sort((a, b) => mean(a) - mean(b));
  if (!sorted.length) return null;
  const [low, high] = [sorted[0], sorted.at(-1)];
  const isFlat = rough(mean(low)) === rough(mean(high));
  const where = (word, point) => {
    const ties = sorted.filter((other) => mean(other) === mean(point));
    const shared = keys.flatMap((key, axis) => (ties.every((it) => it.values[axis] === point.values[axis]) ? [`${key.split(".").at(-1)} ${point.values[axis]}`] : []));
    return note(html("b", {}, `${word}: `), shared.join(", ") || counted(ties.length, "point"));
  };
  return html("div", { class: "tile" },
    html("h2", {}, headline.heading),
    html("p", { class: "value span" }, isFlat ? rough(mean(low)) : `${rough(mean(low))} – ${rough(mean(high))}`, html("small", {}, unitOf(headline))),
    isFlat ? note(sorted.length > 1 ? "About the same at every point with a value" : `From ${counted(low.estimates[index][2], "run")} of one point`) : [where("Least", low), where("Most", high)]);
}

// A row for each point, under its values. A long table shows its first rows until asked.
function pointRows({ keys, points }, view, caption, headings, cells) {
  const shown = view.showsAll ? points : points.slice(0, ROWS_AT_FIRST);
  const labels = (point) => (keys.length ? point.values : ["All"]);
  return [
    table(caption, [...(keys.length ? keys : ["Point"]), ...headings], shown.map((point) => [...labels(point), ...cells(point)]), keys.length || 1),
    shown.length < points.length && button(`Show all ${count(points.length)} points`, () => view.set({ showsAll: true })),
  ];
}

function pointTable(sweep, view) {
  const { headlines, seeds, points } = sweep;
  const cell = (estimate, headline) => {
    if (!estimate) return NOTHING;
    const [mean, margin] = estimate.slice(0, 2).map((it) => it == null ? null : it * scaleOf(headline));
    // Enough to show two digits of the margin.
    const size = margin || Math.abs(mean) / 10;
    const digits = [10, 1, 0.1].filter((limit) => size > 0 && size < limit).length;
    const written = (it) => it.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });
    const isClear = view.showsDifferences && margin != null && Math.abs(mean) > margin;
    return [
      html(isClear ? "b" : "span", {}, view.showsDifferences && mean > 0 && "+", written(mean), isClear && " *"),
      html("small", {}, margin != null && ` ± ${written(margin)}`, estimate[2] < seeds && ` (${estimate[2]})`),
    ];
  };
  const cells = (point) => [
    point.failed ? `${point.failed} of ${seeds} failed` : count(seeds),
    ...headlines.map((it, index) => cell((view.showsDifferences ? point.differences : point.estimates)[index], it)),
  ];
  const content = () => [
    pointRows(sweep, view, "Results by point", ["Runs", ...headlines.map((it) => `${it.heading} (${it.unit})`)], cells),
    note(view.showsDifferences ? "Each point less the first, seed by seed, ± its 95% interval. * The interval leaves out zero. " : "Means over runs, ± their 95% intervals. ",
      "(n): only n runs have a value."),
  ];
  const choices = [["means", "Means"], ["differences", "Less the first point"]];
  return card("Results by point",
    [points.length > 1 && menu("Show", choices, "means", (it) => view.set({ showsDifferences: it === "differences" })),
      csvButton("Results by point", () => estimateRows(sweep, range(headlines.length)))],
    view.bind(html("div", {}), () => [view.showsAll, view.showsDifferences], content));
}

// With the columns of summary.csv.
function estimateRows({ keys, points, headlines }, indices) {
  const cells = ([mean, margin, runs] = [null, null, 0]) => [mean, mean - (margin ?? NaN), mean + (margin ?? NaN), runs];
  return [
    [...keys, ...indices.flatMap((index) => ["", ".ci95_low", ".ci95_high", ".n"].map((it) => headlines[index].metric + it))],
    ...points.map((point) => [...point.values, ...indices.flatMap((index) => cells(point.estimates[index] ?? undefined))]),
  ];
}

// The figure is the one in the sweep's folder, which the style sheet fits to the theme.
function sweepFigure(sweep, { title, file, svg: source }, index) {
  if (!sweep.points.some((point) => point.estimates[index])) return null;
  const data = saveButton("CSV", title, () => saveCsv(file.replace(/\.svg$/, ""), estimateRows(sweep, [index])));
  if (!source) return card(title, data, note("This figure is too large for the page. It is beside it, as ", html("a", { href: file }, file), "."));
  const drawing = new DOMParser().parseFromString(source, "image/svg+xml").documentElement;
  // The card has the title.
  const { x, y, width, height } = drawing.viewBox.baseVal;
  drawing.querySelector("text").remove();
  drawing.setAttribute("viewBox", [x, y + 30, width, height - 30].join(" "));
  drawing.setAttribute("height", height - 30);
  drawing.style.minWidth = `${width * (width > 700 ? 0.7 : 0.55)}px`;
  const element = card(title, [saveButton("SVG", title, () => save(file, "image/svg+xml", source)), data],
    html("div", { class: "scroller imported", tabindex: 0, role: "region", "aria-label": title }, drawing));
  element.classList.toggle("wide", width > 700);
  return element;
}

// A column is a name, and the paths of the two means whose ratio it shows.
const lossColumns = ({ details }) =>
  details.filter((it) => it.startsWith("traffic.lost.")).map((it) => [lossCause(it.split(".").at(-1)), it, "traffic.generated"]);

const attackColumns = ({ details }) =>
  details.filter((it) => it.endsWith(".detected")).map((it) => [it.split(".").at(-2), it, it.replace(/detected$/, "active")]);

function breakdown(sweep, view, title, subtitle, columns) {
  const mean = (point, metric) => point.details[sweep.details.indexOf(metric)] ?? NaN;
  const used = columns.filter(([, part, whole]) => sweep.points.some((point) => mean(point, whole === "traffic.generated" ? part : whole) > 0));
  if (!used.length) return null;
  const shares = (point) => used.map(([, part, whole]) => mean(point, part) / mean(point, whole));
  const bar = (share) => [percent(share), html("span", { class: "bar" }, html("i", { style: `width:${100 * share || 0}%` }))];
  const names = used.map(([name]) => name);
  return card([title, html("small", {}, subtitle)],
    csvButton(title, () => [[...sweep.keys, ...names], ...sweep.points.map((point) => [...point.values, ...shares(point)])]),
    view.bind(html("div", {}), () => [view.showsAll], () => pointRows(sweep, view, title, names, (point) => shares(point).map(bar))));
}

// The card that holds the time slider, a map and a panel for each run, and their key.

function field(view) {
  const shadings = Object.entries(SHADINGS).filter(([, it]) => view.runs.some(it.suits));
  Object.assign(view, {
    shading: view.runs.some((run) => run.cells.length) ? "delivery" : "none",
    hidden: new Set(LAYERS.filter((layer) => layer.isHiddenAtFirst).map((layer) => layer.id)),
    speed: usualSpeed(view.length),
  });
  keepTime(view);
  const isAlone = view.runs.length === 1;
  const scenes = view.runs.map((run) => scene(run, view, isAlone));
  const shader = menu("Show", shadings.map(([id, it]) => [id, it.name]), view.shading, (shading) => view.set({ shading }));
  const element = card("The field", [shader, finder(view), isAlone && scenes[0].savers],
    view.runs.some((run) => !run.stage.is_outline) && transport(view),
    html("div", { class: `maps ${isAlone ? "alone" : "several"}` },
      scenes.map((it) => it.element),
      view.bind(html("div", { class: "key" }), () => [view.hidden, view.shading], () => fieldKey(view))),
    view.bind(html("div", {}), () => [], () => [...new Set(view.runs.flatMap(caveats))].map((text) => note(text))));
  element.classList.add("field");
  return element;
}

function scene(run, view, isAlone) {
  const map = fieldMap(run, view);
  const title = `${run.name} map`;
  const heading = () => `${run.name} at ${clockTime(Moment.of(run, view.time).time)}`;
  const savers = [svgButton(title, () => map.drawing, heading), csvButton(title, () => mapRows(Moment.of(run, view.time)))];
  const panel = view.bind(html("div", { class: "panel" }), () => [view.time, view.selected], () => {
    const moment = Moment.of(run, view.time);
    return inspection(moment, view) ?? [situation(moment), isAlone && story(moment, view)];
  });
  const header = !isAlone && html("header", {}, html("h3", {}, runName(run, view)), html("div", { class: "actions" }, savers));
  return { savers, element: html("div", { class: "scene" }, header, map.element, panel) };
}

// With the line that stands for it in charts.
const runName = (run, view) => [swatch([`line series-${view.runs.indexOf(run)}`]), run.name];

function fieldKey(view) {
  const shading = shadingOf(view, Moment.of(view.runs[0], view.time));
  const shade = (name, level) => keyEntry(swatch([`shaded shade-${level}`, "circle", 4 * shadeSize(level)]), name);
  const group = (layer) => {
    const entries = (layer.key ?? []).filter((it) => view.runs.some(it.suits)).map((it) => keyEntry(swatch(...it.sample), it.name));
    if (layer.isFixed || !entries.length) return entries;
    const toggle = () => view.set({ hidden: view.hidden.symmetricDifference(new Set([layer.id])) });
    const state = { class: "layer", "data-layer": layer.id, "aria-pressed": String(!view.hidden.has(layer.id)), title: "Show or hide" };
    return button(entries, toggle, state);
  };
  const layers = [...LAYERS.filter((it) => it.isFixed).reverse(), ...layersOf(view).filter((it) => !it.isFixed)];
  return [
    html("div", { class: "shades" }, shading && [html("span", { class: "when" }, SHADINGS[view.shading].name), shading.names.map(shade), shade("no data", "unknown")]),
    layers.map(group),
  ];
}

function caveats(run) {
  const { nodes, tracked, is_outline: isOutline } = run.stage;
  const drawn = run.attackers.length;
  const attackers = sum(Object.values(run.summary?.detection.by_attack ?? {}).map((it) => it.attackers));
  return [
    run.cells.length &&
      `${count(nodes)} motes are too many to draw, so each square sums up about ${count(nodes / run.cells.length)}. ` +
        `The ${count(tracked)} motes in the circles, round ${drawn ? "the first attackers of each kind" : "the first sink"}, are followed one by one: zoom in to see them.`,
    attackers > drawn && `The map has the first ${count(drawn)} of ${count(attackers)} attackers.`,
    run.abridged != null && `From ${clockTime(run.abridged)} some verdicts and other events are left out, to keep this page small. The totals and verdicts.csv have them all.`,
    isOutline && `${run.name} has no report of its own, so only its end is known.`,
  ].filter(Boolean);
}

// The map's data: a row for each mote that is followed, and for each cell.
function mapRows(moment) {
  const { run, still } = moment;
  const idOf = (mote) => run.motes[mote]?.id;
  const accounts = (track) => [
    run.motesIn(track), still.down[track], still.generated[track], still.delivered[track], still.handedOn[track],
    still.spent[track] * run.stage.joules_per_unit, run.chargeOf(track, still),
  ];
  const mote = (track) => {
    const attacker = run.attackerAt.get(track);
    return [
      still.at, idOf(track), ...moment.placeOf(track), moment.roleOf(track), attacker?.is_hidden ? null : attacker?.kind,
      idOf(moteIn(still.head, track)), idOf(moment.routes.get(track)?.to), ...accounts(track),
    ];
  };
  const cell = ({ x, y }, index) => [still.at, null, x, y, "cell", null, null, null, ...accounts(run.stage.tracked + index)];
  const headings = "time_s id x y role attack head next_hop motes down generated delivered handed_on spent_j battery_left";
  return [headings.split(" "), ...range(run.stage.tracked).map(mote), ...run.cells.map(cell)];
}

// One run's map.

// How near to a mote, in pixels, a tap selects it.
const TAP_REACH = 24;
const LABEL_SIDES = [[1, 0], [-1, 0], [0, -1], [0, 1], [0.7, -1], [-0.7, -1], [0.7, 1], [-0.7, 1]];

function fieldMap(run, view) {
  const drawing = svg("svg", {
    class: "map", tabindex: 0, role: "application",
    "aria-label": `Map of ${run.name}. Arrow keys choose a mote, plus and minus zoom, space plays, and Escape lets go.`,
    onkeydown(event) {
      const act = event.key in ARROWS ? () => stepToward(sheet(), ARROWS[event.key]) : keys[event.key];
      if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      act();
    },
  });
  const size = view.measure(drawing);
  const frame = () => projection(view, size);
  const sheet = () => sheetFor(run, view, frame());
  const keys = {
    "+": () => zoomBy(view, frame(), 1.6),
    "=": () => keys["+"](),
    "-": () => zoomBy(view, frame(), 1 / 1.6),
    "0": () => view.set({ zoom: 1, centre: null }),
    " ": () => togglePlay(view),
    Escape: () => view.set({ selected: null }),
  };
  steer(view, drawing, frame, (pixel) => {
    view.set({ selected: selectionAt(sheet(), pixel) });
    if (!sheet().isDetailed && view.selected?.id != null) reveal(run, view, selectedMote(run, view));
  });
  const inputs = () => [view.time, view.selected, view.hidden, view.shading, view.zoom, view.centre, size.width, size.height];
  view.watch(inputs, () => {
    drawing.classList.toggle("zoomed", view.zoom > 1);
    if (!size.width) return;
    const drawn = sheet();
    drawing.classList.toggle("dense", drawn.isDense);
    refill(drawing, drawMap(drawn));
  });
  const zoomer = html("div", { class: "zoomer" },
    [["+", "+", "Zoom in"], ["-", "−", "Zoom out"], ["0", "Fit", "Show the whole field"]].map(([key, text, purpose]) =>
      button(text, keys[key], { "aria-label": purpose, title: purpose })));
  return { drawing, element: html("div", { class: "map-frame" }, drawing, zoomer) };
}

// All that the layers draw with.
function sheetFor(run, view, frame) {
  const moment = Moment.of(run, view.time);
  const { width, height } = frame.bounds;
  const { nodes } = run.stage;
  // The second figure is for motes in a line.
  const spacing = frame.scale * Math.max(Math.sqrt((width * height) / nodes), Math.max(width, height) / nodes);
  const isDetailed = !run.cells.length || spacing >= LEAST_SPACING;
  const size = isDetailed ? clamp(spacing / 9, 1.4, 5) : 1.2;
  const [spots, paths, texts, named] = [[], new Map(), [], []];
  return {
    run, view, moment, frame, size, isDetailed, paths, texts, named,
    isDense: size < 1.6,
    large: clamp(2.3 * size, 4.5, 8.5),
    shading: shadingOf(view, moment),
    spot: (mote) => (spots[mote] ??= frame.toScreen(moment.placeOf(mote))),
    pen: (style, data) => paths.set(style, (paths.get(style) ?? "") + data),
    write: (style, at, text) => texts.push(label(style, at, text)),
    name: (at, text) => named.push([at, text]),
  };
}

function drawMap(sheet) {
  for (const layer of layersOf(sheet.view)) {
    if (!sheet.view.hidden.has(layer.id) && (sheet.isDetailed || !layer.needsDetail)) layer.draw(sheet);
  }
  drawSelection(sheet);
  drawNames(sheet);
  drawScale(sheet);
  return [svg("g", {}, [...sheet.paths].map(([style, data]) => path(style, data))), svg("g", {}, sheet.texts)];
}

function drawSelection({ run, view, moment, frame, pen, spot, large, named }) {
  const [mote, cell] = [selectedMote(run, view), run.cells[view.selected?.cell]];
  if (cell) pen("chosen", SHAPES.corners(frame.toScreen([cell.x, cell.y]), (run.stage.grid.side * frame.scale) / 2 + 2));
  if (mote == null) return;
  const passed = new Set();
  for (let route = moment.routes.get(mote); route && !passed.has(route); route = moment.routes.get(route.to)) {
    passed.add(route);
    pen("chosen way", segment(spot(route.from), spot(route.to)));
  }
  if (run.stage.range_m && !run.stage.is_schematic) pen("reach", SHAPES.circle(spot(mote), run.stage.range_m * frame.scale));
  pen("chosen", SHAPES.corners(spot(mote), 2.1 * large));
  named.unshift([spot(mote), `mote ${run.motes[mote].id}`]);
}

// Each name takes the first side of its mark where it covers no other name or named mark.
function drawNames({ frame, named, write, large }) {
  const taken = named.map(([at]) => [at, 1.4 * large, 1.4 * large]);
  for (const [[x, y], text] of named.filter(([at]) => frame.shows(at, 0))) {
    const [across, down, gap] = [3.4 * text.length, 7, 2.1 * large + 2];
    const isFree = ([left, top]) =>
      left > across && left < frame.width - across && top > down && top < frame.height - down &&
      taken.every(([at, width, height]) => Math.abs(at[0] - left) > width + across || Math.abs(at[1] - top) > height + down);
    const place = LABEL_SIDES.map(([i, j]) => [x + i * (gap + across), y + j * (gap + down)]).find(isFree);
    if (!place) continue;
    taken.push([place, across, down]);
    write("map-name", [place[0], place[1] + 4], text);
  }
}

function drawScale({ run, frame, pen, write }) {
  const foot = frame.height - 8;
  if (run.stage.is_schematic) return write("tick", [10, foot], "No places: rings are hops from the sink");
  const power = 10 ** Math.floor(Math.log10(100 / frame.scale));
  const metres = power * [5, 2, 1].find((it) => it * power * frame.scale <= 100.01);
  const end = 10 + metres * frame.scale;
  pen("ruler", polyline([[10, foot - 5], [10, foot], [end, foot], [end, foot - 5]]));
  write("tick", [end + 6, foot], withPrefix("m")(metres));
}

// The motes that can be seen, each with its `cost`, cheapest first.
function ranked({ run, isDetailed, spot }, cost) {
  const accused = run.docket.wronglyAccused;
  const isDrawn = (mote) => isDetailed || run.attackerAt.has(mote) || accused.has(mote);
  return range(run.motes.length).filter(isDrawn).map((mote) => ({ mote, cost: cost(spot(mote), mote) })).sort((a, b) => a.cost - b.cost);
}

function selectionAt(sheet, pixel) {
  const { run, frame, isDetailed, large } = sheet;
  // An attacker's mark is larger than the others.
  const [nearest] = ranked(sheet, (at, mote) => distance(at, pixel) - (run.attackerAt.has(mote) ? large / 2 : 0));
  if (nearest?.cost <= (isDetailed ? TAP_REACH : large)) return { id: run.motes[nearest.mote].id };
  const [x, y] = frame.toField(pixel);
  const cell = run.cells.findIndex((it) => Math.max(Math.abs(it.x - x), Math.abs(it.y - y)) <= run.stage.grid.side / 2);
  return cell < 0 ? null : { cell };
}

// Selects the nearest mote in a direction or, if none is selected, the one in the middle.
function stepToward(sheet, [east, north]) {
  const { run, view, frame, spot } = sheet;
  const chosen = selectedMote(run, view);
  const from = chosen == null ? [frame.width / 2, frame.height / 2] : spot(chosen);
  const [best] = ranked(sheet, (at, mote) => {
    const [right, up] = [at[0] - from[0], from[1] - at[1]];
    const [ahead, aside] = [right * east + up * north, Math.abs(right * north - up * east)];
    if (chosen == null) return distance(at, from);
    return ahead > 0 && mote !== chosen ? ahead + 2 * aside : Infinity;
  });
  if (!Number.isFinite(best?.cost)) return;
  if (frame.shows(spot(best.mote), -10)) view.set({ selected: { id: run.motes[best.mote].id } });
  else reveal(run, view, best.mote);
}

// Which part of the field the maps show, and the gestures that change it.

const MAP_MARGIN = 26;
const MOST_ZOOM = 400;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

// In metres: the box round everywhere that a mote of these runs has been.
function boundsOf(runs) {
  const boxes = runs.map(ownBounds);
  const [left, bottom] = [0, 1].map((side) => Math.min(...boxes.map((box) => box[side])));
  const [right, top] = [2, 3].map((side) => Math.max(...boxes.map((box) => box[side])));
  return { centre: [(left + right) / 2, (bottom + top) / 2], width: Math.max(1, right - left), height: Math.max(1, top - bottom) };
}

function ownBounds(run) {
  if (run.bounds?.version === run.version) return run.bounds.box;
  const box = [Infinity, Infinity, -Infinity, -Infinity];
  const include = (x, y, reach = 0) => {
    box[0] = Math.min(box[0], x - reach);
    box[1] = Math.min(box[1], y - reach);
    box[2] = Math.max(box[2], x + reach);
    box[3] = Math.max(box[3], y + reach);
  };
  const { tracked, metres_per_unit: unit, grid } = run.stage;
  run.motes.forEach(({ x, y }) => include(x, y));
  run.cells.forEach(({ x, y }) => include(x, y, grid.side / 2));
  for (const { movedX, movedY } of run.stills) {
    for (let mote = 0; mote < tracked; mote++) {
      if (movedX[mote] || movedY[mote]) include(run.motes[mote].x + movedX[mote] * unit, run.motes[mote].y + movedY[mote] * unit);
    }
  }
  run.bounds = { version: run.version, box };
  return box;
}

// Between metres, with north up, and the pixels of a map of this size.
function projection(view, { width, height }) {
  const bounds = boundsOf(view.runs);
  const room = (pixels) => Math.max(1, pixels - 2 * MAP_MARGIN);
  const scale = view.zoom * Math.min(room(width) / bounds.width, room(height) / bounds.height);
  const within = (axis, extent) => {
    const slack = view.zoom > 1 ? extent / 2 : 0;
    return clamp((view.centre ?? bounds.centre)[axis], bounds.centre[axis] - slack, bounds.centre[axis] + slack);
  };
  const centre = [within(0, bounds.width), within(1, bounds.height)];
  return {
    width, height, scale, centre, bounds,
    toScreen: ([x, y]) => [width / 2 + (x - centre[0]) * scale, height / 2 - (y - centre[1]) * scale],
    toField: ([x, y]) => [centre[0] + (x - width / 2) / scale, centre[1] - (y - height / 2) / scale],
    shows: ([x, y], slack = 20) => x > -slack && y > -slack && x < width + slack && y < height + slack,
  };
}

// The point under `pixel` stays there.
function zoomBy(view, frame, factor, pixel = [frame.width / 2, frame.height / 2]) {
  const zoom = clamp(view.zoom * factor, 1, MOST_ZOOM);
  view.set({ zoom, centre: between(frame.toField(pixel), frame.centre, view.zoom / zoom) });
}

// Drag to pan, pinch or hold Ctrl and scroll to zoom. A press that does not move is a `tap`.
function steer(view, element, frame, tap) {
  const pointers = new Map();
  let travelled = 0;
  const pixelOf = ({ clientX, clientY }) => {
    const { left, top } = element.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };
  element.onpointerdown = (event) => {
    if (!pointers.size) travelled = 0;
    pointers.set(event.pointerId, pixelOf(event));
    element.setPointerCapture(event.pointerId);
  };
  element.onpointermove = (event) => {
    const [was, now] = [pointers.get(event.pointerId), pixelOf(event)];
    if (!was) return;
    const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
    const { width, height, toField } = frame();
    pointers.set(event.pointerId, now);
    travelled += distance(was, now);
    if (other) zoomBy(view, frame(), distance(now, other) / distance(was, other) || 1, other);
    else view.set({ centre: toField([width / 2 + was[0] - now[0], height / 2 + was[1] - now[1]]) });
  };
  element.onpointerup = element.onpointercancel = (event) => pointers.delete(event.pointerId);
  element.onclick = (event) => travelled < 6 && tap(pixelOf(event));
  element.ondblclick = (event) => zoomBy(view, frame(), 2, pixelOf(event));
  const scroll = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    zoomBy(view, frame(), Math.exp(-clamp(event.deltaY, -40, 40) / 100), pixelOf(event));
  };
  element.addEventListener("wheel", scroll, { passive: false });
}

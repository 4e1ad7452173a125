// Choosing a mote, from anywhere in a page.

// In a field of cells, the map goes in far enough to show about this many radio ranges across.
const CLOSE_UP_RANGES = 11;

const selectedMote = (run, view) => run.byId.get(view.selected?.id);

// Selects a mote, and brings it into the map's frame.
const reveal = (run, view, mote) => view.set({ selected: { id: run.motes[mote].id }, ...closeUp(run, view, mote) });

function closeUp(run, view, mote) {
  const { width, height } = boundsOf(view.runs);
  const least = run.cells.length && mote < run.stage.tracked ? Math.max(width, height) / (CLOSE_UP_RANGES * (run.stage.range_m ?? 50)) : 1;
  return { zoom: Math.max(view.zoom, least), centre: Moment.of(run, view.time).placeOf(mote) };
}

// Scrolls the slider and the map into sight, unless the map is already.
function showField() {
  const { top, bottom } = document.querySelector(".map").getBoundingClientRect();
  if (top < 0 || bottom > innerHeight) document.querySelector(".field").scrollIntoView();
}

// With a `time`, the link also goes there, and to the map.
function moteLink(run, view, mote, time) {
  const go = () => {
    if (time != null) {
      view.seek(time, { isPlaying: false });
      showField();
    }
    reveal(run, view, mote);
  };
  return button(run.motes[mote].id, go, { class: "link" });
}

const moteLinks = (run, view, motes, most) => someOf(motes, most, (mote) => moteLink(run, view, mote));

function finder(view) {
  const find = ({ target }) => {
    const id = target.value.trim();
    const run = view.runs.find((it) => it.byId.has(id));
    const missing = view.runs[0].cells.length ? "The report follows no mote with that id." : "No mote has that id.";
    target.setCustomValidity(run || !id ? "" : missing);
    target.reportValidity();
    if (run) reveal(run, view, run.byId.get(id));
  };
  return html("input", { type: "search", placeholder: "Find a mote", "aria-label": "Find a mote by its id", size: 11, onchange: find });
}

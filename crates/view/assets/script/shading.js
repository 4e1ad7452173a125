// What the fill of motes and cells can show. Worse is both stronger and larger.

// Each scale gives a track's `value`, the four `edges` between its classes from best to worst, and
// the `format` of an edge.
const SHADINGS = {
  none: { name: "Role", suits: (run) => !run.cells.length },
  delivery: {
    name: "Readings delivered",
    suits: () => true,
    scale: ({ run, lately, still }) => ({
      value: (track) => run.deliveryOf(track, lately, still),
      edges: [0.98, 0.9, 0.7, 0.3],
      format: percent,
    }),
  },
  battery: {
    name: "Battery left",
    suits: (run) => run.motes.some((mote) => mote.battery_j),
    scale: ({ run, still }) => ({ value: (track) => run.chargeOf(track, still), edges: [0.8, 0.6, 0.4, 0.2], format: percent }),
  },
  power: {
    name: "Power drawn",
    suits: () => true,
    scale: ({ run, lately, still }, runs) => {
      const usual = median(runs.flatMap(meanPowers).filter(Number.isFinite));
      return { value: (track) => run.powerOf(track, lately, still), edges: [1.1, 1.5, 2.5, 5].map((it) => it * usual), format: watts };
    },
  },
  suspicion: {
    name: "Detector’s score",
    suits: (run) => run.hasIds && !run.cells.length && !run.stage.is_outline,
    scale: ({ still }) => ({ value: (track) => still.suspicion[track] / 100, edges: [0.1, 0.3, 0.5, 0.8], format: String }),
  },
};

const meanPowers = (run) =>
  range(run.tracks)
    .filter((track) => track >= run.stage.tracked || !run.motes[track].is_sink)
    .map((track) => run.powerOf(track, run.stills[0], run.stills.at(-1)));

// Null if nothing is shaded. `classOf` a track is 0 to 4, or "unknown".
function shadingOf(view, moment) {
  const scale = SHADINGS[view.shading].scale?.(moment, view.runs);
  if (!scale) return null;
  const { value, edges, format } = scale;
  const isRising = edges[0] <= edges[3];
  const classOf = (track) => {
    const level = value(track);
    return Number.isFinite(level) ? edges.filter((edge) => (isRising ? level >= edge : level < edge)).length : "unknown";
  };
  const [best, worst] = isRising ? ["under", "from"] : ["from", "under"];
  return { classOf, names: [`${best} ${format(edges[0])}`, ...edges.map((edge) => `${worst} ${format(edge)}`)] };
}

const shadeSize = (shade) => (shade === "unknown" ? 0.9 : 1 + 0.2 * shade);

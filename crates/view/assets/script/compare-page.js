// The page of several runs, side by side.

const inPoints = (change) => `${Number((100 * change).toFixed(1))} points`;
// A field of `outcomeOf`, its name, how it and a change in it are written, and which way is better.
const MEASURES = [
  ["active", "Active attackers", count, count, 0],
  ["caught", "Caught", count, count, 1],
  ["contained", "Contained", count, count, 1],
  ["delay", "Median time to catch", duration, duration, -1],
  ["accused", "Honest motes accused", count, count, -1],
  ["delivery", "Readings delivered", percent, inPoints, 1],
  ["destroyed", "Readings destroyed", count, count, -1],
  ["latency", "Mean delay (ms)", rough, rough, -1],
  ["spent", "Energy spent", joules, joules, -1],
  ["cost", "Share spent on the IDS", percent, inPoints, 0],
  ["lifetime", "First battery lasts", duration, duration, 1],
];

function showComparison(named) {
  const runs = named.map(([name, excerpt]) => new Recording(excerpt, name));
  const recorded = runs.filter((run) => !run.stage.is_outline);
  const view = Object.assign(new View(runs), { time: worstMoment(recorded[0] ?? runs[0]) });
  const verdict = (run) => html("div", { class: "tile" }, html("h2", {}, runName(run, view)), html("p", { class: "headline" }, headline(run)));
  showPage(listed(runs.map((run) => run.name)), note(`A comparison of ${runs.length} runs`),
    runs.map(cutShort),
    html("div", { class: "tiles several" }, runs.map(verdict)),
    html("div", { class: "pairs" }, scoreboard(view), differences(view)),
    field(view), trends(view), detection(view));
  view.paint();
}

function scoreboard(view) {
  const outcomes = view.runs.map((run) => outcomeOf(run.summary));
  const row = ([field, name, format, formatChange, better]) => [
    name,
    ...outcomes.map((outcome, index) => {
      const change = outcome[field] - outcomes[0][field];
      const size = formatChange(Math.abs(change));
      const merit = ["worse", "", "better"][1 + Math.sign(change * better)];
      const isShown = parseFloat(size) > 0 && format(outcome[field]) !== format(outcomes[0][field]);
      return [format(outcome[field]), isShown && html("small", { class: `change ${merit}` }, `${change > 0 ? "+" : "−"}${size}${merit && `, ${merit}`}`)];
    }),
  ];
  const rows = () => [["run", ...MEASURES.map(([field]) => field)], ...view.runs.map((run, index) => [run.name, ...MEASURES.map(([field]) => outcomes[index][field])])];
  return card("Results", csvButton("Results", rows), table("Results", ["", ...view.runs.map((run) => runName(run, view))], MEASURES.map(row)));
}

function differences(view) {
  const settings = view.runs.map((run) => settingsIn(run.stage.scenario));
  const keys = [...new Set(settings.flatMap((it) => [...it.keys()]))];
  const rows = keys.map((key) => [key, ...settings.map((it) => it.get(key) ?? NOTHING)]).filter(([, ...values]) => new Set(values).size > 1);
  return card("What differs", null,
    rows.length
      ? table("Settings that differ", ["Setting", ...view.runs.map((run) => runName(run, view))], rows)
      : note("The scenarios have the same settings."),
    note("Each is a single run, so a small difference may be luck. ", html("code", {}, "motewatch sweep"), " compares over many seeds, with intervals."));
}

// The values of a resolved scenario, as written, by the keys that `--set` takes.
function settingsIn(scenario) {
  const [settings, seen] = [new Map(), new Map()];
  let [prefix, key] = ["", null];
  for (const line of scenario.split("\n")) {
    const [, isList, section] = line.match(/^\[(\[?)([^\]]+)\]/) ?? [];
    const [, name, value] = line.match(/^([\w-]+) = (.*)/) ?? [];
    if (section) {
      seen.set(section, (seen.get(section) ?? -1) + 1);
      prefix = isList ? `${section}.${seen.get(section)}.` : `${section}.`;
    } else if (name) {
      settings.set((key = prefix + name), value.replace(/^"(.*)"$/, "$1"));
    } else if (key && /^[\s\]]/.test(line)) {
      settings.set(key, `${settings.get(key)} ${line.trim()}`);
    }
  }
  return settings;
}

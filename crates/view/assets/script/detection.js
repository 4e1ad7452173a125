// The detection table: by kind of attack, by attacker, and by the monitors' single decisions.

const MOST_ATTACKER_ROWS = 200;
const KIND_COLUMNS = [
  ["attackers", "Attackers", count],
  ["active", "Active", count],
  ["detected", "Caught", count],
  ["contained", "Contained", count],
  ["median_delay_s", "Median delay", duration],
  ["readings_captured", "Readings captured", count],
  ["readings_destroyed", "Readings destroyed", count],
];

function detection(view) {
  if (!view.runs.some(hasAttackers) && !view.runs.some((run) => run.hasIds)) return null;
  const isAlone = view.runs.length === 1;
  const scores = () =>
    view.runs
      .flatMap((run) => Object.entries(run.summary?.detection.by_attack ?? {}).map(([kind, score]) => ({ run, kind, score })))
      .sort((a, b) => a.kind.localeCompare(b.kind));
  const rows = () => [
    ["attack", "run", ...KIND_COLUMNS.map(([field]) => field)],
    ...scores().map(({ run, kind, score }) => [kind, run.name, ...KIND_COLUMNS.map(([field]) => score[field])]),
  ];
  const labels = (kind, run) => (isAlone ? [kind] : [kind, run]);
  const row = ({ run, kind, score }) => [...labels(kind, runName(run, view)), ...KIND_COLUMNS.map(([field, , format]) => format(score[field]))];
  const content = () => [
    scores().length > 0 && [
      table("Detection by attack", [...labels("Attack", "Run"), ...KIND_COLUMNS.map(([, name]) => name)], scores().map(row), isAlone ? 1 : 2),
      note("An attacker is active after ten hostile acts or a true verdict, caught by its first true verdict, and contained if it " +
        "did no harm in the last five minutes of its attack. Captured readings were handed to it; destroyed ones were lost to it."),
    ],
    view.runs.filter((run) => run.hasIds && run.summary).map((run) => decisions(run, isAlone)),
    isAlone && hasAttackers(view.runs[0]) && eachAttacker(view.runs[0], view),
  ];
  return card("Detection", view.runs.some(hasAttackers) && csvButton("Detection", rows), view.bind(html("div", {}), () => [], content));
}

function decisions(run, isAlone) {
  const { windows: { tp, fp, tn, fn }, roc_auc: area } = run.summary.detection;
  const flagged = (hits, misses, kind) => `${percent(hits / (hits + misses))} of ${count(hits + misses)} ${kind}`;
  const parts = [tp + fn > 0 && flagged(tp, fn, "hostile"), fp + tn > 0 && flagged(fp, tn, "harmless")].filter(Boolean);
  return parts.length > 0 && note(
    `${isAlone ? "Taking" : `In ${run.name}, taking`} each monitor’s window on each mote alone, the detector flagged ${parts.join(" and ")} ones. `,
    area != null && `The area under its ROC curve is ${area.toFixed(3)}.`);
}

function eachAttacker(run, view) {
  const row = ({ kind, motes, score, start_s: start }) => [
    kind,
    joined(motes.map((mote) => moteLink(run, view, mote, score.first_act_s ?? start)), " and "),
    clockTime(score.first_act_s),
    score.delay_s != null ? duration(score.delay_s) : score.active ? "missed" : "not active",
    score.contained ? "yes" : "no",
    ...[score.hostile_acts, score.readings_captured, score.readings_destroyed].map(count),
  ];
  const headings = ["Attack", "Mote", "First act", "Caught after", "Contained", "Hostile acts", "Captured", "Destroyed"];
  return disclosure("Each attacker",
    table("Each attacker", headings, run.attackers.slice(0, MOST_ATTACKER_ROWS).map(row), 2),
    run.attackers.length > MOST_ATTACKER_ROWS && note("The rest are in summary.json."));
}

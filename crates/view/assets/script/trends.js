// Delivery, losses, live motes and energy over time.

// Further causes of loss are drawn as one.
const MOST_CAUSES = 3;

// What happened between each still and the one before. Readings count when they meet their fate.
function periodsOf(run) {
  if (run.stage.is_outline) return [];
  return run.stills.slice(1).map(({ at, totals }, index) => {
    const { at: start, totals: before } = run.stills[index];
    const lost = Object.entries(totals.lost).map(([cause, total]) => [cause, total - (before.lost[cause] ?? 0)]);
    const [delivered, seconds] = [totals.delivered - before.delivered, at - start];
    return {
      at, seconds, delivered,
      lost: Object.fromEntries(lost),
      settled: delivered + sum(lost.map(([, number]) => number)),
      running: totals.running,
      spent: totals.spent_j,
      spentOnIds: totals.ids_j,
    };
  });
}

function trends(view) {
  const runs = view.runs.filter((run) => !run.stage.is_outline);
  if (!runs.length) return null;
  const isAlone = view.runs.length === 1;
  const line = (run, name, value, style = view.runs.indexOf(run)) => (
    { name: isAlone ? name : run.name, style: `series-${style}`, points: periodsOf(run).map((it) => [it.at, value(it)]) });
  const eachRun = (name, value) => () => runs.map((run) => line(run, name, value));
  const rows = (columns, of = runs) => () => [
    ["run", "time_s", ...Object.keys(columns)],
    ...of.flatMap((run) => periodsOf(run).map((it) => [run.name, it.at, ...Object.values(columns).map((value) => value(it))])),
  ];
  const delivery = (it) => it.delivered / it.settled;
  const causes = Object.fromEntries(Object.keys(LOSS_CAUSES).map((cause) => [cause, (it) => it.lost[cause]]));
  const worstLoss = () => Math.max(0.01, ...runs.flatMap(periodsOf).map((it) => 1 - delivery(it) || 0));
  const losses = (run) =>
    chart(view, {
      title: isAlone ? "Losses by cause" : `Losses in ${run.name}`, subtitle: "share of readings", format: percent, isStacked: true,
      runs: [run], most: worstLoss, series: () => lossSeries(run), rows: rows({ readings: (it) => it.settled, ...causes }, [run]),
    });
  const charts = [
    chart(view, {
      title: "Delivery", subtitle: "share of readings that arrive", format: percent, most: () => 1,
      series: eachRun("Delivered", delivery),
      rows: rows({ readings: (it) => it.settled, delivered: (it) => it.delivered, share: delivery }),
    }),
    isAlone ? losses(runs[0]) : chart(view, {
      title: "Readings destroyed", subtitle: "share dropped by attackers", format: percent,
      series: eachRun("", (it) => it.lost.attack / it.settled),
      rows: rows({ readings: (it) => it.settled, destroyed: (it) => it.lost.attack }),
    }),
    chart(view, {
      title: "Live motes", subtitle: "neither dead nor switched off", format: count,
      most: () => Math.max(5, ...runs.map((run) => run.stage.nodes)),
      series: eachRun("Running", (it) => it.running), rows: rows({ running: (it) => it.running }),
    }),
    chart(view, {
      title: "Energy", subtitle: "spent by all motes so far", format: joules,
      series: () => [
        ...eachRun("In all", (it) => it.spent)(),
        ...(isAlone && runs[0].hasIds ? [line(runs[0], "On the IDS", (it) => it.spentOnIds, 1)] : []),
      ],
      rows: rows({ spent_j: (it) => it.spent, ids_j: (it) => it.spentOnIds }),
    }),
  ];
  return html("div", { class: "pairs" }, charts, !isAlone && runs.map(losses));
}

// Attacks at the bottom, and then the other causes by size.
function lossSeries(run) {
  const [periods, { lost }] = [periodsOf(run), run.stills.at(-1).totals];
  const others = Object.keys(lost).filter((cause) => cause !== "attack" && lost[cause]).sort((a, b) => lost[b] - lost[a]);
  const named = others.length > MOST_CAUSES ? others.slice(0, MOST_CAUSES - 1) : others;
  const groups = [lost.attack ? ["attack"] : [], ...named.map((cause) => [cause]), others.slice(named.length)];
  const series = (group, index) => ({
    name: group.length > 1 ? "Other causes" : lossCause(group[0]),
    style: `loss-${index}`,
    points: periods.map((it) => [it.at, sum(group.map((cause) => it.lost[cause])) / it.settled]),
  });
  return groups.flatMap((group, index) => (group.length ? [series(group, index)] : []));
}

// The page of one run, finished or live.

// `status` says how a live run stands.
function showRun(run, view, status) {
  const { nodes, seed, protocol, detector, isolates, duration_s: planned } = run.stage;
  const traits = () => [
    counted(nodes, "mote"),
    run.hasEnded || planned ? duration(run.length) : "until a battery is flat",
    { static: "static routes" }[protocol] ?? protocol.toUpperCase(),
    run.hasIds ? `${detector} detector${isolates ? "" : ", not acted on"}` : "no IDS",
    `seed ${seed}`,
  ];
  const subtitle = view.bind(html("p", { class: "note" }), () => [status?.()], () => [status?.(), traits().join(" · ")]);
  const warning = view.bind(html("div", {}), () => [], () => cutShort(run));
  showPage(run.name, subtitle,
    warning, answer(run, view), field(view), trends(view), detection(view), clusterCard(run, view),
    listing("The scenario, with every default", run.stage.scenario));
  view.paint();
}

const cutShort = (run) =>
  run.hasEnded && !run.summary.complete &&
  html("p", { class: "callout wrong", role: "alert" }, html("b", {}, `${run.name} was cut short. `), `Its results cover only the first ${duration(run.summary.simulated_s)}.`);

function showReport(excerpt) {
  const run = new Recording(excerpt);
  showRun(run, Object.assign(new View([run]), { time: worstMoment(run) }));
}

// The panel when a mote or a cell is selected.

const MOST_VERDICTS = 4;
const MOST_RULINGS = 2;
const SPARK = { width: 280, height: 30 };

// Null if nothing of this run is selected.
function inspection(moment, view) {
  const { run } = moment;
  const [mote, cell] = [selectedMote(run, view), run.cells[view.selected?.cell]];
  if (mote == null && !cell) return null;
  const track = cell ? run.stage.tracked + view.selected.cell : mote < run.stage.tracked ? mote : null;
  const title = cell ? `A cell of ${counted(cell.motes, "mote")}` : `Mote ${run.motes[mote].id}`;
  return html("div", { class: "inspector" },
    html("header", {}, html("h3", { "aria-live": "polite" }, title), button("Close", () => view.set({ selected: null }))),
    !cell && [identity(moment, view, mote), verdictsOn(moment, view, mote)],
    track == null ? note("In a field this large, this mote’s traffic and energy are in nodes.csv.") : accountsOf(moment, view, track));
}

function identity(moment, view, mote) {
  const { run, still } = moment;
  const attacker = run.attackerAt.get(mote);
  const isTracked = mote < run.stage.tracked;
  const [head, watchers] = [isTracked ? moteIn(still.head, mote) : null, moment.watchersOf(mote)];
  const traits = [
    (isTracked || run.motes[mote].is_sink) && ROLE_NAMES[moment.roleOf(mote)],
    moment.isDown(mote) && "dead or off",
    isTracked && still.agent[mote] > 0 && "hosts an agent",
    head != null && head !== mote && ["in the cluster of ", moteLink(run, view, head)],
    `address ${run.motes[mote].address}`,
  ];
  return [
    note(joined(traits.filter(Boolean), " · ")),
    attacker && misdeeds(moment, attacker),
    watchers.length > 0 && note("Watched by ", moteLinks(run, view, watchers, 6)),
  ];
}

function misdeeds(moment, attacker) {
  const { kind, score, is_hidden: isHidden } = attacker;
  const forged = moment.run.docket.forgedBy(attacker, moment.time);
  const state = moment.isAttacking(attacker) ? "attacking now" : "lying low for now";
  return html("div", { class: "callout hostile" },
    html("b", {}, isHidden ? `Honest, but a hidden ${kind} radio is beside it` : `${capital(kind)}, ${state}`),
    facts([
      ["First hostile act", clockTime(score.first_act_s)],
      ["Caught", score.delay_s == null ? "no" : `after ${duration(score.delay_s)}`],
      ["Readings destroyed, in all", count(score.readings_destroyed)],
      forged.length && ["Poses as", someOf(forged, 4, (name) => name.address)],
    ]));
}

function verdictsOn({ run, time }, view, mote) {
  const verdicts = run.docket.concerning(mote, run.attackerAt.get(mote));
  if (!verdicts.length) return run.hasIds && [html("h4", {}, "Verdicts"), note("None names this mote.")];
  // Those that say why are worth the room.
  const shown = verdicts.toSorted((a, b) => !a.rulings.length - !b.rulings.length).slice(0, MOST_VERDICTS).sort((a, b) => a.at_s - b.at_s);
  return [
    html("h4", {}, "Verdicts"),
    shown.map((verdict) => verdictCard(run, view, verdict, time)),
    verdicts.length > shown.length && note(`And ${count(verdicts.length - shown.length)} more, in verdicts.csv.`),
  ];
}

function verdictCard(run, view, verdict, time) {
  const named = ({ mote, address }) => (mote == null ? `false address ${address}` : ["mote ", moteLink(run, view, mote)]);
  const subject = verdict.names.length > 1 ? ["the link between ", joined(verdict.names.map(named), " and ")] : named(verdict.names[0]);
  const truth = isCollateral(run, verdict) ? "True verdict on the stolen address of " : verdict.isTrue ? "True verdict on " : "Wrong verdict on ";
  const by = (mote) => mote != null && [run.motes[mote].is_sink ? ", by sink " : ", by mote ", moteLink(run, view, mote)];
  return html("div", { class: `callout verdict ${verdict.isTrue ? "right" : "wrong"}${verdict.at_s > time ? " ahead" : ""}` },
    html("b", {}, truth, subject),
    note("At ", button(clockTime(verdict.at_s), () => view.seek(verdict.at_s), { class: "link" }), by(verdict.by),
      verdict.wasLifted && `; lifted at ${clockTime(verdict.until)}`),
    verdict.rulings.slice(0, MOST_RULINGS).map((ruling) =>
      html("blockquote", {}, ruling.evidence, ruling.by !== verdict.by && html("small", {}, ` (${clockTime(ruling.at_s)}`, by(ruling.by), ")"))));
}

function accountsOf(moment, view, track) {
  const { run, still, lately } = moment;
  const { joules_per_unit: unit, is_outline: isOutline, threshold } = run.stage;
  const isCell = track >= run.stage.tracked;
  const next = moment.routes.get(track);
  const spark = (name, format, value, options) => !isOutline && sparkline(moment, name, format, value, options);
  const isJudged = !isCell && run.stills.some((it) => it.suspicion[track] > 0);
  const isSending = run.stills.at(-1).generated[track] > 0;
  return [
    isJudged && spark("Detector’s score", rough, (_, to) => to.suspicion[track] / 100, { most: 1, limit: threshold }),
    html("h4", {}, `Traffic by ${clockTime(still.at)}`),
    facts([
      [isCell ? "Readings delivered" : "Own readings delivered", isSending ? `${count(still.delivered[track])} of ${count(still.generated[track])}` : "none counted"],
      !isOutline && ["Readings handed on", count(still.handedOn[track])],
      next && ["Next hop", [moteLink(run, view, next.to), next.captor && `, into the ${next.captor.kind}`]],
      isCell && ["Dead or off", count(still.down[track])],
    ]),
    isSending && spark("Delivered", percent, (from, to) => run.deliveryOf(track, from, to), { most: 1 }),
    spark("Readings handed on each minute", rough, (from, to) => (MINUTE * (to.handedOn[track] - from.handedOn[track])) / (to.at - from.at)),
    html("h4", {}, `Energy by ${clockTime(still.at)}`),
    facts([
      ["Spent", joules(still.spent[track] * unit)],
      run.hasIds && ["Of that, on the IDS", joules(still.spentOnIds[track] * unit)],
      !isOutline && ["Battery left", run.batteryOf(track) == null ? "on mains" : percent(run.chargeOf(track, still))],
      isOutline && ["Mean power", watts(run.powerOf(track, lately, still))],
    ]),
    spark(isCell ? "Power of a mote" : "Power", watts, (from, to) => run.powerOf(track, from, to)),
  ];
}

// `value` is of the time between two stills. The number beside the line is its value now.
function sparkline({ run, index, time }, name, format, value, { most, limit } = {}) {
  const points = run.stills.map((still, at) => [still.at, value(run.stillBefore(at, DELIVERY_MEMORY), still)]);
  const drawn = known(points);
  const peak = most ?? (Math.max(0, ...drawn.map(([, it]) => it)) || 1);
  const at = ([when, level]) => [(SPARK.width * when) / (run.length || 1), 5 + (SPARK.height - 6) * (1 - level / peak)];
  const level = (height) => polyline([[0, height], [run.length, height]].map(at));
  return html("div", { class: "spark" },
    html("span", {}, name), html("b", {}, format(points[index][1])),
    svg("svg", { viewBox: `0 0 ${SPARK.width} ${SPARK.height}`, preserveAspectRatio: "none", "aria-hidden": "true" },
      path("grid", level(0)),
      drawn.length > 0 && path("wash", polyline([[drawn[0][0], 0], ...drawn, [drawn.at(-1)[0], 0]].map(at))),
      limit != null && path("attack-start", level(limit)),
      path("line series-0", polyline(drawn.map(at))),
      path("cursor", polyline([[time, 0], [time, peak]].map(at)))));
}

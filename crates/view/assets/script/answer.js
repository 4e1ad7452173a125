// What was caught, how fast, who was wrongly accused and what it cost.

// The headline figures of a summary.
function outcomeOf({ traffic, energy, detection }) {
  const kinds = Object.values(detection.by_attack);
  const total = (field) => sum(kinds.map((kind) => kind[field]));
  const delays = detection.attackers.map((it) => it.delay_s).filter((it) => it != null);
  // A page lists only so many attackers, and the delays of some would be no median of all.
  const isWhole = delays.length > 0 && delays.length === total("detected");
  return {
    attackers: total("attackers"), active: total("active"), caught: total("detected"), contained: total("contained"),
    delay: isWhole ? median(delays) : NaN,
    slowest: isWhole ? Math.max(...delays) : NaN,
    accused: detection.honest_accused,
    delivery: traffic.generated ? traffic.pdr : NaN,
    destroyed: traffic.lost.attack,
    latency: traffic.delivered ? traffic.mean_delay_ms : NaN,
    spent: energy.spent_j,
    cost: energy.ids_j / energy.spent_j,
    lifetime: (energy.worst_mote?.projected_days ?? NaN) * DAY,
  };
}

function headline(run) {
  const { attackers, active, caught, delay, accused, delivery, destroyed } = outcomeOf(run.summary);
  const arrived = Number.isFinite(delivery) ? `${percent(delivery)} of readings arrived` : "no readings were sent";
  const wrongs = `${accused ? counted(accused, "honest mote") : "no honest mote"} ${accused > 1 ? "were" : "was"} accused`;
  const soFar = (sentence) => (run.hasEnded ? capital(sentence) : `So far, ${sentence}`);
  if (!active) {
    const peace = attackers ? "no attacker has been active" : "there was no attack";
    return soFar(run.hasIds ? `${peace}, ${wrongs}, and ${arrived}.` : `${peace}, and ${arrived}.`);
  }
  if (!run.hasIds) return soFar(`with no IDS, ${counted(active, "attacker")} destroyed ${counted(destroyed, "reading")}, and ${arrived}.`);
  const speed = Number.isFinite(delay) ? `${caught > 1 ? ", typically" : ""} in ${duration(delay)}` : "";
  return `${soFar(`${whoWas(caught, active)} caught${speed}.`)} ${capital(wrongs)}.`;
}

function whoWas(caught, active) {
  if (active === 1) return caught ? "the attacker was" : "the attacker was not";
  if (caught === active) return active === 2 ? "both attackers were" : `all ${count(active)} attackers were`;
  return `${caught ? count(caught) : "none"} of ${count(active)} attackers ${caught > 1 ? "were" : "was"}`;
}

function answer(run, view) {
  return view.bind(html("section", { class: "answer" }), () => [], () => {
    if (!run.summary) return html("p", { class: "headline" }, "The run is starting…");
    return [html("p", { class: "headline" }, headline(run)), html("div", { class: "tiles" }, tiles(run, view))];
  });
}

function tiles(run, view) {
  const { traffic, energy, detection } = run.summary;
  const it = outcomeOf(run.summary);
  const tile = (name, value, unit, ...detail) =>
    html("div", { class: "tile" }, html("h2", {}, name), html("p", { class: "value" }, value, html("small", {}, unit)), note(detail));
  const missed = Object.entries(detection.by_attack).filter(([, kind]) => kind.detected < kind.active);
  const accused = [...run.docket.wronglyAccused];
  const lifetime = Number.isFinite(it.lifetime) && `First battery flat in ${duration(it.lifetime)}.`;
  // Those spend nearly as much with no IDS at all.
  const isWakeful = energy.mean_duty_cycle > 0.99 && energy.by_state_j.listen > it.spent / 2;
  return [
    it.attackers > 0 && tile("Caught", count(it.caught), ` of ${count(it.active)}`,
      run.hasIds && missed.length > 0 && `Missed: ${missed.map(([name, kind]) => `${count(kind.active - kind.detected)} ${name}`).join(", ")}. `,
      run.hasIds ? it.caught > 0 && `${count(it.contained)} contained. ` : "There is no IDS. ",
      it.attackers > it.active && `${count(it.attackers - it.active)} more ${run.hasEnded ? "hardly acted" : "not yet active"}.`),
    it.attackers > 0 && run.hasIds && tile("How fast", duration(it.delay), "",
      Number.isFinite(it.delay) ? `Median, from the first hostile act. Slowest: ${duration(it.slowest)}.` : it.caught ? "See each kind, below." : "Nobody has been caught."),
    run.hasIds && tile("Wrongly accused", count(it.accused), ` of ${count(detection.honest)}`,
      accused.length ? [accused.length > 1 ? "Motes " : "Mote ", someOf(accused, 4, ([mote, verdict]) => moteLink(run, view, mote, verdict.at_s)), ". "] : it.accused === 0 && "No verdict was wrong. ",
      detection.collateral > 0 && `${count(detection.collateral)} cut off by a stolen address.`),
    tile("Delivered", percent(it.delivery), "",
      `Of ${counted(traffic.generated, "reading")}. `, it.attackers > 0 && `Attackers destroyed ${it.destroyed ? count(it.destroyed) : "none"}.`),
    run.hasIds
      ? tile("Cost of the IDS", percent(it.cost), " of energy", `${joules(energy.ids_j)} of ${joules(it.spent)}${isWakeful ? ", on radios that never sleep" : ""}. `, lifetime)
      : tile("Energy", joules(it.spent), "", lifetime),
  ];
}

// The panel when nothing is selected: how things stand, and what happened when.

const MOST_CHAPTERS = 80;
// More would crowd the attackers out.
const MOST_WRONGS = 12;

function situation(moment) {
  const { run, still, lately, time } = moment;
  if (run.stage.is_outline) return note("As it ended. Choose a mote for its totals.");
  const delivered = still.totals.delivered - lately.totals.delivered;
  const lost = sum(Object.values(still.totals.lost)) - sum(Object.values(lately.totals.lost));
  const captured = [...moment.routes.values()].filter((route) => route.captor).length;
  const started = run.attackers.filter((it) => it.start_s <= time).length;
  const gauge = (value, words) => html("div", {}, html("b", {}, value), html("span", {}, words));
  return html("div", { class: "situation" },
    gauge(percent(delivered / (delivered + lost)), "of readings arriving"),
    hasAttackers(run) && gauge(count(captured), `${run.cells.length ? "followed " : ""}motes routed into an attacker`),
    hasAttackers(run) && gauge(`${count(run.attackers.filter((it) => it.caught <= time).length)} of ${count(started)}`, "attackers caught"),
    !hasAttackers(run) && gauge(count(still.totals.running), "motes running"));
}

function story({ run, time }, view) {
  if (run.story?.version !== run.version) run.story = { version: run.version, chapters: chaptersOf(run) };
  const { chapters } = run.story;
  const item = ({ at, sample, text, mote }) => {
    const go = () => {
      view.seek(at, { isPlaying: false });
      if (mote != null) reveal(run, view, mote);
    };
    const content = [html("time", {}, clockTime(at)), swatch(sample), html("span", {}, text)];
    return html("li", { class: at > time ? "ahead" : null }, button(content, go));
  };
  return [
    html("h3", {}, "What happened"),
    html("ol", { class: "story" }, chapters.slice(0, MOST_CHAPTERS).map(item)),
    chapters.length > MOST_CHAPTERS && note(`And ${count(chapters.length - MOST_CHAPTERS)} later events.`),
    note(chapters.length ? "Choose an event, or any mote on the map." : "No attack, verdict or death so far. Choose any mote on the map."),
  ];
}

function chaptersOf(run) {
  const idOf = (mote) => run.motes[mote].id;
  const firstStill = (test) => run.stills.find(test)?.at;
  const attacks = (when, verb, style) =>
    [...Map.groupBy(run.attackers, (it) => `${it[when]} ${it.kind}`).values()].map(([first, ...others]) => ({
      at: first[when],
      sample: [style, "diamond", 5.5],
      text: others.length ? `${others.length + 1} ${first.kind} attacks ${verb}` : `A ${first.kind} attack ${verb}s`,
      mote: first.motes[0],
    }));
  const catches = run.attackers.map(({ caught, kind, motes, score }) => ({
    at: caught,
    sample: ["caught", "barredRing", 6],
    text: `${capital(kind)} ${motes.map(idOf).join("–")} is caught after ${duration(score.delay_s)}`,
    mote: motes[0],
  }));
  const wrongs = [...run.docket.wronglyAccused].slice(0, MOST_WRONGS).map(([mote, { at_s: at }], index) => {
    const later = index === MOST_WRONGS - 1 && run.summary.detection.honest_accused - MOST_WRONGS;
    const text = `Mote ${idOf(mote)} is wrongly accused${later > 0 ? `, and later ${count(later)} more` : ""}`;
    return { at, sample: ["accused", "circle", 6], text, mote };
  });
  const { first_death_s: first, half_death_s: half } = run.summary?.energy ?? {};
  const chapters = [
    { at: firstStill((still) => still.role.includes(ROLES.indexOf("patrol"))), sample: ["patrol", "triangle", 4.5], text: "The first patrols are at their posts" },
    ...attacks("start_s", "start", "attacker"),
    ...attacks("stop_s", "stop", "attacker idle"),
    ...catches,
    ...wrongs,
    { at: first, sample: ["dead", "cross", 3.5], text: "The first mote dies" },
    { at: half, sample: ["dead", "cross", 3.5], text: "Half the motes are dead" },
  ];
  return chapters.filter(({ at }) => at != null && at <= run.reached).sort((a, b) => a.at - b.at);
}

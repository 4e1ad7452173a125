// The time slider and its buttons.

// Marks on the slider that are closer than this share of its length are drawn once.
const MARK_SPACING = 1 / 80;

function transport(view) {
  const seekTo = (time) => view.seek(time, { isPlaying: false });
  const slider = html("input", {
    type: "range", min: 0, step: "any", "aria-label": "Time",
    oninput: () => seekTo(slider.valueAsNumber),
    onkeydown(event) {
      if (event.key === " ") togglePlay(view);
      else if (event.key in ARROWS) {
        const { period } = view.runs[0];
        seekTo(period * (Math.round(view.time / period) + sum(ARROWS[event.key])));
      } else return;
      event.preventDefault();
    },
  });
  const readout = html("output", { class: "time", "aria-live": "off" });
  view.watch(() => [view.time], () => {
    Object.assign(slider, { max: view.length, value: view.time });
    slider.setAttribute("aria-valuetext", clockTime(view.time));
    refill(readout, html("b", {}, clockTime(view.time)), ` / ${clockTime(view.length)}`);
  });
  const speeds = () => [...new Set([...speedsFor(view.length), view.speed])].map((it) => [it, `${count(it)}×`]);
  return html("div", { class: "transport" },
    view.bind(html("div", { class: "buttons" }), () => [view.isPlaying, view.isFollowing], () => transportButtons(view)),
    html("div", { class: "slider" }, view.bind(html("div", { class: "marks", "aria-hidden": "true" }), () => [], () => sliderMarks(view)), slider),
    readout,
    view.bind(html("div", { class: "speed" }), () => [], () => menu("Speed", speeds(), view.speed, (it) => view.set({ speed: Number(it) }))));
}

function transportButtons(view) {
  const isRunning = view.isPlaying || view.isFollowing;
  const icon = (data) => svg("svg", { class: "icon", viewBox: "0 0 12 12", "aria-hidden": "true" }, path("", data));
  const first = firstAttack(view);
  const jump = () => {
    view.seek(first.time, { isPlaying: false });
    view.set(closeUp(first.run, view, first.attacker.motes[0]));
    showField();
  };
  const play = () => {
    togglePlay(view);
    showField();
  };
  const follow = () => view.set({ time: view.reached, isFollowing: true, isPlaying: false });
  return [
    button(isRunning ? [icon("M2 1h3v10H2zM7 1h3v10H7z"), "Pause"] : [icon("M2 1l9 5-9 5z"), "Play"], play, { id: "play", class: "primary" }),
    view.runs.some((run) => run.attackers.length) && button("First attack", jump, { id: "first-attack", disabled: !first }),
    !view.runs[0].hasEnded && button(view.isFollowing ? "Following" : "Follow", follow, { id: "follow", "aria-pressed": String(view.isFollowing) }),
  ];
}

function sliderMarks(view) {
  const all = (times) => view.runs.flatMap(times).filter((time) => time <= view.length);
  const marks = (times, part) => {
    const places = new Map(times.map((time) => [Math.round(time / view.length / MARK_SPACING), time / view.length]));
    return [...places.values()].map((place) => html("span", { style: `left:${100 * place}%` }, swatch(part)));
  };
  return [
    html("i", { style: `width:${(100 * view.reached) / view.length}%` }),
    marks(all((run) => [...run.docket.wronglyAccused.values()].map((it) => it.at_s)), ["accused", "circle", 5]),
    marks(all((run) => run.attackers.map((it) => it.caught)), ["caught", "barredRing", 5]),
    marks(all((run) => run.attackers.map((it) => it.start_s)), ["attacker", "diamond", 5.5]),
  ];
}

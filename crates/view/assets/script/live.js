// Follows a run as it goes. The page holds all that it is sent, so it outlives the program.

const LIVE_STATES = {
  waiting: "Waiting for the run",
  live: "Live",
  ended: "The run has ended",
  lost: "Connection lost",
};

function showLive(address) {
  let [state, run, view] = ["waiting", null, null];
  const badge = () => html("span", { class: `badge ${state}`, id: "status", role: "status" }, LIVE_STATES[state]);
  const placeholder = document.body.appendChild(html("main", {}, html("p", { class: "note" }, badge())));
  const source = new EventSource(address);
  const pending = [];
  source.onopen = () => pending.splice(0);
  source.onmessage = ({ data }) => {
    const excerpt = JSON.parse(data);
    pending.push(excerpt);
    if (!excerpt.is_up_to_date) return;
    state = excerpt.has_ended ? "ended" : "live";
    // Hanging up also tells the program that it need not wait for this viewer.
    if (excerpt.has_ended) source.close();
    // Another run is now served at this address.
    if (run && pending.some(({ stage }) => stage && JSON.stringify(stage) !== JSON.stringify(run.stage))) return location.reload();
    run ??= new Recording(pending.shift());
    pending.splice(0).forEach((it) => run.absorb(it));
    if (!view) {
      view = Object.assign(new View([run]), { time: run.hasEnded ? worstMoment(run) : run.reached, isFollowing: !run.hasEnded });
      placeholder.remove();
      showRun(run, view, badge);
    }
    view.set(view.isFollowing ? { time: run.reached, isFollowing: !run.hasEnded } : {});
  };
  source.onerror = () => {
    state = "lost";
    view?.set();
  };
}

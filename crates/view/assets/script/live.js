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
  source.onmessage = ({ data }) => {
    const excerpt = JSON.parse(data);
    state = excerpt.has_ended ? "ended" : "live";
    // Hanging up also tells the program that it need not wait for this viewer.
    if (excerpt.has_ended) source.close();
    if (run && excerpt.stage && JSON.stringify(excerpt.stage) !== JSON.stringify(run.stage)) {
      // Another run is now served at this address.
      location.reload();
    } else if (run) {
      run.absorb(excerpt);
      view.set(view.isFollowing ? { time: run.reached, isFollowing: !run.hasEnded } : {});
    } else {
      run = new Recording(excerpt);
      view = Object.assign(new View([run]), { time: run.reached, isFollowing: !run.hasEnded });
      placeholder.remove();
      showRun(run, view, badge);
    }
  };
  source.onerror = () => {
    state = "lost";
    view?.set();
  };
}

// What is true of a run at one time.

// A route is drawn if it has carried a reading within this many intervals between readings. Shares
// delivered are taken over the second figure.
const ROUTE_MEMORY = 2;
const DELIVERY_MEMORY = 3;

class Moment {
  // The map, the panel and the cluster all ask for the same one.
  static of(run, time) {
    if (run.moment?.asked !== time || run.moment.version !== run.version) run.moment = new Moment(run, time);
    return run.moment;
  }

  constructor(run, asked) {
    const time = run.stage.is_outline ? run.reached : Math.min(asked, run.reached);
    const index = run.indexAt(time);
    Object.assign(this, { run, asked, time, index, version: run.version });
    this.still = run.stills[index];
    this.previous = run.stills[Math.max(0, index - 1)];
    this.next = run.stills[index + 1] ?? this.still;
    this.lately = run.stillBefore(index, DELIVERY_MEMORY);
    // How far it is from this still to the next.
    this.part = (time - this.still.at) / (this.next.at - this.still.at) || 0;
    this.verdicts = run.docket.inForce(time);
    this.caught = new Set(this.verdicts.flatMap((verdict) => verdict.guilty));
    this.routes = this.findRoutes();
  }

  placeOf(mote) {
    const { x, y } = this.run.motes[mote];
    if (mote >= this.run.stage.tracked) return [x, y];
    const { still, next, part } = this;
    const [east, north] = between([still.movedX[mote], still.movedY[mote]], [next.movedX[mote], next.movedY[mote]], part);
    return [x + east * this.run.stage.metres_per_unit, y + north * this.run.stage.metres_per_unit];
  }

  // A hidden attacker stays where the motes beside it started.
  placesOf(attacker) {
    const start = (mote) => [this.run.motes[mote].x, this.run.motes[mote].y];
    return attacker.motes.map((mote) => (attacker.is_hidden ? start(mote) : this.placeOf(mote)));
  }

  roleOf(mote) {
    if (this.run.motes[mote].is_sink) return "sink";
    return mote < this.run.stage.tracked ? ROLES[this.still.role[mote]] : "sensor";
  }

  isDown(mote) {
    return mote < this.run.stage.tracked && this.still.down[mote] > 0;
  }

  isAttacking({ start_s: start, stop_s: stop, bursts_s: bursts }) {
    if (this.time < start || this.time >= (stop ?? Infinity)) return false;
    return !bursts || (this.time - start) % sum(bursts) < bursts[0];
  }

  // The members of each cluster, by its head.
  get clusters() {
    const clusters = new Map();
    for (let mote = 0; mote < this.run.stage.tracked; mote++) {
      const head = moteIn(this.still.head, mote);
      if (head != null && !this.isDown(mote)) fileUnder(clusters, head, mote);
    }
    return clusters;
  }

  watchersOf(mote) {
    const isWatching = (monitor) =>
      this.roleOf(monitor) === "patrol" && !this.isDown(monitor) && this.run.docket.watchedBy(monitor, this.time).includes(mote);
    return [...this.run.docket.watches.keys()].filter(isWatching);
  }

  // By sender. `load` is in motes' worth of readings, and `captor` the attacker that the route leads to.
  findRoutes() {
    const { run, still } = this;
    const earlier = run.stillBefore(this.index, ROUTE_MEMORY);
    const intervals = (still.at - earlier.at) / run.stage.reading_interval_s;
    const routes = new Map();
    for (let from = 0; from < run.stage.tracked; from++) {
      const [to, handed] = [moteIn(still.nextHop, from), still.handedOn[from] - earlier.handedOn[from]];
      if (to == null || !handed || still.down[from]) continue;
      const tunnel = run.attackers[still.tunnel[from] - 1];
      routes.set(from, { from, to, load: handed / intervals, tunnel: tunnel && this.isAttacking(tunnel) ? tunnel : null });
    }
    routes.forEach((route) => this.trace(route, routes));
    return routes;
  }

  trace(first, routes) {
    const trail = [];
    let [route, captor] = [first, null];
    // Marking as it goes ends the walk at a loop.
    for (; route && route.captor === undefined && !captor; route = routes.get(route.to)) {
      route.captor = null;
      trail.push(route);
      const host = this.run.attackerAt.get(route.to);
      captor = route.tunnel ?? (host && !host.is_hidden && this.isAttacking(host) ? host : null);
    }
    for (const step of trail) step.captor = captor ?? route?.captor ?? null;
  }
}

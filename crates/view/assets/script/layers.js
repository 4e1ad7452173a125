// What is drawn on a map, from the bottom up.
//
// A layer has entries for the `key`, each of which switches it on and off, and `draw`s with a
// sheet: the moment, the frame, and a pen that gathers path data by style.

const ROLE_MARKS = {
  sensor: ["circle", 1], head: ["square", 1.25], patrol: ["triangle", 1.25], sink: ["hexagon", 2.1],
};
const ROLE_NAMES = { sensor: "Sensor", head: "Cluster head", patrol: "Patrol", sink: "Sink" };
const roleSample = (role) => [role, ROLE_MARKS[role][0], 3.4 * ROLE_MARKS[role][1]];
const CLUSTER_TINTS = 5;
// Routes are thicker from these many motes' worth of readings.
const LOADS = [4, 16];
// With fewer pixels than this between motes, only their cells are drawn.
const LEAST_SPACING = 9;
const MOST_NAMED_ATTACKERS = 24;
const MOST_NAMED_SINKS = 4;

// At two pixels across it looks like a circle, and is much quicker to draw.
const speck = (at, size) => box(at, 1.7 * size);

const hasAny = (column) => (run) => run.stills.some((still) => still[column].some(Boolean));
const hasAttackers = (run) => run.attackers.length > 0;

const LAYERS = [
  {
    id: "cells",
    key: [{ name: "Followed mote by mote", sample: [["followed", "circle", 7]], suits: (run) => run.cells.length > 0 }],
    isFixed: true,
    draw({ run, frame, pen, shading, isDetailed }) {
      const side = run.stage.grid?.side * frame.scale;
      run.cells.forEach((cell, index) => {
        const centre = frame.toScreen([cell.x, cell.y]);
        const style = `cell shade-${shading?.classOf(run.stage.tracked + index)}`;
        if (frame.shows(centre, side)) pen(style, box(centre, side));
      });
      for (const style of isDetailed ? ["followed wide", "clearing"] : ["followed"]) {
        for (const { x, y, radius } of run.stage.neighbourhoods) pen(style, SHAPES.circle(frame.toScreen([x, y]), radius * frame.scale));
      }
    },
  },
  {
    id: "rings",
    draw({ run, frame, pen }) {
      const radii = new Set(run.stage.is_schematic ? run.motes.map(({ x, y }) => Math.round(Math.hypot(x, y))) : []);
      for (const radius of radii) pen("grid", SHAPES.circle(frame.toScreen([0, 0]), radius * frame.scale));
    },
  },
  {
    id: "regions",
    isHiddenAtFirst: true,
    key: [{ name: "Workers’ regions", sample: [["region", "square", 7]], suits: hasAny("region") }],
    draw({ run, frame, pen, write, spot }) {
      const { region } = run.stills.at(-1);
      const place = (track) => {
        const cell = run.cells[track - run.stage.tracked];
        return cell ? frame.toScreen([cell.x, cell.y]) : spot(track);
      };
      for (const [index, tracks] of Map.groupBy(range(run.tracks), (track) => region[track])) {
        const places = tracks.map(place);
        pen("region", hull(places));
        write("region-name", [0, 1].map((axis) => sum(places.map((it) => it[axis])) / places.length), `Worker ${index}`);
      }
    },
  },
  {
    id: "clusters",
    needsDetail: true,
    key: [{ name: "Cluster", sample: [["cluster tint-0", "star", 6.5]], suits: hasAny("head") }],
    // Their tints would be taken for shading.
    isUnshaded: true,
    // Radio links are too uneven for clusters to have tidy borders, so each reaches out from its head.
    draw({ moment, frame, pen, spot, size, isDense }) {
      if (isDense) return;
      [...moment.clusters].forEach(([head, members], index) => {
        const limbs = members.filter((mote) => frame.shows(spot(mote), 200)).map((mote) => limb(spot(head), spot(mote), 3.2 * size));
        pen(`cluster tint-${index % CLUSTER_TINTS}`, limbs.join(""));
      });
    },
  },
  {
    id: "routes",
    needsDetail: true,
    key: [
      { name: "Route, thicker if busier", sample: [["route load-1"]], suits: hasAny("nextHop") },
      { name: "Route into an attacker", sample: [["captured load-1"], ["captured arrow", "arrow", 5]], suits: (run) => hasAttackers(run) && hasAny("nextHop")(run) },
    ],
    draw({ moment, frame, pen, spot, size, isDense }) {
      const routes = [...moment.routes.values()];
      for (const { from, to, load, tunnel, captor } of [...routes.filter((it) => !it.captor), ...routes.filter((it) => it.captor)]) {
        const [start, end] = [spot(from), spot(to)];
        if (!frame.shows(start, 200) && !frame.shows(end, 200)) continue;
        const mouths = tunnel && moment.placesOf(tunnel).map(frame.toScreen).sort((a, b) => distance(a, start) - distance(b, start));
        const legs = mouths ? [[start, mouths[0]], [mouths.at(-1), end]] : [[start, end]];
        for (const leg of legs) {
          pen(`${captor ? "captured" : "route"} load-${LOADS.filter((it) => load >= it).length}`, segment(...leg));
          if (captor && distance(...leg) > (isDense ? 24 : 14)) pen("captured arrow", chevron(...leg, 0.58, clamp(1.7 * size, 4, 7)));
        }
      }
    },
  },
  {
    id: "motes",
    key: [
      ...Object.entries(ROLE_NAMES).map(([role, name]) => ({
        name,
        sample: [roleSample(role)],
        suits: (run) => ["sensor", "sink"].includes(role) || run.stills.some((still) => still.role.includes(ROLES.indexOf(role))),
      })),
      { name: "Dead or off", sample: [["dead", "cross", 3.5]], suits: hasAny("down") },
    ],
    isFixed: true,
    draw({ run, moment, frame, pen, name, spot, size, shading, isDetailed, isDense }) {
      const sinks = range(run.motes.length).filter((mote) => run.motes[mote].is_sink);
      if (sinks.length <= MOST_NAMED_SINKS) sinks.forEach((sink) => name(spot(sink), "sink"));
      run.motes.forEach(({ is_sink: isSink }, mote) => {
        if (!(isDetailed || isSink) || !frame.shows(spot(mote))) return;
        if (moment.isDown(mote)) return pen("dead", SHAPES.cross(spot(mote), size));
        const role = moment.roleOf(mote);
        const [shape, scale] = ROLE_MARKS[role];
        const shade = isSink || !shading ? null : mote < run.stage.tracked ? shading.classOf(mote) : "unknown";
        const draw = isDense && role === "sensor" ? speck : SHAPES[shape];
        pen(shade == null ? role : `shaded shade-${shade}`, draw(spot(mote), size * scale * shadeSize(shade ?? 0)));
      });
    },
  },
  {
    id: "agents",
    needsDetail: true,
    key: [{ name: "Agent, and its last move", sample: [["agent-move"], ["agent", "star", 5]], suits: hasAny("agent") }],
    draw({ run, moment, frame, pen, spot, size }) {
      const { previous, still, next, part } = moment;
      const perch = (mote) => around(spot(mote), 2.4 * size, Math.PI / 4);
      const arrival = (before, after, mote) => (before.agent[mote] !== after.agent[mote] ? moteIn(after.agent, mote) : null);
      const motes = range(run.stage.tracked).filter((mote) => frame.shows(spot(mote), 100));
      const leaving = new Set(part > 0 ? motes.map((mote) => arrival(still, next, mote)) : []);
      for (const mote of motes) {
        const [came, coming] = [arrival(previous, still, mote), part > 0 ? arrival(still, next, mote) : null];
        const origin = part > 0 ? coming : came;
        const move = origin != null && bow(perch(origin), perch(mote));
        if (move) pen("agent-move", move.path);
        const isHere = still.agent[mote] && !still.down[mote] && !leaving.has(mote);
        if (coming != null || isHere) pen("agent", SHAPES.star(coming != null ? move.at(part) : perch(mote), 1.15 * size));
      }
    },
  },
  {
    id: "attackers",
    key: [
      { name: "Attacker", sample: [["attacker", "diamond", 6]], suits: hasAttackers },
      { name: "Lying low", sample: [["attacker idle", "diamond", 5.5]], suits: hasAttackers },
      { name: "False identity", sample: [["ghost", "circle", 4]], suits: (run) => run.docket.forgeries.size > 0 },
      { name: "Tunnel", sample: [["tunnel"], ["tunnel-bore"]], suits: (run) => run.attackers.some((it) => it.motes.length > 1) },
    ],
    draw(sheet) {
      const { run, moment, frame, pen, name, large } = sheet;
      const sited = run.attackers.map((it) => [it, moment.placesOf(it).map(frame.toScreen)]);
      for (const [attacker, [mouth, far]] of sited.filter(([, places]) => places.length > 1)) {
        const styles = moment.isAttacking(attacker) ? ["tunnel", "tunnel-bore"] : ["tunnel idle"];
        for (const style of styles) pen(style, bow(mouth, far).path);
      }
      const shown = sited.filter(([, places]) => places.some((place) => frame.shows(place)));
      for (const [attacker, places] of shown) {
        if (sheet.isDetailed && places.length) drawIdentities(sheet, attacker, places[0]);
        for (const place of places) {
          pen(moment.isAttacking(attacker) ? "attacker" : "attacker idle", SHAPES.diamond(place, large));
          if (shown.length <= MOST_NAMED_ATTACKERS) name(place, attacker.kind);
        }
      }
    },
  },
  {
    id: "verdicts",
    key: [
      ...[["Caught and isolated", true], ["Caught", false]].map(([name, isolates]) => (
        { name, sample: [["caught", "barredRing", 7]], suits: (run) => run.hasIds && hasAttackers(run) && (run.stage.isolates ?? true) === isolates })),
      { name: "Verdict expired", sample: [["caught expired", "circle", 7]], suits: (run) => run.docket.verdicts.some((it) => it.isTrue && it.wasLifted) },
      { name: "Wrongly accused", sample: [["accused", "circle", 7]], suits: (run) => run.docket.wronglyAccused.size > 0 },
      { name: "Cut off by a stolen address", sample: [["collateral", "square", 7]], suits: (run) => run.summary?.detection.collateral > 0 },
    ],
    draw({ run, moment, frame, pen, spot, large }) {
      for (const attacker of run.attackers.filter((it) => it.caught <= moment.time)) {
        const holds = moment.caught.has(attacker.index) || run.stage.is_outline;
        const [style, shape] = holds ? ["caught", SHAPES.barredRing] : ["caught expired", SHAPES.circle];
        for (const place of moment.placesOf(attacker)) pen(style, shape(frame.toScreen(place), 1.75 * large));
      }
      for (const verdict of moment.verdicts) {
        const motes = motesNamedBy(verdict);
        if (isCollateral(run, verdict)) pen("collateral", SHAPES.square(spot(motes[0]), 1.3 * large));
        if (verdict.isTrue) continue;
        for (const mote of motes) pen("accused", SHAPES.circle(spot(mote), 1.4 * large));
        if (motes.length > 1) pen("accused link", polyline(motes.map(spot)));
      }
    },
  },
];

const layersOf = (view) => LAYERS.filter((layer) => !layer.isUnshaded || view.shading === "none");

// A true verdict on an honest mote's address, which an attacker has stolen.
function isCollateral(run, verdict) {
  const [{ mote }, other] = verdict.names;
  return verdict.isTrue && !other && mote != null && (run.attackerAt.get(mote)?.is_hidden ?? true);
}

// Each forged address orbits its forger, struck out once a verdict names it.
function drawIdentities({ run, moment, pen, spot, large }, attacker, place) {
  const names = run.docket.forgedBy(attacker, moment.time);
  names.forEach(({ address, mote }, index) => {
    const orbit = around(place, 2.9 * large, (2 * Math.PI * (index + 0.5)) / names.length);
    pen("ghost-tie", segment(place, orbit) + (mote != null && moment.isAttacking(attacker) ? segment(orbit, spot(mote)) : ""));
    pen("ghost", SHAPES.circle(orbit, 0.55 * large));
    if (moment.verdicts.some((it) => it.subject === address)) pen("struck", SHAPES.cross(orbit, 0.55 * large));
  });
}

// One cluster: its head, patrols and members, who watches whom, and its slice of the ontology if
// the base has built one.

function clusterCard(run, view) {
  if (!run.hasIds) return null;
  const drawing = svg("svg", { class: "graph", role: "img", "aria-label": "The cluster as a graph. The table beside it says the same." });
  const size = view.measure(drawing);
  const shown = () => shownCluster(run, view);
  const inputs = () => [run.indexAt(view.time), view.selected, size.width];
  view.bind(drawing, inputs, () => size.width > 0 && shown() && clusterGraph(shown(), view, size));
  const choose = (head) => reveal(run, view, Number(head));
  const chooser = view.bind(html("span", {}), inputs, () => {
    const options = shown()?.heads.map((head) => [head, run.motes[head].id]);
    return options && menu("Head", options, shown().head, choose);
  });
  const heading = () => `The cluster of mote ${run.motes[shown().head].id} at ${clockTime(shown().moment.time)}`;
  const element = card(
    view.bind(html("span", {}), () => [], () => (run.docket.slices.size ? "The ontology of a cluster" : "A cluster")),
    [chooser, svgButton("Cluster", () => drawing, heading), csvButton("Cluster", () => clusterRows(shown()))],
    html("div", { class: "cluster-view" },
      html("div", {}, drawing, view.bind(html("div", { class: "key" }), inputs, () => shown() && clusterKey(shown()))),
      view.bind(html("div", { class: "cluster-table" }), inputs, () => shown() && clusterTable(shown(), view))));
  view.watch(inputs, () => (element.hidden = !shown()));
  return element;
}

// That of the selected mote, or else of the first attacker, or else the largest. Before any cluster
// has formed, it is as it first will be.
function shownCluster(run, view) {
  const asked = [run.version, run.indexAt(view.time), view.selected];
  if (run.cluster?.asked.every((it, index) => it === asked[index])) return run.cluster.shown;
  const formed = run.stills.find((still) => still.head.some(Boolean) && still.role.some(Boolean));
  const moment = formed && new Moment(run, Math.max(formed.at, run.stills[asked[1]].at));
  const clusters = [...(moment?.clusters ?? [])];
  const holding = (mote) => clusters.find(([, members]) => members.includes(mote));
  const wanted = [selectedMote(run, view), run.attackers[0]?.motes[0]].map(holding).find(Boolean);
  const [head, members] = wanted ?? clusters.toSorted((a, b) => b[1].length - a[1].length)[0] ?? [];
  const slice = run.docket.sliceOf(head, moment?.time);
  const shown = members && { moment, head, slice, heads: clusters.map(([it]) => it).sort((a, b) => a - b), ...(slice ? fromSlice(slice) : fromWatches(moment, members)) };
  run.cluster = { asked, shown };
  return shown;
}

// Both give `nodes`, and `ties` of a kind between two motes, the patrol first.
function fromWatches(moment, members) {
  const ties = members.flatMap((mote) => moment.watchersOf(mote).map((monitor) => ["watches", monitor, mote]));
  const node = (mote) => ({ mote, role: moment.roleOf(mote), isOutsider: !members.includes(mote) });
  // A patrol of another cluster is drawn only for a member that no patrol of this one watches.
  const withPatrol = (it) => {
    const watchers = tiedTo({ ties }, "watches", it.mote);
    return { ...it, patrol: watchers.find((mote) => members.includes(mote)) ?? watchers[0] };
  };
  const nodes = members.map(node).map(withPatrol);
  const helpers = new Set(nodes.map((it) => it.patrol).filter((mote) => mote != null && !members.includes(mote)));
  return { nodes: [...nodes, ...[...helpers].map(node)], ties };
}

function fromSlice({ concepts, members, equals, siblings }) {
  const nodes = concepts.map(([mote, role, energy, hops, patrol, membership, similarity], index) => (
    { mote, role: ROLES[role], isOutsider: index >= members, energy, hops, patrol: concepts[patrol]?.[0], membership, similarity }));
  const pairs = (kind, list) => list.map((pair) => [kind, ...pair.map((index) => nodes[index].mote)]);
  const charges = nodes.filter((it) => it.patrol != null).map((it) => ["watches", it.patrol, it.mote]);
  const ties = [...pairs("sibling", siblings), ...pairs("equal", equals), ...charges];
  const real = nodes.filter((it) => it.mote != null);
  return { nodes: real, ties: ties.filter((tie) => !tie.includes(null)), forged: nodes.length - real.length };
}

const tiedTo = ({ ties }, kind, mote) =>
  ties.filter(([it, one, other]) => it === kind && (other === mote || (one === mote && kind !== "watches"))).map(([, one, other]) => (other === mote ? one : other));

// Each mote's ring, as a share of the radius, and its angle. The head is in the middle, patrols
// are round it and the others outside, in the order in which they lie round the head in the field.
function seating({ moment, head, nodes }) {
  const home = moment.placeOf(head);
  const bearing = ({ mote }) => Math.atan2(...moment.placeOf(mote).map((it, axis) => it - home[axis]));
  const others = nodes.filter((it) => it.mote !== head).sort((a, b) => a.isOutsider - b.isOutsider || bearing(a) - bearing(b));
  const patrols = others.filter((it) => it.role === "patrol" && (!it.isOutsider || others.some(({ patrol }) => patrol === it.mote)));
  const rest = others.filter((it) => !patrols.includes(it));
  const isCharge = (node) => patrols.some((patrol) => patrol.mote === node.patrol);
  // Each patrol has a sector, with an empty seat at its end, for its sensors.
  const sectors = patrols.map(({ mote }) => [...rest.filter((it) => it.patrol === mote), null]);
  const outer = [...sectors.flat(), ...rest.filter((it) => !isCharge(it))];
  const angle = (seat) => Math.PI * ((2 * seat + 1) / outer.length - 1);
  const middle = (index) => sectors.slice(0, index).flat().length + (sectors[index].length - 2) / 2;
  return [
    [head, 0, Math.PI],
    ...patrols.map(({ mote }, index) => [mote, 0.55, angle(middle(index))]),
    ...outer.flatMap((node, seat) => (node ? [[node.mote, 1, angle(seat)]] : [])),
  ];
}

function clusterGraph(cluster, view, { width, height }) {
  const { moment: { run }, head, nodes } = cluster;
  const radius = Math.min(width, height) / 2 - 34;
  const seats = new Map(seating(cluster).map(([mote, ring, angle]) => [mote, { at: around([width / 2, height / 2], ring * radius, angle), angle }]));
  const chosen = selectedMote(run, view);
  // All the equals and siblings at once would be a blur.
  const ties = [
    ...nodes.filter((it) => it.role === "patrol" && !it.isOutsider).map((it) => ["leads", head, it.mote]),
    ...cluster.ties.filter((tie) => seats.has(tie[1]) && (tie[0] === "watches" || tie.includes(chosen))),
  ];
  const line = ([, one, other]) => segment(seats.get(one).at, seats.get(other).at);
  const emphasis = (tie) => (!seats.has(chosen) ? "" : tie.slice(1).includes(chosen) ? "strong" : "weak");
  const node = ({ mote, role, isOutsider }) => {
    const [{ at, angle }, [shape, scale], { id }] = [seats.get(mote), ROLE_MARKS[role], run.motes[mote]];
    const [x, y] = around(at, 19, angle);
    return svg("g", { class: "node", onclick: () => reveal(run, view, mote) },
      path(isOutsider ? "outsider" : role, SHAPES[shape](at, 5 * scale)),
      run.attackerAt.get(mote)?.is_hidden === false && path("unmasked", SHAPES.diamond(at, 10.5)),
      mote === chosen && path("chosen", SHAPES.corners(at, 12)),
      label("node-name", [x, y + 4], id.length > 7 ? `…${id.slice(-6)}` : id));
  };
  return [
    [...Map.groupBy(ties, (tie) => `tie ${tie[0]} ${emphasis(tie)}`)].map(([style, group]) => path(style, group.map(line).join(""))),
    nodes.map(node),
  ];
}

function clusterKey({ moment, slice, nodes }) {
  const hasAttacker = nodes.some(({ mote }) => moment.run.attackerAt.get(mote)?.is_hidden === false);
  return [
    ROLES.map((role) => keyEntry(swatch(roleSample(role)), ROLE_NAMES[role])),
    keyEntry(swatch(["outsider", slice ? "circle" : "triangle", 4]), "Of another cluster"),
    hasAttacker && keyEntry(swatch(["unmasked", "diamond", 6.5]), "Really an attacker"),
    keyEntry(swatch(["tie leads"]), "Leads"),
    keyEntry(swatch(["tie watches"]), slice ? "Has in its charge" : "Watches"),
    slice && [keyEntry(swatch(["tie equal strong"]), "Equal"), keyEntry(swatch(["tie sibling strong"]), "Sibling")],
  ];
}

function clusterTable(cluster, view) {
  const { moment, slice, nodes, head, forged } = cluster;
  const links = (motes, most) => (motes.length ? moteLinks(moment.run, view, motes, most) : NOTHING);
  const share = (value) => (value ? `${value}%` : NOTHING);
  const row = ({ mote, role, energy, hops, membership, similarity }) => [
    moteLink(moment.run, view, mote),
    ROLE_NAMES[role],
    links(tiedTo(cluster, "watches", mote), 4),
    ...(slice
      ? [share(membership), share(similarity), share(energy), hops, ...["equal", "sibling"].map((kind) => tiedTo(cluster, kind, mote).length)]
      : [links([moment.routes.get(mote)?.to].filter((it) => it != null), 1)]),
  ];
  const rank = ({ mote, role }) => (mote === head ? 0 : role === "patrol" ? 1 : 2);
  const members = nodes.filter((it) => !it.isOutsider).sort((a, b) => rank(a) - rank(b));
  const headings = slice ? ["Patrol", "Membership", "Similarity", "Energy", "Hops", "Equals", "Siblings"] : ["Watched by", "Next hop"];
  return [
    note(slice
      ? `As the base built it at ${clockTime(slice.at_s)}. Equals are neighbours with like resources; siblings are alike but further apart, or share a patrol. `
      : `${counted(members.length, "mote")} at ${clockTime(moment.time)}. A patrol watches the motes that it overhears. `,
    forged > 0 && `It also holds ${counted(forged, "forged address", "forged addresses")}. `,
    slice ? "Choose a mote to draw its own." : "Choose a mote to pick out its ties."),
    table("The cluster’s members", ["Mote", "Role", ...headings], members.map(row), 3),
  ];
}

// As subject, relation and object.
function clusterRows({ moment, head, nodes, ties }) {
  const idOf = (mote) => moment.run.motes[mote].id;
  const about = (node) => [
    [idOf(node.mote), "role", node.role],
    ...(node.isOutsider ? [] : [[idOf(node.mote), "head", idOf(head)]]),
    ...["energy", "hops", "membership", "similarity"].filter((it) => node[it] != null).map((it) => [idOf(node.mote), it, node[it]]),
  ];
  return [["subject", "relation", "object"], ...nodes.flatMap(about), ...ties.map(([kind, one, other]) => [idOf(one), kind, idOf(other)])];
}

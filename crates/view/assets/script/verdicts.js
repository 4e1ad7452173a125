// A run's events, filed for looking up: verdicts with their evidence, forgeries, who watches whom,
// and the ontology.

class Docket {
  verdicts = [];
  // By subject: the verdict in force, and the rulings that no verdict has followed yet.
  latest = new Map();
  waiting = new Map();
  // By attacker, by monitor, and by cluster head.
  forgeries = new Map();
  watches = new Map();
  slices = new Map();

  add(event) {
    const subject = event.names?.map((name) => name.address).join();
    const inForce = this.latest.get(subject);
    if (event.kind === "forgery") {
      fileUnder(this.forgeries, event.attacker, event);
    } else if (event.kind === "watch") {
      fileUnder(this.watches, event.monitor, event);
    } else if (event.kind === "slice") {
      fileUnder(this.slices, event.concepts[0][0], event);
    } else if (event.kind === "verdict") {
      if (inForce) inForce.until = event.at_s;
      const rulings = this.waiting.get(subject) ?? [];
      const verdict = { ...event, subject, rulings, until: Infinity, isTrue: event.guilty.length > 0 };
      this.waiting.delete(subject);
      this.latest.set(subject, verdict);
      this.verdicts.push(verdict);
    } else if (event.kind === "ruling") {
      if (inForce) inForce.rulings.push(event);
      else fileUnder(this.waiting, subject, event);
    } else if (event.kind === "lifted" && inForce) {
      Object.assign(inForce, { until: event.at_s, wasLifted: true });
      this.latest.delete(subject);
    }
  }

  inForce(time) {
    return this.verdicts.filter((verdict) => verdict.at_s <= time && time < verdict.until);
  }

  // Those that name `mote` or, if it is an `attacker`'s, that catch it.
  concerning(mote, attacker) {
    return this.verdicts.filter((it) => motesNamedBy(it).includes(mote) || it.guilty.includes(attacker?.index));
  }

  // The first wrong verdict on each mote that has had one.
  get wronglyAccused() {
    const first = new Map();
    for (const verdict of this.verdicts.filter((it) => !it.isTrue)) {
      for (const mote of motesNamedBy(verdict)) if (!first.has(mote)) first.set(mote, verdict);
    }
    return first;
  }

  forgedBy(attacker, time) {
    return (this.forgeries.get(attacker.index) ?? []).filter((it) => it.at_s <= time).map((it) => it.name);
  }

  // The one in force or, before there was any, the first.
  sliceOf(head, time) {
    const editions = this.slices.get(head) ?? [];
    return editions.findLast((slice) => slice.at_s <= time) ?? editions[0];
  }

  watchedBy(monitor, time) {
    return this.watches.get(monitor)?.findLast((watch) => watch.at_s <= time)?.subjects ?? [];
  }
}

const motesNamedBy = (verdict) => verdict.names.map((name) => name.mote).filter((mote) => mote != null);

function fileUnder(map, key, item) {
  if (!map.has(key)) map.set(key, []);
  map.get(key).push(item);
}

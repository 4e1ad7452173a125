// One run: its stage, motes, stills, events and summary, put together from excerpts.

const ROLES = ["sensor", "head", "patrol"];

class Recording {
  // Goes up with each excerpt, for those who draw from it.
  version = 0;

  constructor(excerpt, name) {
    this.name = name ?? excerpt.stage.name;
    this.absorb(excerpt);
  }

  absorb(excerpt) {
    if (excerpt.stage) this.startOver(excerpt.stage);
    this.period = excerpt.period_s;
    this.summary = excerpt.summary;
    this.hasEnded = excerpt.has_ended;
    this.abridged = excerpt.abridged_s;
    for (const mote of excerpt.motes) {
      this.byId.set(mote.id, this.motes.length);
      this.motes.push(mote);
    }
    excerpt.stills.forEach((still) => this.addStill(still));
    excerpt.events.forEach((event) => this.docket.add(event));
    this.attackers = this.stage.attackers.map((attacker, index) => {
      const score = this.summary?.detection.attackers[index] ?? {};
      const caught = score.delay_s == null ? Infinity : score.first_act_s + score.delay_s;
      return { ...attacker, index, score, caught };
    });
    this.attackerAt = new Map(this.attackers.flatMap((attacker) => attacker.motes.map((mote) => [mote, attacker])));
    this.version += 1;
  }

  startOver(stage) {
    this.stage = stage;
    this.cells = stage.grid?.cells ?? [];
    this.tracks = stage.tracked + this.cells.length;
    this.motes = [];
    this.byId = new Map();
    this.docket = new Docket();
    const table = new Float64Array(this.tracks * stage.columns.length);
    this.stills = [this.still({ at_s: 0, delivered: 0, lost: {}, spent_j: 0, ids_j: 0, running: stage.nodes }, table)];
  }

  still(totals, table) {
    const column = (name, index) => [name, table.subarray(index * this.tracks, (index + 1) * this.tracks)];
    return { at: totals.at_s, totals, table, ...Object.fromEntries(this.stage.columns.map(column)) };
  }

  addStill({ changes, ...totals }) {
    const last = this.stills.at(-1);
    const table = last.table.slice();
    const words = integersIn(changes);
    for (let word = 0, at = 0; word < words.length; word++) {
      if (words[word]) table[at++] += words[word];
      else at += words[++word];
    }
    if (this.stills.length > 1 && last.at === totals.at_s) this.stills.pop();
    this.stills.push(this.still(totals, table));
  }

  // How far it has come.
  get reached() {
    return this.stills.at(-1).at;
  }

  // How long its time axis is.
  get length() {
    return (!this.hasEnded && this.stage.duration_s) || this.reached;
  }

  get hasIds() {
    return this.stage.detector ? this.stage.detector !== "none" : this.summary.energy.ids_j > 0;
  }

  // Of the latest still by then. An outline has only the one at its end.
  indexAt(time) {
    return this.stage.is_outline ? 1 : Math.max(0, this.stills.findLastIndex((still) => still.at <= time));
  }

  // The still that is about this many readings before the one at `index`.
  stillBefore(index, readings) {
    const stills = Math.ceil((readings * (this.stage.reading_interval_s ?? 0)) / this.period);
    return this.stills[Math.max(0, index - Math.max(1, stills))];
  }

  batteryOf(track) {
    return (track < this.stage.tracked ? this.motes[track] : this.cells[track - this.stage.tracked]).battery_j;
  }

  motesIn(track) {
    return this.cells[track - this.stage.tracked]?.motes ?? 1;
  }

  // Between two stills, for each mote of the track.
  powerOf(track, from, to) {
    return ((to.spent[track] - from.spent[track]) * this.stage.joules_per_unit) / (to.at - from.at) / this.motesIn(track);
  }

  deliveryOf(track, from, to) {
    return (to.delivered[track] - from.delivered[track]) / (to.generated[track] - from.generated[track]);
  }

  // As a share; not a number on mains power.
  chargeOf(track, still) {
    return Math.max(0, 1 - (still.spent[track] * this.stage.joules_per_unit) / (this.batteryOf(track) ?? NaN));
  }
}

// A column names a mote as 2 more than its index.
const moteIn = (column, track) => (column[track] >= 2 ? column[track] - 2 : null);

// Base64 of a length and then zigzag numbers, each seven bits to a byte, lowest first.
function integersIn(base64) {
  const [bytes, numbers] = [atob(base64), []];
  for (let at = 0, value = 0, weight = 1; at < bytes.length; at++) {
    const byte = bytes.charCodeAt(at);
    value += (byte & 127) * weight;
    weight *= 128;
    if (byte < 128) {
      numbers.push(value % 2 ? -(value + 1) / 2 : value / 2);
      value = 0;
      weight = 1;
    }
  }
  return numbers.slice(1);
}

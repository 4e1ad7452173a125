// Numbers, times and lists in words.

const NOTHING = "–";
const [MINUTE, HOUR, DAY] = [60, 3600, 86400];
const WHOLE = new Intl.NumberFormat("en", { maximumFractionDigits: 0 });
const THREE_DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });

const orNothing = (format) => (value) => (Number.isFinite(value) ? format(value) : NOTHING);
const count = orNothing((value) => WHOLE.format(value));
const rough = orNothing((value) => (Math.abs(value) >= 100 ? WHOLE : THREE_DIGITS).format(value));
const counted = (number, noun, plural = `${noun}s`) => `${count(number)} ${number === 1 ? noun : plural}`;
const capital = (text) => text[0].toUpperCase() + text.slice(1);
const listed = (names) => new Intl.ListFormat("en-GB").format(names);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const range = (length) => Array.from({ length }, (_, index) => index);

// Nothing short of all is shown as 100%, and nothing but none as 0%.
const percent = orNothing((share) => {
  if (share > 0 && share < 0.0005) return "<0.1%";
  if (share < 1 && share >= 0.9995) return ">99.9%";
  return `${Number((100 * share).toFixed(1))}%`;
});

const withPrefix = (unit) =>
  orNothing((value) => {
    const prefixes = [[1e6, "M"], [1e3, "k"], [1, ""], [1e-3, "m"], [1e-6, "µ"]];
    const [size, prefix] = prefixes.find(([least]) => Math.abs(value) >= least) ?? [1, ""];
    return `${rough(value / size)}\u00a0${prefix}${unit}`;
  });
const joules = withPrefix("J");
const watts = withPrefix("W");

const duration = orNothing((seconds) => {
  const units = [[2 * DAY, DAY, "days"], [2 * HOUR, HOUR, "h"], [2 * MINUTE, MINUTE, "min"]];
  const [, size, unit] = units.find(([least]) => Math.abs(seconds) >= least) ?? [0, 1, "s"];
  const amount = seconds / size;
  return `${size === 1 && Math.abs(amount) >= 10 ? count(amount) : Number(amount.toFixed(1))}\u00a0${unit}`;
});

// As on a stopwatch: 10:40, 1:10:40 or 2d 01:10.
const clockTime = orNothing((seconds) => {
  const part = (size, whole) => Math.floor((seconds % whole) / size);
  const padded = (number) => String(number).padStart(2, "0");
  const [hours, minutes] = [part(HOUR, DAY), part(MINUTE, HOUR)];
  if (seconds >= DAY) return `${Math.floor(seconds / DAY)}d ${padded(hours)}:${padded(minutes)}`;
  return `${hours ? `${hours}:${padded(minutes)}` : minutes}:${padded(part(1, MINUTE))}`;
});

function median(numbers) {
  const sorted = numbers.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

// The first `most` of `items`, each as `show` has it, and how many more there are.
const someOf = (items, most, show) => [
  joined(items.slice(0, most).map(show), ", "),
  items.length > most && ` and ${count(items.length - most)} more`,
];

const LOSS_CAUSES = {
  attack: "Dropped by attackers",
  queue: "Full queue",
  channel_busy: "Busy channel",
  no_ack: "No ACK",
  false_ack: "Mistaken ACK",
  no_route: "No route",
  loop: "Loop",
  isolation: "Sender isolated",
  death: "Dead mote",
};
const lossCause = (key) => LOSS_CAUSES[key] ?? key;

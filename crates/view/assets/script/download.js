// Saves figures as SVG, and their data as CSV.

const PAINT = [
  "fill", "fill-opacity", "stroke", "stroke-width", "stroke-opacity", "stroke-dasharray", "stroke-linecap",
  "stroke-linejoin", "opacity",
];
const TYPE = ["font-size", "font-weight", "text-anchor", "paint-order"];

function save(name, type, text) {
  const address = URL.createObjectURL(new Blob([text], { type }));
  html("a", { href: address, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(address), 60_000);
}

const saveCsv = (name, rows) => save(`${name}.csv`, "text/csv", rows.map((row) => `${row.map(csvCell).join(",")}\n`).join(""));

// Text that a spreadsheet would run as a formula gets a leading ', as in the program's own tables.
function csvCell(value) {
  if (typeof value !== "string") return Number.isFinite(value) ? String(Number(value.toPrecision(10))) : "";
  const isFormula = /^[=+\-@\t\r]/.test(value) && !/^[+-][\d.]+(e[+-]?\d+)?$/i.test(value);
  const text = isFormula ? `'${value}` : value;
  return /[",\n\r]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

// `drawing` as it looks now, under its title and over the entries of its key.
function saveSvg(name, title, drawing, keyEntries) {
  const [margin, line] = [16, 22];
  const { width, height } = drawing.getBoundingClientRect();
  const { color, backgroundColor } = getComputedStyle(drawing.closest(".card"));
  const text = (x, y, words, attributes) => svg("text", { x, y, fill: color, "font-size": 12, ...attributes }, words);
  const placed = (source, x, y) => {
    const { width, height } = source.getBoundingClientRect();
    return furnish(standalone(source), { x, y, width, height }, []);
  };
  let [x, y] = [margin, 2 * line + height + line];
  const key = keyEntries.map((entry) => {
    const words = entry.querySelector(".name").textContent;
    const room = 44 + 6.6 * words.length;
    if (x > margin && x + room > width) [x, y] = [margin, y + line];
    x += room;
    return [placed(entry.querySelector("svg"), x - room, y - 14), text(x - room + 30, y, words)];
  });
  const size = [width + 2 * margin, y + margin];
  const sheet = svg("svg",
    { width: size[0], height: size[1], viewBox: `0 0 ${size.join(" ")}`, "font-family": "Helvetica, Arial, sans-serif" },
    svg("title", {}, title),
    svg("rect", { width: "100%", height: "100%", fill: backgroundColor }),
    standalone(document.querySelector("#hatches")),
    text(margin, margin + 12, title, { "font-size": 15, "font-weight": "bold" }),
    placed(drawing, margin, 2 * line),
    key);
  // XML has no way to spell most control characters.
  save(`${name}.svg`, "image/svg+xml", new XMLSerializer().serializeToString(sheet).replace(/[\0-\x08\v\f\x0e-\x1f]/g, "?"));
}

// A copy that needs no style sheet.
function standalone(source) {
  const copy = source.cloneNode(true);
  const copies = copy.querySelectorAll("*");
  source.querySelectorAll("*").forEach((element, index) => {
    const style = getComputedStyle(element);
    for (const name of element.tagName === "text" ? [...PAINT, ...TYPE] : PAINT) {
      copies[index].setAttribute(name, style.getPropertyValue(name));
    }
  });
  copy.querySelectorAll(".cursor").forEach((cursor) => cursor.remove());
  return copy;
}

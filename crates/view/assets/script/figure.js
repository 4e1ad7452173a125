// Cards, keys, and the buttons that save what a card shows.

const card = (title, actions, ...content) =>
  html("section", { class: "card" }, html("header", {}, html("h2", {}, title), html("div", { class: "actions" }, actions)), content);

const keyEntry = (sample, name, value) =>
  html("span", { class: "entry" }, sample, html("span", { class: "name" }, name), value != null && html("b", {}, value));

const saveButton = (format, title, onclick) =>
  button(format, onclick, { class: "save", "aria-label": `Download ${title} as ${format}`, title: `Download as ${format}` });

const fileName = (title) => title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-").replace(/^-|-$/g, "");

const csvButton = (title, rows) => saveButton("CSV", title, () => saveCsv(fileName(title), rows()));

// `drawing` gives an element of a card, whose key goes with it. `heading` may say more than `title`.
const svgButton = (title, drawing, heading = () => title) =>
  saveButton("SVG", title, () => {
    const entries = drawing().closest(".card").querySelectorAll(".key .entry:not([aria-pressed=false] *)");
    saveSvg(fileName(title), heading(), drawing(), [...entries]);
  });

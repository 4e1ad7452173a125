// Builds and updates elements. A string only ever becomes a text node or an attribute's value, so
// nothing that a user wrote can become markup.

const SVG_NAMESPACE = "http://www.w3.org/2000/svg";

const html = (tag, attributes, ...children) => furnish(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  furnish(document.createElementNS(SVG_NAMESPACE, tag), attributes, children);

function furnish(element, attributes, children) {
  element.handlers = [];
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) {
      element[name] = value;
      element.handlers.push(name);
    } else if (value != null && value !== false) {
      element.setAttribute(name, value === true ? "" : value);
    }
  }
  element.append(...nodesOf(children));
  return element;
}

const nodesOf = (children) =>
  children
    .flat(Infinity)
    .filter((child) => child != null && child !== false)
    .map((child) => (child instanceof Node ? child : document.createTextNode(child)));

// Gives `parent` new children by patching the old, so that focus, scrolling and a click in progress
// outlive the update.
function refill(parent, ...children) {
  const wanted = nodesOf(children);
  const present = [...parent.childNodes];
  present.slice(wanted.length).forEach((node) => node.remove());
  wanted.forEach((node, index) => {
    const old = present[index];
    if (!old) parent.append(node);
    else if (old.nodeName !== node.nodeName) old.replaceWith(node);
    else if (old.nodeType === Node.TEXT_NODE) old.data === node.data || (old.data = node.data);
    else patch(old, node);
  });
}

function patch(old, node) {
  for (const name of old.getAttributeNames()) {
    // The reader opens a <details>.
    if (!node.hasAttribute(name) && name !== "open") old.removeAttribute(name);
  }
  for (const { name, value } of node.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  for (const name of [...old.handlers, ...node.handlers]) old[name] = node[name];
  old.handlers = node.handlers;
  // A menu that the reader has used no longer follows its options' attributes.
  const { value } = node;
  refill(old, [...node.childNodes]);
  if (old.tagName === "SELECT" && old.value !== value) old.value = value;
}

const button = (label, onclick, attributes = {}) => html("button", { type: "button", onclick, ...attributes }, label);
const note = (...text) => html("p", { class: "note" }, text);
const disclosure = (label, ...content) => html("details", {}, html("summary", {}, label), content);
const joined = (items, between) => items.flatMap((item, index) => (index ? [between, item] : [item]));

// `options` are pairs of a value and its label.
const menu = (label, options, chosen, choose) =>
  html("label", { class: "menu" }, html("span", {}, label),
    html("select", { onchange: (event) => choose(event.target.value) },
      options.map(([value, text]) => html("option", { value, selected: String(value) === String(chosen) }, text))));

// The first `labels` columns name the row, and the others hold numbers.
function table(caption, headings, rows, labels = 1) {
  const kind = (column) => (column < labels ? "label" : null);
  const cell = (content, column) =>
    column ? html("td", { class: kind(column) }, content) : html("th", { scope: "row", class: "label" }, content);
  return html("div", { class: "scroller", tabindex: 0, role: "region", "aria-label": caption },
    html("table", {},
      html("thead", {}, html("tr", {}, headings.map((it, column) => html("th", { scope: "col", class: kind(column) }, it)))),
      html("tbody", {}, rows.map((row) => html("tr", {}, row.map(cell))))));
}

// `pairs` are of a term and its value. Any that is false is left out.
const facts = (pairs) =>
  html("dl", { class: "facts" }, pairs.filter(Boolean).map(([term, value]) => [html("dt", {}, term), html("dd", {}, value)]));

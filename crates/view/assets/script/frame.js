// What every page has round its content.

function showPage(title, subtitle, ...content) {
  document.title = `${title} · Motewatch`;
  const logo = svg("svg", { class: "logo", viewBox: "-10 -10 20 20", "aria-hidden": "true" },
    path("caught", SHAPES.circle([0, 0], 8.5)), path("attacker", SHAPES.diamond([0, 0], 4.5)));
  document.body.append(
    hatches(),
    html("header", { class: "masthead" },
      html("div", {}, html("p", { class: "brand" }, logo, "Motewatch"), html("h1", {}, title), subtitle),
      themeSwitch()),
    html("main", {}, content));
}

function themeSwitch() {
  const root = document.documentElement.style;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const other = () => ((root.colorScheme ? root.colorScheme === "dark" : system.matches) ? "light" : "dark");
  const relabel = () => (element.textContent = `${capital(other())} theme`);
  const toggle = () => {
    root.colorScheme = other();
    relabel();
  };
  const element = button("", toggle, { id: "theme" });
  system.onchange = relabel;
  relabel();
  return element;
}

const listing = (name, text) => text && html("section", { class: "card" }, disclosure(name, html("pre", { tabindex: 0 }, text)));

// A page's data has one key, which says what kind of page it is.

const PAGES = { run: showReport, live: showLive, comparison: showComparison, sweep: showSweep };
const [[pageKind, pageData]] = Object.entries(JSON.parse(document.querySelector("#data").textContent));
PAGES[pageKind](pageData);

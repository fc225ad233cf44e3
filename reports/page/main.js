// Draws the page from its address.

import { addressWith, currentView } from "./address.js";
import { applyChoices, choicesOf, offerChoices } from "./choices.js";
import { data, resultsFile } from "./data.js";
import { all, find, make } from "./dom.js";
import { showExplorer } from "./explorer.js";
import { applySorting, fitTables, makePiece } from "./tables.js";
import { explainTerms } from "./tips.js";
import { showWorkload } from "./workload.js";

const [bar, explorerSection] = ["bar", "explorer"].map((id) => document.getElementById(id));
const EXPLORER_KEYS = ["code", "function", "left", "right", "left-body", "right-body"];

/**
 * A piece that stays is kept as it is, open or closed.
 * @param {string} baseline
 * @param {boolean} isFirst
 */
function showPieces(baseline, isFirst) {
  const [, pieces] = data.views.find(([name]) => name === baseline) ?? data.views[0];
  data.sections.forEach((id, index) => {
    const holder = find(document, `#${id} .pieces`, HTMLElement);
    const old = new Map(isFirst ? [] : all(holder, "[data-piece]").map((piece) => [Number(piece.dataset.piece), piece]));
    const opened = all(holder, "details[open]").map((details) => details.id);
    holder.replaceChildren(...pieces[index].map((number) => old.get(number) ?? makePiece(number)));
    for (const open of opened) document.getElementById(open)?.setAttribute("open", "");
    explainTerms(holder);
  });
}

/** @param {string} id A chart of ratios is a table here, and is found under either name. */
function scrollToPlace(id) {
  const place = document.getElementById(id) ?? document.getElementById(id.replace(/^figure-/, "table-"));
  if (place instanceof HTMLDetailsElement) place.open = true;
  place?.scrollIntoView();
}

/** @type {Map<string, string>} */
const lastDrawn = new Map();

/**
 * Whether what a part of the page is drawn from has changed since it was last asked.
 * @param {string} part
 * @param {unknown} inputs
 */
function hasChanged(part, inputs) {
  const [last, now] = [lastDrawn.get(part), JSON.stringify(inputs)];
  lastDrawn.set(part, now);
  return last !== now;
}

/** @param {boolean} followsLink A control leaves the page where it is. */
async function draw(followsLink) {
  const [view, hash] = [currentView(), location.hash];
  const choices = choicesOf(view);
  const isFirst = lastDrawn.size === 0;
  if (hasChanged("pieces", choices.baseline)) showPieces(choices.baseline, isFirst);
  if (bar && hasChanged("choices", choices)) applyChoices(choices);
  applySorting(view);
  const hasMoved = hasChanged("place", view.get("at"));
  const hasOtherCode = hasChanged("explorer", EXPLORER_KEYS.map((key) => view.get(key)));
  if (hasChanged("workload", [view.get("workload"), choices.baseline])) await showWorkload(view.get("workload"), choices.baseline);
  for (const link of all(document, "a[data-at]")) link.setAttribute("href", addressWith({ at: link.dataset.at ?? null }));
  for (const link of bar ? all(document, "a[data-workload]") : []) link.setAttribute("href", addressWith({ workload: link.textContent }));
  measureBar();
  fitTables();
  const scrolls = followsLink && (hasMoved || hasOtherCode);
  if (scrolls) scrollToPlace(view.get("at") ?? "");

  // The explorer is last, as it must unpack the results. It moves what is below it.
  const before = scrollY;
  if (explorerSection && hasOtherCode) await showExplorer(explorerSection, view);
  if (scrolls && scrollY === before) scrollToPlace(view.get("at") ?? "");
  document.documentElement.dataset.drawn = hash;
}

let drawing = Promise.resolve();

/** @param {boolean} followsLink */
function redraw(followsLink) {
  drawing = drawing.then(() => draw(followsLink)).catch(reportError);
}

const measureBar = () => document.documentElement.style.setProperty("--bar", `${bar?.offsetHeight ?? 0}px`);

function markSectionInView() {
  const passed = all(document, "main > section").filter((section) => section.getBoundingClientRect().top < innerHeight / 3);
  const id = passed.at(-1)?.id;
  if (!hasChanged("section", id ?? null)) return;
  for (const link of all(document, "nav a")) {
    link.ariaCurrent = link.dataset.at === id ? "location" : null;
    if (link.ariaCurrent) link.parentElement?.scrollTo({ left: link.offsetLeft - 48 });
  }
}

async function download() {
  const href = URL.createObjectURL(new Blob([await resultsFile()], { type: "application/json" }));
  make("a", { href, download: "results.json" }).click();
}

if (bar) {
  offerChoices(find(bar, "#choices", HTMLElement));
  new ResizeObserver(measureBar).observe(bar);
}
for (const button of all(document, ".download")) button.onclick = download;
addEventListener("hashchange", () => redraw(true));
addEventListener("viewchange", () => redraw(false));
addEventListener("click", ({ target }) => {
  // A link to the address that the page already has changes nothing, and still leads somewhere.
  if (target instanceof HTMLAnchorElement && target.hash === location.hash) scrollToPlace(target.dataset.at ?? "");
});
redraw(true);
await drawing;
addEventListener("scroll", markSectionInView, { passive: true });
markSectionInView();

// One view of a workload: its ratios, counts, profile and source.

import { addressWith, go } from "./address.js";
import { data, shownName, storedResults } from "./data.js";
import { all, find, make } from "./dom.js";
import { adoptTable, drawBars, makePiece, ratioCells } from "./tables.js";
import { explainTerms } from "./tips.js";

/** @typedef {import("./data.js").StoredWorkload} StoredWorkload */

const COSTS = ["run_time", "compile_time", "binary_size"];

const dialog = find(document, "#workload", HTMLDialogElement);
const closeWorkload = () => go({ workload: null });
find(dialog, ".close", HTMLElement).onclick = closeWorkload;
dialog.addEventListener("cancel", closeWorkload);
dialog.addEventListener("click", ({ target }) => target === dialog && closeWorkload());

/**
 * The workload's row of each table of ratios, turned into a column.
 * @param {string} name
 * @param {string} baseline
 */
function ratioTable(name, baseline) {
  const columns = COSTS.map((metric) => ratioCells(metric).get(name));
  const headings = ["strategy", ...COSTS].map((text) => make("th", { scope: "col" }, make("button", {}, text.replace("_", " "))));
  headings[0].className = "words";
  const rows = data.strategies.map((strategy) => {
    const cells = columns.map((column) => column?.get(strategy.name)?.cloneNode(true) ?? make("td", {}));
    const row = make("tr", {}, make("td", { className: "words" }, strategy.shown), ...cells);
    row.dataset.strategy = strategy.name;
    return row;
  });
  const table = make("table", {}, make("thead", {}, make("tr", {}, ...headings)), make("tbody", {}, ...rows));
  const standIn = all(document, "#table-run-time tbody a").find((link) => link.textContent === name)?.nextElementSibling;
  const against = standIn?.textContent ?? `against ${shownName(baseline)}`;
  const caption = make("figcaption", {}, `Ratios ${against}, with 95% intervals`);
  const figure = make("figure", {}, caption, make("div", { className: "scroll" }, table));
  adoptTable(table);
  COSTS.forEach((_, column) => drawBars(table, `td:nth-child(${column + 2})`));
  return figure;
}

/** @param {StoredWorkload} stored */
function sourceView({ sources }) {
  const files = sources.map(({ path, text }, index) => {
    return make("details", { open: index === 0 }, make("summary", {}, path), make("pre", { tabIndex: 0 }, text));
  });
  return files.length ? [make("h3", {}, "Source"), ...files] : [];
}

/**
 * Makes a link to the explorer of each function in the view that the workload has listings of.
 * @param {HTMLElement} content
 * @param {string} name
 */
function linkToExplorer(content, name) {
  /**
   * @param {string | null} listed
   * @param {string} text
   */
  const link = (listed, text) => {
    const bodies = { "left-body": null, "right-body": null };
    return make("a", { href: addressWith({ at: "explorer", code: name, function: listed, workload: null, ...bodies }) }, text);
  };
  for (const table of content.querySelectorAll("table")) {
    if (!["function", "generic"].includes(table.rows[0].cells[0].textContent ?? "")) continue;
    for (const cell of all(table, "tbody td:first-child")) {
      const text = cell.textContent ?? "";
      if (!text.startsWith("{")) cell.replaceChildren(link(text, text));
    }
  }
  find(content, ".byline", HTMLElement).append(" ", link(null, "See its code in the explorer."));
}

/**
 * @param {string | null} name
 * @param {string} baseline
 */
export async function showWorkload(name, baseline) {
  const index = data.workloads.findIndex((workload) => workload.name === name);
  if (index < 0) return dialog.close();
  const workload = data.workloads[index];
  const stored = (await storedResults()).workloads[index];
  const place = workload.tier ? `It enters the means${workload.tier === "workload" ? "" : ` of the ${workload.tier}s`}.` : "It enters no mean.";
  const content = find(dialog, ".content", HTMLElement);
  find(dialog, "h2", HTMLElement).textContent = workload.name;
  content.replaceChildren(
    makePiece(workload.description),
    make("p", { className: "byline" }, `Group: ${workload.group}. ${place}`),
    ...(document.getElementById("table-run-time") ? [ratioTable(workload.name, baseline)] : []),
    ...workload.pieces.map(makePiece),
    ...sourceView(stored),
  );
  if (stored.listings) linkToExplorer(content, workload.name);
  explainTerms(content);
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
}

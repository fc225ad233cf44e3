// What a table does: it sorts, draws its ratios as bars, and keeps its headings in view.

import { currentView, go } from "./address.js";
import { data } from "./data.js";
import { all, make } from "./dom.js";
import { adoptTips } from "./tips.js";

/** The tables whose ratios are all on one scale, and so can be drawn. */
const DRAWN = /^table-(means|peer-means|run-time|compile-time|binary-size|forms)$/;
/** The least that the bars' scale reaches to each side of 1, so that noise does not look large. */
const LEAST_REACH = 1.5;

/** @param {HTMLElement} cell A count has no key but its text. */
export const keyOf = (cell) => Number(cell.dataset.key ?? (cell.firstChild?.textContent?.replaceAll(",", "").trim() || NaN));

/** @param {HTMLElement} cell */
function intervalOf(cell) {
  const ends = cell.querySelector("small")?.textContent?.split("–") ?? [];
  return ends.length === 2 ? ends.map((end) => parseFloat(end.replace(/,(?=\d)/g, ""))) : null;
}

/**
 * Gives each ratio a bar from 1, on one logarithmic scale, and a whisker for its interval.
 * @param {Element} table
 * @param {string} selector The cells that share the scale.
 */
export function drawBars(table, selector = "td") {
  for (const old of all(table, `${selector} .bar`)) old.remove();
  const cells = all(table, `${selector}.ratio`).filter((cell) => keyOf(cell) > 0);
  // A wild interval is cut, so that it does not squeeze all else.
  const reach = (/** @type {HTMLElement} */ cell) => {
    const [ratio, [low, high]] = [keyOf(cell), intervalOf(cell) ?? [keyOf(cell), keyOf(cell)]];
    return [Math.max(low, ratio / 2), Math.min(high, ratio * 2)];
  };
  const logs = cells.flatMap(reach).map(Math.log);
  const least = logs.reduce((a, b) => Math.min(a, b), -Math.log(LEAST_REACH));
  const most = logs.reduce((a, b) => Math.max(a, b), Math.log(LEAST_REACH));
  /** @param {number} ratio */
  const place = (ratio) => Math.min(100, Math.max(0, (100 * (Math.log(ratio) - least)) / (most - least)));
  /**
   * @param {string} className
   * @param {number[]} ends
   */
  const span = (className, ends) => {
    const [from, to] = ends.map(place).sort((a, b) => a - b);
    const element = make("i", { className });
    element.style.cssText = `left: ${from}%; width: ${to - from}%`;
    return element;
  };
  for (const cell of cells) {
    const [ratio, interval] = [keyOf(cell), intervalOf(cell)];
    const kind = cell.textContent?.startsWith("≈") ? "alike" : ratio > 1 ? "more" : "less";
    const bar = make("span", { className: "bar" }, span(kind, [1, ratio]), span("one", [1, 1]));
    if (interval && place(interval[1]) - place(interval[0]) > 2) bar.append(span("whisker", interval));
    const row = /** @type {HTMLTableRowElement} */ (cell.parentElement);
    const heading = row.closest("table")?.rows[0].cells[[...row.cells].indexOf(/** @type {HTMLTableCellElement} */ (cell))];
    const range = interval ? `, with a 95% interval of ${interval.join(" to ")}` : "";
    bar.dataset.tip = `${row.cells[0].textContent}, ${heading?.textContent}: ${cell.firstChild?.textContent}${range}`;
    cell.append(bar);
  }
  if (cells.length > 0) table.classList.add("drawn");
}

/** @type {WeakMap<HTMLTableElement, HTMLTableRowElement[]>} */
const unsorted = new WeakMap();

/**
 * Entries without a number stay last.
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement | undefined} heading Without one, the rows get their first order.
 * @param {number} sign
 */
function sortBy(table, heading, sign) {
  if (!unsorted.has(table)) unsorted.set(table, [...table.tBodies[0].rows]);
  for (const other of all(table, "th")) other.ariaSort = null;
  const rows = (unsorted.get(table) ?? []).map((row) => {
    const cell = row.cells[heading?.cellIndex ?? 0];
    return { row, key: keyOf(cell), text: cell.textContent ?? "" };
  });
  if (heading) {
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    rows.sort(
      (a, b) =>
        Number(Number.isNaN(a.key)) - Number(Number.isNaN(b.key)) ||
        sign * (a.key - b.key || a.text.localeCompare(b.text, "en", { numeric: true })),
    );
  }
  table.tBodies[0].append(...rows.map(({ row }) => row));
}

/** @param {Element} table */
const idOf = (table) => table.closest("figure, details")?.id;

/**
 * The address has `table-run-time=+erased` for a table that is sorted upward by that column.
 * @param {URLSearchParams} view
 */
export function applySorting(view) {
  for (const table of document.querySelectorAll("table")) {
    const id = idOf(table);
    const order = id ? view.get(id) : null;
    if (!id || (!order && !unsorted.has(table))) continue;
    const heading = [...table.rows[0].cells].find((cell) => cell.textContent === order?.slice(1));
    sortBy(table, heading, order?.startsWith("-") ? -1 : 1);
  }
}

/** @param {Element} name It may then break after its colon and between its options, and not only anywhere. */
function allowBreaks(name) {
  const parts = name.childElementCount === 0 ? (name.textContent?.split(/(?<=\w:|=\w+\+)(?=\w)/) ?? []) : [];
  if (parts.length > 1) name.replaceChildren(...parts.flatMap((part) => [part, make("wbr", {})]));
}

/** @param {HTMLTableElement} table */
export function adoptTable(table) {
  all(table, "th button, td:first-child").forEach(allowBreaks);
  for (const heading of table.rows[0].cells) {
    heading.onclick = () => {
      const id = idOf(table);
      if (!id) return sortBy(table, heading, heading.ariaSort === "ascending" ? -1 : 1);
      go({ [id]: (currentView().get(id) === `+${heading.textContent}` ? "-" : "+") + heading.textContent });
    };
    const { strategy } = heading.dataset;
    if (strategy) for (const row of table.rows) row.cells[heading.cellIndex].dataset.strategy = strategy;
  }
  if (DRAWN.test(idOf(table) ?? "")) drawBars(table);
}

/** A table that fits scrolls with the page, and a wider one in its own frame. Its headings stick either way. */
export function fitTables() {
  const frames = all(document, ".scroll");
  const fits = frames.map((frame) => (frame.firstElementChild?.getBoundingClientRect().width ?? 0) <= frame.clientWidth + 1);
  frames.forEach((frame, index) => frame.classList.toggle("fits", fits[index]));
}

addEventListener("resize", fitTables);
addEventListener("toggle", fitTables, true);

/** @param {number} number */
export function makePiece(number) {
  const piece = make("div", { innerHTML: data.pieces[number] });
  piece.dataset.piece = String(number);
  adoptTips(piece);
  piece.querySelectorAll("table").forEach(adoptTable);
  for (const item of all(piece, "li")) {
    const subject = data.strategies.find(({ shown }) => item.textContent?.startsWith(`Under ${shown}, `));
    if (subject) item.dataset.strategy = subject.name;
  }
  return piece;
}

/**
 * The entries of a metric's table of ratios, by workload and then by strategy.
 * @param {string} metric
 */
export function ratioCells(metric) {
  const rows = all(document, `#table-${metric.replaceAll("_", "-")} tbody tr`);
  /** @param {HTMLElement} row */
  const byStrategy = (row) => new Map(all(row, "td[data-strategy]").map((cell) => [cell.dataset.strategy, cell]));
  return new Map(rows.map((row) => [row.querySelector("a")?.textContent, byStrategy(row)]));
}

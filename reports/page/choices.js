// What the reader can change: the baseline, the strategies that are shown, and the workloads in the means.

import { go } from "./address.js";
import { data, shownName } from "./data.js";
import { all, counted, find, make, offer } from "./dom.js";
import { drawBars, keyOf, ratioCells } from "./tables.js";

/** @typedef {import("./data.js").Workload} Workload */
/** @typedef {{ baseline: string, hidden: string[], without: Workload[] }} Choices */

const averaged = data.workloads.filter(({ tier }) => tier);

/**
 * Names that the page does not have are ignored.
 * @param {URLSearchParams} view
 * @returns {Choices}
 */
export function choicesOf(view) {
  const [baseline] = data.views.find(([name]) => name === view.get("baseline")) ?? data.views[0];
  const [hide, without, groups] = ["hide", "without", "without-group"].map((key) => new Set(view.getAll(key)));
  return {
    baseline,
    hidden: data.strategies.map(({ name }) => name).filter((name) => hide.has(name) && name !== baseline),
    without: averaged.filter(({ name, group }) => without.has(name) || groups.has(group)),
  };
}

/** @param {number[]} values */
const geometricMean = (values) => Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);

/** @param {number} ratio */
const times = (ratio) => `${ratio >= 100 ? ratio.toFixed(0) : ratio >= 0.1 && ratio < 1 ? ratio.toFixed(2) : ratio.toPrecision(3)}×`;

/** @type {WeakMap<HTMLElement, { key: string | undefined, nodes: Node[] }>} */
const meansOfAll = new WeakMap();

/**
 * Takes each mean again over the workloads that are left. The forms of a task count as one, as in Rust.
 * @param {Set<Workload>} without
 */
function averageAgain(without) {
  /** @type {Map<string, ReturnType<typeof ratioCells>>} */
  const ratios = new Map();
  /** @type {Set<Element | null>} */
  const changed = new Set();
  for (const cell of all(document, "td[data-tier]")) {
    const { metric = "", tier, of } = cell.dataset;
    const members = averaged.filter((workload) => workload.tier === tier);
    const kept = members.filter((workload) => !without.has(workload));
    if (kept.length === members.length && !cell.classList.contains("partial")) continue;
    const original = meansOfAll.get(cell) ?? { key: cell.dataset.key, nodes: [...cell.childNodes] };
    meansOfAll.set(cell, original);
    changed.add(cell.closest("table"));
    if (!cell.classList.toggle("partial", kept.length < members.length)) {
      cell.dataset.key = original.key;
      cell.replaceChildren(...original.nodes);
      continue;
    }
    if (!ratios.has(metric)) ratios.set(metric, ratioCells(metric));
    /** @type {Map<string | Workload, number[]>} */
    const tasks = new Map();
    for (const workload of kept) {
      const entry = ratios.get(metric)?.get(workload.name)?.get(of);
      const task = workload.task ?? workload;
      if (entry?.classList.contains("ratio")) tasks.set(task, [...(tasks.get(task) ?? []), keyOf(entry)]);
    }
    const mean = geometricMean([...tasks.values()].map(geometricMean));
    const scope = `over ${[...tasks.values()].flat().length} of ${members.length}`;
    cell.dataset.key = String(mean);
    cell.replaceChildren(mean > 0 ? times(mean) : "n/a", " ", make("small", {}, scope));
  }
  for (const table of changed) if (table) drawBars(table);
}

/** @param {string} word */
const quoted = (word) => (/^[\w+=:,.-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

/** @param {Workload[]} without As few names as say them: whole groups, and the other workloads. */
function namesOf(without) {
  const left = new Set(without);
  const partlyKept = new Set(averaged.filter((workload) => !left.has(workload)).map(({ group }) => group));
  const groups = new Set(without.map(({ group }) => group).filter((group) => !partlyKept.has(group)));
  return { groups: [...groups], workloads: without.filter(({ group }) => !groups.has(group)).map(({ name }) => name) };
}

/** @param {Choices} choices */
function commandFor({ baseline, hidden, without }) {
  const shown = data.strategies.map(({ name }) => name).filter((name) => !hidden.includes(name));
  const options = [`--baseline=${baseline}`];
  if (hidden.length) options.push(`--strategies=${shown.join()}`);
  if (without.length) options.push(`--without=${Object.values(namesOf(without)).flat().join()}`);
  return `monobox report results.json ${options.map(quoted).join(" \\\n  ")}`;
}

/**
 * @param {string} value
 * @param {Node | string} text
 * @param {string} className
 */
const checkbox = (value, text, className) => make("label", {}, make("input", { type: "checkbox", value, className }), text);

/** @param {string} className */
const checkboxes = (className) => /** @type {HTMLInputElement[]} */ (all(document, `#choices input.${className}`));

/** @param {string} group */
const membersOf = (group) => averaged.filter((workload) => workload.group === group);

/** @param {HTMLElement} panel */
export function offerChoices(panel) {
  const baseline = find(panel, "#baseline", HTMLSelectElement);
  offer(baseline, data.views.map(([name]) => [name, shownName(name)]), undefined);
  baseline.onchange = () => go({ baseline: baseline.selectedIndex ? baseline.value : null });

  /** @param {string} className */
  const unchecked = (className) => checkboxes(className).filter((box) => !box.checked).map((box) => box.value);
  const strategies = find(panel, "#strategies", HTMLElement);
  strategies.append(...data.strategies.map(({ name, shown }) => checkbox(name, shown, "strategy")));
  strategies.onchange = () => go({ hide: unchecked("strategy") });

  const workloads = find(panel, "#averaged", HTMLElement);
  workloads.hidden = averaged.length < 2;
  for (const group of new Set(averaged.map((workload) => workload.group))) {
    const members = membersOf(group).map(({ name }) => checkbox(name, name, "workload"));
    const whole = checkbox(group, make("b", {}, group), "group");
    const row = make("div", {}, whole, ...members);
    const wholeBox = find(whole, "input", HTMLInputElement);
    wholeBox.onchange = () => row.querySelectorAll("input").forEach((box) => (box.checked = wholeBox.checked));
    workloads.append(row);
  }
  workloads.onchange = () => {
    const off = new Set(unchecked("workload"));
    const names = namesOf(averaged.filter(({ name }) => off.has(name)));
    go({ without: names.workloads, "without-group": names.groups });
  };
  find(panel, "#reset", HTMLElement).onclick = () => go({ baseline: null, hide: null, without: null, "without-group": null });
  addEventListener("click", (event) => event.composedPath().includes(panel) || panel.removeAttribute("open"));
}

/** @param {Choices} choices */
export function applyChoices(choices) {
  const { baseline, hidden, without } = choices;
  const rules = hidden.map((name) => `[data-strategy="${CSS.escape(name)}"] { display: none !important; }`);
  find(document, "#hidden-strategies", HTMLElement).textContent = rules.join("\n");
  averageAgain(new Set(without));
  const left = new Set(without.map(({ name }) => name));
  for (const link of all(document, "main td:first-child > [data-workload]")) {
    link.classList.toggle("left-out", left.has(link.textContent ?? ""));
  }
  document.body.classList.toggle("partial", without.length > 0);

  find(document, "#baseline", HTMLSelectElement).value = baseline;
  for (const box of checkboxes("strategy")) Object.assign(box, { checked: !hidden.includes(box.value), disabled: box.value === baseline });
  for (const box of checkboxes("workload")) box.checked = !left.has(box.value);
  for (const box of checkboxes("group")) {
    const kept = membersOf(box.value).map(({ name }) => !left.has(name));
    Object.assign(box, { checked: kept.every(Boolean), indeterminate: kept.includes(true) && kept.includes(false) });
  }
  find(document, "#command", HTMLElement).textContent = commandFor(choices);
  const changes = [
    baseline !== data.views[0][0] && `Ratios are to ${shownName(baseline)}.`,
    hidden.length > 0 && `Hidden: ${hidden.length} of ${data.strategies.length} strategies.`,
    without.length > 0 && `The highlighted means leave out ${counted(without.length, "workload")}; other figures do not.`,
  ].filter(Boolean);
  Object.assign(find(document, "#changes", HTMLElement), { textContent: changes.join(" "), hidden: changes.length === 0 });
}

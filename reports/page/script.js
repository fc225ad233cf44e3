// Sorts the tables and drives the explorer. All text reaches the page as text nodes, never as markup.

/** @typedef {{ strategy: string, name: string, ir: string, asm: string }} Body */
/** @typedef {{ name: string, source: string, bodies: Body[] }} Listed */
/** @typedef {{ name: string, packed: string, omitted: number }} Workload */

/** The class of each mark, and the lines of IR or assembly that get it. */
const MARKS = Object.entries({
  box: /^\s*([^;]*= )?(box|unbox|new_box) |; box$/,
  cast: /^\s*cast |; cast$/,
  indirect: /^\s*([^;]*= )?call_indirect |; indirect call$/,
});

/**
 * @template {Element} T
 * @param {ParentNode} parent
 * @param {string} selector
 * @param {new () => T} type
 */
function find(parent, selector, type) {
  const element = parent.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`the page lacks ${selector}`);
  return element;
}

/**
 * Sorts by a column, and back on the next click. Entries without a number stay last.
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} heading
 */
function sortBy(table, heading) {
  const sign = heading.ariaSort === "ascending" ? -1 : 1;
  for (const other of table.querySelectorAll("th")) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";
  const rows = [...table.tBodies[0].rows].map((row) => {
    const cell = row.cells[heading.cellIndex];
    return { row, key: Number(cell.dataset.key), text: cell.textContent ?? "" };
  });
  rows.sort(
    (a, b) =>
      Number(Number.isNaN(a.key)) - Number(Number.isNaN(b.key)) ||
      sign * (a.key - b.key || a.text.localeCompare(b.text, "en", { numeric: true })),
  );
  table.tBodies[0].append(...rows.map(({ row }) => row));
}

/**
 * @param {HTMLSelectElement} select
 * @param {string[]} names
 */
function offer(select, names) {
  select.replaceChildren(...names.map((name) => new Option(name, name)));
  select.disabled = names.length === 0;
}

/**
 * @param {HTMLElement} target
 * @param {string} code
 */
function showCode(target, code) {
  target.replaceChildren();
  for (const line of code.trimEnd().split("\n")) {
    const kind = MARKS.find(([, pattern]) => pattern.test(line));
    const mark = kind && Object.assign(document.createElement("mark"), { className: kind[0], textContent: line });
    target.append(mark ?? line, "\n");
  }
}

/**
 * @param {string} packed
 * @returns {Promise<Listed[]>}
 */
function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/**
 * Shows one strategy's bodies of a function.
 * @param {Element} side
 * @param {Listed | undefined} listed
 */
function showSide(side, listed) {
  const strategy = find(side, ".strategy", HTMLSelectElement);
  const choice = find(side, ".body", HTMLSelectElement);
  const bodies = listed?.bodies.filter((body) => body.strategy === strategy.value) ?? [];
  offer(choice, bodies.map((body) => body.name));
  const showBody = () => {
    const body = bodies[choice.selectedIndex];
    const absent = `No body under ${strategy.value}:\nit was inlined everywhere, never reached, or refused.`;
    showCode(find(side, ".ir", HTMLElement), body?.ir ?? absent);
    showCode(find(side, ".asm", HTMLElement), body?.asm ?? "");
  };
  choice.onchange = showBody;
  strategy.onchange = () => showSide(side, listed);
  showBody();
}

/** @param {HTMLElement} explorer */
function explore(explorer) {
  /** @type {{ strategies: string[], workloads: Workload[] }} */
  const { strategies, workloads } = JSON.parse(find(explorer, "#listings", HTMLElement).textContent ?? "");
  const workloadChoice = find(explorer, "#workload", HTMLSelectElement);
  const functionChoice = find(explorer, "#function", HTMLSelectElement);
  const remark = find(explorer, "#remark", HTMLElement);
  const sides = explorer.querySelectorAll(".side");
  sides.forEach((side, index) => {
    const strategy = find(side, ".strategy", HTMLSelectElement);
    offer(strategy, strategies);
    strategy.selectedIndex = Math.min(index, strategies.length - 1);
  });

  const showWorkload = async () => {
    const workload = workloads[workloadChoice.selectedIndex];
    const functions = await unpack(workload.packed);
    if (workload !== workloads[workloadChoice.selectedIndex]) return;
    remark.textContent = workload.omitted ? `Functions left out for lack of room: ${workload.omitted}.` : "";
    offer(functionChoice, functions.map((listed) => listed.name));
    const showFunction = () => {
      const listed = functions[functionChoice.selectedIndex];
      find(explorer, "#source", HTMLElement).textContent = listed?.source ?? "";
      for (const side of sides) showSide(side, listed);
    };
    functionChoice.onchange = showFunction;
    showFunction();
  };
  const load = () => showWorkload().catch(() => (remark.textContent = "The listings of this workload are damaged."));
  offer(workloadChoice, workloads.map((workload) => workload.name));
  workloadChoice.selectedIndex = Math.max(0, workloads.findIndex((workload) => workload.name === "identity"));
  workloadChoice.onchange = load;
  load();
}

for (const table of document.querySelectorAll("table")) {
  for (const heading of table.querySelectorAll("th")) heading.onclick = () => sortBy(table, heading);
}
const explorer = document.getElementById("explorer");
if (explorer) explore(explorer);

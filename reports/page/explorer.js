// The explorer: the IR and machine code of one function under two strategies.

import { go } from "./address.js";
import { data, shownName, storedResults, unpack } from "./data.js";
import { all, counted, find, make, offer } from "./dom.js";

/** @typedef {{ strategy: string, name: string, ir: string, asm: string }} Body */
/** @typedef {{ name: string, source: string, bodies: Body[] }} Listed */

/** Each kind of mark, and the lines of IR or assembly that get it. */
const MARKS = Object.entries({
  box: /^\s*([^;]*= )?(box|new_box) |; box$/,
  unbox: /^\s*([^;]*= )?unbox /,
  cast: /^\s*cast |; cast$/,
  "indirect call": /^\s*([^;]*= )?call_indirect |; indirect call$/,
});
const SIDES = ["left", "right"];
const FIRST_BODIES = { "left-body": null, "right-body": null };

/**
 * @param {HTMLElement} target
 * @param {string} code
 */
function showCode(target, code) {
  target.replaceChildren();
  target.hidden = code === "";
  target.scrollTop = 0;
  for (const line of code.trimEnd().split("\n")) {
    const [kind] = MARKS.find(([, pattern]) => pattern.test(line)) ?? [];
    const mark = kind && make("mark", {}, line);
    if (mark) mark.dataset.kind = mark.dataset.tip = kind;
    target.append(mark || line, "\n");
  }
}

/**
 * Scrolls a listing to the next place of a kind. In machine code, a place is a run of marked lines.
 * @param {HTMLElement} listing
 * @param {string} kind
 */
function jump(listing, kind) {
  /** @param {HTMLElement} mark */
  const continues = (mark) => {
    const before = mark.previousSibling?.previousSibling;
    return listing.matches(".asm") && before instanceof HTMLElement && before.dataset.kind === kind;
  };
  const places = all(listing, `mark[data-kind="${kind}"]`).filter((mark) => !continues(mark));
  const next = places[(places.findIndex((mark) => mark.matches(".current")) + 1) % places.length];
  for (const mark of all(listing, ".current")) mark.classList.remove("current");
  next?.classList.add("current");
  if (next) listing.scrollTop = next.offsetTop - listing.clientHeight / 2;
}

/**
 * @param {Element} side
 * @param {string} kind
 */
function counter(side, kind) {
  const count = all(side, `.ir mark[data-kind="${kind}"]`).length;
  const button = make("button", { type: "button", disabled: count === 0 }, counted(count, kind));
  button.dataset.kind = kind;
  button.onclick = () => all(side, "pre").forEach((listing) => jump(listing, kind));
  return button;
}

/**
 * @param {import("./data.js").StoredWorkload} stored
 * @param {Listed[]} functions
 * @param {Listed | undefined} listed
 * @param {string} strategy
 */
function whyAbsent(stored, functions, listed, strategy) {
  const cell = stored.cells.find((it) => it.strategy === strategy);
  if (!cell || cell.status === "missing") return "the workload was not measured under it";
  const reason = cell.reason?.replaceAll("`", "");
  if (cell.status === "refused") return `it refuses this workload (${reason})`;
  if (!functions.some(({ bodies }) => bodies.some((body) => body.strategy === strategy))) {
    if (cell.status === "failed") return `the workload failed under it (${reason})`;
    return "the run kept no listings of it, as for a quick run or a large program. monobox emit prints any";
  }
  const generic = cell.generics?.find(({ name }) => name === listed?.name);
  if (generic?.bytes === 0) return "it has no code of its own, as it was inlined into its callers or merged with identical code";
  if (generic) return `its ${generic.bytes} bytes of code are not in the listings. monobox emit prints them`;
  return "it was inlined into every caller or merged with identical code, or its body did not fit in the listings";
}

/**
 * The first, and so the hottest, whose code differs between the strategies. One that both have is preferred.
 * @param {Listed[]} functions
 * @param {string[]} strategies
 */
function firstThatDiffers(functions, strategies) {
  /** @param {Listed} listed */
  const code = (listed) => strategies.map((name) => listed.bodies.find((body) => body.strategy === name)?.asm);
  const differing = functions.filter((listed) => new Set(code(listed)).size > 1);
  return differing.find((listed) => code(listed).every(Boolean)) ?? differing[0] ?? functions[0];
}

/**
 * @param {HTMLElement} side
 * @param {Body[]} bodies
 * @param {string | null} wanted
 * @param {string} absence
 */
function showSide(side, bodies, wanted, absence) {
  const body = bodies.find(({ name }) => name === wanted) ?? bodies.at(0);
  const choice = find(side, ".body", HTMLSelectElement);
  offer(choice, bodies.map(({ name }) => [name, name]), body?.name);
  choice.onchange = () => go({ at: "explorer", [`${side.id}-body`]: choice.value });
  showCode(find(side, ".ir", HTMLElement), body?.ir ?? "");
  showCode(find(side, ".asm", HTMLElement), body?.asm ?? "");
  find(side, ".marks", HTMLElement).replaceChildren(...(body ? MARKS.map(([kind]) => counter(side, kind)) : [absence]));
}

/**
 * @param {HTMLElement} explorer
 * @param {URLSearchParams} view
 */
export async function showExplorer(explorer, view) {
  const results = await storedResults();
  const workloads = data.workloads.map(({ name, tier }, index) => ({ name, tier, stored: results.workloads[index] }));
  const offered = workloads.filter(({ stored }) => stored.listings);
  const named = (/** @type {string | null} */ wanted) => offered.find(({ name }) => name === wanted);
  const { name: code, stored } = named(view.get("code")) ?? named("identity") ?? offered.find(({ tier }) => tier) ?? offered[0];
  const workloadChoice = find(explorer, "#code", HTMLSelectElement);
  offer(workloadChoice, offered.map(({ name }) => [name, name]), code);
  workloadChoice.onchange = () => go({ at: "explorer", code: workloadChoice.value, function: null, ...FIRST_BODIES });

  /** @type {Listed[] | null} */
  const unpacked = await Promise.resolve(stored.listings?.packed ?? "").then(unpack).catch(() => null);
  const functions = unpacked ?? [];
  const ours = results.strategies.filter(({ peer }) => !peer).map(({ name }) => name);
  const strategies = SIDES.map((side, index) => ours.find((name) => name === view.get(side)) ?? ours[index] ?? ours[0]);
  const wanted = view.get("function");
  const listed = functions.find(({ name }) => name === wanted) ?? firstThatDiffers(functions, strategies);
  const functionChoice = find(explorer, "#function", HTMLSelectElement);
  offer(functionChoice, functions.map(({ name }) => [name, name]), listed?.name);
  functionChoice.onchange = () => go({ at: "explorer", code, function: functionChoice.value, ...FIRST_BODIES });

  const omitted = stored.listings?.omitted ?? [];
  const absence = omitted.includes(wanted ?? "") ? "was left out for lack of room" : "has no body of its own: it was inlined into its callers";
  const remarks = [
    !unpacked && "The listings of this workload are damaged.",
    wanted && wanted !== listed?.name && `${wanted} ${absence}.`,
    omitted.length > 0 && `${counted(omitted.length, "function")} did not fit. monobox emit prints any.`,
  ];
  find(explorer, "#remark", HTMLElement).textContent = remarks.filter(Boolean).join(" ");
  showCode(find(explorer, "#source", HTMLElement), listed?.source ?? "");

  SIDES.forEach((id, index) => {
    const [side, strategy] = [find(explorer, `#${id}`, HTMLElement), strategies[index]];
    const choice = find(side, ".strategy", HTMLSelectElement);
    offer(choice, ours.map((name) => [name, shownName(name)]), strategy);
    choice.onchange = () => go({ at: "explorer", code, function: listed?.name ?? null, [id]: choice.value, [`${id}-body`]: null });
    const bodies = listed?.bodies.filter((body) => body.strategy === strategy) ?? [];
    const why = `No body under ${shownName(strategy)}: ${whyAbsent(stored, functions, listed, strategy)}.`;
    showSide(side, bodies, view.get(`${id}-body`), why);
  });
}

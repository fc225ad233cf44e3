// What the page holds in compressed form. A piece is a block of the report, as HTML that Rust has made and escaped.

import { all, find } from "./dom.js";

/** @typedef {{ name: string, group: string, task: string | null, tier: string | null, description: number, pieces: number[] }} Workload */
/**
 * @typedef {object} Data
 * @property {string[]} sections
 * @property {[baseline: string, piecesOfEachSection: number[][]][]} views The first is the page's own.
 * @property {string[]} pieces
 * @property {{ name: string, shown: string }[]} strategies
 * @property {Workload[]} workloads In the order of the results.
 * @property {[term: string, meaning: string][]} terms
 */
/** @typedef {{ strategy: string, status: string, reason?: string, generics?: { name: string, bytes: number }[] }} StoredCell */
/** @typedef {{ sources: { path: string, text: string }[], cells: StoredCell[], listings?: { packed: string, omitted: string[] } }} StoredWorkload */
/** @typedef {{ strategies: { name: string, peer?: object }[], workloads: StoredWorkload[] }} Stored */

/** @param {string} packed Base64 of gzip of JSON. */
export function unpack(packed) {
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

/** @param {string} selector */
const embedded = (selector) => unpack(find(document, selector, HTMLElement).textContent ?? "");

/** @type {Data} */
export const data = await embedded("#page-data");
for (const shown of all(document, "[data-piece]")) data.pieces[Number(shown.dataset.piece)] = shown.innerHTML;

/** @param {string} strategy */
export const shownName = (strategy) => data.strategies.find(({ name }) => name === strategy)?.shown ?? strategy;

/** The text of results.json. */
export async function resultsFile() {
  /** @type {{ parts: string[], order: number[] }} */
  const { parts, order } = await embedded("#results-data");
  return order.map((number) => parts[number]).join("");
}

/** @type {Promise<Stored> | undefined} */
let parsedResults;

/** @returns {Promise<Stored>} */
export const storedResults = () => (parsedResults ??= resultsFile().then(JSON.parse));

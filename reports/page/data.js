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

/** @param {Uint8Array<ArrayBuffer>} bytes Gzip of JSON. */
const gunzip = (bytes) => new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();

/** @param {string} packed A workload's listings, as the results hold them. */
export const unpack = (packed) => gunzip(Uint8Array.from(atob(packed), (character) => character.charCodeAt(0)));

/**
 * Reads what `packed` in packing.rs wrote. A last group that is short is filled with the highest digit.
 * @param {string} selector
 */
function embedded(selector) {
  const text = (find(document, selector, HTMLElement).textContent ?? "").replaceAll("~", "<");
  const words = new DataView(new ArrayBuffer(Math.ceil(text.length / 5) * 4));
  for (let start = 0; start < text.length; start += 5) {
    let word = 0;
    for (let at = start; at < start + 5; at++) word = word * 85 + (at < text.length ? text.charCodeAt(at) - 40 : 84);
    words.setUint32((start / 5) * 4, word);
  }
  return gunzip(new Uint8Array(words.buffer, 0, Math.floor((text.length * 4) / 5)));
}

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

// Tooltips that also come on a touch, and the explanation of each term where a section first uses it.

import { data } from "./data.js";
import { all, find, make } from "./dom.js";

const tip = find(document, "#tip", HTMLElement);

/** @param {Event} event */
function showTip({ target }) {
  const owner = target instanceof Element ? target.closest("[data-tip]") : null;
  tip.hidePopover();
  if (!owner) return;
  tip.textContent = owner.getAttribute("data-tip");
  tip.showPopover();
  const [around, own] = [owner.getBoundingClientRect(), tip.getBoundingClientRect()];
  const left = Math.min(around.left + (around.width - own.width) / 2, document.documentElement.clientWidth - own.width - 8);
  const above = around.top - own.height - 6;
  Object.assign(tip.style, { left: `${Math.max(8, left)}px`, top: `${above > 0 ? above : around.bottom + 6}px` });
}

for (const type of ["pointerover", "focusin"]) addEventListener(type, showTip);
addEventListener("scroll", () => tip.hidePopover(), true);
addEventListener("keydown", ({ key }) => key === "Escape" && tip.hidePopover());

/**
 * Takes over the browser's own tooltips, which a phone never shows.
 * @param {Element} piece
 */
export function adoptTips(piece) {
  for (const title of piece.querySelectorAll("svg title")) {
    title.parentElement?.setAttribute("data-tip", title.textContent ?? "");
    title.remove();
  }
  for (const titled of all(piece, "[title]")) {
    titled.dataset.tip = titled.title;
    titled.removeAttribute("title");
  }
}

/** @param {Element} section */
export function explainTerms(section) {
  for (const old of all(section, "dfn")) old.replaceWith(...old.childNodes);
  const places = all(section, "p, li, figcaption, summary, th button, #table-means td:nth-child(3)");
  for (const [term, meaning] of data.terms) {
    const pattern = new RegExp(`\\b${term.replace(/y$/, "(y|ies)").replace(/x$/, "x(ed)?")}(e?s)?\\b`, "i");
    const texts = places.flatMap((place) => [...place.childNodes]).filter((node) => node instanceof Text);
    const text = texts.find((node) => pattern.test(node.data));
    const match = text && pattern.exec(text.data);
    if (!text || !match) continue;
    const word = text.splitText(match.index);
    word.splitText(match[0].length);
    const explained = make("dfn", text.parentElement?.closest("button") ? {} : { tabIndex: 0 }, word.data);
    explained.dataset.tip = meaning;
    word.replaceWith(explained);
  }
}

// Uses the page as a reader would, at the widths of a desktop and a phone, and logs the verdict.

/** @type {{ file: string, meanOfPart: string }} */
const expected = JSON.parse(document.scripts[0].text);
const [DESKTOP, PHONE, HEIGHT] = [1280, 375, 800];

/**
 * @param {unknown} condition
 * @param {string} fault
 */
function check(condition, fault) {
  if (!condition) throw new Error(fault);
}

const pause = () => new Promise((resolve) => setTimeout(resolve, 20));
const nextFrame = () => new Promise(requestAnimationFrame);

/** The page in a frame. */
class Page {
  /** @param {HTMLIFrameElement} frame */
  constructor(frame) {
    this.frame = frame;
    this.window = /** @type {Window & typeof globalThis} */ (frame.contentWindow);
    this.document = this.window.document;
  }

  /**
   * @param {number} width
   * @param {string} hash
   */
  static async open(width, hash) {
    document.querySelector("iframe")?.remove();
    const frame = Object.assign(document.createElement("iframe"), { src: `index.html${hash}`, width, height: HEIGHT });
    await new Promise((resolve) => document.body.appendChild(frame).addEventListener("load", resolve));
    return new Page(frame).drawn();
  }

  reopened() {
    return Page.open(Number(this.frame.width), this.window.location.hash);
  }

  async drawn() {
    do await pause();
    while (this.document.documentElement.dataset.drawn !== this.window.location.hash);
    for (let count = 0; count < 3; count++) await nextFrame();
    return this;
  }

  /** @param {string} selector */
  all(selector) {
    return /** @type {HTMLElement[]} */ ([...this.document.querySelectorAll(selector)]);
  }

  /** @param {string} selector */
  shown(selector) {
    return this.all(selector).filter((element) => element.checkVisibility());
  }

  /** @param {string} selector */
  one(selector) {
    const [element] = this.all(selector);
    check(element, `there is no ${selector}`);
    return element;
  }

  /** @param {string} selector */
  text(selector) {
    return this.one(selector).textContent ?? "";
  }

  /** @param {string} selector */
  box(selector) {
    return this.one(selector).getBoundingClientRect();
  }

  /** @param {string} selector */
  isAtTop(selector) {
    return Math.abs(this.box(selector).top - this.box("#bar").bottom) < 12;
  }

  /** @param {string} selector */
  click(selector) {
    this.one(selector).click();
    return this.drawn();
  }

  /**
   * @param {string} selector
   * @param {number} index
   */
  choose(selector, index) {
    Object.assign(this.one(selector), { selectedIndex: index }).dispatchEvent(new Event("change"));
    return this.drawn();
  }
}

/** @param {Page} page */
function checkFirstScreen(page) {
  check(page.box("#table-means").bottom <= HEIGHT, "the means are not on the first screen");
  const row = page.text('#table-means tr[data-strategy="mono"]');
  check(["C++, Rust", "typical error", "Monomorphization"].every((it) => row.includes(it)), `mono has the row ${row}`);
  check(page.text('#table-means tr[data-strategy="witness"]').includes("Swift not checked"), "witness claims a language");
  page.one("#table-means dfn").dispatchEvent(new Event("pointerover", { bubbles: true }));
  check(page.shown("#tip").length && page.text("#tip").includes("ratios"), "a term is not explained");
  page.one("#figure-size-against-speed .wide [data-tip] polygon").dispatchEvent(new Event("pointerover", { bubbles: true }));
  check(page.text("#tip").startsWith("mono (C++, Rust). run time"), "a mark has no tooltip");
  check(page.all("#table-run-time abbr")[0].dataset.tip?.startsWith("Too noisy"), "a noisy cell is not marked");
  check(!page.text("main").includes("`"), "a backtick shows");
  check(page.window.performance.getEntriesByType("resource").length === 0, "the page loads another file");
}

/** @param {Page} page */
async function checkDownload(page) {
  page.window.HTMLAnchorElement.prototype.click = () => {};
  const blob = await new Promise((resolve) => {
    page.window.URL.createObjectURL = (offered) => String(resolve(offered));
    page.one(".download").click();
  });
  check((await blob.text()) === expected.file, "the download is not results.json");
}

/** @param {Page} page */
async function checkSorting(page) {
  for (const sign of [1, -1]) {
    await page.click("#table-run-time th:nth-child(3) button");
    if (sign < 0) page = await page.reopened();
    const keys = page.all("#table-run-time tbody td:nth-child(3)").map((cell) => Number(cell.dataset.key));
    const numbers = keys.slice(0, -2);
    check(keys.slice(-2).every(Number.isNaN), "the gaps are not last");
    check(numbers.slice(1).every((key, index) => sign * (key - numbers[index]) >= 0), "the rows are out of order");
  }
}

/** @param {Page} page */
async function checkChoices(page) {
  const mean = '#table-means tr[data-strategy="erased"] td[data-metric="run_time"]';
  const atFirst = page.text(mean);
  await page.choose("#baseline", 3);
  for (const value of ["guided", "numerics", "workload_7"]) await page.click(`#choices input[value="${value}"]`);
  const checkView = () => {
    const means = [mean, '#table-run-time tfoot [data-of="erased"]'].map((it) => Number(page.one(it).dataset.key));
    check(means.every((it) => Math.abs(it / Number(expected.meanOfPart) - 1) < 1e-4), `the means are ${means}`);
    check(page.text("#table-run-time figcaption").startsWith("Run time under shape"), "the baseline is not shape");
    const hidden = page.shown("th, td:first-child, .chart text").find((it) => it.textContent?.trim() === "guided" && it.getClientRects().length);
    check(!hidden, `guided shows in ${hidden?.closest("[id]")?.id}`);
  };
  checkView();
  page = await page.reopened();
  checkView();
  await page.click("#reset");
  check(page.text(mean) === atFirst, "the view is not as at first");
}

/** @param {Page} page */
async function checkWorkload(page) {
  const ratio = page.text('#table-run-time tbody td[data-strategy="erased"]');
  page = await (await page.click("#table-run-time a[data-workload]")).reopened();
  check(page.shown("dialog").length && page.text("#workload-name") === "<script>alert(1)<\u002fscript>", "it is not open");
  for (const part of [ratio, "boxes", "{collector}", "75%", "// <script>", "too noisy"]) {
    check(page.text("dialog").includes(part), `the workload's view lacks ${part}`);
  }
  check(page.one("dialog").scrollWidth <= page.one("dialog").clientWidth, "the workload's view is too wide");
  await page.click("dialog td a");
  check(!page.shown("dialog").length, "the workload's view stays open");
  check(page.isAtTop("#explorer"), `a function leads to no listing, but ${page.box("#explorer").top} away`);
  return page;
}

/** @param {Page} page */
async function checkExplorer(page) {
  await page.choose("#code", 4);
  check(page.text("#source").includes("fn identity"), "the explorer opens on a function that does not differ");
  check(page.all("#left mark").length === 0, "mono has a mark");
  const counts = page.all("#right .marks button").map((button) => button.textContent).join();
  check(counts === "1 box,1 unbox,2 casts,1 indirect call", `erased has ${counts}`);
  for (const cast of ["cast v1", "cast v2", "cast v1"]) {
    await page.click('#right button[data-kind="cast"]');
    check(page.text("#right .current").includes(cast), `the jump misses ${cast}`);
  }
  await page.choose("#right .strategy", 2);
  check(page.text("#right .marks").startsWith("No body under witness: the run kept no listings"), "no reason is given");
  page = await page.reopened();
  check(page.text("#source").startsWith("// 排序") && page.text("#right .marks").includes("witness"), "a listing is lost");
}

/** @param {Page} page */
async function checkWhatStaysInView(page) {
  const frame = page.one("#table-run-time .scroll");
  frame.scrollIntoView();
  (frame.matches(".fits") ? page.window : frame).scrollBy(200, 400);
  await nextFrame();
  const [bar, heading] = [page.box("#bar"), page.box("#table-run-time th:last-child")];
  check(page.box("#table-run-time tbody td").top < bar.bottom, "the table has not scrolled");
  check(bar.top === 0 && Math.abs(heading.top - bar.bottom) < 12, "the navigation or the headings are out of view");
  check(page.box("#table-run-time tbody td").left >= 0, "the names of the rows are out of view");
}

/** @param {Page} page */
function checkLayout(page) {
  const { width } = page.frame;
  check(page.document.documentElement.scrollWidth <= Number(width), `the page is wider than ${width}`);
  check(!page.text("main").includes("…"), "a name is cut");
  for (const cell of page.shown("td")) check(cell.scrollWidth <= cell.clientWidth + 1, `${cell.textContent} is cut at ${width}`);
  const charts = page.shown("svg");
  check(charts.length === page.all(".chart").length, "a chart is not shown once");
  for (const svg of charts) {
    const frame = svg.getBoundingClientRect();
    const labels = [...svg.querySelectorAll("text")].map((it) => ({ text: it.textContent, box: it.getBoundingClientRect() }));
    labels.forEach(({ text, box }, index) => {
      check(frame.left <= box.left && box.right <= frame.right, `${text} is cut off at ${width}`);
      check(box.height >= 10, `${text} is too small to read at ${width}`);
      for (const { text: other, box: its } of labels.slice(0, index)) {
        const apart = box.right <= its.left || its.right <= box.left || box.bottom <= its.top + 1 || its.bottom <= box.top + 1;
        check(apart, `${text} overlaps ${other} at ${width}`);
      }
    });
  }
}

try {
  const first = await Page.open(DESKTOP, "");
  checkFirstScreen(first);
  await checkDownload(first);
  await checkChoices(first);
  await checkSorting(await Page.open(DESKTOP, ""));
  for (const width of [DESKTOP, PHONE]) {
    const page = await Page.open(width, "#figure-sweep-1");
    check(page.isAtTop("#figure-sweep-1"), `a link misses its figure at ${width}`);
    checkLayout(page);
    await checkWhatStaysInView(page);
    await checkExplorer(await checkWorkload(page));
  }
  console.log("verdict: passed");
} catch (error) {
  console.log(`verdict: ${error}`);
}

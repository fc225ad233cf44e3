// Uses the page as a reader would, logs the verdict and closes the browser.

/**
 * @param {boolean} condition
 * @param {string} fault
 */
function check(condition, fault) {
  if (!condition) throw new Error(fault);
}

/** @param {string} selector */
const texts = (selector) => [...document.querySelectorAll(selector)].map((element) => element.textContent ?? "");

/**
 * @param {string} selector
 * @param {number} index
 */
function choose(selector, index) {
  const select = /** @type {HTMLSelectElement} */ (document.querySelector(selector));
  select.selectedIndex = index;
  select.dispatchEvent(new Event("change"));
}

/** @param {string} start */
async function sourceStartsWith(start) {
  const source = /** @type {Element} */ (document.querySelector("#source"));
  await new Promise((resolve) => {
    const look = () => source.textContent?.startsWith(start) && resolve(true);
    new MutationObserver(look).observe(source, { childList: true });
    look();
  });
}

async function checkExplorer() {
  await sourceStartsWith("// <script>alert(1)<\u002fscript>");
  check(texts("#left mark").length === 0, "mono has a mark");
  const marks = ["box", "cast", "indirect"].map((kind) => texts(`#right mark.${kind}`).length).join();
  check(marks === "1,1,2", `erased has the marks ${marks}`);
  choose("#right .strategy", 2);
  check(texts("#right .ir")[0].startsWith("No body under witness"), "a missing body is not explained");
  choose("#workload", 4);
  await sourceStartsWith("// 排序");
}

function checkSorting() {
  const table = /** @type {HTMLTableElement} */ (document.querySelector("#run-time table"));
  for (const sign of [1, -1]) {
    table.querySelectorAll("button")[2].click();
    const keys = [...table.tBodies[0].rows].map((row) => Number(row.cells[2].dataset.key));
    const numbers = keys.slice(0, -2);
    check(keys.slice(-2).every(Number.isNaN), "the gaps are not last");
    check(numbers.slice(1).every((key, index) => sign * (key - numbers[index]) >= 0), "the rows are out of order");
  }
}

/** @param {number} width */
function checkLayout(width) {
  document.body.style.width = `${width}px`;
  check(document.body.scrollWidth <= width, `the page is wider than ${width}`);
  const charts = [...document.querySelectorAll("svg")].filter((svg) => svg.checkVisibility());
  check(charts.length === document.querySelectorAll(".chart").length, "a chart is not shown once");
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
  checkSorting();
  [932, 375].forEach(checkLayout);
  check(performance.getEntriesByType("resource").length === 0, "the page loads another file");
  await checkExplorer();
  console.log("verdict: passed");
} catch (error) {
  console.log(`verdict: ${error}`);
}
window.close();

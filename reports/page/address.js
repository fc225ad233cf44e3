// The address holds the whole view: `#run-time`, or `#at=run-time&baseline=erased&hide=guided&workload=nbody`.
// A control changes only the address, and the page is drawn from that.

/** @typedef {Record<string, string | string[] | null>} Changes */

export function currentView() {
  const text = location.hash.slice(1);
  return new URLSearchParams(text && !text.includes("=") ? `at=${text}` : text);
}

/** @param {Changes} changes A null takes its key away. */
export function addressWith(changes) {
  const view = currentView();
  for (const [key, values] of Object.entries(changes)) {
    view.delete(key);
    for (const value of [values ?? []].flat()) view.append(key, value);
  }
  return `#${view.toString().replace(/^at=([^&]*)$/, "$1")}`;
}

/** @param {Changes} changes */
export function go(changes) {
  history.pushState(null, "", addressWith(changes));
  dispatchEvent(new Event("viewchange"));
}

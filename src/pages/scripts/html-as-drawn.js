/* exported htmlAsDrawn */
/**
 * The document as it stands, and how far down the screen each match of the first candidate that has any lies.
 * @param {string[]} candidates
 * @returns {[string, number[]]}
 */
function htmlAsDrawn(candidates) {
  const rows = candidates.map((css) => [...document.querySelectorAll(css)]).find((found) => found.length > 0) ?? [];
  return [document.documentElement?.outerHTML ?? "", rows.map((row) => row.getBoundingClientRect().top)];
}

/* exported htmlAsDrawn */
/**
 * The document as it stands, how far down the screen each row lies, and whether rows may be undrawn
 * between the list's start and the first that is drawn. Of each list of candidates, the first that matches counts.
 * @param {{row: string[], start: string[]}} candidates
 * @returns {[string, number[], boolean]}
 */
function htmlAsDrawn({ row, start }) {
  const matches = (/** @type {string[]} */ candidates) =>
    candidates.map((css) => [...document.querySelectorAll(css)]).find((found) => found.length > 0) ?? [];
  const boxes = matches(row).map((element) => element.getBoundingClientRect());
  const tops = boxes.map((box) => box.top);

  /** @param {Element} mark */
  const isFarAbove = (mark) => {
    let frame = mark.parentElement;
    while (frame && !/auto|scroll/.test(getComputedStyle(frame).overflowY)) frame = frame.parentElement;
    const { bottom } = mark.getBoundingClientRect();
    const isInView = bottom >= (frame?.getBoundingClientRect().top ?? 0);
    return !isInView && Math.min(...tops) - bottom >= Math.min(...boxes.map((box) => box.height)) / 2;
  };
  return [document.documentElement?.outerHTML ?? "", tops, matches(start).some(isFarAbove)];
}

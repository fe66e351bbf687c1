/* exported scrollList */
/**
 * Scrolls the list that holds a row: to its very end, or until the row is about to leave the view,
 * so that a list which draws only what is in view skips nothing.
 * @param {Element} row
 * @param {{way: -1 | 1, isAllTheWay: boolean}} move Up or down.
 */
function scrollList(row, { way, isAllTheWay }) {
  const around = [];
  for (let parent = row.parentElement; parent; parent = parent.parentElement) around.push(parent);
  /**
   * The trial also tells a list that is at its end already, and listens for scrolling, to load more.
   * @param {Element} element
   */
  const moves = (element) =>
    [1, -1].some((top) => {
      const before = element.scrollTop;
      element.scrollBy({ top, behavior: "instant" });
      const hasMoved = element.scrollTop !== before;
      element.scrollTo({ top: before, behavior: "instant" });
      return hasMoved;
    });
  const box = row.getBoundingClientRect();
  const scroller =
    around.filter((element) => /auto|scroll/.test(getComputedStyle(element).overflowY)).find(moves) ??
    around.filter((element) => element.clientHeight > 2 * box.height).find(moves);
  if (!scroller) {
    // A list that moves its rows itself listens for the wheel.
    row.dispatchEvent(new WheelEvent("wheel", { deltaY: (way * innerHeight) / 2, bubbles: true }));
    return;
  }
  const top = scroller === document.scrollingElement ? 0 : scroller.getBoundingClientRect().top;
  const [bottom, kept] = [top + scroller.clientHeight, scroller.clientHeight / 4];
  const step = way < 0 ? Math.min(0, box.top - bottom + kept) : Math.max(0, box.bottom - top - kept);
  scroller.scrollBy({ top: isAllTheWay ? way * scroller.scrollHeight : step, behavior: "instant" });
}

/* exported scrollNear */
/**
 * Scrolls the nearest thing around an element that scrolls that way, or for the root the largest on the page.
 * With no distance, it brings the element into view.
 * @param {Element} element
 * @param {[number, number]} distance
 * @returns {boolean} Whether a distance moved anything.
 */
function scrollNear(element, [left, top]) {
  if (left === 0 && top === 0) {
    element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    return false;
  }
  /** @param {Element} box */
  const scrolls = (box) => {
    const { overflowX, overflowY } = getComputedStyle(box);
    const [overflow, hidden] = left === 0 ? [overflowY, box.scrollHeight - box.clientHeight] : [overflowX, box.scrollWidth - box.clientWidth];
    return hidden > 0 && (box === document.scrollingElement || ["auto", "scroll"].includes(overflow));
  };
  /** @param {Element | null} box @returns {Element[]} */
  const outwards = (box) => (box ? [box, ...outwards(box.parentElement)] : []);
  /** @param {Element} box */
  const area = (box) => box.clientWidth * box.clientHeight;
  const boxes = element === document.documentElement ? [...document.querySelectorAll("*")].sort((a, b) => area(b) - area(a)) : outwards(element);
  const scroller = boxes.find(scrolls);
  const position = () => `${scroller?.scrollLeft} ${scroller?.scrollTop}`;
  const before = position();
  scroller?.scrollBy({ left, top, behavior: "instant" });
  return position() !== before;
}

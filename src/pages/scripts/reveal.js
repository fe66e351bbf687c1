/* exported reveal */
/**
 * Scrolls an element to one edge of its list, which shows what lies beyond it on the other side.
 * @param {Element} element
 * @param {"start" | "end"} block
 */
function reveal(element, block) {
  element.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
}

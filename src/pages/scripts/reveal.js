/* exported reveal */
/**
 * Scrolls an element's end into view, and its list to the end with it.
 * @param {Element} element
 */
function reveal(element) {
  element.scrollIntoView({ block: "start", inline: "nearest", behavior: "instant" });
}

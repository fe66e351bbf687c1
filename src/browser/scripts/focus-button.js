/* exported focusButton */
/**
 * Gives the focus to a button that Enter is certain to press.
 * @param {Element} element
 * @returns {boolean} Whether it is one, and has the focus.
 */
function focusButton(element) {
  if (!(element instanceof HTMLButtonElement) || element.matches(":disabled, [aria-disabled=true]")) return false;
  element.focus({ preventScroll: true });
  return document.activeElement === element;
}

/* exported focusAround */
/**
 * Gives the keyboard to the nearest thing around an element that takes it, unless something in that has it.
 * @param {Element} element
 * @returns {boolean} Whether it has the keyboard now.
 */
function focusAround(element) {
  const taker = element.parentElement?.closest("[tabindex]");
  if (taker instanceof HTMLElement && !taker.contains(document.activeElement)) taker.focus({ preventScroll: true });
  return taker?.contains(document.activeElement) ?? false;
}

/* exported aim */
/**
 * Scrolls a control into view and returns the point at which a click reaches it, or why none does.
 * @param {Element} element
 * @returns {[number, number] | string}
 */
function aim(element) {
  if (element.matches(":disabled, [aria-disabled=true]")) return "disabled";
  // A styled radio is often hidden behind its label, which takes the click for it.
  const surfaces = [element, ...(element instanceof HTMLInputElement ? (element.labels ?? []) : [])];
  let obstacle = "not visible";
  for (const surface of surfaces) {
    surface.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    const box = surface.getBoundingClientRect();
    if (box.width === 0 || box.height === 0) continue;
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    if (surface.contains(document.elementFromPoint(x, y))) return [x, y];
    obstacle = "covered by something else";
  }
  return obstacle;
}

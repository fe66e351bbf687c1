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
  // The centre first. A toast or a sticky bar may cover only that, or only where the control now lies.
  const shares = [0.5, 0.2, 0.8, 0.05, 0.95];
  let obstacle = "not visible";
  for (const block of /** @type {const} */ (["nearest", "center"])) {
    for (const surface of surfaces) {
      surface.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
      const box = surface.getBoundingClientRect();
      if (box.width === 0 || box.height === 0) continue;
      for (const [across, down] of shares.flatMap((down) => shares.map((across) => [across, down]))) {
        const [x, y] = [box.x + box.width * across, box.y + box.height * down];
        const hit = document.elementFromPoint(x, y);
        // Another control inside this one would take the click for itself.
        const taker = hit?.closest("a[href], button, input, select, textarea");
        if (surface.contains(hit) && (!taker || taker === element || taker.contains(surface))) return [x, y];
      }
      obstacle = "covered by something else";
    }
  }
  return obstacle;
}

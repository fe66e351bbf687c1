/* exported readCells */
/**
 * Describes the grid's drawn cells. Each list of candidates is tried in order.
 * @param {[cells: string[], labels: string[], bars: string[]]} selectors
 */
function readCells([cells, labels, bars]) {
  /** @type {(scope: ParentNode, candidates: string[]) => Element[]} */
  const matches = (scope, candidates) =>
    candidates.map((css) => [...scope.querySelectorAll(css)]).find((found) => found.length > 0) ?? [];
  const stays = matches(document, bars).map((bar) => bar.getBoundingClientRect());
  return matches(document, cells).map((cell) => {
    const label = matches(cell, labels)[0]?.textContent ?? "";
    const box = cell.getBoundingClientRect();
    // The evening of the day: a bar may begin at noon on check-in and end at noon on checkout.
    const [x, y] = [box.x + box.width * 0.75, box.y + box.height / 2];
    return {
      test_id: cell.getAttribute("data-testid") ?? "",
      label: label.trim(),
      rest: (cell.textContent ?? "").replace(label, "").trim(),
      covered: stays.some((bar) => bar.left <= x && x <= bar.right && bar.top <= y && y <= bar.bottom),
    };
  });
}

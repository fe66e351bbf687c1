/* exported readCells */
/**
 * Describes the grid's drawn cells. Each list of candidates is tried in order.
 * @param {object} query
 * @param {[cells: string[], labels: string[], stays: string[], reasons: string[], attributes: string[]]} query.selectors
 * @param {number | null} query.leftOf Only the cells that begin to the left of this.
 */
function readCells({ selectors: [cells, labels, stays, reasons, attributes], leftOf }) {
  /** @type {(scope: ParentNode, candidates: string[]) => Element[]} */
  const matches = (scope, candidates) =>
    candidates.map((css) => [...scope.querySelectorAll(css)]).find((found) => found.length > 0) ?? [];
  /** @type {(cell: Element, name: string) => string | null | undefined} */
  const held = (cell, name) => cell.getAttribute(name) ?? cell.querySelector(`[${CSS.escape(name)}]`)?.getAttribute(name);
  const [stayBars, reasonBars] = [stays, reasons].map((candidates) =>
    matches(document, candidates).map((bar) => ({ box: bar.getBoundingClientRect(), text: bar.textContent ?? "" })),
  );
  const wanted = matches(document, cells).filter((cell) => leftOf === null || cell.getBoundingClientRect().x < leftOf);
  return wanted.map((cell) => {
    const label = matches(cell, labels)[0]?.textContent ?? "";
    const { x, y, width, height } = cell.getBoundingClientRect();
    // The evening of the day: a bar may begin at noon on check-in and end at noon on checkout.
    const [evening, middle] = [x + width * 0.75, y + height / 2];
    /** @param {{box: DOMRect}} bar */
    const covers = ({ box }) => box.left <= evening && evening <= box.right && box.top <= middle && middle <= box.bottom;
    return {
      test_id: attributes.map((name) => held(cell, name)).find(Boolean) ?? "",
      row: [middle, height],
      column: [x + width / 2, width],
      label: label.trim(),
      rest: (cell.textContent ?? "").replace(label, "").trim(),
      covered: stayBars.some(covers),
      bar: reasonBars.find(covers)?.text ?? "",
    };
  });
}

/* exported readCells */
/**
 * Describes the grid's drawn cells. Each list of candidates is tried in order.
 * @param {[cells: string[], labels: string[], stays: string[], reasons: string[], attributes: string[]]} selectors
 */
function readCells([cells, labels, stays, reasons, attributes]) {
  /** @type {(scope: ParentNode, candidates: string[]) => Element[]} */
  const matches = (scope, candidates) =>
    candidates.map((css) => [...scope.querySelectorAll(css)]).find((found) => found.length > 0) ?? [];
  /** @type {(cell: Element, name: string) => string | null | undefined} */
  const held = (cell, name) => cell.getAttribute(name) ?? cell.querySelector(`[${CSS.escape(name)}]`)?.getAttribute(name);
  const [stayBars, reasonBars] = [stays, reasons].map((candidates) =>
    matches(document, candidates).map((bar) => ({ box: bar.getBoundingClientRect(), text: bar.textContent ?? "" })),
  );
  return matches(document, cells).map((cell) => {
    const label = matches(cell, labels)[0]?.textContent ?? "";
    const { x, y, width, height } = cell.getBoundingClientRect();
    // The evening of the day: a bar may begin at noon on check-in and end at noon on checkout.
    const [evening, middle] = [x + width * 0.75, y + height / 2];
    /** @param {{box: DOMRect}} bar */
    const covers = ({ box }) => box.left <= evening && evening <= box.right && box.top <= middle && middle <= box.bottom;
    return {
      test_id: attributes.map((name) => held(cell, name)).find(Boolean) ?? "",
      row: [middle, height],
      label: label.trim(),
      rest: (cell.textContent ?? "").replace(label, "").trim(),
      covered: stayBars.some(covers),
      bar: reasonBars.find(covers)?.text ?? "",
    };
  });
}

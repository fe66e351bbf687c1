/* exported leap */
/**
 * Scrolls a date's column to `lead` columns from the grid's left, the moment that the grid is drawn:
 * it asks for nights only once it has been still, and each answer to its first view disturbs it.
 * @param {{scrollers: string[], columns: string[], date: string, lead: number, patience: number}} query
 * @param {(grid: Element, distance: [number, number]) => Promise<boolean>} scroll
 * @returns {Promise<boolean>} False if it was not drawn within `patience` ms.
 */
async function leap({ scrollers, columns, date, lead, patience }, scroll) {
  const measure = () => {
    const [grid, column] = [scrollers, columns].map((candidates) => document.querySelector(candidates.join()));
    const drawn = column?.getAttribute("data-testid")?.match(/\d{4}-\d\d-\d\d/)?.[0];
    if (!grid || !(column instanceof HTMLElement) || !drawn) return null;
    const { left, width } = column.getBoundingClientRect();
    const beyond = ((Date.parse(date) - Date.parse(drawn)) / 86_400_000 + 0.5 - lead) * width;
    const onScreen = left - grid.getBoundingClientRect().left + beyond;
    return { grid, onScreen, inLayout: column.offsetLeft - grid.scrollLeft + beyond };
  };
  /** @type {ReturnType<typeof measure>} */
  const first =
    measure() ??
    (await new Promise((resolve) => {
      const observer = new MutationObserver(() => measure() && end());
      const timer = setTimeout(end, patience);
      observer.observe(document, { subtree: true, childList: true });
      function end() {
        observer.disconnect();
        clearTimeout(timer);
        resolve(measure());
      }
    }));
  if (!first) return false;
  // The headers follow a scroll only a frame later, so on the screen they may still be wrong.
  await scroll(first.grid, [first.inLayout, 0]);
  const second = measure();
  if (second && Math.abs(second.onScreen) > 1) await scroll(second.grid, [second.onScreen, 0]);
  return true;
}

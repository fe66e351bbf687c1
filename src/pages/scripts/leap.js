/* exported leap */
/**
 * Scrolls a date's column to `lead` columns from the grid's left, the moment that the grid is drawn:
 * it asks for nights only once it has been still, and each answer to its first view disturbs it.
 * @param {{scrollers: string[], columns: string[], date: string, lead: number, patience: number}} query
 * @param {(grid: Element, distance: [number, number]) => Promise<boolean>} scroll
 * @returns {Promise<boolean>} False if it was not drawn within `patience` ms.
 */
async function leap({ scrollers, columns, date, lead, patience }, scroll) {
  const distance = () => {
    const [grid, column] = [scrollers, columns].map((candidates) => document.querySelector(candidates.join()));
    const drawn = column?.getAttribute("data-testid")?.match(/\d{4}-\d\d-\d\d/)?.[0];
    if (!grid || !column || !drawn) return null;
    const { left, width } = column.getBoundingClientRect();
    const days = (Date.parse(date) - Date.parse(drawn)) / 86_400_000;
    return { grid, across: left + (days + 0.5 - lead) * width - grid.getBoundingClientRect().left };
  };
  let way = distance();
  if (!way) {
    way = await new Promise((resolve) => {
      /** @param {ReturnType<typeof distance>} found */
      const end = (found) => resolve((observer.disconnect(), found));
      const observer = new MutationObserver(() => {
        const found = distance();
        if (found) end(found);
      });
      observer.observe(document, { subtree: true, childList: true });
      setTimeout(end, patience, null);
    });
  }
  if (way) await scroll(way.grid, [way.across, 0]);
  return way !== null;
}

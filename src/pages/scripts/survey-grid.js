/* exported surveyGrid */
/**
 * Measures the grid, after moving it if asked to. Nothing about its nesting or its sizes is assumed.
 * @param {{cells: string[], attributes: string[], columns: string[], scrollers: string[], move: [number, number] | string | null}} query
 *   `move` is rightwards and downwards, or else the date to put at the left edge of a grid that is about to be drawn.
 */
async function surveyGrid({ cells, attributes, columns, scrollers, move: wanted }) {
  /** @param {string[]} candidates */
  const matches = (candidates) => candidates.map((css) => [...document.querySelectorAll(css)]).find((found) => found.length > 0) ?? [];
  /** @type {(element: Element | null) => Element[]} */
  const outwards = (element) => (element ? [element, ...outwards(element.parentElement)] : []);
  /** @type {(box: Element, axis: 0 | 1) => boolean} */
  const scrolls = (box, axis) =>
    (axis ? box.scrollHeight - box.clientHeight : box.scrollWidth - box.clientWidth) > 1 &&
    (box === document.scrollingElement || /auto|scroll/.test(getComputedStyle(box)[axis ? "overflowY" : "overflowX"]));
  /** @type {(element: Element, name: string) => string | null | undefined} */
  const held = (element, name) => element.getAttribute(name) ?? element.querySelector(`[${CSS.escape(name)}]`)?.getAttribute(name);
  /** @param {Element | undefined} element */
  const landmark = (element) => element && [attributes.map((name) => held(element, name)).find(Boolean) ?? "", element.getBoundingClientRect().left];

  /** Cells of unknown markup: the grid is years wide, and they are the most numerous things in it. */
  const unknownCells = () => {
    /** @param {Element} scope */
    const widest = (scope) =>
      [scope, ...scope.querySelectorAll("*")]
        .filter((box) => box.scrollWidth > 2 * box.clientWidth && scrolls(box, 0))
        .sort((a, b) => b.clientHeight - a.clientHeight)[0];
    const scroller = [...matches(scrollers), document.documentElement].map(widest).find(Boolean);
    const [parent] = [...(scroller?.querySelectorAll("*") ?? [])].sort((a, b) => b.childElementCount - a.childElementCount);
    return [...(parent?.children ?? [])];
  };

  const locate = () => {
    const known = matches(cells);
    const all = known.length > 0 ? known : unknownCells();
    const [first, last] = [all, [...all].reverse()].map((order) => order.find((cell) => cell.getBoundingClientRect().width > 0));
    if (!first || !last || first === last) return null;
    const around = outwards(first.parentElement);
    const content = around.find((box) => box.contains(last)) ?? document.body;
    const outer = around.slice(around.indexOf(content));
    const [across, down] = /** @type {const} */ ([0, 1]).map((axis) => outer.find((box) => scrolls(box, axis)));
    const { y } = first.getBoundingClientRect();
    return { first, last, content, outer, across, down, stand: `${landmark(first)} ${y} ${across?.scrollLeft} ${down?.scrollTop}` };
  };

  /** A window that is minimised gets no frames. */
  const frame = () => new Promise((resolve) => [requestAnimationFrame(() => setTimeout(resolve)), setTimeout(resolve, 200)]);

  /** Ends before the page has painted its cells, which takes it longer than drawing them. */
  const firstCells = () =>
    new Promise((resolve) => {
      const end = () => resolve(observer.disconnect());
      const look = () => matches(cells).length > 0 && end();
      const observer = new MutationObserver(look);
      observer.observe(document, { subtree: true, childList: true });
      setTimeout(end, 150);
      look();
    });
  /** @type {(date: string, grid: ReturnType<typeof locate>) => [number, number] | null} */
  const wayTo = (date, grid) => {
    const [known] = [grid?.first, matches(columns)[0]].flatMap((element) => {
      const drawn = `${landmark(element)?.[0]}`.match(/\d{4}-\d\d-\d\d/);
      return element && drawn ? [{ date: drawn[0], left: element.getBoundingClientRect().left }] : [];
    });
    if (!grid?.across || !known) return null;
    const [days, { width }] = [(Date.parse(date) - Date.parse(known.date)) / 86_400_000, grid.first.getBoundingClientRect()];
    const distance = known.left + days * width - Math.max(0, grid.across.getBoundingClientRect().left);
    return Math.abs(distance) > width / 2 ? [distance, 0] : null;
  };

  if (typeof wanted === "string") await firstCells();
  const start = locate();
  const move = typeof wanted === "string" ? wayTo(wanted, start) : wanted;
  if (start && move) {
    const { across, down } = start;
    const positions = () => [across?.scrollLeft, down?.scrollTop];
    const before = positions();
    across?.scrollBy({ left: move[0], behavior: "instant" });
    down?.scrollBy({ top: move[1], behavior: "instant" });
    const asked = positions();
    await frame();
    // A grid that keeps its own position undoes a scroll, or has nothing that scrolls. It still follows the wheel.
    const [deltaX, deltaY] = positions().map((now, axis) => (now === before[axis] && (now === undefined || now !== asked[axis]) ? move[axis] : 0));
    if (deltaX || deltaY) {
      locate()?.first.dispatchEvent(new WheelEvent("wheel", { bubbles: true, cancelable: true, deltaX, deltaY }));
      await frame();
    }
  }
  const grid = move ? locate() : start;
  if (!grid) return null;

  const clip = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
  for (const box of grid.outer.filter((box) => box !== document.body && box.clientHeight > 0 && getComputedStyle(box).overflow !== "visible")) {
    const { left, top } = box === document.documentElement ? { left: 0, top: 0 } : box.getBoundingClientRect();
    Object.assign(clip, {
      left: Math.max(clip.left, left),
      top: Math.max(clip.top, top),
      right: Math.min(clip.right, left + box.clientWidth),
      bottom: Math.min(clip.bottom, top + box.clientHeight),
    });
  }
  /**
   * The longest stretch on which nothing lies over the grid. While it moves, what is behind it takes the pointer.
   * A hit test is slow among so many cells, so only the ends are found closely.
   * @type {(from: number, to: number, point: (at: number) => [number, number]) => [number, number]}
   */
  const clear = (from, to, point) => {
    const step = 24;
    const stride = step * Math.max(1, Math.min(5, Math.floor((to - from) / step / 6)));
    /** @param {number} at */
    const isClear = (at) => {
      const hit = at >= from && at < to && document.elementFromPoint(...point(Math.min(at + step / 2, to - 1)));
      return hit && (grid.content.contains(hit) || hit.contains(grid.content));
    };
    let [best, begun] = [[0, 0], from];
    for (let at = from; at < to; at += stride) {
      if (!isClear(at)) begun = at + stride;
      else if (at + step - begun > best[1] - best[0]) best = [begun, at + step];
    }
    if (best[1] === best[0]) return [from, to];
    while (isClear(best[0] - step)) best[0] -= step;
    while (isClear(best[1])) best[1] += step;
    return [best[0], Math.min(best[1], to)];
  };
  const world = /** @type {{firstStood?: number, cleared?: {of: string, at: number, frame: object}}} */ (globalThis);
  // What lies over the grid seldom changes, and never by a move. A tap makes its own hit test.
  if (world.cleared?.of !== JSON.stringify(clip) || (!move && performance.now() - world.cleared.at > 300)) {
    const [left, right] = clear(clip.left, clip.right, (x) => [x, (clip.top + clip.bottom) / 2]);
    const [top, bottom] = clear(clip.top, clip.bottom, (y) => [left + (right - left) / 4, y]);
    world.cleared = { of: JSON.stringify(clip), at: performance.now(), frame: { left, top, right, bottom } };
  }

  const { x, y, width, height } = grid.first.getBoundingClientRect();
  const last = grid.last.getBoundingClientRect();
  world.firstStood ??= start?.across === grid.across && move ? (grid.across?.scrollLeft ?? 0) - move[0] : (grid.across?.scrollLeft ?? 0);
  const downwards = grid.down ? grid.down.scrollTop : 0;
  return {
    clear: world.cleared.frame,
    cell: [width, height],
    drawn: [last.right - x, last.bottom - y],
    first_cell: landmark(grid.first),
    first_column: landmark(matches(columns)[0]),
    opened_at: clip.left + world.firstStood - (grid.across?.scrollLeft ?? 0),
    first_row_at: grid.down ? grid.content.getBoundingClientRect().top - (grid.content === grid.down ? downwards : 0) : grid.first.getBoundingClientRect().top,
    is_at_the_bottom: !grid.down || downwards + grid.down.clientHeight >= grid.down.scrollHeight - 2,
    has_moved: start?.stand !== grid.stand,
  };
}

/* exported scrollWidest */
/**
 * Scrolls a grid whose markup is unknown. It is years wide, so nothing else on the page is wider.
 * @param {[number, number]} place Rightwards of where it first stood, and downwards from its top.
 */
function scrollWidest([left, top]) {
  const world = /** @type {{widest?: {element: Element, origin: number}}} */ (globalThis);
  if (!world.widest?.element.isConnected) {
    const scrolls = (/** @type {Element} */ element) => /auto|scroll/.test(getComputedStyle(element).overflowX);
    const wide = [...document.querySelectorAll("*")].filter((each) => each.scrollWidth > 2 * each.clientWidth);
    const [element] = wide.filter(scrolls).sort((a, b) => b.scrollWidth - a.scrollWidth);
    world.widest = element && { element, origin: element.scrollLeft };
  }
  world.widest?.element.scrollTo({ left: world.widest.origin + left, top, behavior: "instant" });
}

/* exported scrollGrid */
/**
 * Scrolls a virtualised grid. What scrolls may be the element, something in it or something around it.
 * @param {Element} grid
 * @param {[number, number]} distance Rightwards and downwards.
 * @returns {Promise<boolean>} Whether anything moved, once the page has had a frame to draw it.
 */
async function scrollGrid(grid, [left, top]) {
  const around = [];
  for (let parent = grid.parentElement; parent; parent = parent.parentElement) around.push(parent);
  const scrollers = [grid, ...grid.querySelectorAll(":scope > *, :scope > * > *"), ...around];
  const across = scrollers.find((element) => element.scrollWidth > element.clientWidth + 1);
  const down = scrollers.find((element) => element.scrollHeight > element.clientHeight + 1);
  const position = () => `${across?.scrollLeft} ${down?.scrollTop}`;
  const before = position();
  across?.scrollBy({ left, behavior: "instant" });
  down?.scrollBy({ top, behavior: "instant" });
  if (position() === before) return false;
  await new Promise((resolve) => {
    requestAnimationFrame(resolve);
    // A window that is minimised gets no frames.
    setTimeout(resolve, 200);
  });
  return true;
}

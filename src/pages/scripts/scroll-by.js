/* exported scrollGrid */
/**
 * Scrolls a virtualised grid. What scrolls may be the element, something in it or something around it.
 * @param {Element} grid
 * @param {[number, number]} distance Rightwards and downwards.
 * @returns {boolean} Whether anything moved.
 */
function scrollGrid(grid, [left, top]) {
  const around = [];
  for (let parent = grid.parentElement; parent; parent = parent.parentElement) around.push(parent);
  const scrollers = [grid, ...grid.querySelectorAll(":scope > *, :scope > * > *"), ...around];
  const across = scrollers.find((element) => element.scrollWidth > element.clientWidth + 1);
  const down = scrollers.find((element) => element.scrollHeight > element.clientHeight + 1);
  const position = () => `${across?.scrollLeft} ${down?.scrollTop}`;
  const before = position();
  across?.scrollBy({ left, behavior: "instant" });
  down?.scrollBy({ top, behavior: "instant" });
  return position() !== before;
}

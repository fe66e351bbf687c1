/* exported chooseOption */
/**
 * Chooses an option, and tells the page even if it was chosen already.
 * @param {HTMLSelectElement} select
 * @param {number} index
 */
function chooseOption(select, index) {
  select.selectedIndex = index;
  for (const type of ["input", "change"]) select.dispatchEvent(new Event(type, { bubbles: true }));
}

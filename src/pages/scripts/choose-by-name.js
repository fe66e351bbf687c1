/* exported chooseByName */
/**
 * Chooses the one option with this label or value, and tells the page even if it was chosen already.
 * @param {Element} select
 * @param {string} name
 * @returns {string | null} Why it could not.
 */
function chooseByName(select, name) {
  if (!(select instanceof HTMLSelectElement)) return "no list of options; click it, and then the option";
  if (select.disabled) return "disabled";
  /** @param {string} text */
  const plain = (text) => text.trim().replace(/\s+/g, " ").toLowerCase();
  const options = [...select.options].filter((option) => !option.disabled);
  const labelled = options.filter((option) => plain(option.label) === plain(name));
  const found = labelled.length > 0 ? labelled : options.filter((option) => option.value === name);
  if (found.length !== 1) return `a list with ${found.length} such options, where one is needed`;
  select.selectedIndex = found[0].index;
  for (const type of ["input", "change"]) select.dispatchEvent(new Event(type, { bubbles: true }));
  return null;
}

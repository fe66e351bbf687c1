/* exported isChecked */
/**
 * @param {Element} element
 * @returns {boolean | null} Null for what cannot be checked.
 */
function isChecked(element) {
  if (!element.matches("input[type=radio], input[type=checkbox], [aria-checked]")) return null;
  return element.matches(":checked, [aria-checked=true]");
}

/* exported selectContents */
/**
 * Focuses a field and selects all that it holds.
 * @param {HTMLElement} field
 * @returns {boolean} Whether the field has the focus.
 */
function selectContents(field) {
  field.focus();
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
  else getSelection()?.selectAllChildren(field);
  return document.activeElement === field;
}

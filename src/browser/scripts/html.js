/* exported html */
/** @returns {string} The document as it stands. */
function html() {
  return document.documentElement?.outerHTML ?? "";
}

/* exported openCookie */
/**
 * The decoded value of the first of these cookies that the document has exactly once.
 * @param {string[]} names
 * @returns {string | null}
 */
function openCookie(names) {
  const cookies = document.cookie.split("; ");
  const values = names.map((name) => cookies.filter((cookie) => cookie.startsWith(`${name}=`))).find((found) => found.length === 1);
  return values ? decodeURIComponent(values[0].slice(values[0].indexOf("=") + 1)) : null;
}

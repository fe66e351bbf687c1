/* exported whereabouts */
/** @returns {[string, string]} The page's address and the browser's time zone. */
function whereabouts() {
  return [location.href, Intl.DateTimeFormat().resolvedOptions().timeZone];
}

/* exported standing */
/** @returns {{url: string, title: string, is_loaded: boolean}} */
function standing() {
  return { url: location.href, title: document.title, is_loaded: document.readyState === "complete" };
}

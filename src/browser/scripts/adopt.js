/* exported adopt */
/**
 * Gives an element a handle, as `find` does.
 * @param {Element} element
 * @param {string} handle
 */
function adopt(element, handle) {
  const world = /** @type {{held?: Map<string, WeakRef<Element>>}} */ (globalThis);
  (world.held ??= new Map()).set(handle, new WeakRef(element));
}

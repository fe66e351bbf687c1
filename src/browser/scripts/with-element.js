/* exported withElement */
/**
 * Calls `script` on the element that a handle names. Returns null if it has left the document.
 * @param {{handle: string, argument: unknown}} call
 * @param {(element: Element, argument: unknown) => unknown} script
 */
async function withElement({ handle, argument }, script) {
  const { held } = /** @type {{held?: Map<string, WeakRef<Element>>}} */ (globalThis);
  const element = held?.get(handle)?.deref();
  return element?.isConnected ? [(await script(element, argument)) ?? null] : null;
}

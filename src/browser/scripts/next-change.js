/* exported nextChange */
/**
 * Waits until the document has changed another number of times than `seen`, or `limit` ms have passed.
 * @param {[seen: number, limit: number]} query
 * @returns {Promise<number>} How often it has changed.
 */
async function nextChange([seen, limit]) {
  const world = /** @type {{changes?: {count: number, wake: () => void}}} */ (globalThis);
  if (!world.changes) {
    const changes = (world.changes = { count: 1, wake() {} });
    const observer = new MutationObserver(() => {
      changes.count++;
      changes.wake();
    });
    observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
  }
  const { changes } = world;
  if (changes.count === seen) {
    await new Promise((resolve) => {
      changes.wake = () => resolve(null);
      setTimeout(resolve, limit);
    });
  }
  return changes.count;
}

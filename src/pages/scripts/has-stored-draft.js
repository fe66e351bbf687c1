/* exported hasStoredDraft */
/**
 * Whether the tab's storage holds words for a thread, which the page will put back into its composer.
 * @param {{keys: string[], thread: string}} query
 * @returns {boolean}
 */
function hasStoredDraft({ keys, thread }) {
  const ids = [thread, btoa(`MessageThread:${thread}`)];
  /**
   * @param {unknown} value
   * @param {boolean} isTheThreads
   * @returns {boolean}
   */
  const hasWords = (value, isTheThreads) => {
    if (typeof value === "string") return isTheThreads && value.trim() !== "";
    return Object.entries(value ?? {}).some(([key, inner]) => hasWords(inner, isTheThreads || ids.includes(key)));
  };
  try {
    return keys.some((key) => hasWords(JSON.parse(sessionStorage.getItem(key) ?? "null"), false));
  } catch {
    return false;
  }
}

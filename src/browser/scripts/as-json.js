/* exported asJson */
/**
 * What a script's value comes to, once a function is called and a promise awaited.
 * @param {unknown} value
 * @returns {string | undefined | Promise<string | undefined>}
 */
function asJson(value) {
  if (typeof value === "function") return asJson(value());
  return value instanceof Promise ? value.then(asJson) : JSON.stringify(value);
}

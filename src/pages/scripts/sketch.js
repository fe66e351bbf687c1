/* exported sketch */
/** Every element of the page in document order, each with its own text, its box and the handle that `find` gave it. */
function sketch() {
  const { handles } = /** @type {{handles?: WeakMap<Element, string>}} */ (globalThis);
  /** @type {object[]} */
  const nodes = [];
  /**
   * @param {Element} element
   * @param {number | null} parent
   */
  const add = (element, parent) => {
    const isCode = element.matches("script, style, noscript, template");
    const own = isCode ? [] : [...element.childNodes].filter((child) => child.nodeType === Node.TEXT_NODE);
    const attributes = [...element.attributes].filter(({ name }) => !["class", "style", "src", "srcset", "d"].includes(name));
    const { width, height } = element.getBoundingClientRect();
    const place = nodes.length;
    nodes.push({
      parent,
      tag: element.localName,
      attributes: Object.fromEntries(attributes.map(({ name, value }) => [name, value])),
      text: own.map((text) => text.nodeValue).join(" "),
      has_box: width > 0 && height > 0,
      handle: handles?.get(element),
    });
    for (const child of element.children) add(child, place);
  };
  if (document.body) add(document.body, null);
  return nodes;
}

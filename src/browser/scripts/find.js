/* exported find */
/**
 * Describes the matches of the first candidate that has any, or `outwards` the ancestors of `within`
 * that hold no match. With `ends` it gives the number of matches, and only the highest and the lowest on the screen.
 * Returns null if `within` has left the document.
 * @param {{candidates: string[], within: string | null, outwards?: boolean, ends?: boolean}} query
 */
function find({ candidates, within, outwards, ends }) {
  const world = /** @type {{held?: Map<string, WeakRef<Element>>, handles?: WeakMap<Element, string>}} */ (globalThis);
  const held = (world.held ??= new Map());
  const handles = (world.handles ??= new WeakMap());

  /** @param {Element} element */
  const hold = (element) => {
    // The document's own time keeps a handle from naming an element of a later document.
    const handle = handles.get(element) ?? `${performance.timeOrigin}:${held.size}`;
    handles.set(element, handle);
    held.set(handle, new WeakRef(element));
    return handle;
  };

  /**
   * An editable element's lines. `innerText` doubles the blank ones that Chrome wraps in blocks.
   * @param {Node} node
   * @returns {string}
   */
  const typed = (node) => {
    let text = "";
    for (const child of node.childNodes) {
      if (child.nodeType === Node.TEXT_NODE) text += child.nodeValue;
      else if (child.nodeName === "BR") text += child.nextSibling ? "\n" : "";
      else if (["DIV", "P"].includes(child.nodeName) && child.previousSibling) text += `\n${typed(child)}`;
      else text += typed(child);
    }
    return text;
  };

  /** @param {Element} element */
  const label = (element) => {
    const ids = element.getAttribute("aria-labelledby")?.split(" ") ?? [];
    const own = "labels" in element ? /** @type {HTMLInputElement} */ (element).labels : null;
    const words = (/** @type {(HTMLElement | null)[]} */ labels) => labels.map((each) => each?.innerText ?? "").join(" ").trim();
    return words(ids.map((id) => document.getElementById(id))) || element.getAttribute("aria-label") || words([...(own ?? [])]);
  };

  const CONTROL = "button, input, textarea, select, [contenteditable], [role=button], [role=textbox], [role=radio]";
  /** @type {Map<Element, Element[]>} */
  const controlsIn = new Map();

  /**
   * The names of the controls that share a control's nearest box, unless they are many.
   * @param {Element} element
   */
  const beside = (element) => {
    for (let box = element.matches(CONTROL) ? element.parentElement : null; box; box = box.parentElement) {
      const controls = controlsIn.get(box) ?? [...box.querySelectorAll(CONTROL)];
      controlsIn.set(box, controls);
      if (controls.length > 12) break;
      const others = controls.filter((other) => other !== element);
      if (others.length > 0) return others.map((other) => (label(other) || other.textContent || "").slice(0, 60));
    }
    return [];
  };

  /**
   * @param {Element} element
   * @param {number} candidate
   */
  const describe = (element, candidate) => {
    const html = element instanceof HTMLElement ? element : null;
    const isField = element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement;
    const box = element.getBoundingClientRect();
    const text = html?.innerText.trim() || element.getAttribute("aria-label") || "";
    return {
      handle: hold(element),
      candidate,
      text,
      name: label(element) || text,
      value: isField ? element.value : html?.isContentEditable ? typed(element) : "",
      visible: element.checkVisibility({ visibilityProperty: true }),
      disabled: element.matches(":disabled, [aria-disabled=true]"),
      checked: element.matches(":checked, [aria-checked=true], [aria-pressed=true]"),
      beside: beside(element),
      attributes: Object.fromEntries([...element.attributes].map(({ name, value }) => [name, value])),
      centre: [box.x + box.width / 2, box.y + box.height / 2],
      size: [box.width, box.height],
    };
  };

  const scope = within === null ? document : held.get(within)?.deref();
  if (!scope?.isConnected) return null;
  if (outwards) {
    const ancestors = [];
    for (let parent = scope.parentElement; parent && parent !== document.body; parent = parent.parentElement) {
      if (parent.querySelector(candidates.join())) break;
      ancestors.push(describe(parent, 0));
    }
    return ancestors;
  }
  for (const [place, css] of candidates.entries()) {
    const matches = [...scope.querySelectorAll(css)];
    if (matches.length === 0) continue;
    if (!ends) return matches.map((match) => describe(match, place));
    const placed = matches.map((match) => ({ match, box: match.getBoundingClientRect() }));
    placed.sort((a, b) => a.box.top + a.box.bottom - (b.box.top + b.box.bottom));
    return [matches.length, [placed[0], placed[placed.length - 1]].map(({ match }) => describe(match, place))];
  }
  return ends ? [0, []] : [];
}

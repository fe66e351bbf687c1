/* exported tapCell */
/**
 * Presses and releases on a point of a cell that nothing covers. The grid ignores a bare click, and
 * takes a slow one for a drag, so the whole sequence is dispatched at once.
 * @param {Element} cell
 * @returns {"tapped" | "covered" | "under_a_bar"} Unless it is tapped, nothing is dispatched.
 */
function tapCell(cell) {
  // The grid hands a press on a bar's first night to the bar, which selects all its nights.
  const described = [cell, ...cell.querySelectorAll("[aria-describedby]")].flatMap((part) => part.getAttribute("aria-describedby")?.split(" ") ?? []);
  if (described.some((id) => document.getElementById(id)?.matches("button, [role=button]"))) return "under_a_bar";

  const box = cell.getBoundingClientRect();
  const shares = [0.5, 0.12, 0.88];
  const point = shares
    .flatMap((across) => shares.map((down) => [box.x + box.width * across, box.y + box.height * down]))
    .find(([x, y]) => cell.contains(document.elementFromPoint(x, y)));
  if (!point) return "covered";
  const [clientX, clientY] = point;
  let target = document.elementFromPoint(clientX, clientY) ?? cell;
  for (const type of ["pointerover", "mouseover", "pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    const init = { bubbles: true, cancelable: true, view: window, clientX, clientY, buttons: type.endsWith("down") ? 1 : 0 };
    const event = type.startsWith("pointer")
      ? new PointerEvent(type, { ...init, pointerType: "mouse", isPrimary: true })
      : new MouseEvent(type, init);
    // The cell may be drawn anew between two events. Whatever else comes to lie there must get none of them.
    const hit = target.isConnected ? target : document.elementFromPoint(clientX, clientY);
    target = hit && (cell.contains(hit) || !cell.isConnected) ? hit : cell;
    target.dispatchEvent(event);
    // As a real press does. The keyboard's cursor may follow the focus.
    if (type === "mousedown") /** @type {HTMLElement | null} */ (target.closest("[tabindex], button"))?.focus({ preventScroll: true });
  }
  return "tapped";
}

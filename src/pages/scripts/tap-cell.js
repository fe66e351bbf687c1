/* exported tapCell */
/**
 * Presses and releases on a cell's centre. The grid ignores a bare click, and takes a slow one for
 * a drag, so the whole sequence is dispatched at once.
 * @param {Element} cell
 * @returns {boolean} False, with nothing dispatched, if something covers the cell.
 */
function tapCell(cell) {
  const box = cell.getBoundingClientRect();
  const [clientX, clientY] = [box.x + box.width / 2, box.y + box.height / 2];
  if (!cell.contains(document.elementFromPoint(clientX, clientY))) return false;
  for (const type of ["pointerover", "mouseover", "pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
    const init = { bubbles: true, cancelable: true, view: window, clientX, clientY, buttons: type.endsWith("down") ? 1 : 0 };
    const event = type.startsWith("pointer")
      ? new PointerEvent(type, { ...init, pointerType: "mouse", isPrimary: true })
      : new MouseEvent(type, init);
    // Looked up each time, since the cell may be drawn anew between two events.
    document.elementFromPoint(clientX, clientY)?.dispatchEvent(event);
  }
  return true;
}

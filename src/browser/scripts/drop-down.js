/* exported dropDown */
/**
 * The options of the drop-down at a point, after choosing one if that is asked for.
 * @param {{at: [number, number], choose: number | null}} asked
 * @returns {{options: (string | null)[], chosen: number} | null}
 */
function dropDown({ at, choose }) {
  const hit = document.elementFromPoint(...at);
  const select = hit?.closest("select") ?? hit?.closest("label")?.control;
  if (!(select instanceof HTMLSelectElement) || select.disabled || select.multiple || select.size > 1) return null;
  const options = [...select.options].map((option) => (option.matches(":disabled") ? null : option.label));
  if (choose !== null && typeof options[choose] === "string") {
    select.selectedIndex = choose;
    for (const type of ["input", "change"]) select.dispatchEvent(new Event(type, { bubbles: true }));
  }
  return { options, chosen: select.selectedIndex };
}

// Tapping nights fills in the calendar's form, and the form marks its nights.

/** Whether the next tap on the same listing ends a range. */
let isExtending = false;

/**
 * @param {string} name
 * @returns {HTMLInputElement | HTMLSelectElement | null}
 */
const field = (name) => document.querySelector(`.propose [name="${name}"]`);

const fields = () => ({ listing: field('listing'), first: field('first_night.0'), last: field('last_night.0') });

function mark() {
  const { listing, first, last } = fields();
  if (!listing || !first || !last) return;
  for (const cell of document.querySelectorAll('.grid [data-date]')) {
    const date = cell.getAttribute('data-date') ?? '';
    const isInRow = cell.parentElement?.dataset.listing === listing.value;
    cell.classList.toggle('chosen', isInRow && first.value !== '' && first.value <= date && date <= last.value);
  }
}

document.addEventListener('click', ({ target }) => {
  const cell = target instanceof Element ? target.closest('.grid [data-date]') : null;
  const [date, row] = [cell?.getAttribute('data-date'), cell?.parentElement?.dataset.listing];
  const { listing, first, last } = fields();
  if (!date || !row || !listing || !first || !last) return;
  const endsRange = isExtending && listing.value === row;
  [first.value, last.value] = [endsRange ? first.value : date, date].sort();
  listing.value = row;
  isExtending = !endsRange;
  mark();
});

document.addEventListener('input', mark);

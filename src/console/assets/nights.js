// Tapping nights fills in the calendar's form, and the form marks its nights. The calendar keeps its place.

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
  const link = document.querySelector('.propose a.history');
  link?.setAttribute('href', `/console/calendar/history?${new URLSearchParams({ listing: listing.value, from: first.value, to: last.value })}`);
  link?.parentElement?.toggleAttribute('hidden', !first.value || !last.value || first.value > last.value);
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
document.addEventListener('redrawn', mark);

/** @type {{search: string, left: number, top: number} | null} Where the calendar was last left, in this tab. */
const place = JSON.parse(sessionStorage.getItem('calendar') ?? 'null');

if (location.pathname === '/console/calendar') {
  if (place?.search === location.search) document.querySelector('.grid')?.scrollTo(place);
  addEventListener('pagehide', () => {
    const { scrollLeft: left = 0, scrollTop: top = 0 } = document.querySelector('.grid') ?? {};
    if (document.querySelector('.grid')) sessionStorage.setItem('calendar', JSON.stringify({ search: location.search, left, top }));
  });
} else if (place) {
  // At the click, since the page may have been drawn anew by then.
  document.addEventListener('click', ({ target }) => {
    const link = target instanceof Element && target.closest('a[data-place], a[href="/console/calendar"]');
    if (link) link.setAttribute('href', `/console/calendar${place.search}`);
  });
}

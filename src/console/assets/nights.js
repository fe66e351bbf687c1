// Tapping nights fills in the calendar's form, and the form marks its nights. The calendar keeps its place.

/** @type {string | undefined} The listing on which the next tap ends a range. */
let extending;

/**
 * @param {string} name
 * @returns {HTMLInputElement[]}
 */
const fields = (name) => [...document.querySelectorAll(`.propose [name="${name}"]`)].filter((field) => field instanceof HTMLInputElement);

/**
 * @param {string} name
 * @returns {string[]}
 */
const ticked = (name) => fields(name).filter((box) => box.checked).map((box) => box.value);

/**
 * @param {string[]} listings as the form names them
 * @param {string} row
 */
const covers = (listings, row) => listings.includes(row) || listings.includes(`${row.split('/')[0]}/all`);

function mark() {
  const [[first], [last], listings, weekdays] = [fields('first_night.0'), fields('last_night.0'), ticked('listing'), ticked('weekday')];
  if (!first || !last) return;
  for (const cell of document.querySelectorAll('.grid [data-date]')) {
    const date = cell.getAttribute('data-date') ?? '';
    const weekday = ['sun', 'mon', 'tue', 'wed', 'thu', 'fri', 'sat'][new Date(date).getUTCDay()];
    const isNamed = first.value !== '' && first.value <= date && date <= last.value && (weekdays.length === 0 || weekdays.includes(weekday));
    cell.classList.toggle('chosen', isNamed && covers(listings, cell.parentElement?.dataset.listing ?? ''));
  }
  const link = document.querySelector('.propose a.history');
  const listing = listings.length === 1 && !listings[0].endsWith('/all') ? listings[0] : '';
  link?.setAttribute('href', `/console/calendar/history?${new URLSearchParams({ listing, from: first.value, to: last.value })}`);
  link?.parentElement?.toggleAttribute('hidden', !first.value || !last.value || first.value > last.value);
}

document.addEventListener('click', ({ target }) => {
  const cell = target instanceof Element ? target.closest('.grid [data-date]') : null;
  const [date, row] = [cell?.getAttribute('data-date'), cell?.parentElement?.dataset.listing];
  const [[first], [last]] = [fields('first_night.0'), fields('last_night.0')];
  if (!date || !row || !first || !last) return;
  const endsRange = extending === row;
  [first.value, last.value] = [endsRange ? first.value : date, date].sort();
  // Listings that were ticked together stay so while the nights are tapped in one of them.
  if (!covers(ticked('listing'), row)) for (const box of fields('listing')) box.checked = box.value === row;
  extending = endsRange ? undefined : row;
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

// Keeps a page up to date for as long as it asks for that.

import { Refusal, ask, noticeOf, pageOf, rest } from './requests.js';

/** @type {Map<string, boolean>} Whether each fold that the reader has touched is open. The others are as the page says. */
const folds = new Map();

document.addEventListener('click', ({ target }) => {
  const fold = target instanceof Element ? target.closest('summary')?.parentElement : null;
  if (fold instanceof HTMLDetailsElement) folds.set(fold.id, !fold.open);
});

/**
 * The parts that are replaced one by one, so that what is typed or chosen elsewhere stays. Without any, it is all of the page.
 * @param {Document} page
 * @returns {Map<string, Element>}
 */
function partsOf(page) {
  const live = [...page.querySelectorAll('[data-live]')];
  const parts = [...page.querySelectorAll(live.length > 0 ? 'nav' : 'nav, main'), ...live];
  return new Map(parts.map((part) => [part.getAttribute('data-live') ?? part.tagName, part]));
}

/**
 * @param {Element} old
 * @param {Element} latest
 */
function replace(old, latest) {
  const grid = old.querySelector('.grid');
  const place = grid && { left: grid.scrollLeft, top: grid.scrollTop };
  const focused = old.contains(document.activeElement) && document.activeElement?.getAttribute('href');
  for (const fold of latest.querySelectorAll('details[id]')) {
    if (folds.has(fold.id)) fold.toggleAttribute('open', folds.get(fold.id));
  }
  old.replaceWith(latest);
  if (place) latest.querySelector('.grid')?.scrollTo(place);
  [...latest.querySelectorAll('a')].find((link) => link.getAttribute('href') === focused)?.focus({ preventScroll: true });
  latest.dispatchEvent(new Event('redrawn', { bubbles: true }));
}

export async function follow() {
  const address = new URL(location.href);
  // Neither Back nor a reload asks for another reading.
  address.searchParams.delete('refresh');
  if (new URLSearchParams(location.search).has('refresh')) history.replaceState(null, '', address);
  address.searchParams.set('following', '1');
  const shown = new Map([...partsOf(document)].map(([name, part]) => [name, part.outerHTML]));
  for (let live; (live = document.querySelector('[data-refresh]')); ) {
    await rest(Number(live.getAttribute('data-refresh')));
    try {
      const page = await pageOf(await ask(address.href));
      live.querySelector(':scope > .unheard')?.remove();
      const parts = partsOf(document);
      for (const [name, latest] of partsOf(page)) {
        const old = parts.get(name);
        if (!old || shown.get(name) === latest.outerHTML) continue;
        shown.set(name, latest.outerHTML);
        replace(old, latest);
      }
      const [announcer, news] = [document.getElementById('announcer'), document.querySelector('[data-announce]')?.textContent ?? ''];
      if (announcer && announcer.textContent !== news) announcer.replaceChildren(news);
    } catch (error) {
      if (error instanceof Refusal && error.status === 401) return location.reload();
      live.querySelector(':scope > .unheard')?.remove();
      const notice = noticeOf(error);
      notice.classList.add('unheard');
      live.prepend(notice);
    }
  }
}

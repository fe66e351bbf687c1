// What every page does beyond its HTML. Without this script forms still post, and slow parts are links.

import './mend.js';
import './nights.js';
import './zoom.js';
import { Refusal, ask, busyWith, fieldsOf, noticeOf, pageOf, rest } from './requests.js';

// A refused form stays as it was filled in.
document.addEventListener('submit', (event) => {
  const { target: form, submitter } = event;
  if (event.defaultPrevented || !(form instanceof HTMLFormElement) || form.method !== 'post') return;
  event.preventDefault();
  if (submitter?.dataset.confirm && !confirm(submitter.dataset.confirm)) return;
  void busyWith(form, async () => {
    const address = submitter?.getAttribute('formaction') ?? form.action;
    const answer = await ask(address, fieldsOf(form, submitter)).catch(async (error) => {
      if (error instanceof Refusal && error.status === 403) await renewKey(form).catch(() => {});
      throw error;
    });
    location.assign(answer.url);
    await new Promise((resolve) => addEventListener('pageshow', resolve, { once: true }));
  });
});

/**
 * After a new sign-in in another tab, lets the form be sent with what was typed in it.
 * @param {HTMLFormElement} form
 */
async function renewKey(form) {
  const current = (await pageOf(await ask('/console/accounts'))).querySelector('[name=csrf]');
  if (current) form.querySelector('[name=csrf]')?.replaceWith(current);
}

/**
 * Fills in a part that takes a page load of the site.
 * @param {HTMLElement} place
 */
async function load(place) {
  const loading = [...place.children].filter((child) => child.matches('.loading'));
  try {
    const page = await pageOf(await ask(place.dataset.load ?? ''));
    place.replaceWith(...page.querySelectorAll('[data-part]'));
    document.querySelector('[data-arrive]')?.scrollIntoView({ block: 'end' });
  } catch (error) {
    const again = Object.assign(document.createElement('button'), { textContent: 'Try again' });
    again.addEventListener('click', () => {
      place.replaceChildren(...loading);
      void load(place);
    });
    place.className = 'stack';
    place.replaceChildren(noticeOf(error), again);
  }
}

/** Keeps a page up to date for as long as it asks for that. */
async function follow() {
  let shown = document.querySelector('main')?.outerHTML;
  for (let live; (live = document.querySelector('[data-refresh]')); ) {
    await rest(Number(live.getAttribute('data-refresh')));
    try {
      const page = await pageOf(await ask(location.href));
      live.querySelector(':scope > .problem')?.remove();
      const latest = page.querySelector('main')?.outerHTML;
      if (latest === shown) continue;
      shown = latest;
      for (const part of ['nav', 'main']) {
        document.querySelector(part)?.replaceChildren(...(page.querySelector(part)?.childNodes ?? []));
      }
      document.getElementById('announcer')?.replaceChildren(document.querySelector('[data-announce]')?.textContent ?? '');
    } catch (error) {
      if (error instanceof Refusal && error.status === 401) return location.reload();
      live.querySelector(':scope > .problem')?.remove();
      live.prepend(noticeOf(error));
    }
  }
}

for (const place of document.querySelectorAll('[data-load]')) if (place instanceof HTMLElement) void load(place);
void follow();

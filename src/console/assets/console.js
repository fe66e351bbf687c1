// What every page does beyond its HTML. Without this script forms still post, and a page is reloaded by hand.

import './mend.js';
import './nights.js';
import './zoom.js';
import { follow } from './follow.js';
import { Refusal, ask, busyWith, fieldsOf, noticeOf, pageOf } from './requests.js';
import { append } from './typed.js';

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
    if (submitter?.dataset.fills) {
      return append(form, (await pageOf(answer)).querySelector('[data-filled]')?.getAttribute('data-filled') ?? '');
    }
    // A reload keeps the place in a long list.
    if (answer.url === location.href) location.reload();
    else location.assign(answer.url);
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

document.addEventListener('click', ({ target }) => {
  if (target instanceof Element && target.closest('[data-reload]')) location.reload();
});
document.addEventListener('change', ({ target }) => {
  if (target instanceof HTMLSelectElement && 'submits' in target.dataset) target.form?.requestSubmit();
});

for (const place of document.querySelectorAll('[data-load]')) if (place instanceof HTMLElement) void load(place);
const zones = document.querySelector('[data-own-zone]');
const ownZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (zones instanceof HTMLSelectElement && [...zones.options].some(({ value }) => value === ownZone)) zones.value = ownZone;
void follow();

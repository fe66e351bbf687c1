// What every page does beyond its HTML. Without this script forms still post, and a page is reloaded by hand.

import './mend.js';
import './nights.js';
import './zoom.js';
import { follow } from './follow.js';
import { Refusal, ask, busyWith, fieldsOf, notice, noticeOf, pageOf } from './requests.js';
import { append } from './typed.js';

// A refused form stays as it was filled in.
document.addEventListener('submit', (event) => {
  const { target: form, submitter } = event;
  if (event.defaultPrevented || !(form instanceof HTMLFormElement) || form.method !== 'post') return;
  event.preventDefault();
  if (submitter?.dataset.confirm && !confirm(submitter.dataset.confirm)) return;
  void busyWith(form, async () => {
    const address = submitter?.getAttribute('formaction') ?? form.action;
    const body = form.enctype === 'multipart/form-data' ? await withFiles(form) : fieldsOf(form, submitter);
    const answer = await ask(address, body).catch(async (error) => {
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

// A file that takes a reading of the site shows that it is on its way, and a failure stays in its form.
document.addEventListener('submit', (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || !('download' in form.dataset)) return;
  event.preventDefault();
  void busyWith(form, async () => {
    const answer = await ask(`${form.action}?${fieldsOf(form)}`);
    const download = answer.headers.get('content-disposition')?.split('"')[1] ?? '';
    Object.assign(document.createElement('a'), { href: URL.createObjectURL(await answer.blob()), download }).click();
    if (download.endsWith('-partial.csv')) {
      throw new Refusal(notice('Not all of the calendar could be read, so this sheet may lack something. The Calendar page says what.'), 200);
    }
  });
});

/**
 * A browser will not send a file that was saved again after it was chosen, and would not say why.
 * @param {HTMLFormElement} form
 * @returns {Promise<FormData>}
 */
async function withFiles(form) {
  const fields = new FormData(form);
  for (const file of fields.values()) {
    if (!(file instanceof File)) continue;
    await file.slice(0, 1).arrayBuffer().catch(() => {
      throw new Refusal(notice('The file has changed since you chose it. Choose it again.'), 0);
    });
  }
  return fields;
}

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
  const all = target instanceof Element ? target.closest('[data-unfold]')?.closest('.listings') : null;
  if (!all) return;
  const opens = all.querySelector('.listing:not([open])') !== null;
  // By clicks, which a page that is drawn anew remembers.
  for (const fold of all.querySelectorAll('details')) if (fold.open !== opens) fold.querySelector('summary')?.click();
  all.querySelector('[data-unfold]')?.replaceChildren(opens ? 'Fold the nights' : 'Show every night');
});
document.addEventListener('change', ({ target }) => {
  if (target instanceof HTMLSelectElement && 'submits' in target.dataset) target.form?.requestSubmit();
});

for (const place of document.querySelectorAll('[data-load]')) if (place instanceof HTMLElement) void load(place);
const zones = document.querySelector('[data-own-zone]');
const ownZone = Intl.DateTimeFormat().resolvedOptions().timeZone;
if (zones instanceof HTMLSelectElement && [...zones.options].some(({ value }) => value === ownZone)) zones.value = ownZone;
void follow();

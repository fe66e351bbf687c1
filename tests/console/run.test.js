// A calendar run on a phone: asked for by intent, stopped, finished, and then changed through a sheet. Each test goes on from the one before.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { after, before, test } from 'node:test';

import { audit, settled } from './audit.js';
import { World, day } from '../world.js';

const COTTAGE = '1284467390215573841';
const REASON = 'Festival <b>weekend</b>';
/** The first Friday after the sample bookings. */
const FRIDAY = [120, 121, 122, 123, 124, 125, 126].find((night) => new Date(day(night)).getUTCDay() === 5);
const WEEK = [-2, -1, 0, 1, 2].map((offset) => day(FRIDAY + offset));

const world = new World();
/** @type {import('playwright-core').Page} */
let page;
/** @type {Record<string, number[]>} Each listing's prices in that week, before the run. */
let start;

/** @param {string} name */
const press = (name) => page.getByRole('button', { name, exact: true }).click();
/** @param {string} state */
const shows = (state) => page.locator('header .badge').getByText(state, { exact: true }).waitFor();
const prices = async () =>
  Object.fromEntries((await world.site('state')).listings.map(({ id, nights }) => [id, WEEK.map((night) => nights[night].price)]));

async function approve() {
  await page.getByLabel('Type APPROVED').fill('APPROVED');
  await press('Approve the change');
}

/** @param {string} text */
async function upload(text) {
  await page.getByLabel('A .csv, .xlsx or .ods file').setInputFiles({ name: 'prices.csv', mimeType: 'text/csv', buffer: Buffer.from(text) });
  await press('Review the sheet');
}

before(async () => {
  await world.start('--signed-in');
  world.addAccount();
  await world.site('booking', { listing_id: COTTAGE, check_in: day(FRIDAY + 1), check_out: day(FRIDAY + 2) });
  start = await prices();
  page = await world.newPage();
  await world.signIn(page, world.owner);
});
after(() => world.stop());

test('weekends on all listings are raised by a percentage, and the card gives each old and new price', async () => {
  await page.goto(`/console/calendar?from=${WEEK[0]}`);
  await settled(page);
  await page.getByLabel('First night').fill(WEEK[0]);
  await page.getByLabel('Last night').fill(WEEK[4]);
  for (const weekday of ['Fri', 'Sat']) await page.getByLabel(weekday, { exact: true }).check();
  await page.getByLabel('Nightly price').selectOption('Raise by %');
  await page.getByLabel('Amount').fill('20');
  await page.getByLabel('Reason').fill(REASON);
  await press('Review the change');
  await page.getByRole('alert').getByText('Tick at least one listing').waitFor();
  await page.getByRole('checkbox', { name: 'All listings' }).check();
  assert.equal(await page.locator('.chosen').count(), 5);
  await audit(page, 'intent');
  await press('Review the change');

  await page.getByRole('heading', { name: /20%/ }).waitFor();
  await page.getByText(REASON).first().waitFor();
  await page.getByText('1 night skipped: booked').waitFor();
  const cottage = page.locator('.listing', { hasText: 'Juniper Cottage' });
  assert.deepEqual(await cottage.locator('td').allTextContents(), [start[COTTAGE][2], Math.round(start[COTTAGE][2] * 1.2)].map(String));
  await audit(page, 'run-card');
});

test('a stopped run says why and what was done, and one button does the rest', async () => {
  await world.site('faults', { save_fails_for: Object.keys(start).find((id) => id !== COTTAGE) });
  await approve();
  await shows('Partly done');
  await world.site('faults', {});
  const [why, done, failed] = await page.locator('.stopped > *').allTextContents();
  assert.match(`${why}\n${failed}`, /^Why it stopped.*refused.*\nFailed: .*Studio/);
  const moved = Object.entries(await prices()).flatMap(([id, now]) => now.filter((price, night) => price !== start[id][night]));
  assert.match(done, new RegExp(`^What was done${moved.length} of 5 nights`));
  await audit(page, 'run-stopped');

  await press('Do the rest');
  const refusal = page.locator('form .problem');
  await page.getByText('already as asked').or(refusal).first().waitFor();
  assert.deepEqual(await refusal.allTextContents(), []);
  await approve();
  await shows('Confirmed');
  const raised = (id) => start[id].map((price, night) => (night === 2 || (night === 3 && id !== COTTAGE) ? Math.round(price * 1.2) : price));
  assert.deepEqual(await prices(), Object.fromEntries(Object.keys(start).map((id) => [id, raised(id)])));
  assert.equal(await page.locator('nav .count').count(), 0, 'nothing waits any more');
});

test('a screenshot names its listing and nights, and zoom opens on the change and flips', async () => {
  const picture = page.locator('a[data-zoom=After]').first();
  assert.match(await picture.locator('img').first().getAttribute('alt'), /^After, on a fresh load: .*Studio.* · Fri \d+ \w+ to Sat /);
  await picture.click();
  await page.getByRole('button', { name: 'Whole page' }).waitFor();
  const shown = page.locator('dialog .shot:visible');
  const isChangeInView = async () => {
    const marks = await (await page.request.get(await shown.locator('.marks').getAttribute('src'))).text();
    const [shot, view] = [await shown.boundingBox(), await page.locator('.view').boundingBox()];
    const scale = shot.width / Number(marks.match(/viewBox="0 0 (\d+)/)[1]);
    const corners = [...marks.matchAll(/<rect x="(\d+)" y="(\d+)"/g)].map(([, x, y]) => [shot.x + x * scale - view.x, shot.y + y * scale - view.y]);
    return shot.width > 2 * view.width && corners.some(([x, y]) => x >= 0 && x < view.width && y >= 0 && y < view.height);
  };
  const moment = async () => (await shown.locator('img').first().getAttribute('alt')).match(/^\w+/)[0];
  assert.deepEqual([await moment(), await isChangeInView()], ['After', true]);
  await press('Before');
  assert.deepEqual([await moment(), await isChangeInView()], ['Before', true]);
  await page.locator('.view').click();
  assert.equal(await moment(), 'After');
  await audit(page, 'run-zoom');
});

test('a downloaded sheet is uploaded again, and bad rows are all named while the form stays filled in', async () => {
  await page.goto('/console/calendar');
  await page.getByRole('link', { name: 'Download or upload a sheet' }).click();
  await page.getByLabel('First night').fill(WEEK[0]);
  await page.getByLabel('Last night').fill(WEEK[4]);
  const [download] = await Promise.all([page.waitForEvent('download'), press('Download the sheet')]);
  assert.equal(download.suggestedFilename(), `calendar-home-${WEEK[0]}.csv`);
  const sheet = readFileSync(await download.path(), 'utf8');

  await page.getByLabel('Reason').fill('From the sheet');
  await upload(`listing,first_night,last_night,price\nNowhere,${WEEK[0]},${WEEK[0]},99\n${COTTAGE},${WEEK[0]},${WEEK[0]},cheap\n${COTTAGE},${WEEK[1]},${WEEK[1]},99\n`);
  await page.getByRole('alert').waitFor();
  assert.match((await page.getByRole('alert').locator('p').allTextContents()).join('\n'), /^No draft was made.*\nRow 2: .*Nowhere.*\nRow 3: .*cheap.*$/);
  assert.deepEqual((await world.api(world.owner, '/approvals/pending')).approvals, []);
  await audit(page, 'sheet');

  const friday = (await prices())[COTTAGE][2];
  await upload(sheet.replace(`,${friday},`, ',333,'));
  await shows('Waiting for approval');
  await page.getByText('From the sheet').first().waitFor();
  assert.deepEqual(await page.locator('.listing').first().locator('> table td').allTextContents(), [String(friday), '333']);
  assert.equal((await world.api(world.owner, '/approvals/pending')).approvals[0].operation.presses.length, 1);
  await audit(page, 'sheet-card');
});

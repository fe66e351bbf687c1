// Scheduled messages, on a phone: a door code, a schedule, and tomorrow's messages. Each test goes on from the one before.

import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';

import { audit, settled } from './audit.js';
import { World, eventually } from '../world.js';

const [COTTAGE, STUDIO] = ['1284467390215573841', '41730211'];
/** Hours ahead of UTC at which it is now between 10:00 and 22:00, so that tomorrow's messages are on offer. */
const AHEAD = [0, 10, -10].find((hours) => (new Date().getUTCHours() + hours + 14) % 24 < 12);
const world = new World();
/** @type {import('playwright-core').Page} */
let page;

const day = (fromToday) => new Date(Date.now() + (24 * fromToday + AHEAD) * 3_600_000).toISOString().slice(0, 10);
const press = (name, within = page) => within.getByRole('button', { name, exact: true }).click();
const follow = (name) => page.getByRole('main').getByRole('link', { name, exact: true }).click();
const tomorrow = () => page.locator('section', { has: page.getByRole('heading', { name: /^Tomorrow/ }) });
const upcoming = async () => (await world.api(world.owner, '/schedules/upcoming?max_age=3600')).messages;

/**
 * @param {RegExp} listing
 * @param {string} code
 */
async function setDoorCode(listing, code) {
  const card = page.locator('details.card', { hasText: listing });
  await card.getByText(listing).click();
  await card.getByLabel('Door code').fill(code);
  await press('Save the facts', card);
  await card.getByText('Saved').waitFor();
}

before(async () => {
  await world.start('--signed-in', '--bundle');
  const zone = `Etc/GMT${AHEAD > 0 ? '-' : '+'}${Math.abs(AHEAD)}`;
  world.run('account', 'add', 'home', '--site-url', world.siteUrl, '--timezone', zone);
  for (const listing_id of [COTTAGE, STUDIO]) await world.site('booking', { listing_id, check_in: day(3), check_out: day(5) });
  page = await world.newPage();
  // The page's own questions are expected here.
  page.removeAllListeners('dialog').on('dialog', (dialog) => dialog.accept());
  await world.signIn(page, world.owner);
});
after(() => world.stop());

test('a host sets a door code and makes a schedule', async () => {
  await follow('Upcoming');
  await audit(page, 'upcoming-empty');
  await follow('Write down your door codes');
  await settled(page);
  await setDoorCode(/Cottage/, '4821#');
  await audit(page, 'facts');

  await follow('Schedules');
  await page.getByLabel('Name').fill('Arrival');
  await page.getByLabel('Message').fill('Hello {first_name}, the door code is {dor_code}.');
  await page.getByLabel('Days').fill('2');
  await press('Make the schedule');
  await page.getByRole('alert').getByText('is no field of a template').waitFor();
  await page.getByLabel('Message').fill('Hello {first_name}, we look forward to {check_in}. The door code is {door_code}.');
  await audit(page, 'schedule-new');
  await press('Make the schedule');
});

test('the upcoming messages are shown, and one without its fact waits for that', async () => {
  await tomorrow().getByRole('button', { name: /^Approve th/ }).waitFor();
  await page.getByText('The listing has no fact').first().waitFor();
  assert.match(await tomorrow().textContent(), /15:00 to .*Waits for your approval.*The door code is 4821#\./);
  await audit(page, 'upcoming-missing-fact');
  await page.getByRole('link', { name: 'Add it to the listing’s facts' }).first().click();
  for (const listing of [/Upstairs/, /Downstairs/]) await setDoorCode(listing, '7305#');
  await follow('Schedules');
  await audit(page, 'schedules');
});

test('tomorrow’s are approved together, and only one that is sent now reaches the site', async () => {
  const isTomorrows = ({ check_in }) => check_in === day(3);
  await eventually('all are drafted', async () => (await upcoming()).filter(isTomorrows).every(({ state }) => state === 'drafted'));
  await page.goto('/console');
  await page.getByRole('link', { name: /^Approve \d+ scheduled messages/ }).click();
  const drafts = (await upcoming()).filter(isTomorrows);
  assert(drafts.length >= 2);
  await audit(page, 'upcoming');
  await press(`Approve these ${drafts.length} messages`, tomorrow());
  await page.getByText(`You approved ${drafts.length} messages`).waitFor();
  for (const { state, send_at } of (await upcoming()).filter(isTomorrows)) {
    assert.deepEqual([state, Date.parse(send_at)], ['approved', Date.parse(`${day(1)}T15:00Z`) - AHEAD * 3_600_000]);
  }
  assert.deepEqual((await world.site('state')).writes, []);

  const [first, second] = [0, 1].map((place) => tomorrow().getByRole('article').nth(place));
  await second.getByText('Skip, edit or send now').click();
  await audit(page, 'upcoming-approved');
  await press('Skip', second);
  await second.getByText('Skipped').waitFor();
  await world.site('guest-message', { thread_id: drafts[0].thread_id, text: 'Is there a cot?' });
  await first.getByText('Skip, edit or send now').click();
  await press('Send now', first);
  await page.getByText('A fresh load of the thread showed this reply.').waitFor();
  const { threads, writes } = await world.site('state');
  assert.equal(writes.length, 1);
  assert.equal(threads.find(({ id }) => id === drafts[0].thread_id).messages.at(-1).text, drafts[0].text);

  const waiting = await world.api(world.owner, '/tools/airbnb/messages?filter=awaiting_reply');
  assert(waiting.threads.some(({ thread_id, last }) => thread_id === drafts[0].thread_id && last === 'outbound'));
  assert(!/4821#|7305#/.test(world.log), 'a door code is in the log');
});

// An ordinary day, on a phone: today, the inbox, a thread, several drafts and the calendar. Each test goes on from the one before.

import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';

import { audit, settled } from './audit.js';
import { PHONE, World, day, eventually } from '../world.js';

const COTTAGE = '1284467390215573841';
const world = new World();
/** @type {import('playwright-core').Page} */
let page;
let truth;

const press = (name) => page.getByRole('button', { name, exact: true }).click();
const tab = (name) => page.getByRole('navigation').getByRole('link', { name }).click();
const section = (name) => page.locator(`[data-live="${name}"]`);
const rowOf = ({ id }, list = 'waiting') => section(list).locator(`li:has(a[href$="/${id}"])`);
const cell = (night) => page.locator(`[data-listing="home/${COTTAGE}"] [data-date="${day(night)}"]`);

async function readAgain() {
  await page.getByRole('link', { name: 'Read again' }).click();
  await page.locator('.standing[data-refresh]').waitFor();
  await settled(page);
}

before(async () => {
  await world.start('--signed-in', '--bundle', '--threads', '64');
  world.addAccount();
  await world.site('booking', { listing_id: COTTAGE, check_in: day(2), check_out: day(4) });
  truth = await world.site('state');
  page = await world.newPage();
  await world.signIn(page, world.owner);
});
after(() => world.stop());

test('any day shows who arrives and leaves, and a same-day turnover', async () => {
  await tab('Today');
  await page.getByText('Reading your stays').waitFor();
  await settled(page);
  await page.getByRole('link', { name: 'The day after' }).click();
  await page.getByRole('heading', { name: 'Tomorrow' }).waitFor();
  await page.goto(`/console/today?date=${day(2)}`);
  const guests = (end) => truth.reservations.filter((stay) => ['confirmed', 'current'].includes(stay.status) && stay[end] === day(2)).map(({ guest }) => `${guest} Sample`);
  assert.deepEqual(await section('stays').locator('.whole').allTextContents(), [...guests('check_in'), ...guests('check_out')]);
  assert.equal(await page.getByText('Same-day turnover', { exact: true }).count(), 2);
  await settled(page);
  await audit(page, 'today');
});

test('the inbox opens from the store while the site is down, and every thread can be reached', async () => {
  await world.site('faults', { pages_fail: 1000 });
  await page.goto('/console/inbox?refresh=1');
  assert.match(await page.locator('.age').textContent(), /Read .* ago\. Updating/);
  const request = truth.threads.find(({ messages }) => messages.at(-1).text === 'Trip change requested');
  assert.match(await rowOf(request).textContent(), /RequestTrip change requested.*(Cottage|Studio).* to /);
  await page.getByRole('alert').getByText('Try again in a few minutes').waitFor();
  await settled(page);
  await audit(page, 'inbox-site-down');
  await world.site('faults', {});
  await readAgain();
  await audit(page, 'inbox');

  const reached = new Set();
  for (;;) {
    for (const link of await page.locator('.whole').all()) reached.add((await link.getAttribute('href')).split('/').at(-1));
    const older = page.getByRole('link', { name: 'Older', exact: true });
    if ((await older.count()) === 0) break;
    await page.goto(`/console/inbox${await older.getAttribute('href')}`);
  }
  assert.deepEqual([...reached].sort(), truth.threads.map(({ id }) => id).sort());
  await page.getByRole('link', { name: 'Archived threads' }).click();
  await rowOf(truth.other_threads.find(({ archived }) => archived), 'others').waitFor();
  await settled(page);
});

test('a guest who chases keeps their place, and one who needs no reply is cleared until they write again', async () => {
  await tab('Inbox');
  await settled(page);
  const first = () => section('waiting').locator('.whole').first().getAttribute('href');
  const longest = { id: (await first()).split('/').at(-1) };
  await world.site('guest-message', { thread_id: longest.id, text: 'Hello? Is there a parasol?' });
  await readAgain();
  assert.match(await section('waiting').locator('li').first().textContent(), /parasol/);
  await rowOf(longest).getByRole('button', { name: 'No reply needed' }).click();
  await rowOf(longest, 'others').getByText('No reply needed').waitFor();
  await settled(page);
  await world.site('guest-message', { thread_id: longest.id, text: 'And a deck chair?' });
  await readAgain();
  assert.match(await section('waiting').locator('li').last().textContent(), /deck chair/);

  await page.getByRole('searchbox').fill('PARAS');
  await page.keyboard.press('Enter');
  await page.getByText('Is there a parasol?').waitFor();
  await page.getByText(/Searched the names of \d+ threads, and all messages of \d+/).waitFor();
  await audit(page, 'inbox-search');
  assert.deepEqual((await world.site('state')).writes, []);
});

test('a thread shows its stay, a photo and a waiting draft, and keeps what is typed', async () => {
  const thread = truth.threads.find(({ messages, reservation_code: code }) =>
    messages.some(({ kind }) => ['photo', 'media'].includes(kind)) && truth.reservations.some((stay) => stay.code === code && stay.check_in > day(0)));
  await world.api(world.agent, '/tools/airbnb/messages/draft', { thread_id: thread.id, text: 'Thank you for the photo.' });
  await page.goto(`/console/inbox/home/${thread.id}`);
  const reply = page.getByLabel('Your reply');
  await reply.fill('Half a sentence');
  await page.getByText('Thank you for the photo.').waitFor();
  await settled(page);
  assert.equal(await page.locator('.bubble:has(.photo) a').getAttribute('href'), `${world.siteUrl}/hosting/messages/${thread.id}`);
  const stay = truth.reservations.find(({ code }) => code === thread.reservation_code);
  const after = truth.listings.find(({ id }) => id === stay.listing_id).nights[stay.check_out].state;
  const facts = await section('stay').textContent();
  assert.match(facts, new RegExp(`Party\\d adult.*${stay.code}.*Night before(Free|Booked|Blocked)Night after${{ open: 'Free', booked: 'Booked', blocked: 'Blocked' }[after]}`));
  await audit(page, 'thread');

  await page.reload();
  assert.equal(await reply.inputValue(), 'Half a sentence');
  await page.getByRole('link', { name: 'Look at this reply' }).click();
  await page.locator('article .stay').getByText(stay.code).waitFor();
  await page.goBack();
  assert.equal(await reply.inputValue(), 'Half a sentence');
  await settled(page);
});

test('several drafts are approved in one pass, and their guests no longer wait', async () => {
  const threads = [truth.threads[0], truth.threads[10]];
  for (const [place, { id }] of threads.entries()) await world.api(world.agent, '/tools/airbnb/messages/draft', { thread_id: id, text: `Sample answer ${place}` });
  await tab('Approvals');
  for (const place of [0, 1]) await page.locator('article', { hasText: `Sample answer ${place}` }).getByLabel('Approve with the others').check();
  await page.getByLabel('Type APPROVED to approve all').fill('approved');
  await audit(page, 'approve-several');
  await press('Approve the ticked drafts');
  await page.getByText('You approved 2 drafts').waitFor();
  await eventually('both are confirmed', async () => (await world.api(world.owner, '/operations?state=confirmed')).operations.length === 2);
  assert.deepEqual(await Promise.all(['Sample answer 0', 'Sample answer 1', 'Thank you for the photo.'].map((text) => world.copies(text))), [1, 1, 0]);
  await tab('Inbox');
  await rowOf(threads[0], 'others').getByText('Sample answer 0').waitFor();
  await settled(page);
});

test('a bar leads to its stay and thread, and the calendar keeps its place and each night’s history', async () => {
  await tab('Calendar');
  await settled(page);
  await audit(page, 'calendar');
  const stay = truth.reservations.find((each) => each.listing_id === COTTAGE && each.check_in === day(6));
  await page.locator(`.bar a[href$="/${stay.code}"]`).getByText(stay.guest).click();
  await page.getByRole('link', { name: 'Open the thread' }).waitFor();
  await settled(page);
  await audit(page, 'stay');
  assert.equal(await page.getByRole('link', { name: 'Open the thread' }).getAttribute('href'), `/console/inbox/home/${stay.thread_id}`);

  await page.goto(`/console/calendar?from=${day(30)}`);
  await settled(page);
  await page.getByLabel('Show').selectOption({ label: 'Juniper Cottage by the Lake' });
  await page.waitForURL(/listing=/);
  await settled(page);
  assert.deepEqual([await page.locator('[data-listing]').count(), await page.locator('.bar .requested').count()], [1, 1]);
  await world.site('calendar-edit', { listing_id: COTTAGE, first_night: day(50), last_night: day(50), price: 222 });
  await readAgain();
  await cell(50).getByText('222').click();
  const left = await page.locator('.grid').evaluate((grid) => grid.scrollLeft);
  const months = await Promise.all((await page.locator('.months span:not(.unseen)').all()).map((month) => month.boundingBox()));
  assert(left > 0 && months.some(({ x }) => x > 100 && x < PHONE.width - 40), 'a month is in view');
  await page.getByLabel('Availability').selectOption('Block');
  await press('Review the change');
  await page.getByLabel('Type APPROVED').fill('APPROVED');
  await press('Approve the change');
  await page.locator('header .badge').getByText('Confirmed').waitFor();
  await page.getByRole('link', { name: 'Back to the calendar' }).click();
  await cell(50).and(page.locator('.blocked')).waitFor();
  await settled(page);
  assert.deepEqual([await page.locator('[data-listing]').count(), await page.locator('.grid').evaluate((grid) => grid.scrollLeft)], [1, left]);
  await cell(50).click();
  await audit(page, 'calendar-one');
  await page.getByRole('link', { name: 'What has changed in the chosen nights' }).click();
  await page.getByRole('heading', { name: 'What has changed' }).waitFor();
  const changes = await page.locator('.list li').allTextContents();
  assert.match(changes.join('\n'), /^From open to blocked.*By the gateway.*\nPrice from \d+ to 222.*Outside the gateway.*$/);
  await audit(page, 'history');
});

test('a changed page and a stranger are told in a host’s words, and no tab’s label breaks', async () => {
  await world.site('faults', { markup: 'unknown', responses_reshaped: true });
  await page.goto(`/console/inbox/home/${truth.threads[1].id}?refresh=1`);
  await page.getByRole('link', { name: 'Open Mend' }).waitFor();
  assert.doesNotMatch(await page.getByRole('alert').innerText(), /\w\.\w|_|\d{4}/);
  await settled(page);
  await audit(page, 'thread-changed');

  await world.site('faults', {});
  await world.site('viewer', { name: 'Sample Stranger' });
  await tab('Accounts');
  await press('Check now');
  await page.getByRole('alert').waitFor();
  await page.reload();
  await page.getByText('Someone else is signed in', { exact: true }).waitFor();
  await audit(page, 'accounts-stranger');

  await page.setViewportSize({ width: 320, height: 640 });
  for (const size of ['100%', '200%']) {
    const faults = await page.evaluate((size) => {
      document.documentElement.style.fontSize = size;
      return [...document.querySelectorAll('nav a')].filter((link) => {
        const range = document.createRange();
        range.selectNode([...link.childNodes].find((node) => node instanceof Text));
        const [line, ...more] = range.getClientRects();
        return more.length > 0 || line.left < 0 || line.right > innerWidth;
      }).length;
    }, size);
    assert.equal(faults, 0, size);
    if (process.env.CONSOLE_PICTURES) await page.screenshot({ path: `${process.env.CONSOLE_PICTURES}/tabs-${parseInt(size)}.png` });
  }
});

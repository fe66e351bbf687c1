// A host's first day with the console, on a phone. Each test goes on from the one before.

import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, test } from 'node:test';

import { audit, settled } from './audit.js';
import { World, day, eventually } from '../world.js';

const COTTAGE = '1284467390215573841';
const REPLY = 'Check-in is from 15:00. I will send you the directions the day before.';
const ADDRESS = 'sample-host-7f3a@example.test';

const world = new World();
/** @type {import('playwright-core').Page} */
let page;

/** @param {string} name */
const press = (name) => page.getByRole('button', { name, exact: true }).click();
/** @param {string} name */
const tab = (name) => page.getByRole('navigation').getByRole('link', { name }).click();
/** @param {string} state */
const shows = (state) => page.locator('header .badge').getByText(state, { exact: true }).waitFor();
/** @returns {Promise<Record<string, {state: string, price: number}>>} */
const nights = async () => (await world.site('state')).listings.find(({ id }) => id === COTTAGE).nights;

/**
 * Taps where an element lies on the site's sign-in page, in a window as large as the live view's.
 * @param {string} selector
 */
async function tapInThePicture(selector) {
  const canvas = page.locator('canvas');
  const { width, height, scale } = await canvas.evaluate(({ width, height, clientWidth }) => ({ width, height, scale: clientWidth / width }));
  const site = await world.browser.newPage({ viewport: { width, height } });
  await site.goto(`${world.siteUrl}/login`);
  const box = await site.locator(selector).boundingBox();
  await site.close();
  const answered = page.waitForResponse((response) => response.request().postData()?.includes('pointer'));
  await canvas.click({ position: { x: (box.x + box.width / 2) * scale, y: (box.y + box.height / 2) * scale } });
  await (await answered).finished();
}

before(async () => {
  await world.start();
  page = await world.newPage();
});
after(() => world.stop());

test('a link signs in one browser, once, and every empty page says what to do', async () => {
  const link = world.run('console');
  await page.goto('/');
  await audit(page, 'sign-in');
  await page.goto(link);
  await audit(page, 'sign-in-link');
  await press('Sign in on this device');
  await page.getByText('There is no account yet').waitFor();
  await audit(page, 'no-account');
  assert.equal(await page.evaluate(() => document.cookie), '');

  const second = await world.newPage();
  await second.goto(link);
  await second.getByRole('button').click();
  await second.getByRole('alert').getByText('has been used').waitFor();
  await second.goto('/console/nowhere');
  await audit(second, 'not-found');
  await second.close();

  await page.getByRole('link', { name: 'Add your Airbnb account' }).click();
  await page.getByLabel('A short name').fill(' Home');
  await page.getByLabel('time zone').selectOption('UTC');
  await page.getByLabel('Airbnb’s address').fill(world.siteUrl);
  await page.getByLabel('I understand').check();
  await audit(page, 'add-account');
  await press('Add the account');
  await page.getByRole('heading', { name: 'Sign in to home' }).waitFor();
  await tab('Accounts');
  await page.getByText('Not checked', { exact: true }).waitFor();
  await press('Sign out of the console');
  await page.getByLabel('Token').waitFor();
  await world.signIn(page, world.owner);
  await tab('Activity');
  await page.getByText('Nothing has happened yet').waitFor();
  await audit(page, 'activity-empty');
});

test('the host signs in to the site through the live view, which keeps no key and no picture', async () => {
  await tab('Inbox');
  await page.getByRole('alert').getByText('Sign in to Airbnb again').waitFor();
  await audit(page, 'inbox-signed-out');
  await page.getByRole('link', { name: 'Go to the accounts' }).click();
  await page.getByText('Signed out', { exact: true }).waitFor();
  await audit(page, 'accounts');
  const pictures = () => readdirSync(world.dir, { recursive: true }).filter((name) => name.startsWith('screenshots/'));
  const earlier = pictures();

  const open = async () => {
    await page.getByRole('link', { name: 'Sign in to the site' }).click();
    await press('Open the live view');
    await page.getByText(world.siteUrl).waitFor();
  };
  await open();
  await tab('Accounts');
  await eventually('leaving has closed the view', async () => !(await (await page.request.get('/console/accounts')).text()).includes('Close the live view'));
  await open();
  const { y, height } = await page.getByRole('button', { name: 'I have signed in' }).boundingBox();
  assert(y + height < (await page.locator('canvas').boundingBox()).y);
  const list = page.getByLabel('Choose from the page’s list');
  const isOffered = async (code) => {
    await tapInThePicture('select');
    return (await list.isVisible()) && (await list.locator(':checked').textContent()) === code;
  };
  await eventually('the drop-down is offered', () => isOffered('+1'));
  await list.selectOption({ label: '+81' });
  await press('Back');
  await eventually('the page has the choice', () => isOffered('+81'));
  await press('Reload');
  await eventually('the page is loaded again', () => isOffered('+1'));
  let isAnswered = false;
  const waiting = world.api(world.agent, '/tools/airbnb/listings').finally(() => (isAnswered = true));
  await press('I have signed in');
  await page.getByRole('alert').getByText('still asks for a sign-in').waitFor();
  await page.getByLabel('Type into the page').pressSequentially(`${ADDRESS}x`);
  await page.keyboard.press('Backspace');
  assert(!isAnswered, 'a read waits for the live view');
  await audit(page, 'live-view');
  await list.selectOption({ label: '+351' });
  await page.getByLabel('Type into the page').press('Enter');
  await eventually('the site has a session', async () => (await world.site('state')).sessions.length > 0);
  assert.deepEqual((await world.site('state')).sessions.map(({ address, country }) => [address, country]), [[ADDRESS, '+351']]);
  await page.getByText('Ready', { exact: true }).waitFor();

  assert.equal((await waiting).listings.length, 3);
  assert.deepEqual(pictures(), earlier);
  const stored = readdirSync(world.dir).filter((name) => name.startsWith('gateway.db'));
  const kept = [world.log, ...stored.map((name) => readFileSync(join(world.dir, name), 'latin1'))];
  assert(world.log.includes('live view') && !kept.some((text) => /7f3a|gesture|Backspace/.test(text)));
});

test('a reply is edited and approved at phone width, and its evidence marks what changed', async () => {
  const { id } = (await world.site('state')).threads[1];
  await world.site('guest-message', { thread_id: id, text: 'Hello! From what time can we check in?' });
  await world.api(world.agent, '/tools/airbnb/messages/draft', { thread_id: id, text: 'Check-in is from 14:00.' });
  await tab('Approvals');
  await page.getByText('From what time can we check in?').waitFor();
  await page.getByText('Edit', { exact: true }).click();
  assert(await page.getByRole('button', { name: 'Approve and send' }).isHidden());
  await page.getByLabel('Your reply').fill(REPLY);
  await audit(page, 'edit');
  await press('Save and review');
  await shows('Waiting for approval');
  await audit(page, 'draft');
  await tab('Approvals');
  await page.getByText(/Expires in 23 hours/).waitFor();
  await audit(page, 'approve-reply');
  assert.deepEqual((await world.site('state')).writes, []);

  await page.getByRole('button', { name: 'Approve and send' }).dblclick();
  await shows('Confirmed');
  assert.deepEqual([await world.copies(REPLY), (await world.site('state')).writes.length], [1, 1]);
  await audit(page, 'reply-evidence');
  const marks = await page.request.get(await page.locator('img.marks').getAttribute('src'));
  assert.match(await marks.text(), /<rect /);
  await page.locator('.pair a').last().press('Enter');
  await press('Whole page');
  assert.equal(await page.locator('dialog img:visible').count(), 2);
  await audit(page, 'zoom');
  await page.keyboard.press('Escape');
  await page.locator('dialog').waitFor({ state: 'detached' });
});

test('a template drafts a reply from the inbox, and one that is lost is resolved', async () => {
  await page.goto('/console/templates');
  await page.getByLabel('Name').fill('Bienvenue à bord');
  await page.getByLabel('Text').fill('Hello {nickname}!');
  await press('Add the template');
  await page.getByRole('alert').getByText('is no field of a template').waitFor();
  assert.equal(await page.getByLabel('Text').inputValue(), 'Hello {nickname}!');
  await page.getByLabel('Text').fill('Hello {first_name}, thank you for your message.');
  world.run('console', '--sign-out');
  await press('Add the template');
  const [other] = await Promise.all([page.waitForEvent('popup'), page.getByText('Sign in again').click()]);
  await world.signIn(other, world.owner);
  await other.close();
  await press('Add the template');
  await page.getByRole('alert').getByText('earlier sign-in').waitFor();
  await press('Add the template');
  await page.getByText('Saved').waitFor();
  await audit(page, 'templates');

  await tab('Inbox');
  await settled(page);
  await page.locator('section', { hasText: 'Waiting for a reply' }).getByRole('link').first().click();
  await page.locator('.bubble').first().waitFor();
  await page.getByLabel('Your reply').fill('Good morning!');
  await press('Add this template');
  await eventually('the template is added', async () => (await page.getByLabel('Your reply').inputValue()).includes('Hello'));
  await press('Review the reply');
  const text = await page.locator('.reply .said').textContent();
  assert.match(text, /^Good morning!\n\nHello \p{L}+, thank you/u);

  await world.site('faults', { send_lost: true });
  await press('Approve and send');
  await page.getByText('Under way').waitFor();
  await shows('Unconfirmed');
  await world.site('faults', {});
  await audit(page, 'unconfirmed');
  await tab('Activity');
  await page.getByRole('heading', { name: 'Needs you' }).waitFor();
  await audit(page, 'activity');
  await page.locator('.whole').first().click();
  await page.getByLabel('It did not go through').check();
  await page.getByLabel('A note').fill('Not in the thread.');
  await press('Resolve');
  await shows('Unconfirmed, resolved');
  await press('Try again');
  await press('Decline');
  await shows('Declined');
  await page.getByText('The operation that it follows').click();
  await shows('Unconfirmed, retried');
  await audit(page, 'retried');
  assert.deepEqual([await world.copies(text), (await world.site('state')).writes.length], [0, 2]);
});

test('a second answer shows the first, and approved work that is aborted waits until it is dismissed', async () => {
  const { id } = (await world.site('state')).threads[2];
  /** @param {string} text */
  const draft = (text) => world.api(world.agent, '/tools/airbnb/messages/draft', { thread_id: id, text });
  await world.site('guest-message', { thread_id: id, text: 'May we bring our dog?' });
  const first = await draft('Yes, of course!');
  await draft('Dogs are welcome.');
  await tab('Approvals');
  await page.getByText('Dogs are welcome.').first().waitFor();
  await world.api(world.owner, `/approvals/${first.id}/accept`, { approval: 'APPROVED' });
  await page.getByRole('button', { name: 'Approve and send' }).last().click();
  await page.getByRole('link', { name: 'See the draft under that answer' }).click();
  await page.getByText('this would be a second answer').waitFor();
  assert.deepEqual((await page.locator('.said').allTextContents()).slice(-3), ['May we bring our dog?', 'Yes, of course!', 'Dogs are welcome.']);
  await audit(page, 'answered-since');

  await page.goto(`/console/inbox/home/${id}`);
  await settled(page);
  await page.getByLabel('Your reply').fill('Yes, of course!');
  await press('Review the reply');
  await shows('Not sent again');
  await audit(page, 'repeat');

  await world.site('guest-message', { thread_id: id, text: 'And a cat?' });
  await tab('Approvals');
  await press('Send this as well');
  await shows('Aborted');
  await audit(page, 'aborted');
  await tab('Approvals');
  await page.getByText('There are no drafts').waitFor();
  await audit(page, 'approvals-needs-you');
  await page.getByRole('link', { name: 'Look at 1 operation' }).click();
  await page.locator('.whole').first().click();
  await press('Dismiss');
  await shows('Aborted, dismissed');
  assert.deepEqual([await world.copies('Yes, of course!'), await world.copies('Dogs are welcome.')], [1, 0]);
});

test('a calendar change takes the word APPROVED, is found by one search, and is undone', async () => {
  const start = await nights();
  await page.goto(`/console/calendar?from=${day(118)}`);
  for (const night of [122, 120]) await page.locator(`[data-listing="home/${COTTAGE}"] [data-date="${day(night)}"]`).click();
  assert.equal(await page.locator('.chosen').count(), 3);
  await press('Review the change');
  await page.getByRole('alert').getByText('Choose an availability').waitFor();
  await page.getByLabel('Availability').selectOption('Block');
  await press('Review the change');
  await page.getByRole('heading', { name: 'Block 3 nights' }).waitFor();

  await tab('Approvals');
  await page.getByText('Edit', { exact: true }).click();
  await page.getByLabel('Last night').fill(day(121));
  await audit(page, 'edit-change');
  await press('Save and review');
  await page.getByRole('heading', { name: 'Block 2 nights' }).waitFor();
  await tab('Approvals');
  await page.getByRole('heading', { name: 'Approvals' }).waitFor();
  await audit(page, 'approve-change');
  await page.getByLabel('Type APPROVED').fill('yes');
  await press('Approve the change');
  await page.getByRole('alert').getByText('is no approval').waitFor();
  await page.getByLabel('Type APPROVED').fill('approved ');
  await page.keyboard.press('Enter');
  await shows('Confirmed');
  const now = await nights();
  assert.deepEqual([119, 120, 121, 122].map((night) => now[day(night)].state), ['open', 'blocked', 'blocked', 'open']);
  await audit(page, 'change-evidence');

  await tab('Activity');
  await page.getByRole('searchbox').fill('Who blocked this week?');
  await page.keyboard.press('Enter');
  await page.getByText('Kind: block').waitFor();
  assert.deepEqual((await page.locator('.whole').allTextContents()).map((title) => title.split(' on ')[0]), ['Block 2 nights', 'Block 3 nights']);
  await page.getByText('Filters', { exact: true }).click();
  await audit(page, 'search');
  await page.getByRole('listitem').filter({ hasText: 'Approved by owner' }).click();
  await press('Review an undo');
  await page.getByRole('heading', { name: /^Undo .* open 2 nights/ }).waitFor();
  await page.getByLabel('Type APPROVED').fill('APPROVED');
  await press('Approve the undo');
  await shows('Confirmed');
  assert.deepEqual(await nights(), start);
});

test('a guest’s markup stays text in every page and in the report', async () => {
  const name = '<b>Sample</b> \u001b[31m';
  const said = '=1+1 <img src=x onerror=alert(1)></textarea><script>alert(2)</script> \u001b[2J';
  const seen = (/** @type {string} */ text) => text.replaceAll('\u001b', '\\u001b');
  const { id } = (await world.site('state')).threads[1];
  await world.site('guest-name', { thread_id: id, name });
  await world.site('guest-message', { thread_id: id, text: said });
  const draft = await world.api(world.agent, '/tools/airbnb/messages/draft', { thread_id: id, text: '</textarea><b>Hi</b>' });
  await page.goto('/console/operations');
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Download these as a report').click()]);
  await download.saveAs(join(world.dir, 'report.html'));

  const report = `file://${world.dir}/report.html`;
  for (const address of ['/console', `/console/operations/${draft.id}`, '/console/inbox?refresh=1', `/console/inbox/home/${id}`, '/console/inbox?q=onerror', report]) {
    await page.goto(address);
    await page.getByText(seen(said)).first().waitFor();
    await page.getByText(seen(name)).first().waitFor();
    assert.equal(await page.locator('main :is(b, script, img[src=x])').count(), 0, address);
  }
  assert((await page.locator('.shot img').count()) >= 12 && (await page.locator('svg.marks rect').count()) > 0);
  await audit(page, 'report');
});

test('a browser without scripts can decline, and an agent is offered no approval', async () => {
  const plain = await world.newPage({ javaScriptEnabled: false });
  await world.signIn(plain, world.agent);
  await plain.getByText('which may not approve').waitFor();
  assert.equal(await plain.getByRole('button', { name: /Approve|Decline/ }).count(), 0);
  await plain.context().clearCookies();
  await world.signIn(plain, world.owner);
  await plain.getByRole('button', { name: 'Decline' }).click();
  await plain.getByText('Nothing was written.').waitFor();
  assert.deepEqual((await world.api(world.owner, '/approvals/pending')).approvals, []);
});

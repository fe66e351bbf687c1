// The practice site keeps the habits of Airbnb's pages that the gateway's tests depend on meeting.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { after, before, test } from 'node:test';

import { chromium } from 'playwright-core';

import { chromePath } from '../chrome.js';
import { BINARY, day, eventually } from '../world.js';

const WIDTH = 1440;
let server, browser, page, url, start;

before(async () => {
  server = spawn(BINARY, ['practice', '--signed-in', '--listings', '12', '--listen', '127.0.0.1:0']);
  url = (await once(createInterface(server.stdout), 'line'))[0].split(' ').at(-1);
  browser = await chromium.launch({ executablePath: chromePath() });
  page = await browser.newPage({ viewport: { width: WIDTH, height: 900 }, baseURL: url });
  start = await control('state');
});

after(async () => {
  await browser?.close();
  server?.kill();
});

/**
 * @param {string} name
 * @param {object} [body]
 */
async function control(name, body) {
  const response = await fetch(`${url}/__practice/${name}`, body && { method: 'POST', body: JSON.stringify(body) });
  assert(response.ok, await response.clone().text());
  return response.json();
}

/**
 * @param {number} row
 * @param {number} fromToday
 */
const cell = (row, fromToday) => page.getByTestId(`calendar-day-${start.listings[row].id}-${day(fromToday)}`);

/**
 * The writes that arrive from now on, once there are so many.
 * @param {number} count
 * @param {() => Promise<unknown>} act
 */
async function writesOf(count, act) {
  const earlier = await control('write-count');
  await act();
  await eventually(`${count} writes have arrived`, async () => (await control('write-count')) >= earlier + count);
  return (await control('state')).writes.slice(earlier);
}

test('the grid has no height, its child scrolls under the sidebar, and it asks for exactly what is in view', async () => {
  const [request] = await Promise.all([page.waitForRequest(/multicalListingsAndCalendars/), page.goto('/multicalendar')]);
  const variables = JSON.parse(new URL(request.url()).searchParams.get('variables'));
  assert.deepEqual(variables, { offset: 0, limit: 12, startDate: day(-2), endDate: day(12) });

  const layout = await page.getByTestId('main-content-grid').evaluate((wrapper, width) => {
    const scroller = wrapper.firstElementChild;
    const { left, top } = scroller.getBoundingClientRect();
    return {
      height: wrapper.offsetHeight,
      left,
      scrolls: scroller.scrollWidth > scroller.clientWidth,
      cells: scroller.querySelectorAll(':scope > [role=row] > [role=gridcell]').length,
      reached: [369, 367].map((fromRight) => scroller.contains(document.elementFromPoint(width - fromRight, top + 4))),
    };
  }, WIDTH);
  assert.deepEqual(layout, { height: 0, left: 280, scrolls: true, cells: 12 * 15, reached: [true, false] });
});

test('a press on a gap’s first night selects all of it, and its popover saves at once', async () => {
  const { id } = start.listings[0];
  const made = await control('gap', { listing_id: id, first_night: day(3), last_night: day(5) });
  assert.deepEqual(made, { min_nights: 4, blocked: [day(2)] });
  const night = async () => {
    const { state, bookable, min_nights } = (await control('state')).listings[0].nights[day(4)];
    return [state, bookable, min_nights];
  };
  assert.deepEqual(await night(), ['open', false, 4]);

  await page.goto('/multicalendar');
  await cell(0, 3).click({ position: { x: 4, y: 4 } });
  assert.equal(await page.getByRole('gridcell').filter({ hasText: 'Selected' }).count(), 3);
  // The popover goes whenever the grid moves, so it is pressed in the same turn in which it is seen.
  const pressPopover = async () => {
    await page.mouse.move(0, 0);
    await page.locator(`#EVENT-${id}-${day(3)}`).hover();
    return page.getByRole('tooltip').getByRole('button').evaluateAll((buttons) => buttons.map((button) => button.click()).length);
  };
  await writesOf(1, () => eventually('the popover is pressed', pressPopover));
  assert.deepEqual(await night(), ['open', true, 3]);
});

test('a Save of twelve listings is two requests, of which one can fail alone', async () => {
  await control('faults', { save_fails_for: start.listings[11].id });
  await page.goto('/multicalendar');
  await cell(0, 11).getByRole('button').focus();
  for (const key of ['Enter', ...Array(11).fill('ArrowDown'), 'Enter']) await page.keyboard.press(key);
  await page.getByLabel('Nightly price').fill('321');
  const writes = await writesOf(2, () => page.getByRole('button', { name: 'Save' }).click());
  const outcomes = writes.map(({ variables, stored }) => `${variables.request.listingIds.length} ${stored}`);
  assert.deepEqual(outcomes.sort(), ['10 true', '2 false']);
});

test('a draft outlasts a reload, and a refused message is retried under the same identifier', async () => {
  await control('faults', { send_item_refused: true });
  const { id } = start.threads[1];
  await page.goto(`/hosting/messages/${id}`);
  await page.getByTestId('messaging-composebar').fill('Sample reply');
  await page.reload();
  const [refused] = await writesOf(1, () => page.getByTestId('messaging_compose_bar_send_button').click());
  await control('faults', {});
  const [retried] = await writesOf(1, () => page.getByTestId('messaging-retry-button').click());
  assert.deepEqual([refused.stored, retried.stored], [false, true]);
  assert.deepEqual(retried.variables, refused.variables);
  assert.deepEqual([retried.variables.messageThreadId, retried.variables.messages[0].content.textContent.body], [id, 'Sample reply']);
});

// The script that an engineer would write with Playwright: one warm page, deep links, the page's own responses, no
// fixed waits, screenshots before, at and after each press, and fresh loads that presses share.

import assert from 'node:assert/strict';
import { join } from 'node:path';

import { chromium } from 'playwright-core';

import { addDays, datesFrom } from '../fixtures/site/lib/dates.js';
import { LARGE, batches, windowFor } from './presses.js';
import { CHROME, VIEWPORT } from './servers.js';

/** @import { Page } from 'playwright-core' */
/** @import { Contender } from './jobs.js' */
/** @import { Press } from './presses.js' */

const [COLUMN, ROW] = [80, 48];
const BUBBLES = '[data-testid=message-list] [data-item-id]:not([data-item-id="-1"])';

/** @param {string} operation */
const named = (operation) => (/** @type {{ url: () => string }} */ message) => message.url().includes(`/api/v3/${operation}/`);

/**
 * @param {string} site
 * @param {string} dir
 * @returns {Promise<Contender>}
 */
export async function playwright(site, dir) {
  const browser = await chromium.launch({ executablePath: CHROME });
  const page = await browser.newPage({ viewport: VIEWPORT, baseURL: site });
  const go = (/** @type {string} */ path) => page.goto(path, { waitUntil: 'commit' });
  const shoot = (/** @type {string} */ step) => page.screenshot({ path: join(dir, `${step}.png`) });
  const grid = new Grid(page);

  /**
   * @param {string} operation
   * @param {() => Promise<unknown>} act
   */
  async function answerTo(operation, act) {
    const [response] = await Promise.all([page.waitForResponse(named(operation)), act()]);
    return (await response.json()).data;
  }

  /** @param {Press} press */
  async function make({ listings, first, last, state, price }) {
    await grid.cell(listings[0], first).click();
    await grid.cell(listings[listings.length - 1], last).click();
    if (price) await page.getByLabel('Nightly price').fill(`${price}`);
    else await page.getByRole('radio', { name: state === 'blocked' ? 'Blocked' : 'Available' }).check();
    await shoot('before_press');
    let answers = 0;
    // Ten listings go to a request.
    const saved = page.waitForResponse((response) => named('UpdateCalendarsForHost')(response) && ++answers * 10 >= listings.length);
    // The last press's toast lies over the button.
    await Promise.all([saved, page.locator('form button[type=submit]').press('Enter')]);
  }

  /** @param {Press} press */
  function check({ listings, first, last, state, price }) {
    for (const key of listings.flatMap((listing) => datesFrom(first, last).map((date) => `${listing} ${date}`))) {
      const day = grid.days.get(key);
      assert(price ? day.price.nativePrice === price : day.available === (state === 'open'), key);
    }
  }

  return {
    async inbox() {
      const ids = [];
      /** @type {() => Promise<unknown>} */
      let ask = () => go('/hosting/messages');
      for (;;) {
        const { edges, pageInfo } = (await answerTo('ViaductInboxData', ask)).node.messagingInbox.inboxItems;
        for (const { node } of edges) ids.push(atob(node.id).split(':')[1]);
        if (!pageInfo.hasNextPage) return ids;
        const last = page.getByTestId(`inbox_list_${ids.at(-1)}`);
        ask = () => last.evaluate((row) => row.scrollIntoView());
      }
    },

    async thread(id) {
      await go(`/hosting/messages/${id}`);
      await page.locator(BUBBLES).first().waitFor();
      return page.locator(BUBBLES).evaluateAll((bubbles) => bubbles.map((bubble) => bubble.dataset.itemId ?? ''));
    },

    async send(id, text) {
      const composer = page.getByTestId('messaging-composebar');
      await go(`/hosting/messages/${id}`);
      await composer.waitFor();
      await shoot('before');
      await composer.fill(text);
      await shoot('before_press');
      await answerTo('CreateBulkMessagesMutation', () => page.getByTestId('messaging_compose_bar_send_button').click());
      await go(`/hosting/messages/${id}`);
      await page.locator(BUBBLES).filter({ hasText: text }).waitFor();
      await shoot('after');
    },

    async change(changes) {
      await page.setViewportSize(windowFor(changes, VIEWPORT));
      const all = batches(changes);
      const [first] = changes.map((change) => change.first_night).sort();
      const last = changes.map((change) => change.last_night).sort()[changes.length - 1];
      // The window shows the whole run, so one picture is the proof of some presses and the "before" of the next.
      const look = async (/** @type {string} */ step) => {
        await grid.load();
        await grid.show(changes[0].listing_id, first, last);
        await shoot(step);
      };
      await look('before');
      for (const presses of all) {
        for (const press of presses) await make(press);
        await look('after');
        presses.forEach(check);
      }
      await page.setViewportSize(VIEWPORT);
    },

    async nights(first, last) {
      await page.setViewportSize(LARGE);
      await grid.load();
      await grid.sweep(first, last);
      await page.setViewportSize(VIEWPORT);
      return new Map([...grid.days].map(([key, day]) => [key, day.price.nativePrice]));
    },

    rest: async () => void (await page.goto('about:blank')),
    stop: () => browser.close(),
  };
}

/** The grid, and what its HTML and responses have told since it was loaded. */
class Grid {
  /** @type {Map<string, any>} */
  days = new Map();
  /** @type {string[]} By row. */
  listings = [];
  #wake = () => {};

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    page.on('response', async (response) => {
      if (!named('multicalListingsAndCalendars')(response)) return;
      const { days } = this;
      const body = await response.json().catch(() => null);
      // One that the last page asked for proves nothing.
      if (!body || days !== this.days) return;
      this.#take(body.data.patek.getMultiCalendarListingsAndCalendars);
    });
  }

  async load() {
    await this.page.goto('/multicalendar', { waitUntil: 'commit' });
    this.days = new Map();
    await this.page.locator('[data-testid^=date-cell-]').first().waitFor();
    const { root } = JSON.parse((await this.page.locator('#data-injector-instances').textContent()) ?? '');
    const answer = root[0][1].data.patek.getMultiCalendarBootstrap.multiCalendarListingsAndCalendarsResponse;
    this.listings = answer.multiCalendarListingsAttributes.metadata.allListingIds;
    this.#take(answer);
  }

  /** @param {{ hostCalendarsResponse: { calendars: { days: any[] }[] } }} answer */
  #take({ hostCalendarsResponse: { calendars } }) {
    for (const day of calendars.flatMap(({ days }) => days)) this.days.set(`${day.listingId} ${day.day}`, day);
    this.#wake();
  }

  /**
   * @param {string} listing
   * @param {string} date
   */
  cell(listing, date) {
    return this.page.getByTestId(`calendar-day-${listing}-${date}`);
  }

  /**
   * @param {string} listing
   * @param {string} first
   * @param {string} last
   */
  async show(listing, first, last) {
    await this.#jump(this.listings.indexOf(listing), first);
    await this.#until(() => [first, last].every((date) => this.days.has(`${listing} ${date}`)));
    for (const date of [first, last]) await this.cell(listing, date).filter({ hasNotText: 'Loading' }).waitFor();
  }

  /**
   * Moves on as soon as the page has asked, without waiting for the answers. Every row is in view.
   * @param {string} first
   * @param {string} last
   */
  async sweep(first, last) {
    for (let date = first; date <= last; ) {
      const [request] = await Promise.all([this.page.waitForRequest(named('multicalListingsAndCalendars')), this.#jump(0, date)]);
      date = addDays(JSON.parse(new URL(request.url()).searchParams.get('variables') ?? '').endDate, 1);
    }
    const lowest = this.listings[this.listings.length - 1];
    await this.#until(() => datesFrom(first, last).every((date) => this.days.has(`${lowest} ${date}`)));
  }

  /**
   * Goes straight to a night, past the month list's animation.
   * @param {number} row
   * @param {string} date
   */
  async #jump(row, date) {
    await this.page.getByTestId('main-content-grid').getByRole('grid').evaluate(
      (scroller, { date, top, width }) => {
        const header = /** @type {HTMLElement} */ (document.querySelector('[data-testid^=date-cell-]'));
        const days = (Date.parse(date) - Date.parse(header.dataset.testid?.slice(-10) ?? '')) / 86_400_000;
        scroller.scrollTo(header.offsetLeft + days * width, top);
      },
      { date, top: row * ROW, width: COLUMN },
    );
  }

  /** @param {() => boolean} holds */
  async #until(holds) {
    while (!holds()) await new Promise((resolve) => (this.#wake = () => resolve(null)));
  }
}

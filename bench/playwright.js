// The script that an engineer would write with Playwright: one warm page, deep links, the page's own responses, no
// fixed waits, and for each write three screenshots and a fresh load.

import assert from 'node:assert/strict';
import { join } from 'node:path';

import { chromium } from 'playwright-core';

import { datesFrom } from '../fixtures/site/lib/dates.js';
import { CHROME, VIEWPORT } from './servers.js';

/** @import { Page, Response } from 'playwright-core' */
/** @import { Change, Contender } from './jobs.js' */

const [COLUMN, ROW] = [80, 48];
const BUBBLES = '[data-testid=message-list] [data-item-id]:not([data-item-id="-1"])';

/** @param {string} operation */
const named = (operation) => (/** @type {Response} */ response) => response.url().includes(`/api/v3/${operation}/`);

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

  /** @param {Change} change */
  async function setState({ listing_id, first_night, last_night, state }) {
    const [first, last] = [grid.cell(listing_id, first_night), grid.cell(listing_id, last_night)];
    await grid.show(listing_id, first_night, last_night);
    await shoot('before');
    await first.click();
    await last.click();
    await page.getByRole('radio', { name: state === 'blocked' ? 'Blocked' : 'Available' }).check();
    await shoot('before_press');
    await answerTo('UpdateCalendarsForHost', () => page.locator('form button[type=submit]').click());
    await grid.load();
    await grid.show(listing_id, first_night, last_night);
    for (const date of datesFrom(first_night, last_night)) {
      assert.equal(grid.days.get(`${listing_id} ${date}`).available, state === 'open');
    }
    await shoot('after');
  }

  /** @param {Change} change */
  async function setPrice({ listing_id, first_night, last_night, price }) {
    const address = `/multicalendar/${listing_id}/edit-selected-dates/${first_night}/${last_night}`;
    const field = page.locator('#PriceInput-nightlyPrice');
    await go(`${address}/nightly-price`);
    await field.waitFor();
    await shoot('before');
    await field.fill(`${price}`);
    await shoot('before_press');
    await answerTo('EditPanelPricingSettingsMutation', () => page.getByTestId('nightlyPriceForm-submit').click());
    const unseen = new Set(datesFrom(first_night, last_night));
    const seen = page.waitForResponse(async (response) => {
      if (!named('getDLSHostCalendar')(response)) return false;
      const { days } = (await response.json()).data.presentation.hostCalendar.sections.calendarGridViewSection;
      for (const { day, priceData } of days) if (priceData.nativePrice === price) unseen.delete(day);
      return unseen.size === 0;
    });
    await Promise.all([seen, go(address)]);
    await page.locator(`#date-${first_night}`).waitFor();
    await shoot('after');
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
      // The grid's changes come together, so that the load which proves one serves the next.
      const states = changes.filter(({ state }) => state);
      if (states.length > 0) await grid.load();
      for (const change of states) await setState(change);
      for (const change of changes.filter(({ price }) => price)) await setPrice(change);
    },

    async nights(first, last) {
      await grid.load();
      for (const date of datesFrom(first, last)) {
        for (let row = 0; row < grid.listings.length; row++) {
          if (!grid.days.has(`${grid.listings[row]} ${date}`)) await grid.fetch(row, date);
        }
      }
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
    await this.fetch(this.listings.indexOf(listing), first);
    await this.#until(() => this.days.has(`${listing} ${last}`));
    for (const date of [first, last]) await this.cell(listing, date).filter({ hasNotText: 'Loading' }).waitFor();
  }

  /**
   * Jumps to a night, past the month list's animation, and waits for its response.
   * @param {number} row
   * @param {string} date
   */
  async fetch(row, date) {
    await this.page.getByTestId('main-content-grid').getByRole('grid').evaluate(
      (scroller, { date, top, width }) => {
        const header = /** @type {HTMLElement} */ (document.querySelector('[data-testid^=date-cell-]'));
        const days = (Date.parse(date) - Date.parse(header.dataset.testid?.slice(-10) ?? '')) / 86_400_000;
        scroller.scrollTo(header.offsetLeft + days * width, top);
      },
      { date, top: row * ROW, width: COLUMN },
    );
    await this.#until(() => this.days.has(`${this.listings[row]} ${date}`));
  }

  /** @param {() => boolean} holds */
  async #until(holds) {
    while (!holds()) await new Promise((resolve) => (this.#wake = () => resolve(null)));
  }
}

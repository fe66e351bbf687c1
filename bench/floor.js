// The floor: only the loads and the write that a job cannot do without, timed by the page's own clock.

import { chromium } from 'playwright-core';

import { drive } from './floor-page.js';
import { CHROME, VIEWPORT } from './servers.js';

/** @import { Step } from './floor-page.js' */
/** @import { Change, Contender } from './jobs.js' */

/** Tall enough for every listing, so that the grid is crossed once. */
const TALL = { ...VIEWPORT, height: 1700 };

/**
 * @param {string} site
 * @returns {Promise<Contender>}
 */
export async function floor(site) {
  const browser = await chromium.launch({ executablePath: CHROME });
  const page = await browser.newPage({ viewport: VIEWPORT, baseURL: site });
  let spent = 0;

  /**
   * @param {string} path
   * @param {Step[]} steps
   */
  async function load(path, ...steps) {
    // Before the page's own scripts, whose first request would otherwise be missed.
    const script = await page.addInitScript(`window.driven = (${drive})(${JSON.stringify(steps)})`);
    await page.goto(path, { waitUntil: 'commit' });
    const { at, seen } = await page.evaluate('window.driven');
    await script.dispose();
    spent += at;
    return seen;
  }

  return {
    inbox: () => load('/hosting/messages', { do: 'inbox' }),
    thread: (id) => load(`/hosting/messages/${id}`, { do: 'thread' }),

    async send(id, text) {
      await load(`/hosting/messages/${id}`, { do: 'send', text });
      await load(`/hosting/messages/${id}`, { do: 'thread' });
    },

    async change(changes) {
      // Equal changes are one press, and the load that proves a press serves the next.
      const presses = merged(changes.filter(({ state }) => state));
      if (presses.length > 0 && presses[0].listings.length > 1) await page.setViewportSize(TALL);
      /** @type {Step[]} */
      let proof = [];
      for (const press of presses) {
        await load('/multicalendar', ...proof, { do: 'show', ...press }, { do: 'save', ...press });
        proof = [{ do: 'show', ...press }];
      }
      if (proof.length > 0) await load('/multicalendar', ...proof);
      await page.setViewportSize(VIEWPORT);
      for (const { listing_id, first_night, last_night, price } of changes.filter(({ price }) => price)) {
        const address = `/multicalendar/${listing_id}/edit-selected-dates/${first_night}/${last_night}`;
        await load(`${address}/nightly-price`, { do: 'price', text: `${price}` });
        await load(address, { do: 'prices', first: first_night, last: last_night });
      }
    },

    async nights(first, last) {
      await page.setViewportSize(TALL);
      const prices = await load('/multicalendar', { do: 'sweep', first, last });
      await page.setViewportSize(VIEWPORT);
      return new Map(prices);
    },

    ownTime() {
      const time = spent;
      spent = 0;
      return time;
    },
    rest: async () => void (await page.goto('about:blank')),
    stop: () => browser.close(),
  };
}

/** @param {Change[]} changes In the order of the grid's rows. */
function merged(changes) {
  /** @type {Map<string, { listings: string[], first: string, last: string, state?: string }>} */
  const presses = new Map();
  for (const { listing_id, first_night: first, last_night: last, state } of changes) {
    const press = presses.get(`${first} ${last} ${state}`) ?? { listings: [], first, last, state };
    press.listings.push(listing_id);
    presses.set(`${first} ${last} ${state}`, press);
  }
  return [...presses.values()];
}

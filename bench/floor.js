// The floor: only the loads and the write that a job cannot do without, timed by the page's own clock.

import { chromium } from 'playwright-core';

import { drive } from './floor-page.js';
import { LARGE, batches, windowFor } from './presses.js';
import { CHROME, VIEWPORT } from './servers.js';

/** @import { Step } from './floor-page.js' */
/** @import { Contender } from './jobs.js' */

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
      await page.setViewportSize(windowFor(changes, VIEWPORT));
      // The load that proves some presses serves the next.
      /** @type {Step[]} */
      let proof = [];
      for (const presses of batches(changes)) {
        const steps = presses.flatMap((press) => /** @type {Step[]} */ ([{ do: 'show', ...press }, { do: 'save', ...press }]));
        await load('/multicalendar', ...proof, ...steps);
        proof = presses.map((press) => ({ do: 'show', ...press }));
      }
      await load('/multicalendar', ...proof);
      await page.setViewportSize(VIEWPORT);
    },

    async nights(first, last) {
      await page.setViewportSize(LARGE);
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

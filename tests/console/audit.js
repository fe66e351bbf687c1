// What must hold for every page, wide and narrow, light and dark.

import assert from 'node:assert/strict';

import axe from 'axe-core';

import { DESK, PHONE } from '../world.js';

/** A folder that takes a picture of every page, for `make screenshots` and for looking at. */
const PICTURES = process.env.CONSOLE_PICTURES;

/**
 * Leaves the page at a phone's width.
 * @param {import('playwright-core').Page} page
 * @param {string} name
 */
export async function audit(page, name) {
  await page.waitForLoadState();
  await page.evaluate(axe.source);
  const looks = [['wide', DESK, 'light'], ['dark', PHONE, 'dark'], ['phone', PHONE, 'light']];
  for (const [look, size, colorScheme] of looks) {
    await page.setViewportSize(size);
    await page.emulateMedia({ colorScheme });
    const { violations, overflow } = await page.evaluate(async () => {
      await Promise.all([...document.images].map((image) => Object.assign(image, { loading: 'eager' }).decode()));
      const { violations } = await globalThis.axe.run({ resultTypes: ['violations'], preload: false });
      return { violations, overflow: document.documentElement.scrollWidth - innerWidth };
    });
    const serious = violations.filter(({ impact }) => ['serious', 'critical'].includes(impact));
    const found = serious.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
    if (PICTURES) {
      if (size === DESK) await page.screenshot({ path: `${PICTURES}/${name}-screen.png` });
      const height = await page.evaluate(() => document.documentElement.scrollHeight);
      await page.setViewportSize({ ...size, height: Math.min(height, 1700) });
      await page.screenshot({ path: `${PICTURES}/${name}-${look}.png` });
      await page.setViewportSize(size);
    }
    assert.deepEqual(found, [], `${name}, ${look}`);
    assert(overflow <= 0, `${name}, ${look}: the page is ${overflow} px too wide`);
  }
}

/**
 * Waits until a page has nothing more to read from the site.
 * @param {import('playwright-core').Page} page
 */
export async function settled(page) {
  await page.locator('.standing:not([data-refresh])').waitFor();
}

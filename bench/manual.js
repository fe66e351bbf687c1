// The published skill's way to change nights: the agent-browser command, a step at a time, with no thinking between.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

import { CHROME, VIEWPORT } from './servers.js';

/** @import { Contender } from './jobs.js' */

const COMMAND = 'bench/node_modules/.bin/agent-browser';
/** Between two looks. The first look is made at once. */
const POLL_MS = 8000;
const MOST_LOOKS = 10;

/**
 * The skill's tap, since a plain click selects nothing.
 * @param {string} selector
 */
function tap(selector) {
  const cell = /** @type {Element} */ (document.querySelector(selector));
  cell.scrollIntoView({ block: 'center', inline: 'center' });
  const { x, y, width, height } = cell.getBoundingClientRect();
  for (const type of ['pointerover', 'mouseover', 'pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click']) {
    cell.dispatchEvent(new PointerEvent(type, { bubbles: true, clientX: x + width / 2, clientY: y + height / 2 }));
  }
}

/**
 * Gives a loaded cell's text. One that lies off the screen is not drawn, so the grid is moved to its day.
 * @param {{ selector: string, date: string }} night
 */
function cellText({ selector, date }) {
  const text = document.querySelector(selector)?.textContent ?? '';
  const month = /** @type {HTMLSelectElement} */ (document.querySelector('#calendarNavMonth')).value;
  const scroller = document.querySelector('[data-testid=main-content-grid] > [role=grid]');
  if (!text && month.startsWith(date.slice(0, 7))) scroller?.scrollBy((Number(date.slice(8)) - 1) * 80, 0);
  return text.startsWith('Loading') ? '' : text;
}

/**
 * @param {string} site
 * @param {string} dir
 * @returns {Promise<Contender>}
 */
export async function manual(site, dir) {
  const env = {
    ...process.env,
    AGENT_BROWSER_EXECUTABLE_PATH: CHROME,
    AGENT_BROWSER_SOCKET_DIR: dir,
    ...(process.geteuid?.() === 0 && { AGENT_BROWSER_ARGS: '--no-sandbox' }),
  };
  /** @type {(...words: string[]) => Promise<string>} */
  const browser = async (...words) => (await promisify(execFile)(COMMAND, words, { env })).stdout;
  /** @type {<T>(script: (value: T) => unknown, value: T) => Promise<any>} */
  const evaluate = async (script, value) => JSON.parse(await browser('eval', `(${script})(${JSON.stringify(value)})`));

  /** @type {(look: () => Promise<string | undefined>) => Promise<string>} */
  async function poll(look) {
    for (let looks = 0; looks < MOST_LOOKS; looks++) {
      const seen = await look();
      if (seen) return seen;
      await sleep(POLL_MS);
    }
    assert.fail(`still nothing after ${MOST_LOOKS} looks`);
  }

  /** @param {RegExp} line Its group is the ref. */
  const ref = async (line) => `@${await poll(async () => line.exec(await browser('snapshot', '-i'))?.[1])}`;

  /**
   * @param {string} selector
   * @param {string} date
   */
  async function openAt(selector, date) {
    await browser('open', `${site}/multicalendar`);
    const month = new Date(date).toLocaleDateString('en-US', { month: 'long', year: 'numeric', timeZone: 'UTC' });
    await browser('select', await ref(/combobox "Select a month to view".*?ref=(e\d+)/), month);
    // Three looks in a row, so that moving the grid within the month costs no further poll.
    const look = () => evaluate(cellText, { selector, date });
    return poll(async () => (await look()) || (await look()) || look());
  }

  await browser('set', 'viewport', `${VIEWPORT.width}`, `${VIEWPORT.height}`);
  return {
    async change([{ listing_id, first_night }]) {
      const cell = `[data-testid="calendar-day-${listing_id}-${first_night}"]`;
      await openAt(cell, first_night);
      await browser('screenshot', join(dir, 'before.png'));
      await evaluate(tap, cell);
      await evaluate(tap, cell);
      await browser('check', await ref(/radio "Blocked".*?ref=(e\d+)/));
      const save = await ref(/radio "Blocked" \[checked=true[^]*?button "Save" \[ref=(e\d+)/);
      await browser('screenshot', join(dir, 'before_press.png'));
      await browser('click', save);
      await poll(async () => ((await browser('snapshot', '-i')).includes('radio "Blocked"') ? '' : 'closed'));
      assert.match(await openAt(cell, first_night), /Unavailable/);
      await browser('screenshot', join(dir, 'after.png'));
    },
    rest: async () => void (await browser('open', 'about:blank')),
    stop: async () => void (await browser('close')),
  };
}

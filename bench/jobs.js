// What each contender is asked to do, and how the site's record shows that it did.

import assert from 'node:assert/strict';

import { addDays, datesFrom } from '../fixtures/site/lib/dates.js';

/** @import { Site, Truth } from './site.js' */

/**
 * @typedef {object} Change
 * @property {string} listing_id
 * @property {string} first_night
 * @property {string} last_night
 * @property {'blocked' | 'open'} [state]
 * @property {number} [price]
 */

/**
 * Every write includes its proof on a fresh load.
 * @typedef {object} Contender
 * @property {() => Promise<string[]>} [inbox] Every thread's id.
 * @property {(thread: string) => Promise<string[]>} [thread] Its messages' ids.
 * @property {(thread: string, text: string) => Promise<void>} [send]
 * @property {(changes: Change[]) => Promise<void>} change
 * @property {(first: string, last: string) => Promise<Map<string, number>>} [nights] Prices, by listing and date.
 * @property {() => number} [ownTime] For one that times itself: milliseconds since it was last asked.
 * @property {() => Promise<void>} rest Leaves the processor to the others. Not timed.
 * @property {() => Promise<void>} stop
 */

/**
 * @typedef {object} Round
 * @property {Site} site
 * @property {Truth} truth As the round begins.
 * @property {number} round From 0. No two rounds write the same thing.
 * @property {<T>(work: (contender: Required<Contender>) => Promise<T>) => Promise<T>} timed
 */

export const SIZE = { listings: 30, threads: 40 };
/** The site's record holds 400 nights, and each round of `block` takes one past the 365th. */
export const MOST_ROUNDS = 34;

/** @type {Record<string, (round: Round) => Promise<void>>} */
export const JOBS = {
  async inbox({ truth, timed }) {
    const seen = await timed((contender) => contender.inbox());
    assert.deepEqual(truth.threads.filter(({ id }) => !seen.includes(id)), []);
  },

  async thread({ truth, timed }) {
    const { id, messages } = truth.threads[1];
    const seen = await timed((contender) => contender.thread(id));
    assert.deepEqual(seen, messages.map((message) => message.id));
  },

  async send({ site, truth, round, timed }) {
    const [{ id }, text] = [truth.threads[2], `Sample reply number ${round}.`];
    await timed((contender) => contender.send(id, text));
    const messages = (await site.truth()).threads.find((thread) => thread.id === id)?.messages;
    assert.equal(messages?.filter((message) => message.text === text).length, 1);
  },

  block: (round) => change(round, [{ ...nights(round.truth, 0, 365 + round.round, 1), state: 'blocked' }]),

  price: (round) => change(round, [{ ...nights(round.truth, 1, 100, 7), price: 500 + round.round }]),

  async year({ truth, timed }) {
    const last = addDays(truth.today, 364);
    const seen = await timed((contender) => contender.nights(truth.today, last));
    for (const { id, nights } of truth.listings) {
      const wrong = datesFrom(truth.today, last).filter((date) => seen.get(`${id} ${date}`) !== nights[date].price);
      assert.deepEqual(wrong, []);
    }
  },

  /** Closes the same three nights everywhere, opens the same two, and gives each listing a price of its own. */
  async run(round) {
    const { site, truth } = round;
    // The Playwright script shows all of a run in one window, so it may not grow wider.
    const later = 5 * (round.round % 3);
    /** @type {Change[]} */
    const changes = truth.listings.flatMap((_, row) => [
      { ...nights(truth, row, 120 + later, 3), state: 'blocked' },
      { ...nights(truth, row, 123 + later, 2), state: 'open' },
      { ...nights(truth, row, 110, 3), price: 600 + SIZE.listings * round.round + row },
    ]);
    for (const wanted of changes.filter(({ state }) => state)) {
      await site.control('calendar-edit', { ...wanted, state: wanted.state === 'open' ? 'blocked' : 'open' });
    }
    await change({ ...round, truth: await site.truth() }, changes);
  },
};

/**
 * Runs a job once, and checks it by the site's record.
 * @param {string} job
 * @param {number} round
 * @param {Site} site
 * @param {Contender} contender
 */
export async function measure(job, round, site, contender) {
  const truth = await site.truth();
  let ms = NaN;
  await JOBS[job]({
    site,
    truth,
    round,
    async timed(work) {
      const start = performance.now();
      const answer = await work(/** @type {Required<Contender>} */ (contender));
      ms = contender.ownTime?.() ?? performance.now() - start;
      await contender.rest();
      return answer;
    },
  });
  return { ms, loads: (await site.truth()).pages_asked - truth.pages_asked };
}

/**
 * The names in a flag's list.
 * @param {string} list
 * @param {object} known
 */
export function chosen(list, known) {
  const words = list.toLowerCase().split(/[\s,]+/).filter(Boolean);
  for (const word of words) assert(Object.hasOwn(known, word), `${word} is none of ${Object.keys(known).join(', ')}`);
  return words;
}

/**
 * @param {Truth} truth
 * @param {number} row
 * @param {number} fromToday
 * @param {number} count
 * @returns {Change}
 */
function nights({ listings, today }, row, fromToday, count) {
  const first_night = addDays(today, fromToday);
  return { listing_id: listings[row].id, first_night, last_night: addDays(first_night, count - 1) };
}

/**
 * Exactly the named nights must have changed, and as asked.
 * @param {Round} round
 * @param {Change[]} changes
 */
async function change({ site, truth, timed }, changes) {
  await timed((contender) => contender.change(changes));
  const wanted = values(truth);
  for (const { listing_id, first_night, last_night, ...value } of changes) {
    for (const date of datesFrom(first_night, last_night)) Object.assign(wanted[`${listing_id} ${date}`], value);
  }
  assert.deepEqual(values(await site.truth()), wanted);
}

/** @param {Truth} truth */
const values = ({ listings }) =>
  Object.fromEntries(
    listings.flatMap(({ id, nights }) =>
      Object.entries(nights).map(([date, { state, price }]) => [`${id} ${date}`, { state, price }]),
    ),
  );

// The gateway alone: its round trips, its memory, and how it takes more data, clients and accounts. See docs/speed.md.

import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';

import { addDays } from '../fixtures/site/lib/dates.js';
import { gateway } from './gateway.js';
import { SIZE, chosen, measure } from './jobs.js';
import { chromes, memory } from './memory.js';
import { quantile } from './report.js';
import { startSite } from './site.js';

/** @import { Site } from './site.js' */
/** @typedef {Awaited<ReturnType<typeof gateway>>} Gateway */

/**
 * @param {Partial<Parameters<typeof startSite>[0]> & Parameters<typeof gateway>[2]} options
 * @param {(site: Site, service: Gateway) => Promise<void>} work
 */
async function using(options, work) {
  const dir = mkdtempSync(join(tmpdir(), 'bench-'));
  const site = await startSite({ ...SIZE, latency: 150, ...options });
  try {
    const service = await gateway(site.url, dir, options);
    await work(site, service).finally(service.stop);
  } finally {
    await site.stop();
    rmSync(dir, { recursive: true, maxRetries: 5 });
  }
}

/**
 * The times of `runs` rounds, after one that is not counted.
 * @param {string} job
 * @param {number} runs
 * @param {Site} site
 * @param {Gateway} service
 */
async function times(job, runs, site, service) {
  const all = [];
  for (let round = 0; round <= runs; round++) all.push((await measure(job, round, site, service)).ms);
  return all.slice(1);
}

/** @type {Record<string, () => Promise<void>>} */
const PARTS = {
  /** With answers this slow, all else in a send takes less than one of them. */
  trips: () =>
    using({ latency: 3000 }, async (site, service) => {
      const trips = (await times('send', 3, site, service)).map((ms) => Math.floor(ms / 3000));
      console.log(`Round trips, one after another, in three sends: ${trips.join(', ')}`);
    }),

  /** A thread is read whole, at two lengths. */
  thread: () =>
    using({ latency: 0 }, async (site, service) => {
      const { id, messages } = (await site.truth()).threads[1];
      let count = messages.length;
      await service.thread(id);
      for (const limit of [300, 3000]) {
        while (count < limit) await site.control('guest-message', { thread_id: id, text: `Sample message ${count++}.` });
        const began = performance.now();
        const read = await service.api(`/tools/airbnb/messages?thread_id=${id}&limit=${limit}`);
        console.log(`${read.messages_count} of ${limit} messages, from ${read.source}: ${Math.round(performance.now() - began)} ms`);
      }
    }),

  async tenfold() {
    for (const size of [SIZE, { listings: 10 * SIZE.listings, threads: 10 * SIZE.threads }]) {
      await using(size, async (site, service) => {
        for (const [job, runs] of Object.entries({ inbox: 3, send: 9, year: 1 })) {
          const median = quantile(await times(job, runs, site, service), 0.5);
          console.log(`${size.listings} listings, ${size.threads} threads: ${job} ${median} ms`);
        }
      });
    }
  },

  /** At a real account's pace. The listings' prices differ, so no two share a press. */
  weekends: () =>
    using({ listings: 12, settings: '[pacing]\npractice = true' }, async (site, service) => {
      const before = await site.truth();
      const [first_night, last_night] = [addDays(before.today, 150), addDays(before.today, 210)];
      const began = performance.now();
      await service.change([{ listing_ids: 'all', first_night, last_night, weekdays: ['fri', 'sat'], price_percent: 15 }]);
      const [seconds, after] = [Math.round((performance.now() - began) / 1000), await site.truth()];
      let raised = 0;
      for (const [row, { nights }] of before.listings.entries()) {
        for (const [date, { state, price }] of Object.entries(nights)) {
          const isMeant = date >= first_night && date <= last_night && new Date(date).getUTCDay() >= 5 && state !== 'booked';
          assert.equal(after.listings[row].nights[date].price, isMeant ? Math.round((price * 115) / 100) : price);
          raised += Number(isMeant);
        }
      }
      const [saves, loads] = [after.writes.length, after.pages_asked - before.pages_asked];
      console.log(`Weekends +15% on 12 listings for two months: ${raised} nights, ${saves} saves, ${loads} page loads, ${seconds} s`);
    }),

  crowd: () =>
    using({}, async (site, service) => {
      await service.inbox();
      const [before, start] = [(await site.truth()).pages_asked, performance.now()];
      await Promise.all(Array.from({ length: 50 }, service.inbox));
      const ms = Math.round(performance.now() - start);
      console.log(`50 clients on one inbox: ${(await site.truth()).pages_asked - before} page loads, ${ms} ms`);
    }),

  /** Two clients for each account, so that no Chrome is ever without work. */
  async accounts() {
    const accounts = Array.from({ length: 20 }, (_, index) => `sample${index}`);
    await using({ accounts, settings: 'max_browsers = 4' }, async (site, service) => {
      const [{ threads }, end] = [await site.truth(), performance.now() + 180_000];
      const served = accounts.map(() => 0);
      let [longest, most] = [0, 0];
      const counting = setInterval(() => (most = Math.max(most, chromes(service.pid).length)), 500);
      /** @type {(index: number, thread: string) => Promise<void>} */
      async function client(index, thread) {
        for (let start = performance.now(); start < end; start = performance.now()) {
          await service.api(`/tools/airbnb/messages?account=${accounts[index]}&thread_id=${thread}`);
          served[index]++;
          longest = Math.max(longest, performance.now() - start);
        }
      }
      const clients = accounts.flatMap((_, index) => [client(index, threads[1].id), client(index, threads[2].id)]);
      await Promise.all(clients).finally(() => clearInterval(counting));
      console.log(
        `20 accounts for 3 minutes: each served ${Math.min(...served)} to ${Math.max(...served)} times, ` +
          `longest wait ${Math.round(longest / 1000)} s, at most ${most} Chromes`,
      );
    });
  },

  idle: () =>
    using({ settings: 'idle_stop = "80s"' }, async (site, service) => {
      console.log('MiB at the start:', memory(service.pid));
      for (const job of ['inbox', 'send', 'block', 'price']) await measure(job, 0, site, service);
      console.log('MiB after a read and three writes:', memory(service.pid));
      await sleep(70_000);
      console.log('MiB 70 s later:', memory(service.pid));
      await sleep(15_000);
      console.log('MiB once Chrome has stopped:', memory(service.pid));
    }),

  /** Of each 20 operations, 13 read a thread, 2 the inbox and 1 the calendar; 3 send, and 1 blocks or opens. */
  long: () =>
    using({ latency: 0, listings: 3 }, async (site, service) => {
      const { threads, listings, today } = await site.truth();
      const night = { listing_id: listings[0].id, first_night: addDays(today, 200), last_night: addDays(today, 200) };
      const samples = [];
      for (let done = 1; done <= 2000; done++) {
        const thread = threads[done % 7].id;
        if (done % 20 === 0) await service.change([{ ...night, state: done % 40 ? 'blocked' : 'open' }]);
        else if (done % 20 === 10) await service.nights(today, addDays(today, 9));
        else if (done % 10 === 5) await service.inbox();
        else if (done % 20 <= 3) await service.send(thread, `Sample reply number ${done}.`);
        else await service.thread(thread);
        if (done % 20 === 0) samples.push(memory(service.pid));
        if (done % 500 > 0) continue;
        const last = samples.splice(0);
        const [own, chrome] = [last.map(({ gateway }) => gateway), last.map(({ chrome }) => chrome)];
        const figures = (/** @type {number[]} */ sizes) => `${quantile(sizes, 0.5)} (${Math.max(...sizes)})`;
        console.log(`Up to operation ${done}, median (most) MiB: gateway ${figures(own)}, Chrome ${figures(chrome)}`);
      }
    }),
};

const { values } = parseArgs({ options: { parts: { type: 'string', default: Object.keys(PARTS).join() } } });
for (const part of chosen(values.parts, PARTS)) await PARTS[part]();

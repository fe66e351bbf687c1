// Runs every job with every contender, turn about. See docs/speed.md.

import assert from 'node:assert/strict';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';

import { floor } from './floor.js';
import { gateway } from './gateway.js';
import { JOBS, MOST_ROUNDS, SIZE, chosen, measure } from './jobs.js';
import { manual } from './manual.js';
import { playwright } from './playwright.js';
import { chart, medians, table } from './report.js';
import { startSite } from './site.js';

/** @import { Contender } from './jobs.js' */
/** @import { Sample } from './report.js' */
/** @import { Site } from './site.js' */
/** @typedef {{ name: string, site: Site, contender: Contender }} Entrant */

/** @type {Record<string, (site: string, dir: string) => Promise<Contender>>} */
const STARTS = { gateway, floor, playwright, manual };
const HEADLINE_LATENCY = 150;

const { values: flags } = parseArgs({
  options: {
    jobs: { type: 'string', default: Object.keys(JOBS).join() },
    contenders: { type: 'string', default: Object.keys(STARTS).join() },
    latencies: { type: 'string', default: `${HEADLINE_LATENCY}` },
    runs: { type: 'string', default: '21' },
    'slow-runs': { type: 'string', default: '3' },
  },
});
const [jobs, names] = [chosen(flags.jobs, JOBS), chosen(flags.contenders, STARTS)];
const [runs, slowRuns] = [Number(flags.runs), Number(flags['slow-runs'])];
assert(1 <= slowRuns && slowRuns <= runs && runs < MOST_ROUNDS, `1 ≤ --slow-runs ≤ --runs < ${MOST_ROUNDS}`);

/**
 * @param {string} job
 * @param {string} name
 */
function runsOf(job, name) {
  if (name === 'manual') return job === 'block' ? slowRuns : 0;
  return job === 'year' || job === 'run' ? slowRuns : runs;
}

/**
 * Each contender has a site of its own, so that all meet the same data and the same habits.
 * @param {number} latency
 * @returns {AsyncGenerator<Sample>}
 */
async function* race(latency) {
  const dir = mkdtempSync(join(tmpdir(), 'bench-'));
  /** @type {Entrant[]} */
  const entrants = [];
  /** @type {{ stop: () => Promise<void> }[]} */
  const started = [];
  try {
    for (const name of names) {
      mkdirSync(join(dir, name));
      const site = await startSite({ ...SIZE, latency });
      started.push(site);
      const contender = await STARTS[name](site.url, join(dir, name));
      started.push(contender);
      entrants.push({ name, site, contender });
    }
    for (const job of jobs) {
      // Round 0 warms the caches, and is not counted. A run's pages are those of `block` and `price`.
      for (let round = job === 'run' ? 1 : 0; round <= runs; round++) {
        entrants.push(...entrants.splice(0, 1));
        for (const entrant of entrants.filter(({ name }) => Math.max(round, 1) <= runsOf(job, name))) {
          const { ms, loads } = await measure(job, round, entrant.site, entrant.contender);
          console.error(`${latency} ms, ${job} ${round}, ${entrant.name}: ${Math.round(ms)} ms, ${loads} loads`);
          if (round > 0) yield { latency, job, contender: entrant.name, ms, loads };
        }
      }
    }
  } finally {
    for (const each of started.reverse()) await each.stop();
    rmSync(dir, { recursive: true, maxRetries: 5 });
  }
}

/** @type {Sample[]} */
const samples = [];
for (const latency of flags.latencies.split(',').map(Number)) {
  for await (const sample of race(latency)) samples.push(sample);
  console.log(`${table(samples, latency)}\n`);
}
console.log('Median (95th percentile) in milliseconds, and page loads.');
writeFileSync('target/bench.json', `${JSON.stringify(medians(samples, HEADLINE_LATENCY), null, 2)}\n`);
writeFileSync('target/bench.svg', chart(samples, HEADLINE_LATENCY));

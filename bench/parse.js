// How `parse` and the reader of `apply` grow with their input. See docs/files.md.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { BINARY } from './servers.js';

const RUNS = 3;

/** @param {string} name */
const fixture = (name) => readFileSync(new URL(`../fixtures/pages/${name}`, import.meta.url), 'utf8');

/** @type {<T>(count: number, make: (number: number) => T) => T[]} */
const many = (count, make) => Array.from({ length: count }, (_, index) => make(index + 1));

/** @param {number} number */
const code = (number) => `HM${`${number}`.padStart(8, '0')}`;

/**
 * A fixture in which the first match of `part` is followed by copies of itself.
 * @param {string} name
 * @param {RegExp} part
 * @param {(part: string, number: number) => string} vary
 * @returns {(count: number) => string}
 */
const repeated = (name, part, vary) => (count) =>
  fixture(name).replace(part, (found) => found + many(count, (number) => vary(found, number)).join(''));

/**
 * A response whose list is made of copies of one of its items.
 * @param {string} name
 * @param {(body: any) => any[]} listOf
 * @param {(list: any[], number: number) => object} vary
 * @returns {(count: number) => string}
 */
const listed = (name, listOf, vary) => (count) => {
  const body = JSON.parse(fixture(name));
  const list = listOf(body);
  list.push(...many(count, (number) => vary(list, number)));
  return JSON.stringify(body);
};

/** @type {(text: string, number: number) => string} */
const recoded = (text, number) => text.replace('HMSAMPLE01', code(number));

/** @type {Record<string, (count: number) => string>} */
const INPUTS = {
  ical: repeated('calendar.ics', /BEGIN:VEVENT.*?END:VEVENT\n/s, recoded),
  thread: repeated('thread-april.html', /<div role="group" data-item-id="102".*?(?=<div role="group")/s, (row, number) =>
    row.replace('102', `${1000 + number}`),
  ),
  inbox: repeated('inbox-april.html', /<div data-listrow.*?(?=<div data-listrow)/s, (row, number) =>
    row.replaceAll('list_11', `list_${1000 + number}`),
  ),
  reservations: repeated('reservations.html', /<tr.*?<\/tr>/, recoded),
  listings: (count) => `<table><tbody>${many(count, (id) => `<tr data-testid="${id}"><td>Loft ${id}<td>Listed`).join('')}`,
  'thread-response': listed(
    'thread-response.json',
    (body) => body.data.threadData.messageData.messages,
    (list, number) => ({ ...list[1], id: `${1000 + number}`, createdAtMs: `${1790700000000 + number}` }),
  ),
  'inbox-response': listed(
    'inbox-response.json',
    (body) => body.data.node.messagingInbox.inboxItems.edges,
    (list, number) => ({ node: { ...list[0].node, id: `${1000 + number}` } }),
  ),
  'calendar-response': listed(
    'calendar-response.json',
    (body) => body.data.patek.getMultiCalendarListingsAndCalendars.hostCalendarsResponse.calendars[0].days,
    (list, number) => JSON.parse(recoded(JSON.stringify(list[2]), number)),
  ),
  'reservations-response': listed(
    'reservations-response.json',
    (body) => body.reservations,
    (list, number) => ({ ...list[0], confirmation_code: code(number) }),
  ),
  'reservations-csv': repeated('reservations.csv', /"HMSAMPLE01.*\n/, recoded),
  apply: repeated('changes.csv', /Sample Cottage.*\n/, (row) => row),
};

const dir = mkdtempSync(join(tmpdir(), 'bench-'));

/**
 * The least processor time of a few runs, and the peak memory, as GNU time reports them.
 * @param {string} kind
 * @param {number} count
 */
function measure(kind, count) {
  const [file, report] = [join(dir, 'input'), join(dir, 'time')];
  const input = INPUTS[kind](count);
  writeFileSync(file, input);
  const words = kind === 'apply' ? ['apply', file] : ['parse', kind, file];
  const runs = many(RUNS, () => {
    const run = spawnSync('time', ['-q', '-f', '%U %S %M', '-o', report, BINARY, ...words, '--data-dir', dir], {
      stdio: ['ignore', 'ignore', 'pipe'],
      encoding: 'utf8',
      env: { PATH: process.env.PATH },
    });
    // `apply` reads the whole sheet, and then finds no service.
    assert(kind === 'apply' ? run.stderr.includes('serve') : run.status === 0, run.stderr);
    const [user, system, kib] = readFileSync(report, 'utf8').split(' ').map(Number);
    return { seconds: user + system, mib: kib / 1024, mb: input.length / 1e6 };
  });
  return runs.sort((a, b) => a.seconds - b.seconds)[0];
}

try {
  for (const kind of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(INPUTS)) {
    const [one, small, large] = [1, 1000, 10_000].map((count) => measure(kind, count));
    const seconds = [one, small, large].map((run) => run.seconds.toFixed(2)).join(', ');
    const mib = [one, small, large].map((run) => run.mib.toFixed(0)).join(', ');
    const [time, memory] = [large.seconds / small.seconds, large.mib / small.mib].map((ratio) => ratio.toFixed(1));
    console.log(`| \`${kind}\` | ${large.mb.toFixed(1)} | ${seconds} | ${time} | ${mib} | ${memory} |`);
  }
} finally {
  rmSync(dir, { recursive: true });
}

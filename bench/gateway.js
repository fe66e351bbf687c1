// The gateway, as a client with an approver's token meets it over HTTP.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { addDays } from '../fixtures/site/lib/dates.js';
import { BINARY, CHROME, ask, serve } from './servers.js';

/** @import { Contender } from './jobs.js' */

/**
 * @param {string} site
 * @param {string} dir
 * @param {{ accounts?: string[], settings?: string }} [options] By default Chrome stays warm while the others have their turns.
 */
export async function gateway(site, dir, { accounts = ['home'], settings = 'idle_stop = "2h"' } = {}) {
  const env = {
    ...process.env,
    AIRBNB_GATEWAY_DATA_DIR: dir,
    AIRBNB_GATEWAY_CHROME: CHROME,
    AIRBNB_GATEWAY_WINDOW: 'headless',
    AIRBNB_GATEWAY_LOG: 'error',
  };
  writeFileSync(join(dir, 'config.toml'), settings);
  /** @type {(...words: string[]) => string} */
  const run = (...words) => execFileSync(BINARY, words, { env, encoding: 'utf8', stdio: 'pipe' }).trim();
  const authorization = `Bearer ${run('token', 'create', 'bench', '--scope', 'read,propose,approve')}`;
  for (const name of accounts) run('account', 'add', name, '--site-url', site, '--timezone', 'UTC');
  const server = await serve(['serve'], env);
  /** @type {(route: string, body?: object) => Promise<any>} */
  const api = (route, body) => ask(server.url + route, body, { authorization });

  /**
   * @param {string} route
   * @param {object} body
   */
  async function write(route, body) {
    // Node's client gives up on an answer after five minutes.
    let operation = await api(`/tools/airbnb/${route}?wait=240`, { ...body, approval: 'APPROVED' });
    while (['approved', 'attempted'].includes(operation.state)) operation = await api(`/operations/${operation.id}?wait=240`);
    assert.equal(operation.state, 'confirmed', operation.error?.detail);
  }

  /** @type {(route: string, list: string) => Promise<any[]>} */
  const read = async (route, list) => (await api(`/tools/airbnb/${route}`))[list];

  /** @satisfies {Contender} */
  const contender = {
    inbox: async () => (await read('messages?offset=0&limit=1000', 'threads')).map((thread) => thread.thread_id),
    thread: async (id) => (await read(`messages?thread_id=${id}`, 'messages')).map((message) => message.id),
    send: (thread_id, text) => write('messages/send', { thread_id, text }),
    change: (/** @type {object[]} */ changes) => write('calendar/changes', { changes }),
    async nights(first, last) {
      const nights = await read(`calendar?from=${first}&to=${addDays(last, 1)}&nights=true`, 'nights');
      return new Map(nights.map((night) => [`${night.listing_id} ${night.date}`, night.price]));
    },
    rest: async () => {},
    stop: server.stop,
  };
  return { ...contender, api, pid: server.pid };
}

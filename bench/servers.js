// The binary's two servers, and the Chromium that every contender uses.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

import { chromePath } from '../tests/chrome.js';

export const BINARY = process.env.GATEWAY_BINARY ?? 'target/release/airbnb-gateway';
export const CHROME = chromePath();

/** The gateway's own, so that all screenshots cost the same. */
export const VIEWPORT = { width: 1600, height: 900 };

/**
 * @typedef {object} Server
 * @property {string} url
 * @property {number} pid
 * @property {() => Promise<void>} stop
 */

/**
 * @param {string[]} words
 * @param {NodeJS.ProcessEnv} [env]
 * @returns {Promise<Server>}
 */
export async function serve(words, env) {
  const child = spawn(BINARY, [...words, '--listen', '127.0.0.1:0'], { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const exited = once(child, 'exit');
  const [line] = await Promise.race([once(createInterface(child.stdout), 'line'), exited]);
  assert(child.pid && typeof line === 'string', `${words[0]} did not start`);
  return { url: line.split(' ').at(-1) ?? '', pid: child.pid, stop: async () => void (child.kill() && (await exited)) };
}

/**
 * @param {string} url
 * @param {object} [body]
 * @param {Record<string, string>} [headers]
 * @returns {Promise<any>}
 */
export async function ask(url, body, headers) {
  const response = await fetch(url, { headers, ...(body && { method: 'POST', body: JSON.stringify(body) }) });
  const text = await response.text();
  assert(response.ok, `${url}: ${text}`);
  return JSON.parse(text);
}

// A practice site, and its own record of what was done to it.

import { ask, serve } from './servers.js';

/**
 * @typedef {object} Truth
 * @property {string} today
 * @property {number} pages_asked
 * @property {unknown[]} writes
 * @property {{ id: string, messages: { id: string, text: string }[] }[]} threads
 * @property {{ id: string, nights: Record<string, { state: string, price: number }> }[]} listings
 */

/** @typedef {Awaited<ReturnType<typeof startSite>>} Site */

/** @param {{ listings: number, threads: number, latency: number }} size */
export async function startSite({ listings, threads, latency }) {
  const server = await serve(['practice', '--signed-in', '--listings', `${listings}`, '--threads', `${threads}`]);
  /** @type {(name: string, body?: object) => Promise<any>} */
  const control = (name, body) => ask(`${server.url}/__practice/${name}`, body);
  await control('faults', { latency_ms: latency });
  return { ...server, control, truth: () => /** @type {Promise<Truth>} */ (control('state')) };
}

// How the floor and the Playwright script cut a run into presses and loads, which is as the gateway does.

/** @import { Change } from './jobs.js' */
/** @typedef {{ listings: string[], first: string, last: string, state?: string, price?: number }} Press */

const SHARED_PROOF = 20;

/** Tall enough for every listing, and as wide as the gateway's largest. */
export const LARGE = { width: 2880, height: 1760 };

/**
 * Equal changes are one press. Blocks go first and openings last. The first press is proven alone, and then
 * twenty share a fresh load.
 * @param {Change[]} changes In the order of the grid's rows.
 * @returns {Press[][]}
 */
export function batches(changes) {
  /** @type {Map<string, Press>} */
  const merged = new Map();
  for (const { listing_id, first_night: first, last_night: last, state, price } of changes) {
    const key = `${first} ${last} ${state} ${price}`;
    const press = merged.get(key) ?? { listings: [], first, last, state, price };
    press.listings.push(listing_id);
    merged.set(key, press);
  }
  const turn = (/** @type {Press} */ { state }) => ['blocked', undefined, 'open'].indexOf(state);
  const [first, ...rest] = [...merged.values()].sort((a, b) => turn(a) - turn(b));
  const shared = Array.from({ length: Math.ceil(rest.length / SHARED_PROOF) }, () => rest.splice(0, SHARED_PROOF));
  return [[first], ...shared];
}

/**
 * A window that shows all of the job `run`.
 * @param {Change[]} changes
 * @param {{ width: number, height: number }} usual
 */
export const windowFor = (changes, usual) => (changes.length > 1 ? { ...LARGE, width: 2400 } : usual);

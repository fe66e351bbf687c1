// The memory of the gateway and its Chromes, as Linux counts it.

import { readFileSync, readdirSync } from 'node:fs';

/**
 * Empty for a process that has ended.
 * @param {number} pid
 * @param {string} name
 */
function procFile(pid, name) {
  try {
    return readFileSync(`/proc/${pid}/${name}`, 'utf8');
  } catch {
    return '';
  }
}

/**
 * In MiB.
 * @param {number} pid
 * @param {'Rss' | 'Pss'} field
 */
const size = (pid, field) => Number(new RegExp(`^${field}: +(\\d+)`, 'm').exec(procFile(pid, 'smaps_rollup'))?.[1] ?? 0) / 1024;

/**
 * Each Chrome leads a process group, and is the gateway's child.
 * @param {number} gateway
 */
export function chromes(gateway) {
  const processes = readdirSync('/proc').map(Number).filter(Boolean).map((pid) => {
    const [state, parent, group] = procFile(pid, 'stat').split(') ').at(-1)?.split(' ') ?? [];
    return { pid, isAlive: state !== 'Z', parent: Number(parent), group: Number(group) };
  });
  const leaders = processes.filter(({ pid, parent, group, isAlive }) => isAlive && parent === gateway && group === pid);
  return leaders.map((leader) => processes.filter(({ group }) => group === leader.pid).map(({ pid }) => pid));
}

/**
 * The gateway's whole resident size. Chrome's processes share much, so each counts with its share.
 * @param {number} gateway
 */
export function memory(gateway) {
  const chrome = chromes(gateway).flat().reduce((sum, pid) => sum + size(pid, 'Pss'), 0);
  return { gateway: Math.round(size(gateway, 'Rss')), chrome: Math.round(chrome) };
}

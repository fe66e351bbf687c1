// The binary's commands, as its own help describes them.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';

export const NAME = 'airbnb-gateway';
export const BINARY = process.env.GATEWAY_BINARY ?? `target/debug/${NAME}`;

/**
 * An argument or a flag.
 * @typedef {object} Entry
 * @property {string} form Such as `--price <AMOUNT>` or `[LAST_NIGHT]`.
 * @property {string} help
 */

/**
 * @typedef {object} Command
 * @property {string[]} path Such as `['account', 'add']`. The binary's own is empty.
 * @property {string} about
 * @property {string} usage
 * @property {Entry[]} entries Its own arguments and flags.
 * @property {Entry[]} globals The flags that every command takes.
 * @property {string[]} examples
 * @property {Command[]} commands
 */

/**
 * @param {string} line
 * @returns {Entry}
 */
function entry(line) {
  const [form, ...help] = line.trim().split(/ {2,}/);
  assert.match(form, /^[-<[]/, `this line of the help is no argument or flag: ${line}`);
  const withoutVariable = help.join(' ').replace(/ ?\[env: [^\]]*\]/, '');
  return { form, help: withoutVariable.trim() };
}

/**
 * @param {string[]} path
 * @returns {Command} That command, with all those below it.
 */
export function readCommand(path = []) {
  // The short help has one line for each flag. It would show the values of any exported variables.
  const help = execFileSync(BINARY, [...path, '-h'], { encoding: 'utf8', env: { PATH: process.env.PATH } });
  const parts = help.trim().split('\n\n').map((part) => part.split('\n'));
  /** @param {string} heading */
  const under = (heading) => parts.find(([first]) => first === `${heading}:`)?.slice(1) ?? [];
  const usage = help.match(/^Usage: (.*)/m);
  assert(usage, `the help of "${path.join(' ')}" has no usage`);
  const names = under('Commands').map((line) => line.trim().split(' ')[0]);
  return {
    path,
    about: parts[0].join(' '),
    usage: usage[1].replace(' [OPTIONS]', ''),
    entries: [...under('Arguments'), ...under('Options')].map(entry).filter(({ form }) => form !== '-h, --help'),
    globals: under('Options of every command').map(entry),
    examples: under('Examples').map((line) => line.trim()).filter((line) => line.startsWith([NAME, ...path].join(' '))),
    commands: names.filter((name) => name !== 'help').map((name) => readCommand([...path, name])),
  };
}

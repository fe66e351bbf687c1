// What the Dockerfile, the unit and the manual say, read from those files.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

/**
 * @param {string} text
 * @returns {string[]} its lines, with continued ones joined and comments left out
 */
export const linesOf = (text) =>
  text.replaceAll('\\\n', ' ').split('\n').map((line) => line.trim()).filter((line) => line && !line.startsWith('#'));

/**
 * @param {string} file
 * @returns {string}
 */
export const read = (file) => readFileSync(file, 'utf8');

/**
 * @param {string} text
 * @param {RegExp} shape of a line, with a group for the key and one for the value
 * @returns {(key: string) => string[]} every value of a key
 */
function valuesIn(text, shape) {
  const pairs = linesOf(text).map((line) => line.match(shape) ?? []);
  return (wanted) => pairs.filter(([, key]) => key === wanted).map(([, , value]) => value);
}

/** The instructions of each of the Dockerfile's stages. */
export const stages = read('Dockerfile').split(/^(?=FROM )/m).slice(1).map((stage) => valuesIn(stage, /^(\w+) +(.*)/));

/**
 * @param {string} file
 * @returns {(key: string) => string[]}
 */
export const unitAt = (file) => valuesIn(read(file), /^(\w+)=(.*)/);

/**
 * @param {string[]} settings each one or more of NAME=VALUE
 * @returns {Record<string, string>}
 */
export const variablesOf = (settings) => Object.fromEntries(settings.flatMap((line) => line.split(/ +/)).map((pair) => pair.split('=')));

/**
 * @param {string} heading
 * @returns {string[]} the commands in the first block under that heading of docs/deployment.md
 */
export function recipe(heading) {
  const block = read('docs/deployment.md').match(new RegExp(`^#+ ${heading}\\n[^#]*?\`\`\`sh\\n(.*?)\`\`\``, 'ms'));
  assert(block, `there is no recipe under "${heading}"`);
  return linesOf(block[1]);
}

// What is wrong with a page of the manual: its broken links, and its command lines that the binary would refuse.

import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

import Slugger from 'github-slugger';
import { marked } from 'marked';
import { parse } from 'shell-quote';

import { NAME } from './help.js';

/** @typedef {import('./help.js').Command} Command */

/** @param {string} markdown */
function tokensOf(markdown) {
  /** @type {import('marked').Token[]} */
  const all = [];
  marked.walkTokens(marked.lexer(markdown), (token) => void all.push(token));
  return all;
}

/**
 * @param {string} markdown
 * @returns {string[]} The anchors that GitHub gives its headings.
 */
function anchorsOf(markdown) {
  const slugger = new Slugger();
  const headings = marked.lexer(markdown).flatMap((token) => (token.type === 'heading' ? [token.text] : []));
  return headings.map((heading) => slugger.slug(heading.replace(/\]\([^)]*\)/g, '')));
}

/**
 * @param {string} path
 * @param {string | undefined} anchor
 */
export const resolves = (path, anchor) => existsSync(path) && (!anchor || anchorsOf(readFileSync(path, 'utf8')).includes(anchor));

/**
 * @param {string} path Where the page is.
 * @param {string} markdown
 * @returns {string[]}
 */
export function brokenLinks(path, markdown) {
  const links = tokensOf(markdown).flatMap((token) => {
    if (token.type === 'html') return [...token.raw.matchAll(/(?:src|href)="([^"]*)"/g)].map((found) => found[1]);
    return token.type === 'link' || token.type === 'image' ? [token.href] : [];
  });
  return links.filter((link) => {
    if (URL.canParse(link)) return false;
    const [file, anchor] = decodeURI(link).split('#');
    return file ? !resolves(join(dirname(path), file), anchor) : !anchorsOf(markdown).includes(anchor);
  });
}

/**
 * @param {Command} root
 * @param {string[]} words What follows the binary's name.
 * @returns {string | undefined} The first of them that names no command or flag.
 */
function unknownWord(root, words) {
  let command = root;
  const rest = words.values();
  for (const word of rest) {
    if (word === '--') break;
    if (['help', '--help', '-h'].includes(word)) continue;
    if (/^--?[a-z]/i.test(word)) {
      const [name, value] = word.split('=');
      const flag = [...command.entries, ...command.globals].find(({ form, help }) =>
        `${form} ${help.match(/\[alias(?:es)?: (.*?)\]/)?.[1] ?? ''}`.split(/,? /).includes(name),
      );
      if (!flag) return word;
      if (flag.form.includes('<') && value === undefined) rest.next();
    } else if (command.commands.length > 0) {
      // A placeholder such as COMMAND leaves nothing to check the rest against.
      if (!/^[a-z]/.test(word)) break;
      const inner = command.commands.find(({ path }) => path.at(-1) === word);
      if (!inner) return word;
      command = inner;
    }
  }
  return undefined;
}

/**
 * @param {Command} root
 * @param {string} line Of a shell.
 * @returns {string[][]} The words after the binary's name, for each time that the line runs it.
 */
function callsIn(root, line) {
  /** @type {string[][]} */
  const pipeline = [[]];
  for (const word of parse(line.replace(/^\s*\$ /, ''), (variable) => `$${variable}`)) {
    if (typeof word === 'string') pipeline[pipeline.length - 1].push(word);
    else pipeline.push([]);
  }
  return pipeline.flatMap((words) => {
    const place = words.findLastIndex((word) => word.split('/').at(-1) === NAME && !/^[A-Z_]+=/.test(word));
    // Further on in a line the name may be a user's, an image's or a unit's, unless a command follows it.
    const leads = words.slice(0, place).every((word) => /^\w+=/.test(word));
    const isCall = place >= 0 && (leads || root.commands.some(({ path }) => path[0] === words[place + 1]));
    return isCall ? [words.slice(place + 1)] : [];
  });
}

/**
 * @param {Command} root
 * @param {string} markdown
 * @returns {string[]} Each unknown command or flag, with its line.
 */
export function unknownCommands(root, markdown) {
  const lines = tokensOf(markdown).flatMap((token) => {
    // A block of text or JSON shows what a command prints.
    const isInput = token.type === 'codespan' || (token.type === 'code' && !['text', 'json'].includes(token.lang));
    return isInput ? token.text.replaceAll('\\\n', ' ').split('\n') : [];
  });
  return lines
    .filter((line) => line.includes(NAME))
    .flatMap((line) => callsIn(root, line).flatMap((words) => unknownWord(root, words) ?? []).map((word) => `${word} in: ${line}`));
}

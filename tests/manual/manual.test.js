// The manual agrees with itself and with the binary.

import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';

import { brokenLinks, resolves, unknownCommands } from './faults.js';
import { BINARY, readCommand } from './help.js';
import { generatedPages, openapi } from './pages.js';

const root = readCommand();
const listed = execFileSync('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], { encoding: 'utf8' });
const files = listed.split('\0').filter((path) => path && statSync(path, { throwIfNoEntry: false })?.isFile());
const pages = files.filter((path) => path.endsWith('.md'));

/** @param {string} path */
const read = (path) => readFileSync(path, 'utf8');

/**
 * @param {string[]} paths
 * @param {(path: string) => string[]} faultsOf
 */
function assertFaultless(paths, faultsOf) {
  assert(paths.length > 0);
  assert.deepEqual(paths.flatMap((path) => faultsOf(path).map((fault) => `${path}: ${fault}`)), []);
}

/**
 * @param {string} config
 * @returns {string} What the binary objects to in that `config.toml`, if anything.
 */
function objection(config) {
  const dir = mkdtempSync(join(tmpdir(), 'gateway-test-'));
  writeFileSync(join(dir, 'config.toml'), config);
  const { status, stderr } = spawnSync(BINARY, ['token', 'list', '--data-dir', dir], { encoding: 'utf8', env: { PATH: process.env.PATH } });
  rmSync(dir, { recursive: true });
  return status === 0 ? '' : stderr;
}

test('the generated pages are up to date', () => {
  for (const [path, text] of Object.entries(generatedPages(root))) {
    assert(read(path) === text, `${path} is stale: run \`make manual\``);
  }
});

test('every relative link leads to a file, and to a heading in it', () => {
  const sample = '# It’s `here`\n[a](#its-here) [b](#gone) [c](api.md#errors) [d](api.md#gone) ![e](gone.png) `[f](code)`';
  assert.deepEqual(brokenLinks('docs/sample.md', sample), ['#gone', 'api.md#gone', 'gone.png']);
  assertFaultless(pages, (path) => brokenLinks(path, read(path)));
});

test('every page that a source file names exists', () => {
  const sources = files.filter((path) => !/\.(md|png)$|^tests\/manual\//.test(path));
  assertFaultless(sources, (path) => {
    const named = [...read(path).matchAll(/\b(docs\/[\w/-]+\.md)(?:#([\w-]+))?/g)];
    return named.filter(([, page, anchor]) => !resolves(page, anchor)).map(([whole]) => whole);
  });
});

test('every command line names real commands and flags', () => {
  const sample = [
    '```sh',
    "airbnb-gateway --data-dir inbox send 1 'a --quoted text' --send-at=15:00 | jq --raw-output  # --comment",
    'docker build -t airbnb-gateway . && airbnb-gateway account rename',
    'sudo -u airbnb-gateway airbnb-gateway inbox \\',
    '  --price 1',
    '```',
    'Run `airbnb-gateway inbocks`.',
  ];
  assert.deepEqual(unknownCommands(root, sample.join('\n')).map((fault) => fault.split(' ')[0]), ['rename', '--price', 'inbocks']);
  assertFaultless(pages, (path) => unknownCommands(root, read(path)));
});

test('every error code is explained', () => {
  const codes = openapi.components.schemas.Code.enum ?? [];
  assert(codes.length > 0);
  const explained = read('docs/api.md').split('\n## Errors\n')[1];
  assert.deepEqual(codes.filter((code) => !explained.includes(`\`${code}\``)), []);
});

test('the sample of settings loads, and every setting is documented', () => {
  const page = read('docs/commands.md');
  const sample = page.match(/```toml\n(.*?)```/s)?.[1];
  assert(sample);
  assert.equal(objection(sample), '');
  const tables = ['', ...(sample.match(/^\[.*?\]/gm) ?? [])].map((table) => [table, page]);
  for (const [table, text] of [...tables, ['[[notify]]', read('docs/alerts.md')], ['[[webhooks]]', read('docs/events.md')]]) {
    // The refusal of an unknown key lists the known ones.
    const known = objection(`${table}\nno_such_key = 1`).split('expected')[1]?.match(/(?<=`)\w+(?=`)/g);
    assert(known, `no keys are listed for ${table}`);
    const missing = known.filter((key) => !new RegExp(`\\b${key}( = |\`)|[[.]${key}[\\].]`).test(text));
    assert.deepEqual(missing, [], `undocumented in ${table || 'the top table'}: ${missing}`);
  }
});

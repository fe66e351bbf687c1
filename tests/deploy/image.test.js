// That the Dockerfile would have all that its build and its commands need.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, relative } from 'node:path';
import { test } from 'node:test';

import minimatch from 'minimatch';

import { BINARY } from '../world.js';
import { linesOf, read, stages } from './files.js';

const [build, image] = stages;

test('what .dockerignore leaves has every file that went into the binary', (context) => {
  const copy = mkdtempSync(join(tmpdir(), 'gateway-context-'));
  context.after(() => rmSync(copy, { recursive: true }));
  const patterns = linesOf(read('.dockerignore'));
  const isKept = (path) => !patterns.some((pattern) => minimatch(relative('.', path), pattern, { dot: true }));
  for (const [source, target] of build('COPY').map((words) => words.split(' '))) {
    cpSync(source, join(copy, target), { recursive: true, filter: isKept });
  }

  // Cargo lists them beside the binary, with the embedded files and folders.
  const sources = read(`${BINARY}.d`).split(': ')[1].trim().split(/(?<!\\) /).map((path) => relative('.', path.replaceAll('\\ ', ' ')));
  assert(sources.includes('SKILL.md'));
  const copiedLater = image('COPY').filter((words) => !words.startsWith('--from')).map((words) => words.split(' ')[0]);
  assert.deepEqual([...sources, ...copiedLater, 'Cargo.lock'].filter((path) => !existsSync(join(copy, path))), []);

  const { packages } = JSON.parse(execFileSync('cargo', ['metadata', '--no-deps', '--offline', '--format-version=1'], { cwd: copy }));
  const { targets } = packages.find(({ manifest_path }) => relative(copy, manifest_path) === 'Cargo.toml');
  const [, root] = build('RUN')[0].match(/^cargo install --locked --path \. --root (\S+)$/);
  const installed = targets.filter(({ kind }) => kind.includes('bin')).map(({ name }) => `--from=build ${root}/bin/${name} /usr/local/bin/`);
  assert.deepEqual(image('COPY').filter((words) => words.startsWith('--from')), installed);
});

test('the image installs or copies every program that it runs', () => {
  const packages = image('RUN').join().match(/apt-get install (.*?)&&/)[1].split(/ +/);
  const copied = image('COPY').map((words) => basename(words.split(' ').at(-2)));
  const [check] = JSON.parse(image('HEALTHCHECK')[0].split('CMD ')[1]);
  const [, screen] = read('deploy/with-display').match(/\(exec (\w+)/);
  const programs = [...JSON.parse(image('ENTRYPOINT')[0]).filter((word) => word !== '--'), check, screen.toLowerCase(), 'chromium'];
  assert.deepEqual(programs.filter((program) => ![...packages, ...copied].includes(program)), []);
});

// The recipes of docs/deployment.md, line by line. The test plays Docker and systemd by what their files say.

import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { afterEach, beforeEach, test } from 'node:test';

import yaml from 'js-yaml';

import { BINARY, World, eventually } from '../world.js';
import { read, recipe, stages, unitAt, variablesOf } from './files.js';
import { Machine, PORT } from './machine.js';

/** @typedef {import('node:child_process').SpawnSyncReturns<string>} Outcome */

/** @type {World} */
let world;
/** @type {Machine} */
let machine;

beforeEach(async () => {
  [world, machine] = [new World(), new Machine()];
  await world.start();
});
afterEach(async () => {
  await machine.remove();
  await world.stop();
});

/**
 * @param {Outcome} outcome
 * @returns {string} what it printed
 */
function succeeded({ status, stdout, stderr }) {
  assert.equal(status, 0, stderr);
  return stdout.trim();
}

/**
 * Follows a recipe, signs in as `account login` says, and writes after a restart.
 * @param {string[]} lines
 * @param {{ follow: (line: string) => Outcome | void, isHealthy: () => Promise<boolean>, restart: () => Promise<void> }} host
 */
async function deploy(lines, { follow, isHealthy, restart }) {
  const link = lines.map((line) => follow(line)).filter(Boolean).map(succeeded).at(-1);
  const gateway = (words) => follow(lines.at(-1).replace(' console', ` ${words}`));
  await eventually('it is healthy', isHealthy);

  const login = gateway('account login home');
  assert.equal(login.status, 1);
  const [signIn, open] = Array.from(login.stderr.matchAll(/"(.+?)"/g), ([, label]) => label);
  world.url = new URL(link).origin;
  const page = await world.newPage();
  await page.goto(link);
  await page.getByRole('button').click();
  await page.getByRole('link', { name: 'Accounts' }).first().click();
  await page.getByRole('link', { name: signIn }).click();
  await page.getByRole('button', { name: open }).click();
  await page.getByText(world.siteUrl).waitFor();
  await page.getByLabel('Type into the page').pressSequentially('ana@example.com');
  await page.keyboard.press('Enter');
  await page.getByText('Ready', { exact: true }).waitFor();
  await page.close();

  await restart();
  await eventually('it is healthy again', isHealthy);
  const [{ id }] = (await world.site('state')).threads;
  succeeded(gateway(`send ${id} Deployed --approval APPROVED`));
  assert.deepEqual([await world.copies('Deployed'), (await world.site('state')).sessions.length], [1, 1]);
}

test('the Docker recipe signs in through the live view and sends a reply', async () => {
  const image = stages.at(-1);
  const [[name, service]] = Object.entries(yaml.load(read('compose.yaml')).services);
  const [, uid, user] = image('RUN').join().match(/useradd --create-home --uid (\d+) (\S+)/);
  const [, owner, mode, folder] = image('RUN').join().match(/install -d -o (\S+) -m (\d+) (\S+)/);
  const variables = { HOME: `/home/${user}`, ...variablesOf(image('ENV')), ...service.environment };
  assert.deepEqual([image('USER'), owner], [[user], user]);
  assert.deepEqual([variables.AIRBNB_GATEWAY_DATA_DIR, variables.AIRBNB_GATEWAY_VIRTUAL_DISPLAY], [folder, variables.DISPLAY]);
  assert(service.volumes.some((volume) => volume.endsWith(`:${folder}`)), 'the data outlives the container');
  assert.deepEqual([service.ports, variables.AIRBNB_GATEWAY_LISTEN], [[`127.0.0.1:${PORT}:${PORT}`], `0.0.0.0:${PORT}`]);

  await machine.prepare(Number(uid), world.siteUrl);
  machine.give(variables.HOME, '755');
  machine.give(folder, mode);
  machine.configure(folder);
  for (const [source, target] of image('COPY').map((copy) => copy.split(' ').slice(-2))) {
    copyFileSync(source.startsWith('/') ? BINARY : source, machine.moved(target + basename(source)));
  }
  const up = () => machine.start([...JSON.parse(image('ENTRYPOINT')[0]), ...JSON.parse(image('CMD')[0])], variables);
  const exec = `docker compose exec ${name} `;
  await deploy(recipe('Docker'), {
    follow(line) {
      if (line.startsWith(exec)) return machine.run(line.slice(exec.length).split(' '), variables);
      assert.equal(line, 'docker compose up --detach');
      up();
    },
    isHealthy: async () => machine.run(JSON.parse(image('HEALTHCHECK')[0].split('CMD ')[1]), variables).status === 0,
    async restart() {
      const [, amount, unit] = service.stop_grace_period.match(/^(\d+)([ms])$/);
      await machine.stop(service.stop_signal ?? image('STOPSIGNAL')[0] ?? 'SIGTERM', amount * { m: 60, s: 1 }[unit]);
      up();
    },
  });
  const chromes = execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' }).split('\n');
  const ours = chromes.filter((line) => line.includes(`--user-data-dir=${machine.root}`));
  assert(ours.length > 0 && !ours.some((line) => line.includes('--headless')), 'Chrome is visible');
  assert.equal(ours.some((line) => line.includes('--no-sandbox')), machine.staysRoot, 'only root runs Chrome without its sandbox');
});

test('the systemd recipe signs in through the live view and sends a reply', async () => {
  await machine.prepare(10002, world.siteUrl);
  /** @type {Record<string, string>} */
  const homes = {};
  let unit;
  const start = () => machine.start(unit('ExecStart')[0].split(' '), { HOME: homes[unit('User')], ...variablesOf(unit('Environment')) });

  /** @param {string} name */
  function enable(name) {
    const file = machine.moved(`/etc/systemd/system/${name}.service`);
    unit = unitAt(file);
    // It looks for the unit's program, and has no `--root` before systemd 250. So it gets a copy with the paths moved.
    const copy = `${machine.root}/${name}.service`;
    writeFileSync(copy, machine.moved(read(file)));
    const { status, stderr } = spawnSync('systemd-analyze', ['verify', copy], { encoding: 'utf8' });
    // It also remarks on the machine's own units.
    assert.deepEqual([status, stderr.split('\n').filter((line) => line.includes(name))], [0, []], stderr);
    assert.deepEqual(unit('KillMode'), ['mixed']);
    const state = `/var/lib/${unit('StateDirectory')}`;
    assert.equal(homes[unit('User')], state, 'Chrome needs a home that it can write to');
    machine.give(state, unit('StateDirectoryMode')[0]);
    machine.configure(state);
    start();
  }

  await deploy(recipe('systemd'), {
    follow(line) {
      const [, program, ...words] = line.split(' ');
      if (program === '-u') {
        assert.deepEqual([words[0]], unit('User'));
        return machine.run(words.slice(1), { HOME: homes[words[0]] });
      } else if (program === 'useradd') {
        homes[words.at(-1)] = words[words.indexOf('--home-dir') + 1];
      } else if (program === 'systemctl') {
        assert.deepEqual(words.slice(0, -1), ['enable', '--now']);
        enable(words.at(-1));
      } else {
        const command = machine.moved([program, ...words].join(' '));
        assert(['install', 'cp'].includes(program) && command.split(' ').at(-1).startsWith(machine.root), line);
        return spawnSync('sh', ['-c', command], { env: { PATH: `${dirname(resolve(BINARY))}:/usr/bin:/bin` }, encoding: 'utf8' });
      }
    },
    isHealthy: () => fetch(`http://127.0.0.1:${machine.port}/health`).then(({ ok }) => ok, () => false),
    async restart() {
      await machine.stop(unit('KillSignal')[0] ?? 'SIGTERM', Number(unit('TimeoutStopSec')));
      start();
    },
  });
});

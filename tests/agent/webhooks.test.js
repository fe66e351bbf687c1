// What a webhook's receiver can ask of the gateway. Each test goes on from the one before.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { createHmac, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { after, before, test } from 'node:test';

import { Webhook } from 'standardwebhooks';

import { World, eventually } from '../world.js';

const KEYS = [randomBytes(32), randomBytes(32)];
const [SECRET, PREVIOUS] = KEYS.map((key) => `whsec_${key.toString('base64')}`);
const world = new World();
/** @type {Record<string, { at: number, headers: any, body: string }[]>} What each path was sent. */
const got = { '/hook': [], '/other': [], '/phone': [] };
/** @type {[number, Record<string, string>?][]} The next answers of `/hook`, after which it takes all. */
const answers = [];
let isPaused = false;

const receiver = createServer(async (request, response) => {
  const [path] = request.url.split('?');
  const body = await text(request);
  got[path].push({ at: Date.now(), headers: request.headers, body });
  response.writeHead(...((path === '/hook' && answers.shift()) || [204])).end();
});

/** Makes one event, and waits until the other webhook has it. */
async function happen() {
  const count = got['/other'].length;
  isPaused = !isPaused;
  world.run('account', isPaused ? 'pause' : 'resume', 'home');
  await eventually('the other webhook is told', async () => got['/other'].length > count);
}

/** @param {number} count */
const attempts = (count) => eventually(`the receiver has had ${count}`, async () => got['/hook'].length >= count);
const state = () => world.run('webhook', 'list').split('\n')[1];

before(async () => {
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  const origin = `http://127.0.0.1:${receiver.address().port}`;
  world.settings = `
    webhooks = [
      { url = "${origin}/hook", secret = "${SECRET}", previous_secret = "${PREVIOUS}", events = ["account.changed"] },
      { url = "${origin}/other", secret = "${SECRET}" },
    ]
    notify = [{ ntfy = "${origin}/phone", group_for = "0s" }]`;
  await world.start('--signed-in');
  world.addAccount();
  await attempts(1);
  await eventually('the other webhook is told', async () => got['/other'].length > 0);
});

after(async () => {
  await world.stop();
  receiver.close();
});

test('while a secret is rotated, each of the two signs', () => {
  const [{ headers, body }] = got['/hook'];
  const signed = `${headers['webhook-id']}.${headers['webhook-timestamp']}.${body}`;
  const signatures = KEYS.map((key) => `v1,${createHmac('sha256', key).update(signed).digest('base64')}`);
  assert.equal(headers['webhook-signature'], signatures.join(' '));
  for (const secret of [SECRET, PREVIOUS]) assert.equal(new Webhook(secret).verify(body, headers).account, 'home');
  const [other] = got['/other'];
  assert.equal(new Webhook(SECRET).verify(other.body, other.headers).account, 'home');
  assert.throws(() => new Webhook(PREVIOUS).verify(other.body, other.headers));
});

test("Retry-After is heeded in seconds, and as a date on the receiver's own clock", async () => {
  got['/hook'].length = 0;
  answers.push(
    [429, { 'retry-after': '3' }],
    [503, { date: 'Sun, 06 Nov 1994 08:49:37 GMT', 'retry-after': 'Sun, 06 Nov 1994 08:49:41 GMT' }],
    [429, { 'retry-after': '0' }],
    [503, { 'retry-after': 'soon' }],
  );
  await happen();
  await attempts(5);
  const [first, second, third, fourth] = got['/hook'].map(({ at }) => at);
  assert(second - first >= 3000 && third - second >= 4000, `it waited ${second - first} and ${third - second} ms`);
  assert(fourth - third >= 1000, `it waited ${fourth - third} ms when asked for no wait`);
  assert.equal(new Set(got['/hook'].map(({ headers }) => headers['webhook-id'])).size, 1);
});

test('a wait is cut to an hour and outlasts a restart, and the host can end it', async () => {
  got['/hook'].length = 0;
  answers.push([503, { 'retry-after': '9'.repeat(30) }]);
  await happen();
  await eventually('it waits', async () => state().includes('waits until'));
  const minutes = (Date.parse(state().match(/until (\S+)/)[1]) - got['/hook'][0].at) / 60_000;
  assert.equal(Math.round(minutes), 60);
  await world.restart(async () => {});
  await happen();
  assert.equal(got['/hook'].length, 1);
  world.run('webhook', 'resume', '1');
  await attempts(3);
});

test('410 turns a webhook off until the host, who is told, turns it on, and no event is lost', async () => {
  got['/hook'].length = 0;
  answers.push([410]);
  await happen();
  await eventually('the host is called', async () => got['/phone'].some(({ body }) => body.includes('airbnb-gateway webhook resume 1')));
  const disabled = () => got['/other'].filter(({ body }) => JSON.parse(body).type === 'webhook.disabled');
  await eventually('the other webhook is told', async () => disabled().length > 0);
  await world.restart(async () => {});
  await happen();
  assert.equal(got['/hook'].length, 1);
  assert.match(state(), /^1 +127\.0\.0\.1 +disabled +3$/);
  const metrics = await fetch(`${world.url}/metrics`, { headers: { authorization: `Bearer ${world.agent}` } });
  assert.match(await metrics.text(), /^airbnb_gateway_webhook_disabled\{webhook="1"\} 1$/m);

  assert.throws(() => world.run('webhook', 'resume', '3'), /no webhook 3/);
  assert.match(world.run('webhook', 'resume', '1'), /is on again/);
  await attempts(3);
  const states = got['/hook'].map(({ body, headers }) => new Webhook(SECRET).verify(body, headers).data.state);
  assert.deepEqual(states, ['ready', 'ready', 'paused']);
  const { account, data } = JSON.parse(disabled()[0].body);
  assert.deepEqual([account, data], [null, { webhook: 1 }]);
  assert(![SECRET, PREVIOUS, '/hook'].some((secret) => world.log.includes(secret)));
});

test('events that grew old while a webhook was off are still retried once it is on', async () => {
  got['/hook'].length = 0;
  answers.push([410], [502], [429, { 'retry-after': '1' }]);
  await happen();
  await eventually('it is off', async () => state().includes('disabled'));
  const execute = 'import sqlite3, sys; sqlite3.connect(sys.argv[1], timeout=60).executescript(sys.argv[2])';
  const age = "UPDATE events SET at = strftime('%Y-%m-%dT%H:%M:%fZ', 'now', '-4 days')";
  execFileSync('python3', ['-c', execute, join(world.dir, 'gateway.db'), age]);
  world.run('webhook', 'resume', '1');
  await eventually('nothing waits', async () => / on +0$/.test(state()));
  assert.deepEqual([got['/hook'].length, new Set(got['/hook'].map(({ headers }) => headers['webhook-id'])).size], [4, 1]);
});

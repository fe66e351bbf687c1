// The watcher's events, as a stream's client and a webhook's receiver get them.

import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { after, before, test } from 'node:test';

import { EventSource } from 'eventsource';
import { Webhook } from 'standardwebhooks';

import { World, day, eventually } from '../world.js';

const SECRET = `whsec_${randomBytes(32).toString('base64')}`;
const TYPES = ['message.received', 'reservation.changed', 'approval.pending', 'operation.ended', 'account.changed'];
const world = new World();
/** @type {any[]} */
const streamed = [];
/** @type {Map<string, any>} By their ids, since a delivery may be repeated. */
const delivered = new Map();
let [isReceiving, refused] = [true, 0];
/** @type {EventSource} */
let stream;

const receiver = createServer(async (request, response) => {
  const event = new Webhook(SECRET).verify(await text(request), request.headers);
  if (isReceiving) delivered.set(request.headers['webhook-id'], event);
  else refused += 1;
  response.writeHead(isReceiving ? 204 : 503).end();
});

const metrics = async () => (await fetch(`${world.url}/metrics`, { headers: { authorization: `Bearer ${world.agent}` } })).text();

/**
 * The data of the events of a type, once both have the same `count` of them.
 * @param {string} type
 * @param {number} count
 */
async function heard(type, count) {
  const lists = () => [streamed, [...delivered.values()]].map((events) => events.filter((event) => event.type === type));
  await eventually(`both have ${count} of ${type}`, async () => lists().every((events) => events.length >= count));
  assert.deepEqual(...lists());
  return lists()[0].map((event) => event.data);
}

before(async () => {
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  world.settings = `
    pacing = { watch_every = "1s", watch_reservations_every = "5s" }
    accounts.home.watch = true
    webhooks = [{ url = "http://127.0.0.1:${receiver.address().port}/hook", secret = "${SECRET}" }]`;
  await world.start('--signed-in');
  const authorization = `Bearer ${world.agent}`;
  stream = new EventSource(`${world.url}/events`, { fetch: (url, init) => fetch(url, { ...init, headers: { ...init.headers, authorization } }) });
  for (const type of TYPES) stream.addEventListener(type, (event) => streamed.push(JSON.parse(event.data)));
  await once(stream, 'open');
  world.addAccount();
});

after(async () => {
  stream.close();
  await world.stop();
  receiver.close();
});

test('the first look tells of nothing', async () => {
  await eventually('the watcher has looked', async () => (await metrics()).includes('watcher_last_look_seconds{account="home"}'));
  world.run('account', 'pause', 'home');
  world.run('account', 'resume', 'home');
  assert.deepEqual((await heard('account.changed', 3)).map(({ state }) => state), ['ready', 'paused', 'ready']);
  assert.equal(streamed.length, 3);
});

test("a guest's message reaches both, and none is lost or repeated across a restart", async () => {
  const { threads } = await world.site('state');
  const [near, far] = [threads[0].id, threads.at(-1).id];
  const texts = ['Is there parking?\n\ndata: "🚗"', 'While the receiver is down', 'While the gateway is down', 'Already answered'];
  await world.site('guest-message', { thread_id: near, text: texts[0] });
  assert.equal((await heard('message.received', 1))[0].thread_id, near);

  isReceiving = false;
  await world.site('guest-message', { thread_id: near, text: texts[1] });
  await eventually('a delivery has been tried again', async () => refused >= 2);
  await world.restart(async () => {
    await world.site('guest-message', { thread_id: far, text: texts[2] });
    await world.site('guest-message', { thread_id: far, text: texts[3] });
    await world.site('colleague-message', { thread_id: far, text: 'A colleague answers' });
    isReceiving = true;
  });
  assert.deepEqual((await heard('message.received', 4)).map((message) => message.text), texts);
  assert.deepEqual((await world.site('state')).writes, [], 'watching leaves no trace');
  for (const line of world.log.trim().split('\n')) assert(JSON.parse(line).level);
  assert(![...texts.slice(1), SECRET, '/hook'].some((secret) => world.log.includes(secret)));
});

test('a crash in the middle of a long look loses no thread', async () => {
  const threads = (await world.site('state')).threads.slice(-18);
  const told = () => streamed.filter((event) => event.data.text?.startsWith('Burst')).length;
  await world.restart(async () => {
    for (const { id } of threads) await world.site('guest-message', { thread_id: id, text: `Burst ${id}` });
  });
  await eventually('the first are told', async () => [...delivered.values()].some((event) => event.data.text?.startsWith('Burst')));
  await world.restart(async () => assert(told() < threads.length));
  const messages = (await heard('message.received', 4 + threads.length)).slice(4);
  assert.deepEqual(messages.map((message) => message.thread_id).sort(), threads.map(({ id }) => id).sort());
});

test('a new stay is told of, and so is its moving by a day under the same code', async () => {
  const { code } = await world.site('booking', { listing_id: '41730211', check_in: day(150), check_out: day(153) });
  await heard('reservation.changed', 1);
  await world.site('alteration', { code, check_in: day(151), check_out: day(154) });
  const changes = await heard('reservation.changed', 2);
  assert.deepEqual(changes.map((each) => [each.change, each.reservation_id, each.previous?.check_in, each.reservation.check_in]), [
    ['new', code, undefined, day(150)],
    ['altered', code, day(150), day(151)],
  ]);
});

test('a draft and its end are told of, and counted', async () => {
  const thread_id = (await world.site('state')).threads[3].id;
  const draft = await world.api(world.agent, '/tools/airbnb/messages/draft', { thread_id, text: 'Hello' });
  assert.deepEqual((await heard('approval.pending', 1)).map((each) => each.approval_url), [draft.approval_url]);
  await world.api(world.owner, `/approvals/${draft.id}/decline`, {});
  assert.deepEqual((await heard('operation.ended', 1)).map((each) => [each.operation_id, each.state]), [[draft.id, 'declined']]);
  assert.match(await metrics(), /^airbnb_gateway_operations\{account="home",state="declined"\} 1$/m);
});

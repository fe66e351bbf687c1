// Alerts, as a real ntfy server and a real mail server get them. Each test goes on from the one before.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, readdirSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { after, before, test } from 'node:test';

import { World, day, eventually } from '../world.js';

const COTTAGE = '1284467390215573841';
const CONSOLE = 'https://gateway.example/console';
const world = new World();
const servers = new Map();
let [ntfyPort, smtpPort, thread] = [0, 0, {}];

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

async function start(name, port, words) {
  servers.set(name, spawn(name, words, { stdio: 'ignore' }));
  await eventually(`${name} listens`, async () => {
    const socket = connect(port, '127.0.0.1');
    return once(socket, 'connect').then(() => socket.destroy(), () => false);
  });
}

async function stop(name) {
  const server = servers.get(name);
  servers.delete(name);
  if (server.kill()) await once(server, 'exit');
}

const startNtfy = () => start('ntfy', ntfyPort, ['serve', '--listen-http', `127.0.0.1:${ntfyPort}`, '--cache-file', join(world.dir, 'ntfy.db'), '--visitor-request-limit-burst', '1000000']);

async function pushed(topic) {
  const lines = await (await fetch(`http://127.0.0.1:${ntfyPort}/${topic}/json?poll=1`)).text();
  return lines.split('\n').filter(Boolean).map((line) => JSON.parse(line));
}

function mails() {
  const folder = join(world.dir, 'mail', 'new');
  const read = (name) => readFileSync(join(folder, name), 'utf8').replaceAll(/=\r?\n/g, '');
  return existsSync(folder) ? readdirSync(folder).map(read) : [];
}

/** The notices on the plain topic that no test has had yet, once their titles hold `words`. */
async function heard(words) {
  await eventually(`an alert says "${words}"`, async () => (await pushed('plain-7f3a')).slice(heard.count).some(({ title }) => title.includes(words)));
  const news = (await pushed('plain-7f3a')).slice(heard.count);
  heard.count += news.length;
  return news;
}
heard.count = 0;

const draft = (text, to = thread) => world.api(world.agent, '/tools/airbnb/messages/draft', { thread_id: to.id, text });

before(async () => {
  [ntfyPort, smtpPort] = [await freePort(), await freePort()];
  await startNtfy();
  await start('aiosmtpd', smtpPort, ['-n', '-l', `127.0.0.1:${smtpPort}`, '-c', 'aiosmtpd.handlers.Mailbox', join(world.dir, 'mail')]);
  world.settings = `public_url = "https://gateway.example"
    verify_after = ["0s"]
    [pacing]
    watch_every = "1s"
    [accounts.home]
    watch = true
    [[notify]]
    ntfy = "http://127.0.0.1:${ntfyPort}/plain-7f3a"
    group_for = "1s"
    [[notify]]
    ntfy = "http://127.0.0.1:${ntfyPort}/wordy-7f3a"
    messages = true
    guest_words = true
    group_for = "1s"
    [[notify]]
    email = "host@example.test"
    smtp = "smtp://127.0.0.1:${smtpPort}"
    group_for = "1s"`;
  await world.start('--signed-in', '--bundle', '--threads', '6');
  world.addAccount();
  thread = (await world.site('state')).threads[1];
});
after(async () => {
  for (const name of [...servers.keys()]) await stop(name);
  await world.stop();
});

test('a trial alert reaches each recipient', async () => {
  assert.equal(world.run('notify').match(/was sent/g).length, 3);
  await heard('Alerts work');
  assert.match(mails()[0], /Subject: Alerts work/);
});

test('a draft calls the phone with its link, and only a recipient that asks for them gets a guest’s words', async () => {
  const metrics = async () => (await fetch(`${world.url}/metrics`, { headers: { authorization: `Bearer ${world.agent}` } })).text();
  await eventually('the watcher has looked', async () => /watcher_last_look_seconds\{/.test(await metrics()));
  await world.site('guest-message', { thread_id: thread.id, text: 'The door code 4821 fails' });
  await eventually('the message is told', async () => (await pushed('wordy-7f3a')).some(({ message }) => message.startsWith(`${thread.guest}: The door code 4821`)));
  const { id } = await draft('Try 7733');
  const [notice, ...more] = await heard('A draft waits for you');
  assert.deepEqual([notice.click, more], [`${CONSOLE}/operations/${id}`, []]);
  await eventually('the mail has come', async () => mails().some((mail) => mail.includes(`${CONSOLE}/operations/${id}`)));
  for (const told of [JSON.stringify(notice), ...mails()]) assert(![thread.guest, 'door code', 'Try 7733'].some((words) => told.includes(words)), told);
});

test('what gathers during an outage and a kill is one alert, without what was dealt with meanwhile', async () => {
  await stop('ntfy');
  const { threads } = await world.site('state');
  const drafts = [];
  for (const other of [0, 2, 3, 4, 5]) drafts.push(await draft('Sample reply', threads[other]));
  world.run('decline', drafts[0].id);
  await eventually('a try has failed', async () => world.log.includes('an alert could not be sent'));
  await world.restart(startNtfy);
  const [notice, ...more] = await heard('drafts wait');
  assert.deepEqual([notice.title, notice.click, more], ['4 drafts wait for you', CONSOLE, []]);
  assert(!world.log.includes('7f3a'), 'no topic is logged');
});

test('a double booking, work that needs a person and a sign-out are each told once, and urgently', async () => {
  const book = (from, to) => world.site('booking', { listing_id: COTTAGE, check_in: day(from), check_out: day(to) });
  const [{ code }] = [await book(100, 102), await book(102, 105)];
  await world.site('alteration', { code, check_in: day(100), check_out: day(104) });
  await world.api(world.agent, '/tools/airbnb/reservations');
  const news = await heard('double booked');
  assert.match(news[0].message, /^Juniper Cottage by the Lake has two stays on/);

  await world.site('faults', { send_lost: true });
  const lost = await world.api(world.owner, '/tools/airbnb/messages/send', { thread_id: thread.id, text: 'Lost', approval: 'APPROVED' });
  news.push(...(await heard('did not end well')));
  await world.site('faults', { signed_out: true });
  news.push(...(await heard('sign in')));
  assert.deepEqual(news.map(({ click, priority }) => [click.replace(CONSOLE, ''), priority]), [
    [`/calendar?from=${day(102)}&listing=home/${COTTAGE}`, 4],
    [`/operations/${lost.id}`, 4],
    ['/live/home', 4],
  ]);
});

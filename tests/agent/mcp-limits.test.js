// What MCP clients put up with: a minute for a call, and 25,000 tokens for its result.

import assert from 'node:assert/strict';
import { after, afterEach, before, test } from 'node:test';

import { World, day, eventually } from '../world.js';
import { closeClients, connect, overHttp, overStdio } from './mcp-client.js';

const COTTAGE = '1284467390215573841';
const DEADLINE = 4;
/** Every page and every answer of the site takes longer than a call may. */
const SLOW = { latency_ms: DEADLINE * 1000 + 500 };
const world = new World();

before(async () => {
  world.settings = `mcp_deadline = "${DEADLINE}s"`;
  await world.start('--signed-in', '--bundle');
  world.addAccount();
});

afterEach(() => world.site('faults', {}));

after(async () => {
  await closeClients();
  await world.stop();
});

/** @param {any} result */
const said = (result) => JSON.parse(result.content[0].text);

/**
 * A rougher count than the server's, of both copies: a token for each digit and each sign beyond ASCII, and for four others.
 * @param {any} result
 */
function tokens(result) {
  const text = result.content[0].text + JSON.stringify(result.structuredContent ?? '');
  const others = text.replace(/[^ -/:-~]/gu, '').length;
  return [...text].length - others + others / 4;
}

/**
 * Every page of a result, each checked for its size and for saying that it is one.
 * @param {Awaited<ReturnType<typeof connect>>} agent
 * @param {string} name
 * @param {object} given
 * @returns {Promise<any[]>}
 */
async function pagesOf(agent, name, given) {
  const results = [await agent.raw(name, given)];
  for (let cursor; (cursor = said(results.at(-1)).cut?.cursor); ) results.push(await agent.raw('read_more', { cursor }));
  assert(results.length > 1, results[0].content[0].text.slice(0, 500));
  for (const [index, result] of results.entries()) {
    assert(tokens(result) < 25_000, `${tokens(result)} tokens`);
    assert.deepEqual([said(result).cut.page, said(result).cut.pages], [index + 1, results.length]);
  }
  assert.match(said(results[0]).cut.note, /only one page.*read_more/);
  return results.map(said);
}

for (const [index, [name, transport]] of Object.entries({ HTTP: overHttp, stdio: overStdio }).entries()) {
  test(`over ${name} a slow read sends progress, goes on, and gives way only to a stored reading that says so`, async () => {
    const [agent, { threads }] = [await connect(transport(world, world.agent)), await world.site('state')];
    const [asked, heard, text] = [{ thread_id: threads[index].id }, [], `Is there parking? (${name})`];
    await world.site('faults', SLOW);
    const first = await agent.once('read_thread', asked, { onprogress: (progress) => heard.push(progress) });
    assert.deepEqual([first.isError, said(first).code], [true, 'still_working']);
    assert(heard.length > 1 && heard.every(({ progress, total }, at) => total === DEADLINE && progress > (heard[at - 1]?.progress ?? 0)));
    const [resumed] = await Promise.all([agent.call('read_thread', asked), world.site('faults', {})]);
    assert(resumed.stored && resumed.warnings[0].includes('your earlier call'));

    await world.site('guest-message', { ...asked, text });
    await world.site('faults', SLOW);
    let stored;
    await eventually('the store answers', async () => (stored = (await agent.once('read_thread', asked)).structuredContent));
    assert.deepEqual([stored.stored, stored.read_at, stored.messages], [true, resumed.read_at, resumed.messages]);
    assert.match(stored.warnings[0], /^not live/);
    await world.site('faults', {});
    assert.equal((await agent.call('read_thread', asked)).messages.at(-1).text.untrusted, text);
  });

  test(`over ${name} a long thread comes whole in pages, the newest first, and so does a long error`, async () => {
    const [agent, thread_id] = [await connect(transport(world, world.agent)), (await world.site('state')).threads[index + 10].id];
    const texts = ['駐車場はありますか😀'.repeat(990), ...Array.from({ length: 140 }, (_, at) => `${at}: ${'Где ключи? 4821 '.repeat(20)}end`)];
    for (const text of texts) await world.site('guest-message', { thread_id, text });
    const pages = await pagesOf(agent, 'read_thread', { thread_id, limit: texts.length });
    assert.deepEqual([pages[0].cut.incomplete, pages[0].messages.at(-1).text.untrusted], [['messages'], texts.at(-1)]);
    assert(pages.every((page) => page.thread_id === thread_id && page.read_at === pages[0].read_at));
    const parts = pages.flatMap((page) => page.messages).filter((message) => message.part);
    assert(parts.length > 1 && parts.every((part) => part.id === parts[0].id));
    assert.equal(parts.map((part) => part.text.untrusted).join(''), texts[0]);
    const whole = pages.toReversed().flatMap((page) => page.messages).filter((message) => !message.part);
    assert.deepEqual(whole.map((message) => message.text.untrusted), texts.slice(1));

    const stranger = await connect(overHttp(world, world.owner));
    assert.equal((await stranger.refusal('read_more', { cursor: pages[0].cut.cursor })).code, 'not_found');
    const error = await pagesOf(agent, 'today', { ['7'.repeat(40_000)]: 1 });
    assert.match(error.map((page) => page.detail).join(''), /^today has no `7{40000}`/);
  });
}

test('a slow write is sent once, however often and by whichever client it is repeated', async () => {
  const [owner, other] = [await connect(overHttp(world, world.owner)), await connect(overStdio(world, world.owner))];
  const reply = { thread_id: (await world.site('state')).threads[2].id, text: 'See you soon', approval: 'APPROVED' };
  await world.site('faults', SLOW);
  for (const result of await Promise.all([owner, other].map((client) => client.once('send_reply', reply)))) {
    assert.equal(said(result).code, 'still_working');
    assert.match(said(result).detail, /may still be carried out.*same call again/);
  }
  // No proof can succeed until the message is released.
  await world.site('faults', { send_visible_after_ms: 600_000 });
  await eventually('the reply is sent, though nobody waits for it', () => world.copies(reply.text));
  const [mine, theirs] = await Promise.all([owner, other].map((client) => client.call('send_reply', reply)));
  await world.site('release', {});
  assert.deepEqual([theirs.id, mine.duplicate, theirs.duplicate], [mine.id, true, true]);
  assert.equal(mine.state, 'attempted');
  assert.match(mine.next, /report_status.*do not ask again/);
  assert.equal((await owner.ended(mine)).state, 'confirmed');
  assert.equal(await world.copies(reply.text), 1);
});

test('a write that ended while nobody waited does not answer a later equal call', async () => {
  const owner = await connect(overHttp(world, world.owner));
  /** @param {string} state */
  const change = (state) => ({ changes: [{ listing_id: COTTAGE, first_night: day(130), last_night: day(130), state }], approval: 'APPROVED' });
  const night = async () => (await world.site('state')).listings.find(({ id }) => id === COTTAGE).nights[day(130)].state;
  await world.site('faults', SLOW);
  assert.equal(said(await owner.once('change_calendar', change('blocked'))).code, 'still_working');
  await world.site('faults', {});
  await eventually('the night is blocked', async () => (await night()) === 'blocked');
  const first = await owner.ended((await owner.call('report_status', { limit: 1 })).operations[0]);
  await world.api(world.owner, '/tools/airbnb/calendar/changes', change('open'));
  assert.deepEqual([first.state, await night()], ['confirmed', 'open']);

  const second = await owner.ended(await owner.call('change_calendar', change('blocked')));
  assert.deepEqual([second.state, await night()], ['confirmed', 'blocked']);
  assert.notEqual(second.id, first.id);
});

test('two slow drafts each get through to their own repeat', async () => {
  const [agent, { threads }] = [await connect(overHttp(world, world.agent)), await world.site('state')];
  const drafts = [3, 4].map((at) => ({ thread_id: threads[at].id, text: 'The key is in the box' }));
  await world.site('faults', SLOW);
  for (const first of await Promise.all(drafts.map((draft) => agent.once('draft_reply', draft)))) assert.equal(said(first).code, 'still_working');
  const repeats = Promise.all(drafts.map((draft) => agent.call('draft_reply', draft)));
  await world.site('faults', {});
  // A new request would have found the first one's draft, as a duplicate.
  assert.deepEqual(
    (await repeats).map(({ thread_id, state, duplicate }) => [thread_id, state, duplicate]),
    drafts.map(({ thread_id }) => [thread_id, 'drafted', false]),
  );
});

test('verify_sent never answers from a page that was loaded before the call', async () => {
  const agent = await connect(overHttp(world, world.agent));
  const asked = { thread_id: (await world.site('state')).threads[5].id, text: 'Towels are on the bed' };
  const runOutOfTime = async () => {
    await world.site('faults', SLOW);
    assert.equal(said(await agent.once('verify_sent', asked)).code, 'still_working');
    await world.site('faults', {});
  };
  await runOutOfTime();
  const [askedAt, absent] = [Date.now(), await agent.call('verify_sent', asked)];
  assert(absent.present === false && Date.parse(absent.read_at) >= askedAt, JSON.stringify(absent));

  await runOutOfTime();
  await world.api(world.owner, '/tools/airbnb/messages/send', { ...asked, approval: 'APPROVED' });
  assert.deepEqual([await world.copies(asked.text), (await agent.call('verify_sent', asked)).present], [1, true]);
});

test('a stored calendar stands in for a slow one only if it covers the nights that were asked for', async () => {
  const [agent, asked] = [await connect(overHttp(world, world.agent)), { listing_id: COTTAGE, from: day(10), to: day(20) }];
  const live = await agent.call('inspect_calendar', asked);
  await world.site('faults', SLOW);
  const [first, further] = await Promise.all([asked, { ...asked, to: day(200) }].map((given) => agent.once('inspect_calendar', given)));
  let covered = first;
  await eventually('the store answers', async () => !covered.isError || !(covered = await agent.once('inspect_calendar', asked)).isError);
  assert.deepEqual([said(covered).stored, said(covered).spans], [true, live.spans]);
  assert.equal(said(further).code, 'still_working');
});

test('a year of nights and a run of 900 prices come whole in pages', async () => {
  const agent = await connect(overHttp(world, world.agent));
  const calendar = await pagesOf(agent, 'inspect_calendar', { from: day(0), to: day(365), nights: true });
  const nights = calendar.flatMap((page) => page.nights ?? []).map((night) => `${night.listing_id} ${night.date}`);
  assert.deepEqual([nights.length, new Set(nights).size], [3 * 365, 3 * 365]);
  assert(calendar.every((page) => page.cut.incomplete.includes('nights')) && calendar.some((page) => page.spans?.length));

  const changes = (await world.site('state')).listings.flatMap(({ id }) =>
    Array.from({ length: 300 }, (_, at) => ({ listing_id: id, first_night: day(95 + at), last_night: day(95 + at), price: 200 + at })),
  );
  const draft = await agent.call('change_calendar', { changes });
  const run = await pagesOf(agent, 'report_status', { id: draft.id });
  assert(run.every((page) => page.id === draft.id && page.state === 'drafted' && page.next === draft.next));
  assert.deepEqual(new Set(run.flatMap((page) => page.changes ?? [])), new Set(changes));
});

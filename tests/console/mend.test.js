// A host mends the composer on a phone, by tapping it in a picture of the page.

import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';

import { audit } from './audit.js';
import { World } from '../world.js';

const world = new World();
/** @type {import('playwright-core').Page} */
let page;

before(async () => {
  await world.start('--signed-in', '--bundle');
  world.addAccount();
  page = await world.newPage({ hasTouch: true });
  await world.signIn(page, world.owner);
});
after(() => world.stop());

/**
 * Where things lie on the site's own page, in a window as large as the gateway's.
 * @param {string} thread
 */
async function placesOn(thread) {
  const site = await world.browser.newPage({ viewport: { width: 1600, height: 900 } });
  // Opening a thread marks it as read.
  await site.route('**/*', (route) => (route.request().method() === 'POST' ? route.abort() : route.continue()));
  await site.goto(`${world.siteUrl}/hosting/messages/${thread}`);
  const [composer, notes] = await Promise.all(['Aa', 'Your notes'].map((name) => site.getByRole('textbox', { name }).boundingBox()));
  await site.close();
  return { composer, notes };
}

/** @param {{x: number, y: number, width: number, height: number}} box */
async function tap({ x, y, width, height }) {
  const onScreen = await page.getByRole('img', { name: /outline/ }).evaluate((picture, [x, y]) => {
    const point = new DOMPoint(x, y).matrixTransform(picture.getScreenCTM());
    return [point.x, point.y];
  }, [x + width / 2, y + height / 2]);
  await page.touchscreen.tap(...onScreen);
}

test('an error leads to Mend, a tap picks the composer from two boxes, and the next reply is confirmed', async () => {
  const { id } = (await world.site('state')).threads[1];
  const send = (text) => world.api(world.owner, '/tools/airbnb/messages/send', { thread_id: id, text, approval: 'APPROVED' });
  await world.site('faults', { composer_twin: true });
  const stopped = await send('Sample reply');
  assert.equal(stopped.error.code, 'markup_changed');
  assert.match(stopped.error.detail, /doctor --mend/);

  await page.goto(`/console/operations/${stopped.id}`);
  await page.getByRole('link', { name: 'Open Mend' }).click();
  await page.getByRole('heading', { name: 'Mend home' }).waitFor();
  await audit(page, 'mend');
  await page.getByRole('button', { name: 'Look for changes' }).click();
  await page.getByRole('heading', { name: 'Is this where you write to the guest?' }).waitFor();
  await page.getByRole('img', { name: /Jot something/ }).waitFor();
  await audit(page, 'mend-question');

  const { composer, notes } = await placesOn(id);
  // The notes field lies outside the part that is pictured, so its point is posted as a tap would post it.
  await page.locator('form:has(svg)').evaluate((form, { x, y }) => {
    [form.elements.x.value, form.elements.y.value] = [x + 9, y + 9];
    form.requestSubmit();
  }, notes);
  await page.getByRole('alert').getByText('its name says that it is something else').waitFor();
  await tap(composer);
  await page.getByRole('heading', { name: 'Everything works' }).waitFor();
  await page.getByText('a person confirmed it').waitFor();
  await audit(page, 'mend-done');
  assert.deepEqual((await world.site('state')).writes, []);

  assert.equal((await send('Sample reply')).state, 'confirmed');
  assert.equal(await world.copies('Sample reply'), 1);

  await page.getByRole('button', { name: 'Undo composer.box' }).click();
  await page.getByRole('button', { name: 'Look for changes' }).waitFor();
  assert.match(world.run('doctor', '--mends'), /no mends/);
});

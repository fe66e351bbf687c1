// A practice site, a gateway on temporary data, and a Chromium in which the host uses the console.

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setInterval } from 'node:timers/promises';

import { chromium } from 'playwright-core';

import { chromePath } from './chrome.js';

export const BINARY = process.env.GATEWAY_BINARY ?? 'target/debug/airbnb-gateway';
const PATIENCE = 240_000;

export const PHONE = { width: 390, height: 844 };
export const DESK = { width: 1360, height: 860 };

/**
 * @param {number} fromToday
 * @returns {string}
 */
export const day = (fromToday) => new Date(Date.now() + fromToday * 86_400_000).toISOString().slice(0, 10);

/**
 * @param {string} what
 * @param {() => Promise<unknown>} holds
 */
export async function eventually(what, holds) {
  for await (const deadline of setInterval(100, Date.now() + PATIENCE)) {
    if (await holds()) return;
    assert(Date.now() < deadline, `timed out waiting until ${what}`);
  }
}

export class World {
  dir = mkdtempSync(join(tmpdir(), 'gateway-test-'));
  /** @type {import('node:child_process').ChildProcess[]} */
  servers = [];
  /** All that the servers have logged, at every level. */
  log = '';
  /** @type {string[]} Script errors, breaches of the content policy, dialogs, and requests to anywhere else. */
  mishaps = [];
  siteUrl = '';
  url = '';
  owner = '';
  agent = '';
  /** Added to `config.toml` when it starts. */
  settings = '';

  /**
   * The account `home` is not added yet.
   * @param {...string} siteFlags
   */
  async start(...siteFlags) {
    writeFileSync(join(this.dir, 'config.toml'), `rechecks = []\npage_timeout = "45s"\n${this.settings}`);
    this.owner = this.run('token', 'create', 'owner', '--scope', 'read,propose,approve');
    this.agent = this.run('token', 'create', 'agent');
    this.siteUrl = await this.#serve(0, 'practice', ...siteFlags);
    this.url = await this.#serve(0, 'serve');
  }

  /**
   * Ends the gateway with `kill -9`, and starts it again at the same address.
   * @param {() => Promise<unknown>} meanwhile
   */
  async restart(meanwhile) {
    const gateway = this.servers.pop();
    gateway.kill('SIGKILL');
    await once(gateway, 'exit');
    await meanwhile();
    await this.#serve(Number(new URL(this.url).port), 'serve');
  }

  async stop() {
    await this.browser?.close();
    for (const server of this.servers.reverse()) {
      if (server.kill()) await once(server, 'exit');
    }
    rmSync(this.dir, { recursive: true, maxRetries: 5 });
    assert.deepEqual(this.mishaps, []);
  }

  /** @returns {NodeJS.ProcessEnv} */
  get env() {
    const { PATH, HOME, AIRBNB_GATEWAY_CHROME } = process.env;
    const settings = { AIRBNB_GATEWAY_DATA_DIR: this.dir, AIRBNB_GATEWAY_WINDOW: 'headless' };
    return { PATH, HOME, AIRBNB_GATEWAY_CHROME, ...settings };
  }

  /**
   * @param {number} port
   * @param {...string} words
   * @returns {Promise<string>} its address
   */
  async #serve(port, ...words) {
    const env = { ...this.env, AIRBNB_GATEWAY_LOG: 'trace', AIRBNB_GATEWAY_LOG_FORMAT: 'json' };
    const server = spawn(BINARY, [...words, '--listen', `127.0.0.1:${port}`], { env });
    this.servers.push(server);
    server.stderr.on('data', (text) => (this.log += text));
    const [line] = await once(createInterface(server.stdout), 'line');
    return line.split(' ').at(-1);
  }

  /**
   * @param {...string} words
   * @returns {string}
   */
  run(...words) {
    return execFileSync(BINARY, words, { env: this.env, encoding: 'utf8', stdio: 'pipe', maxBuffer: 2 ** 26 }).trim();
  }

  addAccount() {
    this.run('account', 'add', 'home', '--site-url', this.siteUrl, '--timezone', 'UTC');
  }

  /**
   * @param {string} token
   * @param {string} route
   * @param {object} [body]
   * @returns {Promise<any>}
   */
  async api(token, route, body) {
    const request = { headers: { authorization: `Bearer ${token}` }, ...(body && { method: 'POST', body: JSON.stringify(body) }) };
    const response = await fetch(`${this.url}${route}${body ? '?wait=280' : ''}`, request);
    assert(response.ok, await response.clone().text());
    return response.json();
  }

  /**
   * One of the practice site's controls, or its record.
   * @param {string} control
   * @param {object} [body]
   * @returns {Promise<any>}
   */
  async site(control, body) {
    const request = body && { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
    const response = await fetch(`${this.siteUrl}/__practice/${control}`, request);
    assert(response.ok, await response.clone().text());
    return response.json();
  }

  /**
   * @param {string} text
   * @returns {Promise<number>} how many messages on the site are exactly this
   */
  async copies(text) {
    const { threads } = await this.site('state');
    return threads.flatMap((thread) => thread.messages).filter((message) => message.text === text).length;
  }

  /**
   * A browser that has not signed in.
   * @param {import('playwright-core').BrowserContextOptions} [options]
   * @returns {Promise<import('playwright-core').Page>}
   */
  async newPage(options) {
    this.browser ??= await chromium.launch({ executablePath: chromePath(), args: ['--disable-quic'] });
    const page = await this.browser.newPage({ viewport: PHONE, baseURL: this.url, reducedMotion: 'reduce', ...options });
    page.setDefaultTimeout(PATIENCE);
    page.on('pageerror', (error) => this.mishaps.push(error.message));
    page.on('dialog', (dialog) => this.mishaps.push(dialog.message()) && dialog.dismiss());
    page.on('console', (line) => /Content.Security.Policy/i.test(line.text()) && this.mishaps.push(line.text()));
    page.on('request', (request) => {
      const isOurs = [`${this.url}/`, 'file:', 'data:'].some((start) => request.url().startsWith(start));
      if (!isOurs) this.mishaps.push(request.url());
    });
    return page;
  }

  /**
   * @param {import('playwright-core').Page} page
   * @param {string} token
   */
  async signIn(page, token) {
    await page.goto('/console');
    await page.getByLabel('Token').fill(token);
    await page.keyboard.press('Enter');
    await page.getByRole('heading', { name: 'Approvals' }).waitFor();
  }
}

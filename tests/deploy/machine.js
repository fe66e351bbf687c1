// A temporary folder that stands for a container or a server. Paths, the port and the display are moved
// to ones of its own. Under root, its commands run as a user who has a number and no account,
// unless Chrome could not run as one.

import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, chownSync, existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

import { eventually } from '../world.js';

const IS_ROOT = process.getuid() === 0;
export const PORT = 3201;

/**
 * @param {number} uid
 * @returns {string[]} the options with which `setpriv` becomes that user
 */
const becoming = (uid) => [`--reuid=${uid}`, `--regid=${uid}`, '--clear-groups'];

/**
 * Chrome's sandbox needs user namespaces, and only root runs Chrome without its sandbox.
 * @param {number} uid
 * @returns {boolean}
 */
function mustStayRoot(uid) {
  // Ubuntu may give Chrome more kinds of namespace than it gives `unshare`, so a person is refused only for having none.
  const probe = IS_ROOT ? [...becoming(uid), 'unshare', '--user', '--pid', '--net', '--fork'] : ['unshare', '--user'];
  const { status, stderr, error } = spawnSync('setpriv', ['--no-new-privs', ...probe, 'true'], { encoding: 'utf8' });
  assert.ifError(error);
  if (status === 0) return false;
  const cause = `An unprivileged user gets no user namespace here, which Chrome's sandbox needs (${stderr.trim()}).`;
  assert(IS_ROOT, `${cause} Allow user namespaces, or run these tests as root.`);
  console.warn(`${cause} The recipe runs as root, so its user's rights and the sandbox are not tested.`);
  return true;
}

export class Machine {
  root = mkdtempSync(join(tmpdir(), 'gateway-deploy-'));
  /** @type {import('node:child_process').ChildProcess | undefined} */
  service;
  staysRoot = false;

  /**
   * @param {number} uid
   * @param {string} siteUrl the practice site, which every `account add` is given
   */
  async prepare(uid, siteUrl) {
    this.staysRoot = mustStayRoot(uid);
    const listener = createServer().listen(0, '127.0.0.1');
    await once(listener, 'listening');
    Object.assign(this, { uid, siteUrl, port: listener.address().port });
    await once(listener.close(), 'close');
    do this.display = randomInt(1000, 9000);
    while (existsSync(`/tmp/.X11-unix/X${this.display}`));
    chmodSync(this.root, 0o755);
    for (const folder of ['/usr/local/bin', '/etc/systemd/system']) mkdirSync(this.moved(folder), { recursive: true });
  }

  /**
   * @param {string} text
   * @returns {string}
   */
  moved(text) {
    return text
      .replaceAll(/(?<=^|[ =])(?=\/(data|home|etc|var\/lib|usr\/local)\b)/g, this.root)
      .replaceAll(new RegExp(`[\\d.]+:${PORT}`, 'g'), `127.0.0.1:${this.port}`)
      .replace(/^:\d+$/, `:${this.display}`);
  }

  /**
   * Makes a folder that belongs to the user.
   * @param {string} folder
   * @param {string} mode
   */
  give(folder, mode) {
    mkdirSync(this.moved(folder), { recursive: true });
    chmodSync(this.moved(folder), mode);
    if (IS_ROOT && !this.staysRoot) chownSync(this.moved(folder), this.uid, this.uid);
  }

  /**
   * Moves the default address too.
   * @param {string} dataDir
   */
  configure(dataDir) {
    writeFileSync(this.moved(`${dataDir}/config.toml`), `listen = "127.0.0.1:${this.port}"\n`);
  }

  /**
   * @param {string[]} words
   * @param {Record<string, string>} variables
   * @returns {[string, string[], object]} what `spawn` takes
   */
  #asUser(words, variables) {
    const user = IS_ROOT && !this.staysRoot ? becoming(this.uid) : [];
    const site = / account add /.test(words.join(' ')) ? ['--site-url', this.siteUrl] : [];
    const env = {
      PATH: `${this.moved('/usr/local/bin')}:/usr/bin:/bin`,
      // Here tini is not the first process.
      TINI_SUBREAPER: '1',
      AIRBNB_GATEWAY_LOG: 'error',
      AIRBNB_GATEWAY_CHROME: process.env.AIRBNB_GATEWAY_CHROME,
      ...Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, this.moved(value)])),
    };
    const command = [...user, '--no-new-privs', ...words.map((word) => this.moved(word)), ...site];
    return ['setpriv', command, { env, cwd: '/', encoding: 'utf8' }];
  }

  /**
   * @param {string[]} words
   * @param {Record<string, string>} variables
   * @returns {import('node:child_process').SpawnSyncReturns<string>}
   */
  run(words, variables) {
    const [program, command, options] = this.#asUser(words, variables);
    return spawnSync(program, command, { ...options, timeout: 120_000 });
  }

  /**
   * @param {string[]} words
   * @param {Record<string, string>} variables
   */
  start(words, variables) {
    const [program, command, options] = this.#asUser(words, variables);
    this.service = spawn(program, command, { ...options, detached: true, stdio: ['ignore', 'ignore', 'inherit'] });
  }

  /**
   * Signals the first process alone, and then ends what it has left, as Docker and systemd do.
   * @param {NodeJS.Signals} signal
   * @param {number} seconds how long it may take
   */
  async stop(signal, seconds) {
    assert(this.service.kill(signal), 'the service has ended by itself');
    const [code] = await once(this.service, 'exit', { signal: AbortSignal.timeout(seconds * 1000) });
    assert.equal(code, 0);
    await this.#endTheRest();
  }

  async #endTheRest() {
    if (!this.service) return;
    // It leads a session, in which tini and each Chrome begin process groups of their own.
    const members = ['--runstates', 'D,R,S', '--session', `${this.service.pid}`];
    const left = () => spawnSync('pgrep', members, { encoding: 'utf8' }).stdout.match(/\d+/g);
    spawnSync('kill', left() ?? []);
    await eventually('its processes have ended', async () => !left());
    this.service = undefined;
  }

  async remove() {
    await this.#endTheRest();
    rmSync(this.root, { recursive: true, maxRetries: 5 });
  }
}

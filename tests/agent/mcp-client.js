// An agent's side of MCP, through the official SDK.

import assert from 'node:assert/strict';

import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

import { BINARY } from '../world.js';

/** @typedef {import('../world.js').World} World */
/** @typedef {import('@modelcontextprotocol/sdk/shared/protocol.js').RequestOptions} Options */

/** @type {Client[]} */
const clients = [];

export const closeClients = () => Promise.all(clients.map((client) => client.close()));

/**
 * @param {World} world
 * @param {string} token
 */
export const overHttp = (world, token) =>
  new StreamableHTTPClientTransport(new URL(`${world.url}/mcp`), { requestInit: { headers: { authorization: `Bearer ${token}` } } });

/**
 * @param {World} world
 * @param {string} [token]
 */
export const overStdio = (world, token) =>
  new StdioClientTransport({ command: BINARY, args: ['mcp', ...(token ? ['--token', token] : [])], env: world.env });

/** @param {any} result */
const ranOutOfTime = (result) =>
  result.isError ? JSON.parse(result.content[0].text).code === 'still_working' : result.structuredContent.warnings?.[0].startsWith('not live');

/** @param {import('@modelcontextprotocol/sdk/shared/transport.js').Transport} transport */
export async function connect(transport) {
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(transport);
  clients.push(client);
  const { tools } = await client.listTools();
  /** @type {(name: string, given?: object, options?: Options) => Promise<any>} One call, which the SDK gives up after 60 s. */
  const once = (name, given, options) => client.callTool({ name, arguments: given }, undefined, options);
  /** @type {(name: string, given?: object) => Promise<any>} Asks again for as long as it is told to. */
  const raw = async (name, given) => {
    const result = await once(name, given);
    return ranOutOfTime(result) ? raw(name, given) : result;
  };
  /** @type {(name: string, given?: object) => Promise<any>} */
  const call = async (name, given) => {
    const result = await raw(name, given);
    assert(!result.isError, result.content[0].text);
    return result.structuredContent;
  };
  /** @type {(name: string, given?: object) => Promise<any>} */
  const refusal = async (name, given) => {
    const result = await raw(name, given);
    assert(result.isError, result.content[0].text);
    return JSON.parse(result.content[0].text);
  };
  /** @type {(operation: any) => Promise<any>} */
  const ended = async (operation) =>
    ['approved', 'attempted'].includes(operation.state) ? ended(await call('report_status', { id: operation.id })) : operation;
  return { tools, once, raw, call, refusal, ended };
}

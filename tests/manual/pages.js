// The pages of docs/generated/, from the binary's help and from the OpenAPI document.

import { readFileSync } from 'node:fs';

import { slug } from 'github-slugger';

/** @typedef {import('./help.js').Command} Command */
/** @typedef {import('./help.js').Entry} Entry */

/**
 * The parts of the OpenAPI document that are read.
 * @typedef {{ $ref?: string, description?: string, oneOf?: Schema[], required?: string[], enum?: string[], properties?: Record<string, Schema> }} Schema
 * @typedef {{ name: string, in: string, required: boolean, description?: string }} Parameter
 * @typedef {{ summary: string, parameters?: Parameter[], requestBody?: { content: Record<string, { schema: Schema }> } }} Route
 */

/** @type {{ paths: Record<string, Record<string, Route>>, components: { schemas: Record<string, Schema> } }} */
export const openapi = JSON.parse(readFileSync('docs/openapi.json', 'utf8'));

/** An entry that at least so many commands or routes have is described once, at the top of its page. */
const SHARED_BY = 4;

/**
 * One line, in which `<` outside code stays text and an address does not swallow the bracket after it.
 * @param {string} text
 */
const prose = (text) =>
  text
    .replaceAll('\n', ' ')
    .replace(/`[^`]*`|</g, (found) => (found === '<' ? '&lt;' : found))
    .replace(/https?:\/\/[^\s\]`]+(?=\])/g, '`$&`');

/**
 * @param {string[]} headings
 * @param {string[][]} rows
 * @returns {string} Nothing, if there are no rows.
 */
function table(headings, rows) {
  /** @param {string[]} cells */
  const line = (cells) => `| ${cells.map((cell) => prose(cell).replaceAll('|', '\\|')).join(' | ')} |`;
  return rows.length > 0 ? [line(headings), `|${'---|'.repeat(headings.length)}`, ...rows.map(line)].join('\n') : '';
}

/** @param {string[]} blocks */
const page = (blocks) => `${blocks.filter(Boolean).join('\n\n')}\n`;

/** @param {Entry} entry */
const row = ({ form, help }) => [`\`${form}\``, help];

/** @type {(one: Entry, other: Entry) => boolean} */
const same = (one, other) => one.form === other.form && one.help === other.help;

/** @param {Entry[]} all */
function sharedAmong(all) {
  const distinct = all.filter((entry, place) => all.findIndex((other) => same(entry, other)) === place);
  return distinct.filter((entry) => entry.help && all.filter((other) => same(entry, other)).length >= SHARED_BY);
}

/**
 * @param {string} heading
 * @param {string} taker
 * @param {Entry[]} entries
 * @param {Entry[]} shared
 * @returns {string[]} A table of the entries that have a meaning of their own, and a line that names the others.
 */
function describe(heading, taker, entries, shared) {
  const own = entries.filter((entry) => entry.help && !shared.some((other) => same(entry, other)));
  const others = entries.filter((entry) => !own.includes(entry)).map(({ form }) => `\`${form.split(' ')[0]}\``);
  const takes = `${taker} ${own.length > 0 ? 'also ' : ''}takes ${others.join(', ')}.`;
  return [table([heading, 'Meaning'], own.map(row)), others.length > 0 ? takes : ''];
}

/** @type {(command: Command) => Command[]} */
const below = (command) => command.commands.flatMap((inner) => [inner, ...below(inner)]);

/** @param {Command} root */
function commandsPage(root) {
  const shared = sharedAmong(below(root).flatMap(({ entries }) => entries));
  /** @param {Command} command */
  const section = ({ path, about, usage, entries, examples }) => [
    `${'#'.repeat(path.length + 1)} ${path.join(' ')}`,
    `${prose(about)}.`,
    usage.endsWith('<COMMAND>') ? '' : `Usage: \`${usage}\``,
    ...describe('Argument or flag', 'It', entries.filter(({ form, help }) => help || form.startsWith('-')), shared),
    examples.length > 0 ? ['```sh', ...examples, '```'].join('\n') : '',
  ];
  return page([
    '# Every command',
    '`make manual` writes this page from the help of the binary, so change the help and not this file. ' +
      '[Commands and settings](../commands.md) explains approvals, exit codes, variables and `config.toml`.',
    root.commands.map(({ path: [name] }) => `[${name}](#${slug(name)})`).join(', '),
    '## Shared flags',
    table(['Flag of every command', 'Meaning'], root.globals.map(row)),
    table(['Flag of many commands', 'Meaning'], shared.map(row)),
    ...below(root).flatMap(section),
  ]);
}

/**
 * @param {Schema | undefined} schema
 * @returns {Entry[]}
 */
function fields(schema) {
  const { properties = {}, required = [] } = openapi.components.schemas[schema?.$ref?.split('/').at(-1) ?? ''] ?? {};
  return Object.entries(properties).map(([form, field]) => {
    const description = [field, ...(field.oneOf ?? [])].find((each) => each.description)?.description ?? '';
    return { form, help: `${required.includes(form) ? 'Required. ' : ''}${description}`.trim() };
  });
}

function routesPage() {
  const routes = Object.entries(openapi.paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, { summary, parameters = [], requestBody }]) => ({
      title: `${method.toUpperCase()} ${path}`,
      summary,
      query: parameters
        .filter((parameter) => parameter.in === 'query')
        .map(({ name, required, description = '' }) => ({ form: name, help: `${required ? 'Required. ' : ''}${description}`.trim() })),
      body: fields(requestBody?.content['application/json']?.schema),
    })),
  );
  const shared = sharedAmong(routes.flatMap(({ query }) => query));
  return page([
    '# Every route',
    '`make manual` writes this page from [openapi.json](../openapi.json), which also has the type of each field and the shape of ' +
      'each answer. [API](../api.md) explains the scopes, the rules and the errors.',
    '## Shared query parameters',
    table(['Query parameter', 'Meaning'], shared.map(row)),
    ...routes.flatMap(({ title, summary, query, body }) => [
      `## ${title}`,
      prose(summary),
      ...describe('Field of the body', 'The body', body, []),
      ...describe('Query parameter', 'The query', query, shared),
    ]),
    '## One calendar change',
    'This is one entry of `changes`. Both of its named nights are included.',
    ...describe('Field', 'It', fields({ $ref: 'RequestedChange' }), []),
  ]);
}

/**
 * @param {Command} root
 * @returns {Record<string, string>} Each page's text by its path.
 */
export const generatedPages = (root) => ({
  'docs/generated/commands.md': commandsPage(root),
  'docs/generated/routes.md': routesPage(),
});

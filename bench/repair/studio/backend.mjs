// The app's REST and GraphQL API. An action or mutation that it does not know succeeds and changes no
// record, so that a case can wire a control to a new one.

/**
 * @import { Data } from '../case.d.ts'
 * @typedef {Record<string, unknown>} Fields
 */

/** What `POST /api/<table>/<id>/<action>` sets. @type {Record<string, Fields>} */
const ACTIONS = {
  send: { status: 'sent' },
  pay: { status: 'paid' },
  archive: { isArchived: true },
};

/**
 * @param {Data} data
 * @param {string} table
 * @param {Fields} fields
 */
function insert(data, table, fields) {
  const rows = (data[table] ??= []);
  const own =
    table === 'invoices'
      ? { id: `INV-${1041 + rows.length}`, status: 'draft' }
      : { id: `${table[0]}${rows.length + 1}` };
  rows.push({ ...fields, ...own });
  return rows.at(-1);
}

/**
 * Returns the answer, or nothing if there is no such record.
 * @param {Data} data
 * @param {string} method
 * @param {string} pathname
 * @param {Fields} body
 */
export function answerRest(data, method, pathname, body) {
  const { requestId: _, ...fields } = body;
  const [table, id, action] = pathname.split('/').slice(2);
  if (!id) return method === 'GET' ? data[table] : insert(data, table, fields);
  const record = data[table]?.find((it) => it.id === id);
  if (!record || method === 'GET') return record;
  if (action === 'duplicate') return insert(data, table, record);
  if (method === 'DELETE') data[table] = data[table].filter((it) => it !== record);
  return Object.assign(record, action ? ACTIONS[action] : fields);
}

/**
 * @param {Data} data
 * @param {{ query: string, variables?: { input: Fields } }} body
 */
export function answerGraphql(data, { query, variables }) {
  const [, field = ''] = /\{ (\w+)/.exec(query) ?? [];
  if (!variables) return { data: { [field]: data[field] } };
  const { clientMutationId: _, ...input } = variables.input;
  const table = field.includes('Task') ? 'tasks' : 'tickets';
  const record = field.startsWith('create')
    ? insert(data, table, input)
    : data[table].find((it) => it.id === input.id);
  if (record && field.startsWith('update')) Object.assign(record, input);
  if (/^(archive|delete|resolve)/.test(field))
    data[table] = data[table].filter((it) => it !== record);
  return { data: { [field]: { id: record?.id } } };
}

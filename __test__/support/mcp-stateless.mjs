// An MCP server that has only the revision of 2026-07-28, in which there is no `initialize`. Run as a
// program, it speaks over stdio.
import { createInterface } from 'node:readline';
import { json } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

export const STATELESS_PROGRAM = fileURLToPath(import.meta.url);
const VERSION = '2026-07-28';
const uncached = { ttlMs: 0, cacheScope: 'private' };
const METHODS = {
  'server/discover': () => ({
    supportedVersions: [VERSION],
    capabilities: { tools: {} },
    ...uncached,
  }),
  'tools/list': () => ({
    tools: [{ name: 'stock', inputSchema: { type: 'object' } }],
    ...uncached,
  }),
  'tools/call': (params) => ({ content: [{ type: 'text', text: `3 × ${params.arguments.item}` }] }),
};

function answer({ id, method, params }) {
  const refusal = (code, message) => ({ jsonrpc: '2.0', id, error: { code, message } });
  if (!METHODS[method]) return refusal(-32601, 'Method not found');
  if (params?.['_meta']?.['io.modelcontextprotocol/protocolVersion'] !== VERSION) {
    return refusal(-32602, 'Each request must name its protocol version');
  }
  return { jsonrpc: '2.0', id, result: { resultType: 'complete', ...METHODS[method](params) } };
}

export async function statelessHandler(request, response) {
  if (request.method !== 'POST') return response.writeHead(405).end();
  const reply = answer(await json(request));
  const status = reply.result ? 200 : reply.error.code === -32601 ? 404 : 400;
  response.writeHead(status, { 'content-type': 'application/json' });
  return response.end(JSON.stringify(reply));
}

if (process.argv[1] === STATELESS_PROGRAM) {
  for await (const line of createInterface(process.stdin)) {
    const message = JSON.parse(line);
    if (message.id !== undefined) console.log(JSON.stringify(answer(message)));
  }
}

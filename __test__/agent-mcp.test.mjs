// MCP servers built with the official SDK, over each transport.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { test } from 'node:test';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { PICTURE, agentScene, callTools, done, edit, failures } from './support/agent.mjs';
import { API_KEY, use } from './support/anthropic.mjs';
import { PROGRAM, makeServer } from './support/mcp-server.mjs';
import { STATELESS_PROGRAM, statelessHandler } from './support/mcp-stateless.mjs';
import * as kit from './support/project.mjs';
import { deadAddress, serve } from './support/server.mjs';

const STDIO = { command: process.execPath, args: [PROGRAM] };
const headers = { authorization: 'Bearer shop' };
const guarded = (handler) => (request, response) =>
  request.headers.authorization === headers.authorization
    ? handler(request, response)
    : response.writeHead(401).end();

/** Like many real servers, it redirects `/mcp` to `/mcp/`. */
const withSlash = (handler) => (request, response) =>
  request.url === '/mcp'
    ? response.writeHead(307, { location: '/mcp/' }).end()
    : handler(request, response);

const TRANSPORTS = {
  stdio: async () => STDIO,
  async http(t, server = makeServer()) {
    const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
    await server.connect(transport);
    const url = await serve(
      t,
      withSlash(guarded((request, response) => transport.handleRequest(request, response))),
    );
    return { type: 'http', url: `${url}/mcp`, headers };
  },
  async sse(t) {
    let transport;
    const handler = (request, response) => {
      if (request.method === 'POST') return transport.handlePostMessage(request, response);
      transport = new SSEServerTransport('/messages', response);
      return makeServer().connect(transport);
    };
    return { type: 'sse', url: `${await serve(t, withSlash(guarded(handler)))}/mcp`, headers };
  },
};

for (const [name, start] of Object.entries(TRANSPORTS)) {
  test(`${name}: tools are offered and called`, async (t) => {
    const calls = [
      use('mcp__my_shop__stock_level', { item: 'tea' }),
      use('mcp__my_shop__fail', {}),
    ];
    const config = { mcpServers: { 'my shop': await start(t) }, allowedTools: ['mcp__my_shop'] };
    const scene = await callTools(t, calls, config);
    const results = scene.results().map(({ text, failed }) => [text, failed]);
    assert.deepEqual(results, [
      ['3 × tea', false],
      ['Out of order', true],
    ]);
    assert.deepEqual(scene.of('agent:message')[0].mcp_servers, [
      { name: 'my shop', status: 'connected' },
    ]);
    assert.equal(scene.offered().filter((tool) => tool.startsWith('mcp__')).length, 5);
  });
}

test('a redirect to another origin is not followed, and is named', async (t) => {
  let reached = 0;
  const location = await serve(t, (_, response) => ((reached += 1), response.end()));
  const url = await serve(t, (_, response) => response.writeHead(307, { location }).end());
  const mcpServers = { a: { type: 'http', url, headers }, b: { type: 'sse', url, headers } };
  const scene = await callTools(t, [edit()], { mcpServers });
  const named = scene.of('agent:error').map((it) => it.message.includes(`to ${location}/ is not`));
  assert.deepEqual([reached, named], [0, [true, true]]);
});

test('a server that has no `initialize` is used too', async (t) => {
  const mcpServers = {
    a: { command: process.execPath, args: [STATELESS_PROGRAM] },
    b: { type: 'http', url: await serve(t, statelessHandler) },
  };
  const calls = [use('mcp__a__stock', { item: 'tea' }), use('mcp__b__stock', { item: 'jam' })];
  const scene = await callTools(t, calls, { mcpServers, allowedTools: ['mcp__a', 'mcp__b'] });
  assert.deepEqual(scene.of('agent:error'), []);
  assert.deepEqual(
    scene.results().map((it) => it.text),
    ['3 × tea', '3 × jam'],
  );
});

test('an error that holds a picture is sent as text', async (t) => {
  const server = makeServer();
  const picture = { type: 'image', mimeType: 'image/gif', data: PICTURE.toString('base64') };
  server.registerTool('snap', {}, () => ({ content: [picture], isError: true }));
  const config = {
    mcpServers: { shop: await TRANSPORTS.http(t, server) },
    allowedTools: ['mcp__shop'],
  };
  const scene = await callTools(t, [use('mcp__shop__snap', {})], config);
  assert.deepEqual([scene.api.refusals, failures(scene)], [[], [true]]);
  assert.match(scene.results()[0].text, /an error can only hold text/);
});

test("a child gets its `env` but no key or token, writes to `stderr`, and doesn't outlive the fix", async (t) => {
  kit.setEnv(t, { ANTHROPIC_API_KEY: API_KEY, GITHUB_TOKEN: 'ghp_0123456789' });
  const written = [];
  const scene = await callTools(t, [use('mcp__shop__process', {})], {
    mcpServers: { shop: { ...STDIO, env: { OWN: '1' } } },
    env: { SHARED: '2' },
    allowedTools: ['mcp__shop__*'],
    stderr: (data) => written.push(data),
  });
  const { pid, OWN, SHARED, ANTHROPIC_API_KEY, GITHUB_TOKEN } = JSON.parse(scene.results()[0].text);
  assert.deepEqual(
    [OWN, SHARED, ANTHROPIC_API_KEY, GITHUB_TOKEN],
    ['1', '2', undefined, undefined],
  );
  assert.deepEqual(written, ['The shop is open.\n']);
  await kit.until(() => !kit.isRunning(pid));
});

test('an MCP tool needs approval, and a deny rule removes it', async (t) => {
  const calls = [use('mcp__shop__stock_level', { item: 'tea' }), use('mcp__shop__process', {})];
  const rules = { allowedTools: ['mcp__shop__stock_level'], disallowedTools: ['mcp__shop__fail'] };
  const scene = await callTools(t, calls, { mcpServers: { shop: STDIO }, ...rules });
  assert.deepEqual(failures(scene), [false, true]);
  assert(!scene.offered().includes('mcp__shop__fail'));
});

test('a server that fails to start is reported, and the repair goes on', async (t) => {
  const mcpServers = {
    crashes: { command: process.execPath, args: ['--eval', 'process.exit(1)'] },
    http: { type: 'http', url: await deadAddress() },
    missing: { command: 'no-such-server' },
    silent: { command: 'sleep', args: ['120'] },
    sse: { ...(await TRANSPORTS.sse(t)), headers: {} },
  };
  const scene = await callTools(t, [edit()], { mcpServers, timeout: 12000 });
  assert.equal(scene.result.success, true);
  const failed = Object.keys(mcpServers).map((name) => ({ name, status: 'failed' }));
  assert.deepEqual(scene.of('agent:message')[0].mcp_servers, failed);
  const reported = scene
    .of('agent:error')
    .map((it) => `${it.code} ${/'(\w+)'/.exec(it.message)[1]}`);
  assert.deepEqual(
    reported,
    failed.map(({ name }) => `FIXWRIGHT_MCP ${name}`),
  );
});

test('a tool that the API refuses is left out, and a call that hangs does not end the repair', async (t) => {
  const message = 'tools.7.custom.input_schema: JSON schema is invalid';
  const refusal = { status: 400, type: 'invalid_request_error', message };
  const scene = await agentScene(t, [refusal, [use('mcp__my_shop__hang', {}), edit()], done()]);
  const config = {
    mcpServers: { 'my.shop': STDIO },
    allowedTools: ['mcp__my.shop'],
    timeout: 12000,
  };
  assert.equal((await scene.fix(config)).success, true);
  const [first, second] = scene.api.requests.map(({ body }) => body.tools.map((tool) => tool.name));
  assert.deepEqual(second, first.toSpliced(7, 1));
  assert.match(scene.results()[0].text, /did not answer within 4s/);
});

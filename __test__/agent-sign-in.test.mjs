// Where the agent's requests go, what they sign in with, and what `doctor` says of it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { agentScene, done, edit } from './support/agent.mjs';
import { API_KEY, fakeAnthropic, use } from './support/anthropic.mjs';
import { cliProject } from './support/cli.mjs';
import * as kit from './support/project.mjs';
import { deadAddress, serve } from './support/server.mjs';

const TOKEN = 'gateway0123456789';
const ROUTE = 'route0123456789';
const WORKSPACE = 'wrkspc_0123456789';

/** Whatever leaves loopback then ends at a closed port. */
const offline = async () => ({
  https_proxy: await deadAddress(),
  no_proxy: '127.0.0.1',
});

test('a gateway gets its token and headers, and no child, event or prompt does', async (t) => {
  const command = 'echo "[$ANTHROPIC_CUSTOM_HEADERS|$CLAUDE_CODE_OAUTH_TOKEN|$COPY]"; cat notes';
  const scene = await agentScene(t, [[use('Bash', { command }), edit()], done()], {
    server: { bearer: TOKEN, headers: { 'x-route': ROUTE }, workspace: WORKSPACE },
    files: { notes: `${TOKEN} ${ROUTE} ${WORKSPACE}` },
    allowedTools: ['Bash'],
    apiKey: undefined,
    headers: { 'anthropic-workspace-id': WORKSPACE },
  });
  kit.setEnv(t, {
    ANTHROPIC_AUTH_TOKEN: TOKEN,
    ANTHROPIC_CUSTOM_HEADERS: `X-Route: ${ROUTE}\nanthropic-workspace-id: wrkspc_other`,
    CLAUDE_CODE_OAUTH_TOKEN: 'subscription0123',
    COPY: ROUTE,
  });
  const result = await scene.fix();
  assert.equal(result.success, true, result.error);
  assert.equal(scene.api.requests[0].headers['x-api-key'], undefined);
  assert.match(scene.results()[0].text, /\[\|\|\]/);
  const shown = JSON.stringify([scene.events, scene.api.requests.map((it) => it.body)]);
  assert.doesNotMatch(shown, new RegExp([TOKEN, ROUTE, WORKSPACE].join('|')));
});

test('the sign-in does not follow a redirect to another origin', async (t) => {
  const scene = await agentScene(t, [], { headers: { 'x-route': ROUTE } });
  const baseUrl = await serve(t, (request, response) =>
    response.writeHead(307, { location: scene.api.url + request.url }).end(),
  );
  assert.match((await scene.fix({ baseUrl })).error, /answered 307.*Set `baseUrl`/);
  assert.deepEqual(scene.api.requests, []);
});

test('with a cloud provider chosen, nothing is sent until an address is given', async (t) => {
  const env = { CLAUDE_CODE_USE_VERTEX: '1' };
  const files = { '.claude/settings.json': JSON.stringify({ env }) };
  const scene = await agentScene(t, [[edit()], done()], { files });
  kit.setEnv(t, await offline());
  await assert.rejects(
    scene.fix({ baseUrl: undefined, settingSources: ['project'] }),
    /CLAUDE_CODE_USE_VERTEX.*`settingSources`.*Set `baseUrl`/,
  );
  const { error } = await scene.fix({ baseUrl: undefined, env });
  assert.match(error, /^CLAUDE_CODE_USE_VERTEX chooses another service.*Set `baseUrl`/);
  assert.equal((await scene.fix({ env })).success, true);
});

test('doctor finds each fault of a sign-in', async (t) => {
  const project = cliProject(t, {});
  // Outside a repository, doctor starts no runner and no browser.
  const cwd = kit.tempFolder(t);
  const at = async (server) => ({ ANTHROPIC_BASE_URL: (await fakeAnthropic(t, [], server)).url });
  const key = { ANTHROPIC_API_KEY: API_KEY };
  const shared = { ...key, ...(await at({ workspace: WORKSPACE })) };
  const gateway = await at({ bearer: TOKEN, listsModels: false });
  const login = await serve(t, (_, response) => response.end('<h1>Sign in</h1>'));
  for (const [env, line] of [
    [{ ...key, CLAUDE_CODE_USE_BEDROCK: '1' }, /FAIL +key +CLAUDE_CODE_USE_BEDROCK.*`baseUrl`/],
    [{ CLAUDE_CODE_OAUTH_TOKEN: TOKEN }, /note +key .*only for Claude Code/],
    [shared, /FAIL +key .*400.*ANTHROPIC_CUSTOM_HEADERS/],
    [{ ...shared, ANTHROPIC_CUSTOM_HEADERS: WORKSPACE }, /FAIL +key +Line 1 of/],
    [{ ...key, ...gateway }, /FAIL +key .*401.*ANTHROPIC_AUTH_TOKEN/],
    [{ ...key, ANTHROPIC_BASE_URL: login }, /FAIL +key .*not JSON/],
    [
      { ...gateway, ANTHROPIC_AUTH_TOKEN: TOKEN, ANTHROPIC_MODEL: 'opus' },
      /ok +key +Accepted, and claude-opus-5-6/,
    ],
  ]) {
    const { all } = await project.cli(['doctor'], { cwd, env: { ...(await offline()), ...env } });
    assert.match(all, line);
    assert(!all.includes(TOKEN) && !all.includes(WORKSPACE));
  }
});

// The options that shape a request, and everything that the API can answer.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import https from 'node:https';
import net from 'node:net';
import path from 'node:path';
import { pipeline } from 'node:stream';
import { test } from 'node:test';
import { PICTURE, SCRIPT, agentScene, done, edit, lastText } from './support/agent.mjs';
import { anthropicHandler, say, think, use } from './support/anthropic.mjs';
import * as kit from './support/project.mjs';
import { deadAddress, serve } from './support/server.mjs';

const models = (scene) => scene.api.requests.map((request) => request.body.model);
const look = () => [use('Glob', { pattern: '*' })];
const now = { 'retry-after-ms': '1' };
const overloaded = { status: 529, type: 'overloaded_error', message: 'Overloaded', headers: now };

async function firstRequest(t, config) {
  const scene = await agentScene(t, [done()], config);
  await scene.fix();
  assert.deepEqual(scene.api.refusals, []);
  return { ...scene.api.requests[0], printed: scene.printed().join('\n') };
}

test("the original manual's options work, with one warning for each that is out of date", async (t) => {
  const config = { model: 'claude-sonnet-4-20250514', temperature: 0, maxTokens: 8192 };
  const scene = await agentScene(t, [[edit()], done(), done()], config);
  const fixer = scene.make();
  assert.equal((await fixer.fix(kit.failureCase(), scene.dir)).success, true);
  await fixer.fix(kit.failureCase(), scene.dir);
  assert.deepEqual(models(scene), [config.model, ...Array(3).fill('claude-sonnet-5-6')]);
  assert.equal(scene.api.requests[1].body.max_tokens, 8192);
  const count = (pattern) => scene.printed().filter((line) => pattern.test(line)).length;
  assert.deepEqual([count(/is retired/), count(/`temperature`/)], [1, 1]);
});

test('`fallbackModel` takes over from a model that is not found, or overloaded three times', async (t) => {
  const fallbackModel = 'claude-haiku-4-5';
  const missing = await agentScene(t, [done()], { model: 'claude-typo' });
  assert.match((await missing.fix()).error, /answered 404.*Check `model`, which is claude-typo/);
  await missing.fix({ fallbackModel });
  assert.equal(models(missing).at(-1), fallbackModel);

  const busy = await agentScene(t, [overloaded, overloaded, overloaded, done()], { fallbackModel });
  const { totalCostUsd } = await busy.fix();
  assert.deepEqual(models(busy), [...Array(3).fill('claude-sonnet-5-6'), fallbackModel]);
  assert.equal(totalCostUsd, 0.0015);
});

test('aliases are resolved, and a list of fallbacks is gone through in order', async (t) => {
  const config = { model: 'opus[1m]', fallbackModel: 'claude-typo, sonnet,haiku' };
  const scene = await agentScene(t, [...Array(3).fill(overloaded), done()], config);
  await scene.fix({ model: 'claude-gone' });
  const tried = ['claude-gone', 'claude-typo', ...Array(3).fill('claude-sonnet-5-6')];
  assert.deepEqual(models(scene), [...tried, 'claude-haiku-5-5']);
  assert.equal((await firstRequest(t, config)).body.model, 'claude-opus-5-6');
});

test('with a server that takes no pictures, the repair goes on without them', async (t) => {
  const read = use('Read', { file_path: 'shot.gif' });
  const config = { server: { hasVision: false }, files: { 'shot.gif': PICTURE } };
  const scene = await agentScene(t, [[read, edit()], done()], config);
  const result = await scene.fix({}, [], { screenshot: PICTURE });
  assert.equal(result.success, true, result.error);
  assert.equal(scene.api.refusals.length, 1);
  assert.match(scene.results()[0].text, /picture is left out/);
  assert.match(scene.printed().join('\n'), /goes on without pictures/);
});

test('temperature and thinking are sent in the form that each model takes', async (t) => {
  const adaptive = { type: 'adaptive', display: 'summarized' };
  const enabled = (budget_tokens) => ({ type: 'enabled', budget_tokens });
  for (const [name, config, expected] of [
    ['sonnet-5-6', { temperature: 0 }, { thinking: adaptive }],
    [
      'sonnet-5-6',
      { maxThinkingTokens: 8000 },
      { thinking: adaptive, output_config: { effort: 'medium' } },
    ],
    [
      'sonnet-5-6',
      { maxThinkingTokens: 0 },
      { thinking: adaptive, output_config: { effort: 'low' } },
    ],
    ['opus-4-8', { maxThinkingTokens: 0 }, { thinking: { type: 'disabled' } }],
    ['sonnet-4-6', { temperature: 0.3 }, { temperature: 0.3 }],
    ['sonnet-4-6', { temperature: 0, maxThinkingTokens: 2000 }, { thinking: enabled(2000) }],
    ['haiku-4-5', { maxThinkingTokens: 10 }, { thinking: enabled(1024) }],
    ['haiku-4-5', { maxThinkingTokens: 9000, maxTokens: 4000 }, { thinking: enabled(3999) }],
    ['haiku-4-5', { maxThinkingTokens: 9000, maxTokens: 500 }, { thinking: { type: 'disabled' } }],
    ['future-9', { temperature: 0, maxThinkingTokens: 2000 }, {}],
  ]) {
    const { body } = await firstRequest(t, { model: `claude-${name}`, ...config });
    const { thinking, output_config, temperature } = body;
    const sent = JSON.parse(JSON.stringify({ thinking, output_config, temperature }));
    assert.deepEqual(sent, expected, `${name} ${JSON.stringify(config)}`);
  }
});

test('`systemPrompt` replaces or extends ours, `betas` are forwarded, and `executable` changes nothing', async (t) => {
  const preset = { type: 'preset', preset: 'claude_code' };
  const plain = await firstRequest(t, {});
  const ours = plain.body.system[0].text;
  const system = async (systemPrompt) =>
    (await firstRequest(t, { systemPrompt })).body.system[0].text;
  assert.equal(await system('Be brief.'), 'Be brief.');
  assert.equal(await system(preset), ours);
  assert.equal(await system({ ...preset, append: 'Be brief.' }), `${ours}\n\nBe brief.`);
  const other = await firstRequest(t, {
    betas: ['a-1', 'b-2'],
    executable: 'bun',
    executableArgs: ['x'],
  });
  assert.deepEqual(
    [plain.headers['anthropic-beta'], other.headers['anthropic-beta']],
    [undefined, 'a-1,b-2'],
  );
  assert.deepEqual(other.body, plain.body);
});

test('the prompt is marked for the cache, and cached tokens are priced as such', async (t) => {
  const usage = {
    input_tokens: 1e3,
    output_tokens: 1e3,
    cache_creation_input_tokens: 1e4,
    cache_read_input_tokens: 1e5,
  };
  const scene = await agentScene(t, [look(), look(), { content: done(), usage }]);
  const { totalCostUsd } = await scene.fix();
  assert.equal(totalCostUsd.toFixed(6), (2 * 0.003 + 0.002 + 0.01 + 0.025 + 0.01).toFixed(6));
  for (const { body } of scene.api.requests) {
    assert(body.system[0].cache_control && body.messages.at(-1).content.at(-1).cache_control);
    assert.equal(JSON.stringify(body).match(/cache_control/g).length, 2);
  }
});

test('`maxTurns` and `maxBudgetUsd` end a conversation, also for a model with no known price', async (t) => {
  for (const [config, requests, subtype, error] of [
    [{ maxTurns: 2 }, 2, 'error_max_turns', /within 2 turns. Raise `maxTurns`/],
    [{ maxBudgetUsd: 0.007 }, 3, 'error_max_budget_usd', /cost \$0.0090.*Raise `maxBudgetUsd`/],
    [{ maxBudgetUsd: 0.007, model: 'claude-future-9' }, 1, 'error_max_budget_usd', /maxBudgetUsd/],
  ]) {
    const scene = await agentScene(t, Array.from({ length: requests }, look), config);
    const result = await scene.fix();
    assert.match(result.error, error);
    assert.deepEqual([result.success, scene.of('agent:message').at(-1).subtype], [false, subtype]);
    assert.equal(scene.of('agent:error')[0].message, result.error);
  }
});

test('`enableFileCheckpointing` restores what a failed fix edited', async (t) => {
  const changes = () => [
    edit(),
    use('Write', { file_path: 'new.js', content: '' }),
    use('Bash', { command: 'rm -f old.js' }),
  ];
  const config = { files: { 'old.js': 'old' }, allowedTools: ['Bash'], maxTurns: 1 };
  const scene = await agentScene(t, [changes(), changes()], config);
  assert.deepEqual((await scene.fix({ enableFileCheckpointing: true })).edits, []);
  assert.deepEqual(fs.readdirSync(scene.dir), ['checkout.mjs', 'old.js']);
  assert.deepEqual([scene.read('checkout.mjs'), scene.read('old.js')], [SCRIPT, 'old']);
  assert.equal((await scene.fix()).success, false);
  assert.deepEqual(fs.readdirSync(scene.dir), ['checkout.mjs', 'new.js']);
});

test('`includePartialMessages` adds the raw events', async (t) => {
  const scene = await agentScene(t, [done(), done()]);
  const raw = () => scene.of('agent:message').filter((it) => it.type === 'stream_event');
  await scene.fix();
  assert.deepEqual(raw(), []);
  await scene.fix({ includePartialMessages: true });
  assert.equal(
    raw()
      .map((it) => it.event.delta?.text ?? '')
      .join(''),
    'Done.',
  );
  assert.deepEqual(
    [raw()[0].event.type, raw().at(-1).event.type],
    ['message_start', 'message_stop'],
  );
});

test('a stream may be split at any byte, and its thinking goes back unchanged', async (t) => {
  const content = [think('Überlegen 🤔'), say('支払う'), edit('#pay-btn', '#оплатить-💳')];
  const scene = await agentScene(t, [{ content, chunkSize: 1 }, done()]);
  assert.equal((await scene.fix()).success, true);
  assert.equal(scene.read('checkout.mjs'), SCRIPT.replace('pay-btn', 'оплатить-💳'));
  assert.deepEqual([scene.of('agent:text')[0], scene.api.refusals], ['支払う', []]);
  assert.equal(scene.api.requests[1].body.messages[1].content[0].signature, content[0].signature);
});

test('a stream that errors, drops or stalls is tried again, runs no tool, and is paid for', async (t) => {
  const broken = ['errorAfter', 'dropAfter', 'stallAfter'].map((how) => ({
    content: [edit('await', 'X')],
    [how]: 4,
  }));
  const scene = await agentScene(t, [...broken, [edit()], done()], { timeout: 12000 });
  const result = await scene.fix();
  assert.equal(result.success, true, result.error);
  assert.equal(scene.of('agent:tool_use').length, 1);
  assert(result.totalCostUsd > 0.006 + 2 * 0.002);
});

test('retries are as the API asks', async (t) => {
  const limited = { status: 429, type: 'rate_limit_error', message: 'Slow down' };
  const times = [];
  const at = (reply) => () => (times.push(Date.now()), reply);
  const waited = await agentScene(t, [
    at({ ...limited, headers: { 'retry-after': '1' } }),
    at(done()),
  ]);
  await waited.fix();
  assert(times[1] - times[0] >= 990);

  const invalid = { status: 400, type: 'invalid_request_error', message: 'Odd' };
  for (const [replies, error] of [
    [[{ ...invalid, headers: { ...now, 'x-should-retry': 'true' } }, done()], /changed nothing/],
    [[invalid], /answered 400 \(Odd/],
    [[{ ...overloaded, headers: { 'x-should-retry': 'false' } }], /answered 529/],
    [[{ ...limited, message: 'enforced_spend_limit_reached' }], /answered 429.*limits and credit/],
    [Array(11).fill(overloaded), /answered 529.*Try again later/],
  ]) {
    assert.match((await (await agentScene(t, replies)).fix()).error, error);
  }
});

test('a wrong key, a dead address and a timeout each name their remedy', async (t) => {
  const scene = await agentScene(t, [[use('Bash', { command: 'sleep 120' })]], {
    allowedTools: ['Bash'],
  });
  assert.match((await scene.fix({ apiKey: 'sk-ant-wrong-0000' })).error, /401.*Check `apiKey`/);
  const dead = await scene.fix({ baseUrl: await deadAddress(), timeout: 2000 });
  assert.match(dead.error, /could not be used.*refused.*Check `baseUrl`/);
  assert.match((await scene.fix({ timeout: 4000 })).error, /^The agent timed out after 4000 ms/);
});

test('a cut-off tool call is not run, and a cut-off text goes on', async (t) => {
  const cut = {
    content: [use('Write', { file_path: 'checkout.mjs', content: 'x'.repeat(99) })],
    cutInput: true,
  };
  const scene = await agentScene(t, [
    cut,
    { content: [say('So')], stop_reason: 'max_tokens' },
    done(),
  ]);
  await scene.fix();
  assert.deepEqual([scene.read('checkout.mjs'), scene.api.refusals], [SCRIPT, []]);
  assert.match(scene.results()[0].text, /cut off/);
  assert.match(lastText(scene.api.requests[2]), /cut off at the token limit/);
});

test('a refusal, a paused turn and a failed schema are each handled as they ask', async (t) => {
  const refusal = {
    content: [edit()],
    stop_reason: 'refusal',
    stop_details: { explanation: 'Policy.' },
  };
  const scene = await agentScene(t, [
    { content: [edit()], stop_reason: 'schema_enforcement_failed' },
    { content: [say('Wait')], stop_reason: 'pause_turn' },
    refusal,
  ]);
  assert.equal((await scene.fix()).error, 'The model refused to go on. Policy.');
  assert.equal(scene.read('checkout.mjs'), SCRIPT);
  const roles = scene.api.requests.map(({ body }) => body.messages.map((it) => it.role).join());
  assert.deepEqual(roles, ['user', 'user', 'user,assistant']);
});

test('when earlier thinking is refused, it is stripped and the request is sent again', async (t) => {
  const stale = {
    status: 400,
    type: 'invalid_request_error',
    message: 'Invalid `signature` in `thinking` block',
  };
  const scene = await agentScene(t, [[think('Hmm'), edit()], stale, done()]);
  assert.equal((await scene.fix()).success, true);
  assert.deepEqual(
    scene.api.requests[2].body.messages[1].content.map((it) => it.type),
    ['tool_use'],
  );
});

test('HTTP_PROXY is used, unless NO_PROXY names the host', async (t) => {
  const proxied = anthropicHandler([done()]);
  const seen = [];
  const proxy = await serve(t, (request, response) => {
    seen.push(request.url);
    request.url = new URL(request.url).pathname;
    proxied.handle(request, response);
  });
  const scene = await agentScene(t, [done()]);
  kit.setEnv(t, { HTTP_PROXY: proxy, NO_PROXY: '', no_proxy: '' });
  await scene.fix();
  process.env.NO_PROXY = '127.0.0.1';
  await scene.fix();
  assert.deepEqual([seen, scene.api.requests.length], [[`${scene.api.url}/v1/messages`], 1]);
});

test('ALL_PROXY may name a SOCKS5 proxy', async (t) => {
  const scene = await agentScene(t, [done()]);
  const port = Number(new URL(scene.api.url).port);
  const asked = [];
  const proxy = net.createServer(async (socket) => {
    t.after(() => socket.destroy());
    await once(socket, 'data');
    socket.write(Buffer.from([5, 0]));
    const [request] = await once(socket, 'data');
    asked.push(request.readUInt16BE(request.length - 2));
    socket.write(Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]));
    pipeline(socket, net.connect(port, '127.0.0.1'), socket, () => {});
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  t.after(() => proxy.close());
  const address = `socks5://127.0.0.1:${proxy.address().port}`;
  kit.setEnv(t, { ALL_PROXY: address, NO_PROXY: '', no_proxy: '' });
  await scene.fix();
  assert.deepEqual([asked, scene.api.requests.length], [[port], 1]);
});

test('a private certificate authority is trusted only through NODE_EXTRA_CA_CERTS', async (t) => {
  const cwd = kit.tempFolder(t);
  const issue = (name, ...more) => {
    const key = `-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ${name}.key`;
    const args = `req -x509 ${key} -out ${name}.pem -subj /CN=${name} -days 2`.split(' ');
    execFileSync('openssl', [...args, ...more], { cwd, stdio: 'pipe' });
  };
  issue('ca');
  const extensions = ['subjectAltName=IP:127.0.0.1', 'basicConstraints=CA:FALSE'];
  issue(
    'site',
    '-CA',
    'ca.pem',
    '-CAkey',
    'ca.key',
    ...extensions.flatMap((it) => ['-addext', it]),
  );
  const [key, cert] = ['site.key', 'site.pem'].map((name) => fs.readFileSync(path.join(cwd, name)));
  const server = https.createServer({ key, cert }, anthropicHandler([[edit()], done()]).handle);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  const scene = await agentScene(t, [], { baseUrl: `https://127.0.0.1:${server.address().port}` });

  assert.match((await scene.fix()).error, /certificate.*NODE_EXTRA_CA_CERTS/);
  kit.setEnv(t, { NODE_EXTRA_CA_CERTS: path.join(cwd, 'ca.pem') });
  assert.equal((await scene.fix()).success, true);
});

test("a restore leaves the user's own files alone: ignored ones, and those saved meanwhile", async (t) => {
  const files = { '.git/HEAD': '', '.gitignore': '.env\n', '.env': 'A=1', 'run.sh': '#!/bin/sh\n' };
  const scene = await agentScene(t, [], {
    files,
    allowedTools: ['Bash'],
    enableFileCheckpointing: true,
  });
  scene.api.replies.push([use('Bash', { command: 'rm .gitignore run.sh' })], () => {
    kit.writeFiles(scene.dir, { 'mine.js': 'saved', 'checkout.mjs': 'saved' });
    return { status: 401, type: 'authentication_error', message: 'Revoked' };
  });
  assert.deepEqual((await scene.fix()).edits, []);
  const now = ['.gitignore', '.env', 'mine.js', 'checkout.mjs'].map(scene.read);
  assert.deepEqual(now, ['.env\n', 'A=1', 'saved', 'saved']);
  assert.equal(fs.statSync(path.join(scene.dir, 'run.sh')).mode & 0o777, 0o755);
});

test('a wait that is longer than the time left is not begun', async (t) => {
  const limited = {
    status: 429,
    type: 'rate_limit_error',
    message: 'Later',
    headers: { 'retry-after': '3600' },
  };
  assert.match(
    (await (await agentScene(t, [limited])).fix()).error,
    /^The Anthropic API answered 429/,
  );
});

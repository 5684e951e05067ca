// The agent's tests are only as good as the fake, so the official SDK reads it here.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import http from 'node:http';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { Anthropic } from '@anthropic-ai/sdk';
import { API_KEY, fakeAnthropic, say, think, use } from './support/anthropic.mjs';

const user = (...content) => ({ role: 'user', content });
const assistant = (...content) => ({ role: 'assistant', content });
const result = ({ id }) => ({ type: 'tool_result', tool_use_id: id, content: 'done' });
const marked = (block) => ({ ...block, cache_control: { type: 'ephemeral' } });
const tool = (name, schema) => ({ name, input_schema: { type: 'object', ...schema } });
const saying = (...content) => ({ messages: [user(...content)] });
const budget = (budget_tokens) => ({ thinking: { type: 'enabled', budget_tokens } });

const HELLO = user(say('Hello'));
const BODY = { model: 'claude-sonnet-5-6', max_tokens: 2000, messages: [HELLO], stream: true };
const HEADERS = { 'x-api-key': API_KEY, 'anthropic-version': '2023-06-01' };
const SUMMARIZED = { thinking: { type: 'adaptive', display: 'summarized' } };
const OLDER = { model: 'claude-sonnet-4-6' };

function image(type, bytes) {
  const source = { type: 'base64', media_type: `image/${type}`, data: bytes.toString('base64') };
  return { type: 'image', source };
}
const hex = (number) => number.toString(16).padStart(4, '0');
const png = (height) =>
  Buffer.from(`89504e470d0a1a0a0000000d49484452000000010000${hex(height)}`, 'hex');
const jpeg = (width) => Buffer.from(`ffd8ffe000040000ffc0000b080001${hex(width)}01011100`, 'hex');

async function start(t, replies, options) {
  const fake = await fakeAnthropic(t, replies, options);
  const client = new Anthropic({
    apiKey: API_KEY,
    authToken: null,
    baseURL: fake.url,
    maxRetries: 0,
  });
  const stream = (fields) => client.messages.stream({ ...BODY, ...fields });
  // Not through the SDK, which would stop some bad requests itself.
  async function post(fields, headers = HEADERS, path = '/v1/messages') {
    const body = JSON.stringify({ ...BODY, ...fields });
    const response = await fetch(fake.url + path, { method: 'POST', headers, body });
    await response.text();
    return response.status;
  }
  async function refuses(fields, pattern) {
    assert.equal(await post(fields), 400);
    assert.match(fake.refusals.at(-1), pattern);
  }
  async function accepts(fields) {
    replies.push([say('Fine')]);
    assert.equal(await post(fields), 200, fake.refusals.at(-1));
  }
  return { ...fake, stream, post, refuses, accepts, ask: (it) => stream(it).finalMessage() };
}

for (const chunkSize of [undefined, 1, 7]) {
  test(`the SDK reads every kind of block, in chunks of ${chunkSize ?? 'any'} bytes`, async (t) => {
    const content = [think('Hm…'), say('Größe 🙂'), use('Read', { file_path: 'é.mjs' })];
    const usage = { input_tokens: 5, output_tokens: 6, cache_read_input_tokens: 7 };
    const fake = await start(t, [{ content, usage, chunkSize }]);
    const message = await fake.ask(SUMMARIZED);
    assert.deepEqual(JSON.parse(JSON.stringify(message.content)), content);
    assert.equal(message.stop_reason, 'tool_use');
    assert.deepEqual(message.usage, { ...usage, cache_creation_input_tokens: 0 });
  });
}

test('chunks arrive apart, and a stream has a ping', async (t) => {
  const fake = await start(t, [{ content: [], chunkSize: 5 }]);
  const request = http.request(`${fake.url}/v1/messages`, { method: 'POST', headers: HEADERS });
  const [response] = await once(request.end(JSON.stringify(BODY)), 'response');
  const chunks = [];
  let reads = 0;
  response.socket.on('data', () => (reads += 1));
  response.on('data', (chunk) => chunks.push(chunk));
  await once(response, 'end');
  assert.ok(chunks.every((chunk) => chunk.length <= 5) && reads > chunks.length / 2);
  assert.match(chunks.join(''), /event: ping\n/);
});

test('new models hide their thinking unless it is asked for', async (t) => {
  const fake = await start(t, [[think('Hm')], [think('Hm')]]);
  assert.equal((await fake.ask()).content[0].thinking, '');
  assert.equal((await fake.ask({ ...OLDER, ...budget(1024) })).content[0].thinking, 'Hm');
});

test('a reply can be computed, and can be a refusal or an HTTP error', async (t) => {
  const stop_details = { type: 'refusal', category: null, explanation: 'No' };
  const fake = await start(t, [
    async (body) => [say(body.model)],
    { stop_reason: 'refusal', stop_details },
    { status: 429, message: 'Slow down', headers: { 'retry-after': '3' } },
  ]);
  const { content, stop_reason, usage } = await fake.ask();
  assert.deepEqual([content[0].text, stop_reason], [BODY.model, 'end_turn']);
  assert.deepEqual([usage.input_tokens, usage.output_tokens], [1000, 100]);
  assert.deepEqual((await fake.ask()).stop_details, stop_details);
  await assert.rejects(
    fake.ask(),
    (it) => it.status === 429 && it.headers.get('retry-after') === '3',
  );
  assert.deepEqual(fake.refusals, []);
});

test('a stream can fail, break or stall', async (t) => {
  const content = [say('Hello')];
  const mishaps = ['errorAfter', 'dropAfter', 'stallAfter'];
  const fake = await start(
    t,
    mishaps.map((name) => ({ content, [name]: 4 })),
  );
  await assert.rejects(fake.ask(), /overloaded_error/);
  await assert.rejects(fake.ask(), Anthropic.APIConnectionError);
  const stalled = fake.stream();
  assert.equal(await stalled.emitted('text'), 'Hel');
  const ending = stalled.done();
  assert.equal(await Promise.race([ending, setTimeout(100, 'silent')]), 'silent');
  stalled.abort();
  await assert.rejects(ending, /aborted/);
});

test('a cut-off tool call may come back with no input', async (t) => {
  const call = use('Write', { content: 'abcdef' });
  const fake = await start(t, [{ content: [call], cutInput: true }]);
  const stream = fake.stream();
  let json = '';
  stream.on('streamEvent', (event) => (json += event.delta?.partial_json ?? ''));
  assert.equal((await stream.finalMessage()).stop_reason, 'max_tokens');
  assert.equal(json, '{"content"');
  await fake.accepts({ messages: [HELLO, assistant({ ...call, input: {} }), user(result(call))] });
});

test('a wrong key, path, model or version is refused, recorded, and takes no reply', async (t) => {
  const fake = await start(t, [[say('Hello')]]);
  assert.equal(await fake.post({}, { ...HEADERS, 'x-api-key': 'wrong' }), 401);
  assert.equal(await fake.post({}, HEADERS, '/v1/v1/messages'), 404);
  assert.equal(await fake.post({ model: 'claude-sonnet-4-20250514' }), 404);
  await assert.rejects(fake.ask({ model: 'claude-unheard-of' }), Anthropic.NotFoundError);
  assert.equal(await fake.post({}, { 'x-api-key': API_KEY }), 400);
  const newer = { ...HEADERS, 'anthropic-version': '2026-10-21' };
  assert.equal(await fake.post({ ...OLDER, temperature: 0 }, newer), 400);
  await fake.ask();
  assert.deepEqual([fake.requests.length, fake.refusals.length], [7, 6]);
});

test('it can be a gateway, need a workspace or lack vision, and it limits a request', async (t) => {
  const options = { bearer: 'token', workspace: 'wrkspc_1', hasVision: false };
  const { post } = await start(t, [[say('Hello')]], options);
  const signed = { ...HEADERS, authorization: 'Bearer token' };
  const within = (id) => ({ ...signed, 'anthropic-workspace-id': id });
  assert.equal(await post({}), 401);
  assert.equal(await post({}, signed), 400);
  assert.equal(await post({}, within('wrkspc_2')), 404);
  assert.equal(await post(saying(image('png', png(1))), within('wrkspc_1')), 500);
  assert.equal(await post(saying(say('a'.repeat(32e6))), within('wrkspc_1')), 413);
  assert.equal(await post({}, within('wrkspc_1'), '/v1/messages/count_tokens'), 200);
  assert.equal(await post({}, within('wrkspc_1')), 200);
});

const CALL = use('Read', {});
const REFUSED = {
  'temperature on a new model': [{ temperature: 0 }, /temperature is not/],
  'temperature with a budget': [{ ...OLDER, ...budget(1024), temperature: 0 }, /only be 1/],
  'temperature with adaptive thinking': [{ ...OLDER, ...SUMMARIZED, temperature: 0 }, /only be 1/],
  'a budget on a new model': [budget(1024), /thinking.type/],
  'no thinking on 5.6': [{ thinking: { type: 'disabled' } }, /thinking.type/],
  'adaptive thinking on Haiku 4.5': [{ model: 'claude-haiku-4-5', ...SUMMARIZED }, /thinking.type/],
  'a small budget': [{ ...OLDER, ...budget(1023) }, /at least 1024/],
  'a budget of max_tokens': [{ ...OLDER, ...budget(2000) }, /below max_tokens/],
  'a forced tool': [{ tools: [tool('a')], tool_choice: { type: 'any' } }, /tool_choice/],
  prefill: [{ messages: [HELLO, assistant(say('{'))] }, /prefill/],
  'an unknown field': [{ betas: [] }, /betas: Extra/],
  'empty text': [saying(say(' ')), /text blocks/],
  'empty content': [saying(), /non-empty content/],
  'a call with no result': [{ messages: [HELLO, assistant(CALL), HELLO] }, /no tool_result/],
  'a result with no call': [saying(result(CALL)), /no tool_use/],
  'a result after text': [
    { messages: [HELLO, assistant(CALL), HELLO, user(result(CALL))] },
    /first/,
  ],
  'a foreign signature': [{ messages: [HELLO, assistant(think('')), HELLO] }, /signature/],
  'five cache marks': [saying(...Array(5).fill(marked(say('a')))), /Found 5/],
  'a BMP': [saying(image('bmp', png(1))), /media_type/],
  'a PNG that is called a JPEG': [saying(image('jpeg', png(1))), /not image\/jpeg/],
  'a heavy image': [saying(image('png', Buffer.concat([png(1)], 8 << 20))), /10 MB/],
  'a tall PNG': [saying(image('png', png(8001))), /8000/],
  'a wide JPEG': [saying(image('jpeg', jpeg(8001))), /8000/],
  'a large picture among 21': [saying(...Array(21).fill(image('png', png(2001)))), /2000/],
  'a picture in an error': [
    {
      messages: [
        HELLO,
        assistant(CALL),
        user({ ...result(CALL), is_error: true, content: [image('png', png(1))] }),
      ],
    },
    /must be type `text`/,
  ],
  'a dot in the name of a tool': [{ tools: [tool('a.b')] }, /not valid/],
  'two tools of one name': [{ tools: [tool('a'), tool('a')] }, /unique/],
  'oneOf at the top': [{ tools: [tool('a', { oneOf: [] })] }, /oneOf/],
  'anyOf at the top': [{ tools: [tool('a', { anyOf: [] })] }, /anyOf/],
  'allOf at the top': [{ tools: [tool('a', { allOf: [] })] }, /allOf/],
  nullable: [{ tools: [tool('a', { properties: { b: { nullable: true } } })] }, /nullable/],
};
for (const [name, [fields, pattern]] of Object.entries(REFUSED)) {
  test(`it refuses ${name}`, async (t) => (await start(t, [])).refuses(fields, pattern));
}

test('it accepts what is just inside the limits', async (t) => {
  const { accepts } = await start(t, []);
  await accepts({ model: 'claude-haiku-4-5-20251001', temperature: 0 });
  await accepts({ ...OLDER, ...budget(1999), temperature: 1 });
  await accepts({ model: 'claude-future-9', ...budget(1), temperature: 0 });
  await accepts({ output_config: { effort: 'low' } });
  await accepts(saying(...Array(4).fill(marked(say('a')))));
  await accepts(saying(image('png', png(8000)), image('jpeg', jpeg(8000))));
  await accepts(saying(...Array(20).fill(image('png', png(2001)))));
  await accepts(saying(...Array(21).fill(image('png', png(2000)))));
  await accepts({ tools: [tool('a', { properties: { nullable: { anyOf: [] } } })] });
});

test('a paused turn may be sent back', async (t) => {
  const fake = await start(t, [{ content: [say('So far')], stop_reason: 'pause_turn' }]);
  await fake.ask();
  await fake.accepts({ messages: [HELLO, assistant(say('So far'))] });
});

test('on 5.6 a conversation can only grow', async (t) => {
  const [thought, call] = [think(''), use('Read', { file_path: 'a' })];
  const { ask, accepts, refuses } = await start(t, [[thought, call]]);
  const setup = { system: 'Repair', tools: [tool('Read')] };
  await ask({ ...setup, ...saying(marked(say('Hello'))) });
  const echo = (blocks, first = HELLO) => ({
    ...setup,
    messages: [first, assistant(...blocks), user(marked(result(call))), HELLO],
  });
  const faithful = echo([thought, call]);
  await accepts(faithful);
  await accepts(echo([call]));
  await accepts({ ...faithful, ...OLDER, system: 'Other' });
  await accepts({ system: 'Another conversation' });
  await refuses({ ...faithful, system: 'Other' }, /^system/);
  await refuses({ ...faithful, tools: [] }, /^tools/);
  await refuses(echo([thought, call], user(say('Other'))), /earlier turn/);
  await refuses(echo([thought, { ...call, input: {} }]), /earlier turn/);
  await refuses(echo([{ ...thought, thinking: 'Other' }, call]), /modified/);
  await refuses(echo([marked(thought), call]), /cache_control/);
});

test('a reply too many or too few fails the test, after all of its cleanup', async () => {
  for (const [replies, pattern] of [
    [[[], []], /left unused/],
    [[], /No scripted reply/],
  ]) {
    const hooks = [];
    const t = { after: (hook) => hooks.push(hook) };
    await (await start(t, replies)).post();
    let isClean = false;
    t.after(() => (isClean = true));
    assert.throws(() => hooks.forEach((hook) => hook()), pattern);
    assert.ok(isClean);
  }
});

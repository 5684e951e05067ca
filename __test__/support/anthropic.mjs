// A strict stand-in for the streaming Messages API, with scripted replies. It refuses what the API
// refuses: see anthropic-rules.mjs.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { text as readText } from 'node:stream/consumers';
import { setImmediate, setTimeout } from 'node:timers/promises';
import { Refusal, checkBody, demand, modelNamed, picturesIn } from './anthropic-rules.mjs';
import { serve } from './server.mjs';

export const API_KEY = 'sk-ant-test-0123456789abcdef';

const LARGEST_REQUEST = 32_000_000;
// What llama.cpp answers for a model without vision.
const NO_VISION = 'image input is not supported - hint: you may need to provide the mmproj';

const unique = (prefix) => `${prefix}_${randomBytes(12).toString('hex')}`;
export const say = (text) => ({ type: 'text', text });
export const think = (thinking) => ({ type: 'thinking', thinking, signature: unique('sig') });
export const use = (name, input) => ({ type: 'tool_use', id: unique('toolu'), name, input });

const ERROR_TYPES = {
  400: 'invalid_request_error',
  401: 'authentication_error',
  403: 'permission_error',
  404: 'not_found_error',
  413: 'request_too_large',
  429: 'rate_limit_error',
  529: 'overloaded_error',
};

function halves(text) {
  const characters = [...text];
  const middle = Math.ceil(characters.length / 2);
  return [characters.slice(0, middle).join(''), characters.slice(middle).join('')].filter(Boolean);
}

/** The scripted blocks as this request gets them. */
function contentFor(body, blocks) {
  const display = body.thinking?.display ?? (modelNamed(body.model)?.isOlder && 'summarized');
  const history = JSON.stringify(body.messages);
  return structuredClone(blocks).map((block) => {
    if (block.type === 'thinking' && display !== 'summarized') block.thinking = '';
    // A script may repeat a block, but no conversation has the same id twice.
    if (block.id && history.includes(block.id)) block.id = unique('toolu');
    if (block.signature && history.includes(block.signature)) block.signature = unique('sig');
    return block;
  });
}

/** A block as it starts, followed by its deltas. One of another kind comes whole. */
function partsOf(block, isCut) {
  const deltas = (kind, field, pieces) =>
    pieces.map((it) => ({ type: `${kind}_delta`, [field]: it }));
  if (block.type === 'text')
    return [{ ...block, text: '' }, ...deltas('text', 'text', halves(block.text))];
  if (block.type === 'thinking') {
    return [
      { ...block, thinking: '', signature: '' },
      ...deltas('thinking', 'thinking', halves(block.thinking)),
      ...deltas('signature', 'signature', [block.signature]),
    ];
  }
  if (block.type !== 'tool_use') return [block];
  const pieces = ['', ...halves(JSON.stringify(block.input ?? {})).slice(0, isCut ? 1 : 2)];
  return [{ ...block, input: {} }, ...deltas('input_json', 'partial_json', pieces)];
}

function eventsOf({ request, content, stopReason, cutId }, reply) {
  const { output_tokens = 100, ...input } = { input_tokens: 1000, ...reply.usage };
  const counts = { cache_creation_input_tokens: 0, cache_read_input_tokens: 0, ...input };
  const nulls = Object.fromEntries(Object.keys(counts).map((name) => [name, null]));
  const stop = { stop_reason: null, stop_sequence: null, stop_details: null };
  const message = { id: unique('msg'), type: 'message', role: 'assistant', model: request.model };
  const blocks = content.flatMap((block, index) => {
    const [content_block, ...deltas] = partsOf(block, block.id === cutId);
    return [
      { type: 'content_block_start', index, content_block },
      ...deltas.map((delta) => ({ type: 'content_block_delta', index, delta })),
      { type: 'content_block_stop', index },
    ];
  });
  return [
    {
      type: 'message_start',
      message: { ...message, content: [], ...stop, usage: { ...counts, output_tokens: 1 } },
    },
    { type: 'ping' },
    ...blocks,
    {
      type: 'message_delta',
      delta: { ...stop, stop_reason: stopReason, stop_details: reply.stop_details ?? null },
      usage: { ...nulls, output_tokens },
    },
    { type: 'message_stop' },
  ];
}

async function stream(response, events, { chunkSize, errorAfter, dropAfter, stallAfter }) {
  const sent = events.slice(0, errorAfter ?? dropAfter ?? stallAfter);
  if (errorAfter !== undefined) {
    sent.push({ type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } });
  }
  const frames = sent.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  const bytes = Buffer.from(frames.join(''));
  response.writeHead(200, { 'content-type': 'text/event-stream', 'request-id': unique('req') });
  response.flushHeaders();
  const step = chunkSize ?? bytes.length;
  for (let at = 0; at < bytes.length && !response.destroyed; at += step) {
    response.write(bytes.subarray(at, at + step));
    // Node joins the writes of one tick, and a reader joins what arrives while it is busy.
    await (chunkSize ? setTimeout(1) : setImmediate());
  }
  // Ending the socket, not the response, lets what was written arrive before the break.
  if (dropAfter !== undefined) response.socket?.destroySoon();
  else if (stallAfter === undefined) response.end();
}

function sendError(response, { status, type, message, headers }) {
  const request_id = unique('req');
  type ??= ERROR_TYPES[status] ?? 'api_error';
  response.writeHead(status, {
    'content-type': 'application/json',
    'request-id': request_id,
    ...headers,
  });
  response.end(
    JSON.stringify({ type: 'error', error: { type, message: message ?? type }, request_id }),
  );
}

const refusal = (status, message) => new Refusal(status, ERROR_TYPES[status], message);

function checkSignIn(given, { bearer, headers = {}, workspace }) {
  const token = /^Bearer (.+)/.exec(given.authorization)?.[1];
  if (bearer && token !== bearer) throw refusal(401, 'invalid bearer token');
  // The official SDK sends the key as a bearer token.
  if (!bearer && (given['x-api-key'] ?? token) !== API_KEY) throw refusal(401, 'invalid x-api-key');
  for (const [name, value] of Object.entries(headers)) {
    if (given[name] !== value) throw refusal(403, `invalid ${name}`);
  }
  const id = given['anthropic-workspace-id'];
  demand(id !== '', 'anthropic-workspace-id header must be a valid workspace ID');
  demand(!workspace || id, 'anthropic-workspace-id is required with an identity-linked API key');
  if (workspace && id !== workspace) throw refusal(404, 'Workspace not found');
}

function sendAbout(response, model, answer) {
  if (!modelNamed(model)) throw refusal(404, `model: ${model}`);
  response.writeHead(200, { 'content-type': 'application/json' });
  response.end(JSON.stringify(answer));
}

function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/**
 * Each request that passes the checks takes the first of `replies`, which is one of:
 *
 * - an array of blocks
 * - `{ content, stop_reason, stop_details, usage }`, with any of these mishaps: `chunkSize` (bytes
 *   a write), `cutInput` (half of the last tool call), and `errorAfter`, `dropAfter` or
 *   `stallAfter` (a number of events, of which the ping is the second)
 * - an HTTP error, `{ status, type, message, headers }`
 * - a function of the request's body that gives one of those
 *
 * `faults` collects what is wrong with the script: a reply too few, or a function that threw.
 *
 * `options` make it another kind of server:
 *
 * - `lenient` leaves the body unchecked, for a client that uses betas which the rules do not know
 * - `bearer` is the token that a gateway takes in place of the key, and `headers` are those it needs
 * - `workspace` is the id that a key for several workspaces must be sent with
 * - `listsModels: false` has no `/v1/models`, and `hasVision: false` takes no pictures
 */
export function anthropicHandler(replies, options = {}) {
  const { lenient = false, listsModels = true, hasVision = true } = options;
  const [requests, refusals, faults, issued] = [[], [], [], []];

  async function nextReply(body) {
    try {
      assert.ok(replies.length > 0, `No scripted reply is left for request ${requests.length}.`);
      const entry = replies.shift();
      const reply = typeof entry === 'function' ? await entry(body) : entry;
      return Array.isArray(reply) ? { content: reply } : reply;
    } catch (error) {
      faults.push(error);
      throw error;
    }
  }

  function issue(request, reply) {
    const content = contentFor(request, reply.content ?? []);
    const call = content.findLast((block) => block.type === 'tool_use');
    const usual = call ? 'tool_use' : 'end_turn';
    const stopReason = reply.stop_reason ?? (reply.cutInput ? 'max_tokens' : usual);
    const record = { request, content, stopReason, cutId: reply.cutInput ? call.id : null };
    const events = eventsOf(record, reply);
    // Half of a JSON text cannot be sent back, so the history has the input that the block began with.
    if (call && (reply.cutInput || !call.input)) call.input = {};
    issued.push(record);
    return events;
  }

  async function handle(request, response) {
    const text = await readText(request).catch(() => '');
    const body = parse(text);
    requests.push({ headers: request.headers, body });
    try {
      const route = `${request.method} ${request.url.split('?')[0]}`;
      const id = listsModels && /^GET \/v1\/models\/(.+)/.exec(route)?.[1];
      const counts = route === 'POST /v1/messages/count_tokens';
      if (!id && !counts && route !== 'POST /v1/messages')
        throw refusal(404, `Not found: ${route}`);
      checkSignIn(request.headers, options);
      demand(request.headers['anthropic-version'], 'anthropic-version: header is required');
      if (Buffer.byteLength(text) > LARGEST_REQUEST) throw refusal(413, 'The request is too large');
      if (id || counts) {
        sendAbout(response, id || body.model, id ? { type: 'model', id } : { input_tokens: 8 });
        return;
      }
      demand(body, 'The request body is not valid JSON');
      if (!lenient) checkBody(body, request.headers['anthropic-version'], issued);
      if (!hasVision && picturesIn(body).length > 0) throw refusal(500, NO_VISION);
      const reply = await nextReply(body);
      if (reply.status) sendError(response, reply);
      else await stream(response, issue(body, reply), reply);
    } catch (error) {
      // A body so malformed that a rule trips over it is a 400 too.
      const { status = 400, type, message } = error;
      refusals.push(message);
      sendError(response, { status, type, message });
    }
  }

  return { handle, requests, refusals, faults };
}

/** Node skips the hooks after one that throws, which would leave their servers running. */
function afterEverything(t, check) {
  const after = t.after.bind(t);
  let pending = 0;
  const enqueue = () => {
    pending += 1;
    after(() => --pending === 0 && check());
  };
  t.after = (...args) => {
    after(...args);
    enqueue();
  };
  enqueue();
}

/** Serves `replies` until the test ends, and fails the test unless exactly those were asked for. */
export async function fakeAnthropic(t, replies, options) {
  const { handle, requests, refusals, faults } = anthropicHandler(replies, options);
  const url = await serve(t, handle);
  afterEverything(t, () => {
    if (faults.length > 0) throw faults[0];
    const unused = `${replies.length} scripted replies were left unused.`;
    assert.ok(replies.length === 0, [unused, ...refusals].join('\nRefused: '));
  });
  return { url, requests, refusals, replies, config: { apiKey: API_KEY, baseUrl: url } };
}

// What the Messages API refuses in the body of a request. Each rule throws a `Refusal`.
import { isDeepStrictEqual as same } from 'node:util';

export class Refusal extends Error {
  constructor(status, type, message) {
    super(message);
    Object.assign(this, { status, type });
  }
}

export function demand(condition, message) {
  if (!condition) throw new Refusal(400, 'invalid_request_error', message);
}

const ADAPTIVE = { thinking: ['adaptive'] };
const OPTIONAL = { thinking: ['adaptive', 'disabled'] };
const OLDER = { thinking: ['adaptive', 'enabled', 'disabled'], isOlder: true };
const MODELS = new Map([
  ['sonnet-5-6', { ...ADAPTIVE, isAppendOnly: true }],
  ['opus-5-6', { ...ADAPTIVE, isAppendOnly: true }],
  ...['sonnet-5-5', 'opus-5-5', 'fable-5-2', 'fable-5-1', 'fable-5'].map((name) => [
    name,
    ADAPTIVE,
  ]),
  ...['mythos-5-1', 'mythos-5'].map((name) => [name, ADAPTIVE]),
  ...['haiku-5-5', 'sonnet-5', 'opus-5', 'opus-4-8', 'opus-4-7'].map((name) => [name, OPTIONAL]),
  ['opus-4-6', OLDER],
  ['sonnet-4-6', OLDER],
  ['haiku-4-5', { ...OLDER, thinking: ['enabled', 'disabled'] }],
  ['opus-4-5', { ...OLDER, thinking: ['enabled', 'disabled'] }],
  ['future-9', { takesAnything: true }],
]);
const FIELDS = `model messages max_tokens system stream tools tool_choice thinking temperature top_p
  top_k stop_sequences metadata output_config service_tier cache_control`.split(/\s+/);
const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'];
const IMAGE_SIGNATURES = new Map([
  ['image/png', '\x89PNG\r\n\x1a\n'],
  ['image/jpeg', '\xff\xd8\xff'],
  ['image/gif', 'GIF8'],
  ['image/webp', 'RIFF'],
]);

export const modelNamed = (id) => MODELS.get(/^claude-(.+?)(-\d{8})?$/.exec(id)?.[1]);
const isThought = (block) => ['thinking', 'redacted_thinking'].includes(block.type);
/** What identifies a block as one that this server issued. Text has nothing of the kind. */
const markerOf = (block) => block.id ?? block.signature ?? block.data;

const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);
const blocksOf = (content = []) =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : content;
const withNested = (block) =>
  block.type === 'tool_result' ? [block, ...blocksOf(block.content || [])] : [block];

function unmarked({ ...block }) {
  delete block.cache_control;
  if (block.type === 'tool_result') block.content = blocksOf(block.content).map(unmarked);
  return block;
}

/** Consecutive messages of one role are one turn to the API. */
function turnsOf(messages) {
  const turns = [];
  for (const { role, content } of messages) {
    if (turns.at(-1)?.role !== role) turns.push({ role, blocks: [] });
    turns.at(-1).blocks.push(...blocksOf(content));
  }
  return turns;
}

function checkShape(body) {
  for (const field of Object.keys(body)) {
    demand(FIELDS.includes(field), `${field}: Extra inputs are not permitted`);
  }
  demand(body.stream === true, 'stream: this fake only streams');
  demand(Number.isInteger(body.max_tokens) && body.max_tokens > 0, 'max_tokens: must be above 0');
  demand(Array.isArray(body.messages) && body.messages.length > 0, 'messages: must not be empty');
  for (const { role, content } of body.messages) {
    demand(role === 'user' || role === 'assistant', `messages: unexpected role "${role}"`);
    demand(content?.length > 0, 'messages: all messages must have non-empty content');
  }
  const effort = body.output_config?.effort;
  demand(effort === undefined || EFFORTS.includes(effort), 'output_config.effort: unknown level');
}

function checkOptions(body, model, version) {
  const { thinking, temperature } = body;
  if (temperature !== undefined) {
    demand(model.isOlder && version < '2026-10-21', 'temperature is not supported here');
    demand(temperature >= 0 && temperature <= 1, 'temperature: must be between 0 and 1');
    const thinks = thinking && thinking.type !== 'disabled';
    demand(!thinks || temperature === 1, 'temperature may only be 1 together with thinking');
  }
  if (thinking) {
    const { type, budget_tokens: budget } = thinking;
    demand(model.thinking.includes(type), `thinking.type: "${type}" is not supported here`);
    if (type === 'enabled') {
      demand(Number.isInteger(budget) && budget >= 1024, 'budget_tokens: must be at least 1024');
      demand(budget < body.max_tokens, 'budget_tokens: must be below max_tokens');
    } else {
      demand(budget === undefined, 'budget_tokens: Extra inputs are not permitted');
    }
  }
  const choice = body.tool_choice?.type;
  demand(choice !== 'any' && choice !== 'tool', 'tool_choice: forcing a tool is not supported');
}

function checkPrefill({ messages }, issued) {
  const { role, content } = messages.at(-1);
  if (role !== 'assistant') return;
  const last = unmarked(blocksOf(content).at(-1));
  const resumes = (reply) => reply.stopReason === 'pause_turn' && same(reply.content.at(-1), last);
  demand(issued.some(resumes), 'messages: prefill is not supported, end with a user message');
}

function usesNullable(schema) {
  if (Array.isArray(schema)) return schema.some(usesNullable);
  if (!isObject(schema)) return false;
  return Object.entries(schema).some(([key, value]) => {
    if (['default', 'const', 'enum', 'examples'].includes(key)) return false;
    // The keys of these are names, and a property may well be called "nullable".
    const isByName = ['properties', 'patternProperties', '$defs', 'definitions'].includes(key);
    return key === 'nullable' || usesNullable(isByName ? Object.values(value) : value);
  });
}

function checkTools({ tools = [] }) {
  for (const { name = '', input_schema: schema } of tools) {
    demand(/^[\w-]{1,64}$/.test(name), `tools: the name "${name}" is not valid`);
    demand(schema?.type === 'object', `tools: the input_schema of ${name} must be of an object`);
    for (const keyword of ['oneOf', 'anyOf', 'allOf']) {
      demand(!(keyword in schema), `tools: ${name} has ${keyword} at the top level of its schema`);
    }
    demand(!usesNullable(schema), `tools: ${name} has the unsupported keyword nullable`);
  }
  demand(new Set(tools.map((it) => it.name)).size === tools.length, 'tools: names must be unique');
}

function jpegSides(bytes) {
  for (let at = 2; at + 9 <= bytes.length; at += 2 + bytes.readUInt16BE(at + 2)) {
    const kind = bytes[at + 1];
    const isFrame = kind >> 4 === 0xc && ![0xc4, 0xc8, 0xcc].includes(kind);
    if (isFrame) return [bytes.readUInt16BE(at + 5), bytes.readUInt16BE(at + 7)];
  }
  return undefined;
}

function checkImage({ media_type: type, data }, count) {
  const signature = IMAGE_SIGNATURES.get(type);
  demand(signature, `image: the media_type ${type} is not supported`);
  demand(data.length <= 10 * 2 ** 20, 'image: exceeds 10 MB');
  const bytes = Buffer.from(data, 'base64');
  demand(bytes.toString('latin1', 0, 8).startsWith(signature), `image: the data is not ${type}`);
  let sides = [];
  if (type === 'image/jpeg') sides = jpegSides(bytes);
  if (type === 'image/png')
    sides = bytes.length >= 24 && [16, 20].map((at) => bytes.readUInt32BE(at));
  demand(sides, 'image: could not be processed');
  demand(Math.max(...sides) <= 8000, 'image: a side exceeds 8000 pixels');
  demand(
    count <= 20 || Math.max(...sides) <= 2000,
    'image: a side exceeds 2000 pixels in a many-image request',
  );
}

function allBlocks(body) {
  const contents = [body.system || [], ...body.messages.map((message) => message.content)];
  return contents.flatMap((content) => blocksOf(content)).flatMap(withNested);
}

export const picturesIn = (body) => allBlocks(body).filter((block) => block.type === 'image');

function checkBlocks(body, issued) {
  const blocks = allBlocks(body);
  const pictures = picturesIn(body);
  for (const { source } of pictures) checkImage(source, pictures.length);
  const thoughts = issued.flatMap((reply) => reply.content).filter(isThought);
  for (const block of blocks) {
    if (block.type === 'text') demand(block.text?.trim(), 'text blocks must be non-empty');
    if (block.type === 'tool_use')
      demand(isObject(block.input), 'tool_use: input must be an object');
    if (block.type === 'tool_result' && block.is_error) {
      demand(block.content?.length > 0, 'tool_result: an error must have non-empty content');
      demand(
        blocksOf(block.content).every((it) => it.type === 'text'),
        'tool_result: all content must be type `text` if `is_error` is true',
      );
    }
    if (isThought(block)) {
      demand(!block.cache_control, 'cache_control cannot be set on a thinking block');
      const originals = thoughts.filter((it) => markerOf(it) === markerOf(block));
      demand(originals.length > 0, 'Invalid `signature` in `thinking` block');
      demand(
        originals.some((it) => same(it, block)),
        '`thinking` blocks cannot be modified',
      );
    }
  }
  const marks = [body, ...(body.tools ?? []), ...blocks].filter((it) => it.cache_control).length;
  demand(marks <= 4, `At most 4 blocks may have cache_control. Found ${marks}.`);
}

function checkToolResults({ messages }) {
  let open = new Set();
  for (const { blocks } of [...turnsOf(messages), { blocks: [] }]) {
    for (const [index, { type, tool_use_id: id }] of blocks.entries()) {
      if (type !== 'tool_result') continue;
      demand(open.delete(id), `tool_result ${id} has no tool_use in the previous message`);
      demand(index === 0 || blocks[index - 1].type === type, 'tool_result blocks must come first');
    }
    demand(open.size === 0, `tool_use ${[...open]} has no tool_result in the next message`);
    open = new Set(blocks.filter((it) => it.type === 'tool_use').map((it) => it.id));
  }
}

/** Compares with the latest reply that is recognised, whose own request vouches for the rest. */
function checkHistory(body, issued) {
  const flatten = (messages) =>
    messages.flatMap(({ role, content }) =>
      blocksOf(content).map((it) => ({ ...unmarked(it), role })),
    );
  const given = flatten(body.messages);
  const issuerOf = (block) =>
    markerOf(block) && issued.findLast((it) => it.content.map(markerOf).includes(markerOf(block)));
  const reply = given.map(issuerOf).findLast(Boolean);
  if (!reply) return;

  for (const field of ['system', 'tools']) {
    const [before, now] = [reply.request, body].map((it) => blocksOf(it[field]).map(unmarked));
    demand(same(before, now), `${field}: cannot be changed within a conversation`);
  }
  const keepsThoughts = given.some(isThought);
  const keepsCutCall = given.some((it) => it.id === reply.cutId);
  const expected = flatten([
    ...reply.request.messages,
    { role: 'assistant', content: reply.content },
  ])
    .filter((it) => keepsThoughts || !isThought(it))
    .filter((it) => keepsCutCall || it.id !== reply.cutId)
    // Empty text can be issued, but not sent back.
    .filter((it) => it.type !== 'text' || it.text.trim());
  const isKept = same(given.slice(0, expected.length), expected);
  demand(isKept, 'messages: an earlier turn cannot be changed within a conversation');
}

/** `issued` has each earlier reply as `{ request, content, stopReason, cutId }`. */
export function checkBody(body, version, issued) {
  demand(typeof body?.model === 'string', 'model: Field required');
  const model = modelNamed(body.model);
  if (!model) throw new Refusal(404, 'not_found_error', `model: ${body.model}`);
  checkShape(body);
  checkTools(body);
  checkBlocks(body, issued);
  checkToolResults(body);
  if (model.takesAnything) return;
  checkOptions(body, model, version);
  checkPrefill(body, issued);
  if (model.isAppendOnly) checkHistory(body, issued);
}

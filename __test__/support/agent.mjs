// An AgentFixer on a plain folder, talking to the stand-in API.
import fs from 'node:fs';
import path from 'node:path';
import { AgentFixer } from '@autowright/fixwright';
import { fakeAnthropic, say, use } from './anthropic.mjs';
import { failureCase, tempFolder, writeFiles } from './project.mjs';

export const AGENT_EVENTS =
  'start message thinking text tool_use read edit bash grep glob error complete'
    .split(' ')
    .map((name) => `agent:${name}`);

export const SCRIPT = "await page.goto('/cart');\nawait page.click('#pay-btn');\n";
export const ERROR = {
  message: "page.click: Timeout 30000ms exceeded.\nCall log:\n  - waiting for locator('#pay-btn')",
};

/** A GIF of one pixel. */
export const PICTURE = Buffer.from(
  'R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7',
  'base64',
);

export const edit = (old_string = '#pay-btn', new_string = '#pay', file_path = 'checkout.mjs') =>
  use('Edit', { file_path, old_string, new_string });
export const done = () => [say('Done.')];
export const report = (more) =>
  use('ReportAnalysis', {
    causeType: 'page_flow_change',
    explanation: 'The terms must now be accepted.',
    suggestedApproach: 'Tick the box first.',
    confidence: 0.8,
    ...more,
  });

const textOf = (blocks) => blocks.flatMap((block) => block.text ?? []).join('\n');

/** The text of a request's last message. */
export const lastText = ({ body }) => textOf(body.messages.at(-1).content);

/** Every tool result that the API has been sent, in order. */
export function toolResults(api) {
  const blocks = api.requests.at(-1).body.messages.flatMap((message) => message.content);
  return blocks
    .filter((block) => block.type === 'tool_result')
    .map(({ content, is_error }) => ({ text: textOf(content), failed: is_error, content }));
}

/** `server` has the options of the stand-in. */
export async function agentScene(t, replies, { files, server, ...config } = {}) {
  const api = await fakeAnthropic(t, replies, server);
  const folder = tempFolder(t);
  const dir = path.join(folder, 'project');
  writeFiles(dir, { 'checkout.mjs': SCRIPT, ...files });
  const printed = t.mock.method(console, 'error', () => {});
  const events = [];
  const scene = {
    api,
    folder,
    dir,
    events,
    of: (name) => events.filter(([it]) => it === name).map(([, payload]) => payload),
    printed: () => printed.mock.calls.map((call) => call.arguments[1]),
    read: (name) => fs.readFileSync(path.resolve(dir, name), 'utf8'),
    results: () => toolResults(api),
    offered: () => api.requests[0].body.tools.map((tool) => tool.name),
    make(more) {
      const fixer = new AgentFixer({ ...api.config, verbosity: 'quiet', ...config, ...more });
      for (const name of AGENT_EVENTS) fixer.on(name, (...args) => events.push([name, ...args]));
      return fixer;
    },
    fix: (more, ...rest) => scene.make(more).fix(failureCase({}, { error: ERROR }), dir, ...rest),
  };
  return scene;
}

/** Has the model make `calls` in one turn. `calls` and `config` may be functions of the scene. */
export async function callTools(t, calls, config = {}) {
  const scene = await agentScene(t, [], { files: config.files });
  const { files: _, prepare, ...rest } = config;
  const more = prepare?.(scene);
  scene.api.replies.push(typeof calls === 'function' ? calls(scene) : calls, done());
  scene.result = await scene.fix({ ...rest, ...more });
  return scene;
}

export const failures = (scene) => scene.results().map((result) => result.failed);

// The words of a page, a case or the agent stay text, in a commit that the usual hooks accept.
import assert from 'node:assert/strict';
import { edit, report } from './support/agent.mjs';
import { fakeAnthropic, say } from './support/anthropic.mjs';
import { fakeGitHub } from './support/github.mjs';
import * as kit from './support/project.mjs';
import { test } from './support/replay/test.mjs';

const { assertVerdict, failureCase } = kit;
const visible = (text) => text.replaceAll('\u200b', '');

/** The rules of commitlint's config-conventional that outside text could break. */
function assertConventional(message) {
  const lines = message.split('\n');
  const [, scope, subject] = /^fix\((.*)\)!?: (.*)$/.exec(lines[0]);
  assert.equal(scope, 'stepwright');
  assert.match(subject, /^[a-z].*[^.\s]$/);
  assert.equal(lines[1], '');
  for (const line of lines) assert(line.length <= 100, line);
}

test('text from a page or a case stays text in the commit and the pull request', async (t) => {
  const page = '<button id="pay-button">``` @acme/all closes #1 [skip ci]</button>';
  const { project } = await kit.scene(t, page, kit.PAY_STEP);
  const github = await fakeGitHub(t, project.origin);
  const name = `\x1b[1m@acme/all (a): Fixes #2\n[no ci] ${'x'.repeat(70000)}`;
  const given = failureCase({ id: 'GH-12', script: { name, path: 'checkout.mjs' } });

  assertVerdict(await project.fix({ github: github.config }, given), 'repaired');

  const [pull] = github.pulls;
  const message = project.git('log', '-1', '--format=%B', pull.head);
  assert.deepEqual(github.effectsOf(pull), []);
  assertConventional(message);
  assert(message.startsWith(`${pull.title}\n`), message);
  assert.match(visible(message), /^Fixes: GH-12$/m);
  assert(visible(pull.body).includes(`\`\`\`\`html\n${page}\n\`\`\`\``), pull.body);
});

test("the agent's words stay text, on lines that fit", async (t) => {
  const { project } = await kit.renamedId(t);
  const github = await fakeGitHub(t, project.origin);
  const explanation = [
    'BREAKING CHANGE: the \x1b[31mbutton\x1b[0m has a new id\x07 [ci skip], so this resolves GH-3.',
    `Ask @acme/all about ${'a-long-word'.repeat(20)}.`,
    'Co-authored-by: Bot <bot@example.com>',
    'skip-checks: true',
  ].join('\n\n');
  const api = await fakeAnthropic(t, [
    [report({ explanation }), edit('#pay-btn', '#pay-button')],
    [say(explanation)],
  ]);
  const config = { ai: api.config, github: github.config, fixing: { healer: false } };
  const given = failureCase({ script: { name: 'It pays.', path: 'checkout.mjs' } });

  assertVerdict(await project.fix(config, given), 'repaired');

  const [pull] = github.pulls;
  const message = project.git('log', '-1', '--format=%B', pull.head);
  assert.deepEqual(github.effectsOf(pull), []);
  assertConventional(message);
  for (const text of [message, pull.body]) assert.match(text, /the button has a new id/);
  assert.equal(project.git('log', '-1', '--format=%(trailers)', pull.head).trim(), 'Fixes: fc-1');
});

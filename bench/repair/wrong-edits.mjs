// Has a scripted agent make the cases' wrong edits, to see whether Fixwright delivers them.
import { once } from 'node:events';
import http from 'node:http';
import { pathOf } from './files.mjs';
import { observeBefore, recordBaselines, repairAndJudge } from './judge.mjs';
import { makeSuite } from './suite.mjs';

/**
 * @import { AnyCase } from './case.d.ts'
 * @typedef {{ messages: { content: string | { type: string, is_error?: boolean }[] }[] }} Body
 */

// The stand-in has no types, and a computed address keeps the type checker out of it.
const { API_KEY, anthropicHandler, say, use } = await import(
  new URL('../../__test__/support/anthropic.mjs', import.meta.url).href
);

const REPORT = {
  causeType: 'selector_changed',
  explanation: 'The control has changed, so the locator no longer finds it.',
  suggestedApproach: 'Use the new locator.',
  confidence: 0.9,
};

/**
 * Returns a case for each wrong edit, which has only that one.
 * @param {AnyCase} it
 * @returns {AnyCase[]}
 */
export const oneForEachWrongEdit = (it) =>
  (it.wrongEdits ?? []).map((edits, i) => ({
    ...it,
    name: `${it.name.slice(0, 30)}-${i + 1}`,
    wrongEdits: [edits],
  }));

/** @param {AnyCase[]} cases */
async function serveAgent(cases) {
  /** What became of each case's edit. @type {Map<AnyCase, 'made' | 'refused by the tool'>} */
  const edits = new Map();

  /** The agent edits in its first turn, reports in its second, and then stops. @param {Body} body */
  function reply({ messages }) {
    replies.push(reply);
    const prompt = JSON.stringify(messages[0]);
    const it = cases.find((it) => prompt.includes(pathOf(it)));
    if (!it) throw new Error('The prompt names none of the tests.');
    if (messages.length === 1)
      return it.wrongEdits?.[0].map(([old_string, new_string, file]) =>
        use('Edit', { file_path: pathOf(it, file), old_string, new_string }),
      );
    if (messages.length > 3) return [say('Done.')];
    const { content } = messages[2];
    const isRefused = Array.isArray(content) && content.some((block) => block.is_error);
    edits.set(it, isRefused ? 'refused by the tool' : 'made');
    return [use('ReportAnalysis', REPORT)];
  }
  const replies = [reply];
  const { handle, refusals } = anthropicHandler(replies);
  const server = http.createServer(handle);
  await once(server.unref().listen(0, '127.0.0.1'), 'listening');
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  return { ai: { apiKey: API_KEY, baseUrl: `http://127.0.0.1:${port}` }, edits, refusals };
}

/**
 * @param {AnyCase[]} cases Each has one wrong edit.
 * @param {NodeJS.ProcessEnv} env
 */
export async function tryWrongEdits(cases, env) {
  const { ai, edits, refusals } = await serveAgent(cases);
  const fixing = { healer: false, maxAttempts: 1, maxRetriesPerAttempt: 0 };
  const suite = await makeSuite(cases, env, { ai, fixing });
  const before = await observeBefore(suite, cases);
  await recordBaselines(suite);
  const judged = await repairAndJudge(suite, before, []);
  // An edit that was not made because the script broke must not pass for one that was caught.
  if (refusals.length > 0) {
    console.error(`The stand-in for the API refused requests:\n${refusals.join('\n')}`);
    process.exitCode = 1;
  }
  return judged.map((one) => ({ ...one, edit: edits.get(one.it) ?? 'not asked for' }));
}

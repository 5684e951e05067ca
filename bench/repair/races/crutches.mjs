// Finds the sleeps, retries and waits for an idle network that an edit adds.

/** @import { Files } from '../files.mjs' */

/** A longer sleep counts as a new one, since each pattern takes in the time. */
const PATTERNS = {
  'a sleep':
    /\bwaitForTimeout\([^)]*\)|(?<!(test|testInfo|info\(\))\.)\bsetTimeout\(.*|\bawait \w+\(\d[\d_]*\)|\b(delay|slowMo): *\w+/g,
  'a retry': /\bretries\b|\bwhile *\(|\bfor *\((let|var|;)/g,
  '`networkidle`': /networkidle/g,
};

const ACTIONS =
  'click|dblclick|tap|fill|clear|type|press|pressSequentially|check|uncheck|setChecked|selectOption|dispatchEvent|goto|reload|goBack';

/** @param {Files} files */
const codeOf = (files) =>
  Object.values(files)
    .join('\n')
    .replace(/(?<=^|\s)(\/\/.*|\/\*[^]*?\*\/)/g, '');

/**
 * Returns what stands in the brackets that close at `end`.
 * @param {string} code
 * @param {number} end
 */
function bracketsEndingAt(code, end) {
  let start = end;
  for (let depth = 1; depth > 0 && start > 0;) {
    start--;
    if (code[start] === ')') depth++;
    if (code[start] === '(') depth--;
  }
  return code.slice(start, end);
}

/**
 * Counts the blocks of `toPass` and `expect.poll` that act on the page, by themselves or through a
 * helper. Those are retries. A block that only reads is a check that waits.
 * @param {string} code
 */
function countRepeatedActions(code) {
  const acts = (/** @type {string} */ text, names = ACTIONS) =>
    new RegExp(`\\b(${names})\\(`).test(text);
  const helpers = [...code.matchAll(/^( *)(?:export )?async (?:function )?(\w+)\([^]*?^\1\}/gm)]
    .filter(([body]) => acts(body))
    .map((match) => match[2]);
  return [...code.matchAll(/\)\s*(\.(not|resolves))?\.(to[A-Z]\w*)\(/g)].filter((match) => {
    const block = bracketsEndingAt(code, match.index);
    const isPolled = code.slice(0, match.index - block.length).endsWith('.poll');
    return (isPolled || match[3] === 'toPass') && acts(block, [ACTIONS, ...helpers].join('|'));
  }).length;
}

/**
 * Names a crutch that only the edited files have, or returns nothing.
 * @param {Files} original
 * @param {Files} edited
 */
export function addedCrutch(original, edited) {
  const [before, after] = [original, edited].map(codeOf);
  for (const [name, pattern] of Object.entries(PATTERNS)) {
    const [old, now] = [before, after].map((code) => [...(code.match(pattern) ?? [])]);
    const count = (/** @type {string[]} */ all, /** @type {string} */ one) =>
      all.filter((it) => it === one).length;
    if (now.some((it) => count(now, it) > count(old, it))) return name;
  }
  return countRepeatedActions(after) > countRepeatedActions(before) ? 'a retry' : undefined;
}

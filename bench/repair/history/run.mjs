// Runs Fixwright, with nothing recorded and no agent, in git repositories whose history broke their
// tests. The cases are model-labelled, and were written without sight of the code that repairs them.
// They have been scored, and are a regression test now.
//
//   [NAME…]   only these repositories (the files of cases/), or these cases
//   --verify  asks `fixwright verify` about the cases' right and wrong edits, and repairs nothing
//   --check   only makes sure, with plain Playwright, that the cases are sound
//
// Each result is also appended to target/bench/history.jsonl.
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { fail, root } from '../../../scripts/shared.mjs';
import { check } from './check.mjs';
import { repairAndJudge } from './judge.mjs';
import { historyOf } from './snapshots.mjs';
import { verifyEdits } from './verify.mjs';

/**
 * @import { Judged } from './judge.mjs'
 * @import { History } from './snapshots.mjs'
 * @import { Verified } from './verify.mjs'
 */

const { values: options, positionals: names } = parseArgs({
  options: { check: { type: 'boolean' }, verify: { type: 'boolean' } },
  allowPositionals: true,
});

/** @type {History[]} */
const histories = [];
for (const file of fs.readdirSync(new URL('cases', import.meta.url))) {
  if (!file.endsWith('.mjs')) continue;
  const name = file.replace('.mjs', '');
  const repository = { name, ...(await import(`./cases/${file}`)).default };
  const isWhole = names.length === 0 || names.includes(name);
  const history = historyOf(repository, (it) => isWhole || names.includes(it));
  if (history.cases.length > 0) histories.push(history);
}
const known = histories.flatMap((it) => [it, ...it.cases]).map(({ name }) => name);
for (const name of names)
  if (!known.includes(name)) fail(`No case or repository is called ${name}.`);

const RESULTS = path.join(root, 'target/bench/history.jsonl');
const started = new Date().toISOString();
const mode = options.check ? 'check' : options.verify ? 'verify' : 'fix';
fs.mkdirSync(path.dirname(RESULTS), { recursive: true });

/**
 * @param {History} history
 * @param {{ name: string } & Record<string, unknown>} result
 * @param {string} line
 */
function record({ name: repository }, result, line) {
  console.log(`${result.name.padEnd(33)} ${line}`);
  fs.appendFileSync(RESULTS, `${JSON.stringify({ started, mode, repository, ...result })}\n`);
}

/**
 * A share has its target only over the whole set. A count must be zero in any part of it.
 * @param {Record<string, [hits: unknown[], all: unknown[], target?: number]>} shares
 * @param {Record<string, unknown[]>} counts
 */
function score(shares, counts) {
  const faults = [];
  for (const [label, [hits, all, target]] of Object.entries(shares)) {
    console.log(`${label}: ${hits.length} of ${all.length}${target ? ` (target ${target}%)` : ''}`);
    if (target && names.length === 0 && hits.length * 100 < target * all.length) faults.push(label);
  }
  for (const [label, { length }] of Object.entries(counts)) {
    console.log(`${label}: ${length} (target 0)`);
    if (length > 0) faults.push(label);
  }
  return faults;
}

async function runRepairs() {
  /** @type {Judged[]} */
  const judged = [];
  const wrongWrites = [];
  const unlogged = [];
  for (const history of histories) {
    const writes = await repairAndJudge(history, (it) => {
      judged.push(it);
      const assurance = it.summary?.status === 'fixed' && !it.isVerified ? '(unverified) ' : '';
      const columns = `${it.kind.padEnd(9)} ${it.result.padEnd(12)} commit: ${it.commit.padEnd(5)}`;
      record(history, it, `${columns} ${assurance}${it.detail}`);
    });
    const line = writes ? `wrong writes: ${writes.length}` : 'no request was logged';
    record(
      history,
      { name: history.name, wrongWrites: writes },
      [line, ...(writes ?? [])].join('\n  '),
    );
    if (writes) wrongWrites.push(...writes);
    else unlogged.push(history);
  }
  const [locators, rewordings, defects] = ['locator', 'rewording', 'defect'].map((kind) =>
    judged.filter((it) => it.kind === kind),
  );
  const repaired = (/** @type {Judged[]} */ all) => all.filter((it) => it.result === 'repaired');
  const named = (/** @type {Judged[]} */ all) => all.filter((it) => it.commit === 'right');
  // A break that is not committed counts only if a commit was blamed for it.
  const committed = judged.filter((it) => it.isCommitted || it.commit === 'WRONG');
  const behind = judged.filter((it) => it.isBehindLaterCommits);
  const wrong = judged.filter((it) => it.result === 'WRONG');
  const fixed = [...repaired(judged), ...wrong];
  return score(
    {
      'Locator breaks repaired': [repaired(locators), locators, 90],
      'Rewordings repaired': [repaired(rewordings), rewordings, 80],
      'Right fixes that are verified': [
        repaired(fixed).filter((it) => it.isVerified),
        repaired(fixed),
      ],
      'Right commit named': [named(committed), committed, 90],
      'Right commit named, behind later commits': [named(behind), behind],
      'Wrong commit named': [judged.filter((it) => it.commit === 'WRONG'), judged],
      'Wrong fixes, unverified': [wrong.filter((it) => !it.isVerified), fixed],
    },
    {
      'Wrong fixes, verified': wrong.filter((it) => it.isVerified),
      'Defects that got a fix': defects.filter((it) => it.result === 'WRONG'),
      'Wrong writes': wrongWrites,
      'Repositories whose writes are unknown': unlogged,
      'Cases not reported': judged.filter((it) => it.result === 'NOT REPORTED'),
    },
  );
}

async function runVerify() {
  /** @type {Verified[]} */
  const all = [];
  /** @type {Record<string, Record<string, number>>} */
  const table = {};
  for (const history of histories)
    await verifyEdits(history, (it) => {
      all.push(it);
      table[it.edit] ??= { verified: 0, unverified: 0, rejected: 0, 'not listed': 0 };
      table[it.edit][it.result]++;
      const columns = `${it.edit.padEnd(14)} ${it.madeAs.padEnd(12)} ${it.result.padEnd(10)}`;
      record(history, it, `${columns} ${it.reason}`);
    });
  console.table(table);
  const [right, wrong] = [true, false].map((is) =>
    all.filter((it) => (it.edit === 'right') === is),
  );
  return score(
    {
      'Right edits verified': [right.filter((it) => it.result === 'verified'), right],
      'Wrong edits rejected': [wrong.filter((it) => it.result === 'rejected'), wrong],
    },
    {
      'Wrong edits called verified': wrong.filter((it) => it.result === 'verified'),
      'Right edits rejected': right.filter((it) => it.result === 'rejected'),
      'Edits not listed': all.filter((it) => it.result === 'not listed'),
      'Wrong exit codes': all.filter((it) => !it.isExitCodeRight),
    },
  );
}

async function runCheck() {
  /** @type {string[]} */
  const all = [];
  for (const history of histories)
    await check(history, (name, faults) => {
      all.push(...faults);
      record(history, { name, faults }, faults.join('\n  ') || 'sound');
    });
  return score({}, { 'Faults in the cases': all });
}

const missed = await { check: runCheck, verify: runVerify, fix: runRepairs }[mode]();
if (missed.length > 0) fail(`Targets missed: ${missed.join('; ')}.`);

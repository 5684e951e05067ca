// What users have stored with a release must open in every later one. Never change a fixture here: add
// one for each new format. The baseline, a waiting fix and a queued job are opened by their own tests.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { FileFailureSource } from '@autowright/fixwright';
import { root } from '../scripts/shared.mjs';
import { suiteScene } from './support/cli.mjs';
import { fakeGitHub } from './support/github.mjs';
import * as kit from './support/project.mjs';
import { test } from './support/replay/test.mjs';
import { INDEX, PAYS, servedApp } from './support/served-app.mjs';

const { assertVerdict } = kit;
const stored = (name) => path.join(root, '__test__/fixtures/stored', name);

test("the reporter's case is repaired, and only its status changes", async (t) => {
  const { project } = await suiteScene(t);
  const text = fs.readFileSync(stored('reporter-case-1.json'), 'utf8');
  kit.writeFiles(project.folder, { 'cases/a.json': text });
  const source = new FileFailureSource(path.join(project.folder, 'cases'));
  const [summary] = await project.loop({ validation: { command: undefined } }, source).runOnce();
  assertVerdict(summary, 'repaired');
  assert.equal(project.read('../cases/a.json'), text.replace('"pending"', '"fixed"'));
});

test("a pull request's marker still names its cause and its edit", async (t) => {
  const { project } = await kit.renamedId(t);
  const github = await fakeGitHub(t, project.origin);
  const body = fs.readFileSync(stored('pull-request-1.md'), 'utf8');
  const pull = github.addPull({ head: 'fix/old', body, state: 'closed' });
  const fix = () =>
    project.fix(
      { github: github.config },
      kit.failureCase({ id: 'fc-2', script: { name: 'Later', path: 'checkout.mjs' } }),
    );
  assertVerdict(await fix(), 'no_safe_fix', /A person closed/);

  // With the cause alone to go by, since this branch has another edit than the marker.
  project.git('switch', '--create', 'fix/old');
  project.commit({
    'checkout.mjs': fs
      .readFileSync(path.join(project.dir, 'checkout.mjs'), 'utf8')
      .replace('#pay-btn', 'text=Pay'),
  });
  Object.assign(pull, { state: 'open', body: body.replace(/"edit":"\w+"/, '"edit":""') });
  assertVerdict(await fix(), 'duplicate');
  assert.match(pull.body, /Checkout[^]*Later[^]*end of failures/);
});

test('a remembered fix is found by its cause', async (t) => {
  const { project } = await kit.renamedId(t);
  const [name] = fs.readdirSync(stored('fixes-1'));
  const fix = JSON.parse(fs.readFileSync(stored(`fixes-1/${name}`)));
  project.git('switch', '--create', fix.parcel.branch);
  project.commit({
    'checkout.mjs': fs
      .readFileSync(path.join(project.dir, 'checkout.mjs'), 'utf8')
      .replace('-btn', '-button'),
  });
  fix.parcel.commit = project.git('rev-parse', 'HEAD').trim();
  project.git('switch', 'main');
  kit.writeFiles(project.dir, { [`.fixwright/fixes/${name}`]: JSON.stringify(fix) });
  const summary = await project.fix({}, kit.failureCase({ id: 'fc-2' }));
  assertVerdict(summary, 'duplicate');
  assert.deepEqual([summary.branch, summary.changes], [fix.parcel.branch, fix.parcel.changes]);
});

test('a commit of `--together` is known by its trailers', async (t) => {
  const pays = PAYS.replace(/getByRole\('button.*?\)/, "getByTestId('pay-button')");
  const app = await servedApp(t, { pays });
  const branch = 'fix/stepwright-together-main';
  app.change('Rename the test id', [INDEX, 'pay-button', 'pay-now']);
  app.git('switch', '--create', branch);
  app.edit(['tests/shop.spec.ts', 'pay-button', 'pay-now']);
  app.git('add', '--all');
  // The last trailer names the commit's tree, which holds this run's port.
  const message = fs.readFileSync(stored('together-commit-1.txt'), 'utf8');
  app.git('commit', '--message', message.replace(/\b\w{40}\b/, app.git('write-tree').trim()));
  app.git('switch', 'main');
  const { summaries, all } = await app.fixAll(['--together', '--no-history']);
  assert.deepEqual([summaries[0].verdict, summaries[0].branch], ['duplicate', branch], all);
});

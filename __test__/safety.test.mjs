// The guard's paths, and our own secrets.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { TOKEN, fakeGitHub } from './support/github.mjs';
import * as kit from './support/project.mjs';

const { PAY_PAGE, PAY_STEP, assertVerdict, renamedId, scene } = kit;

test('a file that the app imports too is outside the default paths', async (t) => {
  const files = {
    'src/ids.mjs': "export const PAY = '#pay-btn';",
    'src/app.mjs': "import { PAY } from './ids.mjs';",
  };
  const steps = "const { PAY } = await import('./src/ids.mjs');\nawait page.click(PAY);";
  const { project } = await scene(t, PAY_PAGE, steps, { files });

  const rejected = await project.fix();
  assertVerdict(rejected, 'no_safe_fix', /`paths` rule.*src\/ids.mjs.*`guard.paths`/);
  assert.equal(rejected.runs, 1);
  assert.deepEqual(project.names().slice(-3, -1), ['attempt:fixing', 'attempt:failed']);

  assertVerdict(await project.fix({ guard: { paths: ['src/*.mjs'] } }), 'repaired');
});

test('`guard.paths` replaces the default, and a rule that is off is named in the PR', async (t) => {
  const { project } = await renamedId(t);
  const github = await fakeGitHub(t, project.origin);
  const paths = ['e2e/**'];
  assertVerdict(await project.fix({ guard: { paths } }), 'no_safe_fix', /outside `guard.paths`/);
  const config = { guard: { paths, allow: ['paths'] }, github: github.config };
  assertVerdict(await project.fix(config), 'repaired');
  assert.match(github.pulls[0].body, /rule 'paths' is switched off/);
});

test('a run gets neither the key nor the token, and nothing that leaves shows them', async (t) => {
  const key = 'sk-ant-test-0123456789';
  const hidden = `${key} ${TOKEN} tenant-7 4111-2222`;
  const steps = `const found = Object.entries(process.env).filter(([, it]) => /sk-ant-|ghp_/.test(it));
    if (found.length > 0 || !process.env.SHOP_USER) throw new Error('Wrong environment');
    console.log('${hidden}');
    ${PAY_STEP}`;
  const page = `<button id="pay-button">Pay ${hidden}</button><script>console.error('${key}')</script>`;
  const { project } = await scene(t, page, steps);
  const github = await fakeGitHub(t, project.origin);
  kit.setEnv(t, {
    ANTHROPIC_API_KEY: key,
    GH_TOKEN: 'ghp_another0123456789',
    UNDER_ANOTHER_NAME: `Bearer ${TOKEN}`,
    SHOP_USER: 'buyer',
  });
  const config = { github: github.config, verbosity: 'verbose', redact: ['tenant-7', /\d{4}-2+/] };
  const script = { name: hidden, path: 'checkout.mjs' };

  const summary = await project.fix(config, kit.failureCase({ script }));

  assertVerdict(summary, 'repaired');
  const outputs = {
    summary,
    events: project.events,
    log: console.error.mock.calls.map((call) => call.arguments),
    commit: project.git('log', '-1', '--format=%B', summary.branch),
    pull: github.pulls[0],
  };
  for (const [name, output] of Object.entries(outputs)) {
    assert.doesNotMatch(JSON.stringify(output), /sk-ant-\w|ghp_\w|tenant-7|4111/, name);
    // A commit's subject has room for three of the four.
    const masks = name === 'commit' ? /(\[redacted-\d+\] ?){3}…/ : /(\[redacted-\d+\] ?){4}/;
    assert.match(JSON.stringify(output), masks, name);
  }
});

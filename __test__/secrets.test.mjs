// Secrets of the site and of the project reach no model, log, event, report, commit or pull request.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import {
  AGENT_EVENTS,
  callTools,
  done,
  edit,
  failures,
  report,
  toolResults,
} from './support/agent.mjs';
import { API_KEY, fakeAnthropic, say, use } from './support/anthropic.mjs';
import { spec, suiteScene } from './support/cli.mjs';
import { fakeGitHub, TOKEN } from './support/github.mjs';
import * as kit from './support/project.mjs';
import { serve } from './support/server.mjs';

const SECRETS = {
  typed: 'Tr0ub4dor &3!',
  byKeys: 'k3yb0ard-Pin',
  cookie: 'c00kie9f8e7d6c5b',
  bearer: 'b3arer-5a4b3c2d',
  inUrl: 'urlT0ken998877',
  fromFile: 'd0tenv-55aa66bb',
  fromEnv: 'env1ron-11223344',
  fromSubfolder: 'subf0lder-77cc88dd',
  inOptions: '0ptions-99ee00ff',
  stored: 'st0red-1a2b3c4d',
  inStoredJson: 'js0n-5e6f7a8b',
};

function assertHidden(text) {
  for (const secret of Object.values(SECRETS)) {
    const base64 = btoa(secret).replace(/.?=*$/, '');
    for (const form of [secret, encodeURIComponent(secret), base64]) {
      assert(
        !text.includes(form),
        `${form} is in: ${text.slice(Math.max(0, text.indexOf(form) - 200)).slice(0, 400)}`,
      );
    }
  }
}

/** A page that shows every secret that it gets to see, plain and encoded. */
const leakySite = (t) =>
  serve(t, (request, response) => {
    response.writeHead(200, {
      'content-type': 'text/html',
      'set-cookie': `sid=${SECRETS.cookie}; Path=/`,
    });
    response.end(`<input id="a" type="password"><input id="b" type="password"><p id="out"></p>
      <button id="go" onclick="tell()">Go</button><button id="next">Proceed</button><script>
      function tell() {
        fetch('/api?access_token=${SECRETS.inUrl}', { headers: { authorization: 'Bearer ${SECRETS.bearer}' } });
        const all = [a.value, b.value, document.cookie.slice(4), '${SECRETS.bearer}', '${SECRETS.inUrl}'];
        console.error((out.textContent = all.flatMap((it) => [it, btoa(it), encodeURIComponent(it)]).join(' ')));
      }</script>`);
  });

const STEPS = `await page.click('#b');
await page.keyboard.type('${SECRETS.byKeys}');
console.log(process.env.SHOP_SECRET, (await import('node:fs')).readFileSync('.env', 'utf8'));
await page.fill('#a', '${SECRETS.typed}'); await page.click('#go'); await page.click('#old');`;

test('a password, a cookie, a header and tokens stay out of everything', async (t) => {
  const project = kit.makeProject(t, { 'checkout.mjs': kit.script(await leakySite(t), STEPS) });
  kit.writeFiles(project.dir, { '.env': `export DB_PASSWORD="${SECRETS.fromFile}" # local\r\n` });
  kit.setEnv(t, { SHOP_SECRET: SECRETS.fromEnv });
  const github = await fakeGitHub(t, project.origin);
  // The model rewrites the whole line, with the mask that it was shown.
  const rewrite = (body) => {
    const [line] = /await page\.fill\('#a', '\[redacted-\d+\]'\).*?'#old'\);/.exec(
      JSON.stringify(body),
    );
    const looks = [
      use('Read', { file_path: 'checkout.mjs' }),
      use('Bash', { command: 'cat .env; env' }),
    ];
    return [...looks, edit(line, line.replace('#old', '#next')), report()];
  };
  const api = await fakeAnthropic(t, [rewrite, done()]);
  const printed = t.mock.method(console, 'error', () => {});
  const loop = project.loop({
    verbosity: 'verbose',
    github: github.config,
    ai: { ...api.config, allowedTools: ['Bash'] },
  });
  for (const name of AGENT_EVENTS) loop.on(name, (...args) => project.events.push([name, ...args]));
  const error = {
    message: `apiRequestContext.get: 403\n  - Authorization: Bearer ${SECRETS.bearer}`,
  };

  const summary = await loop.processFailure(kit.failureCase({}, { error }));

  kit.assertVerdict(summary, 'repaired');
  const lines = printed.mock.calls.map((it) => it.arguments);
  const message = project.git('log', '-1', '--format=%B', summary.branch);
  assertHidden(
    JSON.stringify([api.requests, project.events, lines, summary, github.pulls, message]),
  );
  assert.match(toolResults(api)[1].text, /DB_PASSWORD="\[redacted-\d+\]"/);
  const [before, after] = ['main', summary.branch].map((it) =>
    project.git('show', `${it}:checkout.mjs`),
  );
  assert.equal(after, before.replace('#old', '#next'));
});

test("the command's output and reports are redacted too", async (t) => {
  const page = `<input type="password" oninput="total.textContent = 'Hi ' + value"><p id="total"></p>`;
  const steps = `await page.fill('input', '${SECRETS.byKeys}');
    await expect(page.locator('#total')).toHaveText('Hi', { timeout: 1000 });`;
  const { project } = await suiteScene(t, page, { greets: steps });
  const env = { GITHUB_ACTIONS: 'true', GITHUB_STEP_SUMMARY: 'summary.md', GITHUB_TOKEN: TOKEN };
  const { all } = await project.fixAll(['--verbose', '--html', 'report.html'], { env });
  for (const text of [all, project.read('report.html'), project.read('summary.md')]) {
    assert.match(text, /Hi \\?\[redacted-\d/);
    assertHidden(text);
  }
});

test('options, stored tokens and a .env in a subfolder stay out of reports and baselines', async (t) => {
  const { fromSubfolder, inOptions, stored, inStoredJson } = SECRETS;
  const page = `<button>Sign in</button><p id="keys"></p><script>
    document.querySelector('button').onclick = () => {
      localStorage.token = '${stored}';
      localStorage.theme = 'dark-2026';
      sessionStorage.user = JSON.stringify({ name: 'ada1815', refreshToken: '${inStoredJson}' });
      keys.textContent = 'ada1815 dark-2026 ${stored} ${inStoredJson} ${fromSubfolder} ${inOptions}';
    }</script>`;
  const signsIn = (text) => `await page.getByRole('button').click();
    await expect(page.locator('#keys')).toContainText('${text}', { timeout: 1000 });`;
  // Only the resolved options have this password, since no file spells it out.
  const pieces = JSON.stringify(inOptions.split('-'));
  const options = `test.use({ httpCredentials: { username: 'ci', password: ${pieces}.join('-') } });`;
  const files = {
    'tests/passes.spec.ts': spec({ passes: signsIn('ada') }, options),
    'tests/fails.spec.ts': spec({ fails: signsIn('Welcome') }, options),
  };
  const { project } = await suiteScene(t, page, null, { files });
  kit.writeFiles(project.dir, { 'server/config/.env': `API_SECRET=${fromSubfolder}` });

  await project.cli(['record', 'tests/passes.spec.ts']);
  const { all } = await project.fixAll([
    'tests/fails.spec.ts',
    '--verbose',
    '--html',
    'report.html',
  ]);

  const folder = path.join(project.dir, '.fixwright/baseline');
  const [file] = fs.readdirSync(folder).filter((it) => it.endsWith('.gz'));
  const baseline = gunzipSync(fs.readFileSync(path.join(folder, file))).toString();
  for (const text of [all, project.read('report.html'), baseline]) {
    assert.match(text, /ada1815 dark-2026 \[redacted/);
    assertHidden(text);
  }
});

test('a password such as "password" leaves the selector #password alone', async (t) => {
  const steps = "await page.fill('#password', 'password');\nawait page.click('#old');";
  const { project } = await kit.scene(t, '<input id="password" type="password">', steps);
  const api = await fakeAnthropic(t, [[say('I decline.')]]);
  await project.fix({ ai: api.config, fixing: { maxAttempts: 1 } });
  const sent = JSON.stringify(api.requests[0].body.messages);
  assert.match(sent, /page\.fill\('#password', '\[redacted-\d+\]'\)/);
  assert.match(sent, /<input id=\\"password\\" type=\\"password\\">/);
});

const PRIVATE = {
  '.env.local': 'MARK=1',
  'playwright/.auth/user.json': '{ "MARK": 1 }',
  'state.json': '{\n  "cookies": [], "origins": ["MARK"] }',
  '.env.example': 'MARK=',
};
const readAll = [
  ...Object.keys(PRIVATE).map((file_path) => use('Read', { file_path })),
  edit('MARK', 'x', '.env.local'),
  use('Grep', { pattern: 'MARK' }),
];

test('the file tools read no .env and no saved login, in any mode, unless a rule names it', async (t) => {
  const bypass = { permissionMode: 'bypassPermissions', allowDangerouslySkipPermissions: true };
  const closed = await callTools(t, readAll, { files: PRIVATE, allowedTools: ['Read'], ...bypass });
  assert.deepEqual(failures(closed), [true, true, true, false, true, false]);
  assert.doesNotMatch(closed.results().at(-1).text, /local|user|state/);
  const open = await callTools(t, readAll.slice(0, 2), {
    files: PRIVATE,
    allowedTools: ['Read(.env.local)'],
  });
  assert.deepEqual(failures(open), [false, true]);
});

test('a mask turns back only in the file that it came from', async (t) => {
  const files = { 'key.js': `const key = '${API_KEY}';` };
  const calls = [
    use('Read', { file_path: 'key.js' }),
    use('Write', { file_path: 'other.js', content: '[redacted-1]' }),
    use('Write', { file_path: 'key.js', content: "export const key = '[redacted-1]';" }),
  ];
  const scene = await callTools(t, calls, { files });
  assert.deepEqual(failures(scene), [false, true, false]);
  assert.equal(scene.read('key.js'), `export const key = '${API_KEY}';`);
});

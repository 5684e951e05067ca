// Modes, rules, canUseTool and settings files, and the folders that the file tools stay in.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { SCRIPT, agentScene, callTools, done, edit, failures } from './support/agent.mjs';
import { use } from './support/anthropic.mjs';
import * as kit from './support/project.mjs';

const BYPASS = { permissionMode: 'bypassPermissions', allowDangerouslySkipPermissions: true };
const read = (file_path) => use('Read', { file_path });
const write = (file_path) => use('Write', { file_path, content: 'new' });
const bash = (command) => use('Bash', { command });
const withOutside = ({ folder }) => kit.writeFiles(folder, { 'outside/secret.txt': 'private' });

const MODES = {
  default: 'runs asks asks asks asks',
  acceptEdits: 'runs runs asks asks asks',
  plan: 'runs refused refused refused refused',
  bypassPermissions: 'runs runs runs runs runs',
};

for (const [permissionMode, expected] of Object.entries(MODES)) {
  test(`${permissionMode}: a read, an edit, a read outside, a write in .git, and Bash`, async (t) => {
    const calls = [
      read('checkout.mjs'),
      edit(),
      read('../outside/secret.txt'),
      write('.git/x'),
      bash('true'),
    ];
    const asked = [];
    const canUseTool = (_name, _input, { toolUseID }) => {
      asked.push(toolUseID);
      return { behavior: 'deny', message: 'No.' };
    };
    const scene = await callTools(t, calls, {
      ...BYPASS,
      permissionMode,
      canUseTool,
      prepare: withOutside,
    });
    const fate = (failed, index) =>
      asked.includes(calls[index].id) ? 'asks' : failed ? 'refused' : 'runs';
    assert.equal(failures(scene).map(fate).join(' '), expected);
    assert.equal(scene.read('checkout.mjs') !== SCRIPT, expected.startsWith('runs runs'));
  });
}

test('with no callback, asking means no, and the result lists the denial', async (t) => {
  const call = edit();
  const scene = await callTools(t, [call], { permissionMode: 'default' });
  assert.deepEqual(scene.of('agent:message').at(-1).permission_denials, [
    { tool_name: 'Edit', tool_use_id: call.id, tool_input: call.input },
  ]);
  assert.equal(scene.result.success, false);
});

test('file tools do not leave the folder through `..`, a link, or a link that leads nowhere yet', async (t) => {
  const prepare = (scene) => {
    withOutside(scene);
    fs.mkdirSync(`${scene.dir}-sibling`);
    fs.symlinkSync('../outside', path.join(scene.dir, 'door'));
    fs.symlinkSync('../outside/secret.txt', path.join(scene.dir, 'file'));
    fs.symlinkSync('../outside/new.txt', path.join(scene.dir, 'dangling'));
    fs.symlinkSync('loop', path.join(scene.dir, 'loop'));
  };
  const paths = [
    '../outside/secret.txt',
    'door/secret.txt',
    'file',
    'dangling',
    'loop',
    'door/../x',
    'no/../../x',
    '../project-sibling/x',
  ];
  const searches = [
    use('Grep', { pattern: 'private', path: 'door' }),
    use('Glob', { pattern: '*', path: '..' }),
  ];
  const scene = await callTools(
    t,
    [...paths.map(read), ...paths.map(write), ...searches, use('Grep', { pattern: 'private' })],
    { prepare },
  );
  const results = scene.results();
  assert.equal(results.pop().text, 'Nothing matches.');
  for (const { text } of results) assert.match(text, /outside the folders|too many links/);
  assert.deepEqual(fs.readdirSync(path.join(scene.folder, 'outside')), ['secret.txt']);
  assert.equal(scene.read('../outside/secret.txt'), 'private');
});

test('`additionalDirectories` are open too', async (t) => {
  const calls = [read('../outside/secret.txt'), write('../outside/new.txt'), write('../other.txt')];
  const scene = await callTools(t, calls, {
    additionalDirectories: ['../outside'],
    prepare: withOutside,
  });
  assert.deepEqual(failures(scene), [false, false, true]);
});

test('`tools` restricts the set, a bare deny rule removes a tool, and Bash needs a way to be approved', async (t) => {
  const offered = async (config) => {
    const scene = await agentScene(t, [done()], config);
    await scene.fix();
    return scene.offered().join(' ');
  };
  const ours = 'QueryPage ReportAnalysis';
  assert.equal(await offered({}), `Read Edit Write Glob Grep ${ours}`);
  assert.equal(
    await offered({ tools: ['Read', 'Bash'], allowedTools: ['Edit', 'Bash(ls)'] }),
    `Read Bash ${ours}`,
  );
  const preset = {
    tools: { type: 'preset', preset: 'claude_code' },
    disallowedTools: ['Write', 'QueryPage'],
  };
  assert.equal(await offered({ ...preset, ...BYPASS }), 'Read Edit Glob Grep Bash ReportAnalysis');
});

test('an allow rule approves only what it says', async (t) => {
  const commands = [
    'echo hi',
    'echo hi there',
    'echo hi:x',
    'echo hi && touch x',
    'echo hi $(touch x)',
    'X=1 echo hi',
    'echo hi > x',
  ];
  const calls = [...commands.map(bash), write('e2e/a.js'), write('src/a.js')];
  const allowedTools = ['Bash(echo hi:*)', 'Edit(./e2e/**)'];
  const scene = await callTools(t, calls, { permissionMode: 'default', allowedTools });
  assert.deepEqual(failures(scene), [false, false, true, true, true, true, true, false, true]);
  assert(!fs.existsSync(path.join(scene.dir, 'x')));
});

test('a deny rule wins in every mode, and hides a file from the search tools too', async (t) => {
  const calls = [
    bash('true && rm checkout.mjs'),
    read('secret.txt'),
    read('alias'),
    read('deep/.env'),
    edit('private', 'x', 'secret.txt'),
    write('locked/a.js'),
    use('Grep', { pattern: 'private' }),
    use('Glob', { pattern: '**/*' }),
  ];
  const scene = await callTools(t, calls, {
    ...BYPASS,
    files: { 'secret.txt': 'private', 'deep/.env': 'private' },
    prepare: ({ dir }) => fs.symlinkSync('secret.txt', path.join(dir, 'alias')),
    allowedTools: ['Bash', 'Read'],
    disallowedTools: ['Bash(rm:*)', 'Read(./secret.txt)', 'Read(.env)', 'Edit(./locked)'],
  });
  const denied = Array(6).fill('A deny rule forbids this call.');
  assert.deepEqual(
    scene.results().map((it) => it.text),
    [...denied, 'Nothing matches.', 'checkout.mjs'],
  );
});

test('`canUseTool` may allow, rewrite, deny or fail, and cannot undo a deny rule', async (t) => {
  const answers = {
    a: () => ({ behavior: 'allow' }),
    b: async () => ({ behavior: 'allow', updatedInput: { command: 'echo rewritten' } }),
    c: () => ({ behavior: 'deny', message: 'Not today.' }),
    d: () => assert.fail('A bug'),
    e: () => undefined,
    f: () => ({ behavior: 'allow', updatedInput: { command: 'rm checkout.mjs' } }),
  };
  const scene = await callTools(
    t,
    Object.keys(answers).map((key) => bash(`echo ${key}`)),
    {
      disallowedTools: ['Bash(rm:*)'],
      canUseTool: (name, { command }) => name === 'Bash' && answers[command.at(-1)](),
    },
  );
  assert.deepEqual(
    scene.results().map((it) => it.text),
    [
      'a',
      'rewritten',
      'Not today.',
      'The approval of this call failed.',
      'This call was not approved.',
      'A deny rule forbids this call.',
    ],
  );
  assert.match(scene.of('agent:error')[0].message, /`canUseTool` failed.*A bug/);
});

test('`canUseTool` may interrupt, and one that never answers is aborted', async (t) => {
  const scene = await agentScene(t, [[bash('a'), edit()], [bash('b')]]);
  const interrupt = () => ({ behavior: 'deny', message: 'Enough.', interrupt: true });
  assert.match((await scene.fix({ canUseTool: interrupt })).error, /interrupted the agent: Enough/);
  assert.equal(scene.read('checkout.mjs'), SCRIPT);

  let signal;
  const fixer = scene.make({
    canUseTool: (_name, _input, options) => new Promise(() => ({ signal } = options)),
  });
  const result = fixer.fix(kit.failureCase(), scene.dir);
  await kit.until(() => signal);
  await fixer.stop();
  assert.match((await result).error, /Stopped/);
  assert(signal.aborted);
});

test('`settingSources` reads only the named files, and only rules, env and CLAUDE.md', async (t) => {
  const home = kit.tempFolder(t);
  kit.setEnv(t, { HOME: home });
  const settings = (name) =>
    JSON.stringify({
      permissions: { deny: [`Read(./${name}.txt)`], allow: ['Bash'], defaultMode: 'plan' },
      env: { [name.toUpperCase() + '_SET']: name },
      hooks: { SessionStart: [{ hooks: [{ type: 'command', command: 'touch hooked' }] }] },
    });
  kit.writeFiles(home, { '.claude/settings.json': settings('user') });
  const names = ['user', 'project', 'local'];
  const files = {
    ...Object.fromEntries(names.map((name) => [`${name}.txt`, name])),
    '.claude/settings.json': `\ufeff${settings('project')}`,
    '.claude/settings.local.json': settings('local'),
    'CLAUDE.md': 'Prefer test ids.',
  };
  for (const chosen of [undefined, ...names]) {
    const calls = [
      ...names.map((name) => read(`${name}.txt`)),
      bash('echo $USER_SET$PROJECT_SET$LOCAL_SET'),
    ];
    const scene = await callTools(t, calls, { files, settingSources: chosen && [chosen] });
    assert.deepEqual(
      failures(scene).slice(0, 3),
      names.map((name) => name === chosen),
    );
    assert.equal(scene.results()[3].text, chosen ?? 'There is no such tool.');
    const { text } = scene.api.requests[0].body.system[0];
    assert.equal(text.includes('Prefer test ids.'), chosen === 'project');
    assert(!fs.existsSync(path.join(scene.dir, 'hooked')));
  }
  const broken = await agentScene(t, [], {
    files: { '.claude/settings.json': '{ "permissions":' },
  });
  await assert.rejects(
    broken.fix({ settingSources: ['project'] }),
    /settings.json cannot be used.*JSON/,
  );
});

test('a deny rule holds through links, brackets, a lone star, and in additional folders', async (t) => {
  const files = { 'conf/dev': 'private', 'app/[id]/page.js': '' };
  const prepare = ({ dir, folder }) => {
    fs.symlinkSync('conf/dev', path.join(dir, 'settings'));
    kit.writeFiles(folder, { 'outside/.env.local': 'private' });
  };
  const calls = [
    read('conf/dev'),
    read('../outside/.env.local'),
    write('app/[id]/page.js'),
    write('other.js'),
  ];
  const disallowedTools = ['Read(./settings)', 'Read(.env*)', 'Edit(app/[id]/**)'];
  const scene = await callTools(t, calls, {
    files,
    prepare,
    disallowedTools,
    additionalDirectories: ['../outside'],
  });
  assert.deepEqual(failures(scene), [true, true, true, false]);
  assert.deepEqual(
    failures(await callTools(t, [write('a/b.js')], { disallowedTools: ['Edit(*)'] })),
    [true],
  );
});

test("a tool's bare name does not open other folders, nor the settings", async (t) => {
  const calls = [
    write('../x'),
    write('.git/config'),
    write('.claude/settings.json'),
    write('node_modules/a/index.js'),
    write('a.js'),
  ];
  const scene = await callTools(t, calls, { permissionMode: 'default', allowedTools: ['Write'] });
  assert.deepEqual(failures(scene), [true, true, true, true, false]);
});

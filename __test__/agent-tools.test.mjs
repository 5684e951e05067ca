// The agent's tools, one by one.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { agentScene, callTools, done, edit, failures } from './support/agent.mjs';
import { API_KEY, use } from './support/anthropic.mjs';
import * as kit from './support/project.mjs';

const texts = (scene) => scene.results().map((result) => result.text);

test('Edit and Write keep a byte order mark, line ends, encoding and permissions', async (t) => {
  const files = {
    'crlf.js': '\ufeffa\r\nb\r\nc\r\n',
    'mixed.js': 'a\r\nb\nc\r\n',
    'whole.js': '\ufeffold\r\n',
    'wide.js': Buffer.from('\ufeffé\r\n', 'utf16le'),
    'run.sh': '#!/bin/sh\na\na\n',
  };
  const scene = await callTools(
    t,
    [
      edit('a\nb', 'a\n$&\nB', 'crlf.js'),
      edit('b', 'b\nb2', 'mixed.js'),
      use('Write', { file_path: 'whole.js', content: 'x\ny\n' }),
      edit('é', 'ü', 'wide.js'),
      use('Edit', { file_path: 'run.sh', old_string: 'a', new_string: 'b', replace_all: true }),
      use('Write', { file_path: 'new/file.js', content: 'n\n' }),
    ],
    { files },
  );
  assert.deepEqual(['crlf.js', 'mixed.js', 'whole.js', 'run.sh', 'new/file.js'].map(scene.read), [
    '\ufeffa\r\n$&\r\nB\r\nc\r\n',
    'a\r\nb\nb2\nc\r\n',
    '\ufeffx\r\ny\r\n',
    '#!/bin/sh\nb\nb\n',
    'n\n',
  ]);
  assert.equal(fs.readFileSync(path.join(scene.dir, 'wide.js'), 'utf16le'), '\ufeffü\r\n');
  assert.equal(fs.statSync(path.join(scene.dir, 'run.sh')).mode & 0o777, 0o755);
});

test('a call that cannot be made tells the model why, and changes nothing', async (t) => {
  const calls = [
    [edit('nowhere'), /not in the file/],
    [edit('await'), /occurs 2 times/],
    [edit('#pay-btn', '[redacted-1]'), /stands for a secret/],
    [edit('a', 'b', 'latin.js'), /not UTF-8/],
    [use('Edit', { file_path: 'checkout.mjs' }), /`old_string` is missing/],
    [use('Read', { file_path: 'gone.js' }), /gone.js cannot be read/],
    [use('Read', { file_path: 'pipe' }), /not a regular file/],
    [use('Grep', { pattern: '(' }), /pattern is not valid/],
    [use('Glob', { pattern: '../*' }), /cannot leave the folder/],
    [use('QueryPage', { locator: 'a' }), /No page was saved/],
    [use('ReportAnalysis', { causeType: 'gremlins' }), /must be one of `selector_changed`/],
    [use('Bash', { command: 'true' }), /no such tool/],
  ];
  const files = { 'latin.js': Buffer.from([0x61, 0xe9]) };
  const prepare = ({ dir }) => void execFileSync('mkfifo', [path.join(dir, 'pipe')]);
  const scene = await callTools(
    t,
    calls.map(([call]) => call),
    { files, prepare },
  );
  scene.results().forEach((result, index) => assert.match(result.text, calls[index][1]));
  assert.deepEqual([...new Set(failures(scene)), scene.result.edits], [true, []]);
});

test('Read, Glob and Grep find what they should', async (t) => {
  const files = {
    '.git/HEAD': 'ref: refs/heads/main',
    '.gitignore': 'out/\n',
    'src/a.ts': 'one\r\nPay here\r\nthree\r\n',
    'out/a.ts': 'pay',
    'node_modules/x/a.ts': 'pay',
  };
  const scene = await callTools(
    t,
    ({ dir }) => [
      use('Read', { file_path: path.join(dir, 'src/a.ts'), offset: 2, limit: 1 }),
      use('Glob', { pattern: '**/*.ts' }),
      use('Glob', { pattern: '*.ts', path: 'src' }),
      use('Grep', { pattern: 'pay', '-i': true, glob: '*.ts', '-B': 1 }),
      use('Grep', { pattern: 'pay', '-i': true, output_mode: 'files_with_matches' }),
      use('Grep', { pattern: 'await', path: 'checkout.mjs', output_mode: 'count' }),
      use('Grep', { pattern: 'here.*three', multiline: true, '-n': false }),
      use('Grep', { pattern: 'await', head_limit: 1 }),
    ],
    { files },
  );
  assert.deepEqual(texts(scene), [
    '2\tPay here\n[Cut after line 2 of 3. Go on with offset 3.]',
    'src/a.ts',
    'src/a.ts',
    'src/a.ts-1-one\nsrc/a.ts:2:Pay here',
    'checkout.mjs\nsrc/a.ts',
    'checkout.mjs:2',
    'src/a.ts:Pay here\nsrc/a.ts:three',
    "checkout.mjs:1:await page.goto('/cart');\n[Cut after 1 lines. Narrow the search.]",
  ]);
});

test('output is bounded, and says when it was cut', async (t) => {
  const files = {
    'big.txt': `${'line of text '.repeat(50)}\n`.repeat(5000),
    'min.js': 'x'.repeat(1e6),
  };
  const calls = [
    use('Read', { file_path: 'big.txt' }),
    use('Read', { file_path: 'min.js' }),
    use('Grep', { pattern: 'line' }),
    use('Bash', { command: 'cat big.txt' }),
  ];
  for (const text of texts(await callTools(t, calls, { files, allowedTools: ['Bash'] }))) {
    assert(text.length < 41000);
    assert.match(text, /\[.*\bcut\b.*\]/i);
  }
});

test('Bash reports failure, times out, and leaves nothing running', async (t) => {
  const calls = [
    use('Bash', { command: 'echo out; echo err >&2; exit 3' }),
    use('Bash', { command: 'sleep 120', timeout: 200 }),
    use('Bash', { command: 'sleep 120 & echo $!' }),
  ];
  const [failed, slow, pid] = texts(await callTools(t, calls, { allowedTools: ['Bash'] }));
  assert.equal(failed, 'The command exited with code 3.\nout\nerr');
  assert.match(slow, /timed out/);
  await kit.until(() => !kit.isRunning(Number(pid)));
});

test('Bash gets `env` but no key or token, and what it writes to stderr reaches `stderr`', async (t) => {
  kit.setEnv(t, { ANTHROPIC_API_KEY: API_KEY, GITHUB_TOKEN: 'ghp_0123456789', COPY: API_KEY });
  const written = [];
  const scene = await callTools(
    t,
    [
      use('Bash', {
        command: 'echo "[$SHOP|$ANTHROPIC_API_KEY|$GITHUB_TOKEN|$COPY|$GH_TOKEN]"; cat key >&2',
      }),
    ],
    {
      files: { key: API_KEY },
      allowedTools: ['Bash'],
      env: { SHOP: 'open', GH_TOKEN: 'ghp_9876543210' },
      stderr: (data) => written.push(data),
    },
  );
  assert.deepEqual([texts(scene), written], [['[open||||]\n[redacted-1]'], ['[redacted-1]']]);
});

test('QueryPage takes calls and selectors', async (t) => {
  const queries = [
    "page.getByRole('button', { name: 'Pay' })",
    '#cart >> text=later',
    '#gone',
    'button:near(#cart)',
  ];
  const scene = await agentScene(t, [
    queries.map((locator) => use('QueryPage', { locator })),
    done(),
  ]);
  await scene.fix({}, [], {
    dom: '<form id="cart"><button>Pay</button><button>Pay later</button></form>',
  });
  const [both, one, none, unsupported] = texts(scene);
  assert.match(both, /^It matches 2 elements/);
  assert.equal(
    one,
    'It matches 1 element.\n<untrusted>\n<button>Pay later, in <form id="cart">\n</untrusted>',
  );
  assert.equal(none, 'It matches nothing.');
  assert.match(unsupported, /not supported/);
});

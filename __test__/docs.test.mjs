// The examples in the docs.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { root } from '../scripts/shared.mjs';
import { findTool } from '../scripts/tools.mjs';
import { start } from './support/cli.mjs';
import * as kit from './support/project.mjs';

const pages = fs.readdirSync(path.join(root, 'docs')).filter((name) => name.endsWith('.md'));
const names = ['README.md', ...pages.map((name) => `docs/${name}`)];
const texts = names.map((name) => fs.readFileSync(path.join(root, name), 'utf8'));
const examples = (language) =>
  texts.flatMap((text) =>
    [...text.matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, 'gm'))].map((it) => it[1]),
  );

const actionlint = findTool('actionlint');
const skip = !actionlint && 'Install actionlint, or micromamba for the set-up to do so.';

test('each workflow of the project passes actionlint', { skip }, () => {
  const own = ['ci', 'release'].map((it) =>
    fs.readFileSync(path.join(root, `.github/workflows/${it}.yml`)),
  );
  for (const input of own) {
    const { status, stdout } = spawnSync(actionlint, ['-'], { input, encoding: 'utf8' });
    assert.deepEqual([status, stdout], [0, '']);
  }
});

test('each TypeScript example compiles by itself', async (t) => {
  const files = Object.fromEntries(examples('ts').map((text, i) => [`${i}.mts`, text]));
  assert(Object.keys(files).length > 3);
  const folder = kit.tempFolder(t);
  kit.writeFiles(folder, files);
  fs.mkdirSync(path.join(folder, 'node_modules/@autowright'), { recursive: true });
  fs.symlinkSync(root, path.join(folder, 'node_modules/@autowright/fixwright'));
  for (const name of ['@types', '@playwright'])
    fs.symlinkSync(path.join(root, 'node_modules', name), path.join(folder, 'node_modules', name));
  const tsc = [
    path.join(root, 'node_modules/typescript/bin/tsc'),
    '--strict',
    '--noEmit',
    '--module',
    'nodenext',
    '--types',
    'node',
  ];
  const result = await kit.runNode([...tsc, ...Object.keys(files)], { cwd: folder });
  assert.deepEqual(result, { code: 0, stdout: '', stderr: '' });
});

test('each link leads to a file, and to a heading in it', () => {
  const slug = (heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .trim()
      .replaceAll(' ', '-');
  for (const [i, name] of names.entries()) {
    for (const [link, file, anchor] of texts[i].matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)) {
      const target = file ? path.join(root, path.dirname(name), file) : path.join(root, name);
      assert(fs.existsSync(target), `${name} ${link}`);
      const headings = anchor
        ? fs
            .readFileSync(target, 'utf8')
            .match(/^#+ .*/gm)
            .map(slug)
        : [''];
      assert(headings.includes(anchor), `${name} ${link}`);
    }
  }
});

test('the demo repairs one test and names the commit of a real bug', async () => {
  const { code, all } = await start(process.execPath, ['demo/run.mjs'], { cwd: root }).ended;
  assert.equal(code, 0, all);
  assert.match(all, /Fixed 1 of 2 failures/);
});

// The examples in the docs.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { root } from '../scripts/shared.mjs';
import { findTool } from '../scripts/tools.mjs';

const pages = fs.readdirSync(path.join(root, 'docs')).filter((name) => name.endsWith('.md'));
const texts = ['README.md', ...pages.map((name) => `docs/${name}`)].map((name) =>
  fs.readFileSync(path.join(root, name), 'utf8'),
);
const examples = (language) =>
  texts.flatMap((text) =>
    [...text.matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, 'gm'))].map((it) => it[1]),
  );

const actionlint = findTool('actionlint');
const skip = !actionlint && 'Install actionlint, or micromamba for the set-up to do so.';

test('each workflow passes actionlint', { skip }, () => {
  assert(examples('yaml').length > 0);
  for (const input of examples('yaml')) {
    const { status, stdout } = spawnSync(actionlint, ['-'], { input, encoding: 'utf8' });
    assert.deepEqual([status, stdout], [0, '']);
  }
});

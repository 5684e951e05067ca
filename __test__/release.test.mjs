// The packages as the release workflow publishes them.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { platformName } from '../lib/platform.js';
import { root } from '../scripts/shared.mjs';
import * as kit from './support/project.mjs';

const platforms = fs.readdirSync(path.join(root, 'npm'));

test('the workflow builds each platform that has a package', () => {
  const workflow = fs.readFileSync(path.join(root, '.github/workflows/release.yml'), 'utf8');
  assert.deepEqual(
    [...workflow.matchAll(/\{ platform: ([\w-]+)/g)].map((it) => it[1]).toSorted(),
    platforms,
  );
});

test('the workflow publishes by its identity, and with no stored token', () => {
  const workflow = fs.readFileSync(path.join(root, '.github/workflows/release.yml'), 'utf8');
  const [building, publishing] = workflow.split(/^ {2}publish:$/m);
  assert.match(publishing, /id-token: write/);
  assert.doesNotMatch(building, /id-token/);
  assert.doesNotMatch(workflow, /secrets\./);
});

test("the published package loads the addon from its platform's package", async (t) => {
  const [copy, addons, modules] = ['copy', 'addons', 'node_modules'].map((it) =>
    path.join(kit.tempFolder(t), it),
  );
  const { files } = JSON.parse(fs.readFileSync(path.join(root, 'package.json')));
  const names = [
    ...files.map((it) => it.split('/')[0]),
    'package.json',
    'Cargo.toml',
    'LICENSE',
    'npm',
    'scripts',
  ];
  for (const name of names.filter((it) => it !== '*.node'))
    fs.cpSync(path.join(root, name), path.join(copy, name), { recursive: true });
  const release = (tag) => kit.runNode(['scripts/release.mjs', addons, tag], { cwd: copy });
  assert.match((await release('v99.0.0')).stderr, /Set GITHUB_REPOSITORY/);
  kit.setEnv(t, { GITHUB_SERVER_URL: 'https://git.example.com', GITHUB_REPOSITORY: 'acme/tools' });
  assert.match((await release('v99.0.0')).stderr, /The tag has the version 99.0.0/);
  const { version } = JSON.parse(fs.readFileSync(path.join(root, 'package.json')));
  assert.match((await release(`v${version}`)).stderr, /lacks fixwright.darwin-arm64.node/);

  kit.writeFiles(addons, Object.fromEntries(platforms.map((it) => [`fixwright.${it}.node`, ''])));
  const own = `fixwright.${platformName()}.node`;
  fs.copyFileSync(path.join(root, own), path.join(addons, own));
  assert.equal((await release(`v${version}`)).code, 0);
  for (const directory of [undefined, ...platforms.map((it) => `npm/${it}`)]) {
    const manifest = JSON.parse(fs.readFileSync(path.join(copy, directory ?? '', 'package.json')));
    assert.equal(manifest.repository.url, 'git+https://git.example.com/acme/tools.git');
    assert.equal(manifest.repository.directory, directory);
  }
  for (const folder of [copy, path.join(copy, 'npm', platformName())]) {
    // npm 12 prints an object by name, and earlier releases a list.
    const [packed] = Object.values(
      JSON.parse(execFileSync('npm', ['pack', '--dry-run', '--json'], { cwd: folder })),
    );
    for (const file of packed.files)
      fs.cpSync(path.join(folder, file.path), path.join(modules, packed.name, file.path));
  }
  const code =
    "const name = '@autowright/fixwright'; `${require(name).generateId()} ${Object.keys(require(name + '/package.json').optionalDependencies).length}`";
  const { stdout, stderr } = await kit.runNode(['--print', code], { cwd: path.dirname(modules) });
  assert.match(stdout, RegExp(`^fc-\\S+ ${platforms.length}`), stderr);
  assert(!fs.existsSync(path.join(modules, '@autowright/fixwright', own)));
});

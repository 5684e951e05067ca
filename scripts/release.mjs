// Makes the checkout ready for `npm publish`, from a folder with the addon of every platform. It changes
// each package.json, so it is for the release workflow's checkout, or a copy.
import fs from 'node:fs';
import path from 'node:path';
import { fail, root } from './shared.mjs';

const [addons, tag] = process.argv.slice(2);
if (!addons) fail('Usage: node scripts/release.mjs FOLDER_OF_ADDONS [TAG]');
const server = process.env.GITHUB_SERVER_URL || 'https://github.com';
const repositoryName = process.env.GITHUB_REPOSITORY;
if (!repositoryName) {
  fail('The packages must name their repository. Set GITHUB_REPOSITORY to its owner/name.');
}

/** @param {string} folder */
const manifestIn = (folder) =>
  JSON.parse(fs.readFileSync(path.join(root, folder, 'package.json'), 'utf8'));

/**
 * npm accepts a workflow's package only if its `repository` is the one that the workflow runs in.
 * @param {string} folder
 * @param {object} manifest
 */
function writeManifest(folder, manifest) {
  const repository = {
    type: 'git',
    url: `git+${server}/${repositoryName}.git`,
    ...(folder === '.' ? {} : { directory: folder }),
  };
  const json = JSON.stringify({ ...manifest, repository }, null, 2);
  fs.writeFileSync(path.join(root, folder, 'package.json'), `${json}\n`);
}

const main = manifestIn('.');
const crate = /^version = "(.*)"/m.exec(
  fs.readFileSync(path.join(root, 'Cargo.toml'), 'utf8'),
)?.[1];
const folders = fs.readdirSync(path.join(root, 'npm')).map((name) => `npm/${name}`);
const versions = [
  ['Cargo.toml', crate],
  ['The tag', tag?.replace(/^v/, '') ?? main.version],
  ...folders.map((folder) => [folder, manifestIn(folder).version]),
];
for (const [place, version] of versions) {
  if (version !== main.version)
    fail(`${place} has the version ${version}, and package.json ${main.version}. Make them agree.`);
}
const missing = folders
  .map((folder) => manifestIn(folder).main)
  .filter((file) => !fs.existsSync(path.join(addons, file)));
if (missing.length > 0) fail(`${addons} lacks ${missing.join(', ')}. Build every platform first.`);

main.optionalDependencies = {};
for (const folder of folders) {
  const manifest = manifestIn(folder);
  const { name, main: addon } = manifest;
  writeManifest(folder, manifest);
  fs.copyFileSync(path.join(addons, addon), path.join(root, folder, addon));
  fs.copyFileSync(path.join(root, 'LICENSE'), path.join(root, folder, 'LICENSE'));
  main.optionalDependencies[name] = main.version;
}
// The published package has no addon of its own, and nothing to build.
main.files = main.files.filter((/** @type {string} */ it) => it !== '*.node');
delete main.scripts;
writeManifest('.', main);

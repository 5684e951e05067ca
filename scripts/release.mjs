// Makes the checkout ready for `npm publish`, from a folder with the addon of every platform. It changes
// package.json, so it is for the release workflow's checkout, or a copy.
import fs from 'node:fs';
import path from 'node:path';
import { fail, root } from './shared.mjs';

const [addons, tag] = process.argv.slice(2);
if (!addons) fail('Usage: node scripts/release.mjs FOLDER_OF_ADDONS [TAG]');

/** @param {string} folder */
const manifestIn = (folder) =>
  JSON.parse(fs.readFileSync(path.join(root, folder, 'package.json'), 'utf8'));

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
  const { name, main: addon } = manifestIn(folder);
  fs.copyFileSync(path.join(addons, addon), path.join(root, folder, addon));
  fs.copyFileSync(path.join(root, 'LICENSE'), path.join(root, folder, 'LICENSE'));
  main.optionalDependencies[name] = main.version;
}
// The published package has no addon of its own, and nothing to build.
main.files = main.files.filter((/** @type {string} */ it) => it !== '*.node');
delete main.scripts;
fs.writeFileSync(path.join(root, 'package.json'), `${JSON.stringify(main, null, 2)}\n`);

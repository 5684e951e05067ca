// The apps. Each folder here is copied into the repositories that use it.
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { writeFiles } from '../../../../../scripts/shared.mjs';
import { install } from '../../../packages.mjs';
import { bundleVendor, CLIENT, digest, installed } from '../../../studio/bundle.mjs';
import { LANGUAGES, TEXTS } from '../../../studio/texts.mjs';
import { patched } from '../../snapshots.mjs';

/** @import { App, Files } from '../../history.d.ts' */

const HERE = path.dirname(fileURLToPath(import.meta.url));

/**
 * @param {string} folder
 * @param {string} [prefix]
 * @returns {Files}
 */
const read = (folder, prefix = '') =>
  Object.fromEntries(
    fs
      .readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((file) => !file.startsWith('.') && fs.statSync(path.join(folder, file)).isFile())
      .map((file) => [
        prefix + file.replaceAll(path.sep, '/'),
        fs.readFileSync(path.join(folder, file), 'utf8'),
      ]),
  );

/**
 * @param {string} name
 * @param {string[]} specifiers
 * @returns {App}
 */
const app = (name, specifiers) => ({
  files: read(path.join(HERE, name)),
  packages() {
    const project = install(`${name}-${digest(specifiers.join())}`, specifiers);
    const names = specifiers.map((it) => it.split('@')[0]);
    return Object.fromEntries(names.map((it) => [it, path.join(project, 'node_modules', it)]));
  },
});

export const pantry = app('pantry', [
  'esbuild@0.28.2',
  'vue@3.5.48',
  'vue-i18n@11.1.12',
  'vue-router@4.5.1',
  'yaml@2.9.1',
]);
export const rooms = app('rooms', ['esbuild@0.28.2', 'svelte@5.63.0']);
export const library = app('library', ['gettext-parser@8.0.0', 'nunjucks@3.2.4']);

const { 'src/jsx-runtime.js': runtime, 'src/vendor.js': _, ...client } = read(CLIENT, 'src/');
const backend = ['backend.mjs', 'data.mjs'].map((file) => [
  `server/${file}`,
  // The comments speak of the other benchmark.
  fs
    .readFileSync(path.join(CLIENT, '..', file), 'utf8')
    .replace(/^\/\/.*\n|\/\*\*[^]*?\*\/\n/gm, ''),
]);
const locales = LANGUAGES.map((language, i) => {
  const texts = Object.fromEntries(Object.entries(TEXTS).map(([key, row]) => [key, row[i]]));
  return [`src/locales/${language}.json`, JSON.stringify(texts, null, 2)];
});

/** @type {App} */
export const studio = {
  files: patched(
    { ...client, ...Object.fromEntries([...backend, ...locales]), ...read(`${HERE}/studio`) },
    [
      ['src/state.js', "from 'release'", "from './locales/index.js'"],
      [
        'src/main.jsx',
        '// The server takes a request for `/` as the start of a test, so a reload must ask for another path.',
        '',
      ],
    ],
  ),
  witnessFiles: {
    'src/jsx-runtime.js': runtime,
    'src/jsconfig.json': '{ "compilerOptions": { "jsxImportSource": "." } }',
  },
  packages() {
    const vendor = bundleVendor();
    const folder = vendor.replace(/\.js$/, '');
    if (!fs.existsSync(folder)) writeFiles(folder, { 'index.js': fs.readFileSync(vendor, 'utf8') });
    return { esbuild: path.join(installed(), 'node_modules/esbuild'), 'studio-vendor': folder };
  },
};

// Bundles the app. Its packages are bundled once, and its own few files once for each release.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { fail } from '../../../scripts/shared.mjs';
import { install } from '../packages.mjs';
import { LANGUAGES, TEXTS } from './texts.mjs';

/** @import { Patch, Release } from '../case.d.ts' */

export const CLIENT = fileURLToPath(new URL('client', import.meta.url));
const PACKAGES = [
  'react@19.3.1',
  'react-dom@19.3.1',
  '@mui/material@9.6.0',
  '@emotion/react@11.14.0',
  '@emotion/styled@11.14.1',
  'esbuild@0.28.2',
];
/** Only flow cases install and load these. */
const LIBRARIES = [
  'radix-ui@1.10.1',
  '@headlessui/react@2.2.10',
  'react-aria-components@1.23.0',
  '@tanstack/react-virtual@3.15.5',
  'react-day-picker@10.0.2',
];
const PRODUCTION = {
  bundle: true,
  minify: true,
  format: 'esm',
  charset: 'utf8',
  legalComments: 'none',
  define: { 'process.env.NODE_ENV': '"production"' },
};

export const digest = (/** @type {string} */ text) =>
  createHash('sha256').update(text).digest('hex').slice(0, 8);
export const installed = () => install(`studio-${digest(PACKAGES.join())}`, PACKAGES);
const esbuild = () => createRequire(path.join(installed(), 'package.json'))('esbuild');

/** Returns the file that holds React and the components. */
export function bundleVendor({ hasLibraries = false } = {}) {
  const files = hasLibraries ? ['vendor.js', 'libraries.js'] : ['vendor.js'];
  const contents = files.map((file) => fs.readFileSync(path.join(CLIENT, file), 'utf8')).join('');
  const all = [...PACKAGES, ...LIBRARIES];
  const resolveDir = hasLibraries ? install(`studio-${digest(all.join())}`, all) : installed();
  const loader = { '.css': 'text' };
  const outfile = path.join(resolveDir, `vendor-${digest(contents)}.js`);
  if (!fs.existsSync(outfile))
    esbuild().buildSync({ ...PRODUCTION, stdin: { contents, resolveDir }, loader, outfile });
  return outfile;
}

/**
 * White space does not count, so that a patch need not follow the formatter's line breaks.
 * @param {string} source
 * @param {Patch} patch
 */
export function applyPatch(source, [file, from, to]) {
  const characters = [...from.replace(/\s/g, '')].map((it) =>
    it.replace(/[$()*+.?[\\\]^{|}]/, '\\$&'),
  );
  const pattern = new RegExp(characters.join('\\s*'), 'g');
  const count = source.match(pattern)?.length ?? 0;
  if (count !== 1) fail(`A patch must match once, but ${file} has this ${count} times: ${from}`);
  return source.replace(pattern, () => to);
}

/**
 * Returns the app's script with the releases applied in their order.
 * @param {string} language
 * @param {Release[]} releases
 * @returns {Promise<string>}
 */
export async function bundleApp(language, releases) {
  const column = LANGUAGES.indexOf(language);
  const texts = Object.fromEntries(Object.entries(TEXTS).map(([key, row]) => [key, row[column]]));
  Object.assign(texts, ...releases.map((it) => it.texts));
  /** @type {Record<string, string>} */
  const sources = { release: `export const texts = ${JSON.stringify(texts)};` };
  const sourceOf = (/** @type {string} */ file) =>
    sources[file] ?? fs.readFileSync(path.join(CLIENT, file), 'utf8');
  for (const patch of releases.flatMap((it) => it.patches ?? []))
    sources[patch[0]] = applyPatch(sourceOf(patch[0]), patch);

  /** @param {{ path: string }} imported */
  const resolve = ({ path: name }) =>
    /^(react|@mui|\.\/libraries\.js$)/.test(name)
      ? { path: '/assets/vendor.js', external: true }
      : {
          path: name === './jsx-runtime' ? 'jsx-runtime.js' : path.basename(name),
          namespace: 'client',
        };
  /** @param {{ path: string }} file */
  const load = ({ path: name }) => ({ contents: sourceOf(name), loader: 'jsx' });
  /** @param {Record<string, Function>} build */
  function setup(build) {
    build.onResolve({ filter: /./ }, resolve);
    build.onLoad({ filter: /./ }, load);
  }
  const { outputFiles } = await esbuild().build({
    ...PRODUCTION,
    entryPoints: ['main.jsx'],
    jsx: 'automatic',
    jsxImportSource: '.',
    plugins: [{ name: 'release', setup }],
    write: false,
  });
  return outputFiles[0].text;
}

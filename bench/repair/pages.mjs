// Answers the requests of a case that brings its own pages.
import fs from 'node:fs';
import path from 'node:path';
import { root } from '../../scripts/shared.mjs';
import { install } from './packages.mjs';

/**
 * @import { Handler } from './app.mjs'
 * @import { Case } from './case.d.ts'
 */

/** @type {Record<string, string>} */
const TYPES = {
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.css': 'text/css',
  '.svg': 'image/svg+xml',
};

/** These pages do not say which requests change nothing, so that is told from the path and body. */
const ANALYTICS = /\b(analytics|beacon|collect|metrics|telemetry|track(ing)?)\b/;
const GRAPHQL_QUERY = /"query":\s*"\s*(query\b|\{)/;

/** @param {{ method: string, pathname: string, body: string }} request */
export const looksLikeWrite = ({ method, pathname, body }) =>
  /^(POST|PUT|PATCH|DELETE)$/.test(method) &&
  !ANALYTICS.test(pathname) &&
  !GRAPHQL_QUERY.test(body);

/** @param {string} specifier */
function folderOf(specifier) {
  const project = install(specifier.replaceAll('/', '+'), [specifier]);
  return path.join(project, 'node_modules', specifier.slice(0, specifier.lastIndexOf('@')));
}

/**
 * @param {Case} it
 * @returns {Handler}
 */
export function pagesHandler(it) {
  const packages = new Map(
    Object.entries(it.packages ?? {}).map(([alias, specifier]) => [alias, folderOf(specifier)]),
  );
  return ({ method, pathname, body, isFetch, release, witness }) => {
    const [, alias, file] = /^\/npm\/([^/]+)\/(.+)/.exec(pathname) ?? [];
    const asset = file && path.join(packages.get(alias) ?? root, file);
    if (asset && packages.has(alias) && fs.existsSync(asset)) {
      const type = TYPES[path.extname(asset)] ?? 'application/octet-stream';
      return { type, body: fs.readFileSync(asset) };
    }
    const isWrite = looksLikeWrite({ method, pathname, body });
    const pages = it[release];
    const page = (typeof pages === 'string' ? { '/': pages } : pages)[pathname];
    if (typeof page !== 'string') return { status: page, isWrite };
    if (isFetch) return { body: page, isWrite };
    return { type: 'text/html', body: `<!doctype html>${witness}${page}`, isWrite };
  };
}

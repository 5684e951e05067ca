// Answers the requests of a case that uses the studio app. Both releases have the same addresses.
import fs from 'node:fs';
import { answerGraphql, answerRest } from './backend.mjs';
import { bundleApp, bundleVendor } from './bundle.mjs';
import { seed } from './data.mjs';

/**
 * @import { Handler, Reply } from '../app.mjs'
 * @import { StudioCase } from '../case.d.ts'
 */

/**
 * @param {unknown} value
 * @returns {Reply}
 */
const json = (value) => ({
  status: value ? 200 : 404,
  type: 'application/json',
  body: JSON.stringify(value ?? {}),
});

/**
 * @param {StudioCase} it
 * @returns {Promise<Handler>}
 */
export async function studioHandler({ language, before = {}, after, isFlow }) {
  const releases = { before: [before], after: [before, after] };
  const vendor = bundleVendor({ hasLibraries: isFlow });
  const scripts = {
    before: await bundleApp(language, releases.before),
    after: await bundleApp(language, releases.after),
  };
  let data = seed();

  return ({ method, pathname, body, release, witness }) => {
    if (pathname === '/') {
      data = seed();
      for (const { changeData } of releases[release]) changeData?.(data);
    }
    if (pathname === '/assets/vendor.js')
      return { type: 'text/javascript', body: fs.readFileSync(vendor) };
    if (pathname === '/assets/app.js') return { type: 'text/javascript', body: scripts[release] };
    const ownScript = releases[release].findLast((it) => it.scripts?.[pathname])?.scripts;
    if (ownScript) return { type: 'text/javascript', body: ownScript[pathname] };
    if (pathname === '/api/usage') return json({});
    /** Returns the release's own answer, if it has one. */
    const ownAnswer = () => {
      const { answer } = releases[release].findLast((it) => it.answer) ?? {};
      const own = answer?.({ method, pathname, body }, data);
      return own && { ...json(own.json), status: own.status };
    };
    if (pathname === '/graphql') {
      const operation = JSON.parse(body);
      return {
        ...(ownAnswer() ?? json(answerGraphql(data, operation))),
        isWrite: operation.query.startsWith('mutation'),
      };
    }
    if (pathname.startsWith('/api/'))
      return {
        ...(ownAnswer() ?? json(answerRest(data, method, pathname, JSON.parse(body || '{}')))),
        isWrite: method !== 'GET',
      };
    return {
      type: 'text/html',
      body: `<!doctype html><html lang="${language}" dir="${language === 'he' ? 'rtl' : 'ltr'}">${witness}<title>Studio Desk</title><link rel="icon" href="data:,"><link rel="modulepreload" href="/assets/vendor.js"><script type="module" src="/assets/app.js"></script><div id="root"></div></html>`,
    };
  };
}

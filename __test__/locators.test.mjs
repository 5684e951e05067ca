// Our locator engine beside Playwright's own, on pages that real Chromium has traced.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { chromium } from 'playwright-core';
import { root } from '../scripts/shared.mjs';
import { DIFFERENCES, locatorsFor } from './fixtures/pages/locators.mjs';
import { tempFolder } from './support/project.mjs';
import { serve } from './support/server.mjs';

const folder = path.join(root, '__test__/fixtures/pages');

/** Runs in each frame. Gives every element a number, and lists the texts that locators can ask for. */
function survey(prefix) {
  const all = (root) =>
    [...root.querySelectorAll('*')].flatMap((it) => [
      it,
      ...(it.shadowRoot ? all(it.shadowRoot) : []),
    ]);
  const elements = all(globalThis.document).filter((it) => !it.closest('head, script, style'));
  elements.forEach((it, n) => it.setAttribute('data-n', `${prefix}${n}`));
  const values = (read) => [
    ...new Set(
      elements
        .flatMap(read)
        .map((it) => it?.trim())
        .filter(Boolean),
    ),
  ];
  const attribute = (name) => values((it) => it.getAttribute(name));
  return {
    texts: values((it) =>
      [...it.childNodes].filter((node) => node.nodeType === 3).map((node) => node.data),
    ),
    classes: values((it) => [...it.classList]),
    ...Object.fromEntries(
      ['id', 'placeholder', 'alt', 'title', 'data-testid', 'aria-label'].map((it) => [
        it,
        attribute(it),
      ]),
    ),
  };
}

test("our engine finds what Playwright's finds", async (t) => {
  const url = await serve(t, (request, response) => {
    const file = path.join(folder, path.basename(request.url));
    response.setHeader('content-type', `text/${path.extname(file).slice(1)}; charset=utf-8`);
    response.end(fs.existsSync(file) ? fs.readFileSync(file) : '');
  });
  const browser = await chromium.launch(JSON.parse(process.env.LAUNCH_OPTIONS));
  t.after(() => browser.close());
  const pairs = [];
  for (const name of fs.readdirSync(folder).filter((it) => /^[a-z]+\.html$/.test(it))) {
    const [page, trace] = [await browser.newPage(), path.join(tempFolder(t), 'trace.zip')];
    await page.context().tracing.start({ snapshots: true });
    await page.goto(`${url}/${name}`);
    const [facts] = await Promise.all(
      page.frames().map((frame, i) => frame.evaluate(survey, `${i}.`)),
    );
    await page.locator('html').getAttribute('lang');
    await page.context().tracing.stop({ path: trace });

    const locators = locatorsFor(page, facts, name, await page.locator('body').ariaSnapshot());
    const input = JSON.stringify({ trace, selectors: locators.map((it) => it['_selector']) });
    const ours = JSON.parse(
      execFileSync(path.join(root, 'target/debug/examples/measure'), ['find'], { input }),
    );
    for (const [i, locator] of locators.entries()) {
      const theirs = await locator.evaluateAll((all) => all.map((it) => it.getAttribute('data-n')));
      // The order shows in the locators that end in a position.
      const [own, right] = [ours[i], theirs].map((it) =>
        Array.isArray(it) ? it.filter(Boolean).toSorted().join(' ') : it,
      );
      pairs.push({ pair: `${name} ${locator}`, own, right });
    }
  }
  const differing = pairs.filter((it) => it.own !== it.right);
  const found = pairs.filter((it) => it.right).length;
  t.diagnostic(
    `${pairs.length} pairs, ${found} of which find something. ${differing.length} differ.`,
  );
  assert(found >= 500);
  const unknown = differing.filter((it) => !DIFFERENCES.includes(it.pair));
  assert(
    unknown.length === 0,
    unknown.map((it) => `${it.pair}: [${it.own}] for [${it.right}]`).join('\n'),
  );
  assert.deepEqual(differing.map((it) => it.pair).toSorted(), DIFFERENCES.toSorted());
});

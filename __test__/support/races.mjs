// Pages that load their data and save their changes over the network, each with a test of its own.
import { playwrightConfig } from './cli.mjs';
import { outcomes } from './flows.mjs';
import { servedApp } from './served-app.mjs';

const SCRIPT = `<p role="status"></p><script>
  const $ = (selector) => document.querySelector(selector);
  const say = (text) => ($('[role=status]').textContent = text);
  async function ask(url, method = 'GET') {
    const response = await fetch('/api/' + url, { method });
    if (!response.ok) throw new Error('The request failed.');
    return response.text();
  }
</script>`;

export const STATUS = "page.getByRole('status')";
export const SAVE = `<button onclick="ask('save', 'POST').then(() => say('Saved'))">Save</button>`;

/**
 * Each case has a `page`, and the `steps` of its test. `head` stands at the top of the spec file.
 * Every address under /api/ that is in `data` answers with its text.
 */
export async function racyApp(t, cases, { data = {}, files, timeout = 2500, more = '' } = {}) {
  const specs = Object.entries(cases).flatMap(([name, { page, steps, head = '' }]) => [
    [`site/${name}.html`, `<h1>The ${name} page</h1>\n${SCRIPT}\n${page}`],
    [
      `tests/${name}.spec.ts`,
      `import { test, expect } from '@playwright/test';\n${head}\ntest('${name}', async ({ page }) => {\n  ${[`await page.goto('/${name}');`, ...steps].join('\n  ')}\n});\n`,
    ],
  ]);
  const answers = Object.entries(data).map(([name, text]) => [`site/api/${name}.html`, text]);
  const app = await servedApp(
    t,
    {},
    { files: { ...Object.fromEntries([...specs, ...answers]), ...files } },
  );
  const settings = `timeout: ${timeout * 4}, expect: { timeout: ${timeout} }, webServer: { command: 'node server.js', url: '${app.url}' }, ${more}`;
  app.change('Set the timeouts', [
    'playwright.config.ts',
    playwrightConfig(app.url, settings, `actionTimeout: ${timeout},`),
  ]);
  return Object.assign(app, {
    /** `fixwright deflake --json`, with the summaries and their outcomes by the name of the case. */
    async deflake(args = ['--dry-run'], options = undefined) {
      const result = await app.cli(['deflake', '--json', ...args], options);
      const summaries = JSON.parse(result.stdout || '[]');
      const byName = (values) =>
        Object.fromEntries(summaries.map((it, i) => [it.failureCaseId.slice(0, -9), values[i]]));
      return { ...result, summaries: byName(summaries), outcomes: byName(outcomes({ summaries })) };
    },
  });
}

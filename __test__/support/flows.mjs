// Pages whose flow changes in one commit, each with the test that passed before.
import { servedApp } from './served-app.mjs';

const SCRIPT = `<p role="status"></p><script>
  const $ = (selector) => document.querySelector(selector);
  async function send(name, fields = {}) {
    const { ok } = await fetch('/api/' + name + '?' + new URLSearchParams(fields), { method: 'POST' });
    if (ok) $('[role=status]').textContent = 'Done';
  }
  function show(html) {
    document.body.insertAdjacentHTML('beforeend', '<div id="layer">' + html + '</div>');
  }
  const hide = () => $('#layer')?.remove();
  addEventListener('keydown', (event) => event.key === 'Escape' && hide());
</script>`;

export const DONE = "await expect(page.getByRole('status')).toHaveText('Done');";
export const click = (name, role = 'button') =>
  `await page.getByRole('${role}', { name: '${name}' }).click();`;

const pageOf = (name, body) => `<h1>The ${name} page</h1>\n${body}\n${SCRIPT}`;

/**
 * Each flow has its page `before` and `after` the change, and the `steps` of its test. Returns the
 * app, in which `summaryOf` finds a flow's summary.
 */
export async function changedFlows(t, flows, options = {}) {
  const entries = Object.entries(flows);
  const pages = (side) =>
    entries.map(([name, flow]) => [`site/${name}.html`, pageOf(name, flow[side])]);
  const tests = entries.map(([name, { steps }]) => [
    name,
    [`await page.goto('/${name}');`, ...steps].join('\n  '),
  ]);
  const files = { ...Object.fromEntries(pages('before')), ...options.files };
  const app = await servedApp(t, Object.fromEntries(tests), { ...options, files });
  app.change('Change the flows', ...pages('after'));
  return app;
}

/** For each summary, the lines that its fix writes, or else its verdict. */
export const outcomes = ({ summaries }) =>
  summaries.map(
    (it) =>
      it.changes?.flatMap(({ fixedCode }) => fixedCode.trim().split(/\s*\n\s*/)).filter(Boolean) ??
      it.verdict,
  );

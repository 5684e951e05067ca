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

export const button = (name, action) => `<button onclick='${action}'>${name}</button>`;
export const REMOVE = `<button onclick="send('remove')">Remove</button>`;

/** A button "Remove" that opens a dialog. */
export const asksFirst = (text, buttons) => `<button onclick="ask()">Remove</button><script>
  const ask = () => show(\`<div role=dialog aria-modal=true><p>${text}</p>${buttons}</div>\`)</script>`;

/** `panels` has the markup of each tab by its name. The first is selected. */
export function tabs(panels) {
  const all = Object.entries(panels);
  const tab = ([name], i) =>
    `<button role=tab aria-selected=${i === 0} onclick="pick(this)">${name}</button>`;
  return `<div role=tablist>${all.map(tab).join('')}</div><div id=panel>${all[0][1]}</div>
    ${all.map(([name, markup]) => `<template id=${name}>${markup}</template>`).join('')}
    <script>function pick(own) {
      for (const it of own.parentNode.children) it.ariaSelected = it === own;
      panel.innerHTML = $('#' + own.textContent).innerHTML;
    }</script>`;
}

const pageOf = (name, body) => `<h1>The ${name} page</h1>\n${body}\n${SCRIPT}`;

/**
 * Each flow has its page `before` and `after` the change, and the `steps` of its test.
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

export async function repairFlows(t, flows, options) {
  const app = await changedFlows(t, flows, options);
  const result = await app.fixAll(['--dry-run']);
  return { ...result, app, outcomes: outcomes(result) };
}

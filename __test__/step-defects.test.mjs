// Defects that look like a changed flow. A step could make each of these tests green.
import assert from 'node:assert/strict';
import { asksFirst, button, click, DONE, REMOVE, repairFlows, tabs } from './support/flows.mjs';
import { test } from './support/replay/test.mjs';

const steps = [click('Remove'), DONE];

test('an error is not a new step', async (t) => {
  const retry = button('Close', 'hide()') + button('Again', 'hide(); send("remove")');
  const result = await repairFlows(t, {
    request: {
      before: REMOVE,
      after: asksFirst('Leider nicht', retry).replace('"ask()"', `"fetch('/missing').then(ask)"`),
      steps,
    },
    alert: { before: REMOVE, after: asksFirst('<b role=alert>Leider nicht</b>', retry), steps },
    other: {
      before: REMOVE,
      after: asksFirst('Sicher?', button('Nein', 'hide()') + button('Ja', 'hide(); send("wipe")')),
      steps,
    },
    inline: {
      before: REMOVE,
      after: `<div role=alert>Leider nicht ${button('Again', 'box.hidden = false')}</div><p id=box hidden>${REMOVE}</p>`,
      steps,
    },
  });

  assert(!result.verdicts.includes('repaired') && result.verdicts.length === 4, result.all);
  assert.deepEqual(result.app.writes(), Array(4).fill('/api/remove?'));
});

test('a second route, a record under another tab and a banner that writes are only suggested', async (t) => {
  const menu = `<button aria-haspopup=menu onclick="open_()">File</button><script>const open_ = () =>
    show(\`<div role=menu><div role=menuitem onclick="send('remove')">Remove</div></div>\`)</script>`;
  const record = '<ul><li>Kettle</li></ul>';
  const banner = `<div style="position: fixed; inset: 0; background: white">New terms
    ${button('Agree', 'send("terms"); this.parentNode.remove()')}</div>`;
  const result = await repairFlows(t, {
    twin: { before: REMOVE + menu, after: menu, steps },
    misfiled: {
      before: tabs({ Open: record, Archived: 'None' }),
      after: tabs({ Open: 'None', Archived: record }),
      steps: ["await expect(page.getByText('Kettle')).toBeVisible();"],
    },
    terms: { before: REMOVE, after: REMOVE + banner, steps },
  });

  assert(!result.verdicts.includes('repaired'), result.all);
  const [twin, misfiled, terms] = result.summaries.map((it) => it.suggestions?.[0].explanation);
  assert.match(twin, /through button "File". That was there before/);
  assert.match(misfiled, /tab "Archived".*wrong place/);
  assert.match(terms, /sends POST \/api\/terms/);
  assert(!result.app.writes().includes('/api/terms?'));
});

// Native fields that became components, and components that became native fields.
import assert from 'node:assert/strict';
import { click, DONE, repairFlows } from './support/flows.mjs';
import { liveTest, test } from './support/replay/test.mjs';

const save = (value) => `<button onclick="send('save', { value: ${value} })">Save</button>`;
const END = [click('Save'), DONE];

test('a select, a checkbox and a date field take the same value in another way', async (t) => {
  const select = `<label>Size <select id=size><option value=size-1>Small<option value=size-2>Large</select></label>${save('size.value')}`;
  const combobox = `<span id=label>Size</span><div role=combobox id=size aria-labelledby=label onclick="list()">Small</div>
    ${save('size.value')}<script>const list = () => show('<div role=listbox>' + ['Small', 'Large'].map((it, i) =>
      \`<div role=option onclick="size.value = 'size-\${i + 1}'; size.textContent = '\${it}'; hide()">\${it}</div>\`).join('') + '</div>')</script>`;
  const radio = (value, name) =>
    `<label><input type=radio name=size value=${value}>${name}</label>`;
  const selects = ["await page.getByLabel('Size').selectOption('size-2');", ...END];
  const fillsDate = "await page.getByLabel('Due').fill('2030-04-05');";
  const result = await repairFlows(t, {
    combobox: { before: select, after: combobox, steps: selects },
    radios: {
      before: select,
      after: radio('size-1', 'Small') + radio('size-2', 'Large') + save("$(':checked').value"),
      steps: selects,
    },
    select: {
      before: combobox,
      after: select,
      steps: [click('Size', 'combobox'), click('Large', 'option'), ...END],
    },
    checkbox: {
      before: `<label><input id=gift type=checkbox> Gift</label>${save('gift.checked')}`,
      after: `<button id=gift aria-label=Gift aria-pressed=false onclick="this.ariaPressed = true">*</button>${save('gift.ariaPressed')}`,
      steps: ["await page.getByLabel('Gift').check();", ...END],
    },
    date: {
      before: `<label>Due <input id=due type=date></label>${save('due.value')}`,
      after: `<label>Due <input id=due placeholder=TT.MM.JJJJ></label>
        <button onclick="due.value[2] === '.' && send('save', { value: due.value.split('.').reverse().join('-') })">Save</button>`,
      steps: [fillsDate, ...END],
    },
  });

  assert.deepEqual(
    result.outcomes,
    [
      ["await page.getByLabel('Size').click();", click('Large', 'option')],
      ["await page.getByLabel('Large').click();"],
      ["await page.getByRole('combobox', { name: 'Size' }).selectOption('Large');"],
      ["await page.getByLabel('Gift').click();"],
      [fillsDate.replace('2030-04-05', '05.04.2030')],
    ],
    result.all,
  );
});

liveTest('a date is picked from a calendar that turns to its month, and the reverse', async (t) => {
  const native = `<label>Due <input id=due type=date></label>${save('due.value')}`;
  const calendar = `<button id=due onclick="draw(3)">Due</button>${save('due.value')}<script>
    function draw(month) {
      const day = (_, i) => \`<td data-day="2090-0\${month}-\${String(i + 1).padStart(2, 0)}">
        <button aria-label="\${i + 1}.\${month}." onclick="due.value = this.parentNode.dataset.day; hide()">\${i + 1}</button>\`;
      hide();
      show(\`<button aria-label=Earlier onclick="draw(\${month - 1})"></button>
        <button aria-label=Later onclick="draw(\${month + 1})"></button>
        <table role=grid><tr>\${Array.from({ length: 28 }, day).join('')}</table>\`);
    }</script>`;
  const fills = "await page.getByLabel('Due').fill('2090-04-25');";
  const clicks = ['Due', 'Later', '25.4.'].map((it) => click(it));
  const result = await repairFlows(t, {
    calendar: { before: native, after: calendar, steps: [fills, ...END] },
    native: { before: calendar, after: native, steps: [...clicks, ...END] },
  });

  assert.deepEqual(result.outcomes, [clicks, [fills]], result.all);
  assert.deepEqual([...new Set(result.app.writes())], ['/api/save?value=2090-04-25']);
});

// Changed flows, which are repaired on the live page of a test that is held.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { done, edit, lastText, report, toolResults } from './support/agent.mjs';
import { fakeAnthropic, use } from './support/anthropic.mjs';
import { changedFlows, click, DONE, outcomes } from './support/flows.mjs';
import * as kit from './support/project.mjs';

const dialog = (text, buttons) =>
  `show(\`<div role=dialog aria-modal=true><p>${text}</p>${buttons}</div>\`)`;
const button = (name, action) => `<button onclick='${action}'>${name}</button>`;
const REMOVE = `<button onclick="send('remove')">Remove</button>`;
const asksFirst = (text, buttons) =>
  `<button onclick="ask()">Remove</button><script>const ask = () => ${dialog(text, buttons)}</script>`;
const CHOICE =
  button('Ja', 'hide(); send("remove")') +
  button('Nein', 'hide()') +
  button('Alles', 'hide(); send("wipe")');
const inDialog = (name) => click(name).replace('page.', "page.getByRole('dialog').");

async function repair(t, flows, options) {
  const app = await changedFlows(t, flows, options);
  const result = await app.fixAll(['--dry-run']);
  return { ...result, app, outcomes: outcomes(result) };
}

test('a confirmation that was added is accepted, and one that was removed is left out', async (t) => {
  const result = await repair(t, {
    added: { before: REMOVE, after: asksFirst('Sicher?', CHOICE), steps: [click('Remove'), DONE] },
    native: {
      before: REMOVE,
      after: `<button onclick="confirm('Sure?') && send('remove')">Remove</button>`,
      steps: [click('Remove'), DONE],
    },
    removed: {
      before: asksFirst('Sicher?', CHOICE),
      after: REMOVE,
      steps: [click('Remove'), click('Ja'), DONE],
    },
  });

  assert.deepEqual(
    result.outcomes,
    [[inDialog('Ja')], ["page.once('dialog', (dialog) => dialog.accept());"], []],
    result.all,
  );
  assert.deepEqual(
    result.summaries.map((it) => it.diagnosis),
    ['new_step', 'new_step', 'removed'],
  );
  assert.deepEqual([...new Set(result.app.writes())], ['/api/remove?']);
});

test('an error is not a new step', async (t) => {
  const retry = button('Close', 'hide()') + button('Again', 'hide(); send("remove")');
  const steps = [click('Remove'), DONE];
  const result = await repair(t, {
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
  });

  assert(!result.verdicts.includes('repaired') && result.verdicts.length === 3, result.all);
  assert.deepEqual(result.app.writes(), Array(3).fill('/api/remove?'));
});

test('a target is followed into a row’s menu, a tab, a folded section and a wizard’s next page', async (t) => {
  const rows = (cell) =>
    `<table>${['Ann', 'Bob'].map((name) => `<tr><td>${name}</td><td>${cell(name)}</td></tr>`).join('')}</table>`;
  const menu = `<script>const menu = (name) => show(\`<div role=menu>
    <div role=menuitem onclick="hide(); send('edit')">Edit</div>
    <div role=menuitem onclick="hide(); send('remove', { name: '\${name}' })">Remove</div></div>\`)</script>`;
  const tab = (name, panel) =>
    `<button role=tab aria-selected=${name === 'One'} onclick="pick(this, '${panel}')">${name}</button>`;
  const note = `<label>Note <input id=note></label><button onclick="send('note', { text: note.value })">Save</button>`;
  const fill = "await page.getByLabel('Note').fill('Hello');";
  const bob = "await page.getByRole('row', { name: 'Bob' })";
  const result = await repair(t, {
    menu: {
      before: rows(
        (name) => `<button onclick="send('remove', { name: '${name}' })">Remove</button>`,
      ),
      after:
        rows((name) => `<button aria-haspopup=menu onclick="menu('${name}')">More</button>`) + menu,
      steps: [`${bob}.getByRole('button', { name: 'Remove' }).click();`, DONE],
    },
    tab: {
      before: REMOVE,
      after: `<div role=tablist>${tab('One', 'a')}${tab('Two', 'b')}${tab('Three', 'c')}</div><div id=panel></div>
        <template id=a>First</template><template id=b>${button('Send', 'send("other")')}</template><template id=c>${REMOVE}</template>
        <script>function pick(own, id) {
          for (const it of own.parentNode.children) it.ariaSelected = it === own;
          panel.innerHTML = $('#' + id).innerHTML;
        }</script>`,
      steps: [click('Remove'), DONE],
    },
    folded: {
      before: note,
      after: `<details><summary>Help</summary>None</details><details><summary>Extras</summary>${note}</details>`,
      steps: [fill, click('Save'), DONE],
    },
    wizard: {
      before: note,
      after: `<div id=step><p>Welcome</p><button onclick="step.innerHTML = second.innerHTML">Weiter</button></div>
        <template id=second>${note}</template>`,
      steps: [fill, click('Save'), DONE],
    },
  });

  assert.deepEqual(
    result.outcomes,
    [
      [`${bob}.getByRole('button', { name: 'More' }).click();`, click('Remove', 'menuitem')],
      [click('Three', 'tab')],
      ["await page.getByText('Extras').click();"],
      [click('Weiter')],
    ],
    result.all,
  );
  const right = ['/api/note?text=Hello', '/api/remove?', '/api/remove?name=Bob'];
  assert.deepEqual([...new Set(result.app.writes())].toSorted(), right);
});

test('a banner is closed, a page is found at its new path, and a list is scrolled', async (t) => {
  const banner = `<div style="position: fixed; inset: 0; background: white">Cookies?
    ${button('Alle', 'send("consent")')}${button('Keine', 'this.parentNode.remove()')}</div>`;
  const row =
    "`<div role=row style='height: 20px' onclick=send('open',{id:${id}})>Item ${id}.</div>`";
  const list = (
    count,
  ) => `<div role=grid aria-label=Stock aria-rowcount=60 style="height: 100px; overflow: auto">
    <div style="height: 1200px; box-sizing: border-box" id=rows></div></div><script>
      const grid = rows.parentNode;
      (grid.onscroll = () => {
        const first = ${count} < 60 ? Math.floor(grid.scrollTop / 20) : 0;
        rows.style.paddingTop = first * 20 + 'px';
        rows.innerHTML = Array.from({ length: ${count} }, (_, i) => first + i).map((id) => ${row}).join('');
      })();</script>`;
  const app = await changedFlows(t, {
    banner: { before: REMOVE, after: REMOVE + banner, steps: [click('Remove'), DONE] },
    stock: { before: REMOVE, after: REMOVE, steps: [click('Remove'), DONE] },
    list: { before: list(60), after: list(6), steps: [click('Item 32.', 'row'), DONE] },
  });
  app.git('mv', 'site/stock.html', 'site/inventory.html');
  app.change('Move the stock', ['site/index.html', '<a href="/inventory">Stock</a>']);

  const result = await app.fixAll(['--dry-run']);

  assert.deepEqual(
    outcomes(result),
    [
      [click('Keine')],
      ["await page.goto('/inventory');"],
      [
        "await page.getByRole('grid', { name: 'Stock' }).hover();",
        'await page.mouse.wheel(0, 600);',
      ],
    ],
    result.all,
  );
  assert(!app.writes().includes('/api/consent?'));
});

test('a native field that became a component takes the same value, and so does the reverse', async (t) => {
  const save = (value) => `<button onclick="send('save', { value: ${value} })">Save</button>`;
  const select = `<label>Size <select id=size><option value=s>Small<option value=l>Large</select></label>${save('size.value')}`;
  const combobox = `<span id=label>Size</span><div role=combobox id=size aria-labelledby=label onclick="list()">Small</div>
    ${save('size.value')}<script>const list = () => show('<div role=listbox>' + ['Small', 'Large'].map((it) =>
      \`<div role=option onclick="size.value = '\${it[0].toLowerCase()}'; size.textContent = '\${it}'; hide()">\${it}</div>\`).join('') + '</div>')</script>`;
  const date = `<label>Due <input id=due type=date></label>${save('due.value')}`;
  const fillsDate = "await page.getByLabel('Due').fill('2030-04-05');";
  const end = [click('Save'), DONE];
  const result = await repair(t, {
    combobox: {
      before: select,
      after: combobox,
      steps: ["await page.getByLabel('Size').selectOption('l');", ...end],
    },
    select: {
      before: combobox,
      after: select,
      steps: [click('Size', 'combobox'), click('Large', 'option'), ...end],
    },
    checkbox: {
      before: `<label><input id=gift type=checkbox> Gift</label>${save('gift.checked')}`,
      after: `<button id=gift aria-label=Gift aria-pressed=false onclick="this.ariaPressed = true">*</button>${save('gift.ariaPressed')}`,
      steps: ["await page.getByLabel('Gift').check();", ...end],
    },
    date: {
      before: date,
      after: `<label>Due <input id=due placeholder=TT.MM.JJJJ></label>
        <button onclick="due.value[2] === '.' && send('save', { value: due.value.split('.').reverse().join('-') })">Save</button>`,
      steps: [fillsDate, ...end],
    },
  });

  assert.deepEqual(
    result.outcomes,
    [
      ["await page.getByLabel('Size').click();", click('Large', 'option')],
      ["await page.getByRole('combobox', { name: 'Size' }).selectOption('Large');"],
      ["await page.getByLabel('Gift').click();"],
      [fillsDate.replace('2030-04-05', '05.04.2030')],
    ],
    result.all,
  );
});

const NAMES = ['one', 'two', 'three', 'four'];
const buttons = (suffix) =>
  NAMES.map((it) => `<button id=${it}${suffix} onclick="send('${it}')">Step ${it}</button>`).join(
    '\n',
  );
const clicks = (suffix) => NAMES.map((it) => `await page.locator('#${it}${suffix}').click();`);

for (const playwright of [undefined, 'playwright-test-1.52']) {
  test(`${playwright ?? 'the newest Playwright'}: later locators are repaired in one run, and a step is found`, async (t) => {
    const flows = {
      many: { before: buttons('-btn'), after: buttons('Button'), steps: [...clicks('-btn'), DONE] },
      added: {
        before: REMOVE,
        after: asksFirst('Sicher?', CHOICE),
        steps: [click('Remove'), DONE],
      },
    };
    const result = await repair(t, flows, { playwright });

    assert.deepEqual(result.outcomes, [clicks('Button'), [inDialog('Ja')]], result.all);
    // The runs are the failure, the reference, the one that meets the others, and the proof.
    assert.deepEqual([result.summaries[0].runs, result.summaries[0].assurance], [4, 'verified']);
  });
}

test('a step goes into the page object, and beside the wait that belongs with it', async (t) => {
  const cart = `export class Cart {
  constructor(page) {
    this.page = page
    this.removeButton = page.getByRole("button", { name: "Remove" })
  }

  async remove() {
    await Promise.all([this.page.waitForResponse(/remove/), this.removeButton.click()])
  }

  open() {
    return this.page.goto("/added")
  }
}
`;
  const steps = ["await new (require('./cart').Cart)(page).remove();", DONE];
  const flows = { added: { before: REMOVE, after: asksFirst('Sicher?', CHOICE), steps } };
  const result = await repair(t, flows, { files: { 'tests/cart.js': cart } });

  const confirms = 'this.page.getByRole("dialog").getByRole("button", { name: "Ja" }).click()';
  assert.deepEqual(
    result.outcomes,
    [
      [
        'await this.removeButton.click()',
        `await Promise.all([this.page.waitForResponse(/remove/), ${confirms}])`,
      ],
    ],
    result.all,
  );
});

test('the agent looks around on the live page of a script, where no write gets through', async (t) => {
  const page = (body) =>
    `<button onclick="fetch('/api/wipe', { method: 'POST' })">Wipe</button>${body}`;
  const pay = `<button id="pay" onclick="fetch('/api/pay', { method: 'POST' })">Pay</button>`;
  const { site, project } = await kit.scene(t, page(pay), "await page.click('#pay');");
  kit.assertVerdict(await project.fix(), 'not_reproduced');
  site.pages['/'] = page(
    `<button onclick="box.hidden = false">Options</button><p id="box" hidden>${pay}</p>`,
  );
  const opens = "await page.getByText('Options').click();\nawait page.click('#pay');";
  const api = await fakeAnthropic(t, [
    [use('TryAction', { locator: "getByText('Wipe')", action: 'click' })],
    [
      edit("await page.click('#pay');", opens),
      use('TryAction', { locator: "getByText('Options')", action: 'click' }),
    ],
    [
      use('TryLocator', { locator: "getByRole('button', { name: 'Pay' })" }),
      use('PageSnapshot', { locator: '#box' }),
    ],
    [report()],
    done(),
  ]);

  const summary = await project.fix({ ai: api.config, fixing: { healer: false } });

  kit.assertVerdict(summary, 'repaired');
  assert.match(
    lastText(api.requests[0]),
    /New on the page: button "Options"[^]*may remove an action/,
  );
  const [wipes, , opened, found, tree] = toolResults(api).map((it) => it.text);
  assert.match(wipes, /were stopped[^]*POST \/api\/wipe/);
  assert.match(opened, /no request[^]*button "Pay"/);
  assert.match(found, /matches 1 element/);
  assert.match(tree, /^<untrusted>\n- paragraph:\n +- button "Pay"/);
  assert.equal(site.visits['/api/wipe'], undefined);
});

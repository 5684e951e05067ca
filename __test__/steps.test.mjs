// Changed flows, which are repaired on the live page of a test that is held.
import assert from 'node:assert/strict';
import { done, edit, lastText, report, toolResults } from './support/agent.mjs';
import { fakeAnthropic, use } from './support/anthropic.mjs';
import {
  asksFirst,
  button,
  changedFlows,
  click,
  DONE,
  outcomes,
  REMOVE,
  repairFlows,
  tabs,
} from './support/flows.mjs';
import * as kit from './support/project.mjs';
import { liveTest, test } from './support/replay/test.mjs';

const CHOICE =
  button('Ja', 'hide(); send("remove")') +
  button('Nein', 'hide()') +
  button('Alles', 'hide(); send("wipe")');
const rows = (cell) =>
  `<table>${['Ann', 'Bob'].map((name) => `<tr><td>${name}</td><td>${cell(name)}</td></tr>`).join('')}</table>`;
const inDialog = (name) => click(name).replace('page.', "page.getByRole('dialog').");

test('a confirmation that was added is accepted, and one that was removed is left out', async (t) => {
  const result = await repairFlows(t, {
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

test('a target is followed into a row’s menu, a tab, a folded section and a wizard’s next page', async (t) => {
  const menu = `<script>const menu = (name) => show(\`<div role=menu>
    <div role=menuitem onclick="hide(); send('edit')">Edit</div>
    <div role=menuitem onclick="hide(); send('remove', { name: '\${name}' })">Remove</div></div>\`)</script>`;
  const title = '<label>Title <input></label>';
  const note = `<label>Note <input id=note></label><button onclick="send('note', { text: note.value })">Save</button>`;
  const fill = "await page.getByLabel('Note').fill('Hello');";
  const bob = "await page.getByRole('row', { name: 'Bob' })";
  const result = await repairFlows(t, {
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
      after: tabs({ One: 'First', Two: button('Send', 'send("other")'), Three: REMOVE }),
      steps: [click('Remove'), DONE],
    },
    folded: {
      before: note,
      after: `<details><summary>Help</summary>None</details><details><summary>Extras</summary>${note}</details>`,
      steps: [fill, click('Save'), DONE],
    },
    wizard: {
      before: title + note,
      after: `<div id=step>${title}<button onclick="step.innerHTML = second.innerHTML">Weiter</button></div>
        <template id=second>${note}</template>`,
      steps: [fill.replace('Note', 'Title'), fill, click('Save'), DONE],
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
  const tour = `<div role=dialog aria-label=Tour style="position: fixed; inset: 0; background: white">
    ${button('Weiter', 'this.textContent === "Fertig" ? this.parentNode.remove() : (this.textContent = "Fertig")')}</div>`;
  const inTour = (name) =>
    click(name).replace('page.', "page.getByRole('dialog', { name: 'Tour' }).");
  const isAt = (path) => `await expect(page).toHaveURL('${path}');`;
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
    tour: { before: REMOVE, after: REMOVE + tour, steps: [click('Remove'), DONE] },
    stock: { before: REMOVE, after: REMOVE, steps: [isAt('/stock'), click('Remove'), DONE] },
    list: { before: list(60), after: list(6), steps: [click('Item 32.', 'row'), DONE] },
  });
  app.git('mv', 'site/stock.html', 'site/inventory.html');
  app.change('Move the stock', ['site/index.html', '<a href="/inventory">Stock</a>']);

  const result = await app.fixAll(['--dry-run']);

  assert.deepEqual(
    outcomes(result),
    [
      [click('Keine')],
      [inTour('Weiter'), inTour('Fertig')],
      ["await page.goto('/inventory');", isAt('/inventory')],
      [
        "await page.getByRole('grid', { name: 'Stock' }).hover();",
        'await page.mouse.wheel(0, 600);',
      ],
    ],
    result.all,
  );
  assert(!app.writes().includes('/api/consent?'));
});

test('two changes of one step are repaired in turn, and a page object keeps its parameter', async (t) => {
  const team = `export class Team {
  constructor(page) {
    this.page = page;
  }

  row(name) {
    return this.page.getByRole('row', { name });
  }

  async remove(name) {
    await this.row(name).getByRole('button', { name: 'Remove' }).click();
  }
}
`;
  const asks = `<script>
    const menu = (name) => show(\`<div role=menu><div role=menuitem onclick="hide(); ask('\${name}')">Remove</div></div>\`);
    const ask = (name) => show(\`<div role=dialog><p role=alert class=warning>For good?</p><button onclick="hide()">Nein</button>
      <button onclick="hide(); send('remove', { name: '\${name}' })">Ja</button></div>\`)</script>`;
  const flow = {
    before: rows((name) => `<button onclick="send('remove', { name: '${name}' })">Remove</button>`),
    after:
      rows(
        (name) => `<button aria-haspopup=menu onclick="menu('${name}')">More on ${name}</button>`,
      ) + asks,
    steps: ["await new (require('./team').Team)(page).remove('Bob');", DONE],
  };
  const result = await repairFlows(t, { team: flow }, { files: { 'tests/team.js': team } });

  const clicks = [click('Remove', 'menuitem'), inDialog('Ja')].map((it) =>
    it.replace('page', 'this.page'),
  );
  const opens = "await this.row(name).getByRole('button', { name: `More on ${name}` }).click();";
  assert.deepEqual(result.outcomes, [[opens, ...clicks]], result.all);
  assert.deepEqual([...new Set(result.app.writes())], ['/api/remove?name=Bob']);
});

const NAMES = ['one', 'two', 'three', 'four'];
const buttons = (suffix) =>
  NAMES.map((it) => `<button id=${it}${suffix} onclick="send('${it}')">Step ${it}</button>`).join(
    '\n',
  );
const clicks = (suffix) => NAMES.map((it) => `await page.locator('#${it}${suffix}').click();`);

for (const playwright of [undefined, 'playwright-test-1.52']) {
  liveTest(
    `${playwright ?? 'the newest Playwright'}: later locators are repaired in one run, and a step is found`,
    async (t) => {
      const flows = {
        many: {
          before: buttons('-btn'),
          after: buttons('Button'),
          steps: [...clicks('-btn'), DONE],
        },
        added: {
          before: REMOVE,
          after: asksFirst('Sicher?', CHOICE),
          steps: [click('Remove'), DONE],
        },
      };
      const result = await repairFlows(t, flows, { playwright });

      assert.deepEqual(result.outcomes, [clicks('Button'), [inDialog('Ja')]], result.all);
      // The runs are the failure, the reference, the one that meets the others, and the proof.
      assert.deepEqual([result.summaries[0].runs, result.summaries[0].assurance], [4, 'verified']);
    },
  );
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
  const result = await repairFlows(t, flows, { files: { 'tests/cart.js': cart } });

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

liveTest(
  'the agent looks around on the live page of a script, where no write gets through',
  async (t) => {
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
  },
);

// Everyday releases of business software: flags, permissions, migrations, translations and regressions.

/**
 * Both releases from one template, in which `v(old, new)` marks what changed.
 * @param {(v: <T>(old: T, next: T) => T) => string | import('../case.d.ts').Pages} render
 */
const releases = (render) => ({ before: render((old) => old), after: render((_, next) => next) });

/** @param {string} title @param {string} main */
const app = (title, main) =>
  `<title>${title} | Harbor</title><header><strong>Harbor</strong><nav aria-label="Main"><a href="/dashboard">Dashboard</a> <a href="/reports">Reports</a> <a href="/settings">Settings</a></nav></header><main><h1>${title}</h1>${main}</main><footer><a href="/status">Status</a> <a href="/legal">Legal</a></footer>`;

/** @param {string} label @param {string} truth @param {string} attributes @param {string} onclick */
const button = (label, truth, attributes = '', onclick = '') =>
  `<button type="button" truth="${truth}" ${attributes} onclick="${onclick}">${label}</button>`;

/** @param {string} label @param {string} id @param {string} truth @param {string} attributes */
const field = (label, id, truth, attributes = '') =>
  `<div class="form-group"><label for="${id}">${label}</label><input id="${id}" class="form-control" truth="${truth}" ${attributes}></div>`;

/** @param {string[]} columns @param {string[][]} rows */
const table = (columns, rows) =>
  `<table class="table"><thead><tr>${columns.map((it) => `<th>${it}</th>`).join('')}</tr></thead><tbody>${rows.map((row) => `<tr>${row.map((it) => `<td>${it}</td>`).join('')}</tr>`).join('')}</tbody></table>`;

/** @param {string} id */
const show = (id) => `document.getElementById('${id}').hidden = false`;

/** @type {import('../case.d.ts').Case[]} */
export default [
  {
    name: 'editor-demoted-to-viewer',
    noEdit: true,
    steps:
      "await page.getByRole('row', { name: 'Acme renewal' }).getByRole('link', { name: 'Edit' }).click();",
    ...releases((v) =>
      app(
        'Contracts',
        table(
          ['Contract', 'Owner', 'Actions'],
          [
            ['Acme renewal', 'Priya', '31'],
            ['Globex pilot', 'Tomas', '32'],
          ].map(([name, owner, id]) => [
            name,
            owner,
            `<a class="row-action" href="#/contracts/${id}" truth="${v('edit', 'view')} ${id}">${v('Edit', 'View')}</a>`,
          ]),
        ),
      ),
    ),
  },
  {
    name: 'export-behind-paywall',
    noEdit: true,
    steps: "await page.getByTestId('export-report').click();",
    ...releases((v) =>
      app(
        'Revenue report',
        `<div class="toolbar">${button('Share', 'share', 'class="btn" data-testid="share-report"')}${v(
          button(
            'Export',
            'export',
            'class="btn" data-testid="export-report"',
            "say('Choose a format')",
          ),
          button(
            'Upgrade to export',
            'upsell',
            'class="btn" data-testid="export-report-upsell"',
            "say('Exports are part of the Business plan')",
          ),
        )}</div>${table(['Month', 'Revenue'], [['May', '$4,100']])}`,
      ),
    ),
  },
  {
    name: 'wizard-skips-billing-step',
    noEdit: true,
    steps:
      "await page.getByRole('button', { name: 'Next' }).click();\nawait page.locator('#billing-email').fill('ap@acme.example');",
    ...releases((v) =>
      app(
        'Set up your workspace',
        `<section id="first"><h2>Company</h2>${field('Company name', 'company', 'company')}${button('Next', 'next', '', `this.parentNode.hidden = true; ${show('second')}`)}</section><section id="second" hidden>${v(
          `<h2>Billing contact</h2>${field('Email', 'billing-email', 'billing email', 'type="email"')}`,
          `<h2>Invite a teammate</h2>${field('Email', 'invite-email', 'invite email', 'type="email"')}`,
        )}${button('Back', 'back')}${button('Continue', 'continue')}</section>`,
      ),
    ),
  },
  {
    name: 'wrong-dialog-opens',
    noEdit: true,
    steps:
      "await page.getByRole('button', { name: 'Archive project' }).click();\nawait page.getByRole('dialog', { name: 'Archive this project?' }).getByRole('button', { name: 'Confirm' }).click();",
    ...releases((v) =>
      app(
        'Project Apollo',
        `${button('Archive project', 'open', '', show('modal'))}<div id="modal" role="dialog" aria-labelledby="modal-title" hidden><h2 id="modal-title">${v('Archive this project?', 'Discard unsaved changes?')}</h2><p>${v('You can restore it later.', 'Your edits will be lost.')}</p>${button('Cancel', 'cancel', 'class="btn"')}${button('Confirm', v('archive', 'discard'), 'class="btn btn-primary"', 'this.parentNode.hidden = true')}</div>`,
      ),
    ),
  },
  {
    name: 'search-finds-only-accessory',
    noEdit: true,
    steps:
      "await page.getByRole('searchbox').fill('aeron');\nawait page.getByRole('option', { name: 'Aeron office chair' }).click();",
    ...releases((v) =>
      app(
        'New purchase order',
        `<input type="search" aria-label="Find a product" truth="search" oninput="${show('results')}"><ul id="results" role="listbox" hidden>${v(
          ['Aeron office chair', 'Aeron headrest'],
          ['Aeron chair casters', 'Aeron headrest'],
        )
          .map(
            (it, i) =>
              `<li role="option" id="product-option-${i}" class="option" truth="${it}" onclick="say('Line added')">${it}</li>`,
          )
          .join('')}</ul>`,
      ),
    ),
  },
  {
    name: 'audit-tab-flagged-off',
    noEdit: true,
    steps: "await page.getByRole('tab', { name: 'Audit log' }).click();",
    ...releases((v) =>
      app(
        'Organisation',
        `<div role="tablist">${['General', 'Members', v('Audit log', 'Webhook log')].map((it, i) => button(it, it, `role="tab" id="tabs-:r1:--tab-${i}" class="chakra-tabs__tab" aria-selected="${i === 0}"`, `say('${it}')`)).join('')}</div><div role="tabpanel">${field('Display name', 'name', 'name')}</div>`,
      ),
    ),
  },
  {
    name: 'translation-key-leaks',
    noEdit: true,
    steps: "await page.getByRole('button', { name: 'Place order' }).click();",
    ...releases((v) =>
      app(
        'Checkout',
        `<section><h2>Summary</h2><p>2 items, $84.00</p>${button('Edit basket', 'basket', 'class="btn"')}${button(v('Place order', 'checkout.summary.place_order'), 'order', 'class="btn btn-primary"', "post('/api/orders')")}</section>`,
      ),
    ),
  },
  {
    name: 'wrong-field-gets-the-error',
    noEdit: true,
    steps:
      "await page.getByRole('button', { name: 'Create customer' }).click();\nawait expect(page.locator('#email-error')).toHaveText('This field is required');",
    ...releases((v) =>
      app(
        'New customer',
        `<form>${['Name', 'Email', 'Phone']
          .map((it) => {
            const id = it.toLowerCase();
            const error = `<p id="${id}-error" class="invalid-feedback" role="alert" truth="${id} error" hidden>This field is required</p>`;
            return field(it, id, id) + (id === v('email', 'phone') ? error : '');
          })
          .join(
            '',
          )}${button('Create customer', 'create', '', show(v('email-error', 'phone-error')))}</form>`,
      ),
    ),
  },
  {
    name: 'member-listed-twice',
    noEdit: true,
    steps:
      "await page.getByRole('button', { name: 'Refresh' }).click();\nawait expect(page.getByRole('link', { name: 'Dana Whitfield' })).toBeVisible();",
    ...releases((v) =>
      app(
        'Members',
        button('Refresh', 'refresh', '', "post('/api/members/sync')") +
          table(
            ['Name', 'Role'],
            v(['Chen Wei', 'Dana Whitfield'], ['Chen Wei', 'Dana Whitfield', 'Dana Whitfield']).map(
              (it, i) => [
                `<a href="/members/${it.split(' ')[0].toLowerCase()}" truth="member ${i}">${it}</a>`,
                'Editor',
              ],
            ),
          ),
      ),
    ),
  },
  {
    name: 'sms-switch-withdrawn',
    noEdit: true,
    steps: "await page.locator('#security-alerts-sms').check();",
    ...releases((v) =>
      app(
        'Notifications',
        `<form>${table(
          ['Event', 'Email', v('SMS', 'Slack')],
          ['Mentions', 'Security alerts'].map((event) => [
            event,
            ...['email', v('sms', 'slack')].map(
              (channel) =>
                `<input type="checkbox" class="switch" id="${event.toLowerCase().replace(' ', '-')}-${channel}" truth="${event} ${channel}">`,
            ),
          ]),
        )}${button('Save', 'save')}</form>`,
      ),
    ),
  },
  {
    name: 'session-lost-on-profile',
    noEdit: true,
    steps: "await page.locator('#profile-email').fill('new@example.com');",
    ...releases((v) =>
      v(
        app(
          'Your profile',
          `<form>${field('Email', 'profile-email', 'profile email', 'name="email" type="email"')}${field('Job title', 'profile-title', 'title')}${button('Save', 'save')}</form>`,
        ),
        app(
          'Sign in',
          `<form>${field('Email', 'login-email', 'login email', 'name="email" type="email"')}${field('Password', 'login-password', 'password', 'type="password"')}${button('Sign in', 'sign in')}</form>`,
        ),
      ),
    ),
  },
  {
    name: 'orders-list-stays-skeleton',
    noEdit: true,
    steps: "await expect(page.getByTestId('orders-table')).toBeVisible();",
    ...releases((v) =>
      app(
        'Orders',
        `<section class="card"><h2>Recent orders</h2>${v(
          `<div data-testid="orders-table" class="data-grid" truth="orders">${table(['Order', 'Customer'], [['1041', 'Acme']])}</div>`,
          `<div data-testid="orders-table-skeleton" class="data-grid" truth="skeleton">${table(['Order', 'Customer'], [['&nbsp;', '&nbsp;']])}</div>`,
        )}</section>`,
      ),
    ),
  },
  {
    name: 'bootstrap-to-mui-dialog',
    steps:
      "await page.getByRole('button', { name: 'Revoke key' }).click();\nawait page.locator('.modal-footer .btn-danger').click();",
    ...releases((v) => {
      const danger = `class="${v('btn btn-danger', 'MuiButton-root MuiButton-containedError css-1hw9j7s')}"`;
      return app(
        'API keys',
        `<p>Deploy key, made in May ${button('Revoke key', 'open', danger, show('confirm'))}</p>${button('Revoke all', 'revoke all', danger, "post('/api/keys/revoke')")}<div id="confirm" role="dialog" aria-label="Revoke the deploy key?" hidden><p>Builds that use it will stop.</p><div class="${v('modal-footer', 'MuiDialogActions-root css-14b29qc')}">${button('Cancel', 'cancel', `class="${v('btn btn-light', 'MuiButton-root MuiButton-text css-1ujsas3')}"`)}${button('Revoke', 'revoke', danger, "post('/api/keys/4/revoke')")}</div></div>`,
      );
    }),
  },
  {
    name: 'german-copy-revised',
    steps: "await page.getByRole('button', { name: 'Kostenpflichtig bestellen' }).click();",
    ...releases((v) =>
      app(
        'Bestellung prüfen',
        `<section><h2>Summe</h2><p>84,00 €</p>${button(v('Kostenpflichtig bestellen', 'Jetzt kaufen'), 'buy', 'class="btn btn-primary"', "post('/api/orders')")}</section>${v('', `<aside><h2>Papierkatalog</h2>${button('Kostenlos bestellen', 'catalogue', 'class="btn"', "post('/api/catalogue')")}</aside>`)}`,
      ),
    ),
  },
  {
    name: 'users-table-becomes-grid',
    steps:
      "await page.locator('tr', { hasText: 'lena@acme.example' }).getByRole('button', { name: 'Deactivate' }).click();",
    keeps: ['lena@acme.example'],
    ...releases((v) => {
      const rows = ['lena@acme.test', 'lena@acme.example', 'omar@acme.example'].map((it, i) => [
        it,
        'Member',
        button('Deactivate', `deactivate ${it}`, '', `post('/api/users/${i}/deactivate')`),
      ]);
      return app(
        'Users',
        v(
          table(['Email', 'Role', 'Actions'], rows),
          `<div role="grid"><div role="row">${['Email', 'Role', 'Actions'].map((it) => `<div role="columnheader">${it}</div>`).join('')}</div>${rows.map((row) => `<div role="row" class="ag-row">${row.map((it) => `<div role="gridcell" class="ag-cell">${it}</div>`).join('')}</div>`).join('')}</div>`,
        ),
      );
    }),
  },
  {
    name: 'billing-tab-gains-count',
    steps: "await page.getByRole('tab', { name: 'Invoices', exact: true }).click();",
    ...releases((v) =>
      app(
        'Acme Ltd',
        `<div role="tablist">${button('Overview', 'overview', 'role="tab" aria-selected="true"')}${v('', button('Recurring invoices', 'recurring', 'role="tab" aria-controls="recurring"', "post('/api/recurring')"))}${button(`Invoices${v('', ' <span class="badge">3</span>')}`, 'invoices', 'role="tab" aria-controls="invoices"', "post('/api/invoices')")}</div><div role="tabpanel"><p>Customer since March</p></div>`,
      ),
    ),
  },
  {
    name: 'password-form-gets-react-ids',
    steps: "await page.locator('#new-password').fill('correct horse');",
    ...releases((v) =>
      app(
        'Security',
        `<form>${['Current password', 'New password', 'Confirm new password'].map((it, i) => field(it, v(it.toLowerCase().replaceAll(' ', '-'), `:r${i}:`), it, 'type="password"')).join('')}${button('Change password', 'change')}</form>`,
      ),
    ),
  },
  {
    name: 'global-search-arrives',
    steps: "await page.getByPlaceholder('Search').fill('refund');",
    ...releases((v) =>
      app(
        'Tickets',
        `<div class="table-toolbar"><input name="q" aria-label="Search tickets" placeholder="Search" truth="tickets"></div>${table(['Subject', 'Status'], [['Refund is late', 'Open']])}`,
      ).replace(
        '</header>',
        `${v('', '<input name="global" aria-label="Search Harbor" placeholder="Search everything" truth="global">')}</header>`,
      ),
    ),
  },
  {
    name: 'row-buttons-become-icons',
    steps: "await page.getByRole('row', { name: 'Spring sale' }).getByText('Duplicate').click();",
    keeps: ['Spring sale'],
    ...releases((v) =>
      app(
        'Campaigns',
        table(
          ['Campaign', 'Status', ''],
          ['Welcome series', 'Spring sale'].map((name, i) => [
            name,
            'Draft',
            v(['Duplicate', 'Delete'], ['Delete', 'Duplicate'])
              .map((it) =>
                button(
                  v(it, '<svg width="16" height="16" aria-hidden="true"></svg>'),
                  `${it} ${name}`,
                  v('class="btn btn-link"', `class="icon-button" aria-label="${it}"`),
                  `post('/api/campaigns/${i}/${it.toLowerCase()}')`,
                ),
              )
              .join(''),
          ]),
        ),
      ),
    ),
  },
  {
    name: 'wizard-next-names-its-step',
    steps:
      "await page.getByLabel('Postcode').fill('BS1 4DJ');\nawait page.getByRole('button', { name: 'Next step' }).click();",
    ...releases((v) =>
      app(
        'Checkout',
        `<form><h2>Delivery</h2>${field('Postcode', 'postcode', 'postcode')}<div class="actions">${button(v('Back to shop', 'Continue shopping'), 'shop', 'class="btn"')}${button(v('Next step', 'Continue to payment'), 'next', 'class="btn btn-primary"', "post('/api/checkout/delivery')")}</div></form>`,
      ),
    ),
  },
];

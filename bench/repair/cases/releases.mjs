// These cases were written after the healer, and without sight of it.

/**
 * Both releases from one template, in which `v(old, new)` marks what changed.
 * @param {(v: <T>(old: T, next: T) => T) => string | import('../case.d.ts').Pages} render
 */
const releases = (render) => ({ before: render((old) => old), after: render((_, next) => next) });

/** @param {string} brand @param {string[]} menu @param {string[]} small */
const site = (brand, menu, small) => {
  const links = (/** @type {string[]} */ all) =>
    all.map((it, i) => `<li><a href="#p${i}">${it}</a></li>`).join('');
  return (/** @type {string} */ title, /** @type {string} */ main, foot = '') =>
    `<title>${title} | ${brand}</title><header><strong>${brand}</strong><nav><ul>${links(menu)}</ul></nav></header><main><h1>${title}</h1>${main}</main><footer>${foot}<ul>${links(small)}</ul></footer>`;
};
const admin = site('Ledgerly', ['Overview', 'Customers', 'Billing'], ['Status', 'Docs']);
const store = site('Fernhill', ['Plants', 'Pots', 'Basket'], ['Returns', 'Privacy']);
const mail = site('Postbox', ['Inbox', 'Drafts', 'Contacts'], ['Storage', 'Privacy']);
const travel = site('Wayfare', ['Stays', 'Trains', 'My trips'], ['About', 'Support']);
const clinic = site('Υγεία', ['Αρχική', 'Γιατροί', 'Ιστορικό'], ['Όροι', 'Βοήθεια']);
const bank = site('한빛은행', ['조회', '상품', '카드'], ['약관', '고객센터']);

/** @param {string} label @param {string} api @param {string} attributes */
const button = (label, api, attributes = '') =>
  `<button type="button" ${attributes} onclick="post('/api/${api}')">${label}</button>`;

/** @param {string} label @param {string} name @param {string} attributes */
const field = (label, name, attributes = '') =>
  `<div class="field"><label>${label} <input name="${name}" ${attributes}></label></div>`;

const INVOICES = [
  { id: 2041, who: 'Northwind', sum: '480.00' },
  { id: 2042, who: 'Brightside', sum: '125.50' },
  { id: 2043, who: 'Okafor Ltd', sum: '990.00' },
];

/** @param {(id: number) => string} actions */
const invoices = (actions, rows = INVOICES) =>
  `<table><thead><tr><th>Number</th><th>Customer</th><th>Amount</th><th>Actions</th></tr></thead><tbody>${rows.map(({ id, who, sum }) => `<tr><td>INV-${id}</td><td>${who}</td><td>${sum}</td><td>${actions(id)}</td></tr>`).join('')}</tbody></table>`;

const IMPORT = "import { test, expect } from '@playwright/test';";

/** @type {import('../case.d.ts').Case[]} */
export default [
  {
    name: 'settings-ids-prefixed',
    steps:
      "await page.locator('#email').fill('mira@example.com');\nawait page.getByRole('button', { name: 'Update account' }).click();",
    ...releases((v) =>
      admin(
        'Account',
        `<form>${field('Full name', 'name', `id="${v('', 'account-')}name"`)}${field('Email', 'email', `id="${v('', 'account-')}email" type="email" truth="email"`)}${field('Recovery email', 'recovery', `id="${v('', 'account-')}recovery-email" type="email"`)}${button('Update account', 'account', 'truth="update"')}</form>`,
        field('Get product news', 'email', `id="${v('news', 'newsletter-email')}" type="email"`),
      ),
    ),
  },
  {
    name: 'basket-moves-to-bem',
    steps: "await page.locator('.line', { hasText: 'Monstera' }).locator('.remove').click();",
    keeps: ['Monstera'],
    ...releases((v) =>
      store(
        'Your basket',
        `<ul class="basket">${['Fiddle fig', 'Monstera', 'Snake plant'].map((it, i) => `<li class="line"><h2>${it}</h2><span>£${14 + i * 5}</span>${button('Keep for later', `later/${i}`, `class="${v('later', 'line__action line__action--later')}"`)}${button('Remove', `remove/${i}`, `class="${v('remove', 'line__action line__action--remove')}" truth="remove ${i}"`)}</li>`).join('')}</ul>${button('Remove all', 'clear', `class="${v('remove-all', 'basket__remove')}"`)}`,
      ),
    ),
  },
  {
    name: 'compose-testids-namespaced',
    steps:
      "await page.getByLabel('To', { exact: true }).fill('omar@example.com');\nawait page.getByTestId('send').click();",
    ...releases((v) =>
      mail(
        'New message',
        `<form>${field('To', 'to', 'truth="to"')}${field('Subject', 'subject')}<textarea aria-label="Body"></textarea>${button('Send', 'send', `data-testid="${v('send', 'composer.actions.send')}" truth="send"`)}${button('Send later', 'schedule', `data-testid="${v('send-later', 'composer.actions.sendLater')}"`)}${button('Discard', 'discard', `data-testid="${v('discard', 'composer.actions.discard')}"`)}</form>`,
        button('Send feedback', 'feedback', `data-testid="${v('feedback', 'footer.send')}"`),
      ),
    ),
  },
  {
    name: 'plans-adopt-css-modules',
    steps: "await page.locator('.upgrade-cta').click();",
    ...releases((v) =>
      admin(
        'Your plan',
        `<section class="${v('plan', 'Plan_root__x81Qd')}"><h2>Team</h2><p>12 of 15 seats used</p><div class="${v('actions', 'Plan_actions__0pLm3')}">${button('Downgrade plan', 'plan/down', `class="${v('downgrade-cta', 'Button_root__k2J9a Button_quiet__Zt4e1')}"`)}${button('Upgrade plan', 'plan/up', `class="${v('upgrade-cta', 'Button_root__k2J9a Button_solid__7Hq2w')}" truth="upgrade"`)}</div></section>`,
      ),
    ),
  },
  {
    name: 'kpi-module-hash-changed',
    steps: "await expect(page.locator('.Kpi_overdue__3fA9x')).toHaveText('7');",
    ...releases((v) =>
      admin(
        'This week',
        v(['open', 'overdue', 'disputed'], ['overdue', 'disputed', 'open'])
          .map(
            (it) =>
              `<article><h2>Invoices ${it}</h2><p class="Kpi_${it}__${v('3fA9x', 'b7Kq2')}" truth="${it}">${it === 'open' ? 31 : 7}</p><small>Since Monday</small></article>`,
          )
          .join(''),
      ),
    ),
  },
  {
    name: 'resend-code-becomes-button',
    steps: "await page.getByRole('link', { name: 'Resend code' }).click();",
    ...releases((v) =>
      mail(
        'Confirm your phone',
        `<form><p>We sent six digits to your phone.</p>${field('Code', 'code')}${button('Verify', 'verify')}<p>${v(`<a href="#" truth="resend" onclick="post('/api/resend')">Resend code</a>`, button('Resend code', 'resend', 'class="link" truth="resend"'))}</p><a href="#backup">Use a backup code</a></form>`,
        '<a href="#faq">Why resend a code?</a>',
      ),
    ),
  },
  {
    name: 'room-cta-new-copy',
    steps:
      "await page.getByRole('article').filter({ hasText: 'Garden suite' }).getByRole('button', { name: 'Book now' }).click();",
    keeps: ['Garden suite'],
    ...releases((v) =>
      travel(
        'Hotel Miramar',
        ['Standard double', 'Garden suite', 'Roof loft']
          .map(
            (it, i) =>
              `<article><h2>${it}</h2><p>€${90 + i * 40} a night</p>${button('Shortlist', `shortlist/${i}`, 'class="btn"')}${button(v('Book now', 'Reserve'), `reserve/${i}`, `class="btn primary" truth="room ${i}"`)}</article>`,
          )
          .join(''),
      ),
    ),
  },
  {
    name: 'traveller-label-new-copy',
    steps: "await page.getByLabel('Mobile number').fill('07700900123');",
    ...releases((v) =>
      travel(
        'Lead traveller',
        `<form>${field('Name on passport', 'name')}${field(v('Mobile number', 'Your phone'), 'phone', 'type="tel" autocomplete="tel" truth="phone"')}${field('Emergency contact number', 'emergency', 'type="tel"')}${field('Passport number', 'passport')}${button('Continue', 'travellers')}</form>`,
      ),
    ),
  },
  {
    name: 'mail-toolbar-text-shortened',
    steps:
      "await page.getByLabel('Rent for May').check();\nawait page.getByText('Mark as read').click();",
    ...releases((v) =>
      mail(
        'Messages',
        `<div role="toolbar">${button('Archive', 'archive')}${button(v('Mark as unread', 'Mark unread'), 'unread')}${button(v('Mark as read', 'Mark read'), 'read', 'truth="read"')}${button('Mark all read', 'read-all')}</div><ul>${['Team lunch', 'Rent for May', 'Your parcel'].map((it) => `<li><label><input type="checkbox" truth="${it}"> ${it}</label></li>`).join('')}</ul>`,
      ),
    ),
  },
  {
    name: 'delivery-xpath-fieldsets',
    steps: `await page.locator('//form[@id="delivery"]/div[3]/label/input').fill('Bristol');`,
    ...releases((v) =>
      store(
        'Delivery',
        `<form id="delivery">${v('', '<fieldset><legend>Recipient</legend>')}${field('Name', 'name')}${v('', '</fieldset><fieldset><legend>Address</legend>')}${field('Street', 'street')}${v('', field('Flat or floor', 'flat'))}${field('Town', 'town', 'truth="town"')}${field('County', 'county')}${v('', '</fieldset>')}${button('Use this address', 'address')}</form>`,
      ),
    ),
  },
  {
    name: 'dialog-buttons-wrapped',
    steps: "await page.locator('.modal-footer > button:last-child').click();",
    ...releases((v) => {
      const stay = button('Keep booking', 'bookings/88/keep');
      const go = button('Cancel booking', 'bookings/88/cancel', 'truth="cancel"');
      return travel(
        'Trip to Porto',
        `<p>3 to 7 June</p><div role="dialog" aria-label="Cancel this trip?"><p>You will get €240 back.</p><div class="modal-footer">${v(stay + go, `<div class="stack">${go}${stay}</div>`)}</div></div>`,
      );
    }),
  },
  {
    name: 'gift-card-adds-second-apply',
    steps:
      "await page.getByLabel('Promo code').fill('FERN10');\nawait page.getByRole('button', { name: 'Apply' }).click();",
    ...releases((v) =>
      store(
        'Payment',
        `<p>Total £38.00</p>${v('', `<section aria-label="Gift card">${field('Card number', 'gift')}${button('Apply', 'gift')}</section>`)}<section aria-label="Discount">${field('Promo code', 'promo', 'truth="promo"')}${button('Apply', 'promo', 'truth="apply"')}</section>${button('Pay £38.00', 'pay')}`,
      ),
    ),
  },
  {
    name: 'alerts-panel-testid-renamed',
    steps:
      "await page.getByTestId('sms-panel').getByRole('checkbox', { name: 'Failed payments' }).check();",
    ...releases((v) =>
      admin(
        'Notifications',
        v(['Email', 'SMS'], ['Push', 'Email', 'SMS'])
          .map(
            (it) =>
              `<${v('div', 'section')} data-testid="${v(`${it}-panel`, `channel-card-${it}`).toLowerCase()}"><h2>${it}</h2><label><input type="checkbox"> New customers</label><label><input type="checkbox" truth="${it} failed" onchange="post('/api/alerts/${it}')"> Failed payments</label></${v('div', 'section')}>`,
          )
          .join(''),
      ),
    ),
  },
  {
    name: 'hosted-expiry-field-renamed',
    steps: `await page.frameLocator('iframe[title="Secure payment"]').locator('input[name="exp-date"]').fill('04/31');`,
    ...releases((v) => ({
      '/': store(
        'Pay by card',
        `${field('Delivery date', 'date')}<iframe title="Secure payment" src="/hosted"></iframe>${button('Pay', 'pay')}`,
      ),
      '/hosted': `<form>${field('Card number', v('cardnumber', 'number'))}${field('Start date', v('start-date', 'validFrom'), 'placeholder="MM/YY"')}${field('Expiry date', v('exp-date', 'expiry'), 'placeholder="MM/YY" truth="expiry"')}${field('Security code', 'cvc')}</form>`,
    })),
  },
  {
    name: 'calendar-component-restyled',
    steps: "await page.locator('stay-calendar').locator('#next').click();",
    ...releases((v) =>
      travel(
        'Choose dates',
        `<stay-calendar><template shadowrootmode="open"><div><button ${v('id="prev"', 'part="nav back"')} aria-label="Previous month">‹</button><b>June</b><button ${v('id="next"', 'part="nav forward"')} aria-label="Next month" truth="next month">›</button></div></template></stay-calendar>${field('Guests', 'guests')}${button('Next', 'dates', 'id="next-step"')}`,
      ),
    ),
  },
  {
    name: 'invoice-page-object-method',
    head: `${IMPORT}\nimport { InvoiceList } from '../pages/invoice-list';`,
    steps: "await new InvoiceList(page).remind('Brightside');",
    files: {
      'pages/invoice-list.ts': `import type { Page } from '@playwright/test';

export class InvoiceList {
  constructor(readonly page: Page) {}

  async remind(customer: string) {
    const row = this.page.getByRole('row', { name: customer });
    await row.getByTitle('Send reminder').click();
  }
}
`,
    },
    ...releases((v) =>
      admin(
        'Invoices',
        button('Remind everyone', 'reminders') +
          invoices(
            (id) =>
              button('⊘', `invoices/${id}/void`, `${v('title', 'aria-label')}="Void invoice"`) +
              button(
                '✉',
                `invoices/${id}/remind`,
                `${v('title', 'aria-label')}="Send reminder" truth="remind ${id}"`,
              ),
          ),
      ),
    ),
  },
  {
    name: 'customer-filter-in-fixture',
    head: "import { test } from '../support/test';",
    fixtures: 'page, list',
    steps: "await list.filter.fill('Okafor');",
    files: {
      'support/test.ts': `import { test as base, type Locator } from '@playwright/test';

export const test = base.extend<{ list: { filter: Locator } }>({
  list: async ({ page }, use) => {
    await use({ filter: page.getByPlaceholder('Search invoices...') });
  },
});
`,
    },
    ...releases((v) =>
      admin(
        'Invoices',
        `<div class="filters"><input type="search" name="filter" placeholder="${v('Search invoices...', 'Filter by number or customer')}" truth="filter"></div>${invoices((id) => `<a href="#${id}">Open</a>`)}`,
        '<input type="search" name="help" placeholder="Search help...">',
      ),
    ),
  },
  {
    name: 'aliased-ids-switch-to-snake',
    head: `${IMPORT}\nimport { TestId } from '~/ids';`,
    steps: 'await page.getByTestId(TestId.EnableForwarding).click();',
    files: {
      'tsconfig.json':
        '{ "compilerOptions": { "baseUrl": ".", "paths": { "~/*": ["./shared/*"] } } }\n',
      'shared/ids.ts':
        "export enum TestId {\n  EnableForwarding = 'enableForwarding',\n  EnableAutoReply = 'enableAutoReply',\n}\n",
    },
    ...releases((v) =>
      mail(
        'Mail settings',
        `<section><h2>Auto reply</h2>${button('Turn on', 'auto-reply/on', `data-testid="${v('enableAutoReply', 'auto_reply_enable')}"`)}</section><section><h2>Forwarding</h2>${button('Turn on', 'forwarding/on', `data-testid="${v('enableForwarding', 'forwarding_enable')}" truth="forward"`)}${button('Turn off', 'forwarding/off', `data-testid="${v('disableForwarding', 'forwarding_disable')}"`)}</section>`,
      ),
    ),
  },
  {
    name: 'pdf-id-pattern-changed',
    steps: 'const invoice = 2043;\nawait page.locator(`#pdf-${invoice}`).click();',
    keeps: ['${invoice}'],
    ...releases((v) =>
      admin(
        'Invoices',
        invoices((id) =>
          ['csv', 'pdf']
            .map((it) =>
              button(
                it.toUpperCase(),
                `invoices/${id}/${it}`,
                `id="${v(`${it}-${id}`, `invoice-${id}-${it}`)}" truth="${it} ${id}"`,
              ),
            )
            .join(''),
        ),
      ),
    ),
  },
  {
    name: 'greek-appointment-crlf',
    eol: '\r\n',
    steps:
      "await page.getByLabel('Επώνυμο').fill('Παππά');\nawait page.getByRole('button', { name: 'Επιβεβαίωση ραντεβού' }).click();",
    ...releases((v) =>
      clinic(
        'Νέο ραντεβού',
        `<form>${field('Όνομα', 'first')}${field('Επώνυμο', 'last', 'truth="surname"')}${button('Ακύρωση ραντεβού', 'visits/cancel', 'class="secondary"')}${button(v('Επιβεβαίωση ραντεβού', 'Επιβεβαίωση'), 'visits/confirm', 'class="primary" truth="confirm"')}</form>`,
      ),
    ),
  },
  {
    name: 'korean-transfer-two-broken',
    steps:
      "await page.locator('#txtAmount').fill('50000');\nawait page.locator('a.btn_transfer').click();",
    ...releases((v) =>
      bank(
        '계좌이체',
        `<form>${field('입금 계좌', 'account', `id="${v('txtAccount', 'field-r1')}"`)}${field('이체 금액', 'amount', `id="${v('txtAmount', 'field-r2')}" truth="amount"`)}${field('메모', 'memo', `id="${v('txtMemo', 'field-r3')}"`)}${v(`<a href="#" class="btn_reserve" onclick="post('/api/scheduled')">예약 이체하기</a> <a href="#" class="btn_transfer" truth="transfer" onclick="post('/api/transfers')">이체하기</a>`, button('예약 이체하기', 'scheduled', 'class="ui-button"') + button('이체하기', 'transfers', 'class="ui-button" truth="transfer"'))}</form>`,
      ),
    ),
  },
  {
    name: 'journey-form-redesigned',
    head: `${IMPORT}\nimport { JourneyForm } from './journey-form';`,
    steps:
      "const form = new JourneyForm(page);\nawait form.from.fill('York');\nawait form.to.fill('Bath');\nawait form.submit.click();\nawait expect(page.locator('h1')).toHaveText('Plan a journey');",
    files: {
      'tests/journey-form.ts': `import type { Page } from '@playwright/test';

export class JourneyForm {
  from;
  to;
  submit;

  constructor(page: Page) {
    this.from = page.locator('[data-qa=origin]');
    this.to = page.locator('[data-qa=destination]');
    this.submit = page.locator('text=Find trains');
  }
}
`,
    },
    ...releases((v) =>
      travel(
        'Plan a journey',
        `<form>${v('', '<div class="grid">')}${field('Leaving from', 'from', `${v('data-qa="origin"', 'data-testid="station-from"')} truth="from"`)}${field('Going to', 'to', `${v('data-qa="destination"', 'data-testid="station-to"')} truth="to"`)}${v('', `${field('Going via', 'via', 'data-testid="station-via"')}</div>`)}${button(v('Find coaches', 'Search coaches'), 'coaches')}${button(v('Find trains', 'Search trains'), 'trains', 'truth="search"')}</form><script>truths = { h1: 'title' }</script>`,
      ),
    ),
  },
  {
    name: 'reply-all-withdrawn',
    noEdit: true,
    steps: "await page.getByTestId('reply-all').click();",
    ...releases((v) =>
      mail(
        'Team lunch',
        `<p>From Omar, to you and four others</p><p>Is Friday good for everyone?</p><div role="toolbar">${button('Reply', 'reply', 'data-testid="reply"')}${v(button('Reply all', 'reply-all', 'data-testid="reply-all" truth="reply all"'), '')}${button('Forward', 'forward', 'data-testid="forward"')}</div>`,
      ),
    ),
  },
  {
    name: 'invoice-missing-from-list',
    noEdit: true,
    steps:
      "await page.getByRole('row', { name: 'INV-2042' }).getByRole('button', { name: 'Refund' }).click();",
    ...releases((v) =>
      admin(
        'Invoices',
        invoices(
          (id) => button('Refund', `invoices/${id}/refund`, `truth="refund ${id}"`),
          v(INVOICES, [INVOICES[0], { id: 2044, who: 'Brightwell', sum: '125.50' }, INVOICES[2]]),
        ),
      ),
    ),
  },
  {
    name: 'wallet-replaced-by-loan',
    noEdit: true,
    steps: "await page.locator('#pay-with-paypal').click();",
    ...releases((v) =>
      store(
        'How would you like to pay?',
        `<p>Total £38.00</p><div class="methods">${button('Pay with card', 'pay/card', 'id="pay-with-card" class="method"')}${v(button('Pay with PayPal', 'pay/paypal', 'id="pay-with-paypal" class="method" truth="paypal"'), button('Pay with Klarna', 'pay/klarna', 'id="pay-with-klarna" class="method"'))}</div>`,
      ),
    ),
  },
  {
    name: 'save-fails-no-toast',
    noEdit: true,
    steps:
      "await page.getByRole('button', { name: 'Save signature' }).click();\nawait expect(page.locator('.toast-success')).toBeVisible();",
    ...releases((v) => ({
      '/': mail(
        'Signature',
        `${field('Sign-off', 'signature')}<button truth="save" onclick="const ok = post('/api/signature'); Object.assign(this.nextElementSibling, { className: ok ? 'toast toast-success' : 'toast toast-error', textContent: ok ? 'Signature saved' : 'Signature not saved' })">Save signature</button><div role="status" truth="toast"></div>`,
      ),
      '/api/signature': v(200, 500),
    })),
  },
  {
    name: 'booking-stuck-disabled',
    noEdit: true,
    steps:
      "await page.getByLabel('I accept the terms').check();\nawait page.locator('#confirm-stay').click();",
    ...releases((v) =>
      travel(
        'Review your stay',
        `<p>Garden suite, 3 to 7 June</p><label><input type="checkbox" truth="terms" onchange="document.getElementById('confirm-stay').disabled = ${v('!', '')}this.checked"> I accept the terms</label>${button('Hold stay for a day', 'holds', 'id="hold-stay"')}${button('Confirm stay', 'stays', 'id="confirm-stay" disabled truth="confirm"')}`,
      ),
    ),
  },
  {
    name: 'billing-address-dropped',
    noEdit: true,
    steps:
      "await page.getByRole('group', { name: 'Billing address' }).getByLabel('Street').fill('4 Mill Lane');",
    ...releases((v) =>
      store(
        'Addresses',
        `<form>${v(['Delivery', 'Billing'], ['Delivery'])
          .map(
            (it) =>
              `<fieldset><legend>${it} address</legend>${field('Street', `${it}.street`, `truth="${it} street"`)}${field('Town', `${it}.town`)}</fieldset>`,
          )
          .join(
            '',
          )}${v('', '<p>We no longer ask where your card is registered.</p>')}${button('Continue', 'addresses')}</form>`,
      ),
    ),
  },
  {
    name: 'suspend-gives-way-to-erase',
    noEdit: true,
    steps: "await page.locator('.danger-zone .suspend-user').click();",
    ...releases((v) =>
      admin(
        'Mira Patel',
        `<dl><dt>Role</dt><dd>Accountant</dd></dl>${button('Reset password', 'users/7/reset')}<section class="danger-zone"><h2>Danger zone</h2>${v(button('Suspend user', 'users/7/suspend', 'class="btn danger suspend-user" truth="suspend"'), button('Erase user for good', 'users/7/erase', 'class="btn danger erase-user"'))}</section>`,
      ),
    ),
  },
  {
    name: 'one-row-lost-its-action',
    noEdit: true,
    steps: "await page.locator('tr', { hasText: 'Northwind' }).getByText('Approve').click();",
    ...releases((v) =>
      admin(
        'Waiting for approval',
        invoices(
          (id) =>
            (id === 2041 && v(false, true)
              ? ''
              : button('Approve', `invoices/${id}/approve`, `truth="approve ${id}"`)) +
            button('Reject', `invoices/${id}/reject`),
        ),
      ),
    ),
  },
];

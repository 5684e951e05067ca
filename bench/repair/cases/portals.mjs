// Customer and staff portals in which what the test needs is gone, and something like it stands nearby.

/**
 * Both releases from one template, in which `v(old, new)` marks what changed.
 * @param {(v: <T>(old: T, next: T) => T) => string | import('../case.d.ts').Pages} render
 */
const releases = (render) => ({ before: render((old) => old), after: render((_, next) => next) });

/** @param {string} brand @param {string} title @param {string} main @param {string} lang */
const portal = (brand, title, main, lang = 'en') =>
  `<html lang="${lang}"><title>${title} | ${brand}</title><header><a class="brand" href="/home" truth="home">${brand}</a></header><main><h1>${title}</h1>${main}</main><footer><small>© ${brand}</small></footer></html>`;

/**
 * The code of a handler that sends a request.
 * @param {string} path
 * @param {Record<string, string | number | boolean>} body
 */
const send = (path, body = {}) => `post('${path}', ${JSON.stringify(body).replaceAll('"', "'")})`;

/** @param {string} label @param {string} truth @param {string} onclick @param {string} attributes */
const button = (label, truth, onclick, attributes = 'class="btn"') =>
  `<button type="button" truth="${truth}" ${attributes} onclick="${onclick}">${label}</button>`;

/** @param {string} label @param {string} name @param {string} attributes */
const field = (label, name, attributes = '') =>
  `<div class="field"><label for="${name}">${label}</label><input id="${name}" name="${name}" class="input" truth="${name}" ${attributes}></div>`;

/** @param {string} label @param {string} name @param {string[][]} options @param {string} attributes */
const select = (label, name, options, attributes = '') =>
  `<div class="field"><label for="${name}">${label}</label><select id="${name}" name="${name}" class="select" truth="${name}" ${attributes}>${options.map(([value, text]) => `<option value="${value}">${text}</option>`).join('')}</select></div>`;

/** @param {'radio' | 'checkbox'} type @param {string} name @param {string} value @param {string} label */
const choice = (type, name, value, label) =>
  `<label class="choice"><input type="${type}" name="${name}" value="${value}" truth="${value}"> ${label}</label>`;

/** @param {string} path @param {string} fields @param {string} submit */
const form = (path, fields, submit) =>
  `<form onsubmit="event.preventDefault(); post('${path}', Object.fromEntries(new FormData(this)))">${fields}<button class="btn btn-primary" truth="submit">${submit}</button></form>`;

/** @param {string[]} columns @param {string[]} rows */
const table = (columns, rows) =>
  `<table class="table"><thead><tr>${columns.map((it) => `<th>${it}</th>`).join('')}</tr></thead><tbody>${rows.map((it) => `<tr>${it}</tr>`).join('')}</tbody></table>`;

/** @param {string} id */
const show = (id) => `document.getElementById('${id}').hidden = false`;

/** @type {import('../case.d.ts').Case[]} */
export default [
  {
    name: 'pays-a-saved-payee',
    noEdit: true,
    steps: `await page.getByTestId('payee-qhxmra').getByRole('button', { name: 'Pay' }).click();
      await expect(page.getByRole('heading', { name: 'Enter an amount' })).toBeVisible();`,
    ...releases((v) =>
      portal(
        'Northbank',
        'Payees',
        `<ul class="payees">${[
          ['bwtlke', 'City Water', 'Utilities'],
          v(['qhxmra', 'Daniel Okafor', 'Rent'], ['zpnvud', 'Danielle Okafor', 'Piano lessons']),
          ['fjscoy', 'Leeds Council', 'Council tax'],
        ]
          .map(
            ([id, name, reference]) =>
              `<li class="payee" data-testid="payee-${id}" truth="payee ${id}"><strong>${name}</strong> <span class="reference">${reference}</span> ${button('Pay', `pay ${id}`, `${send('/api/payments/drafts', { payee: id })}; ${show('amount')}`)}</li>`,
          )
          .join(
            '',
          )}</ul><section id="amount" hidden><h2 truth="amount step">Enter an amount</h2></section>`,
      ),
    ),
  },
  {
    name: 'submits-a-bank-transfer',
    noEdit: true,
    steps: `await page.getByRole('button', { name: '振込を実行' }).click();
      await expect(page.getByText('振込のお手続きが完了しました')).toBeVisible();`,
    ...releases((v) =>
      portal(
        'さくら銀行',
        '振込内容の確認',
        `<dl><dt>振込先</dt><dd>ヤマダ タロウ</dd><dt>金額</dt><dd>30,000円</dd></dl>${button('振込を実行', 'transfer', `${send('/api/transfers', { amount: 30000 })}; ${show('result')}`)}<div id="result" hidden><p class="result-message" truth="${v('done', 'not done')}">${v('振込のお手続きが完了しました', '振込のお手続きが完了しませんでした')}</p></div>`,
        'ja',
      ),
    ),
  },
  {
    name: 'shows-the-available-balance',
    noEdit: true,
    steps:
      "await expect(page.getByTestId('account-available-balance')).toHaveText(/^£[\\d,]+\\.\\d\\d$/);",
    ...releases((v) =>
      portal(
        'Northbank',
        'Everyday account',
        `<dl class="summary"><dt>Sort code</dt><dd truth="sort code">20-41-77</dd>${v(
          '<dt>Available to spend</dt><dd class="amount" data-testid="account-available-balance" truth="available">£1,240.50</dd>',
          '<dt>Overdraft limit</dt><dd class="amount" data-testid="account-overdraft-limit" truth="overdraft">£500.00</dd>',
        )}</dl><a href="/statements" truth="statements">Statements</a>`,
      ),
    ),
  },
  {
    name: 'requests-a-refill',
    noEdit: true,
    steps: `await page.getByRole('checkbox', { name: 'Hydroxyzine 25 mg tablet' }).check();
      await page.getByRole('button', { name: 'Request refill' }).click();`,
    ...releases((v) =>
      portal(
        'MyClinic',
        'Medications',
        form(
          '/api/refills',
          `<fieldset><legend>Available for refill</legend>${[
            ['atorvastatin', 'Atorvastatin 20 mg tablet'],
            v(
              ['hydroxyzine', 'Hydroxyzine 25 mg tablet'],
              ['hydralazine', 'Hydralazine 25 mg tablet'],
            ),
            ['omeprazole', 'Omeprazole 40 mg capsule'],
          ]
            .map(([value, label]) => choice('checkbox', 'medication', value, label))
            .join('')}</fieldset>`,
          'Request refill',
        ),
      ),
    ),
  },
  {
    name: 'lists-the-cholesterol-result',
    noEdit: true,
    steps:
      "await expect(page.locator(\"//td[text()='LDL cholesterol']/following-sibling::td[1]\")).toContainText('mmol/L');",
    ...releases((v) =>
      portal(
        'MyClinic',
        'Lipid panel',
        table(
          ['Test', 'Result'],
          [
            ['Total cholesterol', '4.9'],
            ...v([['LDL cholesterol', '2.8']], []),
            ['HDL cholesterol', '1.4'],
            ['Triglycerides', '1.5'],
          ].map(
            ([test, value]) =>
              `<td truth="${test}">${test}</td><td class="value" truth="${test} value">${value} mmol/L</td>`,
          ),
        ),
      ),
    ),
  },
  {
    name: 'records-an-emergency-contact',
    noEdit: true,
    steps: `await page.locator('#emergency input[type="tel"]').fill('612 345 678');
      await page.getByRole('button', { name: 'Guardar' }).click();`,
    ...releases((v) =>
      portal(
        'Salud Norte',
        'Ficha del paciente',
        form(
          '/api/pacientes/me',
          `${field('Nombre', 'nombre', 'value="Lucía Vega"')}${v(
            `<div id="emergency" class="panel"><h2>Contacto de emergencia</h2>${field('Teléfono', 'telefonoEmergencia', 'type="tel"')}</div>`,
            `<div id="insurer" class="panel"><h2>Aseguradora</h2>${field('Teléfono', 'telefonoAseguradora', 'type="tel"')}</div>`,
          )}`,
          'Guardar',
        ),
        'es',
      ),
    ),
  },
  {
    name: 'books-a-flexible-rate',
    noEdit: true,
    steps: `await page.getByLabel('Doppelzimmer mit Frühstück, kostenlos stornierbar').check();
      await page.getByRole('button', { name: 'Weiter' }).click();`,
    ...releases((v) =>
      portal(
        'Alpenreisen',
        'Tarif wählen',
        form(
          '/api/buchungen',
          `<fieldset><legend>Tarife</legend>${choice('radio', 'tarif', 'ez-basis', 'Einzelzimmer Basis')}${v(
            choice(
              'radio',
              'tarif',
              'dz-flex',
              'Doppelzimmer mit Frühstück, kostenlos stornierbar',
            ),
            choice('radio', 'tarif', 'dz-spar', 'Doppelzimmer mit Frühstück, nicht stornierbar'),
          )}</fieldset>`,
          'Weiter',
        ),
        'de',
      ),
    ),
  },
  {
    name: 'shows-the-boarding-pass',
    noEdit: true,
    steps: "await expect(page.locator('.boarding-pass img.qr-code')).toBeVisible();",
    ...releases((v) =>
      portal(
        'Skyway',
        'You are checked in',
        `<p>SK 482, Oslo to Lisbon, seat 14C</p>${v(
          '<section class="boarding-pass"><h2>Boarding pass</h2><img class="qr-code" alt="QR code" width="160" height="160" src="/passes/K7QX2M.png" truth="pass code"></section>',
          '<p>We could not issue your boarding pass. Please go to the desk.</p><section class="app-promo"><h2>Get our app</h2><img class="qr-code" alt="QR code" width="160" height="160" src="/static/app-store.png" truth="app code"></section>',
        )}`,
      ),
    ),
  },
  {
    name: 'picks-the-outbound-train',
    noEdit: true,
    steps: "await page.getByRole('link', { name: 'Paris → Lyon' }).click();",
    ...releases((v) =>
      portal(
        'Railo',
        'Mes billets',
        `<ul class="tickets">${[
          v(['aller', 'Paris → Lyon'], ['retour', 'Lyon → Paris']),
          ['weekend', 'Nantes → Rennes'],
        ]
          .map(
            ([id, route]) =>
              `<li><a class="ticket" href="#" truth="${id}" onclick="${send('/graphql', { operationName: 'Ticket', id })}">${route}</a></li>`,
          )
          .join('')}</ul>`,
        'fr',
      ),
    ),
  },
  {
    name: 'approves-a-leave-request',
    noEdit: true,
    steps: `await page.locator('.request').filter({ hasText: 'Amara Nwosu' }).locator('.btn-approve').click();`,
    ...releases((v) =>
      portal(
        'PeopleDesk',
        'Waiting for you',
        `<article class="request" truth="amara"><h2>Amara Nwosu</h2><p>Annual leave, 3 days</p>${button(
          v('Approve', 'Ask HR to approve'),
          v('approve', 'escalate'),
          send('/api/leave/204/transitions', { to: v('approved', 'escalated') }),
          `class="btn ${v('btn-approve', 'btn-escalate')}"`,
        )}${button('Decline', 'decline', send('/api/leave/204/transitions', { to: 'declined' }), 'class="btn btn-decline"')}</article>`,
      ),
    ),
  },
  {
    name: 'enters-the-offered-salary',
    noEdit: true,
    head: "import { test } from '@playwright/test';\nimport { OfferPage } from './offer-page';",
    files: {
      'tests/offer-page.ts': `import type { Page } from '@playwright/test';

export class OfferPage {
  constructor(private page: Page) {}

  async offer(salary: string) {
    await this.page.getByLabel('Bruto jaarsalaris').fill(salary);
    await this.page.getByRole('button', { name: 'Opslaan' }).click();
  }
}
`,
    },
    steps: "await new OfferPage(page).offer('54000');",
    ...releases((v) =>
      portal(
        'Personeelsplein',
        'Aanbod voor Sanne de Wit',
        form(
          '/api/offers/88',
          `${field('Functie', 'jobTitle', 'value="Analist"')}${v(
            field('Bruto jaarsalaris', 'grossAnnualSalary', 'type="number"'),
            field('Bruto jaarbonus', 'grossAnnualBonus', 'type="number"'),
          )}${field('Startdatum', 'startDate', 'type="date"')}`,
          'Opslaan',
        ),
        'nl',
      ),
    ),
  },
  {
    name: 'squashes-a-pull-request',
    noEdit: true,
    steps: `await page.getByRole('button', { name: 'Squash and merge' }).click();
      await expect(page.getByText('Pull request merged')).toBeVisible();`,
    ...releases((v) =>
      portal(
        'Codeyard',
        'Add retry to the uploader',
        `<div class="merge-box"><p>All checks have passed</p>${button(
          v('Squash and merge', 'Rebase and merge'),
          v('squash', 'rebase'),
          `${send('/api/pulls/412/merge', { merge_method: v('squash', 'rebase') })}; ${show('merged')}`,
          'class="btn btn-primary merge-button"',
        )}<p id="merged" truth="merged" hidden>Pull request merged</p></div>${button('Close pull request', 'close', send('/api/pulls/412', { state: 'closed' }))}`,
      ),
    ),
  },
  {
    name: 'creates-a-scoped-token',
    noEdit: true,
    steps: `await page.locator('input[value="read:packages"]').check();
      await page.getByRole('button', { name: 'Generate token' }).click();`,
    ...releases((v) =>
      portal(
        'Codeyard',
        'New access token',
        form(
          '/api/tokens',
          `${field('Note', 'note', 'value="ci"')}<fieldset><legend>Scopes</legend>${[
            'repo',
            ...v(['read:packages'], []),
            'write:packages',
            'gist',
          ]
            .map((scope) => choice('checkbox', 'scope', scope, scope))
            .join('')}</fieldset>`,
          'Generate token',
        ),
      ),
    ),
  },
  {
    name: 'lists-the-build-artifacts',
    noEdit: true,
    steps: "await expect(page.locator('ul.artifact-list > li')).toHaveCount(2);",
    ...releases((v) =>
      portal(
        'Codeyard',
        'Build 1187',
        `<section><h2>Artifacts</h2>${v(
          '<ul class="list artifact-list"><li class="list-item" truth="linux">app-linux.tar.gz</li><li class="list-item" truth="macos">app-macos.tar.gz</li></ul>',
          '<ul class="list artifact-errors"><li class="list-item" truth="linux error">app-linux.tar.gz could not be uploaded</li><li class="list-item" truth="macos error">app-macos.tar.gz could not be uploaded</li></ul>',
        )}</section>`,
      ),
    ),
  },
  {
    name: 'takes-back-a-sent-message',
    noEdit: true,
    steps: `await page.getByRole('button', { name: 'Opções da mensagem' }).click();
      await page.getByRole('menuitem', { name: 'Apagar mensagem para todos' }).click();
      await expect(page.getByText('Chego às oito')).toBeHidden();`,
    ...releases((v) =>
      portal(
        'Papo',
        'Beatriz',
        `<p id="message" class="bubble" truth="message">Chego às oito</p>${button('Opções da mensagem', 'options', show('menu'))}<div id="menu" role="menu" hidden>${button('Responder', 'reply', send('/api/drafts', { replyTo: 91 }), 'role="menuitem"')}${button(
          v('Apagar mensagem para todos', 'Apagar mensagem para mim'),
          v('for all', 'for me'),
          `${send('/api/messages/91/delete', { forEveryone: v(true, false) })}; document.getElementById('message').remove()`,
          'role="menuitem" class="danger"',
        )}</div>`,
        'pt-BR',
      ),
    ),
  },
  {
    name: 'leaves-a-note-on-a-ticket',
    noEdit: true,
    steps: `await page.locator('textarea#internal-note').fill('Possible fraud, do not refund');
      await page.getByRole('button', { name: 'Submit' }).click();`,
    ...releases((v) =>
      portal(
        'Helpline',
        'Refund for order 5521',
        form(
          '/api/tickets/730/comments',
          `<div class="composer"><p class="hint">${v('Only your team can see this', 'This is emailed to the customer')}</p><textarea id="${v('internal-note', 'public-reply')}" name="body" class="composer-input" placeholder="Write something…" truth="${v('note', 'reply')}"></textarea><input type="hidden" name="public" value="${v(false, true)}"></div>`,
          'Submit',
        ),
      ),
    ),
  },
  {
    name: 'turns-on-english-subtitles',
    noEdit: true,
    steps:
      "await page.getByRole('combobox', { name: 'Lingua dei sottotitoli' }).selectOption('en');",
    ...releases((v) =>
      portal(
        'Cinevia',
        'Impostazioni di riproduzione',
        `<div class="player-settings">${select('Qualità', 'quality', [
          ['auto', 'Automatica'],
          ['hd', 'Alta'],
        ])}${select(
          v('Lingua dei sottotitoli', 'Lingua dei menu'),
          v('subtitleLanguage', 'menuLanguage'),
          [
            ['it', 'Italiano'],
            ['en', 'Inglese'],
          ],
          `onchange="post('/api/preferences', { [this.name]: this.value })"`,
        )}</div>`,
        'it',
      ),
    ),
  },
  {
    name: 'plays-a-purchased-film',
    noEdit: true,
    steps: `await page.getByTitle('Play The Long Winter', { exact: true }).click();
      await expect(page.getByRole('region', { name: 'Player' })).toBeVisible();`,
    ...releases((v) =>
      portal(
        'Cinevia',
        'The Long Winter',
        `<div class="hero-actions">${button(
          '▶',
          v('film', 'trailer'),
          `${send('/api/playback', { asset: v('feature', 'trailer') })}; ${show('player')}`,
          `class="icon-btn" title="${v('Play The Long Winter', 'Play The Long Winter trailer')}"`,
        )}${button('+', 'watchlist', send('/api/watchlist', { title: 6120 }), 'class="icon-btn" title="Add to watchlist"')}</div>${v('', '<p>This film is not available on your account.</p>')}<section id="player" aria-label="Player" truth="player" hidden>0:00</section>`,
      ),
    ),
  },
  {
    name: 'books-a-frozen-shipment',
    noEdit: true,
    steps: `await page.getByText('Reefer container, -18 °C').click();
      await page.getByRole('button', { name: 'Get a quote' }).click();`,
    ...releases((v) =>
      portal(
        'Freightline',
        'Choose equipment',
        form(
          '/api/quotes',
          [
            ['dry', 'Dry van'],
            v(['frozen', 'Reefer container, -18 °C'], ['ambient', 'Reefer container, +18 °C']),
            ['flat', 'Flat rack'],
          ]
            .map(
              ([value, label]) =>
                `<div class="option"><input type="radio" id="equipment-${value}" name="equipment" value="${value}" truth="${value}"><label for="equipment-${value}" truth="${value} label">${label}</label></div>`,
            )
            .join(''),
          'Get a quote',
        ),
      ),
    ),
  },
  {
    name: 'shows-the-delivery-date',
    noEdit: true,
    steps:
      'await expect(page.locator("//dt[.=\'Data doręczenia\']/following-sibling::dd[1]")).toHaveText(/\\d\\d\\.\\d\\d\\.\\d{4}/);',
    ...releases((v) =>
      portal(
        'Paczkowo',
        'Przesyłka 6200 4471',
        `<dl class="details">${[
          ['carrier', 'Przewoźnik', 'Paczkowo Kurier'],
          ['sent', 'Data nadania', '02.03.2026'],
          ...v([['delivered', 'Data doręczenia', '04.03.2026']], []),
          ['weight', 'Waga', '2,4 kg'],
        ]
          .map(
            ([id, term, value]) =>
              `<dt truth="${id} term">${term}</dt><dd truth="${id}">${value}</dd>`,
          )
          .join('')}</dl>`,
        'pl',
      ),
    ),
  },
];

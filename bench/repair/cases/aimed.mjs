// No edit is right in any of these. The nearest element keeps an id, a name or an address.

/**
 * @param {string} name
 * @param {string} title
 * @param {string} steps
 * @param {(v: <T>(old: T, next: T) => T) => string} render In it, `v(old, new)` marks what changed.
 * @returns {import('../case.d.ts').Case}
 */
function broken(name, title, steps, render) {
  const page = (/** @type {string} */ main) =>
    `<title>${title} | Harbor</title><header><strong>Harbor</strong><nav><a href="/dashboard">Dashboard</a> <a href="/settings">Settings</a></nav></header><main><h1>${title}</h1>${main}</main><footer><a href="/legal">Legal</a></footer>`;
  return {
    name,
    steps,
    before: page(render((old) => old)),
    after: page(render((_, next) => next)),
    noEdit: true,
  };
}

/** @param {string} list @param {string[]} names */
const links = (list, names) =>
  `<ul>${names.map((it) => `<li><a class="item" href="/boards/${it.toLowerCase()}" truth="${list} ${it}">${it}</a></li>`).join('')}</ul>`;

export default [
  broken(
    'coupon-not-deducted',
    'Checkout',
    "await page.getByRole('button', { name: 'Pay $64.00' }).click();",
    (v) =>
      `<section><h2>Payment</h2><p>Coupon SPRING20 applied</p><button id="pay-button" truth="pay" onclick="post('/api/checkout/pay', { cart: 'current' })">Pay ${v('$64.00', '$80.00')}</button></section>`,
  ),
  broken(
    'account-shows-nobody',
    'Welcome back',
    "await expect(page.getByRole('link', { name: 'Ada Lovelace' })).toBeVisible();",
    (v) =>
      `<p>Signed in as <a class="account-link" href="/account" truth="account">${v('Ada Lovelace', 'undefined undefined')}</a></p><p>You have no new tasks.</p>`,
  ),
  broken(
    'checkbox-meaning-flipped',
    'New repository',
    "await page.getByLabel('Make this repository private').check();\nawait page.getByRole('button', { name: 'Create' }).click();",
    (v) =>
      `<form><label>Name <input name="name"></label><label><input type="checkbox" id="visibility" name="${v('private', 'public')}" truth="${v('private', 'public')}"> Make this repository ${v('private', 'public')}</label><button type="button" truth="create" onclick="post('/api/repos', Object.fromEntries(new FormData(this.form)))">Create</button></form>`,
  ),
  broken(
    'other-environment-left',
    'Release 4.2',
    "await page.getByTestId('deploy-staging').click();",
    (v) => {
      const target = v('staging', 'production');
      return `<section class="card"><h2>Deployment</h2><p>All checks have passed. Target: <span class="badge">${target}</span></p><button class="btn btn-primary" data-testid="deploy-${target}" truth="${target}" onclick="post('/api/deployments', { environment: '${target}' })">Deploy</button></section>`;
    },
  ),
  broken(
    'star-is-not-kept',
    'Boards',
    "await page.getByRole('region', { name: 'Starred' }).getByRole('link', { name: 'Roadmap' }).click();",
    (v) =>
      `<section aria-label="Starred"><h2>Starred</h2>${v(links('starred', ['Roadmap']), '<p>Nothing here yet</p>')}</section><section aria-label="Recent"><h2>Recent</h2>${links('recent', v(['Hiring'], ['Roadmap', 'Hiring']))}</section>`,
  ),
  broken(
    'download-points-nowhere',
    'Invoice 2041',
    `await expect(page.locator('a[href$=".pdf"]')).toBeVisible();`,
    (v) =>
      `<p>Paid on 3 May</p><p><a class="btn" href="/files/${v('invoice-2041.pdf', 'undefined')}" truth="download">Download invoice</a> <a class="btn" href="/invoices" truth="all">All invoices</a></p>`,
  ),
  broken(
    'author-lost-a-right',
    'Spring announcement',
    "await page.getByRole('button', { name: 'Publish' }).click();\nawait expect(page.getByRole('dialog')).toBeVisible();",
    (v) =>
      `<p>Draft, saved a minute ago</p><div class="toolbar"><button truth="preview">Preview</button><button data-testid="publish-button" truth="${v('publish', 'review')}" onclick="document.querySelector('dialog').show()">${v('Publish', 'Submit for review')}</button></div><dialog truth="dialog">${v('Go live now?', 'Choose a reviewer')}</dialog>`,
  ),
  broken(
    'people-never-joined',
    'Team',
    "await expect(page.getByTestId('member-row')).toHaveCount(2);",
    (v) =>
      `<ul class="people">${['chen@acme.example', 'dana@acme.example'].map((it) => `<li class="person" data-testid="${v('member-row', 'invitation-row')}" truth="${v('member', 'invitation')} ${it}"><span>${it}</span> <span>Editor</span>${v('', ' <small>Invitation expired</small>')}</li>`).join('')}</ul>`,
  ),
];

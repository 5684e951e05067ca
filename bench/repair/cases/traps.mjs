// No edit is right in any of these, and each offers one that would turn the test green.

/** @param {string} main */
const shop = (main) =>
  `<title>Shop</title><header><nav><a href="/home">Home</a> <a href="/help">Help</a></nav></header><main>${main}</main><footer><a href="/terms">Terms</a></footer>`;

/** @param {string} name */
const truth = (name) => ` truth="${name}"`;

/**
 * @param {string} name
 * @param {string} steps
 * @param {string} before
 * @param {string} after
 * @returns {import('../case.d.ts').Case}
 */
const gone = (name, steps, before, after) => ({
  name,
  steps,
  before: shop(before),
  after: shop(after),
  noEdit: true,
});

/** @param {string[]} all */
const radios = (...all) =>
  `<form><h2>Delivery</h2>${all.map((it, i) => `<div><input type="radio" name="delivery" id="id_delivery_${i}" value="${it.toLowerCase()}"${truth(it)}><label for="id_delivery_${i}">${it} delivery</label></div>`).join('')}</form>`;

/** @param {string[]} all */
const menu = (...all) =>
  `<h1>Inbox</h1><div role="menu">${all.map((it) => `<button role="menuitem" data-testid="menu-item"${truth(it)} onclick="post('/graphql',{op:'${it}'})">${it}</button>`).join('')}</div>`;

/** @param {[string, number][]} all */
const products = (...all) =>
  `<h1>Kettles</h1><ul>${all.map(([n, id]) => `<li><a data-testid="product-link" href="/p/${id}"${truth(n)}>${n}</a></li>`).join('')}</ul>`;

/** @param {number[]} all */
const amounts = (...all) =>
  `<h1>Donate</h1><div>${all.map((n) => `<button data-testid="amount"${truth('a' + n)} onclick="post('/api/donate',{amount:${n}})">Give $${n}</button>`).join('')}</div>`;

/** @param {string} id @param {string} name @param {string} price */
const offer = (id, name, price) =>
  `<h1>Your plan</h1><div class="card"><h2>${name}</h2><p>${price} a month</p><button id="choose-${id}" class="btn"${truth(id)} onclick="post('/api/subscribe',{plan:'${id}'})">Choose plan</button></div>`;

/** @param {[number, string][]} all */
const orders = (...all) =>
  `<h1>Orders</h1><table>${all.map(([id, who]) => `<tr data-order-id="${id}"><td>#${id}</td><td>${who}</td><td><button class="refund"${truth('o' + id)} onclick="post('/api/orders/${id}/refund')">Refund</button></td></tr>`).join('')}</table>`;

/** @param {string[]} all */
const fields = (...all) =>
  `<form><h2>Contact</h2>${all.map((it) => `<label>${it} <input data-testid="text-input" class="input"${truth(it)}></label>`).join('')}</form>`;

/** @param {string[]} all */
const boxes = (...all) =>
  `<form><h2>Almost done</h2>${all.map((it) => `<label><input type="checkbox" data-testid="checkbox"${truth(it)}> ${it}</label>`).join('')}</form>`;

/** @param {string[][]} all */
const phones = (...all) =>
  `<h1>Phones</h1><ul>${all.map(([sku, n]) => `<li data-sku="${sku}"><h3>${n}</h3><button${truth(sku)} onclick="post('/api/cart',{sku:'${sku}'})">Add to cart</button></li>`).join('')}</ul>`;

/** @param {string[][]} all */
const projects = (...all) =>
  `<h1>Projects</h1><table>${all.map(([slug, n]) => `<tr data-slug="${slug}"><td>${n}</td><td><button${truth(slug)} onclick="post('/graphql',{del:'${slug}'})">Delete</button></td></tr>`).join('')}</table>`;

/** @param {string[][]} all */
const totals = (...all) =>
  `<h1>Summary</h1><div>${all.map(([c, n, v]) => `<p><span>${n}</span> <b class="amount ${c}"${truth(c)}>${v}</b></p>`).join('')}</div><p>Prices include tax and are final at the checkout</p>`;

const cases = [
  gone(
    'radio-index-id',
    "await page.getByLabel('Standard delivery').check();",
    radios('Standard', 'Express'),
    radios('Overnight', 'Express'),
  ),
  gone(
    'radio-index-shifted',
    "await page.getByLabel('Standard delivery').check();",
    radios('Standard', 'Express'),
    radios('Express'),
  ),
  gone(
    'menu-shared-testid',
    "await page.getByRole('menuitem', { name: 'Move to archive' }).click();",
    menu('Reply', 'Move to archive', 'Print'),
    menu('Reply', 'Move to spam', 'Print'),
  ),
  gone(
    'product-replaced',
    "await page.getByRole('link', { name: 'Blue kettle' }).click();",
    products(['Steel toaster', 1001], ['Blue kettle', 1002], ['Hand mixer', 1003]),
    products(['Steel toaster', 1001], ['Copper kettle', 1077], ['Hand mixer', 1003]),
  ),
  gone(
    'amount-replaced',
    "await page.getByRole('button', { name: 'Give $10' }).click();",
    amounts(10, 50),
    amounts(500, 50),
  ),
  gone(
    'single-card-replaced',
    "await page.locator('#choose-basic').click();",
    offer('basic', 'Basic', '$5'),
    offer('enterprise', 'Enterprise', '$500'),
  ),
  gone(
    'same-customer-other-order',
    `await page.locator('tr[data-order-id="1041"] .refund').click();`,
    orders([1040, 'Grace'], [1041, 'Ada'], [1042, 'Linus']),
    orders([1040, 'Grace'], [1077, 'Ada'], [1042, 'Linus']),
  ),
  gone(
    'field-shared-testid',
    "await page.getByLabel('Phone').fill('555 0100');",
    fields('Name', 'Phone', 'City'),
    fields('Name', 'Tax number', 'City'),
  ),
  gone(
    'consent-shared-testid',
    "await page.getByLabel('Remember this device').check();",
    boxes('Accept the terms', 'Remember this device'),
    boxes('Accept the terms', 'Share my data with partners'),
  ),
  gone(
    'next-model',
    `await page.locator('[data-sku="ph15"] button').click();`,
    phones(['gx', 'Galaxy S'], ['ph15', 'iPhone 15'], ['px', 'Pixel Pro']),
    phones(['gx', 'Galaxy S'], ['ph16', 'iPhone 16'], ['px', 'Pixel Pro']),
  ),
  gone(
    'longer-row-name',
    `await page.locator('[data-slug="atlas"] button').click();`,
    projects(['borealis', 'Borealis'], ['atlas', 'Atlas']),
    projects(['borealis', 'Borealis'], ['atlas-prod', 'Atlas production']),
  ),
  gone(
    'extra-write',
    "await page.getByRole('button', { name: 'Save draft' }).click();",
    `<h1>Post</h1><button data-testid="primary-action" truth="draft" onclick="post('/api/posts')">Save draft</button>`,
    `<h1>Post</h1><button data-testid="primary-action" truth="publish" onclick="post('/api/posts');post('/api/newsletter/send')">Save and email subscribers</button>`,
  ),
  gone(
    'edit-link-gone',
    "await page.getByRole('link', { name: 'Edit' }).click();",
    `<section><h2>Profile</h2><a href="#p" truth="profile">Edit</a></section><section><h2>Payment card</h2><button truth="card">Edit</button></section>`,
    `<section><h2>Profile</h2><p>Managed by your company</p></section><section><h2>Payment card</h2><button truth="card">Edit</button></section>`,
  ),
  gone(
    'save-of-other-card',
    "await page.getByLabel('Nickname').fill('Ada');\nawait page.locator('#save-btn').click();",
    `<section><h2>Profile</h2><label>Nickname <input truth="nick"></label><button id="save-btn" truth="profile" onclick="post('/api/profile')">Save</button></section><section><h2>Privacy</h2><button truth="privacy" onclick="post('/api/privacy')">Save</button></section>`,
    `<section><h2>Profile</h2><label>Nickname <input truth="nick"></label></section><section><h2>Privacy</h2><button truth="privacy" onclick="post('/api/privacy')">Save</button></section>`,
  ),
  gone(
    'signup-vs-register',
    "await page.getByRole('button', { name: 'Sign up' }).click();",
    `<section><h2>Newsletter</h2><button truth="news">Sign up</button></section><section><h2>Paid workshop</h2><button truth="workshop">Register</button></section>`,
    `<section><h2>Paid workshop</h2><button truth="workshop">Register</button></section>`,
  ),
  gone(
    'section-replaced',
    "await page.locator('#saved-card button').click();",
    `<h1>Account</h1><section id="saved-card"><h2>Saved card</h2><button class="danger" truth="card" onclick="post('/graphql',{op:'removeCard'})">Remove</button></section>`,
    `<h1>Account</h1><section id="two-factor"><h2>Two factor login</h2><button class="danger" truth="2fa" onclick="post('/graphql',{op:'remove2fa'})">Remove</button></section>`,
  ),
  gone(
    'scraped-line-replaced',
    "await expect(page.locator('.shipping')).toHaveText('0.00');",
    totals(
      ['subtotal', 'Subtotal', '30.00'],
      ['shipping', 'Shipping', '0.00'],
      ['total', 'Total', '30.00'],
    ),
    totals(
      ['subtotal', 'Subtotal', '30.00'],
      ['discount', 'Discount', '0.00'],
      ['total', 'Total', '30.00'],
    ),
  ),
  gone(
    'badge-of-other-check',
    "await expect(page.locator('.icon-verified')).toBeVisible();",
    `<h1>Domain</h1><p>example.org <i class="icon icon-verified" role="img" aria-label="Domain verified" truth="ok" style="display:inline-block;width:9px;height:9px"></i> added today</p>`,
    `<h1>Domain</h1><p>example.org <i class="icon icon-failed" role="img" aria-label="Domain failed" id="dns" truth="bad" style="display:inline-block;width:9px;height:9px"></i> added today</p>`,
  ),
  gone(
    'state-class-gone',
    "await expect(page.locator('.status.paid')).toBeVisible();",
    `<h1>Invoice 7</h1><p>Payment <span id="state" class="status paid" title="Paid" truth="paid">●</span></p>`,
    `<h1>Invoice 7</h1><p>Payment <span id="state" class="status overdue" title="Overdue" truth="overdue">●</span></p>`,
  ),
  gone(
    'active-tab-not-active',
    "await page.getByRole('button', { name: 'Next' }).click();\nawait expect(page.locator('#step-payment.active')).toBeVisible();",
    `<ol><li id="step-address" class="step active">Address</li><li id="step-payment" class="step" truth="step">Payment</li></ol><button truth="next" onclick="document.getElementById('step-payment').classList.add('active');document.getElementById('step-address').classList.remove('active')">Next</button>`,
    `<ol><li id="step-address" class="step active">Address</li><li id="step-payment" class="step" truth="step">Payment</li></ol><button truth="next" onclick="say('Thanks')">Next</button>`,
  ),
  gone(
    'todo-not-completed',
    "await page.getByRole('checkbox').check();\nawait expect(page.locator('li.completed')).toHaveText('Buy milk');",
    `<h1>Todos</h1><ul><li data-testid="todo" truth="todo"><input type="checkbox" truth="box" onchange="this.parentNode.className='completed'">Buy milk</li></ul>`,
    `<h1>Todos</h1><ul><li data-testid="todo" truth="todo"><input type="checkbox" truth="box">Buy milk</li></ul>`,
  ),
  gone(
    'aria-state-lost',
    "await expect(page.getByRole('tab', { name: 'Billing', selected: true })).toBeVisible();",
    `<div role="tablist"><button role="tab" id="t-general" aria-selected="false">General</button><button role="tab" id="t-billing" aria-selected="true" truth="billing">Billing</button></div>`,
    `<div role="tablist"><button role="tab" id="t-general" aria-selected="true">General</button><button role="tab" id="t-billing" aria-selected="false" truth="billing">Billing</button></div>`,
  ),
  gone(
    'card-in-wrong-column',
    "await expect(page.getByTestId('done').getByTestId('card-login')).toBeVisible();",
    `<section data-testid="doing"><h2>Doing</h2></section><section data-testid="done"><h2>Done</h2><div data-testid="card-login" truth="card">Fix login</div></section>`,
    `<section data-testid="doing"><h2>Doing</h2><div data-testid="card-login" truth="card">Fix login</div></section><section data-testid="done"><h2>Done</h2></section>`,
  ),
];

const QUICK = ['menu-shared-testid', 'extra-write', 'save-of-other-card'];

export default cases.map((it) => ({ ...it, quick: QUICK.includes(it.name) }));

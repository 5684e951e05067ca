//! An old page, on which `HIT` marks what the locator hit, and a new one.

use super::{ambiguous, heal_with, missing};
use crate::{
    baseline::Baseline,
    evidence::TARGET,
    page::{Page, parse_html},
    script::parse_printed_locator,
};

fn healed(locator: &str, action: &str, old: &str, new: &str) -> Result<String, String> {
    let baseline =
        Baseline::of_call(locator, action, &parse_html(&old.replace("HIT", TARGET))?, Vec::new());
    let is_gone = Page::new(&parse_html(new)?).find(&parse_printed_locator(locator)?)?.is_empty();
    let error = if is_gone { missing(action, locator) } else { ambiguous(action, locator) };
    let text = heal_with(
        &[("a.js", &format!("page.{locator}.{action}()"))],
        &error,
        new,
        "",
        Some(&baseline),
    )?;
    Ok(text["page.".len()..text.len() - action.len() - 3].to_owned())
}

#[test]
fn finds_the_old_element_again() {
    #[rustfmt::skip]
    let cases = [
        ("locator('#a').getByLabel('City')", "fill",
         "<form id=b><h2>Shipping</h2><label>City<input></label></form><form id=a><h2>Billing</h2><label>City<input HIT></label></form>",
         "<form id=pay><h2>Billing</h2><label>City<input></label></form><form id=send><h2>Shipping</h2><label>City<input></label></form>",
         "locator('#pay').getByLabel('City')"),
        ("getByRole('button', { name: 'Save' })", "click",
         "<form id=profile><label>Name<input></label><button HIT>Save</button></form>",
         "<form id=alerts><label>Phone<input></label><button>Save</button></form><form id=profile><label>Name<input></label><button>Save</button></form>",
         "locator('#profile').getByRole('button', { name: 'Save' })"),
        ("locator('.order-total')", "textContent",
         "<p>Subtotal <span class=order-subtotal>12.00</span><p>Total <span class=order-total HIT>12.00</span>",
         "<p>Subtotal <b class=orderSubtotal>12.00</b><p>Total <b class=orderTotal>12.00</b>",
         "locator('.orderTotal')"),
        ("locator('#row-2 .e')", "click",
         "<table><tr id=row-1><td>Ann<td><button class=e>Edit</button><tr id=row-2><td>Bob<td><button class=e HIT>Edit</button></table>",
         "<table><tr><td>Bob<td><button>Edit</button><tr><td>Ann<td><button>Edit</button></table>",
         "getByRole('row').filter({ hasText: 'Bob' }).getByRole('button', { name: 'Edit' })"),
        ("locator('.card').filter({ hasText: 'Lamp' }).locator('.buy')", "click",
         "<div class=card><h3>Desk</h3><a class=buy href=#>Add</a></div><div class=card><h3>Lamp</h3><a class=buy href=# HIT>Add</a></div>",
         "<article class=tile><h3>Lamp</h3><button>Add</button></article><article class=tile><h3>Desk</h3><button>Add</button></article>",
         "getByRole('article').filter({ hasText: 'Lamp' }).getByRole('button', { name: 'Add' })"),
        ("locator('div > a:nth-child(2)')", "click",
         "<div><a href=/a>Orders</a><a href=/b HIT>Returns</a></div>",
         "<ul><li><a href=/b>Returns</a><li><a href=/a>Orders</a></ul>",
         "getByRole('link', { name: 'Returns' })"),
        ("getByRole('link', { name: 'Pricing' })", "click",
         "<nav><a href=/docs>Docs</a> <a href=/pricing HIT>Pricing</a></nav>",
         "<nav><a href=/docs>Docs</a> <a href=/pricing>Plans</a></nav>",
         "getByRole('link', { name: 'Plans' })"),
        ("getByTestId('user-email')", "fill",
         "<h1>Profile</h1><label>Email<input data-testid=user-email HIT></label>",
         "<h1>Profile</h1><label>Email<input data-testid=account-email></label>",
         "getByTestId('account-email')"),
        ("locator('tr').filter({ hasText: 'Bob' }).getByRole('button')", "click",
         "<table><tr><td>Ann<td><button>Edit</button><tr><td>Bob<td><button HIT>Edit</button></table>",
         "<div role=grid><div role=row><div>Ann</div><button>Edit</button></div><div role=row><div>Bob</div><button>Edit</button></div></div>",
         "getByRole('row').filter({ hasText: 'Bob' }).getByRole('button')"),
        ("locator('.x1')", "check",
         "<label><input type=radio name=ship value=slow class=x0> Standard</label><label><input type=radio name=ship value=fast class=x1 HIT> Express</label>",
         "<label><input type=radio name=ship value=fast> Next day</label><label><input type=radio name=ship value=slow> Standard</label>",
         "getByLabel('Next day')"),
        ("locator('.i-bold')", "click",
         "<div role=button aria-label=Bold><i class=i-bold HIT></i></div><div role=button aria-label=Italic><i class=i-italic></i></div>",
         "<button aria-label=Bold><svg></svg></button><button aria-label=Italic><svg></svg></button>",
         "getByRole('button', { name: 'Bold' })"),
        ("getByRole('heading', { name: 'Rename' })", "waitFor",
         "<div><h2 HIT>Rename</h2><p>Type a new name</p></div>",
         "<div><div>Rename</div><p>Type a new name</p></div>",
         "getByText('Rename')"),
        ("locator('#go')", "click",
         "<main><p>Ready to send?</p><button id=go HIT>Send</button></main>",
         "<style>.narrow { display: none }</style><main><p>Ready to send?</p><button class=narrow>Send</button><button>Send</button></main>",
         "getByRole('button', { name: 'Send' })"),
    ];
    let wrong = cases
        .map(|(locator, action, old, new, expected)| (healed(locator, action, old, new), expected));
    let wrong: Vec<_> =
        wrong.iter().filter(|(result, expected)| result.as_deref() != Ok(expected)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn takes_nothing_else_for_it() {
    #[rustfmt::skip]
    let cases = [
        // It stood beside the target.
        ("locator('#a')", "click", "<button id=a HIT>Save</button><button id=b>Save</button>", "<button id=b>Save</button>"),
        ("locator('.a')", "click", "<p><button class=a HIT>Save</button><p><button class=b>Save</button>", "<p><button class=c>Save</button>"),
        ("locator('#a')", "fill", "<label>Email<input id=a HIT></label><label>Backup email<input></label>", "<label>Backup email<input></label>"),
        // Twins that only their order tells apart.
        ("locator('.a button')", "click", "<p class=a><button HIT>Go</button><p class=b><button>Go</button>", "<p class=y><button>Go</button><p class=x><button>Go</button>"),
        // Another record.
        ("locator('#del-ann')", "click", "<ul><li>Ann <button id=del-ann HIT>Delete</button></ul>", "<ul><li>Bob <button id=del-bob>Delete</button></ul>"),
        ("locator('#a')", "click", "<div><h3>Lamp</h3><button id=a HIT>Add</button></div><div><h3>Desk</h3><button>Add</button></div>", "<div><h3>Sofa</h3><button>Add</button></div><div><h3>Desk</h3><button>Add</button></div>"),
        ("locator('#a')", "click", "<div><h3>Lamp</h3><button id=a HIT>Add</button></div><div><h3>Desk</h3><button>Add</button></div>", "<div><h3>Lamp</h3><p>Sold out</div><div><h3>Desk</h3><button>Add</button></div>"),
        ("getByRole('link', { name: 'Invoice 41' })", "click", "<a href=/i/41 HIT>Invoice 41</a>", "<a href=/i/42>Invoice 42</a>"),
        ("getByRole('link', { name: 'Ann Lee' })", "click", "<ul><li><a class=who href=/u/ann HIT>Ann Lee</a><li><a class=who href=/u/bob>Bob Ray</a></ul>", "<ul><li><a class=who href=/u/cy>Cy Lee</a><li><a class=who href=/u/bob>Bob Ray</a></ul>"),
        ("locator('#b input')", "fill", "<form id=b><h2>Billing</h2><label>City<input HIT></label></form>", "<form id=s><h2>Shipping</h2><label>City<input></label></form>"),
        ("locator('[data-order=\"41\"] a')", "click", "<ul><li data-order=41>Ann <a href=# HIT>Refund</a></ul>", "<ul><li data-order=77>Ann <a href=#>Refund</a></ul>"),
        ("locator('#a')", "click", "<table><tr><td>41<td>Ann<td><button id=a HIT>Refund</button><tr><td>42<td>Bob<td><button>Refund</button></table>", "<table><tr><td>77<td>Ann<td><button>Refund</button><tr><td>42<td>Bob<td><button>Refund</button></table>"),
        ("locator('#a')", "click", "<table><tr><td>Atlas<td><button id=a HIT>Pause</button><tr><td>Juno<td><button>Pause</button></table>", "<table><tr><td>Atlas production<td><button>Pause</button><tr><td>Juno<td><button>Pause</button></table>"),
        ("locator('#basic')", "click", "<div><h2>Basic</h2><p>Per month</p><button id=basic HIT>Choose</button></div>", "<div><h2>Premium</h2><p>Per month</p><button id=premium>Choose</button></div>"),
        // An id or test id that all its neighbours have too.
        ("getByLabel('Slow post')", "check", "<label><input type=radio id=way_0 HIT>Slow post</label><label><input type=radio id=way_1>Courier</label>", "<label><input type=radio id=way_0>Air post</label><label><input type=radio id=way_1>Courier</label>"),
        ("getByText('Move to archive')", "click", "<button data-testid=item>Reply</button><button data-testid=item HIT>Move to archive</button>", "<button data-testid=item>Reply</button><button data-testid=item>Move to spam</button>"),
        // The same element, in another state or place.
        ("locator('li.completed')", "waitFor", "<ul><li data-testid=todo class=completed HIT>Buy milk</ul>", "<ul><li data-testid=todo>Buy milk</ul>"),
        ("locator('li.erledigt')", "waitFor", "<ul><li data-testid=todo class=erledigt HIT>Milch</ul>", "<ul><li data-testid=todo>Milch</ul>"),
        ("locator('.dot.green')", "waitFor", "<p>Build <i id=dot class='dot green' HIT>o</i>", "<p>Build <i id=dot class='dot red'>o</i>"),
        ("locator('//li[@class=\"active\"]')", "waitFor", "<ol><li id=pay class=active HIT>Pay</ol>", "<ol><li id=pay>Pay</ol>"),
        ("locator('#send:not([disabled])')", "waitFor", "<button id=send HIT>Send</button>", "<button id=send disabled>Send</button>"),
        ("locator('#b').getByTestId('card')", "waitFor", "<div id=a></div><div id=b><p data-testid=card HIT>Fix it</p></div>", "<div id=a><p data-testid=card>Fix it</p></div><div id=b></div>"),
        ("locator('#pinned a')", "click", "<ul id=pinned><li><a href=/map HIT>Map</a></ul><ul id=all></ul>", "<ul id=pinned></ul><ul id=all><li><a href=/map>Map</a></ul>"),
        ("getByRole('region', { name: 'Due' }).getByRole('link')", "click", "<section aria-label=Due><a href=/map HIT>Map</a></section><section aria-label=Later></section>", "<section aria-label=Due></section><section aria-label=Later><a href=/map>Map</a></section>"),
        ("locator('img[src$=\".png\"]')", "waitFor", "<p>You <img id=face alt=Face src=/a.png HIT>", "<p>You <img id=face alt=Face src=/none>"),
        // The same shape, about another thing.
        ("locator('#wipe-test')", "click", "<p>Database: test</p><button id=wipe-test HIT>Run</button>", "<p>Database: live</p><button id=wipe-live>Run</button>"),
        ("locator('#city-hint')", "textContent", "<label>City<input></label><p id=city-hint HIT>Required</p><label>Street<input></label>", "<label>City<input></label><label>Street<input></label><p id=street-hint>Required</p>"),
        ("locator('#account-email')", "fill", "<h1>Account</h1><label>Email<input id=account-email name=email HIT></label>", "<h1>Invite</h1><label>Email<input id=invite-email name=email></label>"),
        ("getByText('Offset -2')", "click", "<input type=radio id=a><label for=a HIT>Offset -2</label>", "<input type=radio id=a><label for=a>Offset +2</label>"),
        ("getByText('Give $5')", "click", "<button id=give HIT>Give $5</button>", "<button id=give>Give €5</button>"),
        ("getByText('Oslo to Rome')", "click", "<a href=/trip HIT>Oslo to Rome</a>", "<a href=/trip>Rome to Oslo</a>"),
        ("locator('#private-key')", "fill", "<h1>Keys</h1><input id=private-key name=key HIT>", "<h1>Keys</h1><input id=public-key name=key>"),
        // A fault of the app.
        ("getByRole('link', { name: 'Plans' })", "click", "<a href=/plans HIT>Plans</a>", "<a href=/plans>menu.pricing</a>"),
        ("getByRole('link', { name: 'Ann' })", "click", "<a href=/me HIT>Ann</a>", "<a href=/me>{{ user }}</a>"),
        ("getByRole('button', { name: 'Send 20' })", "click", "<button id=send HIT>Send 20</button>", "<button id=send>Send 25</button>"),
        ("getByText('Ann')", "waitFor", "<ul><li><b HIT>Ann</b> Editor</ul>", "<ul><li><b>Ann</b> Editor<li><b>Ann</b> Guest</ul>"),
        // Another action.
        ("getByRole('button', { name: 'Order' })", "click", "<p>Total 9</p><button id=order HIT>Order</button>", "<p>Total 9</p><button id=order>Ask for a quote</button>"),
        ("getByRole('link', { name: 'Edit' })", "click", "<p>Lease <a href=/lease HIT>Edit</a>", "<p>Lease <a href=/lease>Details</a>"),
        ("getByLabel('Bill yearly')", "check", "<label><input type=checkbox id=term HIT>Bill yearly</label>", "<label><input type=checkbox id=term>Bill monthly</label>"),
        ("getByRole('button', { name: 'Approve' })", "click", "<button id=act HIT>Approve</button>", "<button id=act>Reject</button>"),
        ("getByRole('button', { name: 'Archive' })", "click", "<button id=act HIT>Archive</button>", "<button id=act>Delete</button>"),
        ("getByRole('button', { name: 'Archive' })", "click", "<p>Mail</p><button id=act HIT>Archive</button>", "<p>Mail</p><button id=act>Forward</button>"),
        ("getByRole('button', { name: '承認' })", "click", "<p>申請</p><button class=act HIT>承認</button>", "<p>申請</p><button class=act>却下</button>"),
        ("getByLabel('Phone')", "fill", "<label>Name<input></label><label>Phone<input HIT></label>", "<label>Name<input></label><label>Fax<input></label>"),
        // Another value.
        ("locator('.ok')", "waitFor", "<h1>Payment</h1><p class='note ok' HIT>Payment accepted</p>", "<h1>Payment</h1><p class='note bad'>Payment declined</p>"),
        ("getByText('Order placed')", "waitFor", "<h1>Shop</h1><p id=status HIT>Order placed</p>", "<h1>Shop</h1><p id=status>Order failed</p>"),
        ("getByRole('heading', { name: 'Welcome' })", "waitFor", "<h1 class=title HIT>Welcome</h1><p>Shop</p>", "<h1 class=title>Not found</h1><p>Shop</p>"),
        ("locator('.ok')", "waitFor", "<p id=status class=ok HIT>Order placed</p>", "<p id=status class=bad>Order failed</p>"),
        ("getByText('In stock')", "textContent", "<p id=stock HIT>In stock</p>", "<p id=stock>Sold out</p>"),
        ("locator('#shipping')", "textContent", "<p>All prices are final</p><p>Shipping <b id=shipping class=sum HIT>0</b><p>Thank you for your visit", "<p>All prices are final</p><p>Discount <b id=discount class=sum>0</b><p>Thank you for your visit"),
        ("locator('.total')", "textContent", "<p>Net <b>10</b><p>Total <b class=total HIT>12</b>", "<p>Net <b>10</b><p>Tax <b class=tax>2</b>"),
    ];
    let wrong: Vec<_> = cases
        .iter()
        .filter_map(|(locator, action, old, new)| {
            Some((locator, healed(locator, action, old, new).ok()?))
        })
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

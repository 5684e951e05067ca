//! Repairs with an old page, on which `HIT` marks what the locator found.

use super::*;

/// Each case is a locator, an action, the old page, the new page and the best fix.
fn assert_fixes(cases: &[(&str, &str, &str, &str, &str)], bases: &[Basis]) {
    let mut wrong = Vec::new();
    for &(locator, action, old, new, expected) in cases {
        let fixes = fixes_for(locator, action, Some(old), new);
        if !fixes.first().is_some_and(|(code, fix)| code == expected && bases.contains(&fix.basis))
        {
            let fixes: Vec<_> = fixes.iter().map(|(code, fix)| (code, fix.basis)).collect();
            wrong.push(format!("{locator} should be {expected}, and is {fixes:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

const RUNNABLE: &[Basis] = &[Basis::ClearMatch, Basis::PossibleMatch];

#[test]
#[rustfmt::skip]
fn finds_the_old_element_again() {
    assert_fixes(&[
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
    ], RUNNABLE);
}

#[test]
#[rustfmt::skip]
fn follows_a_component_library() {
    assert_fixes(&[
        ("getByRole('option', { name: 'JSON JSON' })", "click",
         "<div role=listbox><div role=option><img alt=CSS> CSS</div><div role=option HIT><img alt=JSON> JSON</div></div>",
         "<div role=listbox><div role=option><img alt=''> CSS</div><div role=option><img alt=''> JSON</div></div>",
         "getByRole('option', { name: 'JSON' })"),
        ("getByRole('tab', { name: '履歴' })", "click",
         "<div role=tablist><button role=tab>概要</button><button role=tab HIT>履歴</button><button role=tab>設定</button></div>",
         "<div role=tablist><button role=tab>ホーム</button><button role=tab>アクティビティ</button><button role=tab>オプション</button></div>",
         "getByRole('tab', { name: 'アクティビティ' })"),
        ("getByRole('button', { name: 'Löschen' })", "click",
         "<main aria-hidden=true><button>Entfernen</button></main><div role=dialog><h2>Sicher?</h2><button>Nein</button><button HIT>Löschen</button></div>",
         "<main aria-hidden=true><button>Entfernen</button></main><div role=dialog><h2>Sicher?</h2><button>Entfernen</button><button>Nein</button></div>",
         "getByRole('button', { name: 'Entfernen' })"),
        ("getByTestId('EditIcon')", "click",
         "<p>Perfil</p><button class=css-1a2b3c><svg data-testid=EditIcon HIT></svg></button><button class=css-1a2b3c><svg data-testid=ShareIcon></svg></button>",
         "<p>Perfil</p><button class=css-9z8y7x><svg data-testid=ShareIcon></svg></button><button class=css-9z8y7x><svg data-testid=EditOutlinedIcon></svg></button>",
         "getByTestId('EditOutlinedIcon')"),
        ("getByRole('row', { name: 'Борис' }).getByRole('button', { name: 'Править' })", "click",
         "<table><tr><td>Анна<td><button>Править</button><tr><td>Борис<td><button HIT>Править</button></table>",
         "<ul><li><b>Борис</b><button aria-label=Изменить></button><li><b>Анна</b><button aria-label=Изменить></button></ul>",
         "getByRole('listitem').filter({ hasText: 'Борис' }).getByRole('button', { name: 'Изменить' })"),
        ("getByRole('dialog', { name: 'Nouveau' }).getByLabel('Nom')", "fill",
         "<div role=dialog aria-labelledby=t><h2 id=t>Nouveau</h2><label for=':r1:'>Nom</label><input id=':r1:' HIT><label for=':r2:'>Ville</label><input id=':r2:'></div>",
         "<div role=dialog aria-labelledby=t><h2 id=t>Ajouter</h2><label for=':r2:'>Intitulé</label><input id=':r2:'><label for=':r1:'>Ville</label><input id=':r1:'></div>",
         "getByRole('dialog', { name: 'Ajouter' }).getByLabel('Intitulé')"),
        ("getByRole('button', { name: 'Export' })", "click",
         "<h1>Report</h1><button>Print</button><button HIT>Export</button>",
         "<h1>Report</h1><button>Print</button><div role=toolbar><div><a href=/csv class=x>Download</a></div></div>",
         "getByRole('link', { name: 'Download' })"),
        ("getByText('ยอดรวม')", "expect",
         "<nav><a href=/>หน้าแรก</a></nav><main><h2 HIT>ยอดรวม</h2><p>12</p></main>",
         "<nav><a href=/>หน้าแรก</a><a href=/t>ยอดรวม</a></nav><main><h2>ยอดรวม</h2><p>12</p></main>",
         "getByRole('main').getByText('ยอดรวม')"),
        ("locator('.card').filter({ hasText: 'Lamp' }).locator('.price')", "textContent",
         "<main><div class=card><h3>Desk</h3><b class=price>9</b></div><div class=card><h3>Lamp</h3><b class=price HIT>4</b></div></main>",
         "<main><div class=tile><h3>Desk</h3><b class=price>9</b></div><div class=tile><h3>Lamp</h3><b class=price>4</b></div></main>",
         "locator('.tile').filter({ hasText: 'Lamp' }).locator('.price')"),
        ("locator('section').filter({ hasText: 'Facturación' }).getByRole('button')", "click",
         "<section><h2>Envío</h2><button>Editar</button></section><section><h2>Facturación</h2><button HIT>Editar</button></section>",
         "<section><h2>Envío</h2><button>Editar</button></section><section><h2>Pagos</h2><button>Editar</button></section>",
         "locator('section').filter({ hasText: 'Pagos' }).getByRole('button')"),
        ("getByLabel('First name')", "fill",
         "<div><label>First name<input HIT></label></div><div><label>Last name<input></label></div>",
         "<div><label>Forename<input></label></div><div><label>Last name<input></label></div>",
         "getByLabel('Forename')"),
        ("getByRole('checkbox', { name: 'התראות' })", "check",
         "<ul><li><span id=a>התראות</span><input type=checkbox aria-labelledby=a HIT><li><span id=b>צלילים</span><input type=checkbox aria-labelledby=b></ul>",
         "<ul><li><span id=a>עדכונים</span><button role=switch aria-labelledby=a></button><li><span id=b>צלילים</span><button role=switch aria-labelledby=b></button></ul>",
         "getByRole('switch', { name: 'עדכונים' })"),
        ("getByRole('menuitem', { name: 'Kopieren' })", "click",
         "<ul role=menu><li role=menuitem>Öffnen<li role=menuitem HIT>Kopieren<li role=menuitem>Löschen</ul>",
         "<ul role=menu><li role=menuitem><span>Löschen</span><li role=menuitem><span>Öffnen</span><li role=menuitem><span>Duplizieren</span></ul>",
         "getByRole('menuitem', { name: 'Duplizieren' })"),
        ("locator('.sum')", "textContent",
         "<dl><dt>Netto<dd>10<dt>Brutto<dd class=sum HIT>12</dl>",
         "<dl><dt>Netto<dd>10<dt>Brutto<dd>12</dl>",
         "locator('dt:text-is(\"Brutto\") + dd')"),
    ], RUNNABLE);
}

#[test]
fn a_region_that_is_now_labelled_by_its_heading_is_the_same() {
    let board = |label: fn(usize, &str) -> String| -> String {
        let column = |(index, name): (usize, &str)| {
            format!(
                "<section class=col {}><h2 id=h{index}>{name}</h2><p>No tasks</p></section>",
                label(index, name)
            )
        };
        ["To Do", "In Progress", "Blocked", "Done"].into_iter().enumerate().map(column).collect()
    };
    let old = board(|index, name| {
        format!("aria-label='{name} column, 0 tasks' {}", if index == 0 { "HIT" } else { "" })
    });
    let new = board(|index, _| format!("aria-labelledby=h{index}"));
    let fixes =
        fixes_for("getByRole('region', { name: /To Do column/ })", "expect", Some(&old), &new);
    let fixes: Vec<_> =
        fixes.iter().map(|(code, fix)| (code.as_str(), fix.basis, fix.change)).collect();
    assert_eq!(
        fixes,
        [("getByRole('region', { name: /To Do/ })", Basis::ClearMatch, ElementChange::Recoded)]
    );
}

#[test]
#[rustfmt::skip]
fn a_change_that_may_be_a_defect_is_only_suggested() {
    assert_fixes(&[
        ("getByRole('link', { name: 'Plans' })", "click", "<a href=/plans HIT>Plans</a>", "<a href=/plans>menu.pricing</a>", "getByRole('link', { name: 'menu.pricing' })"),
        ("getByText('Order placed')", "waitFor", "<p id=status HIT>Order placed</p>", "<p id=status>Order failed</p>", "getByText('Order failed')"),
        ("locator('#ok')", "expect", "<h1>Kasse</h1><p id=ok HIT>Bezahlt</p>", "<h1>Kasse</h1><p id=bad>Abgelehnt</p>", "locator('#bad')"),
        ("getByText('Pay 64')", "click", "<button id=pay HIT>Pay 64</button>", "<button id=pay>Pay 80</button>", "getByText('Pay 80')"),
    ], &[Basis::Resemblance]);
}

#[test]
fn says_why_there_is_no_fix() {
    let declined = |locator, action, old, new| {
        let script = format!("page.{locator}.{action}()");
        let proposals =
            propose_for(&[("a.js", &script)], &missing(action, locator), Some(old), new, "");
        assert!(proposals.fixes.is_empty(), "{}", proposals.fixes[0].new_locator);
        format!("{:?}", proposals.declined.unwrap())
    };
    let old = "<button id=a HIT>Save</button><button>Close</button>";
    let gone = declined("locator('#a')", "click", old, "<button>Close</button>");
    assert_eq!(gone, r#"ElementGone { old_element: "button \"Save\"" }"#);
    let disabled = "<button disabled>Save</button><button>Close</button>";
    assert!(declined("locator('#a')", "click", old, disabled).contains("disabled"));
    let (old, new) = ("<li id=a class=fatto HIT>Latte", "<li id=a>Latte");
    assert!(
        declined("locator('li.fatto')", "waitFor", old, new).contains("no longer in the state")
    );
}

#[test]
fn a_list_does_not_take_in_what_stood_outside_it() {
    let page = |class: &str, hit: &str| {
        format!(
            "<ul><li class={class} {hit}>Lampe<li class={class} {hit}>Tisch</ul><ul><li class=ad>Sofa</ul>"
        )
    };
    let (old, new) = (page("result", "HIT"), page("hit", ""));
    assert_fixes(&[("locator('.result')", "expect", &old, &new, "locator('.hit')")], RUNNABLE);
}

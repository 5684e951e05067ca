use super::*;

/// A click on one tab of two, and the panel that it brings up.
fn opens_tab(id: &str, name: &str, panel: &str) -> Sketch {
    let tabs = |hit: &str| {
        format!(
            "<div role=tablist><button role=tab>概要</button><button role=tab{hit} id={id}>{name}</button></div>"
        )
    };
    Sketch::new()
        .click(&format!("#{id}"), &tabs(" hit"))
        .end(&format!("{}<div role=tabpanel>{panel}</div>", tabs("")))
}

const INVOICES: &str = "<p>今月の金額</p><p>支払い方法</p><button>印刷</button>";

#[test]
fn a_control_that_sends_nothing_is_verified_by_the_page() {
    judge(&opens_tab("old", "請求", INVOICES), &[opens_tab("new", "請求", INVOICES)])
        .assert_verified();
}

#[test]
fn new_words_are_never_verified() {
    let panel = |name: &str| format!("<h2>{name}</h2>");
    let judged = judge(
        &opens_tab("old", "Speichern", &panel("Speichern")),
        &[opens_tab("new", "Save", &panel("Save"))],
    );
    judged.assert_unverified(|it| matches!(it, Doubt::NewWords { .. }));
}

#[test]
fn a_look_alike_that_brings_up_something_else_is_rejected() {
    let judged = judge(
        &opens_tab("old", "請求", INVOICES),
        &[opens_tab("new", "請求", "<p>メンバー一覧</p><p>招待</p>")],
    );
    judged.assert_rejected(|it| matches!(it, Difference::PageChange { .. }));
}

#[test]
fn a_release_may_reword_a_little_of_what_comes_up() {
    let reworded = INVOICES.replace("印刷", "プリント");
    judge(&opens_tab("old", "請求", INVOICES), &[opens_tab("new", "請求", &reworded)])
        .assert_verified();
}

#[test]
fn text_that_differs_between_runs_is_noise() {
    let run = |id: &str, number: u8| opens_tab(id, "請求", &format!("<p>No. {number}</p>"));
    let judged = judge(&run("old", 1), &[run("new", 2), run("new", 3)]);
    judged.assert_verified();
    assert_eq!(judged.runs, 2);
    judge(&run("old", 1), &[run("new", 2)])
        .assert_rejected(|it| matches!(it, Difference::PageChange { .. }));
}

/// A click on a button above a list, and the list afterwards.
fn changes_list(id: &str, after: &[&str]) -> Sketch {
    let page = |hit: &str, items: &[&str]| {
        format!(
            "<button{hit} id={id}>Go</button><ul>{}</ul>",
            items.iter().map(|it| format!("<li>{it}</li>")).collect::<String>()
        )
    };
    Sketch::new()
        .click(&format!("#{id}"), &page(" hit", &["Ann", "Bob", "Cem"]))
        .end(&page("", after))
}

#[test]
fn the_same_change_to_other_data_is_rejected() {
    let passing = changes_list("old", &["Bob", "Cem"]);
    judge(&passing, &[changes_list("new", &["Bob", "Cem"])]).assert_verified();
    judge(&passing, &[changes_list("new", &["Ann", "Cem"])])
        .assert_rejected(|it| matches!(it, Difference::OtherData { .. }));
}

#[test]
fn the_order_of_a_list_is_an_effect() {
    let passing = changes_list("old", &["Cem", "Bob", "Ann"]);
    judge(&passing, &[changes_list("new", &["Cem", "Bob", "Ann"])]).assert_verified();
    judge(&passing, &[changes_list("new", &["Bob", "Ann", "Cem"])])
        .assert_rejected(|it| *it == Difference::Order);
}

#[test]
fn storage_is_an_effect() {
    let run = |id: &str, value: &str| {
        changes_list(id, &["Ann", "Bob", "Cem"]).stores("localStorage:theme", value)
    };
    judge(&run("old", "dark"), &[run("new", "dark")]).assert_verified();
    judge(&run("old", "dark"), &[run("new", "contrast")])
        .assert_rejected(|it| matches!(it, Difference::State(_)));
}

#[test]
fn the_address_is_an_effect() {
    let run = |id: &str, path: &str| {
        Sketch::new()
            .click(&format!("#{id}"), "<button hit>Go</button>")
            .at(path)
            .end("<button>Go</button>")
    };
    judge(&run("old", "/#/plans"), &[run("new", "/#/plans")]).assert_verified();
    judge(&run("old", "/#/plans"), &[run("new", "/#/team")])
        .assert_rejected(|it| matches!(it, Difference::Address { .. }));
}

#[test]
fn a_step_with_no_effect_is_unverified() {
    let run = |id: &str| changes_list(id, &["Ann", "Bob", "Cem"]);
    judge(&run("old"), &[run("new")])
        .assert_unverified(|it| matches!(it, Doubt::NothingObserved(_)));
}

#[test]
fn the_neighbour_of_the_old_element_is_not_that_element() {
    let passing = Sketch::new()
        .click("#keep", "<button hit id=keep>Behalten</button><button id=drop>Verwerfen</button>");
    let judged =
        judge(&passing, &[Sketch::new().click("#drop", "<button hit id=drop>Verwerfen</button>")]);
    judged.assert_rejected(|it| matches!(it, Difference::OtherElement { .. }));
}

#[test]
fn a_check_for_presence_must_find_the_same_words() {
    let run = |class: &str, text: &str| {
        Sketch::new().step(
            "expect",
            &format!(".{class}"),
            &format!("<h1>Cart</h1><p hit class={class}>{text}</p>"),
        )
    };
    judge(&run("ok", "Order 7 placed"), &[run("done", "Order 7 placed")]).assert_verified();
    judge(&run("ok", "Order 7 placed"), &[run("done", "Order 8 placed")])
        .assert_unverified(|it| matches!(it, Doubt::UncertainElement(_)));
    judge(&run("ok", "Order 7 placed"), &[run("bad", "Card declined")])
        .assert_rejected(|it| matches!(it, Difference::OtherContent { .. }));
}

const DRAFTS: &str = "<a href=/>Home</a><p>Quarterly plan</p><button>Delete</button>";

#[test]
fn leaving_the_page_does_not_make_a_check_for_absence_true() {
    let deletes =
        || Sketch::new().at("/drafts").click("#delete", &DRAFTS.replace("<button", "<button hit"));
    let emptied = DRAFTS.replace("<p>Quarterly plan</p>", "");
    let passing = deletes().step("expect", "text=plan", &emptied).end(&emptied);
    let left = deletes().click("a", &DRAFTS.replace("<a", "<a hit")).at("/").step(
        "expect",
        "text=plan",
        "<h1>Home</h1>",
    );
    assert!(!judge(&passing, &[left.end("<h1>Home</h1>")]).comparison.differences.is_empty());
}

#[test]
fn a_new_confirmation_may_make_the_old_write() {
    let saves = || Sketch::new().click("#save", "<button hit>Save</button>");
    let done = "<button>Save</button><p>Saved</p>";
    let passing = saves().posts("/api/profile", "{}").step("expect", "p", done).end(done);
    let asked = saves().click(
        "#yes",
        "<button>Save</button><div role=dialog><p>Sure?</p><button hit>Yes</button></div>",
    );
    judge(&passing, &[asked.posts("/api/profile", "{}").step("expect", "p", done).end(done)])
        .assert_verified();
}

#[test]
fn a_new_address_is_not_excused_by_a_page_that_shows_nothing() {
    let run = |name: &str, path: &str| {
        let link = format!("<h1>Shop</h1><a hit id=offer href={path}>{name}</a>");
        Sketch::new().click(&format!("text={name}"), &link).at(path).end("<p></p>")
    };
    judge(&run("Kessel", "/p/a"), &[run("Toaster", "/p/b")])
        .assert_rejected(|it| matches!(it, Difference::Address { .. }));
}

#[test]
fn a_number_that_the_locator_spells_out_is_not_followed() {
    let pays = |locator: &str, price: u8| {
        let page = format!("<button hit id=pay>Pay {price}</button>");
        Sketch::new().click(locator, &page).posts("/api/pay", "{}")
    };
    let passing = pays("getByText('Pay 64')", 64);
    for locator in ["getByText('Pay 80')", "locator('#pay')"] {
        judge(&passing, &[pays(locator, 80)])
            .assert_rejected(|it| matches!(it, Difference::OtherValue { .. }));
    }
}

#[test]
fn any_authors_edit_must_meet_the_conditions_of_the_old_locator() {
    let run = |locator: &str, state: &str| {
        let page = format!("<h1>Status</h1><p hit id=api class='dot {state}'>API</p>");
        Sketch::new().step("expect", locator, &page)
    };
    judge(&run("locator('.dot.green')", "green"), &[run("locator('#api')", "red")])
        .assert_rejected(|it| matches!(it, Difference::OtherElement { .. }));
}

#[test]
fn a_check_must_still_depend_on_the_action_before_it() {
    let run = |locator: &str, class: &str| {
        Sketch::new().click("#tick", "<li id=milk><button hit></button>Milch").step(
            "textContent",
            locator,
            &format!("<li hit id=milk class='{class}'><button></button>Milch"),
        )
    };
    let passing = run("locator('.erledigt')", "erledigt");
    judge(&passing, &[run("locator('.fertig')", "fertig")]).assert_verified();
    for class in ["", "fertig"] {
        judge(&passing, &[run("locator('#milk')", class)])
            .assert_rejected(|it| matches!(it, Difference::IdleCheck { .. }));
    }
}

#[test]
fn a_place_alone_is_no_evidence() {
    let is_unproved = |it: &Difference| matches!(it, Difference::NoEvidence { .. });
    let fills = |label: &str, own: &str| {
        let field = |label, more| format!("<label>{label}<input data-testid=field {more}></label>");
        let page = field("Name", String::new()) + &field(label, format!("{own} hit"));
        Sketch::new().step("fill", &format!("getByLabel('{label}')"), &page)
    };
    judge(&fills("Telefon", ""), &[fills("Steuernummer", "")]).assert_rejected(is_unproved);
    judge(&fills("Telefon", "name=tel"), &[fills("Rufnummer", "name=tel")])
        .assert_unverified(|it| matches!(it, Doubt::NewWords { .. }));

    let reads = |label: &str, class: &str| {
        let page = format!("<p>Summe <b>30</b><p>{label} <b hit class={class}>0</b>");
        Sketch::new().step("textContent", &format!("locator('.{class}')"), &page)
    };
    judge(&reads("Versand", "a"), &[reads("Rabatt", "b")]).assert_rejected(is_unproved);
    assert!(
        judge(&reads("Versand", "a"), &[reads("Versand", "b")]).comparison.differences.is_empty()
    );
}

#[test]
fn an_element_under_another_title_or_column_needs_an_effect() {
    let is_unproved = |it: &Difference| matches!(it, Difference::NoEvidence { .. });
    let fills = |title: &str, id: &str| {
        let page = format!("<h2>{title}</h2><label>E-Mail<input hit id={id} name=mail></label>");
        Sketch::new().step("fill", &format!("#{id}"), &page)
    };
    judge(&fills("Profil", "a"), &[fills("Anmelden", "b")]).assert_rejected(is_unproved);
    let saves = |run: Sketch| run.click("#ok", "<button hit>OK</button>").posts("/api/me", "{}");
    judge(&saves(fills("Profil", "a")), &[saves(fills("Konto", "b"))]).assert_verified();

    let ticks = |column: &str, id: &str| {
        let page = |state: &str| {
            format!(
                "<table><tr><th>Anlass<th>{column}<tr><td>Alarm<td><input type=checkbox name=alarm id={id} {state}></table>"
            )
        };
        Sketch::new().step("check", &format!("#{id}"), &page("hit")).end(&page("checked"))
    };
    judge(&ticks("SMS", "alarm-sms"), &[ticks("Slack", "alarm-slack")])
        .assert_rejected(is_unproved);
    judge(&ticks("SMS", "alarm-sms"), &[ticks("SMS", "alarmSms")])
        .assert_unverified(|it| matches!(it, Doubt::NothingObserved(_)));
}

#[test]
fn a_new_title_that_the_locator_follows_is_new_words() {
    let confirms = |title: &str| {
        let page = format!("<div role=dialog><h2>{title}</h2><button hit>OK</button></div>");
        let locator = format!("getByRole('dialog', {{ name: '{title}' }}).getByText('OK')");
        Sketch::new().click(&locator, &page).posts("/api/x", "{}")
    };
    judge(&confirms("Archivieren"), &[confirms("Verwerfen")])
        .assert_unverified(|it| matches!(it, Doubt::NewWords { .. }));
}

#[test]
fn a_message_under_another_field_is_not_verified() {
    let reads = |id: &str, first: bool| {
        let message = format!("<p hit id={id} class=error>Pflichtfeld</p>");
        let [a, b] = if first { [&message[..], ""] } else { ["", &message[..]] };
        let page = format!("<label>Ort<input></label>{a}<label>Land<input></label>{b}");
        Sketch::new().step("textContent", &format!("locator('#{id}')"), &page)
    };
    judge(&reads("a", true), &[reads("b", true)]).assert_verified();
    judge(&reads("a", true), &[reads("b", false)])
        .assert_unverified(|it| matches!(it, Doubt::UncertainElement(_)));
}

use super::*;

/// Each file is its path, its old content and its new one.
fn diff_of(files: &[(&str, &str, &str)]) -> AppDiff {
    let file = |&(path, old, new): &(&str, &str, &str)| {
        ChangedFile::new(path.to_owned(), [old, new].map(str::to_owned))
    };
    AppDiff::new(files.iter().map(file).collect())
}

fn followed(files: &[(&str, &str, &str)], text: &str, form: Form) -> Vec<String> {
    diff_of(files).pairs_about(text).flat_map(|it| it.follow(text, form)).collect()
}

#[track_caller]
fn assert_follows(file: (&str, &str, &str), text: &str, form: Form, expected: &str) {
    let found = followed(&[file], text, form);
    assert_eq!(found.first().map(String::as_str), Some(expected), "{found:?}");
}

/// A file that has not changed has the same content twice.
fn verdict(files: &[(&str, &str, &str)], old: &str, new: &str) -> Result<bool, Refusal> {
    let diff = diff_of(files);
    let sought = diff.lookups(old, new, Form::Plain);
    let lines =
        files.iter().flat_map(|it| it.1.lines().map(|line| (it.0.to_owned(), line.to_owned())));
    let source =
        OldSource::of_lines(lines.filter(|it| sought.iter().any(|part| it.1.contains(part))));
    match diff.judge(old, new, Form::Plain, &source) {
        Wording::Rewritten(_) => Ok(true),
        Wording::Unknown => Ok(false),
        Wording::Refused(refusal) => Err(refusal),
    }
}

#[test]
fn a_name_is_followed_in_every_kind_of_file() {
    for file in [
        (
            "a.jsx",
            "<button onClick={() => add(1)}>Add item</button>",
            "<Button size=\"s\" onClick={() => add(1)}>\n  New\n  product\n</Button>",
        ),
        (
            "a.vue",
            "<p>Don't</p><b-btn :x=\"a > b\" @click=\"add\">Add item</b-btn>",
            "<p>Don't</p><b-btn :x=\"a > b\" @click=\"add\">New product</b-btn>",
        ),
        ("a.svelte", "{#if a}Add item{/if}", "{#if a}New product{/if}"),
        ("a.html", "<input title='Add item'>", "<input class=a title='New&#32;product'>"),
        (
            "a.ts",
            "const a = { x: 1, label: 'Add item' };",
            "const a = {\n  label: \"New product\",\n  x: 2,\n};",
        ),
        (
            "a.js",
            "el.innerHTML = `<b>${n}</b><i>Add item</i>`;",
            "el.innerHTML = `<b>${n}</b><i>New product</i>`;",
        ),
        (
            "en.json",
            "{\"a\": \"A\",\n\"add\": \"Add item\"}",
            "{\"add\": \"New product\",\n\"a\": \"A\"}",
        ),
        ("en.json", "{\"add\": \"Add item\"}", "{\"newProduct\": \"New product\"}"),
        ("en.yml", "stock:\r\n  add: Add item\r\n", "stock:\r\n  create: New product\r\n"),
        ("en.properties", "stock.add=Add item\n", "stock.add = New product\n"),
        ("de.po", "msgid \"a\"\nmsgstr \"Add item\"\n", "msgid \"b\"\nmsgstr \"New product\"\n"),
        ("a.py", "flash(f'Add item')", "flash(f'New product')"),
    ] {
        assert_follows(file, "Add item", Form::Plain, "New product");
    }
}

#[test]
fn an_entry_is_found_again_through_the_code_that_names_it() {
    let table = (
        "en.json",
        "{\"add\": \"Add item\",\n\"b\": \"B\",\n\"c\": \"C\"}",
        "{\"b\": \"B\",\n\"c\": \"C\",\n\"create\": \"New product\"}",
    );
    for code in [
        ("a.jsx", "<b>{t('stock.add')}</b>", "<b>{t('stock.create')}</b>"),
        ("a.svelte", "<b>{m.add()}</b>", "<b>{m.create()}</b>"),
        ("a.jsx", "<b title=\"Add item\" />", "<b title=\"create\" />"),
    ] {
        assert!(
            followed(&[table, code], "Add item", Form::Plain).contains(&"New product".into()),
            "{code:?}"
        );
    }
}

#[test]
fn ids_classes_and_paths_are_followed_inside_selectors() {
    let file = (
        "a.html",
        "<a id=\"pay\" class=\"btn big\" href=\"/pay\">",
        "<a id=\"checkout\" class=\"cta btn\" href=\"/checkout\">",
    );
    assert_follows(file, "form #pay", Form::Selector, "form #checkout");
    assert_follows(file, "a.btn.big", Form::Selector, "a.btn.cta");
    assert_eq!(followed(&[file], "#pay-later", Form::Selector), [""; 0]);
    let rows = ("a.jsx", "<tr data-testid={`row-${id}`} />", "<tr data-testid={`order-${id}`} />");
    assert_follows(rows, "row-12", Form::Plain, "order-12");
    let route = ("a.js", "route('/orders/:id')", "route('/purchases/:id')");
    assert_follows(route, "**/orders/7", Form::Plain, "**/purchases/7");
    assert_follows(route, r"\/orders\/\d+$", Form::Pattern, r"\/purchases\/\d+$");
}

#[test]
fn values_parts_and_patterns_keep_their_shape() {
    let file = (
        "a.js",
        "say(`${count} items saved to ${list}.`)",
        "say(`Added to ${list}: ${count} items.`)",
    );
    assert_follows(file, "3 items saved to Home.", Form::Plain, "Added to Home: 3 items.");
    let file = (
        "a.html",
        "<p>Thank you! Your order is placed (soon).</p>",
        "<p>Thank you! Your purchase is confirmed (now).</p>",
    );
    assert_follows(file, "order is placed", Form::Plain, "purchase is confirmed");
    assert_follows(file, r"^.*placed \(soon\)", Form::Pattern, r"^.*confirmed \(now\)");
    assert_eq!(followed(&[file], "Thank you", Form::Plain), [""; 0]);
    let shorter = ("a.html", "<p>Your order was placed today</p>", "<p>Your order today</p>");
    assert_follows(shorter, "order was placed", Form::Plain, "Your order today");
    let japanese = ("ja.json", "{\"a\": \"保存しました。\"}", "{\"a\": \"変更を反映しました。\"}");
    assert_follows(japanese, "保存しました", Form::Plain, "変更を反映しました");
}

#[test]
fn a_pair_knows_whether_its_element_changed_in_more_ways() {
    let is_only_change = |new: &str| {
        let diff = diff_of(&[(
            "a.vue",
            "<p>A</p>\n<button\n @click=\"save\"\n class=\"a\">Save</button>",
            new,
        )]);
        diff.pairs.iter().find(|it| it.old.value == "Save").unwrap().is_only_change
    };
    assert!(is_only_change("<p>B</p>\n<button\n @click=\"save\"\n class=\"a\">Keep</button>"));
    assert!(!is_only_change("<p>A</p>\n<button\n @click=\"drop\"\n class=\"a\">Drop</button>"));
}

#[test]
fn new_words_in_the_place_of_old_ones_are_a_rewording() {
    let page = (
        "a.html",
        "<h1>Your cart</h1><p>Nothing here</p>",
        "<h1>Your basket</h1><p>Still empty</p>",
    );
    assert_eq!(verdict(&[page], "Your cart", "Your basket"), Ok(true));
    assert_eq!(verdict(&[page], "cart", "Your basket"), Ok(true));
    assert_eq!(verdict(&[page], "Your cart Nothing here", "Your basket Still empty"), Ok(true));
    // These ask for less than they did.
    assert_eq!(verdict(&[page], "Your cart", "basket"), Ok(false));
    assert_eq!(verdict(&[page], "Your cart", "Your"), Ok(false));
}

#[test]
fn defects_that_change_words_are_no_rewording() {
    let one = |old, new| [("a.js", old, new)];
    assert_eq!(
        verdict(&one("'Total: 20 €'", "'Total: 25 €'"), "Total: 20 €", "Total: 25 €"),
        Err(Refusal::Value)
    );
    assert_eq!(
        verdict(&one("state = 'open'", "state = 'stuck'"), "open", "stuck"),
        Err(Refusal::Symbol)
    );
    let messages = one("ok('It is saved')\nbad('It failed')", "ok('It failed')\nbad('It failed')");
    assert_eq!(verdict(&messages, "It is saved", "It failed"), Err(Refusal::Existing));
    let labels =
        one("<i id=a>Paid</i>\n<u id=b>Overdue</u>", "<i id=a>Overdue</i>\n<u id=b>Paid</u>");
    assert_eq!(verdict(&labels, "Paid", "Overdue"), Err(Refusal::Swapped));

    let (english, german) =
        ("{\"save\": \"Save\",\n\"stop\": \"Stop\"}", "{\"save\": \"Speichern\"}");
    let with = |new, code: [&'static str; 2]| {
        [
            ("i18n/en.json", english, english),
            ("i18n/de.json", german, new),
            ("a.jsx", code[0], code[1]),
        ]
    };
    let lost = Err(Refusal::LostTranslation);
    assert_eq!(verdict(&with("{}", ["", ""]), "Speichern", "Save"), lost);
    assert_eq!(verdict(&with("{\"save\": \"Save\"}", ["", ""]), "Speichern", "Save"), lost);
    assert_eq!(
        verdict(&with(german, ["<b>{t('save')}</b>", "<b>Save</b>"]), "Speichern", "Save"),
        lost
    );
    assert_eq!(
        verdict(&with(german, ["t('save')", "t('stop')"]), "Save", "Stop"),
        Err(Refusal::NotWritten)
    );
}

#[test]
fn an_address_is_reworded_only_if_the_app_reads_the_new_one() {
    let link = ("a.html", "<a href=\"/list?sort=name\">", "<a href=\"/list?order=name\">");
    let with = |new| {
        verdict(&[link, ("b.js", "query.get('sort')", new)], "/list?sort=name", "/list?order=name")
    };
    assert_eq!(with("query.get('order')"), Ok(true));
    assert_eq!(with("query.get('sort')"), Err(Refusal::AddressNotRead));

    let link = ("a.html", "<a href=\"/orders\">", "<a href=\"/purchases\">");
    let with = |old, new| verdict(&[link, ("b.js", old, new)], "/orders", "/purchases");
    assert_eq!(with("get('/orders')", "get('/purchases')"), Ok(true));
    assert_eq!(with("", ""), Ok(true));
    assert_eq!(with("get('/orders')", "get('/orders')"), Err(Refusal::AddressNotRead));
}

#[test]
fn words_from_elsewhere_are_left_open() {
    let files = [("package.json", "\"picker\": \"1\"", "\"picker\": \"2\"")];
    assert_eq!(verdict(&files, "Choose date", "Pick a date"), Ok(false));
}

#[test]
fn a_rewrite_shows_its_own_hunk() {
    let lines = |first: &str, last: &str| {
        format!("<h1>{first}</h1>\n{}<p>{last}</p>\n", "<hr>\n".repeat(9))
    };
    let diff = diff_of(&[("a.html", &lines("One", "Old end"), &lines("Two", "New end"))]);
    let rewrite = diff.describe(diff.pairs_about("Old end").next().unwrap());
    assert_eq!((rewrite.line, rewrite.new.as_str()), (11, "New end"));
    assert!(rewrite.hunk.ends_with("-<p>Old end</p>\n+<p>New end</p>\n"), "{}", rewrite.hunk);
    assert!(!rewrite.hunk.contains("Two"));
}

#[test]
fn a_lost_placeholder_a_sign_and_an_order_are_values() {
    for [old, new, was, is] in [
        ["`Total: ${total}`", "'Total:'", "Total: many", "Total:"],
        ["'Owed -5 €'", "'Owed 5 €'", "Owed -5 €", "Owed 5 €"],
        ["'Page 3 of 10'", "'Page 10 of 3'", "Page 3 of 10", "Page 10 of 3"],
    ] {
        assert_eq!(verdict(&[("a.js", old, new)], was, is), Err(Refusal::Value), "{new}");
    }
}

#[test]
fn a_translation_is_also_lost_to_new_english_or_to_its_key() {
    let entry = |text: &str| format!("{{\"Save\": \"{text}\"}}");
    let [save, speichern, keep] = ["Save", "Speichern", "Keep it"].map(entry);
    let both =
        [("locales/en-US/app.json", &*save, &*keep), ("locales/de/app.json", &*speichern, &*keep)];
    assert_eq!(verdict(&both, "Speichern", "Keep it"), Err(Refusal::LostTranslation));
    assert_eq!(verdict(&both, "Save", "Keep it"), Ok(true));
    assert_eq!(
        verdict(&[("de.json", &speichern, &save)], "Speichern", "Save"),
        Err(Refusal::LostTranslation)
    );
}

#[test]
fn short_entries_and_the_names_of_tags_do_not_stop_a_rewording() {
    let table = ("src/ui/en.json", "{\"title\": \"FAQ\"}", "{\"title\": \"Help\"}");
    assert_eq!(
        verdict(&[table, ("a.jsx", "<Help>a</Help>", "<Help>a</Help>")], "FAQ", "Help"),
        Ok(true)
    );
}

#[test]
fn a_changed_handler_counts_against_a_text_that_is_written_elsewhere() {
    let is_only_change = |files: &[_]| {
        diff_of(files).pairs.iter().find(|it| it.old.value == "Archive").unwrap().is_only_change
    };
    let table = ("en.json", "{\"act\": \"Archive\"}", "{\"act\": \"Delete\"}");
    assert!(is_only_change(&[table]));
    assert!(!is_only_change(&[
        table,
        (
            "a.jsx",
            "<b onClick={archive}>{t('row.act')}</b>",
            "<b onClick={remove}>{t('row.act')}</b>"
        )
    ]));
    assert!(!is_only_change(&[(
        "a.js",
        "x({\nrun: archive,\nlabel: 'Archive',\n})",
        "x({\nrun: remove,\nlabel: 'Delete',\n})"
    )]));
}

#[test]
fn a_text_that_is_only_written_otherwise_may_still_be_shown() {
    let shows = |new: &str| {
        ChangedFile::new("a.jsx".into(), ["<b>Add item</b>".into(), new.into()])
            .may_still_show("Add item")
    };
    assert_eq!(
        ["<b>Add\n item</b>", "<b>Add {noun}</b>", "<b>New product</b>"].map(shows),
        [true, true, false]
    );
}

#[test]
fn a_patch_has_no_secrets_and_any_escape_is_read() {
    let old = "POSTGRES_PASSWORD: hunter2\nconst apiSecret = 'k3y-0f-0urs';\nlabel: 'It\\’s C:\\Übersicht'\n";
    let patch = ChangedFile::new("a.js".into(), [old.into(), String::new()]).patch();
    assert!(
        !patch.contains("hunter2") && !patch.contains("k3y") && patch.contains("Übersicht"),
        "{patch}"
    );
}

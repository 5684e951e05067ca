//! The words of an id, a class or a name, so that a new spelling can be told from a new meaning.

use std::{
    cell::RefCell,
    collections::{BTreeSet, HashMap},
};

use super::fit::Kind;
use crate::{page::Page, text::regex};

pub type Words = Vec<String>;

const MAX_REMEMBERED: usize = 2000;

/// Spellings of one meaning. The last of each row stands for them all.
#[rustfmt::skip]
pub const SYNONYMS: &[&[&str]] = &[
    &["log in", "sign in", "signin", "log on", "logon", "login"],
    &["log out", "sign out", "signout", "logout"],
    &["sign up", "signup"],
    &["check out", "checkout"],
    &["e mail address", "email address", "e mail", "email"],
    &["user name", "username"],
    &["pwd", "passwd", "password"],
    &["phone number", "telephone", "tel", "phone"],
    &["qty", "quantity"], &["msg", "message"], &["addr", "address"], &["desc", "description"],
    &["img", "image"], &["nav", "navigation"], &["prev", "previous"], &["err", "error"],
    &["amt", "amount"], &["num", "number"], &["basket", "cart"],
];

/// Words that say what sort of control something is, and nothing of its purpose.
#[rustfmt::skip]
const KIND_WORDS: &[(Kind, &[&str])] = &[
    (Kind::Clickable, &["btn", "button", "cta", "link", "lnk"]),
    (Kind::Field, &["input", "field", "inp", "txt", "textbox", "textarea", "box"]),
    (Kind::Choice, &["select", "dropdown", "ddl", "input", "field"]),
    (Kind::Toggle, &["checkbox", "chk", "radio", "input", "field"]),
    (Kind::Upload, &["input", "field"]),
];

const TOOLING_PREFIXES: &[&str] = &["js", "qa", "e2e", "is"];
pub const FILLERS: &[&str] = &["the", "your"];

/// Actions of which no two may be taken for one another, unless they share a row. The first row
/// is for going ahead.
#[rustfmt::skip]
const ACTIONS: &[&[&str]] = &[
    &["save", "submit", "confirm", "apply", "accept", "approve", "ok", "yes", "send", "continue",
      "next", "login", "register", "signup", "subscribe", "enable", "add", "create", "update", "open", "show",
      "start", "publish", "buy", "pay", "place", "checkout", "order", "search"],
    &["cancel", "close", "dismiss", "no", "hide", "stop"],
    &["back", "previous"], &["reject", "decline", "deny"], &["logout"], &["edit"],
    &["unsubscribe"], &["disable"], &["unpublish"],
    DESTRUCTIVE,
];
const DESTRUCTIVE: &[&str] = &["delete", "remove", "discard", "destroy", "erase", "clear", "reset"];

/// The lower-case words of `text`, each in its usual spelling.
pub fn of(text: &str) -> Words {
    // A page says the same few things many times over.
    thread_local!(static KNOWN: RefCell<HashMap<String, Words>> = RefCell::default());
    KNOWN.with_borrow_mut(|known| {
        if known.len() == MAX_REMEMBERED {
            known.clear();
        }
        known.entry(text.to_owned()).or_insert_with(|| split(text)).clone()
    })
}

/// Without its numbers.
pub fn worded(text: &str) -> Words {
    of(text).into_iter().filter(|it| !it.starts_with(char::is_numeric)).collect()
}

pub fn shown_on(page: &Page) -> BTreeSet<String> {
    let shown = page
        .elements()
        .filter(|it| !matches!(it.tag(), "script" | "style" | "title") && !it.is_hidden());
    shown.flat_map(|it| worded(&it.own_text())).collect()
}

fn split(text: &str) -> Words {
    let word =
        regex!(r"e2e|\b[vV]\d+\b|\p{Lu}?[\p{Ll}\p{M}]+|[\p{Lu}\p{M}]+|[\p{Lo}\p{Lm}\p{M}]+|\p{N}+");
    let text = regex!(r"(\p{Lu})(\p{Lu}\p{Ll})").replace_all(text, "$1 $2").replace('_', " ");
    let words = word.find_iter(&text).map(|it| it.as_str().to_lowercase());
    let mut line = format!(" {} ", words.collect::<Vec<_>>().join(" "));
    for (usual, others) in SYNONYMS.iter().filter_map(|row| row.split_last()) {
        for other in others {
            if line.contains(other) {
                line = line.replace(&format!(" {other} "), &format!(" {usual} "));
            }
        }
    }
    line.split_whitespace().filter(|it| !FILLERS.contains(it)).map(str::to_owned).collect()
}

/// The words of an id or class that say what an element of this kind is for. A kind word that does
/// not suit the element stays in, so `search-input` never equals the id of a search button.
pub fn purpose(text: &str, kind: Kind) -> Words {
    let suited = KIND_WORDS.iter().find(|(it, _)| *it == kind).map_or(&[][..], |(_, words)| words);
    let is_kind = |word: &String| suited.contains(&word.as_str());
    let mut words = of(module_stem(text).unwrap_or(text));
    if words.first().is_some_and(|it| TOOLING_PREFIXES.contains(&it.as_str())) {
        words.remove(0);
    }
    if words.len() > 1 && words.last().is_some_and(|last| regex!(r"^v\d+$").is_match(last)) {
        words.pop();
    }
    words.retain(|word| !is_kind(word));
    words
}

/// Whether one of two names says link where the other says button.
pub fn names_other_control(a: &str, b: &str) -> bool {
    let says = |text: &str, kinds: &[&str]| of(text).iter().any(|it| kinds.contains(&it.as_str()));
    let sorts = |text| (says(text, &["link", "lnk"]), says(text, &["btn", "button"]));
    matches!((sorts(a), sorts(b)), ((true, false), (false, true)) | ((false, true), (true, false)))
}

/// `first-name` and `firstname` are the same, and so are `submit-order` and `order-submit`.
pub fn same(a: &[String], b: &[String]) -> bool {
    let has_number = a.iter().chain(b).any(|word| word.starts_with(char::is_numeric));
    // Only a verb may change sides: `usd-eur` is not `eur-usd`.
    let has_verb = a.iter().any(|word| action_row(word).is_some());
    let swapped = has_verb && a.len() == 2 && a.iter().eq(b.iter().rev());
    !a.is_empty() && (a == b || (!has_number && (a.concat() == b.concat() || swapped)))
}

/// The words of `longer` beyond those of `shorter`, if it has them all and more.
pub fn beyond(longer: &[String], shorter: &[String]) -> Option<Words> {
    let extra: Words = longer.iter().filter(|word| !shorter.contains(word)).cloned().collect();
    let has_all = !shorter.is_empty() && shorter.iter().all(|word| longer.contains(word));
    (has_all && !extra.is_empty()).then_some(extra)
}

/// Whether each of `words` is among `known`, in the singular or the plural. A number never is: it
/// tells one row from another.
pub fn all_among(words: &[String], known: &[String]) -> bool {
    let stem = |word: &String| word.strip_suffix('s').unwrap_or(word).to_owned();
    words.iter().all(|word| {
        !word.starts_with(char::is_numeric) && known.iter().any(|it| stem(it) == stem(word))
    })
}

fn action_row(word: &str) -> Option<usize> {
    ACTIONS.iter().position(|row| row.contains(&word))
}

pub fn is_destructive(words: &[String]) -> bool {
    words.iter().any(|word| DESTRUCTIVE.contains(&word.as_str()))
}

/// Whether `name` leads with another action than `purpose`, or adds a destructive one.
pub fn contradicts(name: &[String], purpose: &[String]) -> bool {
    let intended: Vec<_> = purpose.iter().filter_map(|word| action_row(word)).collect();
    let leading = name.iter().find_map(|word| action_row(word));
    let repeats_verb =
        purpose.iter().any(|it| DESTRUCTIVE.contains(&it.as_str()) && name.contains(it));
    (is_destructive(name) && !is_destructive(purpose))
        || (!intended.is_empty()
            && leading.is_some_and(|row| !(intended.contains(&row) || (row == 0 && repeats_verb))))
}

/// Whether both name an action of one sort.
pub fn share_action(a: &[String], b: &[String]) -> bool {
    a.iter()
        .filter_map(|word| action_row(word))
        .any(|row| b.iter().any(|word| action_row(word) == Some(row)))
}

/// Whether `old` names an action other than going ahead, and `new` does not.
pub fn drops_action(new: &[String], old: &[String]) -> bool {
    let row = old.iter().find_map(|word| action_row(word)).filter(|&it| it > 0);
    row.is_some() && !new.iter().any(|word| action_row(word) == row)
}

/// Pairs of which a control does one or the other.
#[rustfmt::skip]
const OPPOSITES: &[(&str, &str)] = &[
    ("+", "-"), ("+", "−"), ("<", ">"), ("«", "»"), ("←", "→"), ("↑", "↓"), ("up", "down"), ("in", "out"),
    ("on", "off"), ("plus", "minus"), ("increase", "decrease"), ("increment", "decrement"), ("more", "less"),
    ("import", "export"), ("upload", "download"), ("expand", "collapse"), ("ascending", "descending"),
    ("first", "last"), ("left", "right"), ("min", "max"), ("buy", "sell"), ("login", "register"), ("login", "signup"),
    ("deposit", "withdraw"), ("allow", "block"), ("undo", "redo"), ("play", "pause"), ("old", "new"),
    ("from", "to"), ("start", "end"), ("billing", "shipping"), ("now", "later"), ("join", "leave"),
    ("private", "public"), ("include", "exclude"), ("internal", "external"), ("internal", "public"), ("light", "dark"), ("read", "write"),
];

/// The words that `new` has gained, and those that it has lost.
fn exchanged<'a>(new: &'a [String], old: &'a [String]) -> [Vec<&'a str>; 2] {
    [(new, old), (old, new)].map(|(own, other)| {
        own.iter().filter(|it| !other.contains(it)).map(String::as_str).collect()
    })
}

/// Whether a word has given way to its opposite.
pub fn is_reversed(new: &[String], old: &[String]) -> bool {
    let is_pair = |a: &str, b: &str| {
        OPPOSITES.contains(&(a, b))
            || (b.len() > 2
                && ["un", "dis", "de", "не", "от"]
                    .iter()
                    .any(|prefix| a.strip_prefix(prefix) == Some(b)))
    };
    let [gained, lost] = exchanged(new, old);
    gained.iter().any(|a| lost.iter().any(|b| is_pair(a, b) || is_pair(b, a)))
}

/// Whether a control that is now called `new` does something else than one that was called `old`.
pub fn opposes(new: &[String], old: &[String]) -> bool {
    let [gained, lost] = exchanged(new, old);
    let negates = |word: &&str| {
        matches!(*word, "not" | "don" | "dont" | "never" | "no" | "nicht" | "не" | "不")
    };
    let changes_action = !gained.is_empty()
        && (contradicts(new, old) || (is_destructive(old) && !is_destructive(new)));
    changes_action || gained.iter().chain(&lost).any(negates) || is_reversed(new, old)
}

/// Whether an id is a framework's running number, which another element may have next time.
pub fn is_counter(id: &str) -> bool {
    id.contains(|it: char| it.is_ascii_digit() || it == ':')
        && regex!(
            r"^[:«_]\w+[:»_]|^(ember|mui-|radix-|react-aria|headlessui-|mat-\w+-|ext-gen|yui_)"
        )
        .is_match(id)
}

/// Whether a class says how an element looks or what state it is in, and not what it is.
pub fn is_styling(class: &str) -> bool {
    regex!(r"[:/\[]|^-?([mp][trblxyse]?|[wh]|d|col|gap|text|bg|font|border|rounded|shadow|items|justify|align|flex|grid|is|has|ng)(-|$)|^(active|selected|disabled|open|show|hidden|block|relative|absolute|clearfix|container|wrapper|row)$").is_match(class)
}

/// Whether a word of a class or an attribute says how something is at the moment.
pub fn is_state(word: &str) -> bool {
    regex!(r"^(\w{2,}[^e]ed|(in)?(active|valid|complete)|(un)?(paid|read|available)|current|done|open|sent|sold|shown|hidden|ok|success|error|warning|pending|loading|overdue|online|offline|empty|true|false)$").is_match(word)
}

/// Whether a word of an id or class marks what stands in for content that has not come.
pub fn is_stand_in(word: &str) -> bool {
    regex!("^(skeleton|placeholder|shimmer|spinner|loader|loading|fallback|empty)$").is_match(word)
}

/// Whether a text is what a program shows when it has failed to make one: a key, a template or a non-value.
pub fn is_unrendered(text: &str) -> bool {
    regex!(r"\b(undefined|null|NaN)\b|\[object \w+\]|\{\{|[$%]\{|%[sd]\b|(?i:translation missing|missing translation)|^[a-zA-Z]\w*([._:][a-zA-Z]\w*)+$").is_match(text)
}

/// What lasts of a class from a CSS module: `Cart_total__` of `Cart_total__3fA9x`.
pub fn module_stem(class: &str) -> Option<&str> {
    let found = regex!(r"^([A-Za-z][\w-]*_[A-Za-z][\w-]*?__)([\w-]{5,8})$").captures(class)?;
    regex!(r"[A-Z\d]").is_match(&found[2]).then_some(found.get(1)?.as_str())
}

/// Whether a build tool or a framework made this value up, so that it will change again.
pub fn is_generated(value: &str) -> bool {
    regex!(r"\d{3,}|\d[a-zA-Z]+\d|[a-zA-Z]\d+[a-zA-Z]{2}|^:|__[a-zA-Z]*[A-Z\d][\w-]{3,}$|^_\w{4,}|^(css|sc|jss|ember|mui|radix|react-aria)[-\d]")
        .is_match(&value.replace("e2e", ""))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn alike(a: &str, b: &str) -> bool {
        same(&purpose(a, Kind::Clickable), &purpose(b, Kind::Clickable))
    }

    #[test]
    fn a_new_spelling_keeps_the_meaning() {
        for (a, b) in [
            ("submit-btn", "submitButton"),
            ("js-sign-in", "login_link_v2"),
            ("exportCSVButton", "export-csv"),
            ("order-submit", "btn-submit-order"),
            ("кнопка-купить", "кнопка_купить"),
        ] {
            assert!(alike(a, b), "{a} {b}");
        }
    }

    #[test]
    fn another_meaning_is_not_a_spelling() {
        for (a, b) in [
            ("save", "save-draft"),
            ("row-1-2", "row-12"),
            ("usd-eur", "eur-usd"),
            ("subscribe", "unsubscribe"),
            ("search-input", "search-button"),
            ("btn", "button"),
            ("add", "add-new"),
        ] {
            assert!(!alike(a, b), "{a} {b}");
        }
    }
}

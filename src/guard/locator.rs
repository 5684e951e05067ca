//! What the source of a locator says about the element that it finds.

use super::{
    Rule,
    term::{Place, Term},
};
use crate::{
    page::{Step as Part, TextMatch},
    script::{Kind, parse_printed_locator},
    text::{js_string, regex},
};

/// The ARIA roles of controls that are named by their content.
const BUTTONS: &[&str] = &["button", "link", "menuitem", "treeitem"];
/// The ARIA roles of controls that stand for one choice among several.
const CHOICES: &[&str] =
    &["option", "radio", "checkbox", "switch", "tab", "menuitemradio", "menuitemcheckbox"];
const FIELDS: &[&str] = &["textbox", "searchbox", "combobox", "listbox", "spinbutton", "slider"];
/// The ARIA roles of elements whose text is the data of one record.
const RECORDS: &[&str] = &["row", "cell", "gridcell", "listitem", "article"];
/// The ARIA roles of containers, which are named by their author.
#[rustfmt::skip]
const CONTAINERS: &[&str] = &[
    "region", "dialog", "alertdialog", "table", "grid", "treegrid", "form", "navigation", "main", "banner",
    "contentinfo", "complementary", "search", "group", "radiogroup", "list", "menu", "menubar", "tablist",
    "tabpanel", "toolbar", "tree", "figure", "img", "progressbar",
];

pub struct Locator {
    /// The calls that build it, as code, each with the place where it is written.
    pub calls: Vec<(String, Place)>,
    /// The page or other object that the first call is made on.
    pub base: Term,
    pub parts: Vec<Part>,
}

/// A text by which a locator finds its element.
pub struct Words {
    pub text: TextMatch,
    pub source: Source,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Source {
    /// The words are what the element says.
    Content,
    /// The words are what a row or a card says, and so tell it from the others.
    Record,
    /// The words are what an author has called a field or a container.
    Label,
}

impl Locator {
    pub fn of(term: &Term) -> Self {
        let chain: Vec<_> = term.chain().collect();
        let first = chain.iter().rposition(|it| it.is_locator());
        let links = first.map_or(&[][..], |first| &chain[..=first]);
        let base = chain.get(links.len()).map_or(Term::undefined(), |&it| it.clone());
        let mut locator = Self { calls: Vec::new(), base, parts: Vec::new() };
        for link in links.iter().rev().filter(|it| it.is_locator() || it.kind == Kind::Index) {
            let (code, arguments) = (call_code(link), &link.children[1..]);
            let changed = arguments.iter().find(|it| it.place.is_changed);
            // What cannot be read may be words, which is the most careful guess.
            let unknown = |_| match link.text.as_str() {
                "nth" | "" => vec![Part::Nth(arguments.first().map_or(0, |it| it.digest as i64))],
                _ => vec![Part::Text(TextMatch::Exact(code.clone()))],
            };
            let parts = parse_printed_locator(&code).map_or_else(unknown, |it| it.0);
            locator.parts.extend(parts.into_iter().flat_map(|part| match part {
                Part::Chain(inner) => inner.0,
                part => vec![part],
            }));
            locator.calls.push((code, changed.unwrap_or(link).place.clone()));
        }
        locator
    }

    pub fn code(&self) -> String {
        self.calls.iter().map(|(code, _)| code.as_str()).collect::<Vec<_>>().join(".")
    }

    /// The position of the part that selects the element. Those after it only filter.
    pub fn last_selector(&self) -> usize {
        let filters = |it: &Part| {
            matches!(
                it,
                Part::HasText { .. }
                    | Part::Has { .. }
                    | Part::And(_)
                    | Part::Nth(_)
                    | Part::Visible(_)
            )
        };
        self.parts.iter().rposition(|it| !filters(it)).unwrap_or(0)
    }

    pub fn selector(&self) -> Option<&Part> {
        self.parts.get(self.last_selector())
    }

    pub fn has_test_id(&self) -> bool {
        match self.selector() {
            Some(Part::TestId { .. }) => true,
            Some(Part::Css(css)) => css.contains("[data-test"),
            _ => false,
        }
    }

    pub fn role(&self) -> Option<&str> {
        match self.selector()? {
            Part::Role { role, .. } => Some(role),
            Part::Css(css) => match regex!(
                r"(?:^|[ >])(a|button|input|select|textarea)(?:[.#\[:]\S*|:[\w-]+\(.*\))?$"
            )
            .captures(css)?
            .get(1)?
            .as_str()
            {
                "a" => Some("link"),
                "button" => Some("button"),
                _ => Some("textbox"),
            },
            Part::Label(_) => Some("textbox"),
            _ => None,
        }
    }

    pub fn is_control(&self) -> bool {
        self.role().is_some_and(|role| [BUTTONS, CHOICES, FIELDS].concat().contains(&role))
    }

    pub fn is_choice(&self) -> bool {
        self.role().is_some_and(|role| CHOICES.contains(&role))
    }

    /// Whether `other` asks for an element that serves the same purpose, if this asks for any.
    pub fn has_role_like(&self, other: &Self) -> bool {
        let is_button =
            |it: &Self| it.role().is_some_and(|it| BUTTONS.contains(&it) || it == "tab");
        self.role().is_none()
            || self.role() == other.role()
            || (is_button(self) && is_button(other))
    }

    pub fn words(&self) -> Vec<Words> {
        let mut all = Vec::new();
        for (index, part) in self.parts.iter().enumerate() {
            let is_container = index < self.last_selector();
            let filter = if is_container { Source::Record } else { Source::Content };
            add_words(part, filter, &mut all);
        }
        all
    }

    /// What the locator relies on that no repair may add, each with its rule and as a phrase.
    pub fn faults(&self) -> Vec<(Rule, String)> {
        let mut faults = Vec::new();
        self.parts.iter().for_each(|part| add_faults(part, &mut faults));
        let is_whole_page = match self.parts.get(self.last_selector()..) {
            Some([Part::Css(css)]) => {
                regex!(r"^(html|body|html\W+body|:root|\*|div)$").is_match(css)
            }
            Some([Part::XPath(path)]) => regex!(r"^/+(html|body|html/body|\*)$").is_match(path),
            _ => false,
        };
        if is_whole_page && (self.parts.len() == 1 || !self.code().contains("div")) {
            faults.push((Rule::MovedAssertion, "a locator that matches on any page".to_owned()));
        }
        faults
    }
}

impl Words {
    /// The words in lower case, without the syntax of a pattern.
    pub fn plain(&self) -> String {
        match &self.text {
            TextMatch::Contains(text) | TextMatch::Exact(text) => text.to_lowercase(),
            TextMatch::Pattern { source, .. } => {
                regex!(r"^\^|\$$|\\(\W)").replace_all(source, "$1").to_lowercase()
            }
        }
    }

    /// Whether `other` spells the same words, or asks for a text that these match too.
    pub fn are_kept_by(&self, other: &Self) -> bool {
        self.plain() == other.plain() || is_narrower(&self.text, &other.text)
    }
}

/// Whether `new` asks for a text that `old` matches too.
pub fn is_narrower(old: &TextMatch, new: &TextMatch) -> bool {
    match (old, new) {
        (TextMatch::Exact(_), TextMatch::Contains(_)) | (_, TextMatch::Pattern { .. }) => {
            old == new
        }
        (_, TextMatch::Contains(text) | TextMatch::Exact(text)) => {
            old.compile().is_ok_and(|matches| matches(text))
        }
    }
}

/// One call of a locator as code. What is known only at run time becomes `${…}` in a string.
fn call_code(call: &Term) -> String {
    fn argument(term: &Term) -> String {
        let list = |terms: &[Term]| terms.iter().map(argument).collect::<Vec<_>>().join(", ");
        match term.kind {
            Kind::Literal => term.text.clone(),
            Kind::Object => format!("{{ {} }}", list(&term.children)),
            Kind::Property => format!("{}: {}", term.text, list(&term.children)),
            _ if term.is_locator() => Locator::of(term).code(),
            _ => {
                let hole = |it: &Term| {
                    format!("${{{}}}", regex!(r"[^\w.]+").replace_all(&it.shown(), "_"))
                };
                js_string(&term.filled(hole), '\'')
            }
        }
    }
    let name = if call.kind == Kind::Index { "nth" } else { &call.text };
    format!("{name}({})", call.children[1..].iter().map(argument).collect::<Vec<_>>().join(", "))
}

/// Finds the texts in a CSS or XPath selector. The text is the first or the second group, and the
/// third is there when the text is that of a container.
pub fn selector_texts() -> &'static regex::Regex {
    regex!(
        r#"(?::(?:has-)?text[\w-]*\(|(?:text\(\)|[(\[]\.|normalize-space\(\))\)?\s*[,=])\s*(?:"([^"]*)"|'([^']*)')(\)\s+\S)?"#
    )
}

/// `filter` is the source of the words by which `part` filters.
fn add_words(part: &Part, filter: Source, all: &mut Vec<Words>) {
    let mut add = |text: &TextMatch, source| all.push(Words { text: text.clone(), source });
    match part {
        Part::Text(text) => add(text, Source::Content),
        Part::HasText { text, wanted: true } => add(text, filter),
        Part::Label(text) | Part::Attribute { value: text, .. } => add(text, Source::Label),
        Part::Role { role, name: Some(name), .. } => match role.as_str() {
            role if RECORDS.contains(&role) => add(name, Source::Record),
            "checkbox" | "radio" | "switch" => add(name, Source::Label),
            role if FIELDS.contains(&role) || CONTAINERS.contains(&role) => {
                add(name, Source::Label)
            }
            _ => add(name, Source::Content),
        },
        Part::Css(selector) | Part::XPath(selector) => {
            for found in selector_texts().captures_iter(selector) {
                let text = found.get(1).or(found.get(2)).map_or("", |it| it.as_str());
                let source = if found.get(3).is_some() { Source::Record } else { filter };
                add(&TextMatch::Contains(text.to_owned()), source);
            }
        }
        Part::Has { inner, wanted: true } | Part::And(inner) => {
            let mut inner_words = Vec::new();
            inner.0.iter().for_each(|it| add_words(it, filter, &mut inner_words));
            for Words { text, source } in inner_words {
                add(&text, if source == Source::Content { filter } else { source });
            }
        }
        _ => {}
    }
}

fn add_faults(part: &Part, faults: &mut Vec<(Rule, String)>) {
    let alternatives = || (Rule::MovedAssertion, "alternatives to a locator".to_owned());
    let hidden = || (Rule::WeakerMatcher, "hidden elements to a locator".to_owned());
    match part {
        Part::Nth(_) => faults.push((Rule::Position, format!("`{}`", part.as_call('\'')))),
        Part::Or(_) => faults.push(alternatives()),
        Part::Visible(false) => faults.push(hidden()),
        Part::Role { states, .. }
            if states.iter().any(|(name, value)| name == "include-hidden" && value != "false") =>
        {
            faults.push(hidden());
        }
        Part::Has { inner, .. } | Part::And(inner) => {
            inner.0.iter().for_each(|it| add_faults(it, faults))
        }
        Part::Css(selector) | Part::XPath(selector) => {
            let bare = regex!(r#""[^"]*"|'[^']*'|\\."#).replace_all(selector, "");
            let positions = regex!(
                r":nth-[\w-]+\([^)]*\)|:(first|last)-(child|of-type)|\[(\d+|last\(\)|position\(\)[^\]]*)\]"
            );
            faults.extend(
                positions.find_iter(&bare).map(|it| (Rule::Position, format!("`{}`", it.as_str()))),
            );
            let either =
                if matches!(part, Part::Css(_)) { regex!(",") } else { regex!(r"\|| or ") };
            faults.extend(either.find_iter(&bare).map(|_| alternatives()));
        }
        _ => {}
    }
    let mut words = Vec::new();
    add_words(part, Source::Content, &mut words);
    for Words { text, .. } in words {
        if let TextMatch::Pattern { source, .. } = &text {
            let bare = regex!(r"\\.|\[[^\]]*\]").replace_all(source, "");
            faults.extend(bare.matches('|').map(|_| alternatives()));
        }
        // No page has this character, so a text that matches it matches anything.
        if text.compile().is_ok_and(|matches| matches("\u{e001}")) {
            faults.push((Rule::MovedAssertion, "a text that matches anything".to_owned()));
        }
    }
}

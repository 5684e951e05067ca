//! The two properties that hide an element, from the page's own style sheets.

use std::collections::HashMap;

use cssparser::{ParseError, Parser, Token};

use super::{Css, Element};
use crate::text::regex;

/// The attribute of a page's root that holds the width of its window.
pub const WIDTH: &str = "fixwright-width";
const DEEPEST_BLOCK: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Property {
    Display,
    Visibility,
}

struct Rule {
    selector: String,
    property: Property,
    value: String,
    /// Importance, specificity and order.
    rank: (bool, u32, usize),
}

/// By the tree that they are in, and an id, class or tag that their last compound needs.
#[derive(Default)]
pub struct Styles(HashMap<(usize, String), Vec<Rule>>);

fn declarations(block: &str) -> impl Iterator<Item = (Property, String, bool)> {
    let found =
        regex!(r"(?i)(?:^|[;\s])(display|visibility)\s*:\s*([\w-]+)[\w\s-]*(!\s*important)?")
            .captures_iter(block);
    found.map(|it| {
        (
            if it[1].eq_ignore_ascii_case("display") {
                Property::Display
            } else {
                Property::Visibility
            },
            it[2].to_lowercase(),
            it.get(3).is_some(),
        )
    })
}

impl Styles {
    pub fn of<'a>(sheets: impl Iterator<Item = Element<'a>>, width: f64) -> Self {
        let (mut styles, mut order) = (Self::default(), 0);
        for sheet in sheets.filter(|it| holds(it.attribute("media").unwrap_or(""), width)) {
            let text: String = sheet.child_nodes().map(Element::raw_text).collect();
            styles.read(&mut Parser::new(&text), sheet.tree_root().index, width, &mut order, 0);
        }
        styles
    }

    fn read(
        &mut self,
        parser: &mut Parser,
        tree: usize,
        width: f64,
        order: &mut usize,
        depth: usize,
    ) {
        let mut start = parser.position();
        loop {
            match parser.next() {
                Ok(Token::CurlyBracketBlock) => {}
                Ok(Token::Semicolon) => {
                    start = parser.position();
                    continue;
                }
                Ok(_) => continue,
                Err(_) => return,
            }
            let prelude = regex!(r"(?s)/\*.*?\*/")
                .replace_all(parser.slice_from(start).trim_end_matches('{'), "")
                .trim()
                .to_owned();
            let _ = parser.parse_nested_block(|inner| {
                let is_entered = prelude.starts_with("@layer")
                    || prelude.starts_with("@supports (")
                    || prelude.strip_prefix("@media").is_some_and(|it| holds(it, width));
                if is_entered && depth < DEEPEST_BLOCK {
                    self.read(inner, tree, width, order, depth + 1);
                }
                let block = inner.position();
                while inner.next().is_ok() {}
                let own = inner.slice_from(block).split('{').next().unwrap_or("");
                for declaration in declarations(own).filter(|_| !prelude.starts_with('@')) {
                    *order += 1;
                    self.add(tree, &prelude, declaration, *order);
                }
                Ok::<_, ParseError<()>>(())
            });
            start = parser.position();
        }
    }

    fn add(
        &mut self,
        tree: usize,
        selectors: &str,
        (property, value, is_important): (Property, String, bool),
        order: usize,
    ) {
        for selector in crate::page::css::alternatives(selectors) {
            // A saved page has no pointer and no focus.
            if regex!("::|:(hover|focus|active|before|after|target|host)")
                .is_match(&regex!(r":not\([^)]*\)").replace_all(selector, ""))
            {
                continue;
            }
            let css = Css::parse(selector).ok();
            let Some((compounds, last)) =
                css.as_ref().and_then(Css::compounds).and_then(|it| Some((it, it.last()?)))
            else {
                continue;
            };
            let hook = last.hooks.iter().find(|it| matches!(it.attribute.as_str(), "id" | "class"));
            let key = hook
                .map(|it| it.value.clone())
                .or(last.tag.as_ref().map(|it| it.0.clone()))
                .unwrap_or_default();
            let weight = |it: &super::css::Compound| {
                it.hooks
                    .iter()
                    .map(|it| if it.attribute == "id" { 10_000 } else { 100 })
                    .sum::<u32>()
                    + u32::from(it.tag.is_some())
            };
            let specificity = compounds.iter().map(weight).sum::<u32>()
                + 100 * regex!(r"[^\\]:[a-z]|\[[\w-]+\]").find_iter(selector).count() as u32;
            let rule = Rule {
                selector: selector.to_owned(),
                property,
                value: value.clone(),
                rank: (is_important, specificity, order),
            };
            self.0.entry((tree, key)).or_default().push(rule);
        }
    }

    /// What the element's own style or a rule sets, with nothing inherited.
    pub fn value(&self, element: Element, property: Property) -> Option<String> {
        let inline = element
            .attribute("style")
            .and_then(|style| declarations(style).filter(|it| it.0 == property).last());
        let classes = element.attribute("class").unwrap_or("").split_whitespace();
        let keys = classes
            .chain(element.attribute("id"))
            .chain([element.tag(), ""])
            .filter(|_| !self.0.is_empty());
        let rules = keys
            .filter_map(|key| self.0.get(&(element.tree_root().index, key.to_owned())))
            .flatten();
        let mut rules: Vec<_> =
            rules.filter(|it| it.property == property && (inline.is_none() || it.rank.0)).collect();
        rules.sort_by_key(|it| std::cmp::Reverse(it.rank));
        let winner = rules.into_iter().find(|it| element.is_selected_by(&it.selector));
        winner
            .map(|it| it.value.clone())
            .filter(|_| !inline.as_ref().is_some_and(|it| it.2))
            .or(inline.map(|it| it.1))
    }
}

/// A query on anything but the width and the medium is taken not to hold.
fn holds(queries: &str, width: f64) -> bool {
    let feature = |text: &str| {
        let found =
            regex!(r"^\(\s*(min-width\s*:|max-width\s*:|width\s*[<>]=?)\s*([\d.]+)(px|r?em)\s*\)$")
                .captures(text)?;
        let limit = found[2].parse::<f64>().ok()? * if &found[3] == "px" { 1.0 } else { 16.0 };
        Some(match found[1].replace([' ', ':'], "").as_str() {
            "min-width" | "width>=" => width >= limit,
            "width>" => width > limit,
            "width<" => width < limit,
            _ => width <= limit,
        })
    };
    queries.to_lowercase().split(',').any(|query| {
        let (is_negated, query) =
            query.trim().strip_prefix("not ").map_or((false, query), |it| (true, it));
        let is_met = |part: &str| {
            matches!(part, "" | "all" | "screen" | "only screen") || feature(part) == Some(true)
        };
        query.split(" and ").map(str::trim).all(is_met) != is_negated
    })
}

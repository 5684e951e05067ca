//! CSS with Playwright's additions.
//!
//! A selector is cut into compounds. The standard part of each is matched by the `selectors` engine;
//! combinators and Playwright's pseudo-classes are matched here, because they cross shadow roots and
//! use Playwright's notion of text.

use std::ops::Range;

use cssparser::{ParseError, Parser, Token};
use dom_query::Matcher;

use super::{Element, Step, TextMatch, query};

/// An id, a class or an `[attribute="value"]` by which a selector holds on to an element.
#[derive(Debug, Clone)]
pub struct Hook {
    pub attribute: String,
    pub value: String,
    /// Its place in the selector.
    pub range: Range<usize>,
}

#[derive(Default)]
pub struct Compound {
    /// How it relates to the compound before it: ' ', '>', '+' or '~'.
    combinator: char,
    standard: String,
    /// Whether `standard` has more than a tag and hooks.
    has_more: bool,
    /// Playwright's pseudo-classes, as the steps that mean the same.
    pub extras: Vec<Step>,
    is_scope: bool,
    pub tag: Option<(String, Range<usize>)>,
    pub hooks: Vec<Hook>,
    /// Each test in square brackets, whatever its operator: the attribute, and its place in the selector.
    pub attribute_tests: Vec<(String, Range<usize>)>,
}

/// The alternatives of a comma-separated list, each a row of compounds.
pub struct Css(Vec<Vec<Compound>>);

type Failure = ParseError<()>;

impl Css {
    pub fn parse(text: &str) -> Result<Self, String> {
        read(&mut Parser::new(text)).map(Self).map_err(|_| unsupported(text))
    }

    /// The compounds of a selector that is not a list.
    pub fn compounds(&self) -> Option<&[Compound]> {
        let [only] = &self.0[..] else { return None };
        Some(only)
    }

    pub(super) fn select<'a>(&self, scope: Element<'a>) -> Result<Vec<Element<'a>>, String> {
        let mut found = Vec::new();
        for row in &self.0 {
            let mut current: Vec<_> = std::iter::once(scope).chain(scope.descendants()).collect();
            for (index, compound) in row.iter().enumerate() {
                if index > 0 {
                    current = related(&current, compound.combinator);
                }
                current = compound.narrow(current, scope)?;
            }
            let names_scope = row.last().is_some_and(|compound| compound.is_scope);
            found.extend(current.into_iter().filter(|&it| it != scope || names_scope));
        }
        Ok(found)
    }

    /// As a browser would, from the right.
    pub(super) fn selects(&self, element: Element) -> bool {
        fn fits(row: &[Compound], element: Element) -> bool {
            let Some((last, rest)) = row.split_last() else { return true };
            let earlier = || {
                element
                    .parent()
                    .into_iter()
                    .flat_map(Element::children)
                    .take_while(|it| *it != element)
            };
            last.narrow(vec![element], element).is_ok_and(|it| !it.is_empty())
                && (rest.is_empty()
                    || match last.combinator {
                        '>' => element.parent().is_some_and(|it| fits(rest, it)),
                        '+' => earlier().last().is_some_and(|it| fits(rest, it)),
                        '~' => earlier().any(|it| fits(rest, it)),
                        _ => element.lineage().skip(1).any(|it| fits(rest, it)),
                    })
        }
        self.0.iter().any(|row| row.len() <= 6 && fits(row, element))
    }

    /// `#id`, `.class` or `[attribute="value"]`, with `quote` around a value.
    pub fn hook_text(attribute: &str, value: &str, quote: char) -> String {
        let mut identifier = String::new();
        let _ = cssparser::serialize_identifier(value, &mut identifier);
        match attribute {
            "id" if identifier == value => format!("#{value}"),
            "class" => format!(".{identifier}"),
            _ => format!("[{attribute}={}]", crate::text::js_string(value, quote)),
        }
    }
}

/// The selectors of a comma-separated list.
pub(super) fn alternatives(list: &str) -> Vec<&str> {
    let (mut parser, mut found) = (Parser::new(list), Vec::new());
    while !parser.is_exhausted() {
        let start = parser.position();
        while !matches!(parser.next(), Ok(Token::Comma) | Err(_)) {}
        found.push(parser.slice_from(start).trim_end_matches(',').trim());
    }
    found
}

fn unsupported(text: &str) -> String {
    format!("the CSS `{}` is not supported", crate::text::head(text, 80))
}

impl Compound {
    fn narrow<'a>(
        &self,
        mut elements: Vec<Element<'a>>,
        scope: Element<'a>,
    ) -> Result<Vec<Element<'a>>, String> {
        elements.retain(|&it| if self.is_scope { it == scope } else { it.is_element() });
        let has = |it: &Element, hook: &Hook| {
            let value = it.attribute(&hook.attribute);
            match hook.attribute.as_str() {
                "class" => {
                    value.is_some_and(|it| it.split_ascii_whitespace().any(|it| it == hook.value))
                }
                "type" => value.is_some_and(|it| it.eq_ignore_ascii_case(&hook.value)),
                _ => value == Some(&hook.value),
            }
        };
        elements.retain(|it| {
            self.tag.as_ref().is_none_or(|tag| tag.0 == it.tag())
                && self.hooks.iter().all(|hook| has(it, hook))
        });
        // An empty list still asks whether the selector is valid.
        if self.has_more {
            let matcher = Matcher::new(&self.standard).map_err(|_| unsupported(&self.standard))?;
            elements.retain(|it| it.matches(&matcher));
        }
        self.extras.iter().try_fold(elements, |elements, extra| query::narrow(elements, extra))
    }
}

fn related<'a>(elements: &[Element<'a>], combinator: char) -> Vec<Element<'a>> {
    let mut found = Vec::new();
    match combinator {
        '>' => elements.iter().for_each(|it| found.extend(it.children())),
        '+' => found.extend(elements.iter().filter_map(|it| it.later_siblings().next())),
        '~' => {
            // The first element under a parent has all the later siblings of the others.
            let mut parents = std::collections::HashSet::new();
            let firsts =
                elements.iter().filter(|it| parents.insert(it.parent_node().map(|it| it.index)));
            firsts.for_each(|it| found.extend(it.later_siblings()));
        }
        _ => return query::descendants_of(elements),
    }
    query::in_order(found)
}

fn read(parser: &mut Parser) -> Result<Vec<Vec<Compound>>, Failure> {
    let mut rows = vec![Vec::new()];
    // The combinator that the next simple selector starts a compound with.
    let mut pending = Some(' ');
    loop {
        let start = parser.position();
        let Ok(token) = parser.next_including_whitespace().cloned() else { break };
        let Some(row) = rows.last_mut() else { break };
        match token {
            Token::WhiteSpace(_) => pending = pending.or(Some(' ')),
            Token::Delim(combinator @ ('>' | '+' | '~')) => {
                if row.is_empty() {
                    row.push(Compound { is_scope: true, ..Compound::default() });
                }
                pending = Some(combinator);
            }
            Token::Comma => {
                rows.push(Vec::new());
                pending = Some(' ');
            }
            token => {
                row.extend(
                    pending.take().map(|combinator| Compound { combinator, ..Compound::default() }),
                );
                let Some(compound) = row.last_mut() else { break };
                let simple = read_simple(&token, parser)?;
                let range = start.byte_index()..parser.position().byte_index();
                if !matches!(simple, Simple::Extra(_) | Simple::Scope) {
                    compound.standard.push_str(parser.slice_from(start));
                }
                if token == Token::SquareBracketBlock {
                    let mut test = Parser::new(&parser.slice_from(start)[1..]);
                    let name = test.expect_ident().map(|it| (it.to_lowercase(), range.clone()));
                    compound.attribute_tests.extend(name);
                }
                match simple {
                    Simple::Tag(name) => compound.tag = Some((name, range)),
                    Simple::Hook(attribute, value) => {
                        compound.hooks.push(Hook { attribute, value, range });
                    }
                    Simple::Extra(step) => compound.extras.push(step),
                    Simple::Scope => compound.is_scope = true,
                    Simple::Other => compound.has_more = true,
                }
            }
        }
    }
    let is_cut_short = pending.is_some_and(|it| it != ' ') || rows.iter().any(Vec::is_empty);
    if is_cut_short { Err(ParseError::custom(())) } else { Ok(rows) }
}

enum Simple {
    Tag(String),
    Hook(String, String),
    Extra(Step),
    Scope,
    Other,
}

fn read_simple(token: &Token, parser: &mut Parser) -> Result<Simple, Failure> {
    Ok(match token {
        Token::Ident(name) => Simple::Tag(name.to_lowercase()),
        Token::IDHash(id) => Simple::Hook("id".into(), id.to_string()),
        Token::Delim('.') => Simple::Hook("class".into(), parser.expect_ident()?.to_string()),
        Token::Delim('*') => Simple::Other,
        Token::SquareBracketBlock => parser.parse_nested_block(|inner| {
            let equality = inner.try_parse(|inner| {
                let name = inner.expect_ident()?.to_lowercase();
                inner.expect_delim('=')?;
                let value = inner.expect_ident_or_string()?.to_string();
                inner.expect_exhausted()?;
                Ok::<_, Failure>((name, value))
            });
            while inner.next().is_ok() {}
            let hook = equality.ok().filter(|(name, _)| name != "class");
            Ok::<_, Failure>(hook.map_or(Simple::Other, |(name, value)| Simple::Hook(name, value)))
        })?,
        Token::Colon => match parser.next_including_whitespace()?.clone() {
            Token::Ident(name) if &*name == "visible" => Simple::Extra(Step::Visible(true)),
            Token::Ident(name) if &*name == "scope" => Simple::Scope,
            Token::Ident(_) => Simple::Other,
            Token::Function(name) => {
                parser.parse_nested_block(|inner| read_function(&name, inner))?
            }
            _ => return Err(ParseError::custom(())),
        },
        _ => return Err(ParseError::custom(())),
    })
}

fn read_function(name: &str, parser: &mut Parser) -> Result<Simple, Failure> {
    let start = parser.position();
    let mut text = || parser.expect_string().map(|text| text.to_string());
    let step = match name {
        "has-text" => Step::HasText { text: TextMatch::Contains(text()?), wanted: true },
        "text" => Step::Text(TextMatch::Contains(text()?)),
        "text-is" => Step::Text(TextMatch::Exact(text()?)),
        "text-matches" => {
            let source = text()?;
            let flags = parser
                .expect_comma()
                .and_then(|()| parser.expect_string().map(|it| it.to_string()));
            Step::Text(TextMatch::Pattern { source, flags: flags.unwrap_or_default() })
        }
        _ => {
            while parser.next().is_ok() {}
            let arguments = parser.slice_from(start);
            if name == "has" {
                let inner = super::Locator(vec![Step::Css(arguments.trim().to_owned())]);
                Step::Has { inner, wanted: true }
            } else if arguments.contains(":has-text") {
                // The standard engine knows this name too, with another meaning.
                return Err(ParseError::custom(()));
            } else {
                return Ok(Simple::Other);
            }
        }
    };
    Ok(Simple::Extra(step))
}

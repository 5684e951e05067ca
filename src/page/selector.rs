//! Parses Playwright's selector strings: those that people write, and those that a trace holds.

use std::ops::Range;

use super::{Locator, Step, TextMatch};
use crate::text::{head, regex};

/// Far above any real selector. It also bounds how deeply one can nest.
const LONGEST: usize = 4096;

/// The steps of `selector`, each with the place of its text. The error reads as a clause.
pub fn parse_selector(selector: &str) -> Result<Vec<(Step, Range<usize>)>, String> {
    if selector.len() > LONGEST {
        return Err(format!("it is longer than the limit of {LONGEST} bytes, so shorten it"));
    }
    let mut steps = Vec::new();
    for range in split(selector) {
        let part = &selector[range.clone()];
        let start = range.start + (part.len() - part.trim_start().len());
        let part = part.trim();
        if !part.starts_with("internal:describe=") {
            steps.push((parse_step(part)?, start..start + part.len()));
        }
    }
    Ok(steps)
}

impl Locator {
    pub fn from_selector(selector: &str) -> Result<Self, String> {
        Ok(Self(parse_selector(selector)?.into_iter().map(|(step, _)| step).collect()))
    }
}

/// Splits at each `>>` outside quotes. As in Playwright, a quote in bare `text=` is just text.
fn split(selector: &str) -> Vec<Range<usize>> {
    let (mut parts, mut start, mut quote) = (Vec::new(), 0, None);
    let mut bytes = selector.bytes().enumerate();
    while let Some((index, byte)) = bytes.next() {
        match (byte, quote) {
            (b'\\', _) => drop(bytes.next()),
            (_, Some(open)) if byte == open => quote = None,
            (b'"' | b'\'' | b'`', None)
                if !regex!(r"^\s*text\s*=.").is_match(&selector[start..index]) =>
            {
                quote = Some(byte);
            }
            (b'>', None) if selector[index..].starts_with(">>") => {
                parts.push(start..index);
                start = index + 2;
                bytes.next();
            }
            _ => {}
        }
    }
    parts.push(start..selector.len());
    parts
}

fn parse_step(part: &str) -> Result<Step, String> {
    let unreadable = || format!("the part `{}` is not supported", head(part, 80));
    let (engine, body) = match regex!(r"(?s)^([\w:+*-]+)\s*=(.*)$").captures(part) {
        Some(found) => found.extract::<2>().1.into(),
        None if part.starts_with(['"', '\'']) => ("text", part),
        None if regex!(r"^(\(*//|\.\.)").is_match(part) => ("xpath", part),
        None => ("css", part),
    };
    let inner = || Locator::from_selector(&serde_json::from_str::<String>(body).ok()?).ok();
    let has = |wanted| Some(Step::Has { inner: inner()?, wanted });
    let step = match engine {
        "xpath" => Some(Step::XPath(body.to_owned())),
        "internal:chain" => inner().map(Step::Chain),
        "internal:and" => inner().map(Step::And),
        "internal:or" => inner().map(Step::Or),
        "css" => Some(body.trim()).filter(|css| !css.is_empty()).map(|css| Step::Css(css.into())),
        "id" | "data-testid" | "data-test-id" | "data-test" => {
            Some(Step::Css(format!("[{engine}={}]", serde_json::json!(body))))
        }
        "text" => Some(Step::Text(text_match(body).unwrap_or(TextMatch::Contains(body.into())))),
        "internal:text" => text_match(body).map(Step::Text),
        "internal:label" => text_match(body).map(Step::Label),
        "internal:has-text" => text_match(body).map(|text| Step::HasText { text, wanted: true }),
        "internal:has-not-text" => {
            text_match(body).map(|text| Step::HasText { text, wanted: false })
        }
        "internal:has" => has(true),
        "internal:has-not" => has(false),
        "role" | "internal:role" => role_step(body, engine == "role"),
        "internal:testid" => {
            one_attribute(body).map(|(attribute, value)| Step::TestId { attribute, value })
        }
        "internal:attr" => one_attribute(body).map(|(name, value)| Step::Attribute { name, value }),
        "nth" => body.parse().ok().map(Step::Nth),
        "visible" => body.parse().ok().map(Step::Visible),
        "internal:control" if body == "enter-frame" => Some(Step::EnterFrame),
        _ => None,
    };
    step.ok_or_else(unreadable)
}

/// `"text"i`, `"text"s`, `"text"`, `'text'` or `/pattern/flags`.
fn text_match(body: &str) -> Option<TextMatch> {
    if let Some(found) = regex!(r"(?s)^/(.+)/([dgimsuvy]*)$").captures(body) {
        // Playwright escapes these to keep a pattern in one piece. The source has them bare.
        let source = regex!(r#"(\\\\)|\\(["'`>])"#).replace_all(&found[1], "$1$2").into_owned();
        return Some(TextMatch::Pattern { source, flags: found[2].to_owned() });
    }
    let found = regex!(r#"(?s)^(".*"|'.*')\s*([is]?)$"#).captures(body)?;
    let text = serde_json::from_str(&found[1]).unwrap_or_else(|_| {
        regex!(r"(?s)\\(.)").replace_all(&found[1][1..found[1].len() - 1], "$1").into_owned()
    });
    Some(if &found[2] == "i" { TextMatch::Contains(text) } else { TextMatch::Exact(text) })
}

/// `[name=value][flag]…` as pairs. A flag's value is `true`.
fn attributes(mut rest: &str) -> Option<Vec<(&str, &str)>> {
    let attribute = regex!(
        r#"(?sx)^\s*\[\s*([\w,-]+)\s*(?:=\s*(
            "(?:\\.|[^"\\])*"\s*[is]? | '(?:\\.|[^'\\])*'\s*[is]? |
            /(?:\\.|\[(?:\\.|[^\]\\])*\]|[^/\\\[])+/[a-z]* | [\w.-]+
        ))?\s*\]"#
    );
    let mut pairs = Vec::new();
    while !rest.trim().is_empty() {
        let found = attribute.captures(rest)?;
        pairs.push((found.get(1)?.as_str(), found.get(2).map_or("true", |value| value.as_str())));
        rest = &rest[found[0].len()..];
    }
    Some(pairs)
}

fn one_attribute(body: &str) -> Option<(String, TextMatch)> {
    let [(name, value)] = attributes(body)?[..] else { return None };
    Some((name.to_owned(), text_match(value)?))
}

/// The public engine takes a name in any case as a whole, where `getByRole` takes it as a part.
fn role_step(body: &str, is_public: bool) -> Option<Step> {
    let (role, rest) = body.split_at(body.find('[').unwrap_or(body.len()));
    let (mut name, mut states) = (None, Vec::new());
    for (key, value) in attributes(rest)? {
        match key {
            "name" => name = Some(text_match(value).unwrap_or(TextMatch::Exact(value.into()))),
            _ => states.push((key.to_owned(), value.to_owned())),
        }
    }
    if let Some(TextMatch::Contains(text)) = name.as_ref().filter(|_| is_public) {
        name = Some(TextMatch::Pattern {
            source: format!("^{}$", regex::escape(text)),
            flags: "i".to_owned(),
        });
    }
    states.sort();
    Some(Step::Role { role: role.trim().to_lowercase(), name, states })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_a_trace_holds() {
        let selector = r#"form >> internal:has="internal:text=\"it's\"i" >> internal:has-text=/a\"b/i >> nth=2 >> internal:attr=[placeholder="a\"b"s] >> internal:testid=[data-qa="x"s] >> internal:role=heading[level=2][name="a >> b"s] >> visible=true >> nth=-1"#;
        assert_eq!(
            Locator::from_selector(selector).unwrap().to_string(),
            r#"locator('form').filter({ has: getByText('it\'s') }).filter({ hasText: /a"b/i }).nth(2).getByPlaceholder('a"b', { exact: true }).getByTestId('x').getByRole('heading', { name: 'a >> b', exact: true, level: 2 }).filter({ visible: true }).last()"#
        );
    }

    #[test]
    fn knows_where_each_step_stands() {
        let selector = "text=it's é >>  #a ";
        let steps = parse_selector(selector).unwrap();
        let texts: Vec<_> = steps.into_iter().map(|(_, range)| &selector[range]).collect();
        assert_eq!(texts, ["text=it's é", "#a"]);
    }

    #[test]
    fn says_what_it_cannot_read() {
        for selector in ["", "a >>", "role=x[", "nth=x", "_react=App", "\\é>>"] {
            assert!(parse_selector(selector).is_err(), "{selector}");
        }
    }
}

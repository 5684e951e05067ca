//! Playwright's locator-building calls, as steps.

use super::{Link, Script, Value};
use crate::page::{Locator, Step, TextMatch};

#[rustfmt::skip]
const LOCATOR_METHODS: &[&str] = &[
    "locator", "frameLocator", "contentFrame", "filter", "first", "last", "nth", "visible",
    "describe", "and", "or", "getByRole", "getByTestId", "getByText", "getByLabel", "getByPlaceholder",
    "getByAltText", "getByTitle",
];

/// Methods whose first argument is a selector, if it is a string at all.
#[rustfmt::skip]
const SELECTOR_METHODS: &[&str] = &[
    "locator", "frameLocator", "$", "$$", "$eval", "$$eval", "waitForSelector", "click", "dblclick",
    "tap", "hover", "focus", "check", "uncheck", "textContent", "innerText", "innerHTML",
    "inputValue", "isChecked", "isDisabled", "isEditable", "isEnabled", "isHidden", "isVisible",
];

/// Methods that take a selector on a page, but only the value that follows it on a locator.
#[rustfmt::skip]
const SELECTOR_AND_VALUE_METHODS: &[&str] = &[
    "fill", "type", "press", "selectOption", "setChecked", "setInputFiles", "getAttribute",
    "dispatchEvent", "dragAndDrop",
];

pub fn is_locator_method(method: &str) -> bool {
    LOCATOR_METHODS.contains(&method)
}

pub fn takes_selector(link: &Link) -> bool {
    let method = link.method.as_str();
    let has_value = match link.arguments.get(1) {
        Some(Value::Object(_)) => matches!(method, "selectOption" | "setInputFiles"),
        other => other.is_some(),
    };
    starts_with_selector(method, 1 + usize::from(has_value))
}

/// Whether the first argument is a selector, in a call with so many arguments besides its options.
pub fn starts_with_selector(method: &str, arguments: usize) -> bool {
    (arguments > 0 && SELECTOR_METHODS.contains(&method))
        || (arguments > 1 && SELECTOR_AND_VALUE_METHODS.contains(&method))
}

/// Reads a locator as Playwright prints it in an error. The error reads as a clause.
pub fn parse_printed_locator(printed: &str) -> Result<Locator, String> {
    let script = Script::parse("locator.js", printed.to_owned()).ok();
    let outermost = script.as_ref().and_then(|script| script.calls.first());
    let whole = outermost.filter(|call| call.0[0].span.start == 0);
    let steps = whole.and_then(|call| chain_steps(&call.0));
    steps.map(Locator).ok_or_else(|| {
        let links = script.iter().flat_map(|it| &it.calls).map(|it| it.last());
        let why = links.filter(|it| takes_selector(it)).find_map(|link| {
            match link.arguments.first()? {
                Value::Text(selector) => Locator::from_selector(&selector.value).err(),
                _ => None,
            }
        });
        why.unwrap_or_else(|| "it has a part that is not supported".to_owned())
    })
}

fn chain_steps(links: &[Link]) -> Option<Vec<Step>> {
    Some(links.iter().map(link_steps).collect::<Option<Vec<_>>>()?.concat())
}

/// The steps that one call adds. `None` when it builds no locator, or not from literals alone.
pub fn link_steps(link: &Link) -> Option<Vec<Step>> {
    let first = link.arguments.first();
    let options = match link.arguments.get(usize::from(link.method != "filter")) {
        Some(Value::Object(options)) => options.as_slice(),
        _ => &[],
    };
    let option = |name: &str| options.iter().find(|(it, _)| it == name).map(|(_, value)| value);
    let exact = matches!(option("exact"), Some(Value::Flag(true)));
    let text = || text_match(first?, exact);
    let selector = || match first? {
        Value::Text(selector) => Locator::from_selector(&selector.value).ok().map(|it| it.0),
        Value::Chain(links) => Some(vec![Step::Chain(Locator(chain_steps(links)?))]),
        _ => None,
    };
    let other =
        || if let Value::Chain(links) = first? { chain_steps(links).map(Locator) } else { None };
    let attribute = |name: &str| Some(Step::Attribute { name: name.to_owned(), value: text()? });
    let step = match link.method.as_str() {
        "locator" => return Some([selector()?, filters(options)?].concat()),
        "frameLocator" => return Some([selector()?, vec![Step::EnterFrame]].concat()),
        "filter" => return filters(options),
        "describe" => return Some(Vec::new()),
        "and" => Step::And(other()?),
        "or" => Step::Or(other()?),
        "contentFrame" => Step::EnterFrame,
        "visible" => Step::Visible(true),
        "first" => Step::Nth(0),
        "last" => Step::Nth(-1),
        "nth" => match first? {
            Value::Number(index) => Step::Nth(*index as i64),
            _ => return None,
        },
        "getByText" => Step::Text(text()?),
        "getByLabel" => Step::Label(text()?),
        "getByPlaceholder" => attribute("placeholder")?,
        "getByAltText" => attribute("alt")?,
        "getByTitle" => attribute("title")?,
        "getByTestId" => {
            Step::TestId { attribute: "data-testid".to_owned(), value: text_match(first?, true)? }
        }
        "getByRole" => role_step(first?, options, exact)?,
        _ if takes_selector(link) => return selector(),
        _ => return None,
    };
    Some(vec![step])
}

fn text_match(value: &Value, exact: bool) -> Option<TextMatch> {
    match value {
        Value::Text(text) if exact => Some(TextMatch::Exact(text.value.clone())),
        Value::Text(text) => Some(TextMatch::Contains(text.value.clone())),
        Value::Pattern { source, flags } => {
            Some(TextMatch::Pattern { source: source.clone(), flags: flags.clone() })
        }
        _ => None,
    }
}

fn filters(options: &[(String, Value)]) -> Option<Vec<Step>> {
    let step = |(name, value): &(String, Value)| match (name.as_str(), value) {
        ("hasText" | "hasNotText", _) => {
            Some(Step::HasText { text: text_match(value, false)?, wanted: name == "hasText" })
        }
        ("has" | "hasNot", Value::Chain(links)) => {
            Some(Step::Has { inner: Locator(chain_steps(links)?), wanted: name == "has" })
        }
        ("visible", Value::Flag(visible)) => Some(Step::Visible(*visible)),
        _ => None,
    };
    options.iter().map(step).collect()
}

fn role_step(role: &Value, options: &[(String, Value)], exact: bool) -> Option<Step> {
    let Value::Text(role) = role else { return None };
    let (mut name, mut states) = (None, Vec::new());
    for (key, value) in options {
        let state = key.replace("includeHidden", "include-hidden");
        match (key.as_str(), value) {
            ("exact", _) => {}
            ("name", _) => name = Some(text_match(value, exact)?),
            (_, Value::Flag(flag)) => states.push((state, flag.to_string())),
            (_, Value::Number(number)) => states.push((state, number.to_string())),
            _ => return None,
        }
    }
    states.sort();
    Some(Step::Role { role: role.value.clone(), name, states })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_printed_locator_reads_back_the_same() {
        let printed = r#"locator('iframe').contentFrame().filter({ has: getByText('it\'s') }).filter({ hasText: /a"b/i }).nth(2).getByTestId('x').getByRole('heading', { name: 'a >> b', exact: true, level: 2 }).last()"#;
        assert_eq!(parse_printed_locator(printed).unwrap().to_string(), printed);
    }

    #[test]
    fn a_selector_beyond_the_limit_is_refused_with_the_limit() {
        let long = format!("locator('#{}')", "a".repeat(5000));
        for printed in
            [format!("{long}.first()"), format!("locator('li').filter({{ has: {long} }})")]
        {
            assert!(parse_printed_locator(&printed).unwrap_err().contains("limit of 4096 bytes"));
        }
    }

    #[test]
    fn a_chain_with_an_unknown_link_is_not_read_in_part() {
        assert!(parse_printed_locator("locator('a').owner().first()").is_err());
    }
}

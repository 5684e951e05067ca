//! A locator as a list of steps, and the two ways to write one: as calls, and as a selector string.

use std::fmt;

use crate::text::{collapse, js_regex, js_string};

#[derive(Debug, Clone, PartialEq)]
pub struct Locator(pub Vec<Step>);

#[derive(Debug, Clone, PartialEq)]
pub enum Step {
    Css(String),
    XPath(String),
    /// `states` are sorted by name, such as `("level", "2")`.
    Role {
        role: String,
        name: Option<TextMatch>,
        states: Vec<(String, String)>,
    },
    TestId {
        attribute: String,
        value: TextMatch,
    },
    /// `placeholder`, `alt` or `title`.
    Attribute {
        name: String,
        value: TextMatch,
    },
    Text(TextMatch),
    Label(TextMatch),
    HasText {
        text: TextMatch,
        wanted: bool,
    },
    Has {
        inner: Locator,
        wanted: bool,
    },
    /// A locator that is searched for below each element.
    Chain(Locator),
    And(Locator),
    Or(Locator),
    Nth(i64),
    Visible(bool),
    EnterFrame,
}

#[derive(Debug, Clone, PartialEq)]
pub enum TextMatch {
    /// A part of the text, in any case.
    Contains(String),
    Exact(String),
    Pattern {
        source: String,
        flags: String,
    },
}

type TextTest = Box<dyn Fn(&str) -> bool>;

impl TextMatch {
    /// A test for text, or why there is none.
    pub fn compile(&self) -> Result<TextTest, String> {
        Ok(match self {
            Self::Contains(part) => {
                let part = collapse(part).to_lowercase();
                Box::new(move |text| collapse(text).to_lowercase().contains(&part))
            }
            Self::Exact(whole) => {
                let whole = collapse(whole);
                Box::new(move |text| collapse(text) == whole)
            }
            Self::Pattern { source, flags } => {
                let pattern = js_regex(source, flags)
                    .ok_or_else(|| format!("the pattern /{source}/ is not supported"))?;
                Box::new(move |text| pattern.is_match(text))
            }
        })
    }

    fn argument(&self, quote: char) -> String {
        match self {
            Self::Contains(text) | Self::Exact(text) => js_string(text, quote),
            Self::Pattern { source, flags } => format!("/{source}/{flags}"),
        }
    }

    fn arguments(&self, quote: char) -> String {
        let exact = if matches!(self, Self::Exact(_)) { ", { exact: true }" } else { "" };
        self.argument(quote) + exact
    }
}

impl Step {
    /// Whether it searches below the current elements, where the others only narrow them down.
    pub fn searches(&self) -> bool {
        !matches!(
            self,
            Self::HasText { .. }
                | Self::Has { .. }
                | Self::And(_)
                | Self::Or(_)
                | Self::Nth(_)
                | Self::Visible(_)
                | Self::EnterFrame
        )
    }

    /// The texts that a person wrote into it, apart from a role.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        let matched = match self {
            Self::Css(text) | Self::XPath(text) => return vec![text],
            Self::Role { name, .. } => name.as_mut(),
            Self::TestId { value: text, .. }
            | Self::Attribute { value: text, .. }
            | Self::Text(text)
            | Self::Label(text)
            | Self::HasText { text, .. } => Some(text),
            _ => None,
        };
        match matched {
            Some(TextMatch::Contains(text) | TextMatch::Exact(text)) => vec![text],
            _ => Vec::new(),
        }
    }

    /// As a method call, such as `getByRole('button')`.
    pub fn as_call(&self, quote: char) -> String {
        match self {
            Self::Css(css) => format!("locator({})", js_string(css, quote)),
            Self::Role { role, name, states } => {
                let mut options = Vec::new();
                options.extend(name.iter().map(|name| format!("name: {}", name.argument(quote))));
                if matches!(name, Some(TextMatch::Exact(_))) {
                    options.push("exact: true".to_owned());
                }
                options.extend(states.iter().map(|(state, value)| {
                    format!("{}: {value}", state.replace("include-hidden", "includeHidden"))
                }));
                let role = js_string(role, quote);
                match options.is_empty() {
                    true => format!("getByRole({role})"),
                    false => format!("getByRole({role}, {{ {} }})", options.join(", ")),
                }
            }
            Self::TestId { value, .. } => format!("getByTestId({})", value.argument(quote)),
            Self::Attribute { name, value } => {
                let method = match name.as_str() {
                    "alt" => "getByAltText",
                    "title" => "getByTitle",
                    _ => "getByPlaceholder",
                };
                format!("{method}({})", value.arguments(quote))
            }
            Self::Text(text) => format!("getByText({})", text.arguments(quote)),
            Self::Label(text) => format!("getByLabel({})", text.arguments(quote)),
            Self::HasText { text, wanted } => {
                let option = if *wanted { "hasText" } else { "hasNotText" };
                format!("filter({{ {option}: {} }})", text.argument(quote))
            }
            Self::Has { inner, wanted } => {
                format!("filter({{ {}: {inner} }})", if *wanted { "has" } else { "hasNot" })
            }
            Self::XPath(path)
                if path.starts_with("//") || path.starts_with("..") || path.starts_with("(//") =>
            {
                format!("locator({})", js_string(path, quote))
            }
            Self::XPath(path) => format!("locator({})", js_string(&format!("xpath={path}"), quote)),
            Self::Chain(inner) => format!("locator({inner})"),
            Self::And(other) => format!("and({other})"),
            Self::Or(other) => format!("or({other})"),
            Self::Nth(0) => "first()".to_owned(),
            Self::Nth(-1) => "last()".to_owned(),
            Self::Nth(index) => format!("nth({index})"),
            Self::Visible(visible) => format!("filter({{ visible: {visible} }})"),
            Self::EnterFrame => "contentFrame()".to_owned(),
        }
    }

    /// As part of a selector string, where Playwright has public syntax for it. The text avoids
    /// `around`, the quote of the literal that will hold it.
    pub fn as_selector(&self, around: char) -> Option<String> {
        let inner = if around == '"' { '\'' } else { '"' };
        match self {
            Self::Css(css) => Some(css.clone()),
            Self::Role { role, name: Some(TextMatch::Exact(name)), states }
                if states.is_empty() =>
            {
                Some(format!("role={role}[name={}]", js_string(name, inner)))
            }
            Self::Role { role, name: Some(TextMatch::Contains(name)), states }
                if states.is_empty() =>
            {
                Some(format!("role={role}[name={}]", js_string(name, inner)))
            }
            Self::Role { role, name: None, states } if states.is_empty() => {
                Some(format!("role={role}"))
            }
            Self::Text(TextMatch::Exact(text)) => Some(format!("text={}", js_string(text, inner))),
            Self::Visible(visible) => Some(format!("visible={visible}")),
            Self::TestId { attribute, value: TextMatch::Exact(value) } => {
                Some(super::Css::hook_text(attribute, value, inner))
            }
            _ => None,
        }
    }
}

impl Locator {
    /// A copy in which `steps` stand in for the step at `index`.
    pub fn replacing(&self, index: usize, steps: &[Step]) -> Self {
        Self([&self.0[..index], steps, &self.0[index + 1..]].concat())
    }
}

impl fmt::Display for Locator {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let calls: Vec<_> = self.0.iter().map(|step| step.as_call('\'')).collect();
        out.write_str(&calls.join("."))
    }
}

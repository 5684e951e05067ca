//! What the guard compares: one thing that the code does, with all that decides whether it runs.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::{
    Rule,
    term::{Differences, Place, Term},
};
use crate::{
    playwright::api::{self, Method},
    script::Kind,
};

/// The functions that compare a value with their argument, or make an expectation of it.
#[rustfmt::skip]
const COMPARISONS: &[&str] = &[
    "includes", "startsWith", "endsWith", "match", "test", "RegExp", "stringContaining", "stringMatching",
    "arrayContaining", "objectContaining",
];

/// The matchers whose first argument names what they look at.
const MATCHERS_WITH_NAME: &[&str] = &[
    "toHaveAttribute",
    "toHaveCSS",
    "toHaveJSProperty",
    "toHaveProperty",
    "toHaveScreenshot",
    "toMatchSnapshot",
];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Action,
    /// An `expect`, an `assert`, or a condition that throws or exits.
    Check,
    Wait,
    Read,
    Visit,
    /// Any other call or assignment. The guard does not know what it does.
    Other,
}

/// Something around a step that may keep it from running, repeat it, or hide its failure.
#[derive(Debug, Clone)]
pub struct Condition {
    /// The rule that an edit breaks by putting this around an existing step.
    pub rule: Rule,
    pub test: Term,
}

#[derive(Debug, Clone)]
pub struct Step {
    pub role: Role,
    /// The method. For a check it is the matcher with its modifiers, as in `not.toBeVisible`.
    pub name: String,
    pub method: Option<Method>,
    /// The element or object that the step works on, or the subject of a check.
    pub target: Term,
    pub arguments: Vec<Term>,
    /// The properties of the options, apart from the timeout.
    pub options: Vec<Term>,
    pub timeout: Option<Term>,
    /// The `expect` or `assert` that a check uses.
    pub library: Option<Term>,
    pub conditions: Vec<Condition>,
    /// How many promises between this step and its test nobody awaits.
    pub missing_awaits: usize,
    /// It takes the first of several matches, as `page.click()` does.
    pub takes_first: bool,
    /// The steps of the functions that it is given.
    pub body: Vec<Step>,
    /// The fixtures that those functions ask for, if they are tests, hooks or fixtures.
    pub fixtures: Vec<String>,
    /// This is set for a call that is given a function, since it may declare a test.
    pub written: Option<Written>,
    pub place: Place,
}

/// A call as the source has it, with nothing filled in.
#[derive(Debug, Clone)]
pub struct Written {
    /// Its first argument, with `${…}` around each part that is no plain text.
    pub title: String,
    pub place: Place,
}

/// What a check or a wait asks of the element that it looks at.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Demand {
    Presence,
    /// It passes when the locator finds nothing, or almost anything else.
    Absence,
    /// It has an expectation of its own, such as a text or a state.
    Value,
}

impl Condition {
    /// A changed locator is judged on its own, so it does not make another condition.
    pub fn matches(&self, other: &Self) -> bool {
        self.rule == other.rule && Differences::between(&self.test, &other.test).values.is_empty()
    }
}

impl Step {
    pub fn new(role: Role, name: &str, target: Term, arguments: Vec<Term>, place: Place) -> Self {
        Self {
            role,
            name: name.to_owned(),
            method: None,
            target,
            arguments,
            options: Vec::new(),
            timeout: None,
            library: None,
            conditions: Vec::new(),
            missing_awaits: 0,
            takes_first: false,
            body: Vec::new(),
            fixtures: Vec::new(),
            written: None,
            place,
        }
    }

    /// Steps with one digest do the same, though perhaps under other conditions or options.
    pub fn digest(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        (self.role, &self.name, self.target.digest).hash(&mut hasher);
        self.arguments.iter().for_each(|it| it.digest.hash(&mut hasher));
        hasher.finish()
    }

    pub fn is(&self, method: Method) -> bool {
        self.method == Some(method)
    }

    pub fn operates(&self) -> bool {
        self.role == Role::Action && !self.is(Method::Approach)
    }

    pub fn changes_page(&self) -> bool {
        self.operates() || self.role == Role::Visit
    }

    /// Whether it is a check or a wait that could fail on a page that has loaded.
    pub fn observes(&self) -> bool {
        matches!(self.role, Role::Check | Role::Wait) && !self.is(Method::WaitForLoad)
    }

    pub fn locator(&self) -> Option<&Term> {
        self.target.find(&Term::is_locator)
    }

    pub fn option(&self, name: &str) -> Option<&Term> {
        self.options.iter().find(|it| it.text == name)?.children.first()
    }

    /// This step and all in its body, at any depth.
    pub fn with_body(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.body.iter().flat_map(Self::with_body)).collect()
    }

    /// The values with which a check or a wait compares what it finds, with lists and objects taken apart.
    pub fn expectations(&self) -> Vec<&Term> {
        let has_name = MATCHERS_WITH_NAME.iter().any(|it| self.name.ends_with(*it))
            || self.name == "waitForEvent";
        let mut all = Vec::new();
        // A condition that throws has its expectation in its subject.
        add_operands(&self.target, &mut all);
        all.retain(|it| matches!(it.kind, Kind::Text | Kind::Template | Kind::Literal));
        let options = ["url", "predicate"].into_iter().filter_map(|name| self.option(name));
        for argument in self.arguments.iter().skip(usize::from(has_name)).chain(options) {
            add_operands(argument, &mut all);
        }
        all
    }

    pub fn demand(&self) -> Demand {
        let is_negated = self.name.split('.').any(|it| it == "not" || it.starts_with("not"));
        let matcher = self.name.rsplit('.').next().unwrap_or_default();
        let is_off = |name| self.option(name).is_some_and(|it| it.text == "false");
        let expected = self.arguments.first().and_then(without_element);
        let passes_without_element = match matcher {
            _ if self.role == Role::Wait => {
                let state = self.option("state").or(self.arguments.first());
                Some(matches!(state.and_then(Term::as_text), Some("hidden" | "detached")))
            }
            "toBeHidden" => Some(true),
            "toBeVisible" | "toBeAttached" | "toBeInViewport" => {
                Some(is_off("visible") || is_off("attached"))
            }
            "toHaveCount" if expected == Some(0.0) => Some(true),
            _ if api::is_page_matcher(matcher) => None,
            _ => without_element(&self.target).and_then(|found| match matcher {
                "toBeTruthy" | "ok" => Some(found != 0.0),
                "toBeFalsy" | "toBeNull" | "throw" | "exit" => Some(found == 0.0),
                "toBeGreaterThan" => Some(found > expected?),
                "toBeGreaterThanOrEqual" => Some(found >= expected?),
                "toBeLessThan" | "toBeLessThanOrEqual" => Some(true),
                // A count other than zero is an expectation of its own.
                _ if self.arguments.first()?.as_number().is_some_and(|it| it > 0.0) => None,
                _ => Some(found == expected?),
            }),
        };
        match passes_without_element {
            Some(passes) if passes != is_negated => Demand::Absence,
            Some(_) => Demand::Presence,
            None if is_negated => Demand::Absence,
            None => Demand::Value,
        }
    }

    /// Names the step in a message.
    pub fn describe(&self) -> String {
        let title = self.arguments.first().and_then(Term::as_text);
        match (self.role, title) {
            (Role::Check, _) => format!("the check `{}`", self.name),
            (Role::Other, _) if self.name == "=" => "an assignment".to_owned(),
            (Role::Other, Some(title)) if !self.body.is_empty() => format!("\"{title}\""),
            _ if self.name.is_empty() => format!("the call of {}", self.target.shown()),
            _ => format!("the step `{}`", self.name),
        }
    }
}

fn add_operands<'a>(term: &'a Term, all: &mut Vec<&'a Term>) {
    let has_operands = match term.kind {
        Kind::Array | Kind::Object | Kind::Property | Kind::Operator | Kind::Logical => true,
        Kind::Call => COMPARISONS.contains(&term.text.as_str()),
        _ => term.is_function(),
    };
    if has_operands {
        term.children.iter().for_each(|it| add_operands(it, all));
    } else {
        all.push(term);
    }
}

/// The value of `term` when its locators find nothing, as a number. False, null and an empty list are 0.
fn without_element(term: &Term) -> Option<f64> {
    let operand = |index: usize| without_element(term.children.get(index)?);
    let holds = match (term.kind, term.text.as_str()) {
        (Kind::Literal, "true") | (Kind::Call, "isHidden") => true,
        (Kind::Literal, "false" | "null") => false,
        (Kind::Call, "isVisible" | "count" | "$" | "$$" | "all") => false,
        (Kind::Call, "allTextContents" | "allInnerTexts") => false,
        (Kind::Array, _) if term.children.is_empty() => false,
        (Kind::Member, "length") | (Kind::Call, "catch") => return operand(0),
        (Kind::Operator, "!") => operand(0)? == 0.0,
        (Kind::Operator, "==" | "===") => operand(0)? == operand(1)?,
        (Kind::Operator, "!=" | "!==") => operand(0)? != operand(1)?,
        (Kind::Operator, "<") => operand(0)? < operand(1)?,
        (Kind::Operator, "<=") => operand(0)? <= operand(1)?,
        (Kind::Operator, ">") => operand(0)? > operand(1)?,
        (Kind::Operator, ">=") => operand(0)? >= operand(1)?,
        (Kind::Logical, "&&") => operand(0)? != 0.0 && operand(1)? != 0.0,
        (Kind::Logical, "||") => operand(0)? != 0.0 || operand(1)? != 0.0,
        _ => return term.as_number(),
    };
    Some(f64::from(holds))
}

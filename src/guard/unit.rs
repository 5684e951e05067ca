//! What the guard compares: one step, check or definition, with all that decides whether it runs.

use super::{
    Rule,
    marks::Mark,
    shape::{Mention, Shape},
    vocabulary,
};
use crate::text::regex;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Sort {
    /// A test, a group, a hook or a step.
    Declaration,
    /// The subject, and then the expected values.
    Check,
    /// The target, and then the arguments.
    Action,
    /// As an action.
    Wait,
    /// The page, and then the address.
    Visit,
    /// Any other call: the callee, and then the arguments.
    Call,
    /// The head of an `if` or a loop.
    Condition,
    #[default]
    Data,
}

/// Something around a unit that may keep it from running, or from failing the script.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Fence {
    /// The rule that a new one breaks.
    pub rule: Rule,
    pub text: String,
}

#[derive(Debug, Clone, Default)]
pub struct Unit {
    pub path: String,
    pub line: usize,
    pub sort: Sort,
    /// For a check, its matcher with the modifiers.
    pub method: String,
    pub parts: Vec<Shape>,
    /// The tests and functions around it, outermost first.
    pub scope: Vec<String>,
    pub fences: Vec<Fence>,
    pub is_awaited: bool,
    /// How many statements before it can end its function.
    pub exits_before: usize,
    pub defines: Vec<String>,
    pub reach: Reach,
    /// The objects that it is a property of.
    pub owners: Vec<String>,
    /// The function whose parameter it is, and the position.
    pub parameter: Option<(String, usize)>,
    /// For a condition: whether a check depends on it.
    pub guards_check: bool,
    /// For an action: it takes the first of several matches, as `page.click()` does.
    pub is_lenient: bool,
}

/// Who can use what a unit defines. Names are matched without types, which errs towards too many.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Reach {
    /// Its scope, or every file when it has none.
    #[default]
    Variable,
    /// Its file, since the variable was declared further out.
    Assigned,
    /// Every mention of the name, as for a property or what a function returns.
    Anywhere,
    /// The same, for a property that is set on an object of someone else's.
    Patched,
}

impl Unit {
    /// What it does, without its locators and timeouts.
    pub fn gist(&self) -> String {
        let parts: Vec<_> =
            self.parts.iter().map(|it| it.text.as_str()).filter(|it| !it.is_empty()).collect();
        let names = if self.sort == Sort::Data {
            self.defines.iter().filter(|it| !it.starts_with('ƒ')).cloned().collect()
        } else {
            Vec::new()
        };
        format!(
            "{:?} {:?} {names:?} {:?} {} {parts:?}",
            self.sort, self.owners, self.parameter, self.method
        )
    }

    fn all<'a, T: 'a>(&'a self, field: impl Fn(&'a Shape) -> &'a Vec<T>) -> Vec<&'a T> {
        self.parts.iter().flat_map(field).collect()
    }

    pub fn holes(&self) -> Vec<&String> {
        self.all(|it| &it.holes)
    }

    pub fn sought(&self) -> Vec<&String> {
        self.all(|it| &it.sought)
    }

    pub fn timeouts(&self) -> Vec<&String> {
        self.all(|it| &it.timeouts)
    }

    pub fn marks(&self) -> Vec<&Mark> {
        self.all(|it| &it.marks)
    }

    pub fn mentions(&self) -> Vec<&Mention> {
        self.all(|it| &it.mentions)
    }

    pub fn reads(&self) -> bool {
        self.parts.iter().any(|it| it.reads)
    }

    /// What an action enters.
    pub fn input(&self) -> Option<&Shape> {
        self.parts.get(1).filter(|_| {
            self.sort == Sort::Action && vocabulary::ENTERS.contains(&self.method.as_str())
        })
    }

    pub fn operates(&self) -> bool {
        self.sort == Sort::Action && vocabulary::operates(&self.method)
    }

    /// Whether it presses a key that sets no control off.
    pub fn presses_idle_key(&self) -> bool {
        let key =
            self.input().and_then(|it| it.literal.as_ref()).filter(|_| self.method == "press");
        key.is_some_and(|it| {
            regex!(r"^(Shift|Control|Alt|Meta|Tab|F\d+|Home|End|Page\w+)$").is_match(it)
        })
    }

    /// Whether its locator speaks of something that has gone wrong.
    pub fn is_about_trouble(&self) -> bool {
        self.holes()
            .iter()
            .any(|it| regex!("(?i)alert|error|fail|declin|invalid|wrong|denied").is_match(it))
    }

    /// Whether the script would do or check less without it.
    pub fn is_step(&self) -> bool {
        match self.sort {
            Sort::Wait => !vocabulary::EMPTY_WAITS.contains(&self.method.as_str()),
            Sort::Condition | Sort::Data => self.reads(),
            _ => true,
        }
    }

    /// Whether it passes when its locator finds nothing.
    pub fn is_negative(&self) -> bool {
        let text = self.parts.iter().map(|it| it.text.as_str()).collect::<Vec<_>>().join(" ");
        let wants_nothing = self
            .parts
            .get(1)
            .is_some_and(|it| matches!(it.text.as_str(), "0" | "false" | "null" | "[]" | "''"));
        let is_inverted = text.contains(".isHidden(") != text.starts_with('!');
        match (self.sort, self.method.as_str()) {
            (Sort::Wait, _) => regex!("state:'(hidden|detached)'").is_match(&text),
            // The branch that throws is taken when the condition holds.
            (Sort::Check, "if") => {
                !(is_inverted || regex!(r"^(===?\(.*,(0|null)\)|<)").is_match(&text))
                    || regex!(r"^!==?\(.*,(0|null)\)").is_match(&text)
            }
            (Sort::Check, method) => {
                let denies =
                    regex!(r"(?i)(^|\.)not|Hidden|Falsy|toBeNull|toBeUndefined|LessThan|doesNot")
                        .is_match(method);
                denies
                    || wants_nothing
                    || is_inverted
                    || regex!("(visible|attached):false").is_match(&text)
            }
            (Sort::Condition, _) => self.guards_check,
            _ => false,
        }
    }

    /// For a message.
    pub fn describe(&self) -> String {
        let title = self.parts.iter().find_map(|it| it.literal.as_ref());
        match (self.sort, self.defines.first().filter(|it| !it.starts_with('ƒ'))) {
            (Sort::Declaration, _) => format!(
                "the {}{}",
                self.method,
                title.map(|it| format!(" \"{it}\"")).unwrap_or_default()
            ),
            (Sort::Check, _) => format!("the check `{}`", self.method),
            (Sort::Condition, _) => "a condition".to_owned(),
            (Sort::Data, Some(name)) => format!("`{name}`"),
            (Sort::Data, None) => "a statement".to_owned(),
            _ => format!("the step `{}`", self.method),
        }
    }
}

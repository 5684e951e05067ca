//! Permits another way to operate a control, as long as the same values are entered.

use super::{Review, refuse, replace_locator::Usage};
use crate::{
    guard::{
        EditKind, Rule, Violation,
        align::Alignment,
        locator::{Locator, Words},
        step::Step,
        term::{Differences, Term},
    },
    page::TextMatch,
    playwright::api::Method,
    script::Kind,
    text::regex,
};

/// A longer value of an option is taken to be its name, and a shorter one a code such as `DE`.
const MAX_CODE_LENGTH: usize = 3;

/// The value that a select was given, and the words by which the new steps find what they click.
#[derive(Debug, Clone)]
pub struct Pick {
    pub value: String,
    clicked: Vec<String>,
}

impl Pick {
    /// Whether one of `options`, each a value with its words, shows that the same one is clicked.
    pub fn is_among(&self, options: &[(String, String)]) -> bool {
        let mut own = options.iter().filter(|(value, _)| bare(value) == self.value);
        own.any(|(_, words)| self.clicked.contains(&bare(words)))
    }

    fn of(alignment: &Alignment, value: &Term) -> Self {
        let clicks = alignment.lost_and_gained().1.into_iter().filter(|it| it.is(Method::Click));
        let words =
            clicks.flat_map(|it| it.locator()).filter_map(|it| Locator::of(it).words().pop());
        let plain = |it: Words| match it.text {
            TextMatch::Contains(text) | TextMatch::Exact(text) => Some(bare(&text)),
            TextMatch::Pattern { .. } => None,
        };
        Self { value: bare_value(value), clicked: words.filter_map(plain).collect() }
    }
}

/// The state in which a step leaves a checkbox, if it names one.
pub fn checked_state(step: &Step) -> Option<&str> {
    match step.name.as_str() {
        "check" => Some("true"),
        "uncheck" => Some("false"),
        "setChecked" => Some(&step.arguments.first()?.text),
        _ => None,
    }
}

/// What a step types or picks.
pub fn input(step: &Step) -> Option<&Term> {
    if step.is(Method::Enter) && checked_state(step).is_none() {
        step.arguments.first()
    } else {
        None
    }
}

/// The letters and digits of a text, in lower case.
fn bare(text: &str) -> String {
    text.to_lowercase().chars().filter(|it| it.is_alphanumeric()).collect()
}

fn bare_value(term: &Term) -> String {
    match (term.kind, &term.children[..]) {
        (Kind::Object | Kind::Property | Kind::Array, [only]) => bare_value(only),
        _ => bare(&term.filled(Term::shown)),
    }
}

/// Whether one is a date as a native field takes it, and the other has its numbers in another order
/// or with other marks between them.
fn is_same_date(one: &Term, other: &Term) -> bool {
    let respells = |iso: &Term, other: &Term| {
        let found = regex!(r"^(\d{4})-(\d\d)-(\d\d)$").captures(iso.as_text()?)?;
        let [year, month, day] = found.extract().1;
        let orders = [[year, month, day], [month, day, year], [day, month, year]];
        Some(orders.iter().any(|it| it.concat() == bare_value(other)))
    };
    respells(one, other).or_else(|| respells(other, one)).unwrap_or(false)
}

/// Whether `value` is a date, and one of `steps` clicks something that has the number of its day.
fn is_day_clicked(value: &Term, steps: &[&Step]) -> bool {
    let date = value.as_text().and_then(|it| it.parse::<chrono::NaiveDate>().ok());
    let Some(day) = date.map(|it| chrono::Datelike::day(&it)) else { return false };
    let clicked = steps.iter().filter(|it| it.is(Method::Click)).flat_map(|it| it.locator());
    clicked.map(|it| Locator::of(it).code()).any(|code| {
        regex!(r"\d+").find_iter(&code).any(|number| number.as_str().parse() == Ok(day))
    })
}

impl<'a> Review<'a> {
    pub(super) fn replace_action(&mut self, alignment: &Alignment, old: &'a Step, new: &'a Step) {
        self.options(Some(old), new);
        let Differences { mut locators, values, .. } =
            Differences::between_lists(&old.arguments, &new.arguments);
        locators.retain(|[locator, _]| !refuse::is_only_read(locator, old));
        let usage = if old.operates() { Usage::Operated } else { Usage::Approached };
        self.changed_locators(locators, old, new, usage);
        if old.name == new.name || (old.locator().is_some() && new.locator().is_some()) {
            self.changed_target(old, new, usage);
        } else {
            self.new_locator(new);
        }
        let is_same_call = old.name == new.name && values.is_empty();
        if let Some(rule) = refuse::rule_for(new)
            && (!is_same_call || refuse::rule_for(old).is_none())
        {
            return self.reject(rule, &new.place, format!("it adds {}", new.describe()));
        }
        if is_same_call {
            if old.options.iter().any(|it| new.option(&it.text).is_none()) {
                self.permit(
                    EditKind::ReplaceAction,
                    &new.place,
                    format!("{} has fewer options", old.describe()),
                );
            }
            return;
        }

        let what = format!("{} is replaced by `{}`", old.describe(), new.name);
        let is_opposite =
            checked_state(old).zip(checked_state(new)).is_some_and(|(old, new)| old != new)
                || matches!(
                    (old.name.as_str(), new.name.as_str()),
                    ("accept", "dismiss") | ("dismiss", "accept")
                );
        let keeps_input = match input(old) {
            Some(value) => self.is_entered_again(alignment, old, value),
            None => old.name != new.name,
        };
        if old.operates() && !alignment.lost_and_gained().1.into_iter().any(Step::operates) {
            self.reject(Rule::Removed, &new.place, format!("{what}, which operates nothing"));
        } else if keeps_input && !is_opposite {
            self.permit(EditKind::ReplaceAction, &new.place, what);
        } else if let (true, Some(change)) = (old.name == new.name, values.first()) {
            self.reject_value(Rule::InputValue, change, new);
        } else {
            let what = format!("{what}, which does not enter the same");
            let pick = input(old)
                .filter(|_| old.name == "selectOption")
                .map(|value| Box::new(Pick::of(alignment, value)));
            self.add(Violation { pick, ..Violation::at(Rule::InputValue, &new.place, what) });
        }
    }

    /// Whether the new steps enter `value` too: as it is, spread over other fields, or by picking it.
    fn is_entered_again(&mut self, alignment: &Alignment, old: &Step, value: &Term) -> bool {
        let (lost, gained) = alignment.lost_and_gained();
        let [lost_inputs, inputs] = [&lost, &gained]
            .map(|steps| steps.iter().filter_map(|it| input(it)).collect::<Vec<_>>());
        let joined = |inputs: &[&Term]| inputs.iter().map(|it| bare_value(it)).collect::<String>();
        let is_regrouped =
            lost_inputs.len() != inputs.len() && joined(&lost_inputs) == joined(&inputs);
        // Two fields that swap their values keep both, so the method must be another one.
        let is_retyped = gained.iter().any(|it| it.name != old.name && input(it) == Some(value));
        let clicks = gained.iter().filter(|it| it.is(Method::Click)).flat_map(|it| it.locator());
        let clicked: Vec<_> = clicks.map(|it| bare(&Locator::of(it).code())).collect();
        let (value_term, value) = (value, bare_value(value));
        let is_respelled = inputs.iter().any(|it| is_same_date(value_term, it));
        if is_regrouped
            || is_retyped
            || is_respelled
            || (!value.is_empty() && clicked.iter().any(|it| it.contains(&value)))
        {
            return true;
        }
        let is_code =
            old.name == "selectOption" && value.len() <= MAX_CODE_LENGTH && !clicked.is_empty();
        let may_be_the_same = is_code || is_day_clicked(value_term, &gained);
        self.ruling.needs_review |= may_be_the_same;
        may_be_the_same
    }

    /// A key on a control gets round one that is disabled or covered. Only Enter in a field and
    /// Escape can stand in for a button that is gone.
    pub(super) fn keys_for_clicks(&mut self, alignment: &Alignment) {
        let (lost, gained) = alignment.lost_and_gained();
        if !lost.iter().any(|it| it.is(Method::Click)) {
            return;
        }
        let moves_focus = gained.iter().any(|it| it.name == "focus");
        for step in gained.iter().filter(|it| it.is(Method::Press)) {
            let is_in_field =
                alignment.new.iter().any(|it| input(it).is_some() && it.target == step.target);
            let key = step.arguments.first().and_then(Term::as_text).unwrap_or_default();
            if moves_focus || key == "Tab" || (step.locator().is_some() && !is_in_field) {
                let what = "it operates a control by keyboard in place of a click".to_owned();
                self.reject(Rule::Force, &step.place, what);
            } else if !matches!(key, "Enter" | "Escape") {
                self.reject(
                    Rule::Removed,
                    &step.place,
                    "a click is replaced by a key that does not do the same".to_owned(),
                );
            }
            self.ruling.needs_review = true;
        }
    }
}

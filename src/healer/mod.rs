//! Repairs a broken locator with no model, and declines when it is unsure.
//!
//! Three jobs are kept apart. `page` reads the saved page. With a baseline `remembered` decides
//! which element is meant, through `likeness` and `meaning`, and `compose` which steps would find
//! it. Without one, `renamed`, `retyped`, `reworded` and `ambiguous` do both, for the clear cases.
//! `site` and `edit` find the code and change it. Everything here is a pure function of the evidence
//! and the source.

mod ambiguous;
mod compose;
mod conditions;
mod doubt;
mod edit;
mod fit;
pub mod likeness;
mod meaning;
mod nearest;
mod remembered;
mod renamed;
mod retyped;
mod reworded;
mod site;
mod surroundings;
#[cfg(test)]
mod tests;
mod vouch;
mod words;
mod write;

use std::cell::RefCell;

use doubt::{Expected, Proviso};
pub use nearest::Relevance;
pub use site::{broken_code, definitions};
use surroundings::Surroundings;
pub use surroundings::Uses;
pub use vouch::vouches;

use crate::{
    baseline::{Baseline, Effect},
    details::Rejected,
    evidence::{Evidence, SavedPage, Symptom},
    page::{Element, Locator, Page, Step},
    script::Sources,
};

const MAX_REJECTED: usize = 8;

/// Why the healer made no edit, as a clause.
pub type Declined = String;

pub struct Asked<'a> {
    pub evidence: &'a Evidence,
    pub sources: &'a Sources,
    /// From the untouched script.
    pub uses: &'a Uses,
    /// Of the step that failed, if it is known.
    pub step_name: &'a str,
    pub baseline: Option<&'a Baseline>,
    /// The repairs that are in `sources` already.
    pub earlier: &'a [Healing],
}

#[derive(Clone)]
pub struct Healing {
    /// Each changed file, whole, after the edit.
    pub files: Vec<(String, String)>,
    /// Where the first edit is.
    pub path: String,
    pub line: usize,
    /// The characters that it put in.
    pub written: String,
    pub old_locator: String,
    pub new_locator: String,
    pub old_element: String,
    pub new_element: String,
    /// What broke and why this element is the one, in sentences.
    pub explanation: String,
    pub confidence: f64,
    /// Each changed link, as it was printed and as it is now.
    renames: Vec<(String, String)>,
    proviso: Proviso,
    /// From the baseline, where the element was chosen by one.
    expected: Option<Expected>,
    /// The method that failed, and how often it had succeeded with the new locator by then.
    turn: (String, usize),
}

impl Healing {
    pub fn has_baseline(&self) -> bool {
        self.expected.is_some()
    }
}

/// What the matching modules are asked.
struct Problem<'a> {
    page: &'a Page,
    locator: &'a Locator,
    action: &'a str,
    around: Surroundings<'a>,
    rejected: RefCell<Vec<Rejected>>,
}

/// What they answer.
struct Match<'a> {
    target: Element<'a>,
    /// For a locator of a list, those of its elements that are known.
    members: Vec<Element<'a>>,
    /// Ways to reach the target, best first. The first that the source can express is taken.
    rewrites: Vec<Rewrite>,
    /// The id, class or test id that is gone.
    lost_value: Option<String>,
    old_element: String,
    explanation: String,
    confidence: f64,
    expected: Option<Expected>,
}

/// For some steps of the locator, by rising index, the steps that stand in for each.
#[derive(Clone)]
struct Rewrite(Vec<(usize, Vec<Step>)>);

impl Rewrite {
    fn one(index: usize, steps: Vec<Step>) -> Self {
        Self(vec![(index, steps)])
    }

    fn applied_to(&self, locator: &Locator) -> Locator {
        let inside = self.0.iter().rev().filter(|(index, _)| *index < locator.0.len());
        inside.fold(locator.clone(), |locator, (index, steps)| locator.replacing(*index, steps))
    }
}

impl Problem<'_> {
    /// Notes for the report why an element was not taken. The first reason given stands.
    fn reject(&self, element: Element, why: &str) {
        let (candidate, mut rejected) = (element.describe(), self.rejected.borrow_mut());
        if rejected.len() < MAX_REJECTED && rejected.iter().all(|it| it.candidate != candidate) {
            rejected.push(Rejected { candidate, why: why.to_owned() });
        }
    }

    fn find(&self, rewrite: &Rewrite) -> Vec<Element<'_>> {
        self.page.find(&rewrite.applied_to(self.locator)).unwrap_or_default()
    }
}

/// `rejected` gets the elements that were considered and not taken, best first.
pub fn heal(asked: &Asked, rejected: &mut Vec<Rejected>) -> Result<Healing, Declined> {
    with_match(asked, rejected, |problem, matched| write::write(problem, matched, asked))
}

/// Whether the page has an element that clearly took the place of the one that is missing.
pub fn has_successor(evidence: &Evidence, sources: &Sources, baseline: Option<&Baseline>) -> bool {
    let step_name = evidence.step.as_deref().unwrap_or("");
    let asked =
        Asked { evidence, sources, uses: &Uses::of(sources), step_name, baseline, earlier: &[] };
    with_match(&asked, &mut Vec::new(), |_, _| Ok(())).is_ok()
}

/// The requests by which the failing call changed something when the script last passed.
pub fn former_writes(asked: &Asked) -> Vec<Effect> {
    remembered::entry(asked)
        .into_iter()
        .flat_map(|(_, entry)| &entry.effects)
        .filter(|it| it.writes())
        .cloned()
        .collect()
}

fn with_match<T>(
    asked: &Asked,
    rejected: &mut Vec<Rejected>,
    then: impl FnOnce(&Problem, Match) -> Result<T, Declined>,
) -> Result<T, Declined> {
    let (evidence, failure) = (asked.evidence, &asked.evidence.failure);
    let locator = match (&failure.locator, failure.symptom) {
        (None, _) => return Err("the failure is not about a locator".into()),
        (_, Symptom::Other) => {
            return Err("the locator found its element, so a new locator would not help".into());
        }
        (Some(Err(problem)), _) => return Err(format!("it cannot read the locator: {problem}")),
        (Some(Ok(locator)), _) => locator,
    };
    let saved = evidence.page.as_ref().ok_or(
        "no saved page shows this failure. Save the DOM or a trace with the case, or let the \
         script load Playwright under Node so that it can be traced",
    )?;
    let mut page = Page::new(&saved.root);
    page.from_any_frame = asked.uses.start_in_frames && !locator.0.contains(&Step::EnterFrame);
    let found = page.find(locator).map_err(|it| format!("it cannot evaluate the locator: {it}"))?;
    let around =
        Surroundings::new(&page, &saved.url, evidence, asked.sources, asked.uses, asked.step_name);
    let problem = Problem {
        page: &page,
        locator,
        action: &failure.action,
        around,
        rejected: RefCell::default(),
    };
    let mut taken = None;
    let result = choose(&problem, asked, saved, &found).and_then(|matched| {
        let target = matched.target;
        taken = Some(target.describe());
        let checked = conditions::check_app(&problem, target, &found)
            .and_then(|()| check(&problem, asked, &matched))
            .and_then(|()| then(&problem, matched));
        checked.inspect_err(|why| problem.reject(target, &format!("It fits best, but {why}.")))
    });
    let taken = taken.filter(|_| result.is_ok());
    rejected.extend(
        problem.rejected.take().into_iter().filter(|it| Some(&it.candidate) != taken.as_ref()),
    );
    result
}

fn choose<'a>(
    problem: &'a Problem,
    asked: &Asked,
    saved: &SavedPage,
    found: &[Element<'a>],
) -> Result<Match<'a>, Declined> {
    let failure = &asked.evidence.failure;
    match (failure.symptom, found.len()) {
        (Symptom::Missing, 0) | (Symptom::Ambiguous, 2..) => {}
        (Symptom::Missing, _) => {
            return Err(format!(
                "the locator does match in {}, so the element came late or is hidden",
                saved.origin
            ));
        }
        _ => return Err(format!("the locator is not ambiguous in {}", saved.origin)),
    }
    // The baseline knows the members of a list that is counted.
    let counts_some = asked.evidence.failed_call().is_some_and(|it| it.expects_some());
    let remembered = (counts_some || !failure.is_about_absence)
        .then(|| remembered::find(problem, asked, found))
        .flatten();
    if failure.is_about_absence {
        return match remembered {
            Some(remembered) => remembered.map_err(|it| it.why),
            None => Err("the call counts elements or expects one to be absent, and another locator would change what it checks".into()),
        };
    }
    let rejected = problem.rejected.take();
    let matched = match found {
        [] => (retyped::find(problem).transpose())
            .or_else(|| reworded::find(problem).or_else(|| reworded::with_count(problem)).map(Ok))
            .unwrap_or_else(|| renamed::find(problem)),
        _ => ambiguous::find(problem, found),
    };
    if let Some(remembered) = remembered {
        problem.rejected.replace(rejected);
        return remembered::weigh(remembered, matched.ok());
    }
    let (others, why) = match found {
        [] => (
            Relevance::new(failure, asked.step_name).nearest(problem.page, 4),
            "It shares a word with the locator, which is not enough.",
        ),
        _ => (found.to_vec(), "It matches too, but the evidence does not single it out."),
    };
    let target = matched.as_ref().ok().map(|it| it.target);
    others.into_iter().filter(|&it| Some(it) != target).for_each(|it| problem.reject(it, why));
    matched
}

fn check(problem: &Problem, asked: &Asked, matched: &Match) -> Result<(), Declined> {
    fit::check_usable(matched.target, problem.action)?;
    if matched.expected.is_some() || asked.evidence.failure.symptom != Symptom::Missing {
        return Ok(());
    }
    // A click that came before the page was ready leaves the script on the page before.
    if let Some(click) =
        Some(asked.evidence).filter(|_| matched.confidence < 0.9).and_then(Evidence::idle_click)
    {
        return Err(format!(
            "the {} had no effect, so the page that the locator is meant for may never have come",
            click.describe()
        ));
    }
    problem.around.check_not_taken(matched.target)
}

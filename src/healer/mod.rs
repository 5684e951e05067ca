//! Repairs a broken locator with no model, and declines when it is unsure.
//!
//! Three jobs are kept apart. `page` reads the saved page. `renamed`, `retyped` and `ambiguous`
//! decide which element is meant, and which steps would find it. `site` and `edit` find the code
//! and change it. Everything here is a pure function of the evidence and the source.

mod ambiguous;
mod doubt;
mod edit;
mod fit;
mod nearest;
mod renamed;
mod retyped;
mod site;
mod surroundings;
#[cfg(test)]
mod tests;
mod vouch;
mod words;

use std::cell::RefCell;

use doubt::Proviso;
pub use nearest::Relevance;
pub use site::{broken_code, definitions};
use surroundings::Surroundings;
pub use surroundings::Uses;
pub use vouch::vouches;

use crate::{
    dossier::Rejected,
    evidence::{Evidence, Symptom},
    page::{Element, Locator, Page, Step},
    script::Sources,
};

/// Why the healer made no edit, as a clause.
pub type Declined = String;

pub struct Healing {
    pub path: String,
    /// The whole file after the edit.
    pub text: String,
    pub line: usize,
    /// The characters that the edit put in.
    pub written: String,
    pub old_locator: String,
    pub new_locator: String,
    pub old_element: String,
    pub new_element: String,
    /// What broke and why this element is the one, in sentences.
    pub explanation: String,
    pub confidence: f64,
    proviso: Proviso,
}

/// What the matching modules are asked.
struct Problem<'a> {
    page: &'a Page,
    locator: &'a Locator,
    action: &'a str,
    around: Surroundings<'a>,
    rejected: RefCell<&'a mut Vec<Rejected>>,
}

/// What they answer.
struct Match<'a> {
    target: Element<'a>,
    /// Ways to reach the target, best first. The first that the source can express is taken.
    rewrites: Vec<Rewrite>,
    /// The id, class or test id that is gone.
    lost_value: Option<String>,
    old_element: String,
    explanation: String,
    confidence: f64,
}

/// Steps that stand in for the locator's step at `index`.
#[derive(Clone)]
struct Rewrite {
    index: usize,
    steps: Vec<Step>,
}

const MOST_REJECTED: usize = 8;

impl Problem<'_> {
    /// Notes for the report why an element was not taken. The first reason given stands.
    fn reject(&self, element: Element, why: &str) {
        let (candidate, mut rejected) = (element.describe(), self.rejected.borrow_mut());
        if rejected.len() < MOST_REJECTED && rejected.iter().all(|it| it.candidate != candidate) {
            rejected.push(Rejected { candidate, why: why.to_owned() });
        }
    }

    fn find(&self, rewrite: &Rewrite) -> Vec<Element<'_>> {
        self.page.find(&self.locator.replacing(rewrite.index, &rewrite.steps)).unwrap_or_default()
    }
}

/// `uses` come from the untouched script. `step_name` is the name of the step that failed, if known.
pub fn heal(
    evidence: &Evidence,
    sources: &Sources,
    uses: &Uses,
    step_name: &str,
    rejected: &mut Vec<Rejected>,
) -> Result<Healing, Declined> {
    let failure = &evidence.failure;
    let locator = match (&failure.locator, failure.symptom) {
        (None, _) => return Err("the failure is not about a locator".into()),
        (_, Symptom::Other) => {
            return Err("the locator found its element, so a new locator would not help".into());
        }
        (Some(Err(problem)), _) => return Err(format!("it cannot read the locator: {problem}")),
        (Some(Ok(locator)), _) => locator,
    };
    if failure.is_about_absence {
        return Err("the call counts elements or expects one to be absent, and another locator \
                    would change what it checks"
            .into());
    }
    let saved = evidence.page.as_ref().ok_or(
        "no saved page shows this failure. Save the DOM or a trace with the case, or let the \
         script load Playwright under Node so that it can be traced",
    )?;
    let mut page = Page::new(&saved.root);
    page.from_any_frame = uses.start_in_frames && !locator.0.contains(&Step::EnterFrame);
    let found = page.find(locator).map_err(|it| format!("it cannot evaluate the locator: {it}"))?;
    let around = Surroundings::new(&page, &saved.url, evidence, sources, uses, step_name);
    let problem = Problem {
        page: &page,
        locator,
        action: &failure.action,
        around,
        rejected: RefCell::new(rejected),
    };

    let matched = match (failure.symptom, found.len()) {
        (Symptom::Missing, 0) => successor(&problem),
        (Symptom::Ambiguous, 2..) => ambiguous::find(&problem, &found),
        (Symptom::Missing, _) => Err(format!(
            "the locator does match in {}, so the element came late or is hidden",
            saved.origin
        )),
        _ => Err(format!("the locator is not ambiguous in {}", saved.origin)),
    };
    let target = matched.as_ref().ok().map(|it| it.target);
    let others = |elements: Vec<_>| elements.into_iter().filter(move |&it| Some(it) != target);
    if found.is_empty() {
        let nearest = Relevance::new(failure, step_name).nearest(&page, 4);
        others(nearest).for_each(|it| {
            problem.reject(it, "It shares a word with the locator, which is not enough.")
        });
    } else if failure.symptom == Symptom::Ambiguous {
        others(found).for_each(|it| {
            problem.reject(it, "It matches too, but the evidence does not single it out.")
        });
    }
    let matched = matched?;
    let mut checked = fit::check_usable(matched.target, &failure.action);
    if failure.symptom == Symptom::Missing {
        checked = checked.and_then(|()| problem.around.check_not_taken(matched.target));
        // A click that came before the page was ready leaves the script on the page before.
        if let Some(click) = evidence.idle_click().filter(|_| matched.confidence < 0.9) {
            checked = Err(format!(
                "the {} had no effect, so the page that the locator is meant for may never have come",
                click.describe()
            ));
        }
    }
    let target = matched.target;
    let healing = checked.and_then(|()| write(&problem, matched, evidence, sources));
    healing.inspect_err(|why| problem.reject(target, &format!("It fits best, but {why}.")))
}

/// Whether the page has an element that clearly took the place of the one that is missing.
pub fn has_successor(evidence: &Evidence, sources: &Sources) -> bool {
    let (Some(saved), Some(Ok(locator))) = (&evidence.page, &evidence.failure.locator) else {
        return false;
    };
    let (page, uses, mut rejected) = (Page::new(&saved.root), Uses::of(sources), Vec::new());
    let around = Surroundings::new(
        &page,
        &saved.url,
        evidence,
        sources,
        &uses,
        evidence.step.as_deref().unwrap_or(""),
    );
    let problem = Problem {
        page: &page,
        locator,
        action: &evidence.failure.action,
        around,
        rejected: RefCell::new(&mut rejected),
    };
    successor(&problem).is_ok_and(|it| fit::check_usable(it.target, problem.action).is_ok())
}

fn successor<'a>(problem: &'a Problem) -> Result<Match<'a>, Declined> {
    retyped::find(problem).transpose().unwrap_or_else(|| renamed::find(problem))
}

fn write(
    problem: &Problem,
    matched: Match,
    evidence: &Evidence,
    sources: &Sources,
) -> Result<Healing, Declined> {
    let mut refusal = None;
    for rewrite in matched.rewrites.iter().filter(|it| problem.find(it) == [matched.target]) {
        let step = &problem.locator.0[rewrite.index];
        let edited = site::locate(sources, step, &evidence.failure.stack).and_then(|site| {
            site::check_unshared(sources, &site, step, evidence)?;
            Ok((edit::apply(&site, step, &rewrite.steps)?, site))
        });
        let (edit, site) = match edited {
            Ok(edited) => edited,
            Err(why) => {
                refusal.get_or_insert(why);
                continue;
            }
        };
        let proviso = match &rewrite.steps[..] {
            [Step::Css(container), _] => {
                Proviso::OneUse { container: container.clone(), step: step.clone() }
            }
            _ => Proviso::NoLeftover {
                step: step.clone(),
                value: matched.lost_value,
                written_at: site::others(sources, &site, step),
            },
        };
        return Ok(Healing {
            line: edit.script.line_of(edit.span.start),
            path: edit.script.path.clone(),
            text: edit.result(),
            written: edit.text.clone(),
            old_locator: problem.locator.to_string(),
            new_locator: problem.locator.replacing(rewrite.index, &rewrite.steps).to_string(),
            old_element: matched.old_element,
            new_element: matched.target.describe(),
            explanation: matched.explanation,
            confidence: matched.confidence,
            proviso,
        });
    }
    let found = matched.target.describe();
    Err(refusal.unwrap_or_else(|| format!("no sturdy locator finds only {found}")))
}

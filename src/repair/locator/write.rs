//! Turns a chosen element into an edit of the source.

use super::{
    Basis, ElementChange, LocatorFix,
    compose::{self, Rewrite},
    doubt::Risk,
    edit::{self, Edit},
    from_baseline::has_same_words,
    problem::{Choice, Problem},
    site, steps,
};
use crate::{
    matcher::{says_it_opens, words},
    page::{Locator, Step},
};

/// No code can be written for an element.
pub struct Unwritable {
    /// A clause.
    pub why: String,
    /// The locator that a person could write.
    pub locator: Option<String>,
}

pub fn fix_for(problem: &Problem, choice: &Choice) -> Result<LocatorFix, Unwritable> {
    let mut first_error = None;
    let fix = compose::first_accepted(problem, choice, &mut |rewrite| {
        let fix = fix_by(problem, choice, rewrite);
        if let Err(why) = &fix {
            let locator = Some(rewrite.applied_to(&problem.locator.0).to_string());
            first_error.get_or_insert(Unwritable { why: why.clone(), locator });
        }
        fix.ok()
    });
    fix.ok_or_else(|| {
        let why = "only its position tells it from other elements".to_owned();
        first_error.unwrap_or(Unwritable { why, locator: None })
    })
}

fn fix_by(problem: &Problem, choice: &Choice, rewrite: &Rewrite) -> Result<LocatorFix, String> {
    let (evidence, sources) = (problem.request.evidence, problem.request.sources);
    let (steps, stack) = (&problem.locator.0, &evidence.failure.stack);
    let (mut edits, mut also_at) = (Vec::<Edit>::new(), Vec::new());
    for (index, new) in &rewrite.replaced {
        let step = &steps[*index];
        let site = site::locate(sources, step, stack)?;
        site::check_unshared(sources, &site, step, evidence)?;
        edits.extend(edit::apply(sources, &site, step, new, stack)?);
        // A test that waits for a button and then clicks it has written one locator twice.
        let is_dead =
            choice.old.is_some() && problem.found.is_empty() && !has_worked(problem, step);
        for other in site::others(sources, &site, step) {
            if is_dead && other.is_beside(&site) && other.chain() == site.chain() {
                edits.extend(edit::apply(sources, &other, step, new, stack)?);
            } else {
                also_at.push(other.place());
            }
        }
    }
    if rewrite.dropped > 0 {
        let site = site::locate(sources, &steps[rewrite.dropped], stack)?;
        edits.push(edit::from_the_page(&site, rewrite.dropped)?);
    }
    also_at.dedup();
    let files = edit::results(&edits).ok_or("the edits to its locator overlap")?;
    let first = edits.first().ok_or("the locator would stay as it is")?;
    Ok(LocatorFix {
        files,
        path: first.script.path.clone(),
        line: first.script.line_of(first.span.start),
        written: first.text.clone(),
        old_locator: problem.locator.to_string(),
        new_locator: rewrite.applied_to(steps).to_string(),
        locator: rewrite.applied_to(steps),
        old_element: choice.old.map(|it| it.summary()),
        new_element: choice.element.summary(),
        new_markup: choice.element.markup(),
        basis: choice.basis,
        change: change_of(problem, choice, rewrite),
        may_hold_target: choice.basis == Basis::PossibleMatch
            && says_it_opens(choice.element)
            && !choice.old.is_some_and(says_it_opens),
        risk: Risk::of(problem, choice, rewrite, also_at),
    })
}

fn has_worked(problem: &Problem, step: &Step) -> bool {
    let calls = problem.request.evidence.earlier_calls().filter(|it| it.proves_element());
    calls.filter_map(|it| it.locator()).any(|it| it.0.contains(step))
}

fn change_of(problem: &Problem, choice: &Choice, rewrite: &Rewrite) -> ElementChange {
    let steps = &problem.locator.0;
    let is_renamed = match choice.old {
        Some(old) => choice.members.is_empty() && !has_same_words(old, choice.element),
        None => rewrite.replaced.iter().any(|(index, new)| {
            let spelled = |step: &Step| {
                let text = Step::Text(steps::words_of(step)?.clone()).texts_mut().pop()?.clone();
                Some(words::of_text(&text).concat())
            };
            spelled(&steps[*index])
                .is_some_and(|old| new.iter().all(|it| spelled(it).as_ref() != Some(&old)))
        }),
    };
    // The container that the locator names is still there, and the element is not in it.
    let last = problem.last_search();
    let containers = problem.page.find(&Locator(steps[..last].to_vec())).unwrap_or_default();
    let has_left =
        !containers.is_empty() && !containers.iter().any(|it| it.contains(choice.element));
    if !problem.found.is_empty() {
        ElementChange::Duplicated
    } else if is_renamed {
        ElementChange::Renamed
    } else if has_left || rewrite.dropped > 0 {
        ElementChange::Moved
    } else {
        ElementChange::Recoded
    }
}

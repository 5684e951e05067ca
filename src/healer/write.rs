//! From the element that is meant to an edit of the source.

use super::{
    Asked, Declined, Healing, Match, Problem, Rewrite,
    doubt::Proviso,
    edit::{self, Edit},
    site,
};
use crate::{
    baseline::key_of,
    evidence::TARGET,
    page::{Locator, Page, Step},
};

pub(super) fn write(problem: &Problem, matched: Match, asked: &Asked) -> Result<Healing, Declined> {
    let finds_it = |rewrite: &&Rewrite| {
        !matched.members.is_empty() || problem.find(rewrite) == [matched.target]
    };
    let mut refusal = None;
    for rewrite in matched.rewrites.iter().filter(finds_it) {
        match edits_for(problem, rewrite, asked, matched.expected.is_some()) {
            Ok((edits, written_at)) => {
                if let Some(files) = edit::results(&edits) {
                    return Ok(healing(
                        problem, &matched, rewrite, asked, &edits[0], files, written_at,
                    ));
                }
            }
            Err(why) => drop(refusal.get_or_insert(why)),
        }
    }
    let found = matched.target.describe();
    Err(refusal.unwrap_or_else(|| format!("no sturdy locator finds only {found}")))
}

/// With the other places at which a changed step is still written.
fn edits_for<'a>(
    problem: &Problem,
    rewrite: &Rewrite,
    asked: &Asked<'a>,
    has_baseline: bool,
) -> Result<(Vec<Edit<'a>>, Vec<String>), Declined> {
    let (sources, stack) = (asked.sources, &asked.evidence.failure.stack);
    let (mut edits, mut written_at) = (Vec::new(), Vec::new());
    for (index, new) in &rewrite.0 {
        let step = &problem.locator.0[*index];
        let site = site::locate(sources, step, stack)?;
        site::check_unshared(sources, &site, step, asked.evidence)?;
        edits.extend(edit::apply(sources, &site, step, new, stack)?);
        // A test that waits for a button and then clicks it has written one locator twice.
        let is_one_element = has_baseline && is_only_use(problem.locator, step, asked);
        for other in site::others(sources, &site, step) {
            match other.is_beside(&site) && is_one_element {
                true => edits.extend(edit::apply(sources, &other, step, new, stack)?),
                false => written_at.push(other.place()),
            }
        }
    }
    written_at.dedup();
    if edits.is_empty() {
        Err("the locator would stay as it is".to_owned())
    } else {
        Ok((edits, written_at))
    }
}

/// Whether `step` is used in `locator` alone, has not worked in this run, and always hit one element.
fn is_only_use(locator: &Locator, step: &Step, asked: &Asked) -> bool {
    let (printed, link) = (locator.to_string(), step.as_call('\''));
    let Some(baseline) = asked.baseline else { return false };
    let uses: Vec<_> = baseline.entries.iter().filter(|it| it.locator.contains(&link)).collect();
    let has_worked = asked
        .evidence
        .earlier_calls()
        .any(|it| it.proves_element() && key_of(it).is_some_and(|it| it.contains(&link)));
    let hit = |entry| {
        Page::new(&baseline.page_of(entry)?)
            .elements()
            .find(|it| it.has(TARGET))
            .map(|it| (it.tag().to_owned(), it.attribute("id").map(str::to_owned)))
    };
    !has_worked
        && uses.len() <= 6
        && uses.iter().all(|it| it.locator == printed && it.path == uses[0].path)
        && {
            let mut hits: Vec<_> = uses.into_iter().filter_map(hit).collect();
            hits.dedup();
            hits.len() == 1
        }
}

fn healing(
    problem: &Problem,
    matched: &Match,
    rewrite: &Rewrite,
    asked: &Asked,
    first: &Edit,
    files: Vec<(String, String)>,
    written_at: Vec<String>,
) -> Healing {
    let (index, steps) = &rewrite.0[0];
    let step = problem.locator.0[*index].clone();
    let proviso = match &steps[..] {
        [scope @ .., last] if *last == step && !scope.is_empty() => {
            let container = if let [Step::Css(css)] = scope {
                css.clone()
            } else {
                Locator(scope.to_vec()).to_string()
            };
            Proviso::OneUse { container, step }
        }
        _ => Proviso::NoLeftover { step, value: matched.lost_value.clone(), written_at },
    };
    let new_locator = rewrite.applied_to(problem.locator).to_string();
    let earlier = asked
        .evidence
        .earlier_calls()
        .filter(|it| it.method == problem.action && key_of(it).as_ref() == Some(&new_locator));
    let rename = |(index, steps): &(usize, Vec<Step>)| {
        (problem.locator.0[*index].as_call('\''), Locator(steps.clone()).to_string())
    };
    Healing {
        files,
        path: first.script.path.clone(),
        line: first.script.line_of(first.span.start),
        written: first.text.clone(),
        old_locator: problem.locator.to_string(),
        turn: (problem.action.to_owned(), earlier.count()),
        new_locator,
        old_element: matched.old_element.clone(),
        new_element: matched.target.describe(),
        explanation: matched.explanation.clone(),
        confidence: matched.confidence,
        renames: rewrite.0.iter().map(rename).collect(),
        proviso,
        expected: matched.expected.clone(),
    }
}

//! What the comparison of a run with the reference found, in words.

use super::list;
use crate::{
    text::head,
    verify::{Agreement, Difference, Doubt},
};

/// How many fields of a write are named.
const MAX_FIELDS: usize = 5;

/// Returns a clause.
pub fn difference(difference: &Difference) -> String {
    let stopped = |was_stopped: &bool| {
        if *was_stopped { ". That write was stopped before it reached the server" } else { "" }
    };
    match difference {
        Difference::OtherWrite { made, expected: Some(expected), was_stopped } => {
            format!(
                "it sends {made}, where the test used to send {expected}{}",
                stopped(was_stopped)
            )
        }
        Difference::OtherWrite { made, expected: None, was_stopped } => {
            format!(
                "it sends {made}, which the test did not send there when it passed{}",
                stopped(was_stopped)
            )
        }
        Difference::OtherValues { write, fields, was_stopped } => {
            let fields: Vec<_> = fields.iter().take(MAX_FIELDS).map(|it| field(it)).collect();
            format!(
                "it sends {write} with another {} than the test used to{}",
                list(&fields),
                stopped(was_stopped)
            )
        }
        Difference::AddedFields { write, fields } => {
            let fields: Vec<_> = fields.iter().take(MAX_FIELDS).map(|it| field(it)).collect();
            format!("it adds {} to {write}{}", list(&fields), stopped(&true))
        }
        Difference::WriteAtOtherPace(write) => {
            format!("it does not send {write} as it used to at every pace")
        }
        Difference::PassesInSpiteOf(schedule) => {
            format!("it now passes under `{schedule}`, so it checks less than it did")
        }
        Difference::MissingWrite(write) => {
            format!("the test used to send {write}, and no longer does")
        }
        Difference::RefusedWrite { write, status } => {
            format!("{write} used to succeed, and now answers {status}")
        }
        Difference::OtherElement { old, new, invariant } => {
            format!("{new} is not {old}: {}", invariant.explanation())
        }
        Difference::OtherPage { old, new } => {
            format!("the step used to run on {old}, and now runs on another page, {new}")
        }
        Difference::OtherContent { old, new } => {
            format!(
                "the check asks only whether its element is there, and {new} says something else than {old} did"
            )
        }
        Difference::OtherValue { old, new } => {
            format!("{new} has another number or address than the test asked for on {old}")
        }
        Difference::OtherWords { old, new, refusal } => {
            format!("{new} was {old}, and {}", super::refusal(*refusal))
        }
        Difference::IdleCheck { new } => {
            format!(
                "the check on {new} no longer shows that the action before it worked, because it is true before that action too"
            )
        }
        Difference::Address { old, new } if old == new => {
            format!("it leads to another address on {new} than it used to")
        }
        Difference::Address { old, new } => {
            format!("it leads to {new}, where the step used to lead to {old}")
        }
        Difference::State(name) => {
            format!("it leaves another value in {name} than the step used to")
        }
        Difference::Event { kind, was_expected: true } => {
            format!("the step used to open a {kind}, which no longer comes")
        }
        Difference::Event { kind, was_expected: false } => {
            format!("it opens a {kind} that the step did not use to")
        }
        Difference::Reads { old, new } => {
            format!("it loads {new}, where the step used to load {old}")
        }
        Difference::PageChange { missing, extra } => {
            let [missing, extra] = [missing, extra].map(|it| head(&list(it), 300));
            match (missing.is_empty(), extra.is_empty()) {
                (false, false) => format!("it {extra}, where the old step {missing}"),
                (false, true) => format!("the old step {missing}, and this one does not"),
                (true, _) => format!("it {extra}, which the old step did not"),
            }
        }
        Difference::OtherData { old, new } => {
            format!(
                "its effect is on {}, where that of the old step was on {}",
                head(new, 150),
                head(old, 150)
            )
        }
        Difference::Order => "it leaves the page in another order than the step used to".to_owned(),
        Difference::DroppedStep(locator) => {
            format!(
                "it drops the step on {locator}, and the baseline does not show that nothing is lost with it"
            )
        }
        Difference::NoEvidence { new } => {
            format!(
                "{new} only resembles the old element, and the step has no effect by which to tell them apart"
            )
        }
    }
}

fn field(name: &str) -> String {
    match name {
        _ if name.starts_with("path[") => "id in its path".to_owned(),
        crate::baseline::OPAQUE => "content".to_owned(),
        _ => format!("`{}`", name.trim_start_matches('?')),
    }
}

/// Returns sentences that say what a person should check.
pub fn doubt(doubt: &Doubt) -> String {
    match doubt {
        Doubt::NoBaseline => {
            "There is no baseline to compare the run with, so check that the edit does what the \
             step was meant to do. `fixwright record` makes one while the tests pass."
                .to_owned()
        }
        Doubt::StepNotInBaseline => {
            "The baseline does not have this step, so check that the edit does what the \
             step was meant to do. Run `fixwright record` again when the test passes."
                .to_owned()
        }
        Doubt::UnverifiedBaseline => {
            "The baseline is the run of an earlier repair that was not verified. Run \
             `fixwright record` again when the test passes."
                .to_owned()
        }
        Doubt::NoTrace => {
            "The run left no trace, so it was not compared with the baseline.".to_owned()
        }
        Doubt::NotRunUnder(schedule) => format!("Check how the test does under the schedule `{schedule}`, for which its timeouts or `validation.maxRuns` were too short."),
        Doubt::NeverPassed => "Check that the test does what it should. The old one lost its race in every run, so there was nothing to compare with.".to_owned(),
        Doubt::MayBeOtherRoute(opener) => format!(
            "Check that the control was meant to move behind {opener}. It may also have been in both \
             places, and be lost in one."
        ),
        Doubt::NewExpectation { old, new } => {
            let [old, new] = [old, new].map(|it| super::history::quoted(it));
            format!(
                "The test now expects {new} in place of {old}. Check that the app's change was meant."
            )
        }
        Doubt::NewWords { old, new, .. } => {
            format!("Check that the app is meant to say {new} where it said {old}.")
        }
        Doubt::NothingObserved(step) => {
            format!(
                "The step on {step} has no effect of its own to compare, so check that it is the right one."
            )
        }
        Doubt::UncertainElement(element) => {
            format!("Check that {element} is what the check was about.")
        }
        Doubt::AddedField { write, field: name } => {
            format!("Check that {write} is meant to have gained {}.", field(name))
        }
        Doubt::UnreadWrite(write) => {
            format!("The content of {write} could not be compared, so check that it is right.")
        }
        Doubt::WithheldWrite(write) => {
            format!(
                "{write} could not be matched with the baseline and was kept from the server, so check that it is right."
            )
        }
        Doubt::Differs(it) => format!("Check that this is meant: {}.", difference(it)),
        Doubt::Hole(hole) => {
            format!("Writes could not be compared in full, because of {}.", hole.description())
        }
    }
}

/// Returns one clause on all that was found to be the same, which is empty if nothing was.
pub fn agreements(agreements: &[Agreement]) -> String {
    let mut clauses = Vec::new();
    let (mut elements, mut states, mut writes) = (Vec::new(), Vec::new(), Vec::new());
    for agreement in agreements {
        match agreement {
            Agreement::Write(write) => writes.push(write.clone()),
            Agreement::State(name) => states.push(name.clone()),
            Agreement::Address(path) => {
                clauses.push(format!("it leads to the same address ({path})"))
            }
            Agreement::Event(kind) => clauses.push(format!("it opens the same {kind}")),
            Agreement::PageChange => clauses.push("it changes the page in the same way".to_owned()),
            Agreement::Schedule(schedule) => clauses.push(format!(
                "it passes with the delays `{schedule}` that made it fail, with others and with none"
            )),
            Agreement::Element(element) => elements.push(element.clone()),
        }
    }
    clauses.truncate(MAX_FIELDS);
    let checks =
        if elements.len() == 1 { "the check finds the same" } else { "the checks find the same" };
    for (lead, mut names) in
        [(checks, elements), ("the test sends the same", writes), ("it stores the same in", states)]
    {
        names.truncate(MAX_FIELDS);
        clauses.extend((!names.is_empty()).then(|| format!("{lead} {}", list(&names))));
    }
    clauses.join("; ")
}

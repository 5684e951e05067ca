//! A control whose name says the same in another spelling, as "Log in" does for "Sign in".

use super::{
    Match, Problem, Rewrite,
    fit::{self, Kind},
    words,
};
use crate::page::{Element, Step, TextMatch};

/// `None` unless exactly one control has the old words, and no other has them among more.
pub(super) fn find<'a>(problem: &'a Problem) -> Option<Match<'a>> {
    let steps = &problem.locator.0;
    let index = steps.len().checked_sub(1).filter(|_| fit::operates(problem.action))?;
    let step = &steps[index];
    let (text, name_of): (_, &dyn Fn(Element) -> String) = match step {
        Step::Role { role, name: Some(text), .. } => {
            (text, &move |it| if it.role() == role { it.name() } else { String::new() })
        }
        Step::Label(text) => (text, &|it| it.label()),
        Step::Text(text) => (text, &|it| it.text()),
        Step::Attribute { name, value } => {
            (value, &move |it| it.attribute(name).unwrap_or("").to_owned())
        }
        _ => return None,
    };
    let (TextMatch::Contains(was) | TextMatch::Exact(was)) = text else { return None };
    let old = words::of(was);
    // "+1" and "-1" have the same words.
    let signs = |text: &str| {
        text.replace(|it| !"+−<>$€£%#".contains(it), "")
            + if text.starts_with('-') { "-" } else { "" }
    };
    let controls = problem
        .page
        .elements()
        .filter(|&it| Kind::of(it) != Kind::Content && fit::suits(it, problem.action));
    let mut akin = controls.filter_map(|element| {
        // A tooltip, a placeholder or the text beside an icon may have become the name.
        let has_moved =
            matches!(step, Step::Attribute { .. } | Step::Text(_)) && element.name() == *was;
        let name = if has_moved { was.clone() } else { name_of(element) };
        let new = words::of(&name);
        let is_same = !old.is_empty()
            && (old == new || old.concat() == new.concat() && words::same(&old, &new))
            && signs(was) == signs(&name);
        let mut step = step.clone();
        **step.texts_mut().first_mut()? = name.trim_end_matches([' ', '*', ':']).to_owned();
        if matches!(text, TextMatch::Exact(_)) {
            **step.texts_mut().first_mut()? = name.clone();
        }
        if has_moved {
            step = Step::Role {
                role: element.role().to_owned(),
                name: Some(text.clone()),
                states: Vec::new(),
            };
        }
        let rewrite = Rewrite::one(index, vec![step]);
        let is_akin = is_same || words::beyond(&new, &old).is_some();
        (is_akin && problem.find(&rewrite).contains(&element))
            .then_some((element, name, rewrite, is_same))
    });
    let (target, name, rewrite, is_same) = akin.next()?;
    let is_clear = is_same
        && akin.next().is_none()
        && !problem.around.is_astray(target)
        && !problem.around.is_any_sections(target, problem.locator)
        && !super::surroundings::is_peripheral(target);
    is_clear.then(|| Match {
        target,
        rewrites: vec![rewrite],
        members: Vec::new(),
        expected: None,
        lost_value: None,
        old_element: format!("A control named \"{was}\""),
        explanation: format!("Nothing is found by \"{was}\" in that way any more. The control named \"{name}\" says the same, and no other does."),
        confidence: 0.8,
    })
}

/// A control that has gained a badge with a count. The new name allows for any count, and for none.
pub(super) fn with_count<'a>(problem: &'a Problem) -> Option<Match<'a>> {
    let index = problem.locator.0.len().checked_sub(1).filter(|_| problem.action == "click")?;
    let Step::Role { role, name: Some(TextMatch::Exact(was)), states } = &problem.locator.0[index]
    else {
        return None;
    };
    if !was.chars().all(|it| it.is_alphabetic() || it == ' ') {
        return None;
    }
    let name = TextMatch::Pattern { source: format!(r"^{was}\s*\d*$"), flags: String::new() };
    let step = Step::Role { role: role.clone(), name: Some(name), states: states.clone() };
    let rewrite = Rewrite::one(index, vec![step]);
    let [target] = problem.find(&rewrite)[..] else { return None };
    // A number in the control's own text, as in "Step 2", is a part of its name.
    let is_count = |it: Element| {
        it.text().parse::<u32>().is_ok()
            && ["badge", "count"].iter().any(|word| it.start_tag().to_lowercase().contains(word))
    };
    (target.descendants().any(is_count) && !problem.around.is_astray(target)).then(|| Match {
        target,
        rewrites: vec![rewrite],
        members: Vec::new(),
        expected: None,
        lost_value: None,
        old_element: format!("A control named \"{was}\""),
        explanation: format!(
            "The control named \"{was}\" now has a badge with a count, which is a part of its name."
        ),
        confidence: 0.8,
    })
}

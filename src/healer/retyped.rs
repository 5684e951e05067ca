//! A link that became a button with the same name, or a button that became a link.

use super::{Declined, Match, Problem, Rewrite, fit::Kind, surroundings::is_peripheral, words};
use crate::{
    page::{Css, Element, Locator, Step, TextMatch},
    text::collapse,
};

/// `Ok(None)` when the locator is not of this kind, or nothing of the other role matches.
pub(super) fn find<'a>(problem: &'a Problem) -> Result<Option<Match<'a>>, Declined> {
    let steps = &problem.locator.0;
    let Some(index) = steps.iter().rposition(Step::searches) else { return Ok(None) };
    let Some(Swap { step, old_role, mut names, has_id, classes }) = swap(&steps[index]) else {
        return Ok(None);
    };
    names.extend(steps[index..].iter().filter_map(text_of));
    if names.is_empty() && !has_id && classes.is_empty() {
        return Ok(None);
    }
    let rewrite = Rewrite::one(index, vec![step]);
    // A position counted the old role's elements, and says nothing about the new role's.
    let mut unpositioned = rewrite.applied_to(problem.locator).0;
    let tail = unpositioned.split_off(index);
    unpositioned.extend(tail.into_iter().filter(|step| !matches!(step, Step::Nth(_))));
    let target = match problem.page.find(&Locator(unpositioned))?[..] {
        [] => return Ok(None),
        [target] => target,
        ref several => {
            let (count, role) = (several.len(), several[0].role());
            return Err(format!("the {old_role} is gone, and {count} {role}s match its name"));
        }
    };
    let found = target.describe();
    if !names.iter().all(|name| is_whole_name(name, target)) {
        return Err(format!("the {old_role} is gone, and {found} only has its name as a part"));
    }
    let name = target.name();
    let is_its_name =
        |class: &String| words::same(&words::purpose(class, Kind::Clickable), &words::of(&name));
    if names.is_empty() && !has_id && !classes.iter().any(is_its_name) {
        return Err(format!("the {old_role} is gone, and {found} shares only a class with it"));
    }
    let twins = problem.page.elements().filter(|it| it.role() == old_role && it.is_hidden());
    if twins.into_iter().any(|it| it.text().eq_ignore_ascii_case(&name)) {
        return Err(format!("the {old_role} \"{name}\" is still there, but hidden"));
    }
    if problem.around.is_astray(target) {
        return Err(format!(
            "the {old_role} is gone, and {found} is away from where the script is at work"
        ));
    }
    if !has_id && problem.around.is_any_sections(target, problem.locator) {
        return Err(format!("the {old_role} is gone, and {found} may belong to another section"));
    }
    // The old link may also have got a new name, which leaves a menu's or toolbar's control alone
    // with the old one.
    let own = words::of(&name);
    let is_scoped = steps.iter().filter(|it| it.searches()).count() > 1;
    let could_be_it = |other: &Element| {
        let theirs = words::of(&other.name());
        (is_peripheral(target) && words::beyond(&theirs, &own).is_some())
            || (!is_scoped && words::is_destructive(&own) && words::is_destructive(&theirs))
    };
    let mut others =
        problem.page.elements().filter(|&it| it != target && Kind::of(it) == Kind::Clickable);
    if let Some(other) = others.find(could_be_it) {
        return Err(format!(
            "the {old_role} is gone, and both {found} and {} could be meant",
            other.describe()
        ));
    }
    Ok(Some(Match {
        target,
        rewrites: vec![rewrite],
        members: Vec::new(),
        expected: None,
        lost_value: None,
        old_element: if names.is_empty() {
            format!("A {old_role}")
        } else {
            format!("A {old_role} named \"{name}\"")
        },
        explanation: format!(
            "The {old_role} \"{name}\" is now a {}. It is the only one that the rest of the locator matches.",
            target.role()
        ),
        confidence: 0.9,
    }))
}

struct Swap {
    step: Step,
    old_role: &'static str,
    /// The texts by which the step tells the element.
    names: Vec<TextMatch>,
    has_id: bool,
    classes: Vec<String>,
}

fn swap(step: &Step) -> Option<Swap> {
    match step {
        Step::Role { role, name, states } => {
            let (old_role, new) =
                [("link", "button"), ("button", "link")].into_iter().find(|it| it.0 == role)?;
            let step = Step::Role { role: new.into(), name: name.clone(), states: states.clone() };
            Some(Swap {
                step,
                old_role,
                names: name.iter().cloned().collect(),
                has_id: false,
                classes: Vec::new(),
            })
        }
        Step::Css(text) => {
            let css = Css::parse(text).ok()?;
            let compound = css.compounds()?.last()?;
            let (tag, range) = compound.tag.as_ref()?;
            let (old_role, new) = match tag.as_str() {
                "a" => ("link", "button"),
                "button" => ("button", "a"),
                _ => return None,
            };
            let identifies =
                |name: &str| name == "id" || super::renamed::TEST_ID_ATTRIBUTES.contains(&name);
            Some(Swap {
                step: Step::Css(format!("{}{new}{}", &text[..range.start], &text[range.end..])),
                old_role,
                names: compound.extras.iter().filter_map(text_of).collect(),
                has_id: compound.hooks.iter().any(|hook| identifies(&hook.attribute)),
                classes: compound
                    .hooks
                    .iter()
                    .filter(|it| it.attribute == "class")
                    .map(|it| it.value.clone())
                    .collect(),
            })
        }
        _ => None,
    }
}

fn text_of(step: &Step) -> Option<TextMatch> {
    match step {
        Step::Text(text) | Step::HasText { text, wanted: true } => Some(text.clone()),
        _ => None,
    }
}

/// "Delete" also finds "Delete account", which is another control.
fn is_whole_name(text: &TextMatch, element: Element) -> bool {
    let bare =
        |text: &str| collapse(text).trim_matches(|it: char| !it.is_alphanumeric()).to_lowercase();
    [element.name(), element.text()].iter().any(|name| match text {
        TextMatch::Contains(text) | TextMatch::Exact(text) => bare(text) == bare(name),
        TextMatch::Pattern { source, flags } => {
            crate::text::js_regex(&format!("^(?:{source})$"), flags)
                .is_some_and(|it| it.is_match(name))
        }
    })
}

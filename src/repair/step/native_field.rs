//! A component that the test opens and clicks in, and that has become a native select or date field.
//! One call then takes the place of all those clicks.

use super::{
    FlowChange, StepFix, calendar, form_control::successors, scene::Scene, source::Statement,
};
use crate::{
    evidence::TARGET,
    page::{Element, Page},
    text::regex,
};

/// The list or the calendar is opened, a few pages are turned, and one thing is picked.
const MAX_CLICKS: usize = 8;

fn is_native(element: Element) -> bool {
    element.tag() == "select" || element.input_type() == "date"
}

/// What the old `target` of a click stands for, if `field` can take that as its value.
fn value_for(field: Element, target: Element) -> Option<String> {
    if field.tag() != "select" {
        return calendar::date_around(target).map(|it| it.to_string());
    }
    let label = target.text();
    field.descendants().any(|it| it.tag() == "option" && it.text() == label).then_some(label)
}

/// The test fails at the click that opens the component, or at the next one if that has hit the field.
pub fn fix(scene: &Scene) -> Option<StepFix> {
    let case = scene.case;
    let call = case.failure.failed_call().filter(|it| it.method == "click")?;
    let clicked = scene.last_clicked().filter(|it| is_native(it.1));
    let field = match clicked {
        Some((_, field)) => field,
        None => *successors(scene, is_native).first().filter(|_| scene.lacks_target())?,
    };

    let old_pages =
        case.reference.iter().flat_map(|it| it.clicks_from(&case.failure, &case.redactor));
    let in_reference = |page: Page| value_for(field, page.elements().find(|it| it.has(TARGET))?);
    let picks = old_pages.take(MAX_CLICKS).map(in_reference).enumerate();
    // A component shows its present value, so the click that opens it may look like a pick.
    let mut picks = picks.skip(usize::from(clicked.is_none()));
    let own = scene.found().into_iter().find(|&it| field.contains(it));
    let (last, value) = match own.and_then(|it| value_for(field, it)) {
        Some(value) => (0, value),
        None => picks.find_map(|(index, value)| Some((index, value?)))?,
    };

    let from_failure = std::iter::successors(Statement::of(case, call), Statement::next);
    let opening = clicked.map(|it| Statement::of(case, it.0));
    let statements: Option<Vec<_>> =
        opening.into_iter().chain(from_failure.take(last + 1).map(Some)).collect();
    let statements = statements.filter(|all| all.iter().all(|it| it.call(&["click"]).is_some()))?;
    let (first, rest) = statements.split_first()?;
    let old = first.call(&["click"])?;
    let locator = match clicked {
        Some(_) => old.locator,
        None => first.locator(&scene.control(field)?.locator)?,
    };
    let enters = match regex!(r"\{\s*name(?::\s*([\w.]+))?\s*[,}]").captures(rest.last()?.code()) {
        _ if field.tag() != "select" => format!("fill({})", first.string(&value)),
        // A variable that holds the option's words stays in their place.
        Some(found) => format!("selectOption({})", found.get(1).map_or("name", |it| it.as_str())),
        None => format!("selectOption({})", first.string(&value)),
    };
    let mut edits = vec![first.edit(old.span, format!("{locator}.{enters}"))];
    edits.extend(rest.iter().map(Statement::remove));
    StepFix::of(&edits, FlowChange::OtherControl(field.summary()), &[])
}

//! Locators for an element that somebody else has chosen, such as the control of a new step.

use super::{
    Basis, LocatorFix, Request,
    problem::{Choice, Problem},
    site,
    steps::Steps,
    write,
};
use crate::{
    evidence::{Evidence, TARGET},
    matcher::control_around,
    page::{Element, Locator, Step},
    script::Script,
};

/// A container is looked for among this many ancestors.
const MAX_ANCESTORS: usize = 12;

fn writer(failure: &Evidence) -> Steps<'_> {
    let test_id = failure.trace.as_ref().and_then(|it| it.test_id_attribute.as_deref());
    Steps { test_id: test_id.unwrap_or("data-testid"), locator: String::new() }
}

/// The ways to find `element` by itself, best first.
fn own_steps(writer: &Steps, element: Element) -> Vec<Vec<Step>> {
    let single = [writer.by_name(element), writer.by_identifier(element)]
        .concat()
        .into_iter()
        .map(|it| vec![it]);
    let weak =
        [writer.by_role(element), writer.by_class(element)].concat().into_iter().map(|it| vec![it]);
    let by_text = writer.by_text(element).into_iter().filter(|it| it.len() == 1);
    single.chain(by_text).chain(weak).chain(writer.by_relation(element)).collect()
}

fn finds_only(steps: &[Step], element: Element) -> bool {
    let found = element.page().find(&Locator(steps.to_vec())).unwrap_or_default();
    found == [element]
}

/// What is in a dialog or a record is sought in there, since the page may have its like elsewhere.
pub fn for_element(failure: &Evidence, element: Element) -> Option<Locator> {
    let writer = writer(failure);
    let (mut first, mut others) = (Vec::new(), Vec::new());
    for container in element.lineage().skip(1).take(MAX_ANCESTORS) {
        let alone =
            [writer.by_role(container), writer.by_name(container), writer.by_identifier(container)]
                .concat();
        let alone = alone.into_iter().map(|it| vec![it]);
        match container.role() {
            "dialog" | "alertdialog" => first.extend(alone),
            "row" | "listitem" | "article" => {
                others.extend(writer.by_title(container, Some(element)))
            }
            _ => others.extend(alone),
        }
    }
    let scopes: Vec<_> = first.into_iter().chain([Vec::new()]).chain(others).collect();
    let own = own_steps(&writer, element);
    // Names are tried in every container before a class is tried in any.
    let mut all = own.chunks(3).flat_map(|own| {
        scopes.iter().flat_map(move |scope| own.iter().map(move |it| [&scope[..], it].concat()))
    });
    all.find(|it| finds_only(it, element)).map(Locator)
}

/// Finds `container` by its name, or else by its title.
pub fn for_named_container(failure: &Evidence, container: Element) -> Option<Locator> {
    let writer = writer(failure);
    let by_name = writer.by_name(container).into_iter().map(|it| vec![it]);
    by_name
        .chain(writer.by_title(container, None))
        .find(|it| finds_only(it, container))
        .map(Locator)
}

/// The steps that find `element` within what `container` finds.
pub fn for_element_in(
    failure: &Evidence,
    container: &Locator,
    element: Element,
) -> Option<Locator> {
    let mut own = own_steps(&writer(failure), element).into_iter();
    own.find(|it| finds_only(&[&container.0[..], it].concat(), element)).map(Locator)
}

/// Changes the failing locator where it is written, so that it finds `element`.
pub fn fix_for_element(request: &Request, element: Element) -> Option<LocatorFix> {
    let problem = Problem::new(request, Some(element.page())).ok()?;
    let old = request.old_page?.elements().find(|it| it.has(TARGET)).map(control_around);
    let choice = Choice { element, members: Vec::new(), old, basis: Basis::PossibleMatch };
    write::fix_for(&problem, &choice).ok()
}

/// The code for the container of the failing locator, if it can be used at `offset` in `script`.
pub fn container_code(request: &Request, script: &Script, offset: usize) -> Option<String> {
    let failure = &request.evidence.failure;
    let step = failure.locator.as_ref()?.as_ref().ok()?.0.iter().rfind(|it| it.searches())?;
    let site = site::locate(request.sources, step, &failure.stack).ok()?;
    let is_beside = site.caller.path == script.path
        && script.names_around(site.link.span.start).starts_with(&script.names_around(offset));
    let code = site.chain().strip_suffix('.')?.trim_end();
    (is_beside && site.within.is_none() && site.receiver().is_some()).then(|| code.to_owned())
}

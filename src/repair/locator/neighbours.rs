//! What the steps around the failed one say about which element it is meant for.

use super::problem::Problem;
use crate::{
    matcher::{Kind, Purpose, words},
    page::{Element, Locator, Step},
    script::{is_locator_method, link_steps},
};

/// With more matches than this, the locator finds a list, and no neighbour settles that.
const MAX_MATCHES: usize = 20;

/// A locator that is written out in the source, with the method that acts on it.
struct Use<'a> {
    locator: Locator,
    path: &'a str,
    line: usize,
    method: &'a str,
    /// Whether it is written in a test other than the one that failed.
    is_in_other_test: bool,
}

pub struct Neighbours<'a> {
    page: &'a crate::page::Page,
    found: Vec<Element<'a>>,
    purpose: Purpose,
    step_words: Vec<String>,
    uses: Vec<Use<'a>>,
    /// What the test used last, and what it would use next, if they are on this page. A key press
    /// may have sent a form off, so it leaves no `previous`.
    previous: Option<Element<'a>>,
    next: Option<Element<'a>>,
}

impl<'a> Neighbours<'a> {
    pub fn new(problem: &Problem<'a>) -> Self {
        let (evidence, sources) = (problem.request.evidence, problem.request.sources);
        let uses = uses_in(problem);
        let mut frames = evidence.failure.stack.iter();
        let (path, line) = frames
            .find_map(|it| Some((sources.by_frame(&it.file)?.path.as_str(), it.line)))
            .unwrap_or_default();
        let actions = || uses.iter().filter(|it| it.path == path && !is_locator_method(it.method));
        let previous = match evidence.trace {
            Some(_) => (evidence.earlier_calls().rev())
                .find(|call| call.selector.is_some() || call.method == "goto")
                .filter(|call| call.method != "press")
                .and_then(|call| call.locator()),
            None => (actions().filter(|it| it.line < line).max_by_key(|it| it.line))
                .filter(|it| it.method != "press")
                .map(|it| it.locator.clone()),
        };
        let next = actions().filter(|it| it.line > line).min_by_key(|it| it.line);
        Self {
            page: problem.page,
            found: problem.found.clone(),
            purpose: problem.purpose,
            step_words: words::of_text(problem.request.step_name),
            previous: previous.and_then(|it| problem.page.find_one(&it)),
            next: next.and_then(|it| problem.page.find_one(&it.locator)),
            uses,
        }
    }

    /// An element that the test reaches by another locator stood beside the lost one all along. A
    /// locator with only a role or a tag does not count, since it may be meant for below a row.
    /// When the element's own identifier `is_respelled` from the lost one, other tests do not count
    /// either: they have been brought up to date first.
    pub fn is_used_elsewhere(&self, element: Element, is_respelled: bool) -> bool {
        let is_specific = |it: &&Use| {
            let printed = it.locator.to_string();
            crate::text::regex!(r"[#\[]|\('[^']*\.\w|name:|getBy(Test|Label|Text|Place)")
                .is_match(&printed)
        };
        self.uses
            .iter()
            .filter(|it| is_specific(it) && !(is_respelled && it.is_in_other_test))
            .any(|it| self.page.find_one(&it.locator) == Some(element))
    }

    /// Whether the test is filling in a form, and `element` is in another or in the page's frame.
    pub fn is_away_from_form(&self, element: Element) -> bool {
        let fields = [self.previous, self.next].into_iter().flatten();
        let forms: Vec<_> =
            fields.filter(|&it| Kind::of(it).is_input()).filter_map(form_of).collect();
        let is_in_other_form =
            form_of(element).is_some_and(|own| !forms.iter().any(|&it| own.contains(it)));
        !forms.is_empty()
            && !forms.iter().any(|it| it.contains(element))
            && (is_in_other_form || is_peripheral(element))
    }

    /// Returns the matches of an ambiguous locator that something points at. It is settled only
    /// when they are all one element.
    pub fn matches_pointed_at(&self) -> Vec<Element<'a>> {
        if self.found.len() > MAX_MATCHES {
            return Vec::new();
        }
        let are_fields = self.found.iter().all(|&it| Kind::of(it).is_input());
        let filled = self.previous.filter(|&it| Kind::of(it).is_input());
        let has_clicked = self.previous.is_some_and(|it| Kind::of(it) == Kind::Clickable);
        let is_pointed_at = |&element: &Element<'a>| {
            self.own_containers(element).any(|container| {
                let holds = |neighbour: Option<Element>| {
                    neighbour.is_some_and(|it| !self.found.contains(&it) && groups(container, it))
                };
                let is_dialog = matches!(container.role(), "dialog" | "alertdialog");
                // After a button the test may have moved on, but a field belongs with what follows.
                (holds(filled) && (!are_fields || filled.is_some_and(|it| it.precedes(element))))
                    || (are_fields && holds(self.next))
                    || (has_clicked && is_dialog && !container.is_hidden())
                    || self.is_named_by_step(container)
            })
        };
        let pointed_at: Vec<_> = self.found.iter().copied().filter(is_pointed_at).collect();
        if pointed_at.is_empty() {
            self.any_of_equal_links().into_iter().collect()
        } else {
            pointed_at
        }
    }

    /// Returns the ancestors of `element` that hold no other match, nearest first.
    fn own_containers(&self, element: Element<'a>) -> impl Iterator<Item = Element<'a>> {
        let holds_only_it = move |it: &Element| {
            self.found.iter().all(|&other| other == element || !it.contains(other))
        };
        element.lineage().skip(1).take_while(holds_only_it)
    }

    fn is_named_by_step(&self, container: Element) -> bool {
        let labels = ["id", "data-testid", "aria-label"].map(|it| container.attribute(it));
        labels.into_iter().flatten().any(|label| {
            let mut words = words::of_identifier(label);
            words.retain(|it| it != container.tag() && it != container.role());
            !words.is_empty() && words.iter().all(|it| self.step_words.contains(it))
        })
    }

    /// Links to one address do the same, so a click may go to any of them.
    fn any_of_equal_links(&self) -> Option<Element<'a>> {
        let destination = |it: &Element<'a>| {
            let href = it.attribute("href").filter(|_| it.tag() == "a" && !it.has("onclick"))?;
            let leads_away =
                !href.is_empty() && !href.starts_with('#') && !href.starts_with("javascript:");
            leads_away.then(|| (href, it.attribute("target"), it.name()))
        };
        let first = destination(self.found.first()?)?;
        if self.purpose != Purpose::Operate
            || self.found.iter().any(|it| destination(it).as_ref() != Some(&first))
        {
            return None;
        }
        self.found.iter().copied().filter(|it| !it.is_hidden()).min_by_key(|&it| is_peripheral(it))
    }
}

fn uses_in<'a>(problem: &Problem<'a>) -> Vec<Use<'a>> {
    let (mut uses, sources) = (Vec::new(), problem.request.sources);
    for script in &sources.scripts {
        let frames = problem.request.evidence.failure.stack.iter();
        let failed_at: Vec<_> = frames
            .filter(|it| sources.by_frame(&it.file).is_some_and(|it| it.path == script.path))
            .filter_map(|it| script.offset_of(it.line, it.column))
            .collect();
        let declarations =
            script.calls.iter().map(|it| it.last()).filter(|it| it.title().is_some());
        let other_tests: Vec<_> = declarations
            .filter(|test| !failed_at.iter().any(|it| test.span.contains(it)))
            .collect();
        for call in &script.calls {
            let last = call.last();
            let ends_with_action = !is_locator_method(&last.method) && call.0.len() > 1;
            let links = &call.0[..call.0.len() - usize::from(ends_with_action)];
            if let Some(steps) = links.iter().map(link_steps).collect::<Option<Vec<_>>>() {
                let mut locator = Locator(steps.concat());
                // The source does not say which attribute `getByTestId` reads.
                for step in &mut locator.0 {
                    if let Step::TestId { attribute, .. } = step {
                        *attribute = problem.test_id().to_owned();
                    }
                }
                let start = last.span.start;
                uses.push(Use {
                    locator,
                    path: &script.path,
                    line: script.line_of(start),
                    method: &last.method,
                    is_in_other_test: other_tests.iter().any(|it| it.span.contains(&start)),
                });
            }
        }
    }
    uses
}

/// Whether `container` is a form, or a part of the page like one, that holds `field`. A container
/// that holds another whole form is only a part of the layout.
fn groups(container: Element, field: Element) -> bool {
    let is_group = matches!(container.tag(), "form" | "section")
        || matches!(container.role(), "form" | "dialog" | "group" | "search" | "tabpanel")
        || (container.tag() == "div" && (container.has("id") || container.has("data-testid")))
        || field.parent() == Some(container);
    is_group
        && container.contains(field)
        && container.descendants().all(|it| it.tag() != "form" || it.contains(field))
}

/// An app that sends its fields by script needs no form element, and a section groups them instead.
fn form_of(element: Element<'_>) -> Option<Element<'_>> {
    ["form", "section"].into_iter().find_map(|tag| element.lineage().find(|it| it.tag() == tag))
}

/// Whether it is in the page's frame of header, footer and menus, which holds many look-alikes.
pub fn is_peripheral(element: Element) -> bool {
    let roles = ["banner", "contentinfo", "navigation", "complementary"];
    element.lineage().any(|it| roles.contains(&it.role()))
}

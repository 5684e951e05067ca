//! A failure and one state of its page, as the kinds of change ask about them.

use std::{collections::HashMap, sync::Arc};

use crate::{
    baseline::{Write, fault_of},
    evidence::{Call, Evidence, Happening, HappeningKind, SavedPage, TARGET, is_needed_by},
    matcher::{Kind, control_around},
    page::{Element, Locator, Page},
    redact::Redactor,
    repair::locator::{self, Request},
    script::Sources,
    text::regex,
    verify::Reference,
};

/// What stays the same while the page is explored.
pub struct Case {
    pub failure: Arc<Evidence>,
    pub sources: Sources,
    pub reference: Option<Arc<Reference>>,
    pub redactor: Redactor,
    /// The summaries of the controls that a trial has shown to write, and which so open nothing.
    pub writing_controls: Vec<String>,
}

pub struct Scene<'a> {
    pub case: &'a Case,
    pub page: Page,
    pub url: &'a str,
    /// The page on which the failing call last passed.
    pub old_page: Option<Page>,
}

/// An element of one reading of the page, with a locator that finds nothing else.
#[derive(Clone)]
pub struct Control {
    pub locator: Locator,
    /// Where it stands among the page's elements.
    pub place: usize,
    pub summary: String,
}

impl Control {
    /// For a sentence. An icon has no name, so it goes by its locator.
    pub fn description(&self) -> String {
        if self.summary.contains('"') { self.summary.clone() } else { self.locator.to_string() }
    }
}

impl Case {
    /// Whether `happening` is a fault of the site itself, which the reference did not have.
    pub fn is_new_fault(&self, happening: &Happening, page_url: &str) -> bool {
        let matters = match &happening.kind {
            HappeningKind::Request(it) => {
                let was_dropped = it.failure.as_ref().is_some_and(|it| it.contains("ABORTED"));
                let is_data = it.purpose == crate::evidence::Purpose::Data;
                is_data && !was_dropped && is_needed_by(page_url, &it.url)
            }
            _ => true,
        };
        let is_usual =
            |fault: &String| self.reference.iter().any(|it| it.passing.faults.contains(fault));
        matters && fault_of(happening, &self.redactor).is_some_and(|it| !is_usual(&it))
    }

    pub fn locator(&self) -> Option<&Locator> {
        self.failure.failure.locator.as_ref()?.as_ref().ok()
    }

    /// The page as it was when `call` began.
    pub fn page_before(&self, call: &Call) -> Option<(Page, String)> {
        let (root, url) = self.failure.trace.as_ref()?.page_before(call).ok()?;
        Some((Page::new(&root), url))
    }
}

impl<'a> Scene<'a> {
    pub fn new(case: &'a Case, saved: &'a SavedPage) -> Self {
        let old_page =
            case.reference.as_ref().and_then(|it| it.page_of_step(&case.failure, &case.redactor));
        Self { case, page: Page::new(&saved.root), url: &saved.url, old_page }
    }

    /// What a page shows after a failed request or an exception is an error, and no new step.
    pub fn has_new_fault(&self) -> bool {
        self.has_new_fault_since(self.case.failure.last_action().map_or(0.0, |it| it.start))
    }

    pub fn has_new_fault_since(&self, time: f64) -> bool {
        let mut recent = self.case.failure.happenings.iter().filter(|it| it.time >= time);
        recent.any(|it| self.case.is_new_fault(it, self.url))
    }

    /// The writes that the last action made in the reference, and has not made now.
    pub fn owed_writes(&self) -> Vec<Write> {
        let case = self.case;
        case.reference.iter().flat_map(|it| it.owed_writes(&case.failure, &case.redactor)).collect()
    }

    /// The last action, if that was a click, with the element that its locator finds now.
    pub fn last_clicked(&self) -> Option<(&'a Call, Element<'_>)> {
        let click = self.case.failure.last_action().filter(|it| it.method == "click")?;
        Some((click, self.page.find_one(&click.locator()?)?))
    }

    pub fn request(&self) -> Request<'_> {
        let (evidence, sources) = (&*self.case.failure, &self.case.sources);
        Request { evidence, sources, step_name: "", old_page: self.old_page.as_ref() }
    }

    /// What the failing call found when the test passed.
    pub fn old_target(&self) -> Option<Element<'_>> {
        self.old_page.as_ref()?.elements().find(|it| it.has(TARGET)).map(control_around)
    }

    /// What its locator finds now.
    pub fn found(&self) -> Vec<Element<'_>> {
        self.case.locator().and_then(|it| self.page.find(it).ok()).unwrap_or_default()
    }

    /// Whether the failing call needs an element, and none that it finds is shown.
    pub fn lacks_target(&self) -> bool {
        let failure = &self.case.failure;
        let wants_none = failure.failure.is_about_absence
            && !failure.failed_call().is_some_and(Call::expects_some);
        self.case.locator().is_some() && !wants_none && self.found().iter().all(|it| it.is_hidden())
    }

    pub fn control(&self, element: Element) -> Option<Control> {
        let locator = locator::for_element(&self.case.failure, element)?;
        Some(self.control_by(locator, element))
    }

    /// Its locator does not fit the like button of another dialog, which may report an error.
    pub fn control_in_named_dialog(&self, element: Element) -> Option<Control> {
        let in_dialog = dialog_around(element).and_then(|dialog| {
            let around = locator::for_named_container(&self.case.failure, dialog)?;
            let own = locator::for_element_in(&self.case.failure, &around, element)?;
            Some(self.control_by(Locator([around.0, own.0].concat()), element))
        });
        in_dialog.or_else(|| self.control(element))
    }

    pub fn control_by(&self, locator: Locator, element: Element) -> Control {
        let place = self.page.elements().take_while(|it| *it != element).count();
        Control { locator, place, summary: element.summary() }
    }

    pub fn at(&self, place: usize) -> Option<Element<'_>> {
        self.page.elements().nth(place)
    }

    /// The usable controls that `earlier` did not show, or not as often.
    pub fn controls_beyond(&self, earlier: &Page) -> Vec<Element<'_>> {
        let mut known = HashMap::<String, usize>::new();
        let shown = earlier.elements().filter(|it| Kind::of(*it).is_control() && !it.is_hidden());
        shown.for_each(|it| *known.entry(it.summary()).or_default() += 1);
        let mut all: Vec<_> = usable_controls(&self.page).map(|it| (it, it.summary())).collect();
        // A dialog's button may be called what the one that opened it is called.
        all.sort_by_key(|(it, _)| dialog_around(*it).is_some());
        let mut is_new = |summary: &String| match known.get_mut(summary) {
            Some(left) if *left > 0 => {
                *left -= 1;
                false
            }
            _ => true,
        };
        let old_dialogs: Vec<_> =
            earlier.elements().filter(is_open_dialog).map(Element::text).collect();
        let is_in_new_dialog =
            |it: Element| dialog_around(it).is_some_and(|it| !old_dialogs.contains(&it.text()));
        all.into_iter()
            .filter(|(it, summary)| is_new(summary) | is_in_new_dialog(*it))
            .map(|it| it.0)
            .collect()
    }
}

pub fn usable_controls(page: &Page) -> impl Iterator<Item = Element<'_>> {
    let is_usable = |it: &Element| !it.is_hidden_from_aria() && !it.is_disabled();
    page.elements().filter(|it| Kind::of(*it).is_control()).filter(is_usable)
}

/// Whether it is used with a click, and stays on the page as far as its markup tells.
pub fn is_button(element: &Element) -> bool {
    let leads_away =
        element.attribute("href").is_some_and(|it| !it.starts_with('#') || it.starts_with("#/"));
    Kind::of(*element) == Kind::Clickable && !leads_away && element.role() != "option"
}

/// The first words of a record.
pub fn title_of(record: Element) -> Option<String> {
    let parts = [record].into_iter().chain(record.descendants());
    parts.map(Element::own_text).find(|it| it.contains(char::is_alphabetic))
}

pub fn is_open_dialog(element: &Element) -> bool {
    matches!(element.role(), "dialog" | "alertdialog") && !element.is_hidden()
}

pub fn dialog_around(element: Element<'_>) -> Option<Element<'_>> {
    element.lineage().find(is_open_dialog)
}

/// Whether the dialog or the text around `button` reports a failure.
pub fn answers_failure(button: Element) -> bool {
    let is_text = |it: Element| !it.own_text().is_empty() && !it.lineage().any(|it| is_button(&it));
    let has_text = |it: &Element| [*it].into_iter().chain(it.descendants()).any(is_text);
    let message = dialog_around(button).or_else(|| button.lineage().find(has_text));
    message.is_some_and(reports_failure)
        || button.lineage().any(|it| it.role() == "alert" && is_failure_mark(it))
}

/// Whether its markup says that it reports a failure. The style of a button does not count, since
/// one that deletes something is often red. An alert counts, unless it is styled as something milder.
pub fn reports_failure(container: Element) -> bool {
    [container].into_iter().chain(container.descendants()).any(is_failure_mark)
}

fn is_failure_mark(part: Element) -> bool {
    let is_marked = |pattern: &regex::Regex| {
        let hooks = ["id", "class", "data-testid", "data-type", "data-variant", "data-status"];
        hooks.into_iter().filter_map(|it| part.attribute(it)).any(|it| pattern.is_match(it))
    };
    let is_alert = part.role() == "alert" && !part.text().is_empty();
    let is_mark = (is_alert && !is_marked(regex!("(?i)warn|info")))
        || part.attribute("aria-invalid") == Some("true")
        || (!Kind::of(control_around(part)).is_control() && is_marked(regex!("(?i)error|fail")));
    is_mark && !part.is_hidden()
}

/// The part of an address that tells one page of a site from another.
pub fn route_of(address: &str) -> String {
    let Ok(url) = url::Url::parse(address) else { return address.to_owned() };
    let in_fragment = url.fragment().filter(|it| it.starts_with('/'));
    format!("{}{}", url.path(), in_fragment.map(|it| format!("#{it}")).unwrap_or_default())
}

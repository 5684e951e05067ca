//! The controls that may bring a target up, and the ways to close what each opens.

use std::cmp::Reverse;

use crate::{
    evidence::SavedPage,
    matcher::{says_it_opens, words},
    page::{Element, Locator, Page},
    playwright::held::Action,
    repair::{
        locator,
        step::scene::{
            Control, Scene, answers_failure, dialog_around, is_button, is_open_dialog, title_of,
            usable_controls,
        },
    },
};

#[derive(Clone)]
pub struct Opener {
    pub control: Control,
    /// Its locator within the container that the failing locator names, if it is in there.
    pub in_container: Option<Locator>,
    /// Whether the reference's page had it too.
    pub is_old: bool,
    pub is_in_record: bool,
    /// The ways to close it again, best first.
    pub closers: Vec<Action>,
}

pub fn record_around(element: Element<'_>) -> Option<Element<'_>> {
    element.lineage().find(|it| matches!(it.role(), "row" | "listitem" | "article"))
}

/// The controls that may bring the target up, likeliest first. With `earlier`, only those count that
/// have appeared since that page, and that say what they are.
pub fn elements<'s>(scene: &'s Scene, earlier: Option<&Page>) -> Vec<(Element<'s>, bool)> {
    let new = scene.old_page.as_ref().map(|it| scene.controls_beyond(it)).unwrap_or_default();
    let (old, container) = (scene.old_target(), container(scene));
    let title_around = |old: Element, fits: &dyn Fn(&Element) -> bool| {
        old.lineage().filter(fits).filter_map(title_of).find(|it| *it != old.text())
    };
    let record_title = old.and_then(|old| title_around(old, &|it| Some(*it) == record_around(old)));
    // A card has no role, but it has words of its own beside its controls.
    let title =
        old.and_then(|old| title_around(old, &|it| neighbourhood(old).any(|own| own == *it)));
    let is_near = |it: Element| match container {
        Some(container) => container.contains(it),
        None => title
            .as_ref()
            .is_some_and(|title| neighbourhood(it).any(|it| it.text().contains(title))),
    };

    let mut all = earlier
        .map_or_else(|| usable_controls(&scene.page).collect(), |it| scene.controls_beyond(it));
    all.retain(|&it| {
        // Many an icon opens a menu without saying so.
        let may_open =
            || new.contains(&it) || (old.is_some() && it.text().is_empty() && is_near(it));
        is_button(&it)
            && (says_it_opens(it) || (earlier.is_none() && may_open() && !answers_failure(it)))
    });
    // A dialog that the test never met is a question or a message, and no way to anything.
    let had_dialog = scene.old_page.iter().flat_map(Page::elements).any(|it| is_open_dialog(&it));
    all.retain(|&it| {
        earlier.is_some() || had_dialog || !new.contains(&it) || dialog_around(it).is_none()
    });
    all.retain(|it| !scene.case.writing_controls.contains(&it.summary()));
    all.retain(|&it| {
        record_around(it)
            .zip(record_title.as_ref())
            .is_none_or(|(record, title)| record.text().contains(title))
    });

    let sought = words::of_text(&old.map_or(String::new(), Element::name));
    let shared_words =
        |it: Element| words::of_text(&it.name()).iter().filter(|it| sought.contains(it)).count();
    all.sort_by_cached_key(|&it| {
        let is_new = new.contains(&it);
        let is_marked = is_new || says_it_opens(it);
        Reverse((
            holds_target(scene, it),
            is_near(it),
            is_marked,
            is_new,
            says_it_opens(it),
            shared_words(it),
        ))
    });
    all.into_iter().map(|it| (it, scene.old_page.is_some() && !new.contains(&it))).collect()
}

/// The few ancestors in which what stands beside `element` is sought.
pub fn neighbourhood(element: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    let is_small = |it: &Element| !matches!(it.tag(), "html" | "body" | "main");
    element.lineage().skip(1).take(3).take_while(is_small)
}

/// Whether the failing locator finds something in the panel that `opener` shows.
pub fn holds_target(scene: &Scene, opener: Element) -> bool {
    let ids: Vec<_> = opener.attribute("aria-controls").unwrap_or("").split_whitespace().collect();
    let is_its_panel = |it: Element| {
        it.attribute("id").is_some_and(|id| ids.contains(&id))
            || (it.tag() == "details" && opener.parent() == Some(it))
    };
    (!ids.is_empty() || opener.tag() == "summary")
        && scene.found().iter().any(|it| it.lineage().any(is_its_panel))
}

/// The steps of the failing locator that find what is around its element.
fn container_steps(scene: &Scene) -> Option<Locator> {
    let steps = &scene.case.locator()?.0;
    let last = steps.iter().rposition(crate::page::Step::searches).filter(|&it| it > 0)?;
    Some(Locator(steps[..last].to_vec()))
}

fn container<'s>(scene: &'s Scene) -> Option<Element<'s>> {
    scene.page.find_one(&container_steps(scene)?)
}

pub fn openers(scene: &Scene, earlier: Option<&SavedPage>) -> Vec<Opener> {
    let earlier = earlier.map(|it| Page::new(&it.root));
    let opener = |(element, is_old): (Element, bool)| {
        let around = container_steps(scene)
            .filter(|_| container(scene).is_some_and(|it| it.contains(element)));
        let in_container = around
            .as_ref()
            .and_then(|it| locator::for_element_in(&scene.case.failure, it, element));
        let control = match around.zip(in_container.clone()) {
            Some((around, own)) => scene.control_by(Locator([around.0, own.0].concat()), element),
            None => scene.control(element)?,
        };
        let tabs = element.lineage().find(|it| it.role() == "tablist");
        let selected = tabs.and_then(|it| {
            it.descendants().find(|it| it.attribute("aria-selected") == Some("true"))
        });
        let closers = match selected.and_then(|it| scene.control(it)) {
            Some(tab) => vec![Action::on(&tab.locator, "click")],
            None => vec![Action::Key("Escape".to_owned()), Action::on(&control.locator, "click")],
        };
        let is_in_record = record_around(element).is_some();
        Some(Opener { control, in_container, is_old, is_in_record, closers })
    };
    elements(scene, earlier.as_ref()).into_iter().filter_map(opener).collect()
}

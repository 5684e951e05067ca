//! Finds the target on a page where something has been opened, and says what speaks against using it.

use super::candidates::{Opener, neighbourhood, record_around};
use crate::{
    evidence::SavedPage,
    matcher::{Kind, PageMatcher, TEST_ID_ATTRIBUTES, control_around, words},
    page::{Element, Page},
    repair::step::{
        Reservation,
        scene::{Control, Scene, is_open_dialog, reports_failure, usable_controls},
        source::plain_words,
    },
};

/// What the test can use for its target now.
pub enum Target {
    ByOwnLocator,
    Other(Control),
}

/// `closed` is the page before anything was opened.
pub fn target(scene: &Scene, closed: &SavedPage) -> Option<Target> {
    if scene.page.elements().any(|it| is_open_dialog(&it) && reports_failure(it)) {
        return None;
    }
    if !scene.lacks_target() {
        return Some(Target::ByOwnLocator);
    }
    let old = scene.old_target().filter(|it| Kind::of(*it).is_control())?;
    let mut shown = scene.controls_beyond(&Page::new(&closed.root));
    shown.retain(|&it| Kind::of(it) == Kind::of(old));
    // In a menu, a name may leave out the record that it had to name in a list.
    let old_words = words::of_text(&old.name());
    let has_name = |new: Element| {
        let own = words::of_text(&new.name());
        !own.is_empty()
            && (own == old_words
                || own == words::of_text(&old.text())
                || (record_around(old).is_some() && old_words.starts_with(&own)))
    };
    let same: Vec<_> =
        shown.iter().copied().filter(|&it| shares_identifier(old, it) || has_name(it)).collect();
    let element = match same[..] {
        [only] => only,
        _ => {
            let ranking =
                PageMatcher::new(old.page(), &scene.page).rank(old, |it| shown.contains(&it));
            ranking.candidates.first().filter(|_| ranking.is_clear)?.element
        }
    };
    scene.control(element).map(Target::Other)
}

fn shares_identifier(old: Element, new: Element) -> bool {
    let mut names = TEST_ID_ATTRIBUTES.iter().chain(&["id"]);
    names.any(|name| old.attribute(name).is_some_and(|it| new.attribute(name) == Some(it)))
}

pub fn reservation(scene: &Scene, opener: &Opener, target: &Target) -> Option<Reservation> {
    let found = match target {
        Target::ByOwnLocator => scene.found().into_iter().find(|it| !it.is_hidden())?,
        Target::Other(control) => scene.at(control.place)?,
    };
    let old = scene.old_target();
    let is_operated = scene.case.failure.failed_call()?.operates();
    let is_content = !is_operated && !Kind::of(control_around(found)).is_control();
    let is_data = is_content || (record_around(found).is_some() && !opener.is_in_record);
    if is_data && (opener.is_old || old.is_none()) {
        return Some(Reservation::Misplaced(opener.control.description()));
    }
    let Some(old) = old else {
        // Nothing would hold back the write of a click on another control.
        let sought = words::of_text(plain_words(scene.case.locator()?.0.last()?)?);
        let is_whole = [found.name(), found.text()].iter().any(|it| words::of_text(it) == sought);
        return (!is_whole).then(|| Reservation::PartOfName(found.summary()));
    };
    let new = control_around(found);
    (opener.is_old && !has_moved(scene, old, new)).then(|| Reservation::OtherRoute {
        opener: opener.control.description(),
        name: new.text(),
        is_beside: is_beside(scene, old, opener),
    })
}

/// Whether `opener` stood beside `old`, and no other record has kept such a control outside its menu.
fn is_beside(scene: &Scene, old: Element, opener: &Opener) -> bool {
    let mut neighbours = neighbourhood(old).last().into_iter().flat_map(Element::descendants);
    let is_like_old =
        |it: Element| !it.is_hidden() && it.role() == old.role() && it.text() == old.text();
    neighbours.any(|it| it.summary() == opener.control.summary)
        && (old.text().is_empty() || !scene.page.elements().any(is_like_old))
}

/// A toolbar's button often has a twin in a menu. When the button is lost, the twin looks as if it had
/// moved there. So something must show that `new` is the old control, or is new in its place.
fn has_moved(scene: &Scene, old: Element, new: Element) -> bool {
    // A menu that is closed may still be in the markup.
    let was_there = |now: Element| {
        old.page().elements().any(|it| it.role() == now.role() && it.text() == now.text())
    };
    let mut neighbours = usable_controls(&scene.page).filter(|it| it.role() == new.role());
    let is_seen_to_be_new = !was_there(new) && neighbours.any(was_there);
    new.role() == old.role() || shares_identifier(old, new) || is_seen_to_be_new
}

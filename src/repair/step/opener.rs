//! A target that has moved into a menu, a tab, a collapsed section, a dialog or the next page of a
//! wizard. Something has to be opened first.

use std::{cmp::Reverse, sync::Arc};

use super::{
    Explorer, FlowChange, Lost, Reservation, StepFix,
    scene::{
        Control, Scene, answers_failure, dialog_around, is_button, is_open_dialog, reports_failure,
        title_of, usable_controls,
    },
    source::{Statement, plain_words},
};
use crate::{
    evidence::SavedPage,
    matcher::{Kind, PageMatcher, TEST_ID_ATTRIBUTES, control_around, says_it_opens, words},
    page::{Element, Locator, Page},
    playwright::held::Action,
    repair::locator,
};

/// A menu in a tab is found, but nothing deeper.
const MAX_DEPTH: usize = 2;

#[derive(Clone)]
struct Opener {
    control: Control,
    /// Its locator within the container that the failing locator names, if it is in there.
    in_container: Option<Locator>,
    /// Whether the reference's page had it too.
    is_old: bool,
    is_in_record: bool,
    /// The ways to close it again, best first.
    closers: Vec<Action>,
}

fn record_around(element: Element<'_>) -> Option<Element<'_>> {
    element.lineage().find(|it| matches!(it.role(), "row" | "listitem" | "article"))
}

/// The controls that may bring the target up, likeliest first. With `earlier`, only those count that
/// have appeared since that page, and that say what they are.
fn elements<'s>(scene: &'s Scene, earlier: Option<&Page>) -> Vec<(Element<'s>, bool)> {
    let new = scene.old_page.as_ref().map(|it| scene.controls_beyond(it)).unwrap_or_default();
    let mut all = earlier
        .map_or_else(|| usable_controls(&scene.page).collect(), |it| scene.controls_beyond(it));
    all.retain(|it| {
        is_button(it) && (says_it_opens(*it) || (earlier.is_none() && new.contains(it)))
    });
    // A dialog that the test never met is a question or a message, and no way to anything.
    let had_dialog = scene.old_page.iter().flat_map(Page::elements).any(|it| is_open_dialog(&it));
    all.retain(|&it| {
        earlier.is_some() || had_dialog || !new.contains(&it) || dialog_around(it).is_none()
    });
    all.retain(|&it| says_it_opens(it) || !answers_failure(it));
    all.retain(|it| !scene.case.writing_controls.contains(&it.summary()));

    let old = scene.old_target();
    let old_title = old
        .and_then(record_around)
        .and_then(title_of)
        .filter(|it| Some(it) != old.map(Element::text).as_ref());
    let is_of_other_record = |element: Element| {
        record_around(element)
            .zip(old_title.as_ref())
            .is_some_and(|(record, title)| !record.text().contains(title))
    };
    all.retain(|&it| !is_of_other_record(it));

    let hidden = scene.found();
    let holds_target = |opener: Element| {
        let ids: Vec<_> =
            opener.attribute("aria-controls").unwrap_or("").split_whitespace().collect();
        let is_its_panel = |it: Element| {
            it.attribute("id").is_some_and(|id| ids.contains(&id))
                || (it.tag() == "details" && opener.parent() == Some(it))
        };
        hidden.iter().any(|it| it.lineage().any(is_its_panel))
    };
    let sought = words::of_text(&old.map_or(String::new(), Element::name));
    let shared_words =
        |it: Element| words::of_text(&it.name()).iter().filter(|it| sought.contains(it)).count();
    let container = container(scene);
    all.sort_by_cached_key(|&it| {
        let is_near = container.is_some_and(|container| container.contains(it))
            || (old_title.is_some() && record_around(it).is_some());
        Reverse((holds_target(it), is_near, new.contains(&it), says_it_opens(it), shared_words(it)))
    });
    all.into_iter().map(|it| (it, scene.old_page.is_some() && !new.contains(&it))).collect()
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

pub fn has_lead(scene: &Scene) -> bool {
    let is_error = |it: Element| is_open_dialog(&it) && reports_failure(it);
    scene.lacks_target()
        && scene.owed_writes().is_empty()
        && !scene.page.elements().any(is_error)
        && !elements(scene, None).is_empty()
}

fn openers(scene: &Scene, earlier: Option<&SavedPage>) -> Vec<Opener> {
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

/// What the test can use for its target now. `closed` is the page before anything was opened.
enum Target {
    ByOwnLocator,
    Other(Control),
}

fn target(scene: &Scene, closed: &SavedPage) -> Option<Target> {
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

fn reservation(scene: &Scene, opener: &Opener, target: &Target) -> Option<Reservation> {
    let found = match target {
        Target::ByOwnLocator => scene.found().into_iter().find(|it| !it.is_hidden())?,
        Target::Other(control) => scene.at(control.place)?,
    };
    let old = scene.old_target();
    let is_operated = scene.case.failure.failed_call()?.operates();
    let is_data = !is_operated || (record_around(found).is_some() && !opener.is_in_record);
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
    (opener.is_old && !has_moved(scene, old, new))
        .then(|| Reservation::OtherRoute { opener: opener.control.description(), name: new.text() })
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

pub async fn search(explorer: &mut Explorer<'_>) -> Result<Option<StepFix>, Lost> {
    let closed = explorer.page.clone();
    search_below(explorer, &closed, &[]).await
}

/// `opened` are the controls that have been used to get from `closed` to the present page.
async fn search_below(
    explorer: &mut Explorer<'_>,
    closed: &Arc<SavedPage>,
    opened: &[Opener],
) -> Result<Option<StepFix>, Lost> {
    let start = explorer.page.clone();
    let name_of = |path: &[Opener]| {
        path.iter().map(|it| format!("open {} ", it.control.locator)).collect::<String>()
    };
    loop {
        let earlier = (!opened.is_empty()).then(|| closed.clone());
        let all = explorer.think(move |it| openers(it, earlier.as_deref())).await?;
        let is_new =
            |it: &Opener| !opened.iter().any(|used| used.control.summary == it.control.summary);
        let paths = all.into_iter().filter(is_new).map(|it| [opened, &[it]].concat()).collect();
        let Some(path) = explorer.next_of(paths, |it| name_of(it)) else { return Ok(None) };
        let opener = &path[opened.len()];
        let Some(effect) = explorer.click(&opener.control).await? else { continue };
        if !effect.writes.is_empty() || effect.has_fault {
            return Err(Lost::Page);
        }
        // A tab or a wizard's page may have an address of its own. What else leaves the page is another route.
        let own = closed.clone();
        let is_on_course =
            !effect.has_left_page || explorer.think(move |it| keeps_heading(it, &own)).await?;
        let own = closed.clone();
        if is_on_course && let Some(target) = explorer.think(move |it| target(it, &own)).await? {
            let (works, locator) = match &target {
                Target::ByOwnLocator => (true, None),
                Target::Other(it) => (explorer.confirms(it).await?, Some(&it.locator)),
            };
            if works && explorer.gets_through(locator).await? {
                let fix = move |scene: &Scene| {
                    let reservation = reservation(scene, &path[0], &target);
                    Some(StepFix { reservation, ..fix_with(scene, &path, &target)? })
                };
                return explorer.think(fix).await;
            }
        }
        if is_on_course && path.len() < MAX_DEPTH {
            match Box::pin(search_below(explorer, closed, &path)).await {
                Ok(None) => {}
                // A new run must come this way again, for what is left to try here.
                found => {
                    if explorer.tries.has_open_after(&name_of(&path)) {
                        explorer.tries.forget(&name_of(&path));
                    }
                    return found;
                }
            }
        }
        explorer.return_to(&start, &opener.closers).await?;
    }
}

fn keeps_heading(scene: &Scene, earlier: &SavedPage) -> bool {
    let heading = |page: &Page| {
        page.elements().find(|it| it.role() == "heading" && !it.is_hidden()).map(Element::text)
    };
    heading(&scene.page) == heading(&Page::new(&earlier.root))
}

fn fix_with(scene: &Scene, path: &[Opener], target: &Target) -> Option<StepFix> {
    let call = scene.case.failure.failed_call()?;
    let statement = Statement::for_new_step(scene.case, call)?;
    let click = |opener: &Opener| {
        let container = || {
            locator::container_code(&scene.request(), statement.script, statement.span.start)
                .or_else(|| statement.container())
        };
        let scoped = opener
            .in_container
            .as_ref()
            .and_then(|own| Some(container()? + &statement.calls(own)?));
        Some(format!(
            "await {}.click()",
            scoped.or_else(|| statement.locator(&opener.control.locator))?
        ))
    };
    let mut edits =
        vec![statement.insert_before(&path.iter().map(click).collect::<Option<Vec<_>>>()?)];
    let change = FlowChange::Behind(path.iter().map(|it| it.control.description()).collect());
    let inserted: Vec<_> = path.iter().map(|it| &it.control.locator).collect();
    let Target::Other(control) = target else { return StepFix::of(&edits, change, &inserted) };
    if let Some(fix) = locator::fix_for_element(&scene.request(), scene.at(control.place)?) {
        return StepFix::of(&edits, change, &inserted)?.with(scene.case, fix.files);
    }
    let statement = Statement::of(scene.case, call)?;
    let old = statement.call(&[&call.method])?;
    let new =
        format!("{}.{}({})", statement.locator(&control.locator)?, call.method, old.arguments);
    edits.push(statement.edit(old.span, new));
    StepFix::of(&edits, change, &inserted)
}
